/* Kernels for tests of the AMDGPU plugin and of the double. All are real: the
 * double imitates the first group by name, and only checks the others' packets.
 */
#include <gpuintrin.h>
#include <offload/atomic.h>
#include <offload/cooperative.h>

__gpu_kernel void wait_for_flag(const uint32_t *Flag) {
  while (!__olx_load_system(Flag))
    __olx_pause();
}

__gpu_kernel void increment(uint32_t *Count) { ++*Count; }

__gpu_kernel void meet_other_grids(void) { olx_multi_grid_sync(); }

__gpu_kernel void trap(void) { __builtin_trap(); }

__gpu_kernel void store_wildly(uintptr_t Address) {
  *(volatile int *)Address = 1;
}

__gpu_kernel void nothing(void) {}

__gpu_kernel void grid_barrier(void) { olx_grid_sync(); }

extern __gpu_local uint32_t Dynamic[];
static __gpu_local uint32_t Static[256] __attribute__((loader_uninitialized));

/* Reading any hidden argument makes the compiler list the dynamic size too. */
__gpu_kernel void shared_memory(uint32_t *Out) {
  Static[__gpu_thread_id(0)] = Dynamic[0];
  __gpu_sync_threads();
  *Out = Static[__olx_grid_is_cooperative()];
}

static __attribute__((noinline)) uint32_t fibonacci(uint32_t N) {
  return N < 2 ? N : fibonacci(N - 1) * 3 ^ fibonacci(N - 2);
}

__gpu_kernel void recursive(uint32_t *Out) { *Out = fibonacci(*Out); }

__gpu_kernel void safe_minimum(float *Float, double *Double) {
  olx_atomic_min_f32(Float, 1, OLX_SCOPE_SYSTEM);
  olx_atomic_min_f64(Double, 1, OLX_SCOPE_SYSTEM);
}

__gpu_kernel void native_minimum(float *Float, double *Double) {
  olx_atomic_unsafe_min_f32(Float, 1, OLX_SCOPE_DEVICE);
  olx_atomic_unsafe_min_f64(Double, 1, OLX_SCOPE_DEVICE);
}

/* Each of these ends only if all its groups are resident together, and counts
 * them in `Met`. They differ in the resource that runs out first. */
static inline __attribute__((always_inline)) void meet(uint32_t *Met) {
  olx_grid_sync();
  if (__gpu_thread_id(0) == 0)
    __scoped_atomic_fetch_add(Met, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

#define SMALL_GROUPS __attribute__((amdgpu_flat_work_group_size(1, 256)))

__gpu_kernel void limited_by_wave_slots(uint32_t *Met) { meet(Met); }

SMALL_GROUPS __gpu_kernel void limited_by_vector_registers(uint32_t *Met) {
  __asm__ volatile("" ::: "v134");
  meet(Met);
}

__gpu_kernel void limited_by_scalar_registers(uint32_t *Met) {
  __asm__ volatile("" ::: "s85");
  meet(Met);
}

/* Its descriptor asks for more registers than its metadata counts. */
SMALL_GROUPS __attribute__((amdgpu_waves_per_eu(1, 2))) __gpu_kernel void
limited_by_attribute(uint32_t *Met) {
  meet(Met);
}

static __gpu_local uint32_t Tile[3270] __attribute__((loader_uninitialized));

__gpu_kernel void limited_by_shared_memory(uint32_t *Met) {
  ((volatile __gpu_local uint32_t *)Tile)[__gpu_thread_id(0)] = 0;
  meet(Met);
}
