/* Classic GPU kernels. PoCL compiles this file as OpenCL C and `ol cc` as C, so
 * both run the same algorithms. Each takes an output, two inputs and a size. */
#ifdef __OPENCL_VERSION__
#define KERNEL kernel
#define GLOBAL global
#define SHARED local
#define LOCAL_ID(dim) get_local_id(dim)
#define LOCAL_SIZE(dim) get_local_size(dim)
#define GROUP_ID(dim) get_group_id(dim)
#define GLOBAL_ID(dim) get_global_id(dim)
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_ADD(address, value) atomic_add(address, value)
#else
#include <gpuintrin.h>
#include <stddef.h>
#define KERNEL __gpu_kernel
#define GLOBAL
#define SHARED [[clang::loader_uninitialized]] static __gpu_local
#define LOCAL_ID(dim) __gpu_thread_id(dim)
#define LOCAL_SIZE(dim) __gpu_num_threads(dim)
#define GROUP_ID(dim) __gpu_block_id(dim)
#define GLOBAL_ID(dim) (GROUP_ID(dim) * LOCAL_SIZE(dim) + LOCAL_ID(dim))
#define BARRIER() __gpu_sync_threads()
#define ATOMIC_ADD(address, value)                                             \
  __atomic_fetch_add(address, value, __ATOMIC_RELAXED)
#endif

#define OPERANDS(type)                                                         \
  GLOBAL type *out, GLOBAL const type *a, GLOBAL const type *b, int n

#define GROUP 256
#define TILE 16
#define VALUES_PER_ITEM 64

KERNEL void triad(OPERANDS(float)) {
  size_t i = GLOBAL_ID(0);
  out[i] = a[i] + 3.0f * b[i];
}

/* One sum for each group. */
KERNEL void reduce(OPERANDS(float)) {
  SHARED float sums[GROUP];
  int t = LOCAL_ID(0);
  sums[t] = a[GLOBAL_ID(0)];
  BARRIER();
  for (int step = LOCAL_SIZE(0) / 2; step > 0; step /= 2) {
    if (t < step)
      sums[t] += sums[t + step];
    BARRIER();
  }
  if (t == 0)
    out[GROUP_ID(0)] = sums[0];
}

KERNEL void multiply(OPERANDS(float)) {
  SHARED float left[TILE][TILE];
  SHARED float right[TILE][TILE];
  int x = LOCAL_ID(0), y = LOCAL_ID(1);
  int column = GLOBAL_ID(0), row = GLOBAL_ID(1);
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    BARRIER();
    for (int k = 0; k < TILE; ++k)
      sum += left[y][k] * right[k][x];
    BARRIER();
  }
  out[row * n + column] = sum;
}

KERNEL void transpose(OPERANDS(float)) {
  SHARED float tile[TILE][TILE + 1];
  int x = LOCAL_ID(0), y = LOCAL_ID(1);
  int left = GROUP_ID(0) * TILE, top = GROUP_ID(1) * TILE;
  tile[y][x] = a[(top + y) * n + left + x];
  BARRIER();
  out[(left + y) * n + top + x] = tile[x][y];
}

/* Hillis and Steele's inclusive scan, within each group. */
KERNEL void scan(OPERANDS(float)) {
  SHARED float sums[GROUP];
  int t = LOCAL_ID(0), size = LOCAL_SIZE(0);
  sums[t] = a[GLOBAL_ID(0)];
  BARRIER();
  for (int step = 1; step < size; step *= 2) {
    float before = t >= step ? sums[t - step] : 0;
    BARRIER();
    sums[t] += before;
    BARRIER();
  }
  out[GLOBAL_ID(0)] = sums[t];
}

/* The five-point Laplacian, with zeros around the image. */
KERNEL void stencil(OPERANDS(float)) {
  SHARED float tile[TILE + 2][TILE + 2];
  int x = LOCAL_ID(0) + 1, y = LOCAL_ID(1) + 1;
  int column = GLOBAL_ID(0), row = GLOBAL_ID(1), i = row * n + column;
  tile[y][x] = a[i];
  if (x == 1)
    tile[y][0] = column > 0 ? a[i - 1] : 0;
  if (x == TILE)
    tile[y][TILE + 1] = column < n - 1 ? a[i + 1] : 0;
  if (y == 1)
    tile[0][x] = row > 0 ? a[i - n] : 0;
  if (y == TILE)
    tile[TILE + 1][x] = row < n - 1 ? a[i + n] : 0;
  BARRIER();
  out[i] = tile[y - 1][x] + tile[y + 1][x] + tile[y][x - 1] + tile[y][x + 1] -
           4 * tile[y][x];
}

/* Each group counts its share in shared memory, then adds that to `out`. */
KERNEL void histogram(OPERANDS(unsigned)) {
  SHARED unsigned bins[GROUP];
  int t = LOCAL_ID(0), first = GROUP_ID(0) * GROUP * VALUES_PER_ITEM + t;
  bins[t] = 0;
  BARRIER();
  for (int k = 0; k < VALUES_PER_ITEM; ++k)
    ATOMIC_ADD(&bins[a[first + k * GROUP] % GROUP], 1u);
  BARRIER();
  ATOMIC_ADD(&out[t], bins[t]);
}
