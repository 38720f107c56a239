/* One source for every device. */
#include <gpuintrin.h>
#include <stdio.h>

__gpu_kernel void squares(__gpu_global uint32_t *out) {
  uint32_t item = __gpu_thread_id_x();
  __gpu_sync_threads();
  out[item] = item * item; /* The breakpoint. */
#ifndef __AMDGPU__
  printf("item %u has %.1f\n", item, item / 2.0);
#endif
}
