/* LLVM 24: contexts and what they own. */
#include "fixture.h"
#include <unistd.h>

CASE(creation_checks_its_devices) {
  start();
  ol_context_handle_t Context = NULL;
  ol_device_handle_t Mixed[] = {Host[0], Toy}, WithNull[] = {Host[0], NULL};
  GIVES(INVALID_SIZE, olCreateContext(0, NULL, NULL));
  GIVES(INVALID_NULL_POINTER, olCreateContext(1, NULL, &Context));
  GIVES(INVALID_NULL_POINTER, olCreateContext(1, Host, NULL));
  GIVES(INVALID_NULL_HANDLE, olCreateContext(2, WithNull, &Context));
  GIVES(INVALID_DEVICE, olCreateContext(2, Mixed, &Context));
  CHECK(Context == NULL);
  CHECK(contextOf(Host[0]) != contextOf(Host[0]));
}

CASE(queries_give_the_devices_as_they_were_listed) {
  start();
  struct list {
    ol_device_handle_t At[3];
  } Given = {{Host[1], Host[0], Host[1]}};
  ol_context_handle_t C;
  OK(olCreateContext(3, Given.At, &C));
  CHECK(INFO(size_t, Context, C, OL_CONTEXT_INFO_NUM_DEVICES) == 3);
  CHECK(INFO(ol_platform_handle_t, Context, C, OL_CONTEXT_INFO_PLATFORM) ==
        platformOf(Host[0]));
  struct list Found = INFO(struct list, Context, C, OL_CONTEXT_INFO_DEVICES);
  CHECK(memcmp(&Found, &Given, sizeof Given) == 0);
  GIVES(INVALID_SIZE, olGetContextInfo(C, OL_CONTEXT_INFO_DEVICES, 23, &Found));
  GIVES(INVALID_SIZE, olGetContextInfo(NULL, OL_CONTEXT_INFO_DEVICES, 0, NULL));
  GIVES(INVALID_NULL_HANDLE,
        olGetContextInfo(NULL, OL_CONTEXT_INFO_DEVICES, 8, NULL));
  GIVES(INVALID_ENUMERATION,
        olGetContextInfo(C, OL_CONTEXT_INFO_LAST, 24, &Found));
}

CASE(a_device_must_be_in_the_context) {
  start();
  ol_context_handle_t C = contextOf(Host[0]);
  ol_queue_handle_t Queue;
  ol_program_handle_t Program;
  void *Block;
  bool Yes;
  GIVES(INVALID_DEVICE, olCreateQueue(C, Host[1], &Queue));
  GIVES(INVALID_DEVICE,
        olCreateProgram(C, Host[1], Image, ImageSize, &Program));
  GIVES(INVALID_DEVICE,
        olMemAlloc(C, Host[1], OL_ALLOC_TYPE_DEVICE, 8, &Block));
  GIVES(INVALID_DEVICE, olMemAllocHost(C, Toy, 8, &Block));
  GIVES(INVALID_DEVICE, olMemIsAccessible(C, Host[1], &Block, 8, &Yes));
  GIVES(INVALID_NULL_HANDLE, olCreateQueue(NULL, Host[0], &Queue));
  GIVES(INVALID_CONTEXT, olCreateQueue((void *)Host[0], Host[0], &Queue));
}

CASE(a_queue_knows_its_context) {
  start();
  ol_context_handle_t C = contextOf(Host[0]);
  ol_queue_handle_t Q = queueIn(C, Host[0]);
  CHECK(INFO(ol_context_handle_t, Queue, Q, OL_QUEUE_INFO_CONTEXT) == C);
  CHECK(INFO(bool, Queue, Q, OL_QUEUE_INFO_EMPTY));
}

CASE(destruction_ends_what_it_owns_and_nothing_else) {
  start();
  ol_context_handle_t C = contextOf(Host[0]), Other = contextOf(Host[0]);
  ol_queue_handle_t Queue = queueIn(C, Host[0]), Kept = queueIn(Other, Host[0]);
  ol_program_handle_t Program = programIn(C);
  ol_symbol_handle_t Kernel = kernelOf(Program, "add");
  ol_event_handle_t Event;
  void *Block, *KeptBlock;
  bool IsLive;
  size_t Size;
  OK(olCreateEvent(Queue, OL_EVENT_FLAGS_NONE, &Event));
  OK(olMemAllocHost(C, Host[0], 8, &Block));
  OK(olMemAllocHost(Other, Host[0], 8, &KeptBlock));

  OK(olDestroyContext(C));
  GIVES(INVALID_CONTEXT, olDestroyContext(C));
  GIVES(INVALID_CONTEXT, olMemFree(C, Block));
  GIVES(INVALID_QUEUE, olSyncQueue(Queue));
  GIVES(INVALID_EVENT, olSyncEvent(Event));
  GIVES(INVALID_ARGUMENT, olDestroyProgram(Program));
  GIVES(INVALID_ARGUMENT,
        olGetSymbolInfoSize(Kernel, OL_SYMBOL_INFO_KIND, &Size));
  OK(olMemIsAccessible(NULL, Host[0], Block, 8, &IsLive));
  CHECK(!IsLive);
  OK(olSyncQueue(Kept));
  OK(olMemFree(Other, KeptBlock));
}

static void setFlagLate(void *Flag) {
  usleep(50000);
  setFlag(Flag);
}

CASE(destruction_waits_only_for_its_own_destroyed_queues) {
  start();
  ol_context_handle_t C = contextOf(Host[0]), Other = contextOf(Host[0]);
  ol_queue_handle_t Live = queueIn(C, Host[0]), Gone = queueIn(C, Host[0]);
  ol_queue_handle_t Foreign = queueIn(Other, Host[0]);
  static atomic_int Go, GoneRan, LiveRan;
  OK(olLaunchHostFunction(Foreign, awaitFlag, &Go));
  OK(olLaunchHostFunction(Live, awaitFlag, &Go));
  OK(olLaunchHostFunction(Live, setFlag, &LiveRan));
  OK(olLaunchHostFunction(Gone, setFlagLate, &GoneRan));
  OK(olDestroyQueue(Foreign));
  OK(olDestroyQueue(Gone));
  OK(olDestroyContext(C));
  CHECK(GoneRan && !LiveRan);
  setFlag(&Go);
  OK(olShutDown());
  CHECK(LiveRan);
}
