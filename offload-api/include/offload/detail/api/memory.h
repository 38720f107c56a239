/* Allocation, copies, fills and registration. Part of OffloadAPI.h. */

/** Where an allocation lives. */
typedef enum ol_alloc_type_t {
  /** Pinned host memory that the CPU and the device can both use. */
  OL_ALLOC_TYPE_HOST = 0,
  /** The device's own memory. */
  OL_ALLOC_TYPE_DEVICE = 1,
  /** Memory that moves to whichever side uses it. */
  OL_ALLOC_TYPE_MANAGED = 2,
  OL_ALLOC_TYPE_LAST,
  OL_ALLOC_TYPE_FORCE_UINT32 = 0x7fffffff
} ol_alloc_type_t;

/** Allocation queries, with the type of each value. */
typedef enum ol_mem_info_t {
  /** ol_device_handle_t: the owner. From 24 on, host memory has none. */
  OL_MEM_INFO_DEVICE = 0,
  /** void *: the first byte. */
  OL_MEM_INFO_BASE = 1,
  /** size_t: the bytes that were asked for. */
  OL_MEM_INFO_SIZE = 2,
  /** ol_alloc_type_t */
  OL_MEM_INFO_TYPE = 3,
  OL_MEM_INFO_LAST,
  OL_MEM_INFO_FORCE_UINT32 = 0x7fffffff
} ol_mem_info_t;

#if OLX_API_GENERATION >= 24
/** Allocates `Size` bytes, not 0, of device or managed memory. */
OLX_DECLARE(olMemAlloc, ol_context_handle_t Context, ol_device_handle_t Device,
            ol_alloc_type_t Type, size_t Size, void **AllocationOut);
/** The same, at a multiple of `Alignment`, a power of two. */
OLX_DECLARE(olMemAllocAligned, ol_context_handle_t Context,
            ol_device_handle_t Device, ol_alloc_type_t Type, size_t Size,
            size_t Alignment, void **AllocationOut);
/** Allocates `Size` bytes, not 0, of pinned host memory. */
OLX_DECLARE(olMemAllocHost, ol_context_handle_t Context,
            ol_device_handle_t Device, size_t Size, void **AllocationOut);
/** The same, at a multiple of `Alignment`, a power of two. */
OLX_DECLARE(olMemAllocAlignedHost, ol_context_handle_t Context,
            ol_device_handle_t Device, size_t Size, size_t Alignment,
            void **AllocationOut);
/** Frees an allocation by its first byte. Queued work may still use it. */
OLX_DECLARE(olMemFree, ol_context_handle_t Context, void *Address);
/** Reads a fact about the context's allocation that holds `Ptr`. */
OLX_DECLARE(olGetMemInfo, ol_context_handle_t Context, const void *Ptr,
            ol_mem_info_t PropName, size_t PropSize, void *PropValue);
/** Gives the size of that fact. */
OLX_DECLARE(olGetMemInfoSize, ol_context_handle_t Context, const void *Ptr,
            ol_mem_info_t PropName, size_t *PropSizeRet);
/** Tells whether a range lies in one allocation that `Device` can use. With a
 * NULL `Context`, the allocations of all contexts count. */
OLX_DECLARE(olMemIsAccessible, ol_context_handle_t Context,
            ol_device_handle_t Device, const void *Ptr, size_t Size,
            bool *IsAccessible);
#else
/** Allocates `Size` bytes, not 0, aligned for any standard type. */
OLX_DECLARE(olMemAlloc, ol_device_handle_t Device, ol_alloc_type_t Type,
            size_t Size, void **AllocationOut);
#if OLX_API_GENERATION == 23
/** The same, at a multiple of `Alignment`, a power of two. */
OLX_DECLARE(olMemAllocAligned, ol_device_handle_t Device, ol_alloc_type_t Type,
            size_t Size, size_t Alignment, void **AllocationOut);
#endif
/** Frees an allocation by its first byte. Queued work may still use it. */
OLX_DECLARE(olMemFree, void *Address);
/** Reads a fact about the allocation that holds `Ptr`. */
OLX_DECLARE(olGetMemInfo, const void *Ptr, ol_mem_info_t PropName,
            size_t PropSize, void *PropValue);
/** Gives the size of that fact. */
OLX_DECLARE(olGetMemInfoSize, const void *Ptr, ol_mem_info_t PropName,
            size_t *PropSizeRet);
#endif

/** Copies `Size` bytes in queue order, or at once if `Queue` is NULL. Name a
 * host device for ordinary memory; from 24 on, NULL says the same. */
OLX_DECLARE(olMemcpy, ol_queue_handle_t Queue, void *DstPtr,
            ol_device_handle_t DstDevice, const void *SrcPtr,
            ol_device_handle_t SrcDevice, size_t Size);

/** Repeats a pattern over `FillSize` bytes, a multiple of `PatternSize`, in
 * queue order, or at once if `Queue` is NULL. The call copies the pattern. */
OLX_DECLARE(olMemFill, ol_queue_handle_t Queue, void *Ptr, size_t PatternSize,
            const void *PatternPtr, size_t FillSize);

/** A set of `ol_memory_register_flag_t`. LLVM 22 has none, and ignores it. */
typedef uint32_t ol_memory_register_flags_t;

/** Pins host memory for a device and gives the address that kernels use. A
 * range inside a registered one adds a use to that. */
OLX_DECLARE(olMemRegister, ol_device_handle_t Device, void *Ptr, size_t Size,
            ol_memory_register_flags_t Flags, void **PinnedPtr);

#if OLX_API_GENERATION >= 23
/** Options of registration. */
typedef enum ol_memory_register_flag_t {
  /** Pin a range that is new. Without it, such a range gives NULL. */
  OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY = 1 << 0,
  /** Make it an error to unregister an unknown address. */
  OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY = 1 << 1,
  OL_MEMORY_REGISTER_FLAG_LAST = 1 << 2,
  OL_MEMORY_REGISTER_FLAG_FORCE_UINT32 = 0x7fffffff
} ol_memory_register_flag_t;

/** Drops a use of the registered range that holds `Ptr`; the last unpins it. */
OLX_DECLARE(olMemUnregister, ol_device_handle_t Device, void *Ptr,
            ol_memory_register_flags_t Flags);

/** Which way to move managed memory. */
typedef enum ol_mem_migration_flag_t {
  OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE = 1 << 0,
  /** Wins if both are set. */
  OL_MEM_MIGRATION_FLAG_DEVICE_TO_HOST = 1 << 1,
  OL_MEM_MIGRATION_FLAG_LAST = 1 << 2,
  OL_MEM_MIGRATION_FLAG_FORCE_UINT32 = 0x7fffffff
} ol_mem_migration_flag_t;

/** A set of `ol_mem_migration_flag_t`. */
typedef uint32_t ol_mem_migration_flags_t;

/** Queues a hint to move `Count` ranges. Only managed memory is affected. */
OLX_DECLARE(olMemPrefetch, ol_queue_handle_t Queue, size_t Count,
            const void **Mems, const size_t *Sizes,
            ol_mem_migration_flags_t Flags);
#else
/** Drops a use of the registered range that holds `Ptr`; the last unpins it. */
OLX_DECLARE(olMemUnregister, ol_device_handle_t Device, void *Ptr);
#endif
