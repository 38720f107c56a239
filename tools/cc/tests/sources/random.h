/* What the generated kernels are written in. With SERIAL, the same text is a
 * plain program that does a whole group's work, one statement at a time. */
#include <gpuintrin.h>

#define ARGUMENTS                                                              \
  uint32_t *all, uint32_t nx, uint32_t ny, uint32_t nz, uint32_t k
#define COMMON_STATE                                                           \
  [[maybe_unused]] uint32_t n = nx * ny * nz, g = __gpu_block_id_x(), u0 = k,  \
                            u1 = g, *out = all + 2 * g * n;

#ifdef SERIAL
#define STATE                                                                  \
  COMMON_STATE uint32_t t = 0, values[1024][8], cells[1024], counter;
#define X (t % nx)
#define Y (t / nx % ny)
#define Z (t / nx / ny)
#define V(i) values[t][i]
#define P(i) values[t][4 + (i) % 4]
#define EACH(...)                                                              \
  for (uint32_t t = 0; t < n; ++t) {                                           \
    __VA_ARGS__                                                                \
  }
#define BARRIER
#define LEAVE continue
#else
#define STATE                                                                  \
  COMMON_STATE uint32_t t = X + nx * (Y + ny * Z), v0, v1, v2, v3, own[4];     \
  [[clang::loader_uninitialized]] static __gpu_local uint32_t cells[1024],     \
      counter;
#define X __gpu_thread_id_x()
#define Y __gpu_thread_id_y()
#define Z __gpu_thread_id_z()
#define V(i) v##i
#define P(i) own[(i) % 4]
#define EACH(...) {__VA_ARGS__}
#define BARRIER __gpu_sync_threads();
#define LEAVE return
#endif

/* Zero for every work-item, which no compiler can know. */
#define HIDDEN_ZERO out[n + t]

#define KERNEL(name, ...)                                                      \
  __gpu_kernel void name(ARGUMENTS) {                                          \
    STATE                                                                      \
    EACH(V(0) = t; V(1) = X * k; V(2) = Y + g; V(3) = Z - 1; cells[t] = t;     \
         P(0) = P(1) = P(2) = P(3) = k;)                                       \
    BARRIER                                                                    \
    __VA_ARGS__                                                                \
    EACH(if (V(0) % 7 == 0) LEAVE;                                             \
         out[t] += V(0) + 3 * V(1) + 5 * V(2) + 7 * V(3) + 11 * u0 + 13 * u1;) \
  }
