// What the short series are made of: bits, exact sums and rough quotients.
#pragma once
#include "../export.h"

namespace math::series {

// Unsigned, since a series also runs on arguments whose result is thrown away.
unsigned integer_like(float);
unsigned long integer_like(double);
template <class T> using Bits = decltype(integer_like(T()));
template <class T> constexpr int Precision = IsFloat<T> ? 23 : 52;
template <class T> constexpr Bits<T> Unit = Bits<T>(1) << Precision<T>;
template <class T> INLINE Bits<T> bits(T X) {
  return __builtin_bit_cast(Bits<T>, X);
}

// A number and what rounding took from it.
template <class T> struct Sum {
  T High, Low;
};

// A must be zero or the larger.
template <class T> INLINE Sum<T> add(T A, T B) {
  T High = A + B;
  return {High, B - (High - A)};
}

template <class T> INLINE Sum<T> multiply(T A, T B) {
  T High = A * B;
  return {High, fma(A, B, -High)};
}

// 1 / X to about an ulp, where both are normal. A constant's must fold.
INLINE float reciprocal(float X) {
  return __builtin_constant_p(X) ? 1 / X : __nvvm_rcp_approx_ftz_f(X);
}
INLINE double reciprocal(double X) {
  if (__builtin_constant_p(X))
    return 1 / X;
  double Rough = __nvvm_rcp_approx_ftz_d(X), Error = fma(-X, Rough, 1.0);
  return fma(Rough, fma(Error, Error, Error), Rough);
}

// The integer nearest to X * Scale. An addition rounds it, which is faster than
// a conversion.
template <class T> struct Nearest {
  static constexpr T Shift = 1.5 * Unit<T>;
  T Value;
  int Count;
  INLINE Nearest(T X, T Scale) {
    T Shifted = fma(X, Scale, Shift);
    Value = Shifted - Shift, Count = int(bits(Shifted) - bits(Shift));
  }
};

// A constant that is given to more places than a double has.
template <class T> constexpr Sum<T> constant(double High, double Low) {
  return {T(High), T(High - T(High) + Low)};
}

template <class T>
constexpr Sum<T> Log2 =
    constant<T>(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56);
template <class T>
constexpr Sum<T> Log2OfE =
    constant<T>(0x1.71547652b82fep0, 0x1.777d0ffda0d24p-56);

// X * 2^Power, where both are normal.
template <class T> INLINE T scale(T X, int Power) {
  return __builtin_bit_cast(T, bits(X) + Power * Unit<T>);
}

// Unlike `fmin`, it keeps a NaN.
template <class T> INLINE T at_most(T X, double Limit) {
  return X > T(Limit) ? T(Limit) : X;
}

// Whether a few such positive numbers can be multiplied and divided with no
// care for the ends of the range.
template <class T> INLINE bool is_moderate(T X) {
  return X > T(0x1p-60) && X < T(0x1p60);
}

} // namespace math::series
