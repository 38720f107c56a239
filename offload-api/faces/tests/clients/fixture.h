/* The devices and the image that the clients use. */
#include "check.h"

/* The two host devices, and the example plugin's. */
ol_device_handle_t Host[2], Toy;
char Image[1 << 20];
size_t ImageSize;

const ol_kernel_launch_size_args_t OneItem = {1, {1, 1, 1}, {1, 1, 1}, 0};

ol_platform_handle_t platformOf(ol_device_handle_t Device) {
  return INFO(ol_platform_handle_t, Device, Device, OL_DEVICE_INFO_PLATFORM);
}

ol_platform_backend_t backendOf(ol_platform_handle_t Platform) {
  return INFO(ol_platform_backend_t, Platform, Platform,
              OL_PLATFORM_INFO_BACKEND);
}

bool noteDevice(ol_device_handle_t Device, void *NumHosts) {
  ol_platform_backend_t Backend = backendOf(platformOf(Device));
  if (Backend == OL_PLATFORM_BACKEND_HOST)
    Host[(*(int *)NumHosts)++] = Device;
  if (Backend == OL_PLATFORM_BACKEND_UNKNOWN)
    Toy = Device;
  return true;
}

void readImage(void) {
  FILE *File = fopen("kernels.so", "rb");
  CHECK(File);
  ImageSize = fread(Image, 1, sizeof Image, File);
  CHECK(feof(File));
  fclose(File);
}

void start(void) {
#ifdef OL_INIT_ARGS_INIT
  OK(olInit(NULL));
#else
  OK(olInit());
#endif
  int NumHosts = 0;
  OK(olIterateDevices(noteDevice, &NumHosts));
  CHECK(NumHosts == 2 && Toy);
  readImage();
}

/* A host function that holds its queue until the flag is set. */
void awaitFlag(void *Flag) {
  while (!atomic_load((atomic_int *)Flag))
    sched_yield();
}

void setFlag(void *Flag) { atomic_store((atomic_int *)Flag, 1); }

ol_symbol_handle_t kernelOf(ol_program_handle_t Program, const char *Name) {
  ol_symbol_handle_t Kernel;
  OK(olGetSymbol(Program, Name, OL_SYMBOL_KIND_KERNEL, &Kernel));
  return Kernel;
}

ol_symbol_handle_t variableOf(ol_program_handle_t Program, const char *Name) {
  ol_symbol_handle_t Variable;
  OK(olGetSymbol(Program, Name, OL_SYMBOL_KIND_GLOBAL_VARIABLE, &Variable));
  return Variable;
}

/* Has the program's destructor set `Flag`. */
void witnessUnload(ol_program_handle_t Program, int *Flag) {
  void *Address = INFO(void *, Symbol, variableOf(Program, "unload_witness"),
                       OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS);
  OK(olMemcpy(NULL, Address, Host[0], &Flag, Host[0], sizeof Flag));
}

#if OLX_API_GENERATION >= 24
ol_context_handle_t contextOf(ol_device_handle_t Device) {
  ol_context_handle_t Context;
  OK(olCreateContext(1, &Device, &Context));
  return Context;
}

ol_queue_handle_t queueIn(ol_context_handle_t Context,
                          ol_device_handle_t Device) {
  ol_queue_handle_t Queue;
  OK(olCreateQueue(Context, Device, &Queue));
  return Queue;
}

ol_program_handle_t programIn(ol_context_handle_t Context) {
  ol_program_handle_t Program;
  OK(olCreateProgram(Context, Host[0], Image, ImageSize, &Program));
  return Program;
}
#endif
