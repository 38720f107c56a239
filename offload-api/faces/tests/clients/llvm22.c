/* Where LLVM 22's API differs from 23's. It also builds with LLVM's header. */
#include "fixture.h"

static ol_program_handle_t Program;
static ol_queue_handle_t Queue;

static void startWithProgram(void) {
  start();
  OK(olCreateProgram(Host[0], Image, ImageSize, &Program));
  OK(olCreateQueue(Host[0], &Queue));
}

CASE(init_takes_no_arguments_and_counts) {
  GIVES(UNINITIALIZED, olShutDown());
  OK(olInit());
  OK(olInitWithCodeLoc(NULL));
  OK(olShutDown());
  OK(olShutDownWithCodeLoc(NULL));
  GIVES(UNINITIALIZED, olShutDown());
}

struct add_args {
  char Small;
  int *Out;
  short Medium;
};

CASE(packed_arguments_arrive_with_and_without_a_queue) {
  startWithProgram();
  int Out[8] = {0};
  struct add_args Args = {3, Out, 400};
  ol_kernel_launch_size_args_t Size = {1, {2, 1, 1}, {4, 1, 1}, 0};
  ol_symbol_handle_t Add = kernelOf(Program, "add");
  OK(olLaunchKernel(NULL, Host[0], Add, &Args, sizeof Args, &Size));
  CHECK(Out[7] == 410);

  /* The values are captured, also while the queue is held. */
  atomic_int Go = 0;
  OK(olLaunchHostFunction(Queue, awaitFlag, &Go));
  size_t Unpadded = offsetof(struct add_args, Medium) + sizeof(short);
  OK(olLaunchKernel(Queue, Host[0], Add, &Args, Unpadded, &Size));
  Args.Medium = 0;
  setFlag(&Go);
  OK(olSyncQueue(Queue));
  CHECK(Out[0] == 806 && Out[7] == 820);
}

CASE(a_packed_buffer_must_fit_the_kernel) {
  startWithProgram();
  char Args[256] = {0};
  ol_symbol_handle_t Add = kernelOf(Program, "add");
  GIVES(INVALID_ARGUMENT,
        olLaunchKernel(Queue, Host[0], Add, Args, 17, &OneItem));
  GIVES(INVALID_ARGUMENT,
        olLaunchKernel(Queue, Host[0], Add, Args, 256, &OneItem));
  GIVES(INVALID_ARGUMENT,
        olLaunchKernel(Queue, Host[0], Add, NULL, 0, &OneItem));
  GIVES(INVALID_ARGUMENT, olLaunchKernel(Queue, NULL, Add, NULL, 24, &OneItem));
  GIVES(INVALID_NULL_HANDLE, olLaunchKernel(Queue, NULL, Add, Args, 24, NULL));
  GIVES(INVALID_NULL_POINTER,
        olLaunchKernel(Queue, Host[0], Add, Args, 24, NULL));
  GIVES(INVALID_DEVICE,
        olLaunchKernel(Queue, Host[1], Add, Args, 24, &OneItem));
  ol_symbol_handle_t Variable = variableOf(Program, "unload_witness");
  GIVES(SYMBOL_KIND,
        olLaunchKernel(Queue, Host[0], Variable, NULL, 0, &OneItem));
}

CASE(a_plain_function_is_called_once_with_words) {
  startWithProgram();
  long Sum = 0;
  intptr_t Args[] = {(intptr_t)&Sum, 5};
  ol_kernel_launch_size_args_t Size = {1, {3, 1, 1}, {2, 1, 1}, 0};
  ol_symbol_handle_t Plain = kernelOf(Program, "plain_values");
  OK(olLaunchKernel(NULL, Host[0], Plain, Args, sizeof Args, &Size));
  CHECK(Sum == 5);
}

CASE(events_have_no_flags) {
  startWithProgram();
  atomic_int Go = 0;
  ol_event_handle_t Event;
  OK(olLaunchHostFunction(Queue, awaitFlag, &Go));
  OK(olCreateEvent(Queue, &Event));
  CHECK(!INFO(bool, Event, Event, OL_EVENT_INFO_IS_COMPLETE));
  CHECK(!INFO(bool, Queue, Queue, OL_QUEUE_INFO_EMPTY));
  setFlag(&Go);
  OK(olSyncEvent(Event));
  CHECK(INFO(bool, Event, Event, OL_EVENT_INFO_IS_COMPLETE));
}

CASE(registration_always_pins) {
  start();
  static char Memory[256];
  void *Pinned = NULL;
  OK(olMemRegister(Host[0], Memory, sizeof Memory, 0, &Pinned));
  CHECK(Pinned == Memory);
  OK(olMemUnregister(Host[0], Memory + 1));
  GIVES(INVALID_ARGUMENT, olMemUnregister(Host[0], Memory));
}

CASE(device_queries_end_before_those_of_23) {
  start();
  size_t Size;
  CHECK(INFO(uint32_t, Device, Host[0], OL_DEVICE_INFO_SINGLE_FP_CONFIG) &
        OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN);
  GIVES(INVALID_ENUMERATION,
        olGetDeviceInfoSize(Host[0], OL_DEVICE_INFO_LAST, &Size));
}

CASE(memory_behaves_as_in_23) {
  start();
  char *Block, Byte = 0;
  ol_queue_handle_t ToyQueue;
  OK(olMemAlloc(Host[1], OL_ALLOC_TYPE_HOST, 64, (void **)&Block));
  CHECK(INFO(ol_device_handle_t, Mem, Block, OL_MEM_INFO_DEVICE) == Host[1]);
  GIVES(INVALID_NULL_HANDLE, olMemcpy(NULL, Block, NULL, &Byte, Host[0], 1));
  OK(olCreateQueue(Toy, &ToyQueue));
  GIVES(INVALID_ARGUMENT,
        olMemcpy(ToyQueue, Block, Host[0], &Byte, Host[0], 1));
  GIVES(INVALID_ARGUMENT, olMemFree(Block + 1));
  OK(olMemFree(Block));
  GIVES(INVALID_ARGUMENT, olMemFree(Block));
}
