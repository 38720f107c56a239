// POSIX's Bessel functions for GPUs, which libclc lacks. They are computed in
// double, and near a zero their error is absolute rather than relative.
#pragma once
#include "math_elementary.h"

namespace math {

struct Bessel {
  double J[2], Y[2];
};

// Hankel's expansion, whose terms fall below double's precision from 25 on.
inline Bessel bessel_far(double X) {
  Bessel Result = {};
  if (is_infinite(X))
    return Result;
  double Sine = sin(X), Cosine = cos(X), Scale = 1 / (SqrtPi * sqrt(X));
  // The cosine and sine of the phase, times the square root of 2.
  double C = Cosine + Sine, S = Sine - Cosine;
  for (int Order = 0; Order < 2; ++Order) {
    double Sums[2] = {1, 0}, Term = 1;
    for (int K = 1; K < 24; ++K) {
      Term *= (4 * Order - (2 * K - 1) * (2 * K - 1)) / (8 * K * X);
      Sums[K % 2] += K & 2 ? -Term : Term;
    }
    Result.J[Order] = Scale * (Sums[0] * C - Sums[1] * S);
    Result.Y[Order] = Scale * (Sums[0] * S + Sums[1] * C);
    double Turned = -C;
    C = S, S = Turned;
  }
  return Result;
}

// Miller's backward recurrence, with Neumann's series for the second kind.
inline Bessel bessel_near(double X) {
  const double Euler = 0.57721566490153286, Ln2 = 0.69314718055994531;
  double Log = log(X) - Ln2 + Euler;
  if (X < 0x1p-30)
    return {{1, X / 2}, {2 / Pi * Log, -2 / Pi / X}};
  double Above = 0, Even = 0x1p-500, Norm = 0, Sum0 = 0, Sum1 = 0;
  for (int K = 8 + int(X + 3 * sqrt(X)); K > 0; --K) {
    double Below = 4 * K / X * Even - Above, Weight = (K % 2 ? -1. : 1.) / K;
    Norm += 2 * Even;
    Sum0 += Weight * Even;
    Sum1 += Weight * (Below - Above);
    Even = (4 * K - 2) / X * Below - Even;
    Above = Below;
  }
  Norm += Even;
  double J0 = Even / Norm, J1 = Above / Norm;
  return {{J0, J1},
          {2 / Pi * (Log * J0 - 2 * Sum0 / Norm),
           2 / Pi * (Log * J1 - J0 / X + Sum1 / Norm)}};
}

inline Bessel bessel(double X) {
  return X < 25 ? bessel_near(X) : bessel_far(X);
}

// Order `Order`, from the first two.
inline double recur_upward(const double *First, unsigned Order, double X) {
  double Below = First[0], Here = First[1];
  for (unsigned K = 1; K < Order && !is_infinite(Here); ++K) {
    double Above = 2.0 * K / X * Here - Below;
    Below = Here, Here = Above;
  }
  return Order ? Here : Below;
}

// Above X the upward recurrence of J is unstable, so the ratios of neighbouring
// orders come from a continued fraction.
inline double recur_downward(const double *First, unsigned Order, double X) {
  double Ratio = 0, Product = 1;
  for (unsigned K = Order + 20 + unsigned(5 * sqrt(X)); K > 1; --K) {
    Ratio = X / (2.0 * K - X * Ratio);
    if (K <= Order)
      Product *= Ratio;
  }
  // The two cannot both be near a zero.
  if (fabs(First[1]) > fabs(First[0]))
    return First[1] * Product;
  return First[0] * (X / (2 - X * Ratio)) * Product;
}

inline double jn(int N, double X) {
  unsigned Order = N < 0 ? -unsigned(N) : N;
  Bessel First = bessel(fabs(X));
  double Result = Order > 1 && Order > fabs(X)
                      ? recur_downward(First.J, Order, fabs(X))
                      : recur_upward(First.J, Order, fabs(X));
  return Order % 2 && (N < 0) != __builtin_signbit(X) ? -Result : Result;
}

inline double yn(int N, double X) {
  if (X < 0)
    return NotANumber;
  unsigned Order = N < 0 ? -unsigned(N) : N;
  double Result = recur_upward(bessel(fabs(X)).Y, Order, X);
  return Order % 2 && N < 0 ? -Result : Result;
}

template <class T> INLINE T j0(T X) { return jn(0, X); }
template <class T> INLINE T j1(T X) { return jn(1, X); }
template <class T> INLINE T y0(T X) { return yn(0, X); }
template <class T> INLINE T y1(T X) { return yn(1, X); }

} // namespace math
