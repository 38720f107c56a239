/* The olx additions: one launch across several devices, then a command list. */
#include "../common/example.h"
#include <offload/OffloadExt.h>

enum { ITEMS = 64, MAX_DEVICES = 64, REPLAYS = 10 };

static const ol_kernel_launch_size_args_t Size = {
    1, {1, 1, 1}, {ITEMS, 1, 1}, 0};

static ol_symbol_handle_t loadKernel(const image_t *Image, size_t Device,
                                     const char *Name) {
  ol_program_handle_t Program;
  ol_symbol_handle_t Kernel;
  check(olCreateProgram(Image->Devices[Device], Image->Data, Image->Size,
                        &Program));
  check(olGetSymbol(Program, Name, OL_SYMBOL_KIND_KERNEL, &Kernel));
  return Kernel;
}

int main(void) {
  check(olInit(NULL));
  image_t Image = readImage("rotate.img");
  const size_t Count = Image.NumDevices, Total = Count * ITEMS;

  /* Every device of a platform can reach its pinned memory. */
  uint32_t *Values;
  check(olMemAlloc(Image.Devices[0], OL_ALLOC_TYPE_HOST, Total * sizeof *Values,
                   (void **)&Values));
  for (size_t I = 0; I < Total; ++I)
    Values[I] = (uint32_t)I;
  void *Args[] = {&Values};
  const size_t ArgSizes[] = {sizeof Values};

  olx_launch_t Launches[MAX_DEVICES];
  for (size_t I = 0; I < Count; ++I) {
    Launches[I] = (olx_launch_t){.StructSize = sizeof(olx_launch_t),
                                 .Kernel = loadKernel(&Image, I, "rotate"),
                                 .Size = Size,
                                 .NumArgs = 1,
                                 .ArgPtrs = Args,
                                 .ArgSizes = ArgSizes};
    check(olCreateQueue(Image.Devices[I], &Launches[I].Queue));
  }
  check(olxLaunchCooperativeKernelMultiDevice(Launches, Count, 0));

  /* This queue's later work waits for all the grids. */
  olx_command_list_handle_t List;
  check(olxCreateCommandList(Image.Devices[0], &List));
  check(olxRecordLaunch(List, loadKernel(&Image, 0, "increment"), &Size, NULL,
                        1, Args, ArgSizes));
  check(olxFinishCommandList(List));
  for (int I = 0; I < REPLAYS; ++I)
    check(olxReplayCommandList(Launches[0].Queue, List));
  check(olxSyncDevice(Image.Devices[0]));

  for (size_t I = 0; I < Total; ++I)
    if (Values[I] != (I + Total - 1) % Total + (I < ITEMS ? REPLAYS : 0))
      fail("a value is wrong");
  printf("rotated %zu values across %zu devices\n", Total, Count);

  /* The last shutdown releases every object. */
  free(Image.Data);
  check(olShutDown());
}
