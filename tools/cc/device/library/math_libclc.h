// libclc's elementary functions, for any argument. OpenCL asks less than C does
// of subnormal numbers, and libclc misses some special cases, so those are
// taken out here before it is called.
#pragma once
#include "export.h"

// OpenCL's overloads are mangled as those of C++ are.
#define LIBCLC_1(Name)                                                         \
  float Name(float);                                                           \
  double Name(double);
#define LIBCLC_2(Name)                                                         \
  float Name(float, float);                                                    \
  double Name(double, double);
#define UNCHANGED_1(Name)                                                      \
  LIBCLC_1(Name) namespace math::libclc { using ::Name; }
#define UNCHANGED_2(Name)                                                      \
  LIBCLC_2(Name) namespace math::libclc { using ::Name; }
#define KEEPING_ZERO(Name)                                                     \
  LIBCLC_1(Name) namespace math::libclc {                                      \
    INLINE float Name(float X) { return ::Name(X); }                           \
    INLINE double Name(double X) { return X == 0 ? X : ::Name(X); }            \
  }

UNCHANGED_1(acos)
UNCHANGED_1(acosh)
UNCHANGED_1(asinh)
UNCHANGED_1(atanh)
UNCHANGED_1(cbrt)
UNCHANGED_1(cos)
UNCHANGED_1(log1p)
UNCHANGED_1(logb)
UNCHANGED_1(tanh)
UNCHANGED_2(atan2)
UNCHANGED_2(hypot)
UNCHANGED_2(nextafter)
KEEPING_ZERO(asin)
KEEPING_ZERO(atan)
KEEPING_ZERO(erf)
KEEPING_ZERO(expm1)
KEEPING_ZERO(tan)
KEEPING_ZERO(sin)
LIBCLC_1(cosh)
LIBCLC_1(erfc)
LIBCLC_1(exp)
LIBCLC_1(exp10)
LIBCLC_1(exp2)
LIBCLC_1(log)
LIBCLC_1(log10)
LIBCLC_1(log2)
LIBCLC_1(sinh)
LIBCLC_2(fmod)
LIBCLC_2(pow)

namespace math::libclc {

// libclc would index a table with a NaN or a huge number.
template <class T> INLINE T cosh(T X) {
  return fabs(X) < 711 ? ::cosh(X) : fabs(X) * Infinity;
}
template <class T> INLINE T sinh(T X) {
  return fabs(X) < 711 ? ::sinh(X) : X * Infinity;
}

INLINE double erfc(double X) { return ::erfc(X); }
INLINE float erfc(float X) { return X > 9 ? ::erfc(double(X)) : ::erfc(X); }

inline double fmod(double X, double Y) {
  // Near the largest double, libclc's partial products overflow.
  if (fabs(X) >= 0x1p1023 && is_finite(X))
    return ::fmod(2 * ::fmod(X / 2, Y), Y);
  return ::fmod(X, Y);
}
INLINE float fmod(float X, float Y) {
  return fabs(Y) < 0x1p-100f ? ::fmod(double(X), double(Y)) : ::fmod(X, Y);
}

INLINE float pow(float X, float Y) { return ::pow(X, Y); }
inline double pow(double X, double Y) {
  // Beyond this the result is 0, 1 or infinite, and libclc gets the sign wrong.
  if (fabs(Y) > 0x1p63)
    return ::pow(X, Y * Infinity);
  return ::pow(X, Y);
}

} // namespace math::libclc
