// CUDA's language: launches, arguments, variables and the C++ of kernels.
#include "check.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <vector>

static_assert(alignof(float2) == 8 && alignof(float3) == 4 &&
                  alignof(char4) == 4 && alignof(double4) == 16,
              "");

__global__ void __launch_bounds__(64, 2) positions(unsigned *seen) {
  const dim3 block = blockDim;
  const uint3 thread = threadIdx;
  CHECK(block.x == 4 && block.y == 3 && block.z == 2 && warpSize == 32);
  CHECK(gridDim.x == 2 && gridDim.y == 5 && gridDim.z == 3);
  const unsigned group = (blockIdx.z * 5 + blockIdx.y) * 2 + blockIdx.x;
  ++seen[group * 24 + (thread.z * 3 + thread.y) * 4 + thread.x];
}

struct Empty {};
struct Mixed {
  char tag;
  double weight;
  short counts[3];
};

namespace {
__global__ void arguments(Empty, bool yes, Mixed mixed, char small, float4 wide,
                          long long large) {
  CHECK(yes && small == -3 && large == 1ll << 40 && wide.w == 4);
  mixed.counts[threadIdx.x] += threadIdx.x;
  CHECK(mixed.tag == 'm' && mixed.weight == 2.5);
  CHECK(mixed.counts[0] + mixed.counts[1] + mixed.counts[2] == 6 + threadIdx.x);
}
} // namespace

__constant__ float weights[4] = {1, 2, 3, 4};
__device__ int counter = 10;
__managed__ int shared_with_host = 7;

static __global__ void variables() {
  __shared__ int fixed[64];
  extern __shared__ int dynamic[];
  fixed[threadIdx.x] = threadIdx.x;
  dynamic[threadIdx.x] = 100 * threadIdx.x;
  __syncthreads();
  const int other = 63 - threadIdx.x;
  CHECK(fixed[other] + dynamic[other] == 101 * other);
  CHECK(__isShared(fixed) && __isGlobal(&counter));
  CHECK(weights[0] == 1 && weights[2] == 30 && __ldg(&counter) >= 10);
  CHECK(__syncthreads_count(threadIdx.x % 4 == 0) == 16);
  CHECK(__syncthreads_or(threadIdx.x == 9) && !__syncthreads_and(other));
  if (threadIdx.x == 0)
    shared_with_host *= 6;
}

template <class Function> __global__ void each(int count, Function function) {
  for (int i = threadIdx.x; i < count; i += blockDim.x)
    function(i);
}

struct Shape {
  __device__ virtual int corners() const = 0;
  __device__ virtual ~Shape() {}
};

template <int Count> struct Polygon : Shape {
  __device__ int corners() const override { return Count; }
};

__device__ __noinline__ int count_corners(const Shape &shape) {
  return shape.corners();
}

__global__ void objects() {
  Shape *shape = new Polygon<5>;
  CHECK(count_corners(*shape) + count_corners(Polygon<3>()) == 8);
  delete shape;
  int *numbers = (int *)malloc(8 * sizeof(int));
  memset(numbers, 1, 8 * sizeof(int));
  CHECK(numbers[opaque(7)] == 0x01010101);
  free(numbers);
  assert(threadIdx.x < 4);
}

// A program's own version of a function that we have too.
__device__ float atomicMax(float *, float) { return 42; }

__host__ __device__ int side() {
#ifdef __CUDA_ARCH__
  return 1;
#else
  return 0;
#endif
}

__global__ void leniency(int count) {
  float unused = 0;
  const unsigned narrowed[] = {count};
  CHECK(atomicMax(&unused, 1.f) == 42 && side() == 1 && narrowed[0] == 3);
  CHECK(min(threadIdx.x, -1) == threadIdx.x && max(2.5f, 1.0) == 2.5);
  CHECK(std::max(count, 4) == 4 && abs(-count) == 3 && std::abs(-2.5f) == 2.5f);
}

__global__ void greet(double value) {
  printf("printf: %u %.1f %s\n", threadIdx.x, value, "ok");
}

template <int Size, int Alignment> __device__ void move_around(char *room) {
  char *bytes = (char *)__builtin_assume_aligned(room, Alignment);
  for (int i = 0; i < 720; ++i)
    bytes[i] = opaque(i);
  memcpy(bytes + 352, bytes, Size);
  memmove(bytes + 368, bytes + 352, Size);
  memset(bytes, 0xab, Size);
  bytes = opaque(bytes);
  for (int i = 0; i < Size; ++i)
    CHECK(bytes[i] == char(0xab) && bytes[368 + i] == char(i));
  CHECK(bytes[Size] == char(Size) && bytes[368 + Size] == char(368 + Size));
}

__global__ void copies(char *room) {
  move_around<31, 16>(room);
  move_around<128, 16>(room);
  move_around<333, 16>(room);
  move_around<30, 4>(room + 4);
  move_around<7, 1>(room + 1);
}

int main() {
  unsigned *cells;
  cudaMallocManaged(&cells, 720 * sizeof *cells);
  cudaMemset(cells, 0, 720 * sizeof *cells);
  RUN("positions", positions<<<dim3(2, 5, 3), dim3(4, 3, 2)>>>(cells));
  REQUIRE(std::count(cells, cells + 720, 1u) == 720);

  RUN("arguments", arguments<<<1, 3>>>({}, true, {'m', 2.5, {1, 2, 3}}, -3,
                                       make_float4(1, 2, 3, 4), 1ll << 40));

  const float thirty = 30;
  cudaMemcpyToSymbol(weights, &thirty, sizeof thirty, 2 * sizeof(float));
  RUN("variables", variables<<<1, 64, 64 * sizeof(int)>>>());
  REQUIRE(shared_with_host == 42);

  const int factor = 3;
  auto scale = [=] __device__(int i) { cells[i] = factor * i; };
  RUN("lambda", each<<<1, 32>>>(720, scale));
  REQUIRE(cells[719] == 3 * 719);

  RUN("copies", copies<<<1, 1>>>((char *)cells));
  RUN("objects", objects<<<1, 4>>>());
  RUN("leniency", leniency<<<1, 2>>>(3));
  REQUIRE(side() == 0 && max(1, 2) == 2 && rsqrtf(4) == 0.5f);
  greet<<<1, 1>>>(1.5);
  return cudaDeviceSynchronize();
}
