// The C++ group types of <offload/cooperative.h>, which includes this file.
#ifndef OFFLOAD_DETAIL_GROUPS_H
#define OFFLOAD_DETAIL_GROUPS_H

#ifndef OFFLOAD_COOPERATIVE_H
#error "include <offload/cooperative.h> instead"
#endif

// A kernel file often includes its headers inside `extern "C"`.
extern "C++" {
namespace olx {

/// The calling work-item's block, grid or multi-grid. It holds only which of
/// the three it is, so it is free to copy and, once inlined, free to use.
class thread_group {
public:
  /// Work-items in the group.
  __OLX_MEMBER uint64_t size() const {
    return Level == Block  ? olx_block_size()
           : Level == Grid ? olx_grid_size()
                           : olx_multi_grid_size();
  }

  /// The calling work-item's rank, from 0 to `size() - 1`.
  __OLX_MEMBER uint64_t thread_rank() const {
    return Level == Block  ? olx_block_thread_rank()
           : Level == Grid ? olx_grid_thread_rank()
                           : olx_multi_grid_thread_rank();
  }

  /// Whether the launch is of the kind that forms this group: any for a block,
  /// cooperative for a grid, multi-device for a multi-grid.
  __OLX_MEMBER bool is_valid() const {
    return Level == Block ||
           (Level == Grid ? olx_grid_is_valid() : olx_multi_grid_is_valid());
  }

  /// Waits for the group's work-items, and makes their writes visible to it.
  __OLX_MEMBER void sync() const {
    if (Level == Block)
      olx_block_sync();
    else if (Level == Grid)
      olx_grid_sync();
    else
      olx_multi_grid_sync();
  }

protected:
  enum level { Block, Grid, MultiGrid };
  __OLX_MEMBER explicit thread_group(level Which) : Level(Which) {}

private:
  level Level;
};

// Each type has its own `sync`, so that even unoptimized code holds no barrier
// that it never uses.

/// The work-items that share `__gpu_local` memory.
class thread_block : public thread_group {
public:
  __OLX_MEMBER thread_block() : thread_group(Block) {}
  __OLX_MEMBER void sync() const { olx_block_sync(); }
};

/// The work-items of a launch on one device.
class grid_group : public thread_group {
public:
  __OLX_MEMBER grid_group() : thread_group(Grid) {}
  __OLX_MEMBER void sync() const { olx_grid_sync(); }
  /// Blocks in the grid.
  __OLX_MEMBER uint64_t num_blocks() const { return olx_grid_num_blocks(); }
  /// The calling block's rank in the grid.
  __OLX_MEMBER uint64_t block_rank() const { return olx_grid_block_rank(); }
};

/// The work-items of a launch on all its devices.
class multi_grid_group : public thread_group {
public:
  __OLX_MEMBER multi_grid_group() : thread_group(MultiGrid) {}
  __OLX_MEMBER void sync() const { olx_multi_grid_sync(); }
  /// Grids in the launch.
  __OLX_MEMBER uint32_t num_grids() const { return olx_multi_grid_num_grids(); }
  /// The calling grid's position in the launch list.
  __OLX_MEMBER uint32_t grid_rank() const { return olx_multi_grid_grid_rank(); }
};

/// The calling work-item's block.
OLX_DEVICE_INLINE thread_block this_thread_block() { return {}; }

/// The calling work-item's grid.
OLX_DEVICE_INLINE grid_group this_grid() { return {}; }

/// The calling work-item's multi-grid.
OLX_DEVICE_INLINE multi_grid_group this_multi_grid() { return {}; }

/// `Group.size()`.
OLX_DEVICE_INLINE uint64_t size(thread_group Group) { return Group.size(); }

/// `Group.thread_rank()`.
OLX_DEVICE_INLINE uint64_t thread_rank(thread_group Group) {
  return Group.thread_rank();
}

/// `Group.is_valid()`.
OLX_DEVICE_INLINE bool is_valid(thread_group Group) { return Group.is_valid(); }

/// `Group.sync()`.
OLX_DEVICE_INLINE void sync(thread_group Group) { Group.sync(); }
OLX_DEVICE_INLINE void sync(thread_block Group) { Group.sync(); }
OLX_DEVICE_INLINE void sync(grid_group Group) { Group.sync(); }

} // namespace olx
}

#endif
