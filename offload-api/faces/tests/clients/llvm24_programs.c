/* LLVM 24: symbols, launches, and the additions on top of contexts. */
#include "fixture.h"
#include <offload/OffloadExt.h>
#include <unistd.h>

static ol_context_handle_t Context;
static ol_program_handle_t Program;
static char Names[1024] = " ";

static void startWithProgram(void) {
  start();
  Context = contextOf(Host[0]);
  Program = programIn(Context);
}

static bool noteSymbol(ol_symbol_handle_t Symbol, void *GoOn) {
  char *Name = Names + strlen(Names);
  size_t Size;
  OK(olGetSymbolInfoSize(Symbol, OL_SYMBOL_INFO_NAME, &Size));
  OK(olGetSymbolInfo(Symbol, OL_SYMBOL_INFO_NAME, Size, Name));
  CHECK(strlen(Name) == Size - 1);
  ol_symbol_kind_t Kind =
      INFO(ol_symbol_kind_t, Symbol, Symbol, OL_SYMBOL_INFO_KIND);
  ol_symbol_handle_t Again;
  OK(olGetSymbol(Program, Name, Kind, &Again));
  CHECK(Again == Symbol);
  strcat(Names, " ");
  return GoOn;
}

CASE(iteration_gives_the_handles_and_names_of_one_kind) {
  startWithProgram();
  OK(olIterateSymbols(Program, OL_SYMBOL_KIND_KERNEL, noteSymbol, Names));
  CHECK(strstr(Names, " add ") && !strstr(Names, " unload_witness "));
  Names[1] = 0;
  OK(olIterateSymbols(Program, OL_SYMBOL_KIND_GLOBAL_VARIABLE, noteSymbol,
                      Names));
  CHECK(strstr(Names, " unload_witness ") && !strstr(Names, " add "));
  Names[1] = 0;
  OK(olIterateSymbols(Program, OL_SYMBOL_KIND_KERNEL, noteSymbol, NULL));
  CHECK(strchr(Names + 1, ' ')[1] == 0);
  GIVES(INVALID_ENUMERATION,
        olIterateSymbols(Program, OL_SYMBOL_KIND_LAST, noteSymbol, NULL));
  GIVES(INVALID_NULL_POINTER,
        olIterateSymbols(Program, OL_SYMBOL_KIND_KERNEL, NULL, NULL));
}

CASE(error_codes_have_their_new_numbers) {
  startWithProgram();
  size_t Size;
  ol_symbol_handle_t Variable = variableOf(Program, "unload_witness");
  GIVES(SYMBOL_KIND,
        olLaunchKernel(NULL, Host[0], Variable, &OneItem, NULL, 0, NULL, NULL));
  GIVES(SYMBOL_KIND,
        olxGetKernelInfoSize(Variable, OLX_KERNEL_INFO_NUM_ARGS, &Size));
  GIVES(INVALID_BINARY, olCreateProgram(Context, Host[0], Image, 0, &Program));
  GIVES(INVALID_BINARY,
        olCreateProgram(Context, Host[0], "rubbish", 7, &Program));
}

CASE(a_plain_function_is_called_once_with_the_array) {
  startWithProgram();
  long Sum = 0, *Out = &Sum, Value = 5;
  void *Args[] = {&Out, &Value};
  size_t Sizes[] = {sizeof Out, sizeof Value};
  ol_kernel_launch_size_args_t Size = {1, {3, 1, 1}, {2, 1, 1}, 0};
  ol_queue_handle_t Queue = queueIn(Context, Host[0]);
  ol_symbol_handle_t Plain = kernelOf(Program, "plain_array");
  OK(olLaunchKernel(Queue, Host[0], Plain, &Size, NULL, 2, Args, Sizes));
  Value = 0;
  OK(olSyncQueue(Queue));
  CHECK(Sum == 5);
}

static void fillLate(void *Queue) {
  usleep(50000);
  OK(olMemFill(Queue, Names, 1, "x", 1));
}

CASE(forced_blocking_waits_in_each_call_but_not_in_a_host_function) {
  setenv("OFFLOAD_FORCE_BLOCKING", "1", 1);
  startWithProgram();
  ol_queue_handle_t Queue = queueIn(Context, Host[0]);
  OK(olLaunchHostFunction(Queue, fillLate, Queue));
  OK(olSyncQueue(Queue));
  CHECK(Names[0] == 'x');

  static char Source[8 << 20], Copy[sizeof Source];
  OK(olMemFill(Queue, Source, 1, "y", sizeof Source));
  CHECK(Source[sizeof Source - 1] == 'y');
  OK(olMemcpy(Queue, Copy, NULL, Source, NULL, sizeof Source));
  CHECK(Copy[sizeof Copy - 1] == 'y');
  atomic_int Ran = 0;
  OK(olLaunchHostFunction(Queue, setFlag, &Ran));
  CHECK(Ran);
  ol_symbol_handle_t Failing = kernelOf(Program, "fail");
  GIVES(UNKNOWN,
        olLaunchKernel(Queue, Host[0], Failing, &OneItem, NULL, 0, NULL, NULL));
}

CASE(a_command_list_replays_on_a_queue_of_a_context) {
  startWithProgram();
  int *Out, Result = 0, Ten = 10;
  char Small = 1;
  short Medium = 2;
  void *Args[] = {&Small, &Out, &Medium};
  size_t Sizes[] = {sizeof Small, sizeof Out, sizeof Medium};
  OK(olMemAlloc(Context, Host[0], OL_ALLOC_TYPE_DEVICE, 4, (void **)&Out));
  olx_command_list_handle_t List;
  OK(olxCreateCommandList(Host[0], &List));
  OK(olxRecordMemFill(List, Out, sizeof Ten, &Ten, sizeof Ten));
  OK(olxRecordLaunch(List, kernelOf(Program, "add"), &OneItem, NULL, 3, Args,
                     Sizes));
  OK(olxRecordMemcpy(List, &Result, NULL, Out, Host[0], sizeof Result));
  OK(olxFinishCommandList(List));
  OK(olxReplayCommandList(queueIn(Context, Host[0]), List));
  OK(olxSyncDevice(Host[0]));
  CHECK(Result == 13);
}
