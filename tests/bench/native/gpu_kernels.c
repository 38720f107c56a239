/* The kernels of the gpu group, for all contestants.
 * `cuda-plugin/kernels/ptx.sh sm_70 gpu_kernels.c` prints gpu_kernels.ptx. */
#include "meet.h"
#include <gpuintrin.h>
#include <offload/cooperative.h>

__gpu_kernel void increment(uint32_t *Counter) { ++*Counter; }

__gpu_kernel void meet(uint32_t *Cells, uint32_t Rounds) {
  meetRepeatedly(Cells, Rounds, olx_grid_thread_rank(), olx_grid_size(),
                 olx_grid_sync);
}

__gpu_kernel void meet_grids(uint32_t *Cells, uint32_t Rounds) {
  meetRepeatedly(Cells, Rounds, olx_multi_grid_thread_rank(),
                 olx_multi_grid_size(), olx_multi_grid_sync);
}

/* The least that joins a GPU and a CPU: each raises its flag, in a cell of its
 * own, and waits for the other's. */
__gpu_kernel void exchange(uint32_t *Cells, uint32_t Rounds) {
  for (uint32_t Round = 1; Round <= Rounds; ++Round) {
    __olx_store_system(Cells, Round);
    while (__olx_load_system(Cells + CELL_WORDS) < Round)
      __olx_pause();
  }
}
