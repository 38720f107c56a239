/* `restrict` in functions that reach a barrier by way of a pointer. */
#include <gpuintrin.h>

extern __gpu_local uint32_t cell[];

static void read_twice(uint32_t *out, uint32_t *restrict shared) {
  if (__gpu_thread_id_x() == 0)
    *shared = 1;
  __gpu_sync_threads();
  uint32_t before = *shared;
  __gpu_sync_threads();
  if (__gpu_thread_id_x() == __gpu_num_threads_x() - 1)
    *shared = 2;
  __gpu_sync_threads();
  out[__gpu_thread_id_x()] = 10 * before + *shared;
}

__gpu_kernel void called_through_pointer(uint32_t *out) {
  void (*body)(uint32_t *, uint32_t *) = read_twice;
  body(out, (uint32_t *)cell);
}

static uint32_t change_across(uint32_t *restrict shared, void (*step)(void)) {
  uint32_t before = *shared;
  step();
  return 10 * before + *shared;
}

static void increment(void) {
  __gpu_sync_threads();
  if (__gpu_thread_id_x() == 0)
    ++*cell;
  __gpu_sync_threads();
}

__gpu_kernel void calls_through_pointer(uint32_t *out) {
  if (__gpu_thread_id_x() == 0)
    *cell = 1;
  __gpu_sync_threads();
  out[__gpu_thread_id_x()] = change_across((uint32_t *)cell, increment);
}
