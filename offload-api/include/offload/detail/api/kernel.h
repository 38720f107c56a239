/* Launches and occupancy. Part of OffloadAPI.h. */

/** The shape of a launch. */
typedef struct ol_kernel_launch_size_args_t {
  /** How many axes the caller means. A launch uses all three regardless, so
   * set the unused ones to 1. */
  size_t Dimensions;
  /** Groups along each axis. */
  struct ol_dimensions_t NumGroups;
  /** Work-items in a group along each axis. */
  struct ol_dimensions_t GroupSize;
  /** Bytes of dynamic shared memory in a group. */
  size_t DynSharedMemory;
} ol_kernel_launch_size_args_t;

/** Gives the group size that fills the device best, when each group has
 * `SharedMemory` bytes of dynamic shared memory. */
OLX_DECLARE(olCalculateOptimalOccupancy, ol_device_handle_t Device,
            ol_symbol_handle_t Kernel, size_t SharedMemory, size_t *GroupSize);

#if OLX_API_GENERATION >= 23
/** The meaning of a launch property. */
typedef enum ol_kernel_launch_prop_type_t {
  /** Ends a list. */
  OL_KERNEL_LAUNCH_PROP_TYPE_NONE = 0,
  /** `data` points to a bool: whether all groups must be resident together. */
  OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE = 1,
  OL_KERNEL_LAUNCH_PROP_TYPE_LAST,
  OL_KERNEL_LAUNCH_PROP_TYPE_FORCE_UINT32 = 0x7fffffff
} ol_kernel_launch_prop_type_t;

/** One entry in a list of launch options. */
typedef struct ol_kernel_launch_prop_t {
  ol_kernel_launch_prop_type_t type;
  void *data;
} ol_kernel_launch_prop_t;

/** Initializer for the last entry of such a list. */
#define OL_KERNEL_LAUNCH_PROP_END {OL_KERNEL_LAUNCH_PROP_TYPE_NONE, NULL}

/** Runs a kernel in queue order, or waits for it if `Queue` is NULL.
 * `ArgPtrs[i]` points to the `ArgSizes[i]` bytes of argument i, which the call
 * copies. `Properties` may be NULL, as may both arrays if `NumArgs` is 0. */
OLX_DECLARE(olLaunchKernel, ol_queue_handle_t Queue, ol_device_handle_t Device,
            ol_symbol_handle_t Kernel,
            const ol_kernel_launch_size_args_t *LaunchSizeArgs,
            const ol_kernel_launch_prop_t *Properties, size_t NumArgs,
            void **ArgPtrs, const size_t *ArgSizes);

/** Gives the most groups that a cooperative launch may have; that many are
 * certain to be resident together. `NumGroups` is not read. */
OLX_DECLARE(olGetKernelMaxCooperativeGroupCount, ol_device_handle_t Device,
            ol_symbol_handle_t Kernel,
            const ol_kernel_launch_size_args_t *LaunchSizeArgs,
            uint32_t *MaxGroupCount);
#else
/** Runs a kernel in queue order, or waits for it if `Queue` is NULL. The
 * arguments are laid out as the fields of a struct, which the call copies. */
OLX_DECLARE(olLaunchKernel, ol_queue_handle_t Queue, ol_device_handle_t Device,
            ol_symbol_handle_t Kernel, const void *ArgumentsData,
            size_t ArgumentsSize,
            const ol_kernel_launch_size_args_t *LaunchSizeArgs);
#endif
