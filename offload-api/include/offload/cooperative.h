/* Positions and barriers of a work-item's block, grid and multi-grid, for C and
 * C++ kernels on every back end. A block is what the host API calls a group.
 *
 * Ranks count x fastest, then y, then z; they run grid by grid, and within a
 * grid block by block. Every work-item of a block, grid or multi-grid must call
 * its barrier the same number of times. */
#ifndef OFFLOAD_COOPERATIVE_H
#define OFFLOAD_COOPERATIVE_H

#include <stdbool.h>
#include <stdint.h>

#include "detail/multi_grid_barrier.h"
#include "detail/target.h"

/** This work-item's index in its block along `Dim`: 0, 1 or 2 for x, y or z. */
OLX_DEVICE_INLINE uint32_t olx_thread_id(int Dim) {
  return __olx_thread_id(Dim);
}

/** Work-items in a block along `Dim`. */
OLX_DEVICE_INLINE uint32_t olx_num_threads(int Dim) {
  return __olx_num_threads(Dim);
}

/** This block's index in its grid along `Dim`. */
OLX_DEVICE_INLINE uint32_t olx_block_id(int Dim) { return __olx_block_id(Dim); }

/** Blocks in the grid along `Dim`. */
OLX_DEVICE_INLINE uint32_t olx_num_blocks(int Dim) {
  return __olx_num_blocks(Dim);
}

/** Work-items in a block. */
OLX_DEVICE_INLINE uint32_t olx_block_size(void) {
  return olx_num_threads(0) * olx_num_threads(1) * olx_num_threads(2);
}

/** This work-item's rank in its block. */
OLX_DEVICE_INLINE uint32_t olx_block_thread_rank(void) {
  const uint32_t Row = olx_thread_id(2) * olx_num_threads(1) + olx_thread_id(1);
  return Row * olx_num_threads(0) + olx_thread_id(0);
}

/** Waits for the block's work-items, and makes their writes visible to it. */
OLX_DEVICE_INLINE void olx_block_sync(void) { __olx_sync_threads(); }

/** Blocks in the grid. */
OLX_DEVICE_INLINE uint64_t olx_grid_num_blocks(void) {
  return (uint64_t)olx_num_blocks(0) * olx_num_blocks(1) * olx_num_blocks(2);
}

/** This block's rank in its grid. */
OLX_DEVICE_INLINE uint64_t olx_grid_block_rank(void) {
  const uint64_t Row =
      (uint64_t)olx_block_id(2) * olx_num_blocks(1) + olx_block_id(1);
  return Row * olx_num_blocks(0) + olx_block_id(0);
}

/** Work-items in the grid. */
OLX_DEVICE_INLINE uint64_t olx_grid_size(void) {
  return olx_grid_num_blocks() * olx_block_size();
}

/** This work-item's rank in its grid. */
OLX_DEVICE_INLINE uint64_t olx_grid_thread_rank(void) {
  return olx_grid_block_rank() * olx_block_size() + olx_block_thread_rank();
}

/** Whether the launch is cooperative, as a multi-device launch also is. */
OLX_DEVICE_INLINE bool olx_grid_is_valid(void) {
  return __olx_grid_is_cooperative() != 0;
}

/** Waits for the grid's work-items, and makes their writes visible to it. Traps
 * in a launch of several blocks that is not cooperative. */
OLX_DEVICE_INLINE void olx_grid_sync(void) { __olx_grid_sync(); }

/** Whether this is a multi-device launch. In any other, the functions below
 * treat the grid as the only one of its multi-grid. */
OLX_DEVICE_INLINE bool olx_multi_grid_is_valid(void) {
  return !!__olx_multi_grid();
}

/** Grids in the launch. */
OLX_DEVICE_INLINE uint32_t olx_multi_grid_num_grids(void) {
  const olx_multi_grid_t *Grid = __olx_multi_grid();
  return Grid ? Grid->NumGrids : 1;
}

/** This grid's position in the launch list. */
OLX_DEVICE_INLINE uint32_t olx_multi_grid_grid_rank(void) {
  const olx_multi_grid_t *Grid = __olx_multi_grid();
  return Grid ? Grid->GridRank : 0;
}

/** Work-items in all grids. */
OLX_DEVICE_INLINE uint64_t olx_multi_grid_size(void) {
  const olx_multi_grid_t *Grid = __olx_multi_grid();
  return Grid ? Grid->ThreadsTotal : olx_grid_size();
}

/** This work-item's rank among those of all grids. */
OLX_DEVICE_INLINE uint64_t olx_multi_grid_thread_rank(void) {
  const olx_multi_grid_t *Grid = __olx_multi_grid();
  return (Grid ? Grid->ThreadsBefore : 0) + olx_grid_thread_rank();
}

/** Waits for the work-items of all grids, and makes their writes to memory that
 * they share visible to all of them. Once another grid has failed, it waits for
 * this grid alone. */
OLX_DEVICE_INLINE void olx_multi_grid_sync(void) {
  if (olx_multi_grid_num_grids() > 1) {
    const bool Leads = olx_grid_block_rank() == 0;
    /* Read here because the word is written between the two grid barriers. */
    const uint32_t Round = Leads ? *__olx_multi_grid_round() + 1 : 0;
    olx_grid_sync();
    if (Leads)
      __olx_meet_grids(__olx_multi_grid(), Round, olx_block_thread_rank(),
                       olx_block_size());
  }
  olx_grid_sync();
}

#ifdef __cplusplus
#include "detail/groups.h"
#endif

#endif
