/* The AMD GPU primitives behind <offload/cooperative.h> and <offload/atomic.h>.
 * They need only clang's builtins, from C, C++ or HIP. */
#ifndef OFFLOAD_DETAIL_AMDGCN_H
#define OFFLOAD_DETAIL_AMDGCN_H

#include <stdint.h>

#include "../multi_grid_abi.h"
#include "amdgcn_abi.h"

#ifdef __HIP__
#define OLX_DEVICE_INLINE static inline __attribute__((device, always_inline))
#else
#define OLX_DEVICE_INLINE static inline __attribute__((always_inline))
#endif

OLX_DEVICE_INLINE uint32_t __olx_thread_id(int __dim) {
  return __dim == 0   ? __builtin_amdgcn_workitem_id_x()
         : __dim == 1 ? __builtin_amdgcn_workitem_id_y()
                      : __builtin_amdgcn_workitem_id_z();
}

OLX_DEVICE_INLINE uint32_t __olx_num_threads(int __dim) {
  return __dim == 0   ? __builtin_amdgcn_workgroup_size_x()
         : __dim == 1 ? __builtin_amdgcn_workgroup_size_y()
                      : __builtin_amdgcn_workgroup_size_z();
}

OLX_DEVICE_INLINE uint32_t __olx_block_id(int __dim) {
  return __dim == 0   ? __builtin_amdgcn_workgroup_id_x()
         : __dim == 1 ? __builtin_amdgcn_workgroup_id_y()
                      : __builtin_amdgcn_workgroup_id_z();
}

OLX_DEVICE_INLINE uint32_t __olx_num_blocks(int __dim) {
  uint32_t __items = __dim == 0   ? __builtin_amdgcn_grid_size_x()
                     : __dim == 1 ? __builtin_amdgcn_grid_size_y()
                                  : __builtin_amdgcn_grid_size_z();
  return __items / __olx_num_threads(__dim);
}

OLX_DEVICE_INLINE void __olx_sync_threads(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

OLX_DEVICE_INLINE void __olx_pause(void) { __builtin_amdgcn_s_sleep(1); }

OLX_DEVICE_INLINE void __olx_fence_system(void) {
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
}

OLX_DEVICE_INLINE uint32_t __olx_load_system(const uint32_t *__word) {
  return __scoped_atomic_load_n(__word, __ATOMIC_ACQUIRE,
                                __MEMORY_SCOPE_SYSTEM);
}

OLX_DEVICE_INLINE void __olx_store_system(uint32_t *__word, uint32_t __value) {
  __scoped_atomic_store_n(__word, __value, __ATOMIC_RELEASE,
                          __MEMORY_SCOPE_SYSTEM);
}

/* Null in an ordinary launch. The constant offset lets the compiler see which
 * hidden argument is read, so that it lists that one in the metadata. */
OLX_DEVICE_INLINE olx_amdgcn_launch_t *__olx_amdgcn_launch(void) {
  typedef const __attribute__((address_space(4))) uint64_t *__hidden_t;
  __hidden_t __hidden = (__hidden_t)__builtin_amdgcn_implicitarg_ptr();
  return (olx_amdgcn_launch_t *)
      __hidden[OLX_AMDGCN_LAUNCH_ARGUMENT_OFFSET / sizeof(uint64_t)];
}

/* One work-item arrives for its group. The first group adds what makes the sum
 * of a round exactly 2^31, so the counter never needs a reset. */
OLX_DEVICE_INLINE void __olx_amdgcn_arrive(olx_amdgcn_launch_t *__launch) {
  const uint32_t __flip = 0x80000000u;
  uint32_t __step = 1;
  if ((__olx_block_id(0) | __olx_block_id(1) | __olx_block_id(2)) == 0)
    __step = __flip - (__launch->Hip.NumGroups - 1);
  uint32_t __before = __scoped_atomic_fetch_add(
      &__launch->Barrier, __step, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
  while (((__scoped_atomic_load_n(&__launch->Barrier, __ATOMIC_RELAXED,
                                  __MEMORY_SCOPE_DEVICE) ^
           __before) &
          __flip) == 0)
    __olx_pause();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
}

OLX_DEVICE_INLINE void __olx_grid_sync(void) {
  olx_amdgcn_launch_t *__launch = __olx_amdgcn_launch();
  __olx_sync_threads();
  if (!__launch) {
    if ((__olx_num_blocks(0) | __olx_num_blocks(1) | __olx_num_blocks(2)) != 1)
      __builtin_trap();
    return;
  }
  if ((__olx_thread_id(0) | __olx_thread_id(1) | __olx_thread_id(2)) == 0)
    __olx_amdgcn_arrive(__launch);
  __olx_sync_threads();
}

OLX_DEVICE_INLINE int __olx_grid_is_cooperative(void) {
  return __olx_amdgcn_launch() != 0;
}

OLX_DEVICE_INLINE const olx_multi_grid_t *__olx_multi_grid(void) {
  const olx_amdgcn_launch_t *__launch = __olx_amdgcn_launch();
  return (const olx_multi_grid_t *)(__launch ? __launch->MultiGrid : 0);
}

OLX_DEVICE_INLINE uint32_t *__olx_multi_grid_round(void) {
  return &__olx_amdgcn_launch()->MultiGridRound;
}

#endif
