/* Loops that wait for other work-items, and some that only seem to, for groups
 * of 64 along x. */
#include <gpuintrin.h>
#include <offload/atomic.h>

#define T __gpu_thread_id_x()

/* Every work-item of the grid waits for all, in one of three ways. */
#define MEET(name, word, pause)                                                \
  __gpu_kernel void name(uint32_t *out) {                                      \
    olx_atomic_add(out, 1u, OLX_SCOPE_DEVICE);                                 \
    while (word < 64 * __gpu_num_blocks_x())                                   \
      pause;                                                                   \
  }
MEET(spin_volatile, *(volatile uint32_t *)out, continue)
MEET(spin_paused, olx_atomic_load(out, OLX_SCOPE_DEVICE), olx_spin_pause())
MEET(spin_suspended, olx_atomic_add(out, 0u, OLX_SCOPE_DEVICE),
     __gpu_thread_suspend())

/* Each group waits for the one after it, in a loop that can be split. */
__gpu_kernel void relay(uint32_t *out) {
  const uint32_t later = __gpu_num_blocks_x() - 1 - __gpu_block_id_x();
  [[clang::loader_uninitialized]] static __gpu_local uint32_t passed;
  for (bool is_next = false; !is_next;) {
    if (T == 0)
      passed = olx_atomic_load(out, OLX_SCOPE_DEVICE);
    __gpu_sync_threads();
    is_next = passed == later;
    __gpu_sync_threads();
  }
  if (T == 0)
    olx_atomic_add(out, 1u, OLX_SCOPE_DEVICE);
}

/* The last group traps, while the others wait for it. */
__gpu_kernel void wait_in_vain(uint32_t *out) {
  if (__gpu_block_id_x() == __gpu_num_blocks_x() - 1)
    __builtin_trap();
  while (!olx_atomic_load(out, OLX_SCOPE_DEVICE))
    __gpu_sync_threads();
}

/* Loops on atomics that need no other work-item. */
__gpu_kernel void retry_and_draw(uint32_t *out) {
  uint32_t ticket;
  while ((ticket = olx_atomic_add(out, 1u, OLX_SCOPE_DEVICE)) < 1000)
    olx_atomic_max((float *)&out[1], (float)ticket, OLX_SCOPE_DEVICE);
}

/* Waits whose loops do not simply end on what they read. Each counts the
 * work-items in `out[0]`. */
#define ARRIVE() olx_atomic_add(out, 1u, OLX_SCOPE_DEVICE)
#define ARRIVED() olx_atomic_load(out, OLX_SCOPE_DEVICE)

__gpu_kernel void wait_by_branch(uint32_t *out, uint32_t turns) {
  ARRIVE();
  for (uint32_t turn = 0; turn < turns;)
    if (ARRIVED() == 64)
      out[1 + T] += ++turn;
}

__gpu_kernel void wait_by_memory(uint32_t *out, uint32_t turns) {
  uint32_t seen[8] = {};
  ARRIVE();
  for (uint32_t turn = 0; seen[turns] < 64; ++turn)
    seen[turn % 8] = ARRIVED();
}

__gpu_kernel void wait_before_barrier(uint32_t *out, uint32_t turns) {
  ARRIVE();
  for (uint32_t turn = 0; turn < turns;) {
    if (ARRIVED() < 64)
      continue;
    __gpu_sync_threads();
    ++turn;
  }
}

__gpu_kernel void wait_by_pause(uint32_t *out, uint32_t) {
  ARRIVE();
  while (*out < 64)
    olx_spin_pause();
}

/* Each holds the lock in `out[1]` during a loop that all run equally often. */
#define LOCKED(name, ...)                                                      \
  __gpu_kernel void name(uint32_t *out, uint32_t turns) {                      \
    uint32_t *lock = out + 1;                                                  \
    __VA_ARGS__;                                                               \
    for (uint32_t turn = 0; turn < turns; ++turn)                              \
      out[2 + turn] += T;                                                      \
    ARRIVE();                                                                  \
    olx_atomic_add(lock, -1u, OLX_SCOPE_DEVICE);                               \
  }
LOCKED(semaphore, while (olx_atomic_add(lock, 1u, OLX_SCOPE_DEVICE))
                      olx_atomic_add(lock, -1u, OLX_SCOPE_DEVICE))
LOCKED(versioned_lock,
       for (uint32_t free = 0, seen;
            (seen = olx_atomic_cas(lock, free, free + 3, OLX_SCOPE_DEVICE)) !=
            free;) free = seen & ~1u)

/* The branch depends on an atomic, but the loop's end does not. */
__gpu_kernel void claim_each(uint32_t *out, uint32_t turns) {
  for (uint32_t turn = 0; turn < turns; ++turn)
    if (!olx_atomic_exchange(&out[1 + turn], 1u, OLX_SCOPE_DEVICE))
      ARRIVE();
}
