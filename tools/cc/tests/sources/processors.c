/* One image with kernels for different processors. */
#include <gpuintrin.h>

__attribute__((target("sse4.2"))) __gpu_kernel void newer(uint32_t *out) {
  out[__gpu_thread_id_x()] = 1;
}

__gpu_kernel void older(uint32_t *out) {
  out[__gpu_thread_id_x()] = __gpu_num_threads_x() + __gpu_thread_id_x();
}
