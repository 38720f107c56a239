/* `reduce` over a tile or a coalesced group, and its usual operations. */
#ifndef OFFLOAD_COOPERATIVE_GROUPS_REDUCE_H
#define OFFLOAD_COOPERATIVE_GROUPS_REDUCE_H

#include "../cooperative_groups.h"

namespace cooperative_groups {
#define __OLX_OPERATION(Name, Result)                                          \
  template <class _Tp> struct Name {                                           \
    __OLX_ANYWHERE _Tp operator()(_Tp __a, _Tp __b) const { return Result; }   \
  };
__OLX_OPERATION(plus, __a + __b)
__OLX_OPERATION(less, __b < __a ? __b : __a)
__OLX_OPERATION(greater, __a < __b ? __b : __a)
__OLX_OPERATION(bit_and, __a &__b)
__OLX_OPERATION(bit_or, __a | __b)
__OLX_OPERATION(bit_xor, __a ^ __b)
#undef __OLX_OPERATION

/* CUDA requires all of a group to call. HIP takes those that do. */
template <class _Group>
__OLX_DEVICE __olx::__mask_t __callers(const _Group &__group) {
#ifdef __CUDACC__
  return __group.__members();
#else
  return __group.__members() & __activemask();
#endif
}

template <class _Tp, class _Op>
__OLX_DEVICE _Tp reduce(const coalesced_group &__group, _Tp __value,
                        _Op &&__combine) {
  return __olx::__reduce(__callers(__group), __value, __combine);
}

template <unsigned _Size, class _Tp, class _Op>
__OLX_DEVICE _Tp reduce(const __olx::__warp_tile<_Size> &__tile, _Tp __value,
                        _Op &&__combine) {
#ifndef __CUDACC__
  if (__callers(__tile) != __tile.__members())
    return __olx::__reduce(__callers(__tile), __value, __combine);
#endif
#pragma unroll
  for (unsigned __span = _Size / 2; __span > 0; __span /= 2) {
    _Tp __other = __tile.shfl_xor(__value, __span);
    __value = __combine(__value, __other);
  }
  return __value;
}

template <class _Tp, class _Op>
__OLX_DEVICE _Tp reduce(const __olx::__multi_warp_group &__tile, _Tp __value,
                        _Op &&__combine) {
  __value = reduce(__olx::__warp_tile<warpSize>(1, 0), __value, __combine);
  return __tile.__fold(__value, __tile.__warp_count(), __combine);
}
} // namespace cooperative_groups

#endif
