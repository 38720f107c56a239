/* The primitives under <offload/cooperative.h>, for the host under `ol cc`. */
#ifndef OLX_CC_DETAIL_H
#define OLX_CC_DETAIL_H

#include <__olx_cc_intrinsics.h>

#define OLX_DEVICE_INLINE static inline __attribute__((always_inline, unused))

__OLX_CC_INLINE uint32_t __olx_thread_id(int Dim) {
  return __OLX_CC_ALONG(__olx_cc_thread_id, Dim, 0);
}

__OLX_CC_INLINE uint32_t __olx_num_threads(int Dim) {
  return __OLX_CC_ALONG(__olx_cc_get_num_threads, Dim, 1);
}

__OLX_CC_INLINE uint32_t __olx_block_id(int Dim) {
  return __OLX_CC_ALONG(__olx_cc_get_block_id, Dim, 0);
}

__OLX_CC_INLINE uint32_t __olx_num_blocks(int Dim) {
  return __OLX_CC_ALONG(__olx_cc_get_num_blocks, Dim, 1);
}

__OLX_CC_INLINE void __olx_sync_threads(void) { __olx_cc_barrier(0); }

__OLX_CC_INLINE void __olx_grid_sync(void) { __olx_cc_grid_barrier(0); }

__OLX_CC_INLINE void __olx_pause(void) { __olx_cc_pause(); }

__OLX_CC_INLINE int __olx_grid_is_cooperative(void) {
  return __olx_cc_get_is_cooperative() != 0;
}

__OLX_CC_INLINE const olx_multi_grid_t *__olx_multi_grid(void) {
  return __olx_cc_get_multi_grid();
}

__OLX_CC_INLINE uint32_t *__olx_multi_grid_round(void) {
  return __olx_cc_get_multi_grid_round();
}

__OLX_CC_INLINE uint32_t __olx_load_system(const uint32_t *Address) {
  return __olx_cc_load_from_grid(Address);
}

__OLX_CC_INLINE void __olx_store_system(uint32_t *Address, uint32_t Value) {
  __atomic_store_n(Address, Value, __ATOMIC_RELEASE);
}

__OLX_CC_INLINE void __olx_fence_system(void) {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

#endif
