// HIP has no working syntax for constructors, so constructors.c calls these.
#include <hip/hip_runtime.h>

static __device__ int *Block;

extern "C" __device__ void construct() {
  Block = new int(1);
  printf("constructed %d\n", *Block);
}

extern "C" __device__ void destroy() {
  printf("destroyed %d\n", *Block);
  delete Block;
}

extern "C" __global__ void add(int Value) { *Block += Value; }
