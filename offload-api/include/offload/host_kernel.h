/* GPU-style kernels for the host device, in C or C++, with GCC or clang:
 *
 *   OLX_KERNEL(scale, (float *, Values), (float, Factor)) {
 *     Values[olx_global_id(0)] *= Factor;
 *   }
 *
 *   cc -O3 -march=native -shared -fPIC scale.c -o scale.so
 *
 * The work-items of a group run as one inlined loop, which the compiler can
 * vectorize; they move to fibers at the group's first barrier. Functions that
 * use this header, <offload/cooperative.h> included, must be defined in the
 * translation unit of their kernel. `Dim` is 0, 1 or 2, for x, y or z. */
#ifndef OFFLOAD_HOST_KERNEL_H
#define OFFLOAD_HOST_KERNEL_H

#ifdef __OLX_CC__
#error "host_kernel.h is for GCC and clang; with `ol cc`, use <gpuintrin.h>"
#endif

#include "atomic.h"
#include "cooperative.h"
#include "detail/host_entry.h"

/** Starts a kernel's definition: its name, then up to 16 `(type, name)` pairs.
 * A type that contains a comma needs a typedef. */
#define OLX_KERNEL(...) __OLX_KERNEL(__OLX_NAME(__VA_ARGS__, 0), __VA_ARGS__)

/** Declares a variable that the work-items of a group share. It holds no
 * defined value when a group starts. */
#define OLX_SHARED static __thread

#ifndef OLX_STACK_SIZE
/** Bytes of stack that a work-item needs; 0 for the device's default. Define it
 * before including this header. */
#define OLX_STACK_SIZE 0
#endif

/** The work-item's position in the grid. Prefer it as an index: a 32-bit sum
 * might wrap, which keeps GCC from vectorizing. */
OLX_DEVICE_INLINE size_t olx_global_id(int Dim) {
  return (size_t)olx_block_id(Dim) * olx_num_threads(Dim) + olx_thread_id(Dim);
}

/** The group's dynamic shared memory. */
OLX_DEVICE_INLINE void *olx_dynamic_shared(void) {
  return __olx_host.Group->DynamicShared;
}

/** Ends the work-item. Later barriers do not wait for it. */
OLX_DEVICE_INLINE __attribute__((noreturn)) void olx_exit(void) {
  __olx_host.Group->Exit(__olx_host.Group, __olx_host_item());
  __builtin_unreachable();
}

/** Fails the launch; the error repeats `Message`, which may be NULL. */
OLX_DEVICE_INLINE __attribute__((noreturn)) void olx_trap(const char *Message) {
  __olx_host.Group->Stop(__olx_host.Group, OLX_HOST_STOP_TRAP, Message);
  __builtin_unreachable();
}

#endif
