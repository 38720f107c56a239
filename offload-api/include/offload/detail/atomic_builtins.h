/* The basic operations of <offload/atomic.h> for targets whose compiler has
 * them. `__OLX_BUILTIN(NAME, ...)` calls `__atomic_NAME` at `Scope`. */
#ifndef OFFLOAD_DETAIL_ATOMIC_BUILTINS_H
#define OFFLOAD_DETAIL_ATOMIC_BUILTINS_H

#define __OLX_DEFINE_BASICS(T, W)                                              \
  OLX_DEVICE_INLINE T __olx_load##W(const T *Address, olx_scope_t Scope) {     \
    return __OLX_BUILTIN(load_n, Address, __ATOMIC_RELAXED);                   \
  }                                                                            \
  OLX_DEVICE_INLINE void __olx_store##W(T *Address, T Value,                   \
                                        olx_scope_t Scope) {                   \
    __OLX_BUILTIN(store_n, Address, Value, __ATOMIC_RELAXED);                  \
  }                                                                            \
  OLX_DEVICE_INLINE T __olx_exchange##W(T *Address, T Value,                   \
                                        olx_scope_t Scope) {                   \
    return __OLX_BUILTIN(exchange_n, Address, Value, __ATOMIC_RELAXED);        \
  }                                                                            \
  OLX_DEVICE_INLINE T __olx_add##W(T *Address, T Value, olx_scope_t Scope) {   \
    return __OLX_BUILTIN(fetch_add, Address, Value, __ATOMIC_RELAXED);         \
  }                                                                            \
  OLX_DEVICE_INLINE T __olx_cas##W(T *Address, T Expected, T Value,            \
                                   olx_scope_t Scope) {                        \
    (void)__OLX_BUILTIN(compare_exchange_n, Address, &Expected, Value, false,  \
                        __ATOMIC_RELAXED, __ATOMIC_RELAXED);                   \
    return Expected;                                                           \
  }
__OLX_DEFINE_BASICS(uint32_t, 32)
__OLX_DEFINE_BASICS(uint64_t, 64)

#endif
