// Runs NVIDIA's series on the CPU, and prints each one's name and its largest
// errors in float and double. The approximating instructions are models that
// are wrong by as much as PTX allows, and the host's library stands in for
// libclc.
using word = unsigned long;

static word next_random() {
  static word state = 1;
  return (state = state * 6364136223846793005 + 1442695040888963407) >> 11;
}

static double around_zero() { return next_random() * 0x1p-52 - 1; }

static float flushed(float x) { return __builtin_issubnormal(x) ? 0 * x : x; }

// Powers of two are exact.
static float off_by(double ulps, double x) {
  int power;
  if (!__builtin_isnormal(x) || __builtin_frexp(x * x, &power) == 0.5)
    return x;
  __builtin_frexp(x, &power);
  return x + __builtin_ldexp(around_zero() * (ulps - 0.5), power - 24);
}

static float __nvvm_rcp_approx_ftz_f(float x) {
  return flushed(off_by(1, 1. / flushed(x)));
}
static double __nvvm_rcp_approx_ftz_d(double x) {
  return __builtin_bit_cast(double,
                            __builtin_bit_cast(word, 1 / x) >> 32 << 32);
}
static float __nvvm_ex2_approx_f(float x) {
  return off_by(2, __builtin_exp2l(x));
}
static float __nvvm_ex2_approx_ftz_f(float x) {
  return flushed(__nvvm_ex2_approx_f(x));
}
static float __nvvm_lg2_approx_ftz_f(float x) {
  return off_by(2, __builtin_log2l(flushed(x))) + around_zero() * 0x1p-22;
}
static float __nvvm_saturate_f(float x) { return x > 0 ? x < 1 ? x : 1 : 0; }

#include "math_nvidia.h"

template <class T> T sample() {
  const double special[] = {
      0,     1,      0.5,  10,   math::Infinity, math::NotANumber,
      1e-45, 5e-324, 3e38, 88.7, 709.7,          745};
  const int reach = sizeof(T) == 4 ? 150 : 1075;
  const double x = around_zero();
  switch (next_random() % 8) {
  case 0:
    return __builtin_copysign(special[next_random() % 12], x);
  case 1:
    return x;
  case 2:
    return x * 4;
  case 3:
    return x * 30;
  case 4:
    return x * reach;
  case 5:
    return 1 + __builtin_ldexp(x, -int(next_random() % 50));
  case 6:
    return __builtin_ldexp(x, 65 * around_zero());
  default:
    return __builtin_ldexp(x, reach * around_zero());
  }
}

template <class T> double error_of(T ours, long double right) {
  const T rounded = right;
  if (right == 0 || !__builtin_isfinite(rounded) || !__builtin_isfinite(ours)) {
    bool is_same = ours == rounded &&
                   !__builtin_signbit(ours) == !__builtin_signbit(rounded);
    return is_same || (ours != ours && right != right) ? 0 : math::Infinity;
  }
  int power = __builtin_ilogbl(
      __builtin_fmaxl(__builtin_fabsl(right), math::series::LeastNormal<T>));
  return __builtin_ldexpl(__builtin_fabsl(ours - right),
                          math::series::Precision<T> - power);
}

template <class T> double largest_error(auto ours, auto right) {
  double largest = 0;
  for (int round = 0; round < 100000; ++round) {
    T x = sample<T>(), y = sample<T>();
    largest = __builtin_fmax(largest, error_of<T>(ours(x, y), right(x, y)));
  }
  return largest;
}

// clang-format off
#define WITH_ONE(X)                                                            \
  X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(cos) X(cosh)    \
  X(erf) X(erfc) X(exp) X(exp10) X(exp2) X(expm1) X(log) X(log10) X(log1p)     \
  X(log2) X(sin) X(sinh) X(tan) X(tanh)
// clang-format on
#define WITH_TWO(X) X(atan2) X(fmod) X(pow)

#define FROM_HOST_1(Name)                                                      \
  float Name(float x) { return __builtin_##Name##l(x); }                       \
  double Name(double x) { return __builtin_##Name##l(x); }
#define FROM_HOST_2(Name)                                                      \
  float Name(float x, float y) { return __builtin_##Name##l(x, y); }           \
  double Name(double x, double y) { return __builtin_##Name##l(x, y); }
WITH_ONE(FROM_HOST_1)
WITH_TWO(FROM_HOST_2)

namespace math {
template <class T> T pow(T x, T y) { return any_pow(x, y); }
} // namespace math

#define REPORT(Name, ...)                                                      \
  {                                                                            \
    auto ours = [](auto x, auto y) { return math::Name(__VA_ARGS__); };        \
    auto right = [](auto x, auto y) {                                          \
      return __builtin_##Name##l(__VA_ARGS__);                                 \
    };                                                                         \
    __builtin_printf(#Name " %g %g\n", largest_error<float>(ours, right),      \
                     largest_error<double>(ours, right));                      \
  }
#define REPORT_1(Name) REPORT(Name, x)
#define REPORT_2(Name) REPORT(Name, x, y)

int main() { WITH_ONE(REPORT_1) WITH_TWO(REPORT_2) }
