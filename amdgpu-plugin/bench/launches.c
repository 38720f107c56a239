/* Queues launches on the first AMD GPU through the C API of LLVM 22, which both
 * libraries have. Callgrind counts what `queueLaunches` executes.
 *
 * Usage: launches IMAGE LAUNCHES */
#include <stdbool.h>

#include <OffloadAPI.h>
#include <stdio.h>
#include <stdlib.h>

/* Between syncs; few enough that neither library's ring fills. */
#define BATCH 200

static void check(ol_result_t Result) {
  if (Result) {
    fprintf(stderr, "%s\n", Result->Details);
    exit(1);
  }
}

static bool findGpu(ol_device_handle_t Device, void *Found) {
  ol_platform_handle_t Platform;
  ol_platform_backend_t Backend;
  check(olGetDeviceInfo(Device, OL_DEVICE_INFO_PLATFORM, sizeof Platform,
                        &Platform));
  check(olGetPlatformInfo(Platform, OL_PLATFORM_INFO_BACKEND, sizeof Backend,
                          &Backend));
  if (Backend == OL_PLATFORM_BACKEND_AMDGPU)
    *(ol_device_handle_t *)Found = Device;
  return Backend != OL_PLATFORM_BACKEND_AMDGPU;
}

static ol_device_handle_t Gpu;
static ol_queue_handle_t Queue;
static ol_symbol_handle_t Kernel;
static struct {
  uint32_t *Sum;
  uint32_t Step, Factor;
} Arguments = {NULL, 2, 3};

static void launchBatch(void) {
  ol_kernel_launch_size_args_t Size = {1, {1, 1, 1}, {1, 1, 1}, 0};
  for (int Index = 0; Index < BATCH; ++Index)
    check(olLaunchKernel(Queue, Gpu, Kernel, &Arguments, sizeof Arguments,
                         &Size));
}

__attribute__((noipa)) static void queueLaunches(void) { launchBatch(); }

int main(int Count, char **Words) {
  static char Image[1 << 20];
  FILE *File = Count == 3 ? fopen(Words[1], "rb") : NULL;
  if (!File)
    return 2;
  size_t ImageSize = fread(Image, 1, sizeof Image, File);
  unsigned Batches = atoi(Words[2]) / BATCH;

  check(olInit());
  check(olIterateDevices(findGpu, &Gpu));
  if (!Gpu) {
    fputs("there is no AMD GPU\n", stderr);
    return 1;
  }
  ol_program_handle_t Program;
  check(olCreateProgram(Gpu, Image, ImageSize, &Program));
  check(olGetSymbol(Program, "add", OL_SYMBOL_KIND_KERNEL, &Kernel));
  check(olCreateQueue(Gpu, &Queue));
  check(olMemAlloc(Gpu, OL_ALLOC_TYPE_HOST, 4, (void **)&Arguments.Sum));
  *Arguments.Sum = 0;

  /* The first batch fills each library's pools, and is not counted. */
  for (unsigned Batch = 0; Batch <= Batches; ++Batch) {
    (Batch ? queueLaunches : launchBatch)();
    check(olSyncQueue(Queue));
  }
  if (*Arguments.Sum != 6 * BATCH * (Batches + 1)) {
    fprintf(stderr, "the kernels gave the wrong sum, %u\n", *Arguments.Sum);
    return 1;
  }
  check(olMemFree(Arguments.Sum));
  check(olDestroyQueue(Queue));
  check(olDestroyProgram(Program));
  check(olShutDown());
}
