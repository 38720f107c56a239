/* A plugin that does nothing, so that a launch costs only what the core adds.
 * Each queue counts its launches, and its native handle is that counter. */
#include <offload/OffloadPlugin.h>
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* Two cache lines, so that threads share none even with adjacent prefetch. */
struct olp_queue_t {
  _Alignas(128) uint64_t Launches;
};

static char Token;

static olp_status_t start(const olp_core_t *Core, olp_instance_t **Instance,
                          uint32_t *NumDevices) {
  *Instance = (olp_instance_t *)&Token;
  *NumDevices = 1;
  return OLP_SUCCESS;
}

static olp_status_t getDeviceInfo(olp_instance_t *Instance, uint32_t Device,
                                  olp_device_info_t *Info) {
  Info->Name = "Null device";
  /* Limits like a GPU's, so that the core has them to check. */
  Info->MaxGroupSize = 1024;
  Info->SharedMemorySize = 48 << 10;
  for (int Dim = 0; Dim < 3; ++Dim) {
    Info->MaxGroupDims[Dim] = 1024;
    Info->MaxGroupCount[Dim] = 65535;
    Info->MaxGridDims[Dim] = UINT32_MAX;
  }
  return OLP_SUCCESS;
}

static olp_status_t rankImage(olp_instance_t *Instance, uint32_t Device,
                              const olp_image_t *Image, uint32_t *Rank) {
  *Rank = 1;
  return OLP_SUCCESS;
}

static olp_status_t loadProgram(olp_instance_t *Instance, uint32_t Device,
                                const olp_image_t *Image,
                                olp_program_t **Program) {
  *Program = (olp_program_t *)&Token;
  return OLP_SUCCESS;
}

/* Every kernel takes two pointers and an int. */
static olp_status_t getKernel(olp_instance_t *Instance, olp_program_t *Program,
                              const char *Name, olp_kernel_info_t *Info) {
  static const size_t Sizes[] = {8, 8, 4}, Offsets[] = {0, 8, 16};
  Info->Kernel = (olp_kernel_t *)&Token;
  Info->Flags = OLP_KERNEL_KNOWN_ARGUMENTS;
  Info->NumArgs = 3;
  Info->ArgSizes = Sizes;
  Info->ArgOffsets = Offsets;
  return OLP_SUCCESS;
}

static olp_status_t launch(olp_instance_t *Instance, uint32_t Device,
                           olp_queue_t *Queue, const olp_launch_t *Launch) {
  ++Queue->Launches;
  return OLP_SUCCESS;
}

static olp_status_t createQueue(olp_instance_t *Instance, uint32_t Device,
                                olp_queue_t **Queue, uint64_t *NativeHandle) {
  olp_queue_t *New = aligned_alloc(_Alignof(olp_queue_t), sizeof *New);
  if (!New)
    return OLP_ERROR_OUT_OF_RESOURCES;
  New->Launches = 0;
  *Queue = New;
  *NativeHandle = (uintptr_t)&New->Launches;
  return OLP_SUCCESS;
}

static void destroyQueue(olp_instance_t *Instance, olp_queue_t *Queue) {
  free(Queue);
}

static olp_status_t queryQueue(olp_instance_t *Instance, olp_queue_t *Queue,
                               bool *Done) {
  *Done = true;
  return OLP_SUCCESS;
}

static olp_status_t recordEvent(olp_instance_t *Instance, olp_queue_t *Queue,
                                bool Timed, olp_event_t **Event) {
  *Event = (olp_event_t *)&Token;
  return OLP_SUCCESS;
}

static olp_status_t queryEvent(olp_instance_t *Instance, olp_event_t *Event,
                               bool *Done) {
  return queryQueue(Instance, NULL, Done);
}

static olp_status_t syncQueue(olp_instance_t *Instance, olp_queue_t *Queue) {
  return OLP_SUCCESS;
}

static olp_status_t syncEvent(olp_instance_t *Instance, olp_event_t *Event) {
  return OLP_SUCCESS;
}

static olp_status_t waitEvent(olp_instance_t *Instance, olp_queue_t *Queue,
                              olp_event_t *Event) {
  return OLP_SUCCESS;
}

static void destroyEvent(olp_instance_t *Instance, olp_event_t *Event) {}

static olp_status_t getElapsedTime(olp_instance_t *Instance, olp_event_t *Start,
                                   olp_event_t *End, int64_t *Nanoseconds) {
  return OLP_ERROR_UNSUPPORTED;
}

static olp_status_t allocate(olp_instance_t *Instance, uint32_t Device,
                             olp_memory_kind_t Kind, size_t Size,
                             size_t Alignment, void **Address) {
  return OLP_ERROR_UNSUPPORTED;
}

static olp_status_t release(olp_instance_t *Instance, uint32_t Device,
                            olp_memory_kind_t Kind, size_t Size,
                            size_t Alignment, void *Address) {
  return OLP_ERROR_UNSUPPORTED;
}

static olp_status_t copy(olp_instance_t *Instance, uint32_t Device,
                         olp_queue_t *Queue, const olp_copy_t *Copy) {
  return OLP_ERROR_UNSUPPORTED;
}

static olp_status_t unloadProgram(olp_instance_t *Instance,
                                  olp_program_t *Program) {
  return OLP_SUCCESS;
}

static void stop(olp_instance_t *Instance) {}

const olp_plugin_t *olpGetPlugin(void) {
  static const olp_plugin_t Table = {
      .StructSize = sizeof Table,
      .AbiVersion = OLP_ABI_VERSION,
      .Name = "null",
      .Start = start,
      .GetDeviceInfo = getDeviceInfo,
      .RankImage = rankImage,
      .LoadProgram = loadProgram,
      .GetKernel = getKernel,
      .Launch = launch,
      .CreateQueue = createQueue,
      .DestroyQueue = destroyQueue,
      .QueryQueue = queryQueue,
      .RecordEvent = recordEvent,
      .QueryEvent = queryEvent,
      .Stop = stop,
      .UnloadProgram = unloadProgram,
      .SyncQueue = syncQueue,
      .DestroyEvent = destroyEvent,
      .SyncEvent = syncEvent,
      .WaitEvent = waitEvent,
      .Allocate = allocate,
      .Free = release,
      .Copy = copy,
      .GetElapsedTime = getElapsedTime,
  };
  return &Table;
}
