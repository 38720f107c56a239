// NVIDIA's GPUs use short series for the usual arguments, and libclc for the
// others. libclc divides, branches and reads tables, which takes several times
// as many instructions.
#pragma once
#include "math_libclc.h"
#include "series/logarithmic.h"
#include "series/trigonometric.h"

namespace math {

using series::acos, series::asin, series::atan, series::erf, series::erfc,
    series::exp, series::exp2, series::log, series::log10, series::log2,
    series::tanh;

// Out of line, so that rare arguments cost a kernel no registers.
template <auto Function, class... T>
[[gnu::noinline, gnu::cold, gnu::const]] auto rarely(T... Arguments) {
  return Function(Arguments...);
}

// The series comes before the test, so that calls can share its parts, as a
// sine and a cosine do.
#define USUALLY(Name, Series, IsUsual, ...)                                    \
  T Result = Series;                                                           \
  if (__builtin_expect(!(IsUsual), 0))                                         \
    Result =                                                                   \
        rarely<[](auto... All) { return libclc::Name(All...); }>(__VA_ARGS__); \
  return Result;
#define USUALLY_1(Name, Series, IsUsual)                                       \
  template <class T> INLINE T Name(T X) {                                      \
    T Size = fabs(X);                                                          \
    USUALLY(Name, Series, IsUsual, X)                                          \
  }
#define USUALLY_2(Name, Series, IsUsual)                                       \
  template <class T> INLINE T Name(T X, T Y) {                                 \
    USUALLY(Name, Series, IsUsual, X, Y)                                       \
  }

// Where X is so small that an odd function gives it back, sign and all.
template <class T> INLINE T unless_tiny(T X, T Value) {
  return fabs(X) < T(0x1p-59) ? X : Value;
}

template <class T> INLINE T asinh_of_size(T X) {
  T Divisor = 1 + sqrt(fma(X, X, T(1)));
  return series::log1p(fma(X * X, series::reciprocal(Divisor), X));
}

template <class T> INLINE T acosh_of_one_plus(T X) {
  return series::log1p(X + sqrt(fma(X, X, 2 * X)));
}

template <class T> INLINE T atanh_of_size(T X) {
  return series::log1p(2 * X / (1 - X)) / 2;
}

// Exact while the quotient's integer part is. Rounding can make that one too
// large.
template <class T> INLINE T fmod_of_sizes(T X, T Y) {
  T Rest = fma(-trunc(X / Y), Y, X);
  return Rest < 0 ? Rest + Y : Rest;
}

// clang-format off
USUALLY_1(sin,   unless_tiny(X, series::Angle<T>(X).sine()),       Size <= series::LargestAngle<T>)
USUALLY_1(cos,   series::Angle<T>(X).cosine(),                     Size <= series::LargestAngle<T>)
USUALLY_1(tan,   unless_tiny(X, series::Angle<T>(X).tangent()),    Size <= series::LargestAngle<T>)
USUALLY_1(sinh,  series::sinh(X),                                  Size < 80)
USUALLY_1(cosh,  series::cosh(X),                                  Size < 80)
USUALLY_1(expm1, series::expm1(X),                                 Size < 80)
USUALLY_1(log1p, unless_tiny(X, series::log1p(X)),                 X > -1 && X < T(0x1p60))
USUALLY_1(asinh, unless_tiny(X, copysign(asinh_of_size(Size), X)), Size < T(0x1p59))
USUALLY_1(acosh, acosh_of_one_plus(X - 1),                         X >= 1 && X < T(0x1p59))
USUALLY_1(atanh, unless_tiny(X, copysign(atanh_of_size(Size), X)), Size < 1)
USUALLY_1(cbrt,  series::cbrt(X),                                  series::is_moderate(Size))
USUALLY_2(atan2, series::atan2(X, Y),                              series::is_moderate(fabs(X) + fabs(Y)))
USUALLY_2(fmod,  copysign(fmod_of_sizes(fabs(X), fabs(Y)), X),     fabs(X) / fabs(Y) < series::Unit<T> && is_finite(Y))
// clang-format on

template <class T> INLINE T any_pow(T X, T Y) {
  USUALLY(pow, series::pow(X, Y), series::is_positive_normal(X) && is_finite(Y),
          X, Y);
}

INLINE double exp10(double X) { return ::exp10(X); }
INLINE float exp10(float X) {
  return series::exp2_of_product(
      X, series::constant<float>(3.3219280948873623, 0));
}

} // namespace math
