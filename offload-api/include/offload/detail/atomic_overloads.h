/* The names of <offload/atomic.h> that pick the type from the address. Both
 * `long` and `long long` are 64 bits wide on every target. */
#ifndef OFFLOAD_DETAIL_ATOMIC_OVERLOADS_H
#define OFFLOAD_DETAIL_ATOMIC_OVERLOADS_H

#include "atomic_operations.h"

#ifdef __cplusplus

/* T is the caller's type and U the one that suffix S stands for. */
#define __OLX_OVERLOAD(NAME, S, T, U)                                          \
  OLX_DEVICE_INLINE T olx_atomic_##NAME(T *Address, T Value,                   \
                                        olx_scope_t Scope) {                   \
    return olx_atomic_##NAME##_##S((U *)Address, Value, Scope);                \
  }

#define __OLX_OVERLOAD_SAFE(S, T, U)                                           \
  OLX_DEVICE_INLINE T olx_atomic_load(const T *Address, olx_scope_t Scope) {   \
    return olx_atomic_load_##S((const U *)Address, Scope);                     \
  }                                                                            \
  OLX_DEVICE_INLINE void olx_atomic_store(T *Address, T Value,                 \
                                          olx_scope_t Scope) {                 \
    olx_atomic_store_##S((U *)Address, Value, Scope);                          \
  }                                                                            \
  OLX_DEVICE_INLINE T olx_atomic_cas(T *Address, T Expected, T Value,          \
                                     olx_scope_t Scope) {                      \
    return olx_atomic_cas_##S((U *)Address, Expected, Value, Scope);           \
  }                                                                            \
  __OLX_OVERLOAD(exchange, S, T, U)                                            \
  __OLX_OVERLOAD(add, S, T, U)                                                 \
  __OLX_OVERLOAD(min, S, T, U)                                                 \
  __OLX_OVERLOAD(max, S, T, U)                                                 \
  __OLX_OVERLOAD(inc, S, T, U)

#define __OLX_OVERLOAD_FLOAT(S, T, W)                                          \
  __OLX_OVERLOAD_SAFE(S, T, T)                                                 \
  __OLX_OVERLOAD(unsafe_add, S, T, T)                                          \
  __OLX_OVERLOAD(unsafe_min, S, T, T)                                          \
  __OLX_OVERLOAD(unsafe_max, S, T, T)

extern "C++" {
__OLX_OVERLOAD_SAFE(i32, int, int32_t)
__OLX_OVERLOAD_SAFE(u32, unsigned, uint32_t)
__OLX_OVERLOAD_SAFE(i64, long, int64_t)
__OLX_OVERLOAD_SAFE(u64, unsigned long, uint64_t)
__OLX_OVERLOAD_SAFE(i64, long long, int64_t)
__OLX_OVERLOAD_SAFE(u64, unsigned long long, uint64_t)
__OLX_FLOAT_TYPES(__OLX_OVERLOAD_FLOAT)
}

#else

#define __OLX_FOR_ANY(NAME, Address)                                           \
  _Generic(*(Address),                                                         \
      int: olx_atomic_##NAME##_i32,                                            \
      unsigned: olx_atomic_##NAME##_u32,                                       \
      long: olx_atomic_##NAME##_i64,                                           \
      unsigned long: olx_atomic_##NAME##_u64,                                  \
      long long: olx_atomic_##NAME##_i64,                                      \
      unsigned long long: olx_atomic_##NAME##_u64,                             \
      float: olx_atomic_##NAME##_f32,                                          \
      double: olx_atomic_##NAME##_f64)

#define __OLX_FOR_FLOAT(NAME, Address)                                         \
  _Generic(*(Address),                                                         \
      float: olx_atomic_##NAME##_f32,                                          \
      double: olx_atomic_##NAME##_f64)

#define olx_atomic_load(Address, Scope)                                        \
  __OLX_FOR_ANY(load, Address)((const void *)(Address), Scope)
#define olx_atomic_store(Address, Value, Scope)                                \
  __OLX_FOR_ANY(store, Address)((void *)(Address), Value, Scope)
#define olx_atomic_exchange(Address, Value, Scope)                             \
  __OLX_FOR_ANY(exchange, Address)((void *)(Address), Value, Scope)
#define olx_atomic_cas(Address, Expected, Value, Scope)                        \
  __OLX_FOR_ANY(cas, Address)((void *)(Address), Expected, Value, Scope)
#define olx_atomic_add(Address, Value, Scope)                                  \
  __OLX_FOR_ANY(add, Address)((void *)(Address), Value, Scope)
#define olx_atomic_min(Address, Value, Scope)                                  \
  __OLX_FOR_ANY(min, Address)((void *)(Address), Value, Scope)
#define olx_atomic_max(Address, Value, Scope)                                  \
  __OLX_FOR_ANY(max, Address)((void *)(Address), Value, Scope)
#define olx_atomic_inc(Address, Limit, Scope)                                  \
  __OLX_FOR_ANY(inc, Address)((void *)(Address), Limit, Scope)
#define olx_atomic_unsafe_add(Address, Value, Scope)                           \
  __OLX_FOR_FLOAT(unsafe_add, Address)((void *)(Address), Value, Scope)
#define olx_atomic_unsafe_min(Address, Value, Scope)                           \
  __OLX_FOR_FLOAT(unsafe_min, Address)((void *)(Address), Value, Scope)
#define olx_atomic_unsafe_max(Address, Value, Scope)                           \
  __OLX_FOR_FLOAT(unsafe_max, Address)((void *)(Address), Value, Scope)

#endif
#endif
