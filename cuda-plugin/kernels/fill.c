/* The built-in fill kernels. `ptx.sh sm_50 fill.c` prints fill.ptx.
 *
 * The host picks `stride` so that this many 16-byte words hold a whole number
 * of patterns. Each work-item then stores one and the same word throughout, so
 * neither the pattern's length nor the alignment shows in the inner loop. */
#include <gpuintrin.h>
#include <stdint.h>

typedef uint8_t word_t __attribute__((vector_size(16)));

typedef struct {
  uint8_t bytes[2048];
} pattern_t;

static inline __attribute__((always_inline)) void
fill(uint8_t *start, uint64_t size, const uint8_t *pattern, uint32_t period,
     uint32_t stride) {
  uint32_t item = __gpu_block_id_x() * __gpu_num_threads_x();
  item += __gpu_thread_id_x();

  // Whole words begin at a 128-byte line, so that no warp splits one.
  uint32_t head = -(uintptr_t)start % 128;
  if (head > size)
    head = size;
  uint64_t words = (size - head) / sizeof(word_t);
  uint64_t tail = head + words * sizeof(word_t);
  if (item < head)
    start[item] = pattern[item % period];
  if (item < size - tail)
    start[tail + item] = pattern[(tail + item) % period];
  if (item >= stride || item >= words)
    return;

  word_t word;
  uint32_t phase = (head + item * (uint32_t)sizeof(word_t)) % period;
#pragma unroll
  for (unsigned byte = 0; byte < sizeof(word_t); ++byte) {
    word[byte] = pattern[phase];
    phase = phase + 1 == period ? 0 : phase + 1;
  }
  word_t *body = (word_t *)(start + head);
#pragma nounroll
  for (uint64_t index = item; index < words; index += stride)
    body[index] = word;
}

/* Repeats a pattern that travels with the launch. */
__gpu_kernel void olx_fill(uint8_t *start, uint64_t size, uint32_t period,
                           uint32_t stride, pattern_t pattern) {
  fill(start, size, pattern.bytes, period, stride);
}

/* Repeats the `period` bytes that lie just before `start`. */
__gpu_kernel void olx_fill_onward(uint8_t *start, uint64_t size,
                                  uint32_t period, uint32_t stride) {
  fill(start, size, start - period, period, stride);
}
