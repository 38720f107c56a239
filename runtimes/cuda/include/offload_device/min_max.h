/* `min` and `max`, for the host's code too. */
#ifndef OFFLOAD_DEVICE_MIN_MAX_H
#define OFFLOAD_DEVICE_MIN_MAX_H

#include "../host_defines.h"

#define __OLX_BOUNDS(Min, Max, Result, A, B)                                   \
  __OLX_ANYWHERE_DEFAULT Result Min(A __a, B __b) {                            \
    return (Result)__b < (Result)__a ? __b : __a;                              \
  }                                                                            \
  __OLX_ANYWHERE_DEFAULT Result Max(A __a, B __b) {                            \
    return (Result)__a < (Result)__b ? __b : __a;                              \
  }
#define __OLX_INTEGER_BOUNDS(T)                                                \
  __OLX_BOUNDS(min, max, T, T, T)                                              \
  __OLX_BOUNDS(min, max, unsigned T, unsigned T, unsigned T)                   \
  __OLX_BOUNDS(min, max, unsigned T, unsigned T, T)                            \
  __OLX_BOUNDS(min, max, unsigned T, T, unsigned T)
__OLX_INTEGER_BOUNDS(int)
__OLX_INTEGER_BOUNDS(long)
__OLX_INTEGER_BOUNDS(long long)
__OLX_BOUNDS(umin, umax, unsigned, unsigned, unsigned)
__OLX_BOUNDS(llmin, llmax, long long, long long, long long)
__OLX_BOUNDS(ullmin, ullmax, unsigned long long, unsigned long long,
             unsigned long long)
#undef __OLX_INTEGER_BOUNDS
#undef __OLX_BOUNDS

#define __OLX_FLOAT_BOUNDS(Result, A, B, Suffix)                               \
  __OLX_ANYWHERE_DEFAULT Result min(A __a, B __b) {                            \
    return __builtin_fmin##Suffix(__a, __b);                                   \
  }                                                                            \
  __OLX_ANYWHERE_DEFAULT Result max(A __a, B __b) {                            \
    return __builtin_fmax##Suffix(__a, __b);                                   \
  }
__OLX_FLOAT_BOUNDS(float, float, float, f)
__OLX_FLOAT_BOUNDS(double, double, double, )
__OLX_FLOAT_BOUNDS(double, float, double, )
__OLX_FLOAT_BOUNDS(double, double, float, )
#undef __OLX_FLOAT_BOUNDS

#endif
