// <math.h> for GPUs: the C names, and what is only a line on top of the rest.
#pragma once
#include "math_bessel.h"
#include "math_elementary.h"
#include "math_gamma.h"

namespace math {

template <class T> INLINE long lrint(T X) { return long(rint(X)); }
template <class T> INLINE long llrint(T X) { return long(rint(X)); }
template <class T> INLINE long lround(T X) { return long(round(X)); }
template <class T> INLINE long llround(T X) { return long(round(X)); }
template <class T> INLINE T nextup(T X) { return nextafter(X, T(Infinity)); }
template <class T> INLINE T nextdown(T X) { return -nextup(-X); }

template <class T> INLINE T fdim(T X, T Y) { return X <= Y ? 0 : X - Y; }

template <class T> INLINE T fraction(T X) {
  return copysign(is_infinite(X) ? 0 : X - trunc(X), X);
}

// With the values that the host's headers give FP_ILOGB0 and FP_ILOGBNAN.
template <class T> INLINE int ilogb(T X) {
  if (X == 0 || is_nan(X))
    return -__INT_MAX__ - 1;
  return is_infinite(X) ? __INT_MAX__ : int(logb(X));
}

template <class T> INLINE T scalbln(T X, long Power) {
  const long Enough = 4096;
  return ldexp(X, int(Power < -Enough  ? -Enough
                      : Power > Enough ? Enough
                                       : Power));
}

template <class T> INLINE T nexttoward(T X, double Y) {
  if (X == Y || is_nan(Y))
    return T(Y);
  return X < Y ? nextup(X) : nextdown(X);
}

// Three steps of long division give the bits of the quotient that C asks for.
template <class T> T remquo(T X, T Y, int *Quotient) {
  *Quotient = 0;
  T Divisor = fabs(Y), Rest = fmod(fabs(X), 8 * Divisor);
  int Count = 0;
  for (int Step = 4; Step; Step /= 2)
    if (Rest >= Step * Divisor)
      Rest -= Step * Divisor, Count += Step;
  T Over = Divisor - Rest;
  if (Rest > Over || (Rest == Over && Count % 2))
    Rest = -Over, ++Count;
  *Quotient = __builtin_signbit(X) == __builtin_signbit(Y) ? Count : -Count;
  return __builtin_signbit(X) ? -Rest : Rest;
}

template <class T> INLINE T remainder(T X, T Y) {
  int Quotient;
  return remquo(X, Y, &Quotient);
}

template <class T> INLINE T powi(T X, int Power) {
  T Result = 1;
  for (unsigned Bits = Power < 0 ? -unsigned(Power) : Power; Bits; Bits /= 2) {
    if (Bits % 2)
      Result *= X;
    X *= X;
  }
  return Power < 0 ? 1 / Result : Result;
}

} // namespace math

// clang-format off
EXPORT_1(acos)      EXPORT_1(acosh)     EXPORT_1(asin)      EXPORT_1(asinh)
EXPORT_1(atan)      EXPORT_2(atan2)     EXPORT_1(atanh)     EXPORT_1(cbrt)
EXPORT_1(ceil)      EXPORT_2(copysign)  EXPORT_1(cos)       EXPORT_1(cosh)
EXPORT_1(erf)       EXPORT_1(erfc)      EXPORT_1(exp)       EXPORT_1(exp10)
EXPORT_1(exp2)      EXPORT_1(expm1)     EXPORT_1(fabs)      EXPORT_2(fdim)
EXPORT_1(floor)     EXPORT_2(fmax)      EXPORT_2(fmin)      EXPORT_2(fmod)
EXPORT_1(fraction)  EXPORT_2(hypot)     EXPORT_1(ilogb)     EXPORT_1(j0)
EXPORT_1(j1)        EXPORT_1(lgamma)    EXPORT_1(llrint)    EXPORT_1(llround)
EXPORT_1(log)       EXPORT_1(log10)     EXPORT_1(log1p)     EXPORT_1(log2)
EXPORT_1(logb)      EXPORT_1(lrint)     EXPORT_1(lround)    EXPORT_1(nearbyint)
EXPORT_2(nextafter) EXPORT_1(nextdown)  EXPORT_1(nextup)    EXPORT_2(pow)
EXPORT_2(remainder) EXPORT_1(rint)      EXPORT_1(round)     EXPORT_1(roundeven)
EXPORT_1(sin)       EXPORT_1(sinh)      EXPORT_1(sqrt)      EXPORT_1(tan)
EXPORT_1(tanh)      EXPORT_1(tgamma)    EXPORT_1(trunc)     EXPORT_1(y0)
EXPORT_1(y1)
// clang-format on

#define DEFINE_OTHERS(T, Name, Suffix)                                         \
  EXPORT T EXPORTED(fma##Suffix)(T X, T Y, T Z) { return math::fma(X, Y, Z); } \
  EXPORT T EXPORTED(frexp##Suffix)(T X, int *N) { return math::frexp(X, N); }  \
  EXPORT T EXPORTED(ldexp##Suffix)(T X, int N) { return math::ldexp(X, N); }   \
  EXPORT T EXPORTED(scalbn##Suffix)(T X, int N) { return math::ldexp(X, N); }  \
  EXPORT T EXPORTED(powi##Suffix)(T X, int N) { return math::powi(X, N); }     \
  EXPORT T EXPORTED(jn##Suffix)(int N, T X) { return math::jn(N, X); }         \
  EXPORT T EXPORTED(yn##Suffix)(int N, T X) { return math::yn(N, X); }         \
  EXPORT T EXPORTED(nan##Suffix)(const char *) { return math::NotANumber; }    \
  EXPORT T EXPORTED(scalbln##Suffix)(T X, long N) {                            \
    return math::scalbln(X, N);                                                \
  }                                                                            \
  EXPORT T EXPORTED(nexttoward##Suffix)(T X, double Y) {                       \
    return math::nexttoward(X, Y);                                             \
  }                                                                            \
  EXPORT T EXPORTED(remquo##Suffix)(T X, T Y, int *Quotient) {                 \
    return math::remquo(X, Y, Quotient);                                       \
  }                                                                            \
  EXPORT T EXPORTED(modf##Suffix)(T X, T * Whole) {                            \
    *Whole = math::trunc(X);                                                   \
    return math::fraction(X);                                                  \
  }                                                                            \
  EXPORT void EXPORTED(sincos##Suffix)(T X, T * Sine, T * Cosine) {            \
    *Sine = math::sin(X), *Cosine = math::cos(X);                              \
  }                                                                            \
  EXPORT T EXPORTED(lgamma##Suffix##_r)(T X, int *Sign) {                      \
    *Sign = math::gamma_sign(X);                                               \
    return math::lgamma(X);                                                    \
  }
                                                    EACH_TYPE(DEFINE_OTHERS, )
