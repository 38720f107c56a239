// Owned handles, an asynchronous launch, and its time on the device.
#include "../common/example.h"

#include <algorithm>
#include <iterator>
#include <memory>

namespace {

// Calls a function whose last parameter receives a handle, and owns the result.
template <auto Create, auto Destroy, typename T, typename... Params>
auto ownAs(ol_result_t (*)(T *), Params... Args) {
  T *Handle;
  check(Create(Args..., &Handle));
  return std::unique_ptr<T, decltype(Destroy)>(Handle, Destroy);
}

template <auto Create, auto Destroy, typename... Params>
auto own(Params... Args) {
  return ownAs<Create, Destroy>(Destroy, Args...);
}

template <typename... Values>
void launch(ol_queue_handle_t Queue, ol_device_handle_t Device,
            ol_symbol_handle_t Kernel, uint32_t Groups, uint32_t GroupSize,
            Values... Args) {
  const ol_kernel_launch_size_args_t Size{
      1, {Groups, 1, 1}, {GroupSize, 1, 1}, 0};
  void *Pointers[] = {&Args...};
  const size_t Sizes[] = {sizeof Args...};
  check(olLaunchKernel(Queue, Device, Kernel, &Size, nullptr, std::size(Sizes),
                       Pointers, Sizes));
}

void run(ol_device_handle_t Device, const image_t &Image) {
  constexpr uint32_t Groups = 4096, GroupSize = 256, Count = Groups * GroupSize;
  auto Program =
      own<olCreateProgram, olDestroyProgram>(Device, Image.Data, Image.Size);
  ol_symbol_handle_t Saxpy;
  check(olGetSymbol(Program.get(), "saxpy", OL_SYMBOL_KIND_KERNEL, &Saxpy));

  auto Queue = own<olCreateQueue, olDestroyQueue>(Device);
  auto filled = [&](float Value) {
    constexpr size_t Bytes = Count * sizeof Value;
    auto Block =
        own<olMemAlloc, olMemFree>(Device, OL_ALLOC_TYPE_MANAGED, Bytes);
    check(olMemFill(Queue.get(), Block.get(), sizeof Value, &Value, Bytes));
    return Block;
  };
  auto timestamp = [&] {
    return own<olCreateEvent, olDestroyEvent>(Queue.get(),
                                              OL_EVENT_FLAGS_ENABLE_PROFILING);
  };

  auto X = filled(3), Y = filled(1);
  auto Start = timestamp();
  launch(Queue.get(), Device, Saxpy, Groups, GroupSize, 2.0f, X.get(), Y.get());
  auto End = timestamp();
  check(olSyncEvent(End.get()));

  const auto *Result = static_cast<const float *>(Y.get());
  if (std::count(Result, Result + Count, 7.0f) != Count)
    fail("the result is wrong");
  float Milliseconds;
  check(olGetEventElapsedTime(Start.get(), End.get(), &Milliseconds));
  printf("saxpy over %u floats took %.3f ms\n", Count, Milliseconds);
}

} // namespace

int main() {
  check(olInit(nullptr));
  const image_t Image = readImage("saxpy.img");
  run(Image.Devices[0], Image);
  free(Image.Data);
  check(olShutDown());
}
