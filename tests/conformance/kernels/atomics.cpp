// The operations of <offload/atomic.h>, with one kernel for each type.
#include <gpuintrin.h>
#include <offload/atomic.h>
#include <offload/cooperative.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))

extern __gpu_local uint64_t dynamic_cells[];

enum operation : uint32_t {
  Min,
  Max,
  Add,
  Exchange,
  CompareAndSwap,
  Increment
};

struct plan {
  operation what;
  // Whether to use the unsafe form, which only float add, min and max have.
  uint32_t is_unsafe;
  olx_scope_t scope;
  // The work-item of rank i in the grid works on cells[i % width * pitch].
  uint32_t width, pitch;
  // Whether each group works on its own `width * pitch` cells, which follow
  // those of the group before, in a copy in dynamic shared memory.
  uint32_t in_shared;
};

template <class T> INLINE T apply(plan how, T *cell, T operand, T expected) {
  if constexpr (__is_floating_point(T)) {
    if (how.is_unsafe)
      return how.what == Min ? olx_atomic_unsafe_min(cell, operand, how.scope)
             : how.what == Max
                 ? olx_atomic_unsafe_max(cell, operand, how.scope)
                 : olx_atomic_unsafe_add(cell, operand, how.scope);
  }
  switch (how.what) {
  case Min:
    return olx_atomic_min(cell, operand, how.scope);
  case Max:
    return olx_atomic_max(cell, operand, how.scope);
  case Add:
    return olx_atomic_add(cell, operand, how.scope);
  case Exchange:
    return olx_atomic_exchange(cell, operand, how.scope);
  case CompareAndSwap:
    return olx_atomic_cas(cell, expected, operand, how.scope);
  default:
    return olx_atomic_inc(cell, operand, how.scope);
  }
}

template <class T> INLINE void copy_cells(plan how, T *to, const T *from) {
  for (uint32_t cell = olx_block_thread_rank(); cell < how.width;
       cell += olx_block_size())
    to[cell * how.pitch] = from[cell * how.pitch];
}

template <class T> INLINE void run(plan how, T expected, T *cells, T *values) {
  const uint32_t rank = olx_grid_thread_rank();
  const uint32_t cell = rank % how.width * how.pitch;
  if (!how.in_shared) {
    values[rank] = apply(how, cells + cell, values[rank], expected);
    return;
  }
  T *copy = (T *)dynamic_cells;
  cells += olx_grid_block_rank() * how.width * how.pitch;
  copy_cells(how, copy, cells);
  __gpu_sync_threads();
  values[rank] = apply(how, copy + cell, values[rank], expected);
  __gpu_sync_threads();
  copy_cells(how, cells, copy);
}

// The work-item of rank i applies the operation to its cell with the operand
// values[i], which it replaces by the result. Only compare-and-swap uses
// `expected`.
#define DEFINE_KERNEL(NAME, T)                                                 \
  extern "C" __gpu_kernel void NAME(plan how, T expected, T *cells,            \
                                    T *values) {                               \
    run(how, expected, cells, values);                                         \
  }
DEFINE_KERNEL(atomic_i32, int32_t)
DEFINE_KERNEL(atomic_u32, uint32_t)
DEFINE_KERNEL(atomic_i64, int64_t)
DEFINE_KERNEL(atomic_u64, uint64_t)
DEFINE_KERNEL(atomic_f32, float)
DEFINE_KERNEL(atomic_f64, double)

// Each work-item raises all three words by one, `repeats` times, at system
// scope: the first by `add`, the second by `inc`, and the third by offering
// `max` one more than it holds until that is taken.
extern "C" __gpu_kernel void count_up(uint32_t repeats, uint64_t *words) {
  for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
    olx_atomic_add(&words[0], 1, OLX_SCOPE_SYSTEM);
    olx_atomic_inc(&words[1], UINT64_MAX, OLX_SCOPE_SYSTEM);
    uint64_t held, found = 0;
    do {
      held = found;
      found = olx_atomic_max(&words[2], held + 1, OLX_SCOPE_SYSTEM);
    } while (found != held);
  }
}
