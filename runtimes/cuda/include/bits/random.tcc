/* Makes libstdc++'s real distributions as fast as they are with GCC. For each
 * number they take the logarithms of two `long double` constants, which clang
 * leaves until run time. The numbers stay the same. */
#pragma GCC system_header

#if defined(__clang__) && __cplusplus >= 201402L
#include <numeric>

namespace std {
template <class _Tp> inline auto __olx_log(_Tp __x) { return std::log(__x); }

/* Folds for a constant near a power of two, as each generator's range is. */
__attribute__((always_inline)) inline long double __olx_log(long double __x) {
  if (!__builtin_constant_p(__x) || !(__x >= 2 && __x <= 0x1p64L))
    return std::log(__x);
  const int __power = 64 - __builtin_clzll((unsigned long long)(__x * 0.75L));
  const long double __excess = __x / 2 / (1ull << (__power - 1)) - 1;
  if (__excess * __excess > 0x1p-48L)
    return std::log(__x);
  /* The first part of log(2) is short, so that its product is exact. */
  const long double __high = 0x1.62e42fefa4p-1L;
  const long double __low = -0x1.8432a1b0e2633fe0684a8p-43L;
  return __power * __high + (__power * __low + __excess * (1 - __excess / 2));
}
} // namespace std

#pragma push_macro("log")
#define log __olx_log
#include_next <bits/random.tcc>
#pragma pop_macro("log")
#else
#include_next <bits/random.tcc>
#endif
