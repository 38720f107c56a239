/* sweep PLUGIN error|panic STRIDE: makes each step of the mock plugin fail in
 * turn, and goes on as a careful program would. A call may fail only with the
 * injected fault, and must then leave its output alone and work when repeated.
 * Results must be right unless a failure was reported, and nothing may be left
 * in the plugin after the shutdown. */
#include "client.h"

#include <dlfcn.h>

enum { LARGE = 5 << 20 };

static void (*FailAfter)(int64_t Steps, bool Panics);
static bool (*FaultPending)(void);
static int64_t (*LiveObjects)(void);
static bool Panics;
static int Failures;

static ol_device_handle_t Devices[2], Host;
static ol_queue_handle_t Queues[2];
static ol_program_handle_t Programs[2];
static ol_symbol_handle_t Kernels[2];
static void *Blocks[2];
static uint32_t Input[LARGE / 4], Output[LARGE / 4];

/* Whether the call worked. A kind of memory may simply not exist. */
static bool check(int Line, ol_result_t Result) {
  if (!Result || Result->Code == OL_ERRC_UNSUPPORTED)
    return !Result;
  ol_errc_t Code = Panics ? OL_ERRC_BACKEND_FAILURE : OL_ERRC_OUT_OF_RESOURCES;
  if (Result->Code != Code || !strstr(Result->Details, "injected fault"))
    stop(Line, "the injected fault, not", Result->Details);
  ++Failures;
  return false;
}

#define TRY(Call) check(__LINE__, Call)
#define CREATE(Object, Call)                                                   \
  do {                                                                         \
    Object = NULL;                                                             \
    if (!TRY(Call)) {                                                          \
      EXPECT(Object == NULL);                                                  \
      OK(Call);                                                                \
    }                                                                          \
  } while (0)

static bool find_mock(const olx_plugin_info_t *Plugin, void *Out) {
  if (!Plugin->Name || strcmp(Plugin->Name, "Mock") != 0)
    return true;
  EXPECT(Plugin->NumDevices == 2 || strstr(Plugin->Reason, "injected fault"));
  *(ol_platform_handle_t *)Out = Plugin->NumDevices ? Plugin->Platform : NULL;
  return false;
}

static void create(int I) {
  static const char Image[] = "mock image of the api kernels";
  CREATE(Queues[I], olCreateQueue(Devices[I], &Queues[I]));
  CREATE(Programs[I],
         olCreateProgram(Devices[I], Image, sizeof Image - 1, &Programs[I]));
  CREATE(Kernels[I],
         olGetSymbol(Programs[I], "add", OL_SYMBOL_KIND_KERNEL, &Kernels[I]));
  CREATE(Blocks[I],
         olMemAlloc(Devices[I], OL_ALLOC_TYPE_DEVICE, LARGE, &Blocks[I]));
}

static uint32_t One = 1;
static void *Values[2][2] = {{&Blocks[0], &One}, {&Blocks[1], &One}};
static const size_t Sizes[] = {sizeof(void *), sizeof One};
static const ol_kernel_launch_size_args_t Shape = {1, {1, 1, 1}, {4, 1, 1}, 0};

static void launch(ol_queue_handle_t Queue, int I) {
  TRY(olLaunchKernel(Queue, Devices[I], Kernels[I], &Shape, NULL, 2, Values[I],
                     Sizes));
}

static void copies(void) {
  static const uint32_t Pattern[] = {7, 8, 9};
  TRY(olMemcpy(Queues[0], Blocks[0], Devices[0], Input, Host, LARGE));
  launch(Queues[0], 0);
  TRY(olLaunchHostFunction(Queues[0], do_nothing, NULL));
  TRY(olMemFill(Queues[0], (char *)Blocks[0] + 12, 12, Pattern, 1200));
  TRY(olMemcpy(Queues[0], Blocks[1], Devices[1], Blocks[0], Devices[0], LARGE));
  ol_event_handle_t Events[2] = {NULL, NULL};
  TRY(olCreateEvent(Queues[0], OL_EVENT_FLAGS_ENABLE_PROFILING, &Events[0]));
  if (Events[0] && TRY(olWaitEvents(Queues[1], Events, 1))) {
    launch(Queues[1], 1);
    TRY(olMemcpy(Queues[1], Output, Host, Blocks[1], Devices[1], LARGE));
    TRY(olxMemcpy2D(Queues[1], Output + 400, 8, Host, Blocks[1], 4, Devices[1],
                    4, 2));
  }
  float Time;
  if (TRY(olCreateEvent(Queues[0], OL_EVENT_FLAGS_ENABLE_PROFILING,
                        &Events[1])) &&
      TRY(olSyncEvent(Events[1])) && Events[0])
    TRY(olGetEventElapsedTime(Events[0], Events[1], &Time));
  for (int I = 0; I < 2; ++I)
    if (Events[I])
      OK(olDestroyEvent(Events[I]));
}

static bool copies_are_right(void) {
  return Output[0] == 2 && Output[3] == 8 && Output[302] == 9 &&
         Output[402] == 3 &&
         memcmp(Output + 500, Input + 500, LARGE - 2000) == 0;
}

static void lists_and_grids(void) {
  olx_command_list_handle_t List;
  OK(olxCreateCommandList(Devices[0], &List));
  TRY(olxRecordMemFill(List, Blocks[0], 4, &One, 16));
  TRY(olxRecordLaunch(List, Kernels[0], &Shape, NULL, 2, Values[0], Sizes));
  if (TRY(olxFinishCommandList(List)))
    TRY(olxReplayCommandList(Queues[0], List));
  OK(olxDestroyCommandList(List));

  olx_launch_t Grids[2];
  for (int I = 0; I < 2; ++I)
    Grids[I] =
        (olx_launch_t){sizeof Grids[I], Queues[I], Kernels[I], Shape, NULL, 2,
                       Values[I],       Sizes};
  TRY(olMemFill(NULL, Blocks[1], 4, &One, 16));
  Output[2] = 1 + TRY(olxLaunchCooperativeKernelMultiDevice(Grids, 2, 0));
  TRY(olxSyncDevice(Devices[0]));
  TRY(olxSyncDevice(Devices[1]));
  launch(NULL, 0);
  for (int I = 0; I < 2; ++I)
    TRY(olMemcpy(NULL, &Output[I], Host, Blocks[I], Devices[I], 4));
}

static bool lists_and_grids_are_right(void) {
  return Output[0] == Output[2] + 2 && Output[1] == Output[2];
}

/* Repeats work until no failure is reported; one fault costs one attempt. */
static void until_right(void (*Work)(void), bool (*IsRight)(void)) {
  for (int Attempt = 0;; ++Attempt) {
    int Before = Failures;
    memset(Output, 0, LARGE);
    Work();
    TRY(olSyncQueue(Queues[0]));
    TRY(olSyncQueue(Queues[1]));
    if (Failures == Before)
      break;
    EXPECT(Attempt == 0);
  }
  EXPECT(IsRight());
}

static void use(ol_platform_handle_t Platform) {
  OK(olIterateDevices(keep_last, &Host));
  for (int I = 0; I < 2; ++I) {
    OK(olxGetDevice(Platform, I, &Devices[I]));
    create(I);
  }
  until_right(copies, copies_are_right);
  until_right(lists_and_grids, lists_and_grids_are_right);

  void *Pinned = NULL, *Registered = NULL;
  if (TRY(olMemAlloc(Devices[0], OL_ALLOC_TYPE_HOST, 64, &Pinned)))
    TRY(olMemFree(Pinned));
  if (TRY(olMemRegister(Devices[0], Input, 64,
                        OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY, &Registered)))
    TRY(olMemUnregister(Devices[0], Input,
                        OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY));
  EXPECT(olMemUnregister(Devices[0], Input,
                         OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY));
  /* The second device's objects are left to the shutdown. */
  TRY(olMemFree(Blocks[0]));
  TRY(olDestroyProgram(Programs[0]));
  TRY(olDestroyQueue(Queues[0]));
}

int main(int Count, char **Arguments) {
  EXPECT(Count == 4);
  void *Plugin = dlopen(Arguments[1], RTLD_NOW);
  EXPECT(Plugin);
  FailAfter = dlsym(Plugin, "mockFailAfter");
  FaultPending = dlsym(Plugin, "mockFaultPending");
  LiveObjects = dlsym(Plugin, "mockLiveObjects");
  Panics = strcmp(Arguments[2], "panic") == 0;
  for (uint32_t I = 0; I < LARGE / 4; ++I)
    Input[I] = I;

  int Step = 0;
  for (; !FaultPending(); Step += atoi(Arguments[3])) {
    fprintf(stderr, "%d ", Step);
    FailAfter(Step, Panics);
    ol_platform_handle_t Platform = NULL;
    OK(olInit(NULL));
    OK(olxIteratePlugins(find_mock, &Platform));
    if (Platform)
      use(Platform);
    TRY(olShutDown());
    EXPECT(LiveObjects() == 0);
  }
  printf("%d\n", Failures);
}
