/* The bit patterns of the atomic types, and the order of floats in terms of
 * them, which no fast-math or flush-to-zero option can change. */
#ifndef OFFLOAD_DETAIL_ATOMIC_BITS_H
#define OFFLOAD_DETAIL_ATOMIC_BITS_H

#include <stdbool.h>
#include <stdint.h>

#include "target.h"

/* Calls X(suffix, type, width) for each type. */
#define __OLX_INTEGER_TYPES(X)                                                 \
  X(i32, int32_t, 32)                                                          \
  X(u32, uint32_t, 32) X(i64, int64_t, 64) X(u64, uint64_t, 64)
#define __OLX_FLOAT_TYPES(X) X(f32, float, 32) X(f64, double, 64)

#define __OLX_DEFINE_BIT_CASTS(S, T, W)                                        \
  typedef union {                                                              \
    T Value;                                                                   \
    uint##W##_t Bits;                                                          \
  } __olx_pun_##S;                                                             \
  OLX_DEVICE_INLINE uint##W##_t __olx_bits_##S(T Value) {                      \
    __olx_pun_##S Pun;                                                         \
    Pun.Value = Value;                                                         \
    return Pun.Bits;                                                           \
  }                                                                            \
  OLX_DEVICE_INLINE T __olx_value_##S(uint##W##_t Bits) {                      \
    __olx_pun_##S Pun;                                                         \
    Pun.Bits = Bits;                                                           \
    return Pun.Value;                                                          \
  }
__OLX_INTEGER_TYPES(__OLX_DEFINE_BIT_CASTS)
__OLX_FLOAT_TYPES(__OLX_DEFINE_BIT_CASTS)

#define __OLX_DEFINE_FLOAT_ORDER(S, T, W, INFINITY_BITS)                       \
  OLX_DEVICE_INLINE bool __olx_is_negative_##S(T Value) {                      \
    return __olx_bits_##S(Value) >> (W - 1);                                   \
  }                                                                            \
  OLX_DEVICE_INLINE bool __olx_is_nan_##S(T Value) {                           \
    return (__olx_bits_##S(Value) << 1) > (INFINITY_BITS << 1);                \
  }                                                                            \
  /* Whether A is below B. Neither is a NaN. */                                \
  OLX_DEVICE_INLINE bool __olx_is_below_##S(T A, T B) {                        \
    return __olx_is_negative_##S(A) || __olx_is_negative_##S(B)                \
               ? __olx_bits_##S(A) > __olx_bits_##S(B)                         \
               : __olx_bits_##S(A) < __olx_bits_##S(B);                        \
  }                                                                            \
  OLX_DEVICE_INLINE T __olx_lesser_##S(T Old, T Value) {                       \
    if (__olx_is_nan_##S(Value))                                               \
      return Old;                                                              \
    return __olx_is_nan_##S(Old) || __olx_is_below_##S(Value, Old) ? Value     \
                                                                   : Old;      \
  }                                                                            \
  OLX_DEVICE_INLINE T __olx_greater_##S(T Old, T Value) {                      \
    if (__olx_is_nan_##S(Value))                                               \
      return Old;                                                              \
    return __olx_is_nan_##S(Old) || __olx_is_below_##S(Old, Value) ? Value     \
                                                                   : Old;      \
  }
__OLX_DEFINE_FLOAT_ORDER(f32, float, 32, 0x7f800000u)
__OLX_DEFINE_FLOAT_ORDER(f64, double, 64, 0x7ff0000000000000ull)

#endif
