/* The NVIDIA side of <offload/cooperative.h>. Do not include it directly.
 *
 * A CUDA kernel has no hidden argument, so it finds its launch's state in two
 * places:
 *  - The driver gives each cooperative launch a workspace of its own, whose
 *    address is in %envreg1 and %envreg2. They are zero in any other launch,
 *    provided that cooperative launches reach a stream as graph nodes, which is
 *    how the runtime submits them.
 *  - The variable `__olx_launch_state` describes a multi-grid launch. The
 *    runtime sets it before such a launch and clears it afterwards, and lets no
 *    other cooperative launch of the program run in between. Ordinary launches
 *    may; they have no workspace and so never look at it. */
#ifndef OFFLOAD_DETAIL_NVPTX_H
#define OFFLOAD_DETAIL_NVPTX_H

#include <stdint.h>

#include "../multi_grid_abi.h"

/** The layout of `olx_nvptx_launch_state_t`. Additions do not change it. */
#define OLX_NVPTX_STATE_VERSION 1

/** What the runtime tells the kernels of one program. */
typedef struct olx_nvptx_launch_state_t {
  /** `OLX_NVPTX_STATE_VERSION`. The runtime only reads it. */
  uint32_t Version;
  /** The grid's own word, 0 at the start of a multi-grid launch. */
  uint32_t Round;
  /** All zeros outside a multi-grid launch. The runtime writes as much of it as
   * the variable holds. */
  olx_multi_grid_t MultiGrid;
} olx_nvptx_launch_state_t;

#if defined(__NVPTX__) || defined(__CUDACC__) || defined(__CUDA__)

#if defined(__NVCC__) || defined(__CUDACC_RTC__)
#define OLX_DEVICE_INLINE static __device__ __forceinline__
#define __OLX_NVPTX_VARIABLE __device__ __attribute__((weak))
#define __OLX_NVPTX_INDEX(dim, variable, reg)                                  \
  ((dim) == 0 ? variable.x : (dim) == 1 ? variable.y : variable.z)
#else
#ifdef __CUDA__
#define OLX_DEVICE_INLINE                                                      \
  static __inline__ __attribute__((device, always_inline))
#define __OLX_NVPTX_VARIABLE __attribute__((device, weak, used))
#else
#define OLX_DEVICE_INLINE static __inline__ __attribute__((always_inline))
#define __OLX_NVPTX_VARIABLE __attribute__((weak, used, visibility("default")))
#endif
#define __OLX_NVPTX_INDEX(dim, variable, reg)                                  \
  (uint32_t)((dim) == 0   ? __nvvm_read_ptx_sreg_##reg##_x()                   \
             : (dim) == 1 ? __nvvm_read_ptx_sreg_##reg##_y()                   \
                          : __nvvm_read_ptx_sreg_##reg##_z())
#endif

/* Before sm_70 an access has no ordering of its own, and a fence supplies it.
 */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
#define __OLX_NVPTX_ACQUIRE(scope, level) "ld.acquire." scope ".u32 %0, [%1];"
#define __OLX_NVPTX_RELEASE_SYSTEM "st.release.sys.u32 [%0], %1;"
#define __OLX_NVPTX_RELEASE_ADD "atom.add.release.gpu.u32 %0, [%1], %2;"
#else
#define __OLX_NVPTX_ACQUIRE(scope, level)                                      \
  "ld.volatile.u32 %0, [%1]; membar." level ";"
#define __OLX_NVPTX_RELEASE_SYSTEM "membar.sys; st.volatile.u32 [%0], %1;"
#define __OLX_NVPTX_RELEASE_ADD "membar.gl; atom.add.u32 %0, [%1], %2;"
#endif

#ifdef __cplusplus
extern "C" {
#endif
/* Weak, so that the files of one program share it. */
__OLX_NVPTX_VARIABLE olx_nvptx_launch_state_t __olx_launch_state = {
    OLX_NVPTX_STATE_VERSION, 0, {0, 0, 0, 0, 0, 0, 0, 0, 0}};
#ifdef __cplusplus
}
#endif

OLX_DEVICE_INLINE uint32_t __olx_thread_id(int dim) {
  return __OLX_NVPTX_INDEX(dim, threadIdx, tid);
}

OLX_DEVICE_INLINE uint32_t __olx_num_threads(int dim) {
  return __OLX_NVPTX_INDEX(dim, blockDim, ntid);
}

OLX_DEVICE_INLINE uint32_t __olx_block_id(int dim) {
  return __OLX_NVPTX_INDEX(dim, blockIdx, ctaid);
}

OLX_DEVICE_INLINE uint32_t __olx_num_blocks(int dim) {
  return __OLX_NVPTX_INDEX(dim, gridDim, nctaid);
}

OLX_DEVICE_INLINE void __olx_sync_threads(void) { __syncthreads(); }

/* The address of the driver's workspace, or 0 in an ordinary launch. */
OLX_DEVICE_INLINE uint64_t __olx_nvptx_workspace(void) {
  uint32_t high, low;
  __asm__("mov.u32 %0, %%envreg1;" : "=r"(high));
  __asm__("mov.u32 %0, %%envreg2;" : "=r"(low));
  return (uint64_t)high << 32 | low;
}

/* Waits until each of the grid's groups has called it once.
 *
 * The counter is the workspace's second word. The arrivals of one round add up
 * to 2^31, so its top bit flips when the last group arrives and its other bits
 * are zero again. CUDA's own grid barrier keeps the same rule for that word,
 * which lets a kernel use both. */
OLX_DEVICE_INLINE void __olx_nvptx_meet_groups(uint32_t groups) {
  const uint32_t flip = 0x80000000u;
  uint64_t workspace = __olx_nvptx_workspace();
  if (!workspace)
    __asm__ volatile("trap;");
  uint64_t counter = workspace + sizeof(uint32_t);
  uint32_t position = __olx_block_id(0) | __olx_block_id(1) | __olx_block_id(2);
  uint32_t share = position == 0 ? flip - (groups - 1) : 1;
  uint32_t before, now;
  __asm__ volatile(__OLX_NVPTX_RELEASE_ADD
                   : "=r"(before)
                   : "l"(counter), "r"(share)
                   : "memory");
  do {
    __asm__ volatile(__OLX_NVPTX_ACQUIRE("gpu", "gl")
                     : "=r"(now)
                     : "l"(counter)
                     : "memory");
  } while (((before ^ now) & flip) == 0);
}

OLX_DEVICE_INLINE void __olx_grid_sync(void) {
  uint32_t x = __olx_num_blocks(0), y = __olx_num_blocks(1),
           z = __olx_num_blocks(2);
  __olx_sync_threads();
  if ((x | y | z) != 1 &&
      (__olx_thread_id(0) | __olx_thread_id(1) | __olx_thread_id(2)) == 0)
    __olx_nvptx_meet_groups(x * y * z);
  __olx_sync_threads();
}

OLX_DEVICE_INLINE int __olx_grid_is_cooperative(void) {
  return __olx_nvptx_workspace() != 0;
}

OLX_DEVICE_INLINE const olx_multi_grid_t *__olx_multi_grid(void) {
  const olx_multi_grid_t *grid = &__olx_launch_state.MultiGrid;
  return __olx_grid_is_cooperative() && grid->NumGrids ? grid : 0;
}

OLX_DEVICE_INLINE uint32_t *__olx_multi_grid_round(void) {
  return &__olx_launch_state.Round;
}

OLX_DEVICE_INLINE uint32_t __olx_load_system(const uint32_t *address) {
  uint32_t value;
  __asm__ volatile(__OLX_NVPTX_ACQUIRE("sys", "sys")
                   : "=r"(value)
                   : "l"(address)
                   : "memory");
  return value;
}

OLX_DEVICE_INLINE void __olx_store_system(uint32_t *address, uint32_t value) {
  __asm__ volatile(__OLX_NVPTX_RELEASE_SYSTEM
                   :
                   : "l"(address), "r"(value)
                   : "memory");
}

OLX_DEVICE_INLINE void __olx_fence_system(void) {
  __asm__ volatile("membar.sys;" ::: "memory");
}

/* The load of a spin loop already parks its warp; a sleep only adds latency. */
OLX_DEVICE_INLINE void __olx_pause(void) { __asm__ volatile("" ::: "memory"); }

#endif
#endif
