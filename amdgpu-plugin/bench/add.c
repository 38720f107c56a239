/* Like most kernels it reads its group's size, and so has hidden arguments. */
#include <gpuintrin.h>

__gpu_kernel void add(uint32_t *Sum, uint32_t Step, uint32_t Factor) {
  *Sum += Step * Factor * __gpu_num_threads(0);
}
