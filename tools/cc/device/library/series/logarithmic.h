// Logarithms, powers and roots.
#pragma once
#include "exponential.h"

namespace math::series {

template <class T> constexpr T LeastNormal = IsFloat<T> ? 0x1p-126 : 0x1p-1022;

template <class T> INLINE bool is_positive_normal(T X) {
  return bits(X) - Unit<T> < bits(T(Infinity)) - Unit<T>;
}

// The power of two that is nearest to a positive normal number.
template <class T> INLINE int nearest_power(T X) {
  Bits<T> Above = bits(X) - bits(T(0.7071067811865476));
  return int(Above >> (IsFloat<T> ? 0 : 32)) >> (IsFloat<T> ? 23 : 20);
}

// A number as 2^Exponent * (1 + Ratio) / (1 - Ratio), where the logarithm of
// the fraction is 2 * atanh(Ratio).
template <class T> struct Reduced {
  T Exponent;
  Sum<T> Ratio;

  // For 2^Power * (1 + Excess).
  INLINE Reduced(int Power, T Excess) : Exponent(Power) {
    T Inverse = reciprocal(Excess + 2), High = Excess * Inverse;
    Ratio = {High, fma(-High, Excess, fma(T(-2), High, Excess)) * Inverse};
  }

  // For X / 2^Raised, where X is positive and normal.
  INLINE static Reduced of(T X, int Raised = 0) {
    int Power = nearest_power(X);
    return {Power - Raised, scale(X, -Power) - 1};
  }

  // What the fraction's logarithm has beyond 2 * Ratio.High, plus `Other`.
  INLINE T tail(T Other) const {
    T Square = Ratio.High * Ratio.High;
    return fma(twice_atanh_tail(Square) * Square, Ratio.High,
               fma(T(2), Ratio.Low, Other));
  }

  INLINE T log() const {
    T Fraction = fma(T(2), Ratio.High, tail(Exponent * Log2<T>.Low));
    return fma(Exponent, Log2<T>.High, Fraction);
  }

  // To the base in which 2 and e have those logarithms. It is exact for the
  // base's own powers.
  INLINE T log(Sum<T> OfTwo, Sum<T> OfE) const {
    T Small = fma(tail(-0.0), OfE.High, Ratio.High * (2 * OfE.Low));
    if (OfTwo.Low != 0)
      Small = fma(Exponent, OfTwo.Low, Small);
    return fma(Exponent, OfTwo.High, fma(Ratio.High, 2 * OfE.High, Small));
  }
};

// Of zero, infinity, a NaN or a negative normal number.
INLINE float special_log(float X) { return __nvvm_lg2_approx_ftz_f(X); }
INLINE double special_log(double X) {
  return X == 0 ? -Infinity : X < 0 ? NotANumber : X;
}

// `Reduced::log` for any argument, with no branch.
template <class T, class... Base> INLINE T log(T X, Base... Logarithms) {
  bool IsTiny = X < LeastNormal<T>;
  T Normal = IsTiny ? X * Unit<T> : X;
  T Log = Reduced<T>::of(Normal, IsTiny ? Precision<T> : 0).log(Logarithms...);
  return is_positive_normal(Normal) ? Log : special_log(Normal);
}

template <class T> INLINE T log2(T X) {
  return log(X, Sum<T>{1, 0}, Log2OfE<T>);
}

template <class T> INLINE T log10(T X) {
  return log(X, constant<T>(0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59),
             constant<T>(0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57));
}

// Where X and 1 + X are moderate in size, and the second is positive.
template <class T> INLINE T log1p(T X) {
  int Power = nearest_power(1 + X);
  T Factor = scale(T(1), -Power);
  return Reduced<T>(Power, fma(X, Factor, Factor - 1)).log();
}

// 2 / First + Square * 2 / (First + 2) + ..., as far as 2 / Last.
template <int First, int Last, class T> INLINE T atanh_terms(T Square) {
  if constexpr (First == Last)
    return 2.0 / First;
  else
    return fma(atanh_terms<First + 2, Last>(Square), Square, T(2.0 / First));
}

// With ten more bits, since `pow` multiplies its error.
template <class T> INLINE Sum<T> precise_log(T X) {
  auto [Exponent, Ratio] = Reduced<T>::of(X);
  auto [R, LostR] = Ratio;
  Sum<T> Square = multiply(R, R), Cube = multiply(Square.High, R);
  Cube.Low += fma(Square.Low, R, 3 * Square.High * LostR);
  constexpr Sum<T> Lead = constant<T>(2.0 / 3, 0x1p-53 / 3);
  T Others = atanh_terms<5, IsFloat<T> ? 11 : 23>(Square.High);
  Sum<T> Factor = add(Lead.High, fma(Others, Square.High, Lead.Low));
  Sum<T> Tail = multiply(Cube.High, Factor.High);
  Tail.Low += fma(Cube.High, Factor.Low, Cube.Low * Factor.High);
  Sum<T> Fraction = add(2 * R, Tail.High);
  Sum<T> Whole = multiply(Exponent, Log2<T>.High);
  Sum<T> All = add(Whole.High, Fraction.High);
  T Lost = fma(Exponent, Log2<T>.Low, Whole.Low) +
           fma(T(2), LostR, Tail.Low + Fraction.Low);
  return {All.High, All.Low + Lost};
}

// For a positive normal X and a finite Y.
template <class T> INLINE T pow(T X, T Y) {
  Sum<T> Log = precise_log(X), Product = multiply(Y, Log.High);
  return exp(Sum<T>{Product.High, fma(Y, Log.Low, Product.Low)});
}

// For X of moderate size. Newton's method refines the instructions' estimate.
template <class T> INLINE T cbrt(T X) {
  T Size = fabs(X);
  T Inverse =
      __nvvm_ex2_approx_ftz_f(__nvvm_lg2_approx_ftz_f(Size) * (-1.f / 3));
  if constexpr (!IsFloat<T>) {
    T Error = fma(-Size * Inverse, Inverse * Inverse, 1.0);
    Inverse = fma(Inverse * Error, fma(Error, 2.0 / 9, 1.0 / 3), Inverse);
  }
  T Square = Inverse * Inverse, Root = Size * Square;
  T Missing = fma(Root * Root, -Root, Size);
  return copysign(fma(Missing, Square * T(1.0 / 3), Root), X);
}

} // namespace math::series
