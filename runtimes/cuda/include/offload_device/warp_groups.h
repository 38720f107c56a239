/* Groups of any lanes of a warp, and the partitions that make them. */
#ifndef OFFLOAD_DEVICE_WARP_GROUPS_H
#define OFFLOAD_DEVICE_WARP_GROUPS_H

#include "groups.h"

namespace __olx {
/* `__mask` without its lowest `__count` lanes. */
__OLX_DEVICE __mask_t __skip_lanes(__mask_t __mask, unsigned __count) {
  for (; __count > 0 && __mask; --__count)
    __mask &= __mask - 1;
  return __mask;
}

/* The bits of `__votes` that `__mask` selects, moved together. */
__OLX_DEVICE __mask_t __by_rank(__mask_t __votes, __mask_t __mask) {
  __mask_t __packed = 0;
  for (int __rank = 0; __mask; ++__rank, __mask &= __mask - 1)
    __packed |= __mask_t((__votes & __mask & -__mask) != 0) << __rank;
  return __packed;
}

/* The aligned `__size` lanes around this one. */
__OLX_DEVICE __mask_t __tile_mask(unsigned __size) {
  return __size >= warpSize
             ? __whole_warp
             : ((__mask_t(1) << __size) - 1) << (__lane() & -__size);
}

/* The lanes of this warp that exist: a block's last one may be partial. */
__OLX_DEVICE __mask_t __warp_threads() {
  using __block = cooperative_groups::thread_block;
  const unsigned __rest = __block::size() - __block::thread_rank() + __lane();
  return __rest >= warpSize ? __whole_warp : (__mask_t(1) << __rest) - 1;
}

/* What tiles and coalesced groups share. `_Group` numbers the lanes. */
template <class _Group> class __warp_group : public __subgroup {
  __OLX_DEVICE const _Group &__self() const { return *(const _Group *)this; }

public:
  __OLX_DEVICE __warp_group(__mask_t __members, unsigned __count,
                            unsigned __index)
      : __subgroup({__lanes, __members}, __count, __index) {}

  __OLX_DEVICE void sync() const { __syncwarp(__self().__members()); }

  __OLX_DEVICE int any(int __yes) const {
    return __any_sync(__self().__members(), __yes);
  }

  __OLX_DEVICE int all(int __yes) const {
    return __all_sync(__self().__members(), __yes);
  }

  __OLX_DEVICE __mask_t ballot(int __yes) const {
    return __self().__ranks(__ballot_sync(__self().__members(), __yes));
  }

  template <class _Tp> __OLX_DEVICE __mask_t match_any(_Tp __value) const {
    return __self().__ranks(__match_any_sync(__self().__members(), __value));
  }

  template <class _Tp>
  __OLX_DEVICE __mask_t match_all(_Tp __value, int &__all_same) const {
    return __self().__ranks(
        __match_all_sync(__self().__members(), __value, &__all_same));
  }
};
} // namespace __olx

namespace cooperative_groups {
/** Any lanes of a warp, ranked in their order. */
class coalesced_group : public __olx::__warp_group<coalesced_group> {
public:
  __OLX_DEVICE explicit coalesced_group(__olx::__mask_t __members,
                                        unsigned __count = 1,
                                        unsigned __index = 0)
      : __warp_group(__members, __count, __index) {}

  __OLX_DEVICE __olx::__mask_t __members() const { return __mask; }
  __OLX_DEVICE __olx::__mask_t __ranks(__olx::__mask_t __votes) const {
    return __olx::__by_rank(__votes, __mask);
  }

  __OLX_DEVICE unsigned size() const { return __builtin_popcountg(__mask); }
  __OLX_DEVICE unsigned num_threads() const { return size(); }
  __OLX_DEVICE unsigned thread_rank() const {
    return __builtin_popcountg(__mask & __olx::__lanes_below());
  }

  template <class _Tp>
  __OLX_DEVICE _Tp shfl(_Tp __value, unsigned __rank) const {
    const auto __from = __olx::__skip_lanes(__mask, __rank % size());
    return __shfl_sync(__mask, __value, __builtin_ctzg(__from));
  }

  template <class _Tp>
  __OLX_DEVICE _Tp shfl_up(_Tp __value, unsigned __by) const {
    const unsigned __own = thread_rank();
    return shfl(__value, __by <= __own ? __own - __by : __own);
  }

  template <class _Tp>
  __OLX_DEVICE _Tp shfl_down(_Tp __value, unsigned __by) const {
    const unsigned __own = thread_rank();
    return shfl(__value, __by < size() - __own ? __own + __by : __own);
  }
};

__OLX_DEVICE coalesced_group coalesced_threads() {
  return coalesced_group(__activemask());
}

/** Traps unless the size is a power of two and no tile is wider than a warp. */
__OLX_DEVICE coalesced_group tiled_partition(const thread_group &__parent,
                                             unsigned __size) {
  const bool __is_in_warp = __parent.__kind == thread_group::__lanes;
  if (__size == 0 || (__size > warpSize && !__is_in_warp) ||
      (__size & (__size - 1)))
    __builtin_trap();
  const unsigned __index = __parent.thread_rank() / __size;
  const unsigned __count = (__parent.size() + __size - 1) / __size;
  if (!__is_in_warp)
    return coalesced_group(__olx::__tile_mask(__size) & __olx::__warp_threads(),
                           __count, __index);
  const auto __from = __olx::__skip_lanes(__parent.__mask, __index * __size);
  return coalesced_group(__from ^ __olx::__skip_lanes(__from, __size), __count,
                         __index);
}

template <class _Group, class _Fn, class... _Arguments>
__OLX_DEVICE void invoke_one(const _Group &__group, _Fn &&__call,
                             _Arguments &&...__arguments) {
  if (__group.thread_rank() == 0)
    __call(static_cast<_Arguments &&>(__arguments)...);
}

template <class _Group, class _Fn, class... _Arguments>
__OLX_DEVICE auto invoke_one_broadcast(const _Group &__group, _Fn &&__call,
                                       _Arguments &&...__arguments) {
  std::decay_t<decltype(__call(static_cast<_Arguments &&>(__arguments)...))>
      __result{};
  if (__group.thread_rank() == 0)
    __result = __call(static_cast<_Arguments &&>(__arguments)...);
  return __group.shfl(__result, 0);
}

template <class _Group>
__OLX_DEVICE coalesced_group binary_partition(const _Group &__parent,
                                              bool __side) {
  const auto __yes = __ballot_sync(__parent.__members(), __side);
  const auto __no = __ballot_sync(__parent.__members(), !__side);
  return coalesced_group(__side ? __yes : __no, 2, __side);
}

template <class _Group, class _Label>
__OLX_DEVICE coalesced_group labeled_partition(const _Group &__parent,
                                               _Label __label) {
  const auto __same = __match_any_sync(__parent.__members(), __label);
  const unsigned __first = __builtin_ctzg(__same);
  const auto __firsts =
      __ballot_sync(__parent.__members(), __olx::__lane() == __first);
  const auto __earlier = __firsts & ((__olx::__mask_t(1) << __first) - 1);
  return coalesced_group(__same, __builtin_popcountg(__firsts),
                         __builtin_popcountg(__earlier));
}
} // namespace cooperative_groups

#endif
