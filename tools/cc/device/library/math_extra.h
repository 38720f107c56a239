// Functions that GPU programs expect, and that neither libclc nor every C
// library has. Each is made of the standard ones, alike on all targets.
#pragma once
#include "export.h"

namespace math {

#ifdef NO_LIBC
#ifdef __NVPTX__
INLINE float rsqrt(float X) { return __nvvm_rsqrt_approx_f(X); }
#else
// The instruction takes subnormal numbers for zero.
INLINE float rsqrt(float X) {
  bool IsTiny = fabs(X) < 0x1p-126f;
  return __builtin_amdgcn_rsqf(IsTiny ? X * 0x1p24f : X) * (IsTiny ? 4096 : 1);
}
#endif
#endif
template <class T> INLINE T rsqrt(T X) { return 1 / sqrt(X); }
template <class T> INLINE T rcbrt(T X) { return 1 / cbrt(X); }

template <class T> INLINE T rhypot(T X, T Y) {
  // The reciprocal of a length that overflows can be a subnormal number.
  T Scale = fmax(fabs(X), fabs(Y)) > 0x1p100f ? 0.5f : 1;
  return Scale / hypot(X * Scale, Y * Scale);
}

template <class T> INLINE T norm3d(T X, T Y, T Z) {
  // An infinite argument wins over a NaN, but a length that overflows does not.
  return is_nan(Z) && is_finite(X) && is_finite(Y) ? Z : hypot(hypot(X, Y), Z);
}

// sin(Pi * (X + Quarters / 2)), where the reduction of X is exact.
template <class T> INLINE T sin_of_turns(T X, int Quarters) {
  T Turn = X - 2 * trunc(X / 2), Halves = rint(2 * Turn);
  T Rest = Turn - Halves / 2;
  if (!is_finite(X))
    return Turn;
  T Angle =
      fma(Rest, T(Pi),
          Rest * (IsFloat<T> ? T(-8.742278e-8) : T(1.2246467991473532e-16)));
  int Quadrant = int(Halves) + Quarters;
#if defined(NO_LIBC) && defined(__NVPTX__)
  return series::Angle<T>(Angle, Quadrant).sine();
#else
  T Value = Quadrant & 1 ? cos(Angle) : sin(Angle);
  return Quadrant & 2 ? -Value : Value;
#endif
}

template <class T> INLINE T sinpi(T X) {
  T Value = sin_of_turns(X, 0);
  return Value == 0 ? copysign(T(0), X) : Value;
}
template <class T> INLINE T cospi(T X) { return sin_of_turns(X, 1) + 0; }
template <class T> INLINE T tanpi(T X) { return sinpi(X) / cospi(X); }

template <class T> T erfcx(T X) {
  if (X > (IsFloat<T> ? 9 : 25)) {
    T Step = T(0.5) / X / X, Series = 1;
    for (int Odd = 15; Odd > 0; Odd -= 2)
      Series = 1 - Odd * Step * Series;
    return Series / T(SqrtPi) / X;
  }
  if (X < -27)
    return Infinity;
  T Square = X * X;
  return exp(Square) * ((1 + fma(X, X, -Square)) * erfc(X));
}

// erfinv, for arguments up to a half: a series, then Halley's method.
template <class T> T erfinv_near_zero(T X) {
  T Z = T(SqrtPi / 2) * X, Square = Z * Z;
  Z *= 1 + Square * (T(1) / 3 + Square * T(7) / 30);
  for (int Step = 0; Step < (IsFloat<T> ? 1 : 2) && Square > 0x1p-60f; ++Step) {
    T Newton = (erf(Z) - X) * T(SqrtPi / 2) * exp(Z * Z);
    Z -= Newton / (1 + Z * Newton);
  }
  return Z;
}

// erfcinv, for arguments up to a half: Winitzki's estimate, then Newton's
// method on the logarithm, which does not underflow.
template <class T> T erfcinv_near_zero(T Y) {
  if (Y == 0)
    return Infinity;
  T Log = log(Y), W = Log + log(2 - Y), Shift = T(4.33) + W / 2;
  T Z = sqrt(sqrt(Shift * Shift - W / T(0.147)) - Shift);
  for (int Step = 0; Step < (IsFloat<T> ? 2 : 3); ++Step) {
    T Scaled = erfcx(Z);
    Z += (log(Scaled) - fma(Z, Z, Log)) * Scaled * T(SqrtPi / 2);
  }
  return Z;
}

template <class T> T erfinv(T X) {
  if (fabs(X) < T(0.5))
    return erfinv_near_zero(X);
  return copysign(erfcinv_near_zero(1 - fabs(X)), X);
}

template <class T> T erfcinv(T Y) {
  return Y <= T(0.5) ? erfcinv_near_zero(Y) : erfinv(1 - Y);
}

#if defined(NO_LIBC) && defined(__NVPTX__)
INLINE float erfinv(float X) {
  return series::erfinv_ratio(-log(fma(-X, X, 1.f))) * X;
}
INLINE float erfcinv(float Y) {
  return Y > 0x1p-23f ? series::erfinv_ratio(-log(Y * (2 - Y))) * (1 - Y)
                      : rarely<erfcinv_near_zero<float>>(Y);
}
#endif

template <class T> T normcdf(T X) {
  const T High = T(0.70710678118654752);
  const T Low = IsFloat<T> ? T(1.2101617e-8) : T(-4.8336466567264565e-17);
  T Z = -X * High, Tail = erfc(Z) / 2;
  // In the tail, the rounding of Z alone would cost hundreds of last places.
  T Lost = fma(-X, Low, fma(-X, High, -Z));
  return Z > 1 && Z < 30 ? fma(Tail, -2 * Z * Lost, Tail) : Tail;
}

template <class T> T normcdfinv(T P) {
  return 0 - T(1.4142135623730950) * erfcinv(2 * P);
}

// The modified Bessel function of order 0 or 1.
inline double bessel_i(int Order, double X) {
  double Size = fabs(X), Sum = 1;
  if (Size < 20) {
    for (int K = 10 + int(1.5 * Size); K > 0; --K)
      Sum = fma(Sum * X, X / (4 * K * (K + Order)), 1.0);
    return Order ? Sum * X / 2 : Sum;
  }
  for (int K = 30; K > 0; --K)
    Sum = 1 + Sum * ((2 * K - 1) * (2 * K - 1) - 4 * Order) / (8 * K * Size);
  double Root = exp(Size / 2);
  double Result =
      Size > 720 ? Size * Infinity : Root * (Sum / sqrt(2 * Pi * Size)) * Root;
  return Order ? copysign(Result, X) : Result;
}

template <class T> INLINE T cyl_bessel_i0(T X) { return bessel_i(0, X); }
template <class T> INLINE T cyl_bessel_i1(T X) { return bessel_i(1, X); }

} // namespace math

// clang-format off
EXPORT_1(cospi)      EXPORT_1(cyl_bessel_i0) EXPORT_1(cyl_bessel_i1)
EXPORT_1(erfcinv)    EXPORT_1(erfcx)         EXPORT_1(erfinv)
EXPORT_1(normcdf)    EXPORT_1(normcdfinv)    EXPORT_1(rcbrt)
EXPORT_2(rhypot)     EXPORT_1(rsqrt)         EXPORT_1(sinpi)
EXPORT_1(tanpi)
// clang-format on

#define DEFINE_EXTRAS(T, Name, Suffix)                                         \
  EXPORT void EXPORTED(sincospi##Suffix)(T X, T * Sine, T * Cosine) {          \
    *Sine = math::sinpi(X), *Cosine = math::cospi(X);                          \
  }                                                                            \
  EXPORT T EXPORTED(norm3d##Suffix)(T X, T Y, T Z) {                           \
    return math::norm3d(X, Y, Z);                                              \
  }
            EACH_TYPE(DEFINE_EXTRAS, )
