// Exponentials, and the hyperbolic and error functions. Unless one says
// otherwise, it takes any argument.
#pragma once
#include "polynomials.h"

namespace math::series {

// exp(X) as 2^Doublings * exp(Rest).
template <class T> struct Doubled {
  int Doublings;
  T Rest;
  INLINE explicit Doubled(Sum<T> X) {
    Nearest<T> Whole(X.High, Log2OfE<T>.High);
    T N = -Whole.Value;
    Doublings = Whole.Count;
    Rest = fma(N, Log2<T>.High, X.High);
    Rest = __builtin_constant_p(X.Low) && X.Low == 0
               ? fma(N, Log2<T>.Low, Rest)
               : Rest + fma(N, Log2<T>.Low, X.Low);
  }
  INLINE T fraction() const {
    return fma(fma(exp_tail(Rest), Rest, T(1)), Rest, T(1));
  }
  INLINE T excess() const { return fma(exp_tail(Rest), Rest * Rest, Rest); }
};

template <class T> INLINE T exp(Sum<T> X) {
  Doubled<T> Parts(X);
  T Fraction = Parts.fraction();
  if (__builtin_expect(fabs(X.High) < (IsFloat<T> ? 86 : 707), 1))
    return scale(Fraction, Parts.Doublings);
  // Near the ends of the range, a multiplication must round or overflow.
  int Half = Parts.Doublings / 2;
  if (fabs(X.High) < (IsFloat<T> ? 110 : 750))
    return scale(Fraction, Half) * scale(T(1), Parts.Doublings - Half);
  return X.High < 0 ? 0 : X.High * Infinity;
}

// 2^(X * Factor). The instruction gets what is left after the nearest power of
// two that is normal, so that the product's rounding does not count.
INLINE float exp2_of_product(float X, Sum<float> Factor) {
  constexpr float Shift = Nearest<float>::Shift, Steps = 126 + 127;
  float Place = __nvvm_saturate_f(fma(X, Factor.High / Steps, 126 / Steps));
  float Biased = fma(Place, Steps, Shift + 1), N = (Shift + 127) - Biased;
  float Rest = fma(X, Factor.Low, fma(X, Factor.High, N));
  return __nvvm_ex2_approx_ftz_f(Rest) *
         __builtin_bit_cast(float, bits(Biased) << 23);
}

INLINE float exp(float X) { return exp2_of_product(X, Log2OfE<float>); }
INLINE double exp(double X) { return exp(Sum<double>{X, 0}); }

INLINE float exp2(float X) { return __nvvm_ex2_approx_f(X); }
INLINE double exp2(double X) {
  auto [High, Low] = multiply(X, Log2<double>.High);
  return exp(Sum<double>{High, fma(X, Log2<double>.Low, Low)});
}

// For X up to 80 in size.
template <class T> INLINE T expm1(T X) {
  Doubled<T> Parts({X, 0});
  T Power = scale(T(1), Parts.Doublings);
  return copysign(fma(Parts.excess(), Power, Power - 1), X);
}

// For X up to 80.
template <class T> INLINE T bounded_exp(T X) {
  Doubled<T> Parts({X, 0});
  return scale(Parts.fraction(), Parts.Doublings);
}

// For X up to 80 in size.
template <class T> INLINE T cosh(T X) {
  T Power = bounded_exp(fabs(X));
  return fma(reciprocal(Power), T(0.5), Power / 2);
}

// For X up to 80 in size.
template <class T> INLINE T sinh(T X) {
  T Size = fabs(X), Power = bounded_exp(Size), Small = odd(Size, sinh_tail);
  T Large = fma(reciprocal(Power), T(-0.5), Power / 2);
  return copysign(Size < T(1.5) ? Small : Large, X);
}

INLINE float exp_of_twice(float X) {
  return __nvvm_ex2_approx_ftz_f(X * (2 * Log2OfE<float>.High));
}
INLINE double exp_of_twice(double X) { return bounded_exp(2 * fmin(X, 40.0)); }

template <class T> INLINE T tanh(T X) {
  T Size = fabs(X), Small = odd(Size, tanh_tail);
  T Large = fma(T(-2), reciprocal(exp_of_twice(Size) + 1), T(1));
  return copysign(Size >= T(0.55) ? Large : Small, X);
}

template <class T> INLINE T erfc(T X) {
  // Beyond this the result is zero.
  T Size = at_most(fabs(X), IsFloat<T> ? 11 : 28);
  T Inverse = reciprocal(Size + 3), Rough = (Size - 3) * Inverse;
  T Lost = fma(-Rough, Size, fma(Rough + 1, T(-3), Size));
  T Excess = erfcx_excess(fma(Lost, Inverse, Rough));
  T Weight = reciprocal(fma(Size, T(2), T(1)));
  T Scaled = fma(Excess, Weight, Weight);
  Sum<T> Square = multiply(Size, Size);
  T Tail = exp(-Square.High) * fma(Scaled, -Square.Low, Scaled);
  return X == 0 ? 1 : X < 0 ? 2 - Tail : Tail;
}

INLINE float erf(float X) {
  float Size = fabs(X), Small = fma(erf_excess(X * X), Size, Size);
  float Large = 1 - __nvvm_ex2_approx_ftz_f(log2_erfc(fmin(Size, 4.f)));
  return copysign(Size >= 1 ? Large : Small, X);
}
INLINE double erf(double X) {
  return fabs(X) >= 1 ? copysign(1 - erfc(fabs(X)), X)
                      : fma(erf_excess(X * X), X, X);
}

} // namespace math::series
