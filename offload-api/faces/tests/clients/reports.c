/* Calls whose trace and log the tests read. */
#include "fixture.h"

CASE(some_calls) {
  start();
  void *Block;
  ol_symbol_handle_t Symbol;
  OK(olMemAlloc(Host[0], OL_ALLOC_TYPE_MANAGED, 64, &Block));
  OK(olMemFreeWithCodeLoc(Block, &(ol_code_location_t){"main", "a.c", 7, 3}));
  GIVES(INVALID_NULL_HANDLE,
        olGetSymbol(NULL, "a\n---> b", OL_SYMBOL_KIND_KERNEL, &Symbol));
  OK(olShutDown());
}

static ol_result_t misalign(size_t Alignment) {
  void *Block;
  return olMemAllocAligned(Host[0], OL_ALLOC_TYPE_DEVICE, 8, Alignment, &Block);
}

CASE(many_errors) {
  start();
  ol_result_t First = misalign(3);
  for (size_t Alignment = 5; Alignment < 20000; Alignment += 2)
    GIVES(INVALID_ARGUMENT, misalign(Alignment));
  ol_result_t Late = misalign(20001);
  CHECK(Late == misalign(20003) && First == misalign(3));
  /* Other failures keep their details. */
  CHECK(strstr(olMemFill(NULL, NULL, 2, NULL, 3)->Details, "FillSize is 3"));
  OK(olShutDown());
  CHECK(strstr(First->Details, "olMemAllocAligned: Alignment is 3;"));
  CHECK(strstr(Late->Details, "olMemAllocAligned") &&
        strstr(Late->Details, "OFFLOAD_LOG"));
}
