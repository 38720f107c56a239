// Ordinary HIP, which knows nothing of this runtime.
#include <hip/hip_runtime.h>

#include <hip/hip_cooperative_groups.h>

namespace cg = cooperative_groups;

// In each round every work-item takes the value of the one opposite, plus 1.
template <typename Group>
__device__ void mirror(const Group &All, unsigned *Cells, unsigned Rounds) {
  unsigned Rank = All.thread_rank(), Value = Rank;
  for (unsigned Round = 0; Round < Rounds; ++Round) {
    Cells[Rank] = Value + 1;
    All.sync();
    Value = Cells[All.size() - 1 - Rank];
    All.sync();
  }
  Cells[Rank] = All.is_valid() ? Value : 0;
}

extern "C" __global__ void grid(unsigned *Cells, unsigned Rounds) {
  mirror(cg::this_grid(), Cells, Rounds);
}

extern "C" __global__ void multi_grid(unsigned *Cells, unsigned Rounds,
                                      unsigned *Ranks) {
  cg::multi_grid_group All = cg::this_multi_grid();
  Ranks[All.grid_rank()] = All.num_grids();
  mirror(All, Cells, Rounds);
}
