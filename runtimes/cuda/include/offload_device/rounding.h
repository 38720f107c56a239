/* Arithmetic in a named rounding mode, never fused with its neighbours. Only
 * NVIDIA's instructions carry a mode. Elsewhere the nearest result is moved by
 * one step if the sign of its error, found exactly, calls for it. */
#ifndef OFFLOAD_DEVICE_ROUNDING_H
#define OFFLOAD_DEVICE_ROUNDING_H

#include "c_library.h"
#include "rounding_modes.h"

namespace __olx {
#define __OLX_EXACTLY _Pragma("clang fp contract(off) reassociate(off)")

template <class _Tp> __OLX_DEVICE bool __is_ordinary(_Tp __x) {
  return __builtin_isfinite(__x) && __x != 0;
}

template <class _Tp> __OLX_DEVICE _Tp __add(_Tp __a, _Tp __b, __mode __to) {
  __OLX_EXACTLY
  const _Tp __sum = __a + __b;
  /* Only rounding down makes an exact cancellation negative. */
  if (__to == __rd && __sum == 0)
    return __builtin_signbit(__a) || __builtin_signbit(__b) ? -_Tp(0) : _Tp(0);
  if (__to == __rn || !__is_ordinary(__a) || !__is_ordinary(__b))
    return __sum;
  const bool __a_leads = std::fabs(__a) >= std::fabs(__b);
  const _Tp __large = __a_leads ? __a : __b, __small = __a_leads ? __b : __a;
  return __direct(__sum, __small - (__sum - __large), __to);
}

/* The next three scale to near 1, where the error cannot underflow. */

template <class _Tp> __OLX_DEVICE _Tp __mul(_Tp __a, _Tp __b, __mode __to) {
  __OLX_EXACTLY
  const _Tp __product = __a * __b;
  if (__to == __rn || !__is_ordinary(__a) || !__is_ordinary(__b))
    return __product;
  int __i, __j;
  const _Tp __x = std::frexp(__a, &__i), __y = std::frexp(__b, &__j);
  const _Tp __scaled = std::ldexp(__product, -__i - __j);
  return __direct(__product, std::fma(__x, __y, -__scaled), __to);
}

template <class _Tp> __OLX_DEVICE _Tp __div(_Tp __a, _Tp __b, __mode __to) {
  __OLX_EXACTLY
  const _Tp __quotient = __a / __b;
  if (__to == __rn || !__is_ordinary(__a) || !__is_ordinary(__b))
    return __quotient;
  int __i, __j;
  const _Tp __x = std::frexp(__a, &__i), __y = std::frexp(__b, &__j);
  const _Tp __rest = std::fma(-std::ldexp(__quotient, __j - __i), __y, __x);
  return __direct(__quotient, __y < 0 ? -__rest : __rest, __to);
}

template <class _Tp> __OLX_DEVICE _Tp __sqrt(_Tp __a, __mode __to) {
  __OLX_EXACTLY
  const _Tp __root = std::sqrt(__a);
  if (__to == __rn || !__is_ordinary(__root))
    return __root;
  int __i;
  const _Tp __x = std::frexp(__root, &__i);
  return __direct(__root, std::fma(-__x, __x, std::ldexp(__a, -2 * __i)), __to);
}
#undef __OLX_EXACTLY
} // namespace __olx

#ifdef __OLX_FOR_NVIDIA
#define __OLX_ROUNDED(Op, Mode, Letter, ...)                                   \
  __OLX_NVVM_##Mode(Op, _##Letter)(__VA_ARGS__)
#define __OLX_DIRECTED_FMA(Name, T, Mode, Letter)                              \
  __OLX_DEVICE T Name(T __a, T __b, T __c) {                                   \
    return __OLX_ROUNDED(fma, Mode, Letter, __a, __b, __c);                    \
  }
#else
#define __OLX_ROUNDED(Op, Mode, Letter, ...)                                   \
  __olx::__##Op(__VA_ARGS__, __olx::__##Mode)
/* Defined nowhere, so that a call is reported by its name. */
#define __OLX_DIRECTED_FMA(Name, T, Mode, Letter)                              \
  extern "C" __device__ T Name(T, T, T);
#endif

#define __OLX_ARITHMETIC(Mode, T, Letter)                                      \
  __OLX_DEVICE_DEFAULT T __##Letter##add_##Mode(T __a, T __b) {                \
    return __OLX_ROUNDED(add, Mode, Letter, __a, __b);                         \
  }                                                                            \
  __OLX_DEVICE_DEFAULT T __##Letter##sub_##Mode(T __a, T __b) {                \
    return __OLX_ROUNDED(add, Mode, Letter, __a, -__b);                        \
  }                                                                            \
  __OLX_DEVICE_DEFAULT T __##Letter##mul_##Mode(T __a, T __b) {                \
    return __OLX_ROUNDED(mul, Mode, Letter, __a, __b);                         \
  }                                                                            \
  __OLX_DEVICE_DEFAULT T __##Letter##div_##Mode(T __a, T __b) {                \
    return __OLX_ROUNDED(div, Mode, Letter, __a, __b);                         \
  }                                                                            \
  __OLX_DEVICE_DEFAULT T __##Letter##rcp_##Mode(T __a) {                       \
    return __OLX_ROUNDED(div, Mode, Letter, T(1), __a);                        \
  }                                                                            \
  __OLX_DEVICE_DEFAULT T __##Letter##sqrt_##Mode(T __a) {                      \
    return __OLX_ROUNDED(sqrt, Mode, Letter, __a);                             \
  }
__OLX_EACH_MODE(__OLX_ARITHMETIC, float, f)
__OLX_EACH_MODE(__OLX_ARITHMETIC, double, d)

#define __OLX_DIRECTED_FMAS(Mode)                                              \
  __OLX_DIRECTED_FMA(__fmaf_##Mode, float, Mode, f)                            \
  __OLX_DIRECTED_FMA(__fma_##Mode, double, Mode, d)
__OLX_DIRECTED_FMAS(rz)
__OLX_DIRECTED_FMAS(ru)
__OLX_DIRECTED_FMAS(rd)
#undef __OLX_DIRECTED_FMAS
#undef __OLX_ARITHMETIC
#undef __OLX_DIRECTED_FMA
#undef __OLX_ROUNDED

__OLX_DEVICE_DEFAULT float __fmaf_rn(float __a, float __b, float __c) {
  return __builtin_fmaf(__a, __b, __c);
}

__OLX_DEVICE_DEFAULT float __fmaf_ieee_rn(float __a, float __b, float __c) {
  return __builtin_fmaf(__a, __b, __c);
}

__OLX_DEVICE_DEFAULT double __fma_rn(double __a, double __b, double __c) {
  return __builtin_fma(__a, __b, __c);
}

__OLX_DEVICE_DEFAULT float __frsqrt_rn(float __x) {
  return float(1 / __builtin_sqrt(__x));
}

#endif
