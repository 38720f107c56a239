/* The AMD GPU's part of <offload/atomic.h>; atomic_operations.h says what that
 * is.
 *
 * PCIe carries only integer add, swap and compare-and-swap. On host memory,
 * gfx908, gfx90a, gfx10 and gfx11 silently drop any other atomic instruction,
 * and gfx942, gfx950 and gfx12 perform it at device scope only. */
#ifndef OFFLOAD_DETAIL_ATOMIC_AMDGCN_H
#define OFFLOAD_DETAIL_ATOMIC_AMDGCN_H

OLX_DEVICE_INLINE void __olx_fence(olx_scope_t Scope) {
  if (Scope == OLX_SCOPE_DEVICE)
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
  else
    __olx_fence_system();
}

#define __OLX_BUILTIN(NAME, ...)                                               \
  (Scope == OLX_SCOPE_DEVICE                                                   \
       ? __scoped_atomic_##NAME(__VA_ARGS__, __MEMORY_SCOPE_DEVICE)            \
       : __scoped_atomic_##NAME(__VA_ARGS__, __MEMORY_SCOPE_SYSTEM))
#include "atomic_builtins.h"

/* These attributes override the command line. Told that the memory may be of
 * any kind, the compiler uses an instruction only where it cannot be dropped. A
 * compiler without them cannot be told, and gets the loops. */
#if __has_extension(clang_atomic_attributes)
#define __OLX_HAS_DEVICE_ATOMICS 1
#define __OLX_HAS_UNSAFE_ATOMICS 1

#define __OLX_DEFINE_DEVICE(NAME, S, T)                                        \
  OLX_DEVICE_INLINE T __olx_device_##NAME##_##S(T *Address, T Value) {         \
    [[clang::atomic(fine_grained_memory, remote_memory)]] {                    \
      return __scoped_atomic_fetch_##NAME(Address, Value, __ATOMIC_RELAXED,    \
                                          __MEMORY_SCOPE_DEVICE);              \
    }                                                                          \
  }

#define __OLX_DEFINE_UNSAFE(NAME, S, T)                                        \
  OLX_DEVICE_INLINE T __olx_unsafe_##NAME##_##S(T *Address, T Value,           \
                                                olx_scope_t Scope) {           \
    [[clang::atomic(no_fine_grained_memory, no_remote_memory,                  \
                    ignore_denormal_mode)]] {                                  \
      return __OLX_BUILTIN(fetch_##NAME, Address, Value, __ATOMIC_RELAXED);    \
    }                                                                          \
  }

#define __OLX_DEFINE_NATIVE_INTEGER(S, T, W)                                   \
  __OLX_DEFINE_DEVICE(min, S, T)                                               \
  __OLX_DEFINE_DEVICE(max, S, T)
__OLX_INTEGER_TYPES(__OLX_DEFINE_NATIVE_INTEGER)

#define __OLX_DEFINE_NATIVE_FLOAT(S, T, W)                                     \
  __OLX_DEFINE_DEVICE(add, S, T)                                               \
  __OLX_DEFINE_UNSAFE(add, S, T)                                               \
  __OLX_DEFINE_UNSAFE(min, S, T)                                               \
  __OLX_DEFINE_UNSAFE(max, S, T)
__OLX_FLOAT_TYPES(__OLX_DEFINE_NATIVE_FLOAT)

#if __has_builtin(__scoped_atomic_fetch_uinc)
#define __OLX_HAS_DEVICE_INCREMENT 1
__OLX_DEFINE_DEVICE(uinc, u32, uint32_t)
#endif
#endif

#endif
