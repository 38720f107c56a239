/* Scans over a tile or a coalesced group. */
#ifndef OFFLOAD_COOPERATIVE_GROUPS_SCAN_H
#define OFFLOAD_COOPERATIVE_GROUPS_SCAN_H

#include "reduce.h"

#include <limits>

namespace cooperative_groups {
/* What an exclusive scan gives the first thread: zero in CUDA, and in HIP the
 * identity of an operation that it knows. */
template <class _Tp, class _Op> __OLX_DEVICE _Tp __start(const _Op &) {
  return _Tp{};
}

#ifndef __CUDACC__
template <class _Tp> __OLX_DEVICE _Tp __start(const less<_Tp> &) {
  if constexpr (std::is_integral<_Tp>::value)
    return (std::numeric_limits<_Tp>::max)();
  else
    return _Tp(__builtin_inff());
}

template <class _Tp> __OLX_DEVICE _Tp __start(const greater<_Tp> &) {
  if constexpr (std::is_integral<_Tp>::value)
    return std::numeric_limits<_Tp>::lowest();
  else
    return _Tp(-__builtin_inff());
}

template <class _Tp> __OLX_DEVICE _Tp __start(const bit_and<_Tp> &) {
  return ~_Tp{};
}
#endif

template <class _Group, class _Tp, class _Op = plus<_Tp>>
__OLX_DEVICE _Tp inclusive_scan(const _Group &__group, _Tp __value,
                                _Op &&__combine = {}) {
  if constexpr (__olx::__spans_warps<_Group>::value) {
    __value = __olx::__scan(__olx::__whole_warp, __value, __combine);
    _Tp __before = __group.__fold(__value, __group.__warp(), __combine);
    return __group.__warp() ? _Tp(__combine(__before, __value)) : __value;
  } else {
    return __olx::__scan(__callers(__group), __value, __combine);
  }
}

template <class _Group, class _Tp, class _Op = plus<_Tp>>
__OLX_DEVICE _Tp exclusive_scan(const _Group &__group, _Tp __value,
                                _Op &&__combine = {}) {
  if constexpr (__olx::__spans_warps<_Group>::value) {
    __value = __olx::__scan(__olx::__whole_warp, __value, __combine);
    _Tp __in_warp = __shfl_up_sync(__olx::__whole_warp, __value, 1);
    _Tp __before = __group.__fold(__value, __group.__warp(), __combine);
    if (__olx::__lane() == 0)
      return __group.__warp() ? __before : __start<_Tp>(__combine);
    return __group.__warp() ? _Tp(__combine(__before, __in_warp)) : __in_warp;
  } else {
    const __olx::__mask_t __mask = __callers(__group);
    const int __before = __olx::__last_lane(__mask & __olx::__lanes_below());
    const _Tp __gathered =
        __shfl_sync(__mask, __olx::__scan(__mask, __value, __combine),
                    __before < 0 ? __olx::__lane() : __before);
    return __before < 0 ? __start<_Tp>(__combine) : __gathered;
  }
}
} // namespace cooperative_groups

#endif
