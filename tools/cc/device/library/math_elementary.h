// The elementary functions of a GPU.
#pragma once
#ifdef __NVPTX__
#include "math_nvidia.h"
#else
#include "math_amd.h"
#endif

namespace math {

using libclc::hypot, libclc::logb, libclc::nextafter;

// Programs write small powers like this, and expect multiplications.
template <class T> INLINE T pow(T X, T Y) {
  if (__builtin_constant_p(Y)) {
    if (Y == 1 || Y == 2 || Y == 3)
      return Y == 1 ? X : Y == 2 ? X * X : X * X * X;
    if (Y == -1)
      return 1 / X;
    if (Y == T(0.5))
      return X == -Infinity ? -X : fabs(sqrt(X));
  }
  return any_pow(X, Y);
}

} // namespace math
