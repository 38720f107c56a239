/* Calls everything in the kernel headers. It is also C++, CUDA and HIP. */
#include <offload/atomic.h>
#include <offload/cooperative.h>

#if defined(__CUDA__) || defined(__CUDACC__) || defined(__HIP__)
#define DEVICE __attribute__((device))
#else
#define DEVICE
#endif

#define SAFE(NAME, T)                                                          \
  DEVICE void NAME(T *cell, olx_scope_t scope) {                               \
    T value = olx_atomic_load(cell, scope);                                    \
    value = olx_atomic_add(cell, value, scope);                                \
    value = olx_atomic_min(cell, value, scope);                                \
    value = olx_atomic_max(cell, value, scope);                                \
    value = olx_atomic_inc(cell, value, scope);                                \
    value = olx_atomic_exchange(cell, value, scope);                           \
    olx_atomic_store(cell, olx_atomic_cas(cell, value, 1, scope), scope);      \
  }
SAFE(on_int, int)
SAFE(on_unsigned, unsigned)
SAFE(on_long, long)
SAFE(on_unsigned_long, unsigned long)
SAFE(on_long_long, long long)
SAFE(on_unsigned_long_long, unsigned long long)
SAFE(on_float, float)
SAFE(on_double, double)

DEVICE void unsafely(float *narrow, double *wide, olx_scope_t scope) {
  olx_atomic_unsafe_add(
      narrow,
      olx_atomic_unsafe_min(narrow, olx_atomic_unsafe_max(narrow, 1, scope),
                            scope),
      scope);
  olx_atomic_unsafe_add(
      wide,
      olx_atomic_unsafe_min(wide, olx_atomic_unsafe_max(wide, 1, scope), scope),
      scope);
  olx_atomic_fence(scope);
  olx_spin_pause();
}

DEVICE uint64_t cooperate(void) {
  olx_block_sync();
  olx_grid_sync();
  olx_multi_grid_sync();
  return olx_grid_is_valid() + olx_multi_grid_is_valid() +
         olx_multi_grid_size() + olx_multi_grid_thread_rank() +
         olx_multi_grid_num_grids() + olx_multi_grid_grid_rank();
}

#ifdef __cplusplus
template<class Group> DEVICE uint64_t use(Group group) {
  group.sync();
  sync(group);
  return size(group) + thread_rank(group) + is_valid(group);
}

DEVICE uint64_t use_groups(olx::thread_group any) {
  return use(any) + use(olx::this_thread_block()) + use(olx::this_grid()) +
         use(olx::this_multi_grid()) + olx::this_grid().num_blocks() +
         olx::this_grid().block_rank();
}
#endif
