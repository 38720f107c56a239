// AMD's GPUs use libclc, but for float's exponentials and logarithms. There the
// hardware's base-2 instructions are accurate enough, and several times as
// fast.
#pragma once
#include "math_libclc.h"

namespace math {

using libclc::acos, libclc::acosh, libclc::asin, libclc::asinh, libclc::atan,
    libclc::atan2, libclc::atanh, libclc::cbrt, libclc::cos, libclc::cosh,
    libclc::erf, libclc::erfc, libclc::expm1, libclc::fmod, libclc::log1p,
    libclc::sin, libclc::sinh, libclc::tan, libclc::tanh;

#define FLOAT_IN_HARDWARE(Name)                                                \
  INLINE float Name(float X) { return __builtin_##Name##f(X); }                \
  INLINE double Name(double X) { return ::Name(X); }
FLOAT_IN_HARDWARE(exp)
FLOAT_IN_HARDWARE(exp10)
FLOAT_IN_HARDWARE(exp2)
FLOAT_IN_HARDWARE(log)
FLOAT_IN_HARDWARE(log10)
FLOAT_IN_HARDWARE(log2)

template <class T> INLINE T any_pow(T X, T Y) { return libclc::pow(X, Y); }

} // namespace math
