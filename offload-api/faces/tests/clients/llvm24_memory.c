/* LLVM 24: allocation in contexts, and host memory that has no device. */
#include "fixture.h"

static ol_context_handle_t C;

static void startWithContext(void) {
  start();
  OK(olCreateContext(2, Host, &C));
}

static char *allocate(ol_device_handle_t Device, ol_alloc_type_t Type) {
  void *Block;
  OK(Type == OL_ALLOC_TYPE_HOST ? olMemAllocHost(C, Device, 100, &Block)
                                : olMemAlloc(C, Device, Type, 100, &Block));
  return Block;
}

CASE(host_memory_has_its_own_allocators_and_no_owner) {
  startWithContext();
  void *Block = NULL;
  size_t Size;
  GIVES(INVALID_SIZE, olMemAlloc(NULL, NULL, OL_ALLOC_TYPE_HOST, 0, NULL));
  GIVES(INVALID_ENUMERATION,
        olMemAlloc(NULL, NULL, OL_ALLOC_TYPE_HOST, 8, NULL));
  GIVES(INVALID_ENUMERATION,
        olMemAllocAligned(C, Host[0], OL_ALLOC_TYPE_HOST, 8, 8, &Block));
  GIVES(INVALID_SIZE, olMemAllocHost(C, Host[0], 0, &Block));
  GIVES(INVALID_ARGUMENT, olMemAllocAlignedHost(C, Host[0], 8, 0, &Block));
  GIVES(INVALID_ARGUMENT, olMemAllocAlignedHost(C, Host[0], 8, 24, &Block));
  GIVES(OUT_OF_RESOURCES, olMemAllocHost(C, Host[0], SIZE_MAX / 2, &Block));
  CHECK(Block == NULL);

  OK(olMemAllocAlignedHost(C, Host[0], 100, 4096, &Block));
  CHECK((uintptr_t)Block % 4096 == 0);
  CHECK(INFO(ol_alloc_type_t, Mem, C, Block, OL_MEM_INFO_TYPE) ==
        OL_ALLOC_TYPE_HOST);
  OK(olGetMemInfoSize(C, Block, OL_MEM_INFO_DEVICE, &Size));
  CHECK(Size == sizeof(ol_device_handle_t));
  GIVES(INVALID_ARGUMENT,
        olGetMemInfo(C, Block, OL_MEM_INFO_DEVICE, Size, &Size));
}

CASE(a_block_belongs_to_its_context) {
  startWithContext();
  ol_context_handle_t Other = contextOf(Host[1]);
  char *Block;
  size_t Size;
  OK(olMemAllocAligned(C, Host[1], OL_ALLOC_TYPE_MANAGED, 100, 256,
                       (void **)&Block));
  CHECK((uintptr_t)Block % 256 == 0);
  CHECK(INFO(ol_device_handle_t, Mem, C, Block + 99, OL_MEM_INFO_DEVICE) ==
        Host[1]);
  CHECK(INFO(char *, Mem, C, Block + 99, OL_MEM_INFO_BASE) == Block);
  CHECK(INFO(size_t, Mem, C, Block, OL_MEM_INFO_SIZE) == 100);
  GIVES(NOT_FOUND, olGetMemInfoSize(C, Block + 100, OL_MEM_INFO_SIZE, &Size));
  GIVES(NOT_FOUND, olGetMemInfoSize(Other, Block, OL_MEM_INFO_SIZE, &Size));
  GIVES(INVALID_CONTEXT, olMemFree(Other, Block));
  GIVES(INVALID_NULL_HANDLE, olMemFree(NULL, NULL));
  GIVES(INVALID_NULL_POINTER, olMemFree(C, NULL));
  GIVES(NOT_FOUND, olMemFree(C, Block + 1));
  GIVES(NOT_FOUND, olMemFree(C, &Size));
  OK(olMemFree(C, Block));
  GIVES(NOT_FOUND, olMemFree(C, Block));
}

static bool reaches(ol_context_handle_t Context, const void *Start,
                    size_t Size) {
  bool IsAccessible;
  OK(olMemIsAccessible(Context, Host[0], Start, Size, &IsAccessible));
  return IsAccessible;
}

CASE(accessible_means_inside_one_block_that_the_device_can_use) {
  startWithContext();
  char *Own = allocate(Host[0], OL_ALLOC_TYPE_DEVICE), Plain[8] = {0};
  CHECK(reaches(C, Own, 100) && reaches(C, Own + 99, 1) && reaches(C, Own, 0));
  CHECK(!reaches(C, Own + 1, 100) && !reaches(C, Own + 1, SIZE_MAX));
  CHECK(reaches(C, allocate(Host[1], OL_ALLOC_TYPE_HOST), 100));
  CHECK(reaches(C, allocate(Host[1], OL_ALLOC_TYPE_MANAGED), 100));
  CHECK(!reaches(C, allocate(Host[1], OL_ALLOC_TYPE_DEVICE), 100));
  CHECK(!reaches(contextOf(Host[0]), Own, 100));
  CHECK(!reaches(C, Plain, 8) && !reaches(NULL, Plain, 8));
  CHECK(reaches(NULL, Own, 100));
}

CASE(a_null_device_is_host_memory_and_any_queue_copies_it_in_order) {
  start();
  C = contextOf(Toy);
  ol_queue_handle_t Queue = queueIn(C, Toy);
  char *Block = allocate(Toy, OL_ALLOC_TYPE_DEVICE);
  char First[4] = "abc", Second[4] = "", Third[4] = "", Fourth[4] = "";
  atomic_int Go = 0;
  OK(olLaunchHostFunction(Queue, awaitFlag, &Go));
  OK(olMemcpy(Queue, Block, Toy, First, NULL, 4));
  OK(olMemcpy(Queue, Second, NULL, Block, Toy, 4));
  OK(olMemcpy(Queue, Third, Host[0], Second, NULL, 4));
  CHECK(Third[0] == 0);
  setFlag(&Go);
  OK(olSyncQueue(Queue));
  OK(olMemcpy(NULL, Fourth, NULL, Third, NULL, 4));
  CHECK(strcmp(Fourth, "abc") == 0);
}
