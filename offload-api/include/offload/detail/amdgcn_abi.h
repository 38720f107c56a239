/* How a kernel on an AMD GPU finds the state of its cooperative launch.
 *
 * The hidden argument `hidden_multigrid_sync_arg` points to an
 * `olx_amdgcn_launch_t`, and is null in an ordinary launch. The state is set up
 * afresh before each launch. It is compiled into users' kernels, so it only
 * ever grows at the end. */
#ifndef OFFLOAD_DETAIL_AMDGCN_ABI_H
#define OFFLOAD_DETAIL_AMDGCN_ABI_H

#include <stdint.h>

/** Where the pointer lies among the hidden arguments of code objects v5 and v6.
 * The runtime stores it there for v4 too. */
#define OLX_AMDGCN_LAUNCH_ARGUMENT_OFFSET 88

/** The 48 bytes that ROCm's device libraries read. Their layout is ROCm's. */
typedef struct olx_amdgcn_hip_sync_t {
  /** Address of the counter that all grids share; 0 for a single grid. */
  uint64_t MultiGridCounter;
  /** Position of this grid in the launch list. */
  uint32_t GridRank;
  /** Number of grids; 0 for a single grid. */
  uint32_t NumGrids;
  /** Work-items in the grids before this one. */
  uint64_t ThreadsBefore;
  /** Work-items in all grids. */
  uint64_t ThreadsTotal;
  /** The counter of this grid's barrier, and a spare word. */
  uint32_t GridCounter[2];
  /** Groups in this grid. */
  uint32_t NumGroups;
  /** Zero. */
  uint32_t Padding;
} olx_amdgcn_hip_sync_t;

/** The state of one grid. */
typedef struct olx_amdgcn_launch_t {
  /** First, because kernels compiled as HIP expect it there. */
  olx_amdgcn_hip_sync_t Hip;
  /** Size of this structure. */
  uint32_t StructSize;
  /** A word for the multi-grid barrier's own use; starts as 0. */
  uint32_t MultiGridRound;
  /** Address of the grid's `olx_multi_grid_t`, or 0. */
  uint64_t MultiGrid;
  /** Zeros, which give the counter a cache line of its own. */
  uint32_t Reserved[16];
  /** Arrivals at the grid barrier; the top bit flips when all are there. */
  uint32_t Barrier;
  /** Zero. */
  uint32_t Padding;
} olx_amdgcn_launch_t;

#endif
