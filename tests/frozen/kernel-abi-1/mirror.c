/* For groups of 64, with 64 words of dynamic shared memory. With r a
 * work-item's rank among the n of its multi-grid:
 *   values[n - 1 - r] = old values[r ^ 62] + added + bias. */
#ifdef __OLX_CC__
#include <gpuintrin.h>
#include <offload/cooperative.h>

[[clang::loader_uninitialized]] static __gpu_local uint32_t first[64];
extern __gpu_local uint32_t second[];
#define MIRROR __gpu_kernel void mirror(uint8_t added, uint32_t *values)
#else
#include <offload/host_kernel.h>

OLX_SHARED uint32_t first[64];
#define second ((uint32_t *)olx_dynamic_shared())
#define MIRROR OLX_KERNEL(mirror, (uint8_t, added), (uint32_t *, values))
#endif

[[gnu::visibility("default")]] uint32_t bias = 1000;

MIRROR {
  const uint32_t item = olx_block_thread_rank();
  const uint64_t rank = olx_multi_grid_thread_rank();
  first[item] = values[rank];
  olx_block_sync();
  second[item] = first[item ^ 63];
  olx_multi_grid_sync();
  values[olx_multi_grid_size() - 1 - rank] = second[item ^ 1] + added + bias;
}
