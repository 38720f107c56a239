/* Each face in a process is a library of its own, with its own handles. */
#include "check.h"
#include <dlfcn.h>

static void *Faces[3];
static ol_device_handle_t Devices[3];

/* These functions have one signature in every generation, apart from LLVM 22's
 * olInit, which ignores the register that an argument arrives in. */
#define CALL(Face, Name) ((__typeof__(Name) *)dlsym(Faces[Face], #Name))

static bool keepLast(ol_device_handle_t Device, void *Last) {
  *(ol_device_handle_t *)Last = Device;
  return true;
}

static ol_result_t ask(int Face, ol_device_handle_t Device) {
  size_t Size;
  return CALL(Face, olGetDeviceInfoSize)(Device, OL_DEVICE_INFO_NAME, &Size);
}

CASE(they_count_apart_and_refuse_each_others_handles) {
  const char *Names[] = {"libLLVMOffload.so.22.1", "libLLVMOffload.so.23.1",
                         "libLLVMOffload.so.24.0"};
  for (int I = 0; I < 3; ++I) {
    /* Global, so that a face that called a function by name would get 22's. */
    CHECK((Faces[I] = dlopen(Names[I], RTLD_NOW | RTLD_GLOBAL)));
    GIVES(UNINITIALIZED, CALL(I, olShutDown)());
    OK(CALL(I, olInit)(NULL));
    OK(CALL(I, olIterateDevicesWithCodeLoc)(keepLast, &Devices[I], NULL));
  }
  for (int I = 0; I < 3; ++I) {
    OK(ask(I, Devices[I]));
    GIVES(INVALID_DEVICE, ask(I, Devices[(I + 1) % 3]));
    GIVES(INVALID_DEVICE, ask(I, Devices[(I + 2) % 3]));
    OK(CALL(I, olShutDown)());
    GIVES(UNINITIALIZED, ask(I, Devices[I]));
  }
}
