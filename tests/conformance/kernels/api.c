/* Kernels for the cases that test the API rather than kernels. Each takes an
 * array and a value, and work-item i of a one-dimensional grid writes element
 * i alone. */
#include <gpuintrin.h>
#include <stdint.h>

[[gnu::visibility("protected")]] uint32_t table[64];

static uint32_t index_in_grid(void) {
  return __gpu_block_id(0) * __gpu_num_threads(0) + __gpu_thread_id(0);
}

__gpu_kernel void iota(uint32_t *data, uint32_t first) {
  data[index_in_grid()] = first + index_in_grid();
}

/* Not atomic, so launches that overlap lose counts. */
__gpu_kernel void add(uint32_t *data, uint32_t value) {
  data[index_in_grid()] += value;
}

__gpu_kernel void add_table(uint32_t *data, uint32_t value) {
  data[index_in_grid()] = table[index_in_grid() % 64] + value;
}

/* Slow: no compiler can shorten the chain. */
__gpu_kernel void churn(uint32_t *data, uint32_t rounds) {
  uint32_t x = data[index_in_grid()];
  for (uint32_t round = 0; round < rounds; ++round)
    x = (x ^ (x >> 7)) * 69069 + 1;
  data[index_in_grid()] = x;
}
