/* Nothing but the multi-grid barrier. */
#include <gpuintrin.h>
#include <offload/cooperative.h>

__gpu_kernel void multi_grid_sync(void) { olx_multi_grid_sync(); }
