/* The kernels that a new back end should run first. They need only ids, shared
 * memory and a group barrier. Below, t is a work-item's x index in its group,
 * and i is t plus the x size of the groups before its own. */
#include <gpuintrin.h>
#include <stdint.h>

#define TABLE_LENGTH 64
#define STATIC_SHARED_WORDS 64

extern __gpu_local uint32_t dynamic_words[];
[[clang::loader_uninitialized]] static __gpu_local uint32_t
    static_words[STATIC_SHARED_WORDS];

static uint32_t position(void) {
  return __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
}

/* out[i] = i. */
__gpu_kernel void iota(uint32_t *out) { out[position()] = position(); }

/* Does nothing. */
__gpu_kernel void no_arguments(void) {}

/* out[i] = first + second + i. There is padding after `first`. */
__gpu_kernel void padded_arguments(int8_t first, int32_t *out, int16_t second) {
  out[position()] = first + second + (int32_t)position();
}

struct pair {
  uint32_t first, second;
};

/* out[i] = byte + both.first + 2 * both.second + i. */
__gpu_kernel void struct_argument(uint8_t byte, struct pair both,
                                  uint32_t *out) {
  out[position()] = byte + both.first + 2 * both.second + position();
}

struct record {
  uint8_t tag;
  double weight;
  uint16_t parts[5];
};

/* Stores its 13 values, in order, to out[0] to out[12]. They are more than a
 * CPU passes in registers. Run it with one work-item. */
__gpu_kernel void mixed_arguments(float a, uint8_t b, double c, int16_t d,
                                  uint64_t e, struct record f, float g,
                                  int32_t h, int8_t i, uint32_t j, int64_t k,
                                  double *out) {
  out[0] = a;
  out[1] = b;
  out[2] = c;
  out[3] = d;
  out[4] = e;
  out[5] = f.tag;
  out[6] = f.weight;
  out[7] = f.parts[4];
  out[8] = g;
  out[9] = h;
  out[10] = i;
  out[11] = j;
  out[12] = k;
}

/* The first work-item stores the number of groups along x, y and z to `counts`,
 * and the size of a group to `sizes`. */
__gpu_kernel void launch_shape(uint32_t *counts, uint32_t *sizes) {
  for (int dim = 0; dim < 3; ++dim)
    if (__gpu_block_id(dim) != 0 || __gpu_thread_id(dim) != 0)
      return;
  for (int dim = 0; dim < 3; ++dim) {
    counts[dim] = __gpu_num_blocks(dim);
    sizes[dim] = __gpu_num_threads(dim);
  }
}

/* out[i] = 2 * i, by way of word t of dynamic shared memory. */
__gpu_kernel void dynamic_shared(uint32_t *out) {
  volatile __gpu_local uint32_t *own = &dynamic_words[__gpu_thread_id_x()];
  *own = 2 * position();
  out[position()] = *own;
}

static inline __attribute__((always_inline)) void
sum_group(__gpu_local uint32_t *words, uint32_t *out) {
  words[__gpu_thread_id_x()] = position();
  __gpu_sync_threads();
  if (__gpu_thread_id_x() != 0)
    return;
  uint32_t sum = 0;
  for (uint32_t item = 0; item < __gpu_num_threads_x(); ++item)
    sum += words[item];
  out[__gpu_block_id_x()] = sum;
}

/* out[g] = the sum of i over group g. It needs a word of dynamic shared memory
 * for each work-item, and a barrier. */
__gpu_kernel void dynamic_shared_sum(uint32_t *out) {
  sum_group(dynamic_words, out);
}

/* The same in 256 bytes of static shared memory, for groups of up to 64. */
__gpu_kernel void static_shared_sum(uint32_t *out) {
  sum_group(static_words, out);
}

/* Variables that keep their values between launches. They start as zeros. */
__attribute__((visibility("protected"))) uint32_t table[TABLE_LENGTH];
__attribute__((visibility("protected"))) uint32_t last_byte;

/* last_byte = byte. */
__gpu_kernel void one_byte(uint8_t byte) { last_byte = byte; }

/* table[t] = 2 * t, for one group of up to 64. */
__gpu_kernel void write_table(void) {
  table[__gpu_thread_id_x()] = 2 * __gpu_thread_id_x();
}

/* out[t] = table[t], for one group of up to 64. */
__gpu_kernel void read_table(uint32_t *out) {
  out[__gpu_thread_id_x()] = table[__gpu_thread_id_x()];
}

/* terms[index] = terms[index - 1] + terms[index - 2], or `index` itself for 0
 * and 1. Run it with one work-item. */
__gpu_kernel void fibonacci_step(uint32_t index, uint32_t *terms) {
  terms[index] = index < 2 ? index : terms[index - 1] + terms[index - 2];
}

/* *out = *in + rounds * addend, slowly: the first work-item reads `*in` and
 * then adds once a round. `in` may be `out`. */
__gpu_kernel void slow_sum(int32_t rounds, int32_t addend, const int32_t *in,
                           int32_t *out) {
  if (position() != 0)
    return;
  volatile int32_t sum = *in;
  for (int32_t round = 0; round < rounds; ++round)
    sum = sum + addend;
  *out = sum;
}
