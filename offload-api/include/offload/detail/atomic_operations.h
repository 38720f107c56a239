/* The typed functions of <offload/atomic.h>, built on what each back end's
 * atomic_*.h defines:
 *  - `__olx_fence`, and for each width `__olx_load32`, `__olx_store32`,
 *    `__olx_exchange32`, `__olx_cas32` and `__olx_add32`: the operations that
 *    PCIe carries.
 *  - With `__OLX_HAS_DEVICE_ATOMICS`: `__olx_device_min_*` and `_max_*` for
 *    integers and `_add_*` for floats, which are right on every kind of memory
 *    at device scope. With `__OLX_HAS_DEVICE_INCREMENT`, `_uinc_u32` too.
 *  - With `__OLX_HAS_UNSAFE_ATOMICS`: `__olx_unsafe_add_*`, `_min_*` and
 *    `_max_*` for floats.
 * Everything else is a compare-and-swap loop. */
#ifndef OFFLOAD_DETAIL_ATOMIC_OPERATIONS_H
#define OFFLOAD_DETAIL_ATOMIC_OPERATIONS_H

#ifndef OFFLOAD_ATOMIC_H
#error "include <offload/atomic.h> instead"
#endif

#include "atomic_bits.h"

#if defined(__OLX_TARGET_AMDGCN)
#include "atomic_amdgcn.h"
#elif defined(__OLX_TARGET_NVPTX)
#include "atomic_nvptx.h"
#else
#include "atomic_host.h"
#endif

/* Replaces the value `Old` at `Address` by NEW, and returns `Old`. It stores
 * nothing if that would change no bit: a relaxed operation cannot be told from
 * a load then, and most contenders for a minimum leave after one read. */
#define __OLX_RETURN_UPDATE(S, T, W, NEW)                                      \
  for (uint##W##_t Seen = __olx_load##W((uint##W##_t *)Address, Scope);;) {    \
    const T Old = __olx_value_##S(Seen);                                       \
    const uint##W##_t Expected = Seen, Wanted = __olx_bits_##S(NEW);           \
    if (Wanted != Expected)                                                    \
      Seen = __olx_cas##W((uint##W##_t *)Address, Expected, Wanted, Scope);    \
    if (Seen == Expected)                                                      \
      return Old;                                                              \
  }

#ifdef __OLX_HAS_DEVICE_ATOMICS
#define __OLX_RETURN_IF_DEVICE_SCOPE(CALL)                                     \
  if (Scope == OLX_SCOPE_DEVICE)                                               \
  return CALL
#else
#define __OLX_RETURN_IF_DEVICE_SCOPE(CALL) (void)0
#endif

#ifdef __OLX_HAS_UNSAFE_ATOMICS
#define __OLX_UNSAFE(NAME) __olx_unsafe_##NAME
#else
#define __OLX_UNSAFE(NAME) olx_atomic_##NAME
#endif

/* Starts the definition of an operation with one operand. */
#define __OLX_OPERATION(NAME, T)                                               \
  OLX_DEVICE_INLINE T olx_atomic_##NAME(T *Address, T Value, olx_scope_t Scope)

#define __OLX_DEFINE_BITWISE(S, T, W)                                          \
  OLX_DEVICE_INLINE T olx_atomic_load_##S(const T *Address,                    \
                                          olx_scope_t Scope) {                 \
    return __olx_value_##S(                                                    \
        __olx_load##W((const uint##W##_t *)Address, Scope));                   \
  }                                                                            \
  OLX_DEVICE_INLINE void olx_atomic_store_##S(T *Address, T Value,             \
                                              olx_scope_t Scope) {             \
    __olx_store##W((uint##W##_t *)Address, __olx_bits_##S(Value), Scope);      \
  }                                                                            \
  __OLX_OPERATION(exchange_##S, T) {                                           \
    return __olx_value_##S(__olx_exchange##W((uint##W##_t *)Address,           \
                                             __olx_bits_##S(Value), Scope));   \
  }                                                                            \
  OLX_DEVICE_INLINE T olx_atomic_cas_##S(T *Address, T Expected, T Value,      \
                                         olx_scope_t Scope) {                  \
    return __olx_value_##S(__olx_cas##W((uint##W##_t *)Address,                \
                                        __olx_bits_##S(Expected),              \
                                        __olx_bits_##S(Value), Scope));        \
  }
__OLX_INTEGER_TYPES(__OLX_DEFINE_BITWISE)
__OLX_FLOAT_TYPES(__OLX_DEFINE_BITWISE)

#define __OLX_DEFINE_INTEGER(S, T, W)                                          \
  __OLX_OPERATION(add_##S, T) {                                                \
    return __olx_value_##S(                                                    \
        __olx_add##W((uint##W##_t *)Address, __olx_bits_##S(Value), Scope));   \
  }                                                                            \
  __OLX_OPERATION(min_##S, T) {                                                \
    __OLX_RETURN_IF_DEVICE_SCOPE(__olx_device_min_##S(Address, Value));        \
    __OLX_RETURN_UPDATE(S, T, W, Value < Old ? Value : Old)                    \
  }                                                                            \
  __OLX_OPERATION(max_##S, T) {                                                \
    __OLX_RETURN_IF_DEVICE_SCOPE(__olx_device_max_##S(Address, Value));        \
    __OLX_RETURN_UPDATE(S, T, W, Value > Old ? Value : Old)                    \
  }
__OLX_INTEGER_TYPES(__OLX_DEFINE_INTEGER)

#define __OLX_DEFINE_FLOAT(S, T, W)                                            \
  __OLX_OPERATION(add_##S, T) {                                                \
    __OLX_RETURN_IF_DEVICE_SCOPE(__olx_device_add_##S(Address, Value));        \
    __OLX_RETURN_UPDATE(S, T, W, Old + Value)                                  \
  }                                                                            \
  __OLX_OPERATION(min_##S, T){__OLX_RETURN_UPDATE(                             \
      S, T, W, __olx_lesser_##S(Old, Value))} __OLX_OPERATION(max_##S, T){     \
      __OLX_RETURN_UPDATE(                                                     \
          S, T, W,                                                             \
          __olx_greater_##S(Old, Value))} __OLX_OPERATION(unsafe_add_##S, T) { \
    return __OLX_UNSAFE(add_##S)(Address, Value, Scope);                       \
  }                                                                            \
  __OLX_OPERATION(unsafe_min_##S, T) {                                         \
    return __OLX_UNSAFE(min_##S)(Address, Value, Scope);                       \
  }                                                                            \
  __OLX_OPERATION(unsafe_max_##S, T) {                                         \
    return __OLX_UNSAFE(max_##S)(Address, Value, Scope);                       \
  }
__OLX_FLOAT_TYPES(__OLX_DEFINE_FLOAT)

#define __OLX_RETURN_INCREMENT(S, T, W)                                        \
  __OLX_RETURN_UPDATE(S, T, W, Old >= Value ? 0 : Old + 1)
#define __OLX_DEFINE_INCREMENT(S, T, W)                                        \
  __OLX_OPERATION(inc_##S, T) { __OLX_RETURN_INCREMENT(S, T, W) }
__OLX_DEFINE_INCREMENT(i32, int32_t, 32)
__OLX_DEFINE_INCREMENT(i64, int64_t, 64)
__OLX_DEFINE_INCREMENT(u64, uint64_t, 64)
__OLX_FLOAT_TYPES(__OLX_DEFINE_INCREMENT)

__OLX_OPERATION(inc_u32, uint32_t) {
#ifdef __OLX_HAS_DEVICE_INCREMENT
  __OLX_RETURN_IF_DEVICE_SCOPE(__olx_device_uinc_u32(Address, Value));
#endif
  __OLX_RETURN_INCREMENT(u32, uint32_t, 32)
}

#endif
