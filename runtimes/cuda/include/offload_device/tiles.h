/* Tiles whose size is known at compile time. */
#ifndef OFFLOAD_DEVICE_TILES_H
#define OFFLOAD_DEVICE_TILES_H

#include "multi_warp_tiles.h"
#include "warp_groups.h"

namespace __olx {
template <unsigned _Size>
class __warp_tile : public __warp_group<__warp_tile<_Size>> {
  static_assert(_Size <= 64, "HIP has no tiles of several warps");

public:
  __OLX_DEVICE __warp_tile(unsigned __count, unsigned __index)
      : __warp_group<__warp_tile>(__members(), __count, __index) {}

  static __OLX_DEVICE __mask_t __members() {
    /* A HIP program has kernels for both widths, and launches the right one. */
    if (_Size > warpSize)
      __builtin_trap();
    return __tile_mask(_Size);
  }
  static __OLX_DEVICE __mask_t __ranks(__mask_t __votes) {
    return __votes >> (__lane() & -_Size);
  }

  static __OLX_DEVICE constexpr unsigned size() { return _Size; }
  static __OLX_DEVICE constexpr unsigned num_threads() { return _Size; }
  static __OLX_DEVICE unsigned thread_rank() {
    return __olx_cuda_block_thread_rank() % _Size;
  }

#define __OLX_TILE_SHUFFLE(Name)                                               \
  template <class _Tp>                                                         \
  __OLX_DEVICE _Tp Name(_Tp __value, int __operand) const {                    \
    return __##Name##_sync(__members(), __value, __operand, _Size);            \
  }
  __OLX_TILE_SHUFFLE(shfl)
  __OLX_TILE_SHUFFLE(shfl_up)
  __OLX_TILE_SHUFFLE(shfl_down)
  __OLX_TILE_SHUFFLE(shfl_xor)
#undef __OLX_TILE_SHUFFLE
};

#ifdef __CUDACC__
template <unsigned _Size>
using __tile =
    typename std::conditional<(_Size > warpSize), __multi_warp_tile<_Size>,
                              __warp_tile<_Size>>::type;
#else
template <unsigned _Size> using __tile = __warp_tile<_Size>;
#endif
} // namespace __olx

namespace cooperative_groups {
template <unsigned _Size, class _Parent = void> class thread_block_tile;

/** `_Size` adjacent threads of a block. */
template <unsigned _Size>
class thread_block_tile<_Size, void> : public __olx::__tile<_Size> {
  static_assert(_Size > 0 && (_Size & (_Size - 1)) == 0,
                "a tile's size must be a power of two");

public:
  __OLX_DEVICE thread_block_tile(unsigned __count, unsigned __index)
      : __olx::__tile<_Size>(__count, __index) {}
};

template <unsigned _Size, class _Parent>
class thread_block_tile : public thread_block_tile<_Size, void> {
public:
  __OLX_DEVICE thread_block_tile(unsigned __count, unsigned __index)
      : thread_block_tile<_Size, void>(__count, __index) {}
};

template <unsigned _Size, class _Parent>
__OLX_DEVICE thread_block_tile<_Size, _Parent>
tiled_partition(const _Parent &__parent) {
  static_assert(!std::is_same<_Parent, coalesced_group>::value,
                "give a coalesced group's tile size as an argument");
  if constexpr (__olx::__spans_warps<__olx::__tile<_Size>>::value)
    if (__parent.__kind != thread_group::__warps)
      __olx::__prepare_multi_warp_tiles(_Size);
  return {unsigned(__parent.size() + _Size - 1) / _Size,
          unsigned(__parent.thread_rank()) / _Size};
}

__OLX_DEVICE thread_block_tile<1> this_thread() {
  return tiled_partition<1>(this_thread_block());
}
} // namespace cooperative_groups

#endif
