/* Reverses an array in place. No work-item may write until all have read, which
 * takes a barrier across the whole grid. */
#include <gpuintrin.h>
#include <offload/cooperative.h>

__gpu_kernel void reverse(uint32_t *Values) {
  const uint64_t Rank = olx_grid_thread_rank();
  const uint32_t Value = Values[Rank];
  olx_grid_sync();
  Values[olx_grid_size() - 1 - Rank] = Value;
}
