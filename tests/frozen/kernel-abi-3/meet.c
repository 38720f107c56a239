/* For an ordinary launch of groups of one. Each counts itself in values[0],
 * waits for all the others, and stores their number after it, at its own id. */
#include <gpuintrin.h>
#include <offload/atomic.h>

__gpu_kernel void meet(uint32_t *values) {
  uint32_t seen = olx_atomic_add(values, 1u, OLX_SCOPE_DEVICE) + 1;
  while (seen < __gpu_num_blocks_x()) {
    olx_spin_pause();
    seen = olx_atomic_load(values, OLX_SCOPE_DEVICE);
  }
  values[1 + __gpu_block_id_x()] = seen;
}
