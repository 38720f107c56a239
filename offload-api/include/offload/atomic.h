/* Atomic operations for C and C++ kernels on every back end.
 *
 * Each exists for 32- and 64-bit signed and unsigned integers, float and
 * double: by a name that ends in _i32, _u32, _i64, _u64, _f32 or _f64, and by
 * the plain name, which picks the type from `Address`.
 *
 *   T olx_atomic_load(const T *Address, olx_scope_t Scope)
 *   void olx_atomic_store(T *Address, T Value, olx_scope_t Scope)
 *   T olx_atomic_exchange(T *Address, T Value, olx_scope_t Scope)
 *   T olx_atomic_cas(T *Address, T Expected, T Value, olx_scope_t Scope)
 *   T olx_atomic_add(T *Address, T Value, olx_scope_t Scope)
 *   T olx_atomic_min(T *Address, T Value, olx_scope_t Scope)
 *   T olx_atomic_max(T *Address, T Value, olx_scope_t Scope)
 *   T olx_atomic_inc(T *Address, T Limit, olx_scope_t Scope)
 *
 * All but the store return the old value. `cas` compares bits. Integer `add`
 * wraps. `inc` stores 0 if the old value is at least `Limit`, else one more.
 * All are relaxed: order other memory with `olx_atomic_fence` or a barrier.
 *
 * These are the safe forms, right on every kind of memory that the scope works
 * on. Their float `min` and `max` ignore a NaN operand, replace a stored NaN by
 * any number, and put -0 below +0. Their float `add` at device scope may flush
 * subnormal values to zero.
 *
 * For float and double, `olx_atomic_unsafe_add`, `_min` and `_max` use the
 * native instruction where there is one. Use them on device and shared memory
 * only: an AMD GPU can silently drop them on any other. What they do with NaNs,
 * subnormal values and the sign of zero is unspecified. */
#ifndef OFFLOAD_ATOMIC_H
#define OFFLOAD_ATOMIC_H

#include <stdint.h>

#include "detail/target.h"

/** Whose accesses an operation is atomic against. */
typedef enum olx_scope_t {
  /** All kernels on this device. */
  OLX_SCOPE_DEVICE = 0,
  /** Other devices and the CPU too. It needs pinned, managed or registered
   * memory, and devices that report system-scope atomics on host memory. */
  OLX_SCOPE_SYSTEM = 1
} olx_scope_t;

#include "detail/atomic_operations.h"
#include "detail/atomic_overloads.h"

/** Orders this work-item's earlier memory accesses before its later ones, as
 * seen within `Scope`. */
OLX_DEVICE_INLINE void olx_atomic_fence(olx_scope_t Scope) {
  __olx_fence(Scope);
}

/** Call it in a loop that waits for another block. It is only a hint; on the
 * CPU it lets that block have the core. */
OLX_DEVICE_INLINE void olx_spin_pause(void) { __olx_pause(); }

#endif
