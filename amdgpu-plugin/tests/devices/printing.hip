// Ordinary HIP, which knows nothing of this runtime.
#include <hip/hip_runtime.h>

#include <cassert>
#include <hip/hip_cooperative_groups.h>

namespace cg = cooperative_groups;

static __device__ int printLine() {
  int Item = blockIdx.x * blockDim.x + threadIdx.x;
  if (Item % 3)
    return printf("item %d has %.2f and %*s|\n", Item, Item / 4.0, 6,
                  Item % 2 ? "odd" : "even");
  return printf(
      "item %d, whose line is longer than one packet holds, has %llx\n", Item,
      1ull << 40);
}

extern "C" __global__ void print() { printLine(); }

extern "C" __global__ void print_with_results(int *Results) {
  Results[blockIdx.x * blockDim.x + threadIdx.x] = printLine();
}

extern "C" __global__ void print_rounds(volatile int *Started, int Rounds) {
  *Started = 1;
  for (int Round = 0; Round < Rounds; ++Round)
    printLine();
}

template <typename Group> __device__ void printAround(const Group &All) {
  if (threadIdx.x % warpSize == 0)
    printf("before\n");
  All.sync();
  if (threadIdx.x % warpSize == 0)
    printf("after\n");
}

extern "C" __global__ void print_around_grid() { printAround(cg::this_grid()); }

extern "C" __global__ void print_around_multi_grid() {
  printAround(cg::this_multi_grid());
}

extern "C" __global__ void require_zero(int Value) { assert(Value == 0); }

// The first work-item fails once all other groups are printing.
extern "C" __global__ void fail_among_printers(unsigned *Printers) {
  if (blockIdx.x == 0) {
    while (atomicAdd(Printers, 0) < gridDim.x - 1)
      ;
    assert(threadIdx.x != 0);
    return;
  }
  printLine();
  if (threadIdx.x == 0)
    atomicAdd(Printers, 1);
  for (;;)
    printLine();
}
