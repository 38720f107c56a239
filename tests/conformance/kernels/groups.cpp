// The getters and barriers of <offload/cooperative.h>, and kernels that finish
// only if all their groups are resident together.
#include <gpuintrin.h>
#include <offload/atomic.h>
#include <offload/cooperative.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))

// How a kernel reaches a getter or barrier.
enum way : uint32_t { CFunction, Member, BaseMember, FreeFunction };

// Which group a barrier is for.
enum level : uint32_t { Block, Grid, MultiGrid };

struct view {
  uint32_t size, thread_rank, is_valid;
};

struct report {
  view block, grid, multi_grid;
  uint32_t num_grids, grid_rank;
};

INLINE view make_view(uint64_t size, uint64_t rank, bool is_valid) {
  return {uint32_t(size), uint32_t(rank), is_valid};
}

template <class Group> INLINE view view_of(Group group, way how) {
  if (how == Member)
    return make_view(group.size(), group.thread_rank(), group.is_valid());
  if (how == FreeFunction)
    return make_view(size(group), thread_rank(group), is_valid(group));
  const olx::thread_group base = group;
  return make_view(base.size(), base.thread_rank(), base.is_valid());
}

// The work-item's rank in its grid, without the header under test.
INLINE uint32_t position() {
  uint32_t rank = 0;
  for (int dim = 2; dim >= 0; --dim)
    rank = rank * __gpu_num_blocks(dim) + __gpu_block_id(dim);
  for (int dim = 2; dim >= 0; --dim)
    rank = rank * __gpu_num_threads(dim) + __gpu_thread_id(dim);
  return rank;
}

// Each work-item stores what the getters tell it, at its rank in the grid.
extern "C" __gpu_kernel void report_groups(way how, report *reports) {
  report &own = reports[position()];
  if (how == CFunction) {
    own.block = make_view(olx_block_size(), olx_block_thread_rank(), true);
    own.grid =
        make_view(olx_grid_size(), olx_grid_thread_rank(), olx_grid_is_valid());
    own.multi_grid =
        make_view(olx_multi_grid_size(), olx_multi_grid_thread_rank(),
                  olx_multi_grid_is_valid());
    own.num_grids = olx_multi_grid_num_grids();
    own.grid_rank = olx_multi_grid_grid_rank();
    return;
  }
  own.block = view_of(olx::this_thread_block(), how);
  own.grid = view_of(olx::this_grid(), how);
  own.multi_grid = view_of(olx::this_multi_grid(), how);
  own.num_grids = olx::this_multi_grid().num_grids();
  own.grid_rank = olx::this_multi_grid().grid_rank();
}

template <class Group> INLINE void sync_group(Group group, way how) {
  if (how == Member)
    group.sync();
  else if (how == FreeFunction)
    sync(group);
  else
    olx::thread_group(group).sync();
}

INLINE void barrier(level which, way how) {
  if (which == Block)
    how == CFunction ? olx_block_sync()
                     : sync_group(olx::this_thread_block(), how);
  else if (which == Grid)
    how == CFunction ? olx_grid_sync() : sync_group(olx::this_grid(), how);
  else
    how == CFunction ? olx_multi_grid_sync()
                     : sync_group(olx::this_multi_grid(), how);
}

// Takes long enough for anyone whom no barrier holds to run ahead.
INLINE void linger(const uint32_t *word) {
  for (int turn = 0; turn < 24; ++turn) {
    olx_atomic_load(word, OLX_SCOPE_DEVICE);
    olx_spin_pause();
  }
}

// In each round, the last work-item of each block draws a ticket from
// counters[0], stores it to tickets[round * blocks + block], and counts itself
// in counters[1 + round]; then comes a barrier. The last block first waits for
// the others to draw, and lingers. The counters start as zeros.
extern "C" __gpu_kernel void draw_tickets(level which, way how, uint32_t rounds,
                                          uint32_t *counters,
                                          uint32_t *tickets) {
  const uint32_t blocks = olx_grid_num_blocks(), block = olx_grid_block_rank();
  for (uint32_t round = 0; round < rounds; ++round) {
    if (olx_block_thread_rank() == olx_block_size() - 1) {
      uint32_t *drawn = &counters[1 + round];
      if (block == blocks - 1) {
        while (olx_atomic_load(drawn, OLX_SCOPE_DEVICE) < blocks - 1)
          olx_spin_pause();
        linger(drawn);
      }
      olx_atomic_fence(OLX_SCOPE_DEVICE);
      tickets[round * blocks + block] =
          olx_atomic_add(&counters[0], 1u, OLX_SCOPE_DEVICE);
      olx_atomic_fence(OLX_SCOPE_DEVICE);
      olx_atomic_add(drawn, 1u, OLX_SCOPE_DEVICE);
    }
    barrier(which, how);
  }
}

// There is a cell for each grid. In even rounds a grid's last work-item adds 2
// to its own, and in odd rounds it doubles the next grid's; then comes a
// multi-grid barrier. The grids take turns to linger first.
extern "C" __gpu_kernel void add_and_double(way how, uint32_t rounds,
                                            uint32_t *cells) {
  const uint32_t grids = olx_multi_grid_num_grids(),
                 own = olx_multi_grid_grid_rank();
  for (uint32_t round = 0; round < rounds; ++round) {
    if (olx_grid_thread_rank() == olx_grid_size() - 1) {
      if (round / 2 % grids == own)
        linger(cells);
      if (round % 2 == 0)
        cells[own] += 2;
      else
        cells[(own + 1) % grids] *= 2;
    }
    barrier(MultiGrid, how);
  }
}

// Passes values round a group through ordinary loads and stores. A group of n
// work-items has two rows of n cells; blocks have theirs one after another. In
// round r, the work-item of rank k sets cell k of row (r + 1) % 2 to one more
// than cell (k + n / 2 + 1) % n of the other row; then comes a barrier.
extern "C" __gpu_kernel void pass_values(level which, way how, uint32_t rounds,
                                         uint32_t *cells) {
  uint32_t count = olx_multi_grid_size(), rank = olx_multi_grid_thread_rank();
  if (which == Block) {
    count = olx_block_size();
    rank = olx_block_thread_rank();
    cells += olx_grid_block_rank() * 2 * count;
  }
  const uint32_t source = (rank + count / 2 + 1) % count;
  for (uint32_t round = 0; round < rounds; ++round) {
    cells[(round + 1) % 2 * count + rank] =
        cells[round % 2 * count + source] + 1;
    barrier(which, how);
  }
}

// Counts the block in `*arrived` and waits for all the others, with no help
// from the runtime: no grid barrier and no pause. The whole block stays.
INLINE void meet(uint32_t *arrived) {
  if (olx_block_thread_rank() == 0) {
    olx_atomic_add(arrived, 1u, OLX_SCOPE_DEVICE);
    while (olx_atomic_load(arrived, OLX_SCOPE_DEVICE) < olx_grid_num_blocks()) {
    }
  }
  olx_block_sync();
}

// Meets the other blocks at `*arrived`, which starts as 0. Then each block's
// last work-item stores the count that it sees to seen[block].
extern "C" __gpu_kernel void spin_on_counter(uint32_t *arrived,
                                             uint32_t *seen) {
  meet(arrived);
  if (olx_block_thread_rank() == olx_block_size() - 1)
    seen[olx_grid_block_rank()] = olx_atomic_load(arrived, OLX_SCOPE_DEVICE);
}

// The same, with so many values held across the wait that registers limit the
// number of resident groups. `zeros` is 96 words of 0.
extern "C" __gpu_kernel void
spin_holding_registers(uint32_t *arrived, uint32_t *seen,
                       const volatile uint32_t *zeros) {
  constexpr int Count = 96;
  uint32_t held[Count];
#pragma unroll
  for (int index = 0; index < Count; ++index)
    held[index] = zeros[index];
  meet(arrived);
  if (olx_block_thread_rank() != olx_block_size() - 1)
    return;
  // Each step needs the one before, so none can be done ahead of the wait.
  uint32_t count = olx_atomic_load(arrived, OLX_SCOPE_DEVICE);
#pragma unroll
  for (int index = 0; index < Count; ++index)
    count += count & held[index];
  seen[olx_grid_block_rank()] = count;
}

struct latch {
  uint32_t started, released, grids;
};

// The grid's first work-item sets `started` to 1 and waits for the CPU to set
// `released`. Then it sets `grids` to their number in a multi-device launch,
// and to 0 in any other. The latch is in host memory.
extern "C" __gpu_kernel void wait_at_latch(latch *state) {
  if (olx_grid_thread_rank() != 0)
    return;
  olx_atomic_store(&state->started, 1u, OLX_SCOPE_SYSTEM);
  while (!olx_atomic_load(&state->released, OLX_SCOPE_SYSTEM))
    olx_spin_pause();
  olx_atomic_fence(OLX_SCOPE_SYSTEM);
  state->grids = olx_multi_grid_is_valid() ? olx_multi_grid_num_grids() : 0;
}
