/* LLVM 24: the library shuts itself down at exit, and never hangs there. */
#include "fixture.h"
#include <sys/wait.h>
#include <unistd.h>

static int Unloaded;
static atomic_int Never;
static ol_queue_handle_t Queue;

static void startWithQueue(void) {
  start();
  Queue = queueIn(contextOf(Host[0]), Host[0]);
}

/* With no other driver running, exit releases all that the library has. */
static void startHostOnly(void) {
  ol_platform_backend_t HostOnly = OL_PLATFORM_BACKEND_HOST;
  OK(olInit(&(ol_init_args_t){sizeof(ol_init_args_t), 1, &HostOnly}));
  OK(olIterateDevices(noteDevice, &(int){0}));
  readImage();
}

static void checkItIsDown(void) {
  GIVES(UNINITIALIZED, olSyncQueue(Queue));
  OK(olShutDown());
  OK(olShutDown());
  GIVES(UNINITIALIZED, olInit(NULL));
}

static void checkUnloaded(void) { CHECK(Unloaded); }

CASE(later_handlers_find_it_shut_down) {
  atexit(checkItIsDown);
  startWithQueue();
}

CASE(programs_are_unloaded) {
  atexit(checkUnloaded);
  startHostOnly();
  witnessUnload(programIn(contextOf(Host[0])), &Unloaded);
}

static void cleanUp(void) {
  OK(olSyncQueue(Queue));
  OK(olDestroyQueue(Queue));
  OK(olShutDown());
}

CASE(earlier_handlers_can_clean_up) {
  startWithQueue();
  atexit(cleanUp);
}

static void useItAgain(void) {
  GIVES(UNINITIALIZED, olShutDown());
  startWithQueue();
  cleanUp();
}

CASE(without_references_left_exit_changes_nothing) {
  atexit(useItAgain);
  startWithQueue();
  cleanUp();
}

CASE(blocked_work_does_not_hold_up_exit) {
  atexit(checkItIsDown);
  startHostOnly();
  Queue = queueIn(contextOf(Host[0]), Host[0]);
  OK(olLaunchHostFunction(Queue, awaitFlag, &Never));
}

static void exitNow(void *Unused) {
  (void)Unused;
  exit(0);
}

CASE(a_host_function_can_exit) {
  startHostOnly();
  Queue = queueIn(contextOf(Host[0]), Host[0]);
  OK(olLaunchHostFunction(Queue, exitNow, NULL));
  for (;;)
    pause();
}

CASE(a_forked_child_gets_errors_and_exits) {
  startWithQueue();
  static atomic_int Go;
  OK(olLaunchHostFunction(Queue, awaitFlag, &Go));
  pid_t Child = fork();
  if (Child == 0) {
    GIVES(UNINITIALIZED, olSyncQueue(Queue));
    GIVES(UNINITIALIZED, olInit(NULL));
    CHECK(strstr(olShutDown()->Details, "forked"));
    exit(0);
  }
  int Status;
  CHECK(waitpid(Child, &Status, 0) == Child && Status == 0);
  setFlag(&Go);
  cleanUp();
}
