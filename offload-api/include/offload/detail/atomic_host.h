/* The CPU's part of <offload/atomic.h>; atomic_operations.h says what that is.
 * Its caches are coherent, so the scopes are alike and nothing is unsafe. */
#ifndef OFFLOAD_DETAIL_ATOMIC_HOST_H
#define OFFLOAD_DETAIL_ATOMIC_HOST_H

OLX_DEVICE_INLINE void __olx_fence(olx_scope_t Scope) {
  (void)Scope;
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

#define __OLX_BUILTIN(NAME, ...) ((void)Scope, __atomic_##NAME(__VA_ARGS__))
#include "atomic_builtins.h"

#endif
