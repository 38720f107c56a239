/* What a compiler emits for the host device, and what the device gives it.
 *
 * An image is an ELF shared object. It exports one `olx_host_kernel_t` for each
 * kernel, named `__olx_kernel_` followed by the kernel's name. A group runs on
 * one thread from start to end, and that thread runs no other group meanwhile,
 * so thread-local storage is private to a group.
 *
 * All this is compiled into users' kernels: structures only grow at the end. */
#ifndef OFFLOAD_HOST_KERNEL_ABI_H
#define OFFLOAD_HOST_KERNEL_ABI_H

#include <stdint.h>

#include "multi_grid_abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The value of `olx_host_kernel_t::AbiVersion`. Additions do not change it. */
#define OLX_HOST_ABI_VERSION 1
/** What the name of a descriptor starts with. */
#define OLX_HOST_KERNEL_PREFIX "__olx_kernel_"
/** Work-items in a wave, unless a kernel is compiled for 32 or 64. */
#define OLX_HOST_LANES 1
/** Most work-items in a group. */
#define OLX_HOST_MAX_GROUP_SIZE 1024
/** Alignment of the argument buffer. */
#define OLX_HOST_ARGS_ALIGNMENT 16
/** Alignment of static and dynamic shared memory, and of scratch memory. */
#define OLX_HOST_MEMORY_ALIGNMENT 1024
/** Set in a barrier's `Site` to wait for the whole grid. */
#define OLX_HOST_SITE_GRID 0x80000000u

/** Bits of `olx_host_kernel_t::CpuFeatures`: extensions that a compiler may use
 * without being asked. */
typedef enum olx_host_cpu_feature_t {
  OLX_HOST_X86_SSE3 = 1 << 0,
  OLX_HOST_X86_SSSE3 = 1 << 1,
  OLX_HOST_X86_SSE4_1 = 1 << 2,
  OLX_HOST_X86_SSE4_2 = 1 << 3,
  OLX_HOST_X86_POPCNT = 1 << 4,
  OLX_HOST_X86_AVX = 1 << 5,
  OLX_HOST_X86_AVX2 = 1 << 6,
  OLX_HOST_X86_FMA = 1 << 7,
  OLX_HOST_X86_F16C = 1 << 8,
  OLX_HOST_X86_BMI1 = 1 << 9,
  OLX_HOST_X86_BMI2 = 1 << 10,
  OLX_HOST_X86_LZCNT = 1 << 11,
  OLX_HOST_X86_MOVBE = 1 << 12,
  OLX_HOST_X86_AVX512F = 1 << 13,
  OLX_HOST_X86_AVX512BW = 1 << 14,
  OLX_HOST_X86_AVX512CD = 1 << 15,
  OLX_HOST_X86_AVX512DQ = 1 << 16,
  OLX_HOST_X86_AVX512VL = 1 << 17,
  OLX_HOST_X86_AVX512VBMI = 1 << 18,
  OLX_HOST_X86_AVX512VBMI2 = 1 << 19,
  OLX_HOST_X86_AVX512VNNI = 1 << 20,
  OLX_HOST_X86_AVX512BITALG = 1 << 21,
  OLX_HOST_X86_AVX512VPOPCNTDQ = 1 << 22,
  OLX_HOST_X86_AVX512IFMA = 1 << 23,
  OLX_HOST_X86_AVX512BF16 = 1 << 24,
  OLX_HOST_X86_AVX512FP16 = 1 << 25,
  OLX_HOST_X86_AVXVNNI = 1 << 26,
  OLX_HOST_X86_GFNI = 1 << 27,
  /* The image's ELF machine tells which set applies. */
  OLX_HOST_ARM_LSE = 1 << 0,
  OLX_HOST_ARM_FP16 = 1 << 1,
  OLX_HOST_ARM_DOTPROD = 1 << 2,
  OLX_HOST_ARM_SVE = 1 << 3,
  OLX_HOST_ARM_SVE2 = 1 << 4
} olx_host_cpu_feature_t;

/** Bits of `olx_host_kernel_t::Flags`. */
typedef enum olx_host_kernel_flag_t {
  /** Its groups may wait for each other. Those of an ordinary launch then run
   * at once, if a cooperative grid could have as many. */
  OLX_HOST_KERNEL_MAY_WAIT = 1 << 0
} olx_host_kernel_flag_t;

/** Why a kernel stops its launch. */
typedef enum olx_host_stop_t {
  /** It trapped. The processor's trap instruction has the same effect. */
  OLX_HOST_STOP_TRAP = 0,
  /** Work-items of a group wait at different barriers. */
  OLX_HOST_STOP_DIVERGENT_BARRIER = 1
} olx_host_stop_t;

/** What the lanes that meet in `olx_host_group_t::WaveCall` do. Those of them
 * that a caller's `Mask` names are its partners. */
typedef enum olx_host_wave_operation_t {
  /** Nothing: they only meet. */
  OLX_HOST_WAVE_BARRIER = 0,
  /** The result is the mask of the partners whose `Value` is not 0. */
  OLX_HOST_WAVE_BALLOT = 1,
  /** The result is the `Value` of `Lane`, or 0 if that is no partner. */
  OLX_HOST_WAVE_SHUFFLE = 2,
  /** The result is the mask of the partners that have the caller's `Value`. */
  OLX_HOST_WAVE_MATCH = 3
} olx_host_wave_operation_t;

/** Which lanes meet. */
typedef enum olx_host_meeting_t {
  /** Those of `Mask` that have not ended, once each has called with the same
   * `Operation` and `Mask`, at any site. If the wave can do nothing else, those
   * that are furthest behind go on without the rest. */
  OLX_HOST_MEET_MASK = 0,
  /** As the next, but they soon stop waiting for a lane that keeps yielding. */
  OLX_HOST_MEET_LOCKSTEP = 1,
  /** Those at this `Site` and `Depth`, once no lane is behind them. */
  OLX_HOST_MEET_CONVERGED = 2
} olx_host_meeting_t;

/** One lane's part in an operation of its wave. A lane is behind another if it
 * has a greater `Depth`, or the same and a lower `Site`. */
typedef struct olx_host_wave_call_t {
  /** Size of this structure. */
  uint32_t StructSize;
  /** The same for all calls at one `Site`. */
  olx_host_wave_operation_t Operation;
  /** Likewise. */
  olx_host_meeting_t Meeting;
  /** Calls of functions that the lane is in, of those that can lead here. */
  uint32_t Depth;
  /** The place in the kernel, rising in the order of execution. */
  uint32_t Site;
  /** The lane that a shuffle reads. */
  uint32_t Lane;
  /** A bit for each lane, the lowest for lane 0. */
  uint64_t Mask;
  /** The caller's operand. */
  uint64_t Value;
  /** Written by the device. */
  uint64_t Result;
} olx_host_wave_call_t;

/** A running group. Kernels only read it, and pass it to its services.
 *
 * `Item` is the caller's position in the group: x + X * (y + Y * z). Only
 * `BlockId` and `OnFibers` differ among the groups that one thread runs. */
typedef struct olx_host_group_t {
  /** Size of this structure. */
  uint32_t StructSize;
  /** 0 when `RunGroup` starts. Once a service has set it to 1, the device runs
   * the later work-items, and `RunGroup` must return as soon as its current
   * work-item ends. */
  uint32_t OnFibers;
  /** This group's position along x, y and z. */
  uint32_t BlockId[3];
  /** Groups along x, y and z. */
  uint32_t NumBlocks[3];
  /** Work-items in a group along x, y and z. */
  uint32_t NumThreads[3];
  /** Bytes in `DynamicShared`. */
  uint32_t DynamicSharedSize;
  /** 1 in a cooperative or multi-device launch, otherwise 0. */
  uint32_t IsCooperative;
  /** Zero. */
  uint32_t Reserved;
  /** `StaticSharedSize` bytes, not initialized. */
  void *StaticShared;
  /** The launch's dynamic shared memory, not initialized. */
  void *DynamicShared;
  /** `ScratchPerGroup` bytes, plus `ScratchPerItem` for each work-item with
   * their number rounded up to a multiple of 64; not initialized. */
  void *Scratch;
  /** This grid's part in a multi-device launch; NULL in any other launch. */
  const olx_multi_grid_t *MultiGrid;
  /** A word that this grid's groups share, 0 when the launch starts. */
  uint32_t *MultiGridRound;

  /* Services for any kernel. Each may end the group instead of returning, if
   * the launch has failed. */

  /** Fails the launch and never returns. `Message` may be NULL. */
  void (*Stop)(struct olx_host_group_t *Group, olx_host_stop_t Reason,
               const char *Message);
  /** Waits until each group of the grid has called it, and orders memory. One
   * call stands for the whole group. Fails an ordinary launch of several
   * groups. */
  void (*GridBarrier)(struct olx_host_group_t *Group);
  /** One turn of a loop that waits for another group, grid or thread. */
  void (*Pause)(struct olx_host_group_t *Group);

  /* Services for kernels with `RunItem`. They run other work-items on the same
   * thread, so a caller that keeps its ids there restores them afterwards. */

  /** Waits for all work-items of the group that have not ended. The launch
   * fails if one of them passes another `Site`. */
  void (*Barrier)(struct olx_host_group_t *Group, uint32_t Item, uint32_t Site);
  /** As `Pause`, and lets the group's other work-items run. */
  void (*Yield)(struct olx_host_group_t *Group, uint32_t Item);
  /** Ends the calling work-item and never returns. */
  void (*Exit)(struct olx_host_group_t *Group, uint32_t Item);
  /** Waits for other lanes of the caller's wave, and sets `Call->Result`. Only
   * for a kernel whose `Lanes` is more than 1. */
  void (*WaveCall)(struct olx_host_group_t *Group, uint32_t Item,
                   olx_host_wave_call_t *Call);
} olx_host_group_t;

/** A kernel's descriptor. Its integers are read from the file, before any of
 * the image's code runs, so they must be constants. */
typedef struct olx_host_kernel_t {
  /** Size of this structure. */
  uint32_t StructSize;
  /** `OLX_HOST_ABI_VERSION`. */
  uint32_t AbiVersion;
  /** The set of `olx_host_cpu_feature_t` that the image's code needs. */
  uint64_t CpuFeatures;
  /** Runs the work-items of one group: in order of `Item` if it uses the
   * services that need `RunItem`, otherwise in any way. */
  void (*RunGroup)(const void *Args, olx_host_group_t *Group);
  /** Runs one work-item, on a fiber. NULL if `RunGroup` never needs that. */
  void (*RunItem)(const void *Args, olx_host_group_t *Group, uint32_t X,
                  uint32_t Y, uint32_t Z);
  /** For each argument, its offset in `Args` and then its size. */
  const uint32_t *ArgLayout;
  /** Number of arguments. */
  uint32_t NumArgs;
  /** Bytes that the kernel may read at `Args`. */
  uint32_t ArgsSize;
  /** Work-items in a wave: 1, 32 or 64. A wave has consecutive `Item`s. */
  uint32_t Lanes;
  /** Most work-items in a group; 0 for the device's limit. */
  uint32_t MaxGroupSize;
  /** Bytes in `olx_host_group_t::StaticShared`. */
  uint32_t StaticSharedSize;
  /** Bytes of `olx_host_group_t::Scratch` for the group as a whole. */
  uint32_t ScratchPerGroup;
  /** Bytes of `olx_host_group_t::Scratch` for each work-item. */
  uint32_t ScratchPerItem;
  /** Bytes of stack that a work-item needs; 0 for the device's default. */
  uint32_t StackSize;

  /* A descriptor may end before any of the following, which then count as 0. */

  /** For each variable in `StaticShared`, its offset and then its size. In an
   * image built with AddressSanitizer, the bytes between them are poisoned. */
  const uint32_t *SharedLayout;
  /** Number of those variables; 0 if all of `StaticShared` may be used. */
  uint32_t NumSharedVariables;
  /** The set of `olx_host_kernel_flag_t`. A device ignores other bits. */
  uint32_t Flags;
} olx_host_kernel_t;

#ifdef __cplusplus
}
#endif

#endif
