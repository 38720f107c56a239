/* Accesses that an optimizer could wrongly reorder, for a group of 64. */
#include <gpuintrin.h>
#include <stddef.h>

#define T __gpu_thread_id_x()

[[clang::loader_uninitialized]] static __gpu_local uint32_t cells[64];

/* Each reads its own store, between two accesses to neighbouring words. */
__gpu_kernel void between_stores(uint32_t *out, uint32_t zero) {
  size_t item = T;
  uint32_t *pairs = out + 64;
  pairs[2 * item] = item;
  out[item] = (pairs + zero)[2 * item];
  pairs[2 * item + 1] = 1;
}

__gpu_kernel void between_loads(uint32_t *out, uint32_t zero) {
  size_t item = T;
  uint32_t *pairs = out + 64, *same = pairs + zero;
  pairs[2 * item + 1] = same[2 * item] + item;
  out[item] = same[2 * item + 1];
}

__gpu_kernel void in_private_pair(uint32_t *out, uint32_t zero) {
  uint32_t pair[2] = {99, 99};
  __gpu_sync_threads();
  pair[0] = out[T] + T;
  pair[1] = pair[zero];
  __gpu_sync_threads();
  out[T] = pair[1 - zero];
}

__gpu_kernel void as_another_type(uint32_t *out, uint32_t index) {
  cells[T] = 1;
  __gpu_sync_threads();
  uint32_t before = cells[index];
  __gpu_sync_threads();
  ((__gpu_local float *)cells)[T] = 2.0f;
  __gpu_sync_threads();
  out[T] = before + cells[index];
}
