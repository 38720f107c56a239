/* A cooperative launch with nothing but LLVM 23's API. */
#include "../common/example.h"

int main(void) {
  check(olInit(NULL));
  image_t Image = readImage("reverse.img");
  ol_device_handle_t Device = Image.Devices[0];
  ol_program_handle_t Program;
  ol_symbol_handle_t Kernel;
  check(olCreateProgram(Device, Image.Data, Image.Size, &Program));
  free(Image.Data);
  check(olGetSymbol(Program, "reverse", OL_SYMBOL_KIND_KERNEL, &Kernel));

  /* As many groups as are certain to be resident together. */
  ol_kernel_launch_size_args_t Size = {
      .Dimensions = 1, .NumGroups = {1, 1, 1}, .GroupSize = {64, 1, 1}};
  check(olGetKernelMaxCooperativeGroupCount(Device, Kernel, &Size,
                                            &Size.NumGroups.x));
  const uint32_t Count = Size.NumGroups.x * Size.GroupSize.x;

  void *Memory;
  check(olMemAlloc(Device, OL_ALLOC_TYPE_MANAGED, Count * sizeof(uint32_t),
                   &Memory));
  uint32_t *Values = Memory;
  for (uint32_t I = 0; I < Count; ++I)
    Values[I] = I;

  bool Cooperative = true;
  const ol_kernel_launch_prop_t Properties[] = {
      {OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE, &Cooperative},
      OL_KERNEL_LAUNCH_PROP_END};
  void *Args[] = {&Values};
  const size_t ArgSizes[] = {sizeof Values};
  ol_queue_handle_t Queue;
  check(olCreateQueue(Device, &Queue));
  check(olLaunchKernel(Queue, Device, Kernel, &Size, Properties, 1, Args,
                       ArgSizes));
  check(olSyncQueue(Queue));

  for (uint32_t I = 0; I < Count; ++I)
    if (Values[I] != Count - 1 - I)
      fail("the result is wrong");
  printf("reversed %u values with %u groups\n", Count, Size.NumGroups.x);

  check(olDestroyQueue(Queue));
  check(olMemFree(Memory));
  check(olDestroyProgram(Program));
  check(olShutDown());
  return 0;
}
