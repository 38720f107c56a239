// How the library names its functions. The prefix keeps them apart from a
// program's own names, such as a kernel called `tanh`.
#pragma once

#define EXPORTED(Name) __olx_libc_##Name
#define INLINE __attribute__((always_inline)) inline
#define EXPORT extern "C" __attribute__((always_inline))

using size_t = __SIZE_TYPE__;

// `Define(Type, Name, Suffix)` for each type. A GPU's long double is a double.
#ifdef NO_LIBC
#define EACH_TYPE(Define, Name)                                                \
  Define(float, Name, f) Define(double, Name, ) Define(double, Name, l)
#else
#define EACH_TYPE(Define, Name) Define(float, Name, f) Define(double, Name, )
#endif

// These give the overloads of `math::Name` their C names.
#define DEFINE_1(T, Name, Suffix)                                              \
  EXPORT auto EXPORTED(Name##Suffix)(T X) { return math::Name(X); }
#define DEFINE_2(T, Name, Suffix)                                              \
  EXPORT T EXPORTED(Name##Suffix)(T X, T Y) { return math::Name(X, Y); }
#define EXPORT_1(Name) EACH_TYPE(DEFINE_1, Name)
#define EXPORT_2(Name) EACH_TYPE(DEFINE_2, Name)

namespace math {

constexpr double Pi = 3.14159265358979323846;
constexpr double SqrtPi = 1.77245385090551602730;
constexpr float Infinity = __builtin_inff();
constexpr float NotANumber = __builtin_nanf("");

template <class T> constexpr bool IsFloat = sizeof(T) == sizeof(float);

#define BUILTIN_1(Name)                                                        \
  INLINE float Name(float X) { return __builtin_##Name##f(X); }                \
  INLINE double Name(double X) { return __builtin_##Name(X); }
#define BUILTIN_2(Name)                                                        \
  INLINE float Name(float X, float Y) { return __builtin_##Name##f(X, Y); }    \
  INLINE double Name(double X, double Y) { return __builtin_##Name(X, Y); }

// LLVM gets these exactly right on every target.
BUILTIN_1(ceil)
BUILTIN_1(fabs)
BUILTIN_1(floor)
BUILTIN_1(nearbyint)
BUILTIN_1(rint)
BUILTIN_1(roundeven)
BUILTIN_1(sqrt)
BUILTIN_1(trunc)
BUILTIN_2(copysign)
BUILTIN_2(fmax)
BUILTIN_2(fmin)

#if defined(NO_LIBC) && defined(__NVPTX__)
// An addition that rounds towards zero cannot carry 0.49999997 up to 1.
INLINE float round(float X) {
  return trunc(__nvvm_add_rz_f(X, copysign(0.5f, X)));
}
INLINE double round(double X) {
  return trunc(__nvvm_add_rz_d(X, copysign(0.5, X)));
}
#else
BUILTIN_1(round)
#endif

template <class T> INLINE T fma(T X, T Y, T Z) {
  return __builtin_elementwise_fma(X, Y, Z);
}
INLINE float ldexp(float X, int Power) { return __builtin_ldexpf(X, Power); }
INLINE double ldexp(double X, int Power) { return __builtin_ldexp(X, Power); }
INLINE float frexp(float X, int *Power) { return __builtin_frexpf(X, Power); }
INLINE double frexp(double X, int *Power) { return __builtin_frexp(X, Power); }

template <class T> INLINE bool is_nan(T X) { return __builtin_isnan(X); }
template <class T> INLINE bool is_infinite(T X) { return __builtin_isinf(X); }
template <class T> INLINE bool is_finite(T X) { return __builtin_isfinite(X); }
template <class T> INLINE bool is_odd(T X) {
  return fabs(X - 2 * trunc(X / 2)) == 1;
}

} // namespace math
