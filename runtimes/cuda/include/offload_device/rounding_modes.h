/* The four rounding modes, from a result that was rounded to nearest. Any C++
 * compiler can read this file, since half precision needs it on the host. */
#ifndef OFFLOAD_DEVICE_ROUNDING_MODES_H
#define OFFLOAD_DEVICE_ROUNDING_MODES_H

#include "../host_defines.h"

#include <stdint.h>

#include <cmath>
#include <limits>
#include <type_traits>

/* Calls X(mode, ...) for: to nearest, towards zero, up and down. */
#define __OLX_EACH_MODE(X, ...)                                                \
  X(rn, __VA_ARGS__) X(rz, __VA_ARGS__) X(ru, __VA_ARGS__) X(rd, __VA_ARGS__)

/* NVIDIA's builtin for a mode. PTX says plus and minus, for up and down. */
#define __OLX_NVVM_rn(Op, Suffix) __nvvm_##Op##_rn##Suffix
#define __OLX_NVVM_rz(Op, Suffix) __nvvm_##Op##_rz##Suffix
#define __OLX_NVVM_ru(Op, Suffix) __nvvm_##Op##_rp##Suffix
#define __OLX_NVVM_rd(Op, Suffix) __nvvm_##Op##_rm##Suffix

namespace __olx {
enum __mode { __rn, __rz, __ru, __rd };

/* Corrects `__nearest`, whose exact value is greater by something that has the
 * sign of `__error`. A neighbour's bits differ by one, also at infinity. */
template <class _Tp, class _Error>
__OLX_ANYWHERE _Tp __direct(_Tp __nearest, _Error __error, __mode __to) {
  typedef typename std::conditional<
      sizeof(_Tp) == 2, int16_t,
      typename std::conditional<sizeof(_Tp) == 4, int32_t, int64_t>::type>::type
      _Bits;
  const _Bits __bits = __builtin_bit_cast(_Bits, __nearest);
  const bool __is_negative = __bits < 0;
  const bool __rises = __to == __ru || (__to == __rz && __is_negative);
  if (__to == __rn || !(__rises ? __error > 0 : __error < 0))
    return __nearest;
  const int __step = __rises == __is_negative ? -1 : 1;
  return __builtin_bit_cast(_Tp, _Bits(__bits + __step));
}

/* The first value beyond the range of the integer type `_Ip`. */
template <class _Ip, class _Fp> __OLX_ANYWHERE _Fp __beyond() {
  return _Fp((std::numeric_limits<_Ip>::max)() / 2 + 1) * 2;
}

/* Saturates. A NaN gives 0. */
template <class _Ip, class _Fp>
__OLX_ANYWHERE _Ip __to_integer(_Fp __x, __mode __to) {
  const _Fp __whole = __to == __rn   ? std::rint(__x)
                      : __to == __ru ? std::ceil(__x)
                      : __to == __rd ? std::floor(__x)
                                     : __x;
  const _Ip __least = (std::numeric_limits<_Ip>::min)();
  return __whole >= __beyond<_Ip, _Fp>() ? (std::numeric_limits<_Ip>::max)()
         : __whole > _Fp(__least)        ? _Ip(__whole)
         : __whole == __whole            ? __least
                                         : 0;
}

template <class _Fp, class _Ip>
__OLX_ANYWHERE _Fp __from_integer(_Ip __x, __mode __to) {
  const _Fp __nearest = _Fp(__x);
  if (__nearest >= __beyond<_Ip, _Fp>())
    return __direct(__nearest, -1, __to);
  const _Ip __back = _Ip(__nearest);
  return __direct(__nearest, (__x > __back) - (__x < __back), __to);
}
} // namespace __olx

#endif
