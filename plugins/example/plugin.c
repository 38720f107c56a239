/* The smallest useful plugin: a toy device that runs groups one after another
 * on the calling thread. It only has blocking copies and launches; the core
 * adds queues, events, host functions, fills, pitched copies and lists. */
#define _GNU_SOURCE
#include "toy.h"
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <offload/OffloadPlugin.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SHARED_SIZE = 16384, MAX_GROUP_SIZE = 256, MAX_ARG_BYTES = 1024 };

struct olp_instance_t {
  const olp_core_t *Core;
};

struct olp_program_t {
  void *Library;
  /* The loader knows libraries by path, so the descriptor that is part of the
   * path stays open, and unique, while the library is loaded. */
  int File;
};

__attribute__((format(printf, 3, 4))) static olp_status_t
fail(olp_instance_t *Instance, olp_status_t Status, const char *Format, ...) {
  char Message[512];
  va_list Args;
  va_start(Args, Format);
  vsnprintf(Message, sizeof Message, Format, Args);
  va_end(Args);
  return Instance->Core->Fail(Status, Message);
}

static olp_status_t start(const olp_core_t *Core, olp_instance_t **Instance,
                          uint32_t *NumDevices) {
  olp_instance_t *New = malloc(sizeof *New);
  if (!New)
    return Core->Fail(OLP_ERROR_OUT_OF_RESOURCES, "out of memory");
  New->Core = Core;
  *Instance = New;
  *NumDevices = 1;
  return OLP_SUCCESS;
}

static void stop(olp_instance_t *Instance) { free(Instance); }

static olp_status_t getDeviceInfo(olp_instance_t *Instance, uint32_t Device,
                                  olp_device_info_t *Info) {
  (void)Instance, (void)Device;
  Info->Name = Info->ProductName = "Toy device";
  Info->Uid = "toy-0";
  Info->Type = OLP_DEVICE_CPU;
  Info->Features = OLP_FEATURE_HOST_MEMORY;
  Info->MemorySize = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  Info->MaxAllocationSize = Info->MemorySize;
  Info->SharedMemorySize = SHARED_SIZE;
  Info->ComputeUnits = Info->Lanes = 1;
  Info->AddressBits = 8 * sizeof(void *);
  Info->MaxGroupSize = MAX_GROUP_SIZE;
  for (int Dim = 0; Dim < 3; ++Dim)
    Info->MaxGroupDims[Dim] = MAX_GROUP_SIZE;
  return OLP_SUCCESS;
}

static olp_status_t allocate(olp_instance_t *Instance, uint32_t Device,
                             olp_memory_kind_t Kind, size_t Size,
                             size_t Alignment, void **Address) {
  (void)Device, (void)Kind;
  if (posix_memalign(Address, Alignment, Size) != 0)
    return fail(Instance, OLP_ERROR_OUT_OF_RESOURCES,
                "cannot allocate %zu bytes", Size);
  return OLP_SUCCESS;
}

static olp_status_t release(olp_instance_t *Instance, uint32_t Device,
                            olp_memory_kind_t Kind, size_t Size,
                            size_t Alignment, void *Address) {
  (void)Instance, (void)Device, (void)Kind, (void)Size, (void)Alignment;
  free(Address);
  return OLP_SUCCESS;
}

static olp_status_t copy(olp_instance_t *Instance, uint32_t Device,
                         olp_queue_t *Queue, const olp_copy_t *Copy) {
  (void)Instance, (void)Device, (void)Queue;
  memcpy(Copy->Destination->Address, Copy->Source->Address, Copy->Width);
  return OLP_SUCCESS;
}

/* This library's own ELF header, which the linker names. */
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

static bool holds(const olp_image_t *Image, size_t Offset, size_t Count,
                  size_t Size) {
  return Offset <= Image->Size && Count * Size <= Image->Size - Offset;
}

static olp_status_t rankImage(olp_instance_t *Instance, uint32_t Device,
                              const olp_image_t *Image, uint32_t *Rank) {
  (void)Device;
  ElfW(Ehdr) Header;
  if (Image->Format != OLP_IMAGE_ELF || Image->Size < sizeof Header ||
      !memmem(Image->Data, Image->Size, TOY_MARKER, sizeof TOY_MARKER))
    return fail(Instance, OLP_ERROR_INVALID_BINARY, "it is not a toy image");
  memcpy(&Header, Image->Data, sizeof Header);
  if (Header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
      Header.e_machine != __ehdr_start.e_machine)
    return fail(Instance, OLP_ERROR_INVALID_BINARY, "it is for another CPU");
  /* The loader crashes on a truncated file. The section table comes last. */
  if (!holds(Image, Header.e_phoff, Header.e_phnum, Header.e_phentsize) ||
      !holds(Image, Header.e_shoff, Header.e_shnum, Header.e_shentsize))
    return fail(Instance, OLP_ERROR_INVALID_BINARY, "it is truncated");
  *Rank = 1;
  return OLP_SUCCESS;
}

static olp_status_t unloadProgram(olp_instance_t *Instance,
                                  olp_program_t *Program) {
  (void)Instance;
  if (Program->Library)
    dlclose(Program->Library);
  if (Program->File >= 0)
    close(Program->File);
  free(Program);
  return OLP_SUCCESS;
}

static olp_status_t loadProgram(olp_instance_t *Instance, uint32_t Device,
                                const olp_image_t *Image,
                                olp_program_t **Program) {
  (void)Device;
  olp_program_t *New = calloc(1, sizeof *New);
  if (!New)
    return fail(Instance, OLP_ERROR_OUT_OF_RESOURCES, "out of memory");
  New->File = memfd_create("toy-image", MFD_CLOEXEC);
  char Path[32];
  snprintf(Path, sizeof Path, "/proc/self/fd/%d", New->File);

  olp_status_t Status = OLP_SUCCESS;
  if (New->File < 0 ||
      write(New->File, Image->Data, Image->Size) != (ssize_t)Image->Size)
    Status = fail(Instance, OLP_ERROR_HOST_IO, "%s", strerror(errno));
  else if (!(New->Library = dlopen(Path, RTLD_NOW | RTLD_LOCAL)))
    Status = fail(Instance, OLP_ERROR_INVALID_BINARY, "%s", dlerror());

  if (Status == OLP_SUCCESS)
    *Program = New;
  else
    unloadProgram(Instance, New);
  return Status;
}

static olp_status_t getKernel(olp_instance_t *Instance, olp_program_t *Program,
                              const char *Name, olp_kernel_info_t *Info) {
  char *Symbol;
  if (asprintf(&Symbol, "toy_%s", Name) < 0)
    return fail(Instance, OLP_ERROR_OUT_OF_RESOURCES, "out of memory");
  toy_kernel_t *Kernel = dlsym(Program->Library, Symbol);
  free(Symbol);
  if (!Kernel)
    return fail(Instance, OLP_ERROR_NOT_FOUND, "there is no kernel %s", Name);
  for (size_t I = 0; I < Kernel->NumArgs; ++I)
    if (Kernel->ArgOffsets[I] + Kernel->ArgSizes[I] > MAX_ARG_BYTES)
      return fail(Instance, OLP_ERROR_INVALID_BINARY,
                  "%s takes more than %d bytes", Name, MAX_ARG_BYTES);
  Info->Kernel = (olp_kernel_t *)Kernel;
  Info->Flags = OLP_KERNEL_KNOWN_ARGUMENTS;
  Info->NumArgs = Kernel->NumArgs;
  Info->ArgSizes = Kernel->ArgSizes;
  Info->ArgOffsets = Kernel->ArgOffsets;
  Info->StaticSharedSize = Kernel->StaticSharedSize;
  return OLP_SUCCESS;
}

static olp_status_t getVariable(olp_instance_t *Instance,
                                olp_program_t *Program, const char *Name,
                                void **Address, size_t *Size) {
  void *Found = dlsym(Program->Library, Name);
  const ElfW(Sym) *Symbol = NULL;
  Dl_info Where;
  if (!Found || !dladdr1(Found, &Where, (void **)&Symbol, RTLD_DL_SYMENT) ||
      !Symbol || ELF64_ST_TYPE(Symbol->st_info) != STT_OBJECT)
    return fail(Instance, OLP_ERROR_NOT_FOUND, "there is no variable %s", Name);
  *Address = Found;
  *Size = Symbol->st_size;
  return OLP_SUCCESS;
}

/* The core has checked the shape, the shared memory and the arguments. */
static olp_status_t launch(olp_instance_t *Instance, uint32_t Device,
                           olp_queue_t *Queue, const olp_launch_t *Launch) {
  (void)Instance, (void)Device, (void)Queue;
  const toy_kernel_t *Kernel = (const toy_kernel_t *)Launch->Kernel;
  _Alignas(16) char Args[MAX_ARG_BYTES], Shared[SHARED_SIZE];
  for (size_t I = 0; I < Launch->NumArgs; ++I)
    memcpy(Args + Kernel->ArgOffsets[I], Launch->ArgPointers[I],
           Launch->ArgSizes[I]);

  toy_group_t Group = {.DynamicShared = Shared};
  memcpy(Group.Count, Launch->GroupCount, sizeof Group.Count);
  memcpy(Group.Size, Launch->GroupSize, sizeof Group.Size);
  for (Group.Id[2] = 0; Group.Id[2] < Group.Count[2]; ++Group.Id[2])
    for (Group.Id[1] = 0; Group.Id[1] < Group.Count[1]; ++Group.Id[1])
      for (Group.Id[0] = 0; Group.Id[0] < Group.Count[0]; ++Group.Id[0])
        Kernel->Run(&Group, Args);
  return OLP_SUCCESS;
}

const olp_plugin_t *olpGetPlugin(void) {
  static const olp_plugin_t Plugin = {
      .StructSize = sizeof Plugin,
      .AbiVersion = OLP_ABI_VERSION,
      .Backend = OLP_BACKEND_UNKNOWN,
      .Name = "Toy",
      .Start = start,
      .Stop = stop,
      .GetDeviceInfo = getDeviceInfo,
      .Allocate = allocate,
      .Free = release,
      .Copy = copy,
      .RankImage = rankImage,
      .LoadProgram = loadProgram,
      .UnloadProgram = unloadProgram,
      .GetKernel = getKernel,
      .Launch = launch,
      .GetVariable = getVariable,
  };
  return &Plugin;
}
