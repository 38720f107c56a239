#include <gpuintrin.h>
#include <offload/cooperative.h>

extern "C" __gpu_kernel void saxpy(float A, const float *X, float *Y) {
  const uint64_t I = olx_grid_thread_rank();
  Y[I] += A * X[I];
}
