/* Kernels that go to a device's limits, and past them. */
#include <gpuintrin.h>
#include <offload/atomic.h>
#include <offload/cooperative.h>
#include <stdint.h>

extern __gpu_local uint32_t dynamic_words[];

/* Sets word w of the first `words` of dynamic shared memory to `seed + w`, and
 * after a barrier copies them, last first, to `out + group * words`. */
__gpu_kernel void reverse_shared(uint32_t words, uint32_t seed, uint32_t *out) {
  const uint32_t first = __gpu_thread_id_x(), step = __gpu_num_threads_x();
  for (uint32_t word = first; word < words; word += step)
    dynamic_words[word] = seed + word;
  __gpu_sync_threads();
  for (uint32_t word = first; word < words; word += step)
    out[__gpu_block_id_x() * words + word] = dynamic_words[words - 1 - word];
}

/* The last work-item of each group adds 1 to totals[0] and its rank in the grid
 * to totals[1]. The last of all stores the grid's size to totals[2]. Groups
 * extend along x only. */
__gpu_kernel void tally_groups(uint64_t *totals) {
  if (__gpu_thread_id_x() != __gpu_num_threads_x() - 1)
    return;
  olx_atomic_add(&totals[0], 1, OLX_SCOPE_DEVICE);
  olx_atomic_add(&totals[1], olx_grid_thread_rank(), OLX_SCOPE_DEVICE);
  if (olx_grid_thread_rank() == olx_grid_size() - 1)
    totals[2] = olx_grid_size();
}

/* The volatile keeps either call from becoming a loop. */
__attribute__((noinline)) static uint32_t fibonacci(uint32_t index) {
  if (index < 2)
    return index;
  volatile uint32_t sum = fibonacci(index - 1);
  sum = fibonacci(index - 2) + sum;
  return sum;
}

/* out[t] = Fibonacci number t % 9, by recursion, for work-item t of one group.
 */
__gpu_kernel void recursive_fibonacci(uint32_t *out) {
  out[__gpu_thread_id_x()] = fibonacci(__gpu_thread_id_x() % 9);
}

__attribute__((noinline)) static uint32_t descend(uint32_t depth) {
  volatile uint32_t frame[64];
  for (uint32_t word = 0; word < 64; ++word)
    frame[word] = depth;
  return depth == 0 ? 0 : descend(depth - 1) + frame[depth % 64];
}

/* The group's last work-item uses over 256 bytes of stack `depth` times over,
 * and stores 1 + 2 + ... + depth. If `barriers` is set, the other work-items
 * wait for it at a barrier. */
__gpu_kernel void use_stack(uint32_t depth, uint32_t barriers, uint32_t *out) {
  if (barriers)
    __gpu_sync_threads();
  if (__gpu_thread_id_x() == __gpu_num_threads_x() - 1)
    *out = descend(depth);
  if (barriers)
    __gpu_sync_threads();
}

/* The work-item of that rank in the grid traps. */
__gpu_kernel void trap_at(uint64_t rank) {
  if (olx_grid_thread_rank() == rank)
    __builtin_trap();
}

/* Stores 1 to `address`. */
__gpu_kernel void store_at(uint32_t *address) { *address = 1; }

/* Between the first and second of three multi-grid barriers, the work-item of
 * that rank in the multi-grid traps. After the third, each grid's first
 * work-item stores 1 to `finished`. */
__gpu_kernel void trap_between_barriers(uint64_t rank, uint32_t *finished) {
  for (uint32_t round = 0; round < 3; ++round) {
    if (round == 1 && olx_multi_grid_thread_rank() == rank)
      __builtin_trap();
    olx_multi_grid_sync();
  }
  if (olx_grid_thread_rank() == 0)
    *finished = 1;
}
