/* The kernel format of the toy device, shared by its plugin and its kernels.
 *
 * An image is a shared object that exports TOY_MARKER, and for each kernel a
 * `toy_kernel_t` named "toy_" followed by the kernel's name. */
#ifndef TOY_H
#define TOY_H

#include <stddef.h>
#include <stdint.h>

#define TOY_MARKER "toy device image, version 1"
#define TOY_MAX_ARGS 16

typedef struct {
  uint32_t Id[3], Count[3], Size[3];
  void *DynamicShared;
} toy_group_t;

typedef struct {
  /* Runs all work-items of one group. `Args` is a struct of the arguments. */
  void (*Run)(const toy_group_t *Group, const void *Args);
  size_t StaticSharedSize, NumArgs;
  size_t ArgSizes[TOY_MAX_ARGS], ArgOffsets[TOY_MAX_ARGS];
} toy_kernel_t;

#endif
