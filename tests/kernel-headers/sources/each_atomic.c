/* One kernel for each atomic operation, type and scope, named after them. */
#include <gpuintrin.h>
#include <offload/atomic.h>

#define KERNEL(NAME, T, CALL)                                                  \
  __gpu_kernel void NAME(T *cells, T *values) {                                \
    T *cell = cells + __gpu_thread_id_x(),                                     \
      *value = values + __gpu_thread_id_x();                                   \
    *value = CALL;                                                             \
  }

#define AT_SCOPE(OPERATION, S, T, NAME, SCOPE)                                 \
  KERNEL(OPERATION##_##S##_##NAME, T,                                          \
         olx_atomic_##OPERATION(cell, *value, SCOPE))

#define BOTH_SCOPES(OPERATION, S, T)                                           \
  AT_SCOPE(OPERATION, S, T, device, OLX_SCOPE_DEVICE)                          \
  AT_SCOPE(OPERATION, S, T, system, OLX_SCOPE_SYSTEM)

#define SAFE(S, T)                                                             \
  BOTH_SCOPES(add, S, T)                                                       \
  BOTH_SCOPES(min, S, T)                                                       \
  BOTH_SCOPES(max, S, T)                                                       \
  BOTH_SCOPES(inc, S, T)                                                       \
  BOTH_SCOPES(exchange, S, T)

#define FLOAT(S, T)                                                            \
  SAFE(S, T)                                                                   \
  BOTH_SCOPES(unsafe_add, S, T)                                                \
  BOTH_SCOPES(unsafe_min, S, T)                                                \
  BOTH_SCOPES(unsafe_max, S, T)

SAFE(i32, int32_t)
SAFE(u32, uint32_t)
SAFE(i64, int64_t)
SAFE(u64, uint64_t)
FLOAT(f32, float)
FLOAT(f64, double)
