/* Integer intrinsics. */
#ifndef OFFLOAD_DEVICE_INTEGERS_H
#define OFFLOAD_DEVICE_INTEGERS_H

#include "../vector_types.h"
#include "min_max.h"

#include <stdint.h>

#define __OLX_BIT_COUNTS(Suffix, T, Bits)                                      \
  __OLX_DEVICE_DEFAULT int __popc##Suffix(T __x) {                             \
    return __builtin_popcountg(__x);                                           \
  }                                                                            \
  __OLX_DEVICE_DEFAULT int __clz##Suffix(T __x) {                              \
    return __builtin_clzg(__x, Bits);                                          \
  }                                                                            \
  __OLX_DEVICE_DEFAULT int __ffs##Suffix(T __x) {                              \
    return __builtin_ffs##Suffix(__x);                                         \
  }                                                                            \
  __OLX_DEVICE_DEFAULT T __brev##Suffix(T __x) {                               \
    return __builtin_bitreverse##Bits(__x);                                    \
  }
__OLX_BIT_COUNTS(, unsigned, 32)
__OLX_BIT_COUNTS(ll, unsigned long long, 64)
#undef __OLX_BIT_COUNTS

#define __OLX_BINARY(Name, T, Result)                                          \
  __OLX_DEVICE_DEFAULT T Name(T __a, T __b) { return (T)(Result); }
__OLX_BINARY(__mulhi, int, (int64_t)__a *__b >> 32)
__OLX_BINARY(__umulhi, unsigned, (uint64_t)__a *__b >> 32)
__OLX_BINARY(__mul64hi, long long, (__int128)__a *__b >> 64)
__OLX_BINARY(__umul64hi, unsigned long long, (unsigned __int128)__a *__b >> 64)
__OLX_BINARY(__hadd, int, ((int64_t)__a + __b) >> 1)
__OLX_BINARY(__rhadd, int, ((int64_t)__a + __b + 1) >> 1)
__OLX_BINARY(__uhadd, unsigned, ((uint64_t)__a + __b) >> 1)
__OLX_BINARY(__urhadd, unsigned, ((uint64_t)__a + __b + 1) >> 1)
#ifdef __OLX_FOR_NVIDIA
__OLX_BINARY(__mul24, int, __nvvm_mul24_i(__a, __b))
__OLX_BINARY(__umul24, unsigned, __nvvm_mul24_ui(__a, __b))
#else
__OLX_BINARY(__mul24, int,
             unsigned(int(unsigned(__a) << 8) >> 8) *
                 unsigned(int(unsigned(__b) << 8) >> 8))
__OLX_BINARY(__umul24, unsigned, (__a & 0xffffff) * (__b & 0xffffff))
#endif
#undef __OLX_BINARY

#define __OLX_TERNARY(Name, T, Result)                                         \
  __OLX_DEVICE_DEFAULT unsigned Name(T __a, T __b, unsigned __c) {             \
    return unsigned(Result);                                                   \
  }
#define __OLX_DISTANCE                                                         \
  (__a < __b ? unsigned(__b) - unsigned(__a) : unsigned(__a) - unsigned(__b))
#define __OLX_JOINED ((uint64_t)__b << 32 | __a)
__OLX_TERNARY(__sad, int, __OLX_DISTANCE + __c)
__OLX_TERNARY(__usad, unsigned, __OLX_DISTANCE + __c)
__OLX_TERNARY(__funnelshift_l, unsigned,
              __builtin_elementwise_fshl(__b, __a, __c))
__OLX_TERNARY(__funnelshift_r, unsigned,
              __builtin_elementwise_fshr(__b, __a, __c))
__OLX_TERNARY(__funnelshift_lc, unsigned, __OLX_JOINED << min(__c, 32u) >> 32)
__OLX_TERNARY(__funnelshift_rc, unsigned, __OLX_JOINED >> min(__c, 32u))
#ifdef __OLX_FOR_NVIDIA
__OLX_TERNARY(__byte_perm, unsigned, __nvvm_prmt(__a, __b, __c & 0x7777))
#else
#define __OLX_BYTE(Place)                                                      \
  ((__OLX_JOINED >> 8 * (__c >> 4 * Place & 7) & 255) << 8 * Place)
__OLX_TERNARY(__byte_perm, unsigned,
              __OLX_BYTE(0) | __OLX_BYTE(1) | __OLX_BYTE(2) | __OLX_BYTE(3))
#undef __OLX_BYTE
#endif
#undef __OLX_JOINED
#undef __OLX_DISTANCE
#undef __OLX_TERNARY

/* The position of the `__offset`th set bit from `__base`, which counts as the
 * first, upwards or downwards by the sign; all ones if there is none. */
__OLX_DEVICE_DEFAULT unsigned __fns(unsigned __mask, unsigned __base,
                                    int __offset) {
  if (__offset == 0)
    return __mask >> __base & 1 ? __base : ~0u;
  const int __step = __offset < 0 ? -1 : 1;
  for (unsigned __bit = __base; __bit < 32; __bit += __step)
    if ((__mask >> __bit & 1) && (__offset -= __step) == 0)
      return __bit;
  return ~0u;
}

#endif
