/* A launch remembers its queue and kernel. That must never keep a handle valid
 * or an object alive. */
#include "fixture.h"
#include <pthread.h>

enum { THREADS = 3, ROUNDS = 100 };

static _Atomic(ol_queue_handle_t) Queue;
static _Atomic(ol_symbol_handle_t) Kernel;
static _Atomic(ol_device_handle_t) Device;
static ol_program_handle_t Program;
static atomic_long Accepted;
static atomic_int Stop;
static long Sum;

static void makeObjects(void) {
  ol_queue_handle_t New;
  OK(olCreateProgram(Host[0], Image, ImageSize, &Program));
  OK(olCreateQueue(Host[0], &New));
  Device = Host[0];
  Kernel = kernelOf(Program, "plain_values");
  Queue = New;
}

static ol_result_t addOne(ol_queue_handle_t On, ol_symbol_handle_t With) {
  long *Out = &Sum, One = 1;
  void *Args[] = {&Out, &One};
  size_t Sizes[] = {sizeof Out, sizeof One};
  return olLaunchKernel(On, Device, With, &OneItem, NULL, 2, Args, Sizes);
}

CASE(a_launched_program_is_unloaded_when_it_is_destroyed) {
  start();
  makeObjects();
  int Unloaded = 0;
  witnessUnload(Program, &Unloaded);
  OK(addOne(Queue, Kernel));
  OK(olSyncQueue(Queue));
  OK(olDestroyProgram(Program));
  CHECK(Unloaded);
  GIVES(INVALID_ARGUMENT, addOne(Queue, Kernel));
}

CASE(old_handles_fail_once_their_slots_are_used_again) {
  start();
  makeObjects();
  for (int ByShutdown = 0; ByShutdown < 2; ++ByShutdown) {
    ol_queue_handle_t OldQueue = Queue;
    ol_symbol_handle_t OldKernel = Kernel;
    OK(addOne(Queue, Kernel));
    OK(olSyncQueue(Queue));
    if (ByShutdown) {
      OK(olShutDown());
      start();
    } else {
      OK(olDestroyQueue(Queue));
      OK(olDestroyProgram(Program));
    }
    makeObjects();
    OK(addOne(Queue, Kernel));
    GIVES(INVALID_QUEUE, addOne(OldQueue, Kernel));
    GIVES(INVALID_ARGUMENT, addOne(Queue, OldKernel));
  }
  OK(olShutDown());
  CHECK(Sum == 4);
}

static void *launchUntilStopped(void *Unused) {
  while (!Stop) {
    Accepted += addOne(Queue, Kernel) == OL_SUCCESS;
    sched_yield();
  }
  return Unused;
}

CASE(each_launch_that_races_with_an_end_runs_or_is_refused) {
  pthread_t Threads[THREADS];
  for (int I = 0; I < THREADS; ++I)
    CHECK(pthread_create(&Threads[I], NULL, launchUntilStopped, NULL) == 0);
  start();
  for (int Round = 0; Round < ROUNDS; ++Round) {
    makeObjects();
    for (long Before = Accepted; Accepted < Before + 10;)
      sched_yield();
    if (Round % 4 == 0) {
      OK(olShutDown());
      start();
    } else {
      OK(olDestroyProgram(Program));
      OK(olDestroyQueue(Queue));
    }
  }
  Stop = 1;
  for (int I = 0; I < THREADS; ++I)
    pthread_join(Threads[I], NULL);
  OK(olShutDown());
  CHECK(Sum == Accepted);
}

static void *shutDownNow(void *Unused) {
  OK(olShutDown());
  return Unused;
}

CASE(old_handles_fail_while_their_shutdown_still_waits) {
  start();
  makeObjects();
  ol_device_handle_t OldDevice = Host[0];
  void *Block;
  OK(olMemAlloc(OldDevice, OL_ALLOC_TYPE_MANAGED, 8, &Block));
  OK(olLaunchHostFunction(Queue, awaitFlag, &Stop));
  OK(addOne(Queue, Kernel));
  pthread_t Thread;
  CHECK(pthread_create(&Thread, NULL, shutDownNow, NULL) == 0);
  ol_result_t Result;
  while (!(Result = olQueryQueue(Queue, NULL)) ||
         Result->Code != OL_ERRC_UNINITIALIZED)
    sched_yield();
  start();
  GIVES(INVALID_DEVICE,
        olMemAlloc(OldDevice, OL_ALLOC_TYPE_MANAGED, 8, &Block));
  GIVES(INVALID_QUEUE, addOne(Queue, Kernel));
  Stop = 1;
  pthread_join(Thread, NULL);
  CHECK(Sum == 1);
}

static void endEverything(void *Done) {
  OK(addOne(Queue, Kernel));
  OK(olDestroyProgram(Program));
  OK(olDestroyQueue(Queue));
  GIVES(UNSUPPORTED, olShutDown());
  setFlag(Done);
}

CASE(a_host_function_can_end_its_own_queue_but_not_the_library) {
  start();
  makeObjects();
  OK(olLaunchHostFunction(Queue, endEverything, &Stop));
  awaitFlag(&Stop);
  OK(olShutDown());
  CHECK(Sum == 1);
}

static bool shutDown(ol_device_handle_t Visited, void *Visits) {
  size_t Size;
  if (++*(int *)Visits == 1)
    OK(olShutDown());
  GIVES(UNINITIALIZED,
        olGetDeviceInfoSize(Visited, OL_DEVICE_INFO_NAME, &Size));
  return false;
}

CASE(an_iteration_callback_can_shut_down) {
  start();
  int Visits = 0;
  OK(olIterateDevices(shutDown, &Visits));
  CHECK(Visits == 1);
  start();
}
