/* `thread_group`, and the groups of whole blocks. Each of those hides the
 * members of `thread_group` with ones that need not ask for the kind. */
#ifndef OFFLOAD_DEVICE_GROUPS_H
#define OFFLOAD_DEVICE_GROUPS_H

#include "atomics.h"
#include "barriers.h"
#include "warp.h"

namespace __olx {
/* The barrier of an aligned run of whole warps. Their number is a power of two,
 * so the count of arrivals may wrap, and is never reset between rounds. */
struct __warps_barrier {
  unsigned *__arrivals;
  unsigned __threads;

  __OLX_DEVICE unsigned __rank() const {
    return __olx_cuda_block_thread_rank() & (__threads - 1);
  }

  __OLX_DEVICE void __arrive_and_wait() const {
    __threadfence_block();
    __syncwarp();
    unsigned __ticket = 0;
    if (__lane() == 0)
      __ticket = atomicAdd_block(__arrivals, 1u);
    /* The shuffle also rejoins the lanes, before any of them polls. */
    __ticket = __shfl_sync(__whole_warp, __ticket, 0);
    const unsigned __last = __ticket | (__threads / warpSize - 1);
    while (int(*(volatile unsigned *)__arrivals - __last) <= 0)
      __olx_cuda_spin_pause();
    __threadfence_block();
  }
};
} // namespace __olx

namespace cooperative_groups {
/** Any group. The others convert to it. */
class thread_group {
public:
  enum __kind_t { __lanes, __warps, __block, __grid, __multi_grid } __kind;
  /* The members, for a group within a warp. */
  __olx::__mask_t __mask;
  /* For a tile of several warps. */
  __olx::__warps_barrier __barrier = {};

  __OLX_DEVICE thread_group(__kind_t __of_kind, __olx::__mask_t __members = 0)
      : __kind(__of_kind), __mask(__members) {}

  __OLX_DEVICE unsigned long long num_threads() const {
    return __kind == __lanes   ? __builtin_popcountg(__mask)
           : __kind == __warps ? __barrier.__threads
           : __kind == __block ? __olx_cuda_block_size()
           : __kind == __grid  ? __olx_cuda_grid_size()
                               : __olx_cuda_multi_grid_size();
  }

  __OLX_DEVICE unsigned long long size() const { return num_threads(); }

  __OLX_DEVICE unsigned long long thread_rank() const {
    return __kind == __lanes
               ? __builtin_popcountg(__mask & __olx::__lanes_below())
           : __kind == __warps ? __barrier.__rank()
           : __kind == __block ? __olx_cuda_block_thread_rank()
           : __kind == __grid  ? __olx_cuda_grid_thread_rank()
                               : __olx_cuda_multi_grid_thread_rank();
  }

  __OLX_DEVICE bool is_valid() const {
    return __kind == __grid         ? __olx_cuda_grid_is_valid()
           : __kind == __multi_grid ? __olx_cuda_multi_grid_is_valid()
                                    : true;
  }

  __OLX_DEVICE void sync() const {
    if (__kind == __lanes)
      __syncwarp(__mask);
    else if (__kind == __warps)
      __barrier.__arrive_and_wait();
    else if (__kind == __block)
      __syncthreads();
    else if (__kind == __grid)
      __olx_cuda_grid_sync();
    else
      __olx_cuda_multi_grid_sync();
  }
};

/* A split barrier is a whole one at its wait. */
#define __OLX_BLOCK_GROUP(Count, Name)                                         \
  static __OLX_DEVICE Count size() { return __olx_cuda_##Name##_size(); }      \
  static __OLX_DEVICE Count num_threads() { return size(); }                   \
  static __OLX_DEVICE Count thread_rank() {                                    \
    return __olx_cuda_##Name##_thread_rank();                                  \
  }                                                                            \
  static __OLX_DEVICE void sync() { __olx_cuda_##Name##_sync(); }              \
  struct arrival_token {};                                                     \
  static __OLX_DEVICE arrival_token barrier_arrive() { return {}; }            \
  static __OLX_DEVICE void barrier_wait(arrival_token &&) { sync(); }

class thread_block : public thread_group {
public:
  __OLX_DEVICE thread_block() : thread_group(__block) {}
  __OLX_BLOCK_GROUP(unsigned, block)
  static __OLX_DEVICE dim3 group_index() { return blockIdx; }
  static __OLX_DEVICE dim3 thread_index() { return threadIdx; }
  static __OLX_DEVICE dim3 dim_threads() { return blockDim; }
  static __OLX_DEVICE dim3 group_dim() { return blockDim; }
  static __OLX_DEVICE unsigned block_rank() {
    return __olx_cuda_grid_block_rank();
  }
};

class grid_group : public thread_group {
public:
  __OLX_DEVICE grid_group() : thread_group(__grid) {}
  __OLX_BLOCK_GROUP(unsigned long long, grid)
  static __OLX_DEVICE dim3 block_index() { return blockIdx; }
  static __OLX_DEVICE dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x,
            blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
  static __OLX_DEVICE dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y,
            gridDim.z * blockDim.z};
  }
  static __OLX_DEVICE dim3 dim_blocks() { return gridDim; }
  static __OLX_DEVICE dim3 group_dim() { return gridDim; }
  static __OLX_DEVICE unsigned long long num_blocks() {
    return __olx_cuda_grid_num_blocks();
  }
  static __OLX_DEVICE unsigned long long block_rank() {
    return __olx_cuda_grid_block_rank();
  }
};

class multi_grid_group : public thread_group {
public:
  __OLX_DEVICE multi_grid_group() : thread_group(__multi_grid) {}
  __OLX_BLOCK_GROUP(unsigned long long, multi_grid)
  static __OLX_DEVICE unsigned num_grids() {
    return __olx_cuda_multi_grid_num_grids();
  }
  static __OLX_DEVICE unsigned grid_rank() {
    return __olx_cuda_multi_grid_grid_rank();
  }
};
#undef __OLX_BLOCK_GROUP

__OLX_DEVICE thread_block this_thread_block() { return {}; }
__OLX_DEVICE grid_group this_grid() { return {}; }
__OLX_DEVICE multi_grid_group this_multi_grid() { return {}; }

/** Working memory for tiles of several warps, which here have their own. */
template <unsigned _Threads = 1024> struct block_tile_memory {};

template <unsigned _Threads>
__OLX_DEVICE thread_block this_thread_block(block_tile_memory<_Threads> &) {
  return {};
}

#define __OLX_FREE_FUNCTION(Name, Member)                                      \
  template <class _Group>                                                      \
  __OLX_DEVICE auto Name(const _Group &__group)->decltype(__group.Member()) {  \
    return __group.Member();                                                   \
  }
__OLX_FREE_FUNCTION(sync, sync)
__OLX_FREE_FUNCTION(synchronize, sync)
__OLX_FREE_FUNCTION(thread_rank, thread_rank)
__OLX_FREE_FUNCTION(group_size, size)
__OLX_FREE_FUNCTION(is_valid, is_valid)
#undef __OLX_FREE_FUNCTION
} // namespace cooperative_groups

namespace __olx {
/* One of the groups that a partition makes. */
class __subgroup : public cooperative_groups::thread_group {
  unsigned __parts, __part;

public:
  __OLX_DEVICE __subgroup(thread_group __group, unsigned __count,
                          unsigned __index)
      : thread_group(__group), __parts(__count), __part(__index) {}

  __OLX_DEVICE unsigned meta_group_size() const { return __parts; }
  __OLX_DEVICE unsigned meta_group_rank() const { return __part; }
};
} // namespace __olx

#endif
