// Ordinary HIP, which knows nothing of this runtime.
#include <hip/hip_runtime.h>

extern "C" __global__ void allocate(unsigned **Blocks, size_t Size) {
  unsigned *Block = Blocks[threadIdx.x] = (unsigned *)malloc(Size);
  if (Block)
    Block[0] = Block[Size / sizeof *Block - 1] = threadIdx.x;
}

// Counts the blocks that still hold what `allocate` wrote.
extern "C" __global__ void release(unsigned **Blocks, size_t Size,
                                   unsigned *Intact) {
  unsigned *Block = Blocks[threadIdx.x];
  if (Block && Block[0] == threadIdx.x &&
      Block[Size / sizeof *Block - 1] == threadIdx.x)
    atomicAdd(Intact, 1);
  free(Block);
}

// Each work-item allocates until it gets null, and chains its blocks.
extern "C" __global__ void exhaust(void **Chains, size_t Size) {
  void *&Chain = Chains[blockIdx.x * blockDim.x + threadIdx.x];
  while (void **Block = (void **)malloc(Size)) {
    *Block = Chain;
    Chain = Block;
  }
}

extern "C" __global__ void release_chains(void **Chains, unsigned *Count) {
  void *&Chain = Chains[blockIdx.x * blockDim.x + threadIdx.x];
  while (void **Block = (void **)Chain) {
    Chain = *Block;
    free(Block);
    atomicAdd(Count, 1);
  }
}
