// The circular functions and their inverses.
#pragma once
#include "polynomials.h"

namespace math::series {

constexpr double HalfPiParts[] = {0x1.921fb54442d18p0, 0x1.1a62633145c07p-54,
                                  -0x1.f1976b7ed8fbcp-110};
template <class T>
constexpr Sum<T> HalfPi = constant<T>(HalfPiParts[0], HalfPiParts[1]);
template <class T> constexpr T LargestAngle = IsFloat<T> ? 0x1p15 : 0x1p30;

// Rest + Quarters * pi / 2, where Rest is up to pi / 4 in size.
template <class T> struct Angle {
  T Rest;
  unsigned Quarters;

  INLINE Angle(T Rest, unsigned Quarters) : Rest(Rest), Quarters(Quarters) {}

  // For X up to `LargestAngle`.
  INLINE explicit Angle(T X) {
    constexpr T First = HalfPi<T>.High, Second = HalfPi<T>.Low;
    constexpr T Third =
        HalfPiParts[0] - First - Second + HalfPiParts[1] + HalfPiParts[2];
    Nearest<T> Turned(X, 2 / Pi);
    T N = -Turned.Value;
    Rest = fma(N, Third, fma(N, Second, fma(N, First, X)));
    Quarters = Turned.Count;
  }

  INLINE T sine() const {
    T Cosine = fma(cos_tail(Rest * Rest), Rest * Rest, T(1));
    T Sine = odd(Rest, sin_tail), Size = Quarters & 1 ? Cosine : Sine;
    return Quarters & 2 ? -Size : Size;
  }

  INLINE T cosine() const { return Angle(Rest, Quarters + 1).sine(); }

  INLINE T tangent() const {
    T Tangent = odd(Rest, tan_tail), Inverse = reciprocal(-Tangent);
    return Quarters & 1 ? Inverse : Tangent;
  }
};

// Quarters * pi / 2 + Factor * X.
template <class T> INLINE T turned(int Quarters, T Factor, T X) {
  return fma(Factor, X, Quarters * HalfPi<T>.Low) + Quarters * HalfPi<T>.High;
}

// asin(X) if X is small, and else half of acos(X). X is not negative.
template <class T> struct Arcsine {
  bool IsSmall;
  T Value;
  INLINE explicit Arcsine(T X) : IsSmall(X < T(0.6)) {
    T Square = IsSmall ? X * X : fma(X, T(-0.5), T(0.5));
    T Root = sqrt(Square), Sine = IsSmall ? X : Root;
    Value = fma(asin_tail(Square) * Square, Sine, Sine);
  }
};

template <class T> INLINE T asin(T X) {
  auto [IsSmall, Value] = Arcsine<T>(fabs(X));
  return copysign(IsSmall ? Value : turned(1, T(-2), Value), X);
}

template <class T> INLINE T acos(T X) {
  auto [IsSmall, Value] = Arcsine<T>(fabs(X));
  T Large = X < 0 ? turned(2, T(-2), Value) : 2 * Value;
  return IsSmall ? turned(1, T(-1), copysign(Value, X)) : Large;
}

// The arctangent of X, or if `IsSteep` of 1 / X, for X from 0 to 1.
template <class T> INLINE T octant_angle(T X, bool IsSteep) {
  T Value = odd(X, atan_tail);
  return IsSteep ? turned(1, T(-1), Value) : Value;
}

template <class T> INLINE T atan(T X) {
  T Size = fabs(X), Inverse = reciprocal(at_most(Size, 0x1p60));
  return copysign(octant_angle(Size > 1 ? Inverse : Size, Size > 1), X);
}

// Where the sum of their sizes is moderate.
template <class T> INLINE T atan2(T Y, T X) {
  bool IsSteep = fabs(Y) > fabs(X);
  T Small = fabs(IsSteep ? X : Y), Large = fabs(IsSteep ? Y : X);
  T Inverse = reciprocal(Large), Rough = Small * Inverse;
  // Refined, so that a diagonal's slope is 1.
  T Slope = fma(fma(-Rough, Large, Small), Inverse, Rough);
  T Value = octant_angle(Slope, IsSteep);
  return copysign(X < 0 ? turned(2, T(-1), Value) : Value, Y);
}

} // namespace math::series
