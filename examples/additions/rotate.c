#include <gpuintrin.h>
#include <offload/cooperative.h>

/* Moves each value to the next work-item's place, across all devices. None may
 * write until all have read. */
__gpu_kernel void rotate(uint32_t *Values) {
  const uint64_t Rank = olx_multi_grid_thread_rank();
  const uint32_t Value = Values[Rank];
  olx_multi_grid_sync();
  Values[(Rank + 1) % olx_multi_grid_size()] = Value;
}

__gpu_kernel void increment(uint32_t *Values) {
  ++Values[olx_grid_thread_rank()];
}
