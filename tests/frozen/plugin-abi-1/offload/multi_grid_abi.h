/* The state that joins the grids of one multi-device launch.
 *
 * The runtime fills it in, a plugin makes it reachable from its kernels, and
 * <offload/cooperative.h> reads it. It is compiled into users' kernels, so the
 * structures only ever grow at the end. */
#ifndef OFFLOAD_MULTI_GRID_ABI_H
#define OFFLOAD_MULTI_GRID_ABI_H

#include <stdint.h>

/** Bytes between words that different devices write. */
#define OLX_MULTI_GRID_LINE_SIZE 128

/** The first line of the memory that all grids of a launch share.
 *
 * That memory is pinned host memory, aligned to a line and fresh for each
 * launch. Lines after the first start as zeros. */
typedef struct olx_multi_grid_shared_t {
  /** Size of this structure. */
  uint32_t StructSize;
  /** Set to 1 once a grid has failed or will never start. Barriers then stop
   * waiting for other grids, so that the rest can finish. */
  uint32_t Aborted;
} olx_multi_grid_shared_t;

/** One grid's view of its multi-grid. Addresses are those of its device. */
typedef struct olx_multi_grid_t {
  /** Size of this structure. */
  uint32_t StructSize;
  /** Position of this grid in the launch list. */
  uint32_t GridRank;
  /** Number of grids in the launch. */
  uint32_t NumGrids;
  /** Zero. */
  uint32_t Reserved;
  /** Work-items in the grids before this one. */
  uint64_t ThreadsBefore;
  /** Work-items in all grids. */
  uint64_t ThreadsTotal;
  /** Address of the launch's `olx_multi_grid_shared_t`. */
  uint64_t Shared;
  /** Address of `NumGrids` lines. Line i starts with a `uint32_t` that only
   * grid i stores to: the number of multi-grid barriers it has reached,
   * wrapping. Loads and stores suffice, so no bus needs atomics. */
  uint64_t Arrivals;
  /** Address of one line for a vendor's own barrier, such as HIP's. */
  uint64_t VendorLine;
} olx_multi_grid_t;

#endif
