/* What a kernel in C can use. Each kernel's first argument is its output. */
#include <assert.h>
#include <gpuintrin.h>
#include <stddef.h>

#define SHARED [[clang::loader_uninitialized]] static __gpu_local

static uint32_t rank(void) {
  return __gpu_thread_id_x() +
         __gpu_num_threads_x() * (__gpu_thread_id_y() +
                                  __gpu_num_threads_y() * __gpu_thread_id_z());
}

/* Each work-item writes 16 words: the four queries for dimensions 0 to 3. */
__gpu_kernel void geometry(uint32_t *out) {
  uint32_t group =
      __gpu_block_id_x() +
      __gpu_num_blocks_x() *
          (__gpu_block_id_y() + __gpu_num_blocks_y() * __gpu_block_id_z());
  uint32_t size =
      __gpu_num_threads_x() * __gpu_num_threads_y() * __gpu_num_threads_z();
  out += 16 * (group * size + rank());
  for (int dim = __GPU_X_DIM; dim <= __GPU_Z_DIM + 1; ++dim) {
    out[dim] = __gpu_thread_id(dim);
    out[4 + dim] = __gpu_num_threads(dim);
    out[8 + dim] = __gpu_block_id(dim);
    out[12 + dim] = __gpu_num_blocks(dim);
  }
}

#define EXCHANGES(suffix, value)                                               \
  __gpu_read_first_lane_##suffix(mask, value),                                 \
      __gpu_shuffle_idx_##suffix(mask, 0, value, __gpu_num_lanes()),           \
      __gpu_lane_sum_##suffix(mask, value),                                    \
      __gpu_lane_scan_##suffix(mask, value)

__gpu_kernel void lanes(uint32_t *out, uint32_t value) {
  uint64_t mask = __gpu_lane_mask();
  __gpu_sync_lane(mask);
  uint32_t results[] = {__gpu_num_lanes(),
                        __gpu_lane_id(),
                        mask,
                        __gpu_first_lane_id(mask),
                        __gpu_is_first_in_lane(mask),
                        __gpu_ballot(mask, value != 0),
                        __gpu_ballot(mask, value == 0),
                        __gpu_match_any_u32(mask, value),
                        __gpu_match_any_u64(mask, value),
                        __gpu_match_all_u32(mask, value),
                        __gpu_match_all_u64(mask, value),
                        EXCHANGES(u32, value),
                        EXCHANGES(u64, value),
                        EXCHANGES(f32, value),
                        EXCHANGES(f64, value)};
  for (size_t i = 0; i < sizeof results / sizeof *results; ++i)
    out[i] = results[i];
}

extern __gpu_local uint32_t dynamic[];

/* Bit 0 to 3 for static shared, dynamic shared, private and global memory. */
__gpu_kernel void pointer_kinds(uint32_t *out) {
  SHARED uint32_t fixed;
  uint32_t own = 0;
  void *pointers[] = {(void *)&fixed, (void *)dynamic, &own, out};
  __gpu_sync_threads();
  for (int i = 0; i < 4; ++i) {
    out[2 * rank()] |= __gpu_is_ptr_local(pointers[i]) << i;
    out[2 * rank() + 1] |= __gpu_is_ptr_private(pointers[i]) << i;
  }
}

static void leave_if_odd(void) {
  if (rank() % 2)
    __gpu_exit();
}

__gpu_kernel void odd_exit(uint32_t *out) {
  leave_if_odd();
  out[rank()] = 1;
}

__gpu_kernel void odd_exit_before_barrier(uint32_t *out) {
  leave_if_odd();
  __gpu_sync_threads();
  out[rank()] = 1;
}

typedef struct {
  float x, y;
  int32_t z;
} mixed_t;
typedef struct {
  uint8_t bytes[3];
} odd_t;
typedef struct {
  uint32_t words[40];
} large_t;
typedef float float8_t __attribute__((vector_size(32)));

/* Each work-item changes its own copy of `large`. */
__gpu_kernel void arguments(__gpu_global uint32_t *restrict out, bool flag,
                            const mixed_t mixed, odd_t odd, large_t large,
                            double real, __int128 wide, float8_t vector,
                            _Complex float complex) {
  large.words[rank()] += 100;
  __gpu_sync_threads();
  uint32_t values[] = {flag,           mixed.x,       mixed.y,    mixed.z,
                       odd.bytes[2],   real,          wide >> 64, vector[7],
                       __imag complex, large.words[1]};
  for (int i = 0; i < 10; ++i)
    out[10 * rank() + i] = values[i];
}

SHARED uint8_t common[3];

__attribute__((noinline)) static void set_common(uint8_t value) {
  common[2] = value;
}

/* Three kinds of shared memory at once; the last work-item's are read. */
__gpu_kernel void shared_parts(uint32_t *out) {
  SHARED uint64_t own[8];
  uint32_t last = __gpu_num_threads_x() - 1;
  own[rank()] = 10 * __gpu_block_id_x();
  dynamic[rank()] = 100 * rank();
  if (rank() == last)
    set_common(3);
  __gpu_sync_threads();
  out[__gpu_block_id_x() * 8 + rank()] = own[last] + dynamic[last] + common[2];
}

__gpu_kernel void shared_common_only(uint32_t *out) {
  set_common(9);
  *out = common[2];
}

volatile uint32_t total = 1;
const __gpu_constant uint32_t primes[] = {2, 3, 5, 7};

__attribute__((constructor(202))) static void second(void) { total *= 10; }
__attribute__((constructor(201))) static void first(void) {
  total += __gpu_num_threads_x();
}

__gpu_kernel void globals(uint32_t *out, uint32_t index) {
  *out = total += primes[index];
}

static uint32_t ackermann(uint32_t m, uint32_t n) {
  return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
}

__gpu_kernel void recursion(uint32_t *out) {
  out[rank()] = ackermann(2, rank());
}

__gpu_kernel void fails(uint32_t *out, uint32_t how) {
  __gpu_sync_threads();
  if (how == 1 && rank() == 2)
    __builtin_trap();
  assert(how != 2 || rank() != 2);
  out[rank()] = 1;
}
