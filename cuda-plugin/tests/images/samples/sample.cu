// The source of the fat binaries here. Tests have no CUDA toolkit, so they are
// committed; nvcc 13.0 made them, with -I offload-api/include -fatbin
// -Xfatbin -compress-all and:
//   zstd.fatbin  -gencode arch=compute_80,code=[sm_80,compute_80]
//                -gencode arch=compute_90,code=sm_90
//   lz4.fatbin   -gencode arch=compute_90a,code=sm_90a --compress-mode=speed
#include <cooperative_groups.h>
#include <offload/cooperative.h>

__device__ unsigned arrivals;
__constant__ unsigned rounds = 10;

// Uses CUDA's grid barrier and ours in turn, and gives 10 for each work-item.
extern "C" __global__ void count(unsigned *Total) {
  for (unsigned Round = 0; Round < rounds; ++Round) {
    cooperative_groups::this_grid().sync();
    atomicAdd(&arrivals, 1);
    olx_grid_sync();
  }
  if (olx_grid_thread_rank() == 0)
    *Total = arrivals;
}
