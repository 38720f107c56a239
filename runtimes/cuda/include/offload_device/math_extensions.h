/* The mathematical functions that CUDA and HIP add to C's, in terms of C's. */
#ifndef OFFLOAD_DEVICE_MATH_EXTENSIONS_H
#define OFFLOAD_DEVICE_MATH_EXTENSIONS_H

#include "c_library.h"

namespace __olx {
template <class _Tp> __OLX_ANYWHERE _Tp __rsqrt(_Tp __x) {
#ifdef __OLX_FOR_NVIDIA
  if constexpr (sizeof(_Tp) == 4)
    return __nvvm_rsqrt_approx_f(__x);
  else
    return __nvvm_rsqrt_approx_d(__x);
#else
  return 1 / std::sqrt(__x);
#endif
}

/* sin(pi * (x + quarters / 2)). The reduction to an eighth of a turn is exact.
 */
template <class _Tp>
__host__ __device__ _Tp __sine_of_halves(_Tp __x, int __quarters) {
  const _Tp __within_turn = __x - 2 * std::rint(__x / 2);
  if (__within_turn != __within_turn)
    return __within_turn;
  const _Tp __nearest = std::rint(2 * __within_turn);
  const _Tp __angle = (__within_turn - __nearest / 2) * _Tp(M_PI);
  const int __quadrant = int(__nearest) + __quarters;
  const _Tp __size = __quadrant & 1 ? std::cos(__angle) : std::sin(__angle);
  if (__size == 0)
    return __quarters ? 0 : std::copysign(_Tp(0), __x);
  return __quadrant & 2 ? -__size : __size;
}

/* exp(x * x) * erfc(x) */
__host__ __device__ inline double __erfcx(double __x) {
  if (__x < 26) {
    const double __square = __x * __x, __rest = fma(__x, __x, -__square);
    const double __rough = exp(__square) * erfc(__x);
    return __builtin_isinf(__rough) ? __rough : fma(__rough, __rest, __rough);
  }
  /* From here erfc underflows, and the asymptotic series needs few terms. */
  double __series = 1;
  for (int __odd = 15; __odd > 0; __odd -= 2)
    __series = 1 - __series * __odd / (2 * __x * __x);
  return __series * (M_2_SQRTPI / 2) / __x;
}

/* The x with erf(x) = y, for |y| <= 1/2, by Newton's method. */
__host__ __device__ inline double __erfinv_near_zero(double __y) {
  double __x = __y / M_2_SQRTPI * (1 + M_PI / 12 * __y * __y);
  for (int __round = 0; __round < 4; ++__round)
    __x -= (erf(__x) - __y) * exp(__x * __x) / M_2_SQRTPI;
  return __x;
}

/* The x with erfc(x) = y, for y <= 1/2, by Newton's method on the logarithm. */
__host__ __device__ inline double __erfcinv_in_tail(double __y) {
  if (__y == 0)
    return HUGE_VAL;
  const double __logarithm = log(__y);
  double __x = sqrt(-__logarithm);
  for (int __round = 0; __round < 6; ++__round) {
    const double __scaled = __erfcx(__x);
    __x += (log(__scaled) - fma(__x, __x, __logarithm)) * __scaled / M_2_SQRTPI;
  }
  return __x;
}

__host__ __device__ inline double __erfinv(double __y) {
  return fabs(__y) <= 0.5 ? copysign(__erfinv_near_zero(__y), __y)
                          : copysign(__erfcinv_in_tail(1 - fabs(__y)), __y);
}

__host__ __device__ inline double __erfcinv(double __y) {
  return __y <= 0.5 ? __erfcinv_in_tail(__y) : __erfinv(1 - __y);
}

/* The tail is steep, so the rounding of the argument is made up for. */
__host__ __device__ inline double __normcdf(double __x) {
  const double __t = -__x * M_SQRT1_2, __twice = erfc(__t);
  if (!(__t > 1 && __twice > 0))
    return __twice / 2;
  const double __low_part_of_root = -4.833646656726457e-17;
  const double __lost = fma(-__x, M_SQRT1_2, -__t) - __x * __low_part_of_root;
  return fma(-2 * __t * __lost, __twice, __twice) / 2;
}

template <class _Tp>
__host__ __device__ _Tp __norm(int __count, const _Tp *__values) {
  _Tp __length = 0;
  for (int __i = 0; __i < __count; ++__i)
    __length = std::hypot(__length, __values[__i]);
  return __length;
}
} // namespace __olx

/* Defines `Name` for double and float, and `Name##f`. `_Tp` is the type. */
#define __OLX_FOR_TYPE(Name, T, Parameters, ...)                               \
  template <int = 0, class _Tp = T> __OLX_ANYWHERE T Name(Parameters(T)) {     \
    return T(__VA_ARGS__);                                                     \
  }
#define __OLX_C_NAMES(Name, Parameters, ...)                                   \
  __OLX_FOR_TYPE(Name, double, Parameters, __VA_ARGS__)                        \
  __OLX_FOR_TYPE(Name##f, float, Parameters, __VA_ARGS__)
#define __OLX_OVERLOADED(Name, ...)                                            \
  __OLX_C_NAMES(Name, __OLX_X, __VA_ARGS__)                                    \
  __OLX_FOR_TYPE(Name, float, __OLX_X, __VA_ARGS__)
/* On a GPU the device library's is several times as fast. The host has none. */
#if defined(__OLX_FOR_NVIDIA) || defined(__OLX_FOR_AMD)
#define __OLX_IN_LIBRARY(Name, ...)                                            \
  extern "C" __host__ __device__ __attribute__((const)) double                 \
      __olx_libc_##Name(double);                                               \
  extern "C" __host__ __device__ __attribute__((const)) float                  \
      __olx_libc_##Name##f(float);                                             \
  __OLX_OVERLOADED(Name, sizeof(_Tp) == 4 ? __olx_libc_##Name##f(__x)          \
                                          : __olx_libc_##Name(__x))
#else
#define __OLX_IN_LIBRARY __OLX_OVERLOADED
#endif
#define __OLX_X(T) T __x
#define __OLX_XY(T) T __x, T __y
#define __OLX_XYZ(T) T __x, T __y, T __z
#define __OLX_XYZW(T) T __x, T __y, T __z, T __w
#define __OLX_ARRAY(T) int __count, const T *__values
#define __OLX_LENGTHS(Name, Parameters, Length)                                \
  __OLX_C_NAMES(Name, Parameters, Length)                                      \
  __OLX_C_NAMES(r##Name, Parameters, 1 / Length)

__OLX_OVERLOADED(rsqrt, __olx::__rsqrt<_Tp>(__x))
__OLX_OVERLOADED(rcbrt, 1 / std::cbrt(__x))
__OLX_IN_LIBRARY(sinpi, __olx::__sine_of_halves<_Tp>(__x, 0))
__OLX_IN_LIBRARY(cospi, __olx::__sine_of_halves<_Tp>(__x, 1))
__OLX_IN_LIBRARY(erfcx, __olx::__erfcx(__x))
__OLX_IN_LIBRARY(erfinv, __olx::__erfinv(__x))
__OLX_IN_LIBRARY(erfcinv, __olx::__erfcinv(__x))
__OLX_IN_LIBRARY(normcdf, __olx::__normcdf(__x))
__OLX_IN_LIBRARY(normcdfinv, -M_SQRT2 *__olx::__erfcinv(2.0 * __x))
__OLX_FOR_TYPE(exp10, float, __OLX_X, exp10f(__x))
__OLX_C_NAMES(fdivide, __OLX_XY, __x / __y)
__OLX_C_NAMES(rhypot, __OLX_XY, 1 / std::hypot(__x, __y))
__OLX_LENGTHS(norm3d, __OLX_XYZ, std::hypot(std::hypot(__x, __y), __z))
__OLX_LENGTHS(norm4d, __OLX_XYZW,
              std::hypot(std::hypot(__x, __y), std::hypot(__z, __w)))
__OLX_LENGTHS(norm, __OLX_ARRAY, __olx::__norm<_Tp>(__count, __values))

#undef __OLX_LENGTHS
#undef __OLX_ARRAY
#undef __OLX_XYZW
#undef __OLX_XYZ
#undef __OLX_XY
#undef __OLX_X
#undef __OLX_IN_LIBRARY
#undef __OLX_OVERLOADED
#undef __OLX_C_NAMES
#undef __OLX_FOR_TYPE

#define __OLX_SINCOSPI(Name, T)                                                \
  __OLX_ANYWHERE_DEFAULT void Name(T __x, T *__sine, T *__cosine) {            \
    *__sine = sinpi(__x);                                                      \
    *__cosine = cospi(__x);                                                    \
  }
__OLX_SINCOSPI(sincospi, double)
__OLX_SINCOSPI(sincospi, float)
__OLX_SINCOSPI(sincospif, float)
#undef __OLX_SINCOSPI

__OLX_ANYWHERE_DEFAULT void sincos(float __x, float *__sine, float *__cosine) {
  sincosf(__x, __sine, __cosine);
}

#endif
