// Tiles of several warps.
#include "check.h"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

// Joining two runs works only in the right order.
struct Run {
  int first, last;
  bool is_whole;
};

__device__ Run join(Run a, Run b) {
  return {a.first, b.last, a.is_whole && b.is_whole && a.last + 1 == b.first};
}

template <int Size> __global__ void collectives() {
  __shared__ cg::block_tile_memory<> memory;
  const cg::thread_block block = cg::this_thread_block(memory);
  const cg::thread_block_tile<Size> tile = cg::tiled_partition<Size>(block);
  const int id = block.thread_rank(), rank = id % Size, first = id - rank;
  CHECK(tile.size() == Size && tile.thread_rank() == rank);
  CHECK(tile.meta_group_rank() == id / Size);
  CHECK(tile.meta_group_size() == block.size() / Size);
  CHECK(tile.any(id == 40) == (first == 0));
  CHECK(tile.all(id != 40) == (first != 0));
  CHECK(tile.shfl(id + .5, 3) == first + 3.5);
  CHECK(tile.shfl(id, Size - 2) == first + Size - 2);
  CHECK(cg::reduce(tile, rank, cg::plus<int>()) == Size * (Size - 1) / 2);
  CHECK(cg::reduce(tile, 1. * id, cg::less<double>()) == first);
  const Run run = cg::inclusive_scan(tile, Run{id, id, true}, join);
  CHECK(run.first == first && run.last == id && run.is_whole);
  CHECK(cg::exclusive_scan(tile, rank) == rank * (rank - 1) / 2);
  CHECK(cg::invoke_one_broadcast(tile, [=] { return id; }) == first);
}

__device__ __noinline__ int rotate(const cg::thread_group &group, int *values,
                                   int value) {
  values[group.thread_rank()] = value;
  group.sync();
  value = values[(group.thread_rank() + 33) % group.size()];
  group.sync();
  return value;
}

// Each tile passes a different number of barriers.
__global__ void independence() {
  __shared__ int values[4][64];
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  const int rounds = 3 * tile.meta_group_rank();
  int value = tile.thread_rank();
  for (int round = 0; round < rounds; ++round)
    value = rotate(tile, values[tile.meta_group_rank()], value);
  CHECK(value == (tile.thread_rank() + 33 * rounds) % 64);
}

__global__ void nesting() {
  const unsigned id = threadIdx.x;
  for (int round = 0; round < 3; ++round) {
    const auto half = cg::tiled_partition<128>(cg::this_thread_block());
    CHECK(cg::reduce(half, id, cg::greater<unsigned>()) == (id | 127));
    if (half.meta_group_rank() == round % 2) {
      const auto quarter = cg::tiled_partition<64>(half);
      CHECK(quarter.meta_group_size() == 2);
      CHECK(quarter.meta_group_rank() == id / 64 % 2);
      CHECK(cg::reduce(quarter, id, cg::greater<unsigned>()) == (id | 63));
      CHECK(cg::tiled_partition<16>(quarter).shfl(id, 15) == (id | 15));
      CHECK(cg::tiled_partition(quarter, 8).meta_group_rank() == id % 64 / 8);
    }
  }
}

int main() {
  RUN("64", collectives<64><<<2, dim3(16, 4, 3)>>>());
  RUN("256", collectives<256><<<2, 512>>>());
  RUN("1024", collectives<1024><<<1, 1024>>>());
  RUN("independence", independence<<<2, 256>>>());
  RUN("nesting", nesting<<<2, 256>>>());
}
