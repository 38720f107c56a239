/* The NVIDIA GPU's part of <offload/atomic.h>; atomic_operations.h says what
 * that is. It needs sm_60.
 *
 * It is PTX rather than builtins, which differ between clang and nvcc and do
 * not all carry their scope. */
#ifndef OFFLOAD_DETAIL_ATOMIC_NVPTX_H
#define OFFLOAD_DETAIL_ATOMIC_NVPTX_H

#define __OLX_HAS_DEVICE_ATOMICS 1
#define __OLX_HAS_DEVICE_INCREMENT 1
#define __OLX_HAS_UNSAFE_ATOMICS 1

OLX_DEVICE_INLINE void __olx_fence(olx_scope_t Scope) {
  if (Scope == OLX_SCOPE_DEVICE)
    __asm__ volatile("membar.gl;" ::: "memory");
  else
    __olx_fence_system();
}

/* Runs `atom` on `Address` at `Scope` and returns its result. R is the register
 * constraint for T. */
#define __OLX_RETURN_ATOM(T, R, INSTRUCTION, ...)                              \
  T Old;                                                                       \
  if (Scope == OLX_SCOPE_DEVICE)                                               \
    __asm__ volatile("atom.gpu." INSTRUCTION                                   \
                     : "=" R(Old)                                              \
                     : "l"(Address), __VA_ARGS__                               \
                     : "memory");                                              \
  else                                                                         \
    __asm__ volatile("atom.sys." INSTRUCTION                                   \
                     : "=" R(Old)                                              \
                     : "l"(Address), __VA_ARGS__                               \
                     : "memory");                                              \
  return Old

#define __OLX_DEFINE_ATOM(NAME, T, R, OPERATION)                               \
  OLX_DEVICE_INLINE T NAME(T *Address, T Value, olx_scope_t Scope) {           \
    __OLX_RETURN_ATOM(T, R, OPERATION " %0, [%1], %2;", R(Value));             \
  }

/* A volatile access is a relaxed one at system scope. */
#define __OLX_DEFINE_BASICS(T, W, R)                                           \
  OLX_DEVICE_INLINE T __olx_load##W(const T *Address, olx_scope_t Scope) {     \
    (void)Scope;                                                               \
    return *(const volatile T *)Address;                                       \
  }                                                                            \
  OLX_DEVICE_INLINE void __olx_store##W(T *Address, T Value,                   \
                                        olx_scope_t Scope) {                   \
    (void)Scope;                                                               \
    *(volatile T *)Address = Value;                                            \
  }                                                                            \
  OLX_DEVICE_INLINE T __olx_cas##W(T *Address, T Expected, T Value,            \
                                   olx_scope_t Scope) {                        \
    __OLX_RETURN_ATOM(T, R, "cas.b" #W " %0, [%1], %2, %3;", R(Expected),      \
                      R(Value));                                               \
  }                                                                            \
  __OLX_DEFINE_ATOM(__olx_exchange##W, T, R, "exch.b" #W)                      \
  __OLX_DEFINE_ATOM(__olx_add##W, T, R, "add.u" #W)
__OLX_DEFINE_BASICS(uint32_t, 32, "r")
__OLX_DEFINE_BASICS(uint64_t, 64, "l")

/* Defines `__olx_atom_NAME` at any scope and `__olx_device_NAME`. */
#define __OLX_DEFINE_NATIVE(NAME, T, R, OPERATION)                             \
  __OLX_DEFINE_ATOM(__olx_atom_##NAME, T, R, OPERATION)                        \
  OLX_DEVICE_INLINE T __olx_device_##NAME(T *Address, T Value) {               \
    return __olx_atom_##NAME(Address, Value, OLX_SCOPE_DEVICE);                \
  }
__OLX_DEFINE_NATIVE(min_i32, int32_t, "r", "min.s32")
__OLX_DEFINE_NATIVE(max_i32, int32_t, "r", "max.s32")
__OLX_DEFINE_NATIVE(min_u32, uint32_t, "r", "min.u32")
__OLX_DEFINE_NATIVE(max_u32, uint32_t, "r", "max.u32")
__OLX_DEFINE_NATIVE(min_i64, int64_t, "l", "min.s64")
__OLX_DEFINE_NATIVE(max_i64, int64_t, "l", "max.s64")
__OLX_DEFINE_NATIVE(min_u64, uint64_t, "l", "min.u64")
__OLX_DEFINE_NATIVE(max_u64, uint64_t, "l", "max.u64")
__OLX_DEFINE_NATIVE(uinc_u32, uint32_t, "r", "inc.u32")
__OLX_DEFINE_NATIVE(add_f32, float, "f", "add.f32")
__OLX_DEFINE_NATIVE(add_f64, double, "d", "add.f64")

/* PTX has no float minimum or maximum, but one integer instruction does it. A
 * positive float orders as its bits do when signed, and a negative one the
 * opposite way when unsigned. */
#define __OLX_DEFINE_UNSAFE_BOUND(NAME, OPPOSITE, S, T, W)                     \
  OLX_DEVICE_INLINE T __olx_unsafe_##NAME##_##S(T *Address, T Value,           \
                                                olx_scope_t Scope) {           \
    const uint##W##_t Bits = __olx_bits_##S(Value);                            \
    if (__olx_is_negative_##S(Value))                                          \
      return __olx_value_##S(                                                  \
          __olx_atom_##OPPOSITE##_u##W((uint##W##_t *)Address, Bits, Scope));  \
    return __olx_value_##S((uint##W##_t)__olx_atom_##NAME##_i##W(              \
        (int##W##_t *)Address, (int##W##_t)Bits, Scope));                      \
  }

#define __OLX_DEFINE_UNSAFE(S, T, W)                                           \
  OLX_DEVICE_INLINE T __olx_unsafe_add_##S(T *Address, T Value,                \
                                           olx_scope_t Scope) {                \
    return __olx_atom_add_##S(Address, Value, Scope);                          \
  }                                                                            \
  __OLX_DEFINE_UNSAFE_BOUND(min, max, S, T, W)                                 \
  __OLX_DEFINE_UNSAFE_BOUND(max, min, S, T, W)
__OLX_FLOAT_TYPES(__OLX_DEFINE_UNSAFE)

#endif
