/* Types that need more than the usual alignment or instructions. */
#include <gpuintrin.h>

typedef struct {
  _Alignas(256) uint32_t words[64];
} aligned_t;

/* Each work-item writes its copy's first word, plus its misalignment. */
__gpu_kernel void over_aligned(uint32_t *out, aligned_t value) {
  aligned_t *volatile own = &value;
  __gpu_sync_threads();
  out[__gpu_thread_id_x()] = own->words[0] + (uintptr_t)own % 256;
}
