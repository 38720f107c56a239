/* Enough of an OpenMP offloading runtime to run main.c, in place of libomp and
 * libomptarget. It serves one host thread, and keeps no data on the device from
 * one region to the next.
 *
 * Each region gets a queue of its own. A `nowait` region ends with an event,
 * and the queue of a region that depends on it starts by waiting for that. */
#include "../common/example.h"
#include "clang_abi.h"

#define MAX_MAPS 15
#define MAX_PENDING 64

static const device_image_t *Image;
static ol_device_handle_t Device, Host;
static ol_program_handle_t Program;

/* The queue of the `nowait` region that is being submitted, or NULL. */
static ol_queue_handle_t TaskQueue;

/* For each dependence since the last taskwait, the end of its region. */
static struct {
  void *Address;
  ol_event_handle_t Done;
} Pending[MAX_PENDING];
static size_t NumPending;

static bool chooseDevices(ol_device_handle_t Candidate, void *Unused) {
  (void)Unused;
  bool Valid;
  ol_device_type_t Type;
  check(olIsValidBinary(Candidate, Image->Begin, Image->End - Image->Begin,
                        &Valid));
  check(olGetDeviceInfo(Candidate, OL_DEVICE_INFO_TYPE, sizeof Type, &Type));
  if (Valid && !Device)
    Device = Candidate;
  if (Type == OL_DEVICE_TYPE_HOST)
    Host = Candidate;
  return true;
}

/* Called before main, with the images that clang embedded in the program. */
void __tgt_register_lib(const binary_t *Binary) {
  Image = &Binary->Images[0];
  check(olInit(NULL));
  check(olIterateDevices(chooseDevices, NULL));
  if (!Device)
    fail("no device can run the image");
  check(olCreateProgram(Device, Image->Begin, Image->End - Image->Begin,
                        &Program));
}

void __tgt_unregister_lib(const binary_t *Binary) {
  (void)Binary;
  /* Not checked: this may be running because a check has failed. */
  olShutDown();
}

static ol_symbol_handle_t findKernel(const void *Region) {
  const entry_t *Entry = Image->Entries;
  while (Entry->Region != Region)
    if (++Entry == Image->EntriesEnd)
      fail("the image lacks a region");
  ol_symbol_handle_t Kernel;
  check(olGetSymbol(Program, Entry->Name, OL_SYMBOL_KIND_KERNEL, &Kernel));
  return Kernel;
}

/* Map, launch, map back. */
static void submit(ol_queue_handle_t Queue, ol_symbol_handle_t Kernel,
                   const maps_t *Maps) {
  if (Maps->Count > MAX_MAPS)
    fail("a region has too many map clauses");
  /* The first parameter is for a launch environment, which the CPU lacks. */
  void *Copies[MAX_MAPS] = {0}, *Values[1 + MAX_MAPS] = {0};
  size_t NumArgs = 1;
  for (uint32_t I = 0; I < Maps->Count; ++I) {
    if (!(Maps->Types[I] & MAP_PARAMETER))
      continue;
    if (Maps->Types[I] & MAP_BY_VALUE) {
      Values[NumArgs++] = Maps->Bases[I];
      continue;
    }
    check(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, Maps->Sizes[I], &Copies[I]));
    if (Maps->Types[I] & MAP_TO)
      check(olMemcpy(Queue, Copies[I], Device, Maps->Begins[I], Host,
                     Maps->Sizes[I]));
    Values[NumArgs++] = (char *)Copies[I] - (Maps->Begins[I] - Maps->Bases[I]);
  }

  void *Args[1 + MAX_MAPS];
  size_t ArgSizes[1 + MAX_MAPS];
  for (size_t I = 0; I < NumArgs; ++I) {
    Args[I] = &Values[I];
    ArgSizes[I] = sizeof Values[I];
  }
  const ol_kernel_launch_size_args_t Once = {1, {1, 1, 1}, {1, 1, 1}, 0};
  check(olLaunchKernel(Queue, Device, Kernel, &Once, NULL, NumArgs, Args,
                       ArgSizes));

  for (uint32_t I = 0; I < Maps->Count; ++I)
    if (Copies[I] && Maps->Types[I] & MAP_FROM)
      check(olMemcpy(Queue, Maps->Begins[I], Host, Copies[I], Device,
                     Maps->Sizes[I]));
  /* The library keeps each block until the work queued so far is done. */
  for (uint32_t I = 0; I < Maps->Count; ++I)
    if (Copies[I])
      check(olMemFree(Copies[I]));
}

/* A `target` region. Without a queue, each call blocks. */
int __tgt_target_kernel(void *Location, int64_t DeviceId, int32_t Teams,
                        int32_t Threads, void *Region, const maps_t *Maps) {
  (void)Location, (void)DeviceId, (void)Teams, (void)Threads;
  submit(TaskQueue, findKernel(Region), Maps);
  return 0;
}

/* Clang wraps a `nowait` region in a task. */
task_t *__kmpc_omp_target_task_alloc(void *Location, int32_t Thread,
                                     int32_t Flags, size_t TaskSize,
                                     size_t SharedSize,
                                     int32_t (*Run)(int32_t, task_t *)) {
  (void)Location, (void)Thread, (void)Flags;
  task_t *Task = calloc(1, TaskSize + SharedSize);
  if (!Task)
    fail("out of memory");
  *Task = (task_t){(char *)Task + TaskSize, Run};
  return Task;
}

/* The task runs at once, but only submits work. Every dependence counts as
 * `inout`, which orders more than it has to and never less. */
int32_t __kmpc_omp_task_with_deps(void *Location, int32_t Thread, task_t *Task,
                                  int32_t Count, const dependence_t *Depends) {
  (void)Location;
  if (NumPending + Count > MAX_PENDING)
    fail("too many dependences before a taskwait");
  check(olCreateQueue(Device, &TaskQueue));
  for (int32_t I = 0; I < Count; ++I)
    for (size_t Earlier = 0; Earlier < NumPending; ++Earlier)
      if (Pending[Earlier].Address == Depends[I].Address)
        check(olWaitEvents(TaskQueue, &Pending[Earlier].Done, 1));
  Task->Run(Thread, Task);
  free(Task);
  for (int32_t I = 0; I < Count; ++I, ++NumPending) {
    Pending[NumPending].Address = Depends[I].Address;
    check(olCreateEvent(TaskQueue, OL_EVENT_FLAGS_NONE,
                        &Pending[NumPending].Done));
  }
  /* Its work goes on, and its events stay valid. */
  check(olDestroyQueue(TaskQueue));
  TaskQueue = NULL;
  return 0;
}

int32_t __kmpc_omp_taskwait(void *Location, int32_t Thread) {
  (void)Location, (void)Thread;
  while (NumPending > 0) {
    check(olSyncEvent(Pending[--NumPending].Done));
    check(olDestroyEvent(Pending[NumPending].Done));
  }
  return 0;
}

int32_t __kmpc_global_thread_num(void *Location) {
  (void)Location;
  return 0;
}
