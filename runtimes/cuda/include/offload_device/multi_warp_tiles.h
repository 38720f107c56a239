/* CUDA's tiles of several warps. Not every target has barriers for parts of a
 * block, so the warps count their arrivals in shared memory and poll. */
#ifndef OFFLOAD_DEVICE_MULTI_WARP_TILES_H
#define OFFLOAD_DEVICE_MULTI_WARP_TILES_H

#include "groups.h"

namespace __olx {
constexpr unsigned __most_threads = 1024;
constexpr unsigned __most_warps = __most_threads / warpSize;

/* One count for each tile that a block can have, laid out as a binary heap. */
__OLX_DEVICE unsigned *__tile_arrivals() {
  __shared__ unsigned __counts[__most_warps];
  return __counts;
}

/* The whole block calls it. The first barrier lets earlier tiles finish. */
__OLX_DEVICE void __prepare_multi_warp_tiles(unsigned __size) {
  using __block = cooperative_groups::thread_block;
  /* A partial tile would wait for ever. */
  if (__block::size() % __size)
    __builtin_trap();
  __syncthreads();
  if (__block::thread_rank() < __most_warps)
    __tile_arrivals()[__block::thread_rank()] = 0;
  __syncthreads();
}

class __multi_warp_group : public __subgroup {
  template <class _Tp> static __OLX_DEVICE _Tp __later(_Tp, _Tp __second) {
    return __second;
  }

public:
  __OLX_DEVICE __multi_warp_group(unsigned __size, unsigned __count,
                                  unsigned __index)
      : __subgroup(__warps, __count, __index) {
    const unsigned __place = __olx_cuda_block_thread_rank() / __size;
    __barrier = {__tile_arrivals() + __most_threads / __size + __place, __size};
  }

  __OLX_DEVICE void sync() const { __barrier.__arrive_and_wait(); }
  __OLX_DEVICE unsigned thread_rank() const { return __barrier.__rank(); }
  __OLX_DEVICE unsigned __warp() const { return thread_rank() / warpSize; }
  __OLX_DEVICE unsigned __warp_count() const {
    return __barrier.__threads / warpSize;
  }

  /* Combines the values of the last lanes of the first `__count` warps, or of
   * the first warp if that is 0. The whole tile calls it. */
  template <class _Tp, class _Op>
  __OLX_DEVICE _Tp __fold(_Tp __value, unsigned __count,
                          _Op &&__combine) const {
    __shared__ unsigned __slots[__most_warps][(sizeof(_Tp) + 3) / 4];
    const unsigned __own = __olx_cuda_block_thread_rank() / warpSize;
    const unsigned __first = __own - __warp();
    if (__lane() == warpSize - 1)
      __builtin_memcpy(__slots[__own], (const void *)&__value, sizeof(_Tp));
    sync();
    _Tp __next = __value;
    __builtin_memcpy((void *)&__value, __slots[__first], sizeof(_Tp));
    for (unsigned __i = 1; __i < __count; ++__i) {
      __builtin_memcpy((void *)&__next, __slots[__first + __i], sizeof(_Tp));
      __value = __combine(__value, __next);
    }
    /* Tiles of other sizes use the same slots. */
    sync();
    return __value;
  }

  __OLX_DEVICE int any(int __yes) const {
    return __fold(__any_sync(__whole_warp, __yes), __warp_count(),
                  [](int __a, int __b) { return __a | __b; });
  }

  __OLX_DEVICE int all(int __yes) const { return !any(!__yes); }

  /** As in CUDA, every thread must name the same rank. */
  template <class _Tp>
  __OLX_DEVICE _Tp shfl(_Tp __value, unsigned __rank) const {
    __rank %= __barrier.__threads;
    return __fold(__shfl_sync(__whole_warp, __value, __rank % warpSize),
                  __rank / warpSize + 1, __later<_Tp>);
  }
};

template <unsigned _Size> class __multi_warp_tile : public __multi_warp_group {
  static_assert(_Size <= __most_threads,
                "a tile cannot be larger than a block");

public:
  __OLX_DEVICE __multi_warp_tile(unsigned __count, unsigned __index)
      : __multi_warp_group(_Size, __count, __index) {}

  static __OLX_DEVICE constexpr unsigned size() { return _Size; }
  static __OLX_DEVICE constexpr unsigned num_threads() { return _Size; }
};

template <class _Group>
using __spans_warps = std::is_base_of<__multi_warp_group, _Group>;
} // namespace __olx

#endif
