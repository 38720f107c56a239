// The gamma function for GPUs. libclc's is exp(lgamma(x)), which loses up to a
// thousand units in the last place, and has no sign.
#pragma once
#include "math_elementary.h"
#include "math_extra.h"

LIBCLC_1(lgamma)

namespace math {

INLINE double lgamma(double X) { return ::lgamma(X); }
INLINE float lgamma(float X) {
  return X > 0x1p-100f ? ::lgamma(X) : ::lgamma(double(X));
}

template <class T> INLINE int gamma_sign(T X) {
  return (X == 0 ? __builtin_signbit(X) : X < 0 && is_odd(floor(X))) ? -1 : 1;
}

// A product, since the whole can overflow where its reciprocal is still needed.
struct Factors {
  double First, Second;
};

inline Factors positive_gamma(double X) {
  if (X >= 12) {
    // Stirling's series.
    double R = 1 / (X * X), Series = 1. / 156;
    const double Terms[] = {-691. / 360360, 1. / 1188, -1. / 1680,
                            1. / 1260,      -1. / 360, 1. / 12};
    for (double Term : Terms)
      Series = fma(Series, R, Term);
    double Root = pow(X, (X - 0.5) / 2);
    return {Root, Root * exp(-X) * (2.5066282746310005 * exp(Series / X))};
  }
  // Between 1 and 2 the logarithm is small, so exp does not magnify its error.
  if (X < 1)
    return {exp(::lgamma(X + 1)) / X, 1};
  double Product = 1;
  while (X > 2)
    Product *= --X;
  return {exp(::lgamma(X)), Product};
}

inline double tgamma(double X) {
  if (fabs(X) < 0x1p-54 || is_nan(X))
    return 1 / X;
  if (X < 0 && X == trunc(X))
    return NotANumber;
  if (fabs(X) > 200)
    return X > 0 ? Infinity : copysign(0.0, sinpi(X));
  // Up to here the factorials are exact.
  if (X == trunc(X) && X <= 23) {
    double Factorial = 1;
    while (--X > 1)
      Factorial *= X;
    return Factorial;
  }
  auto [First, Second] = positive_gamma(fabs(X));
  return X > 0 ? First * Second : Pi / (-X * sinpi(X) * First) / Second;
}

INLINE float tgamma(float X) { return tgamma(double(X)); }

} // namespace math
