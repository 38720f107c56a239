/* Preloaded into a process, counts the heap allocations of all its threads and
 * libraries. It forwards to glibc's allocator. */
#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

void *__libc_malloc(size_t Size);
void *__libc_calloc(size_t Count, size_t Size);
void *__libc_realloc(void *Block, size_t Size);
void *__libc_memalign(size_t Alignment, size_t Size);

_Atomic uint64_t AllocationCount;

static void *counted(void *Block) {
  atomic_fetch_add_explicit(&AllocationCount, 1, memory_order_relaxed);
  return Block;
}

void *malloc(size_t Size) { return counted(__libc_malloc(Size)); }

void *calloc(size_t Count, size_t Size) {
  return counted(__libc_calloc(Count, Size));
}

void *realloc(void *Block, size_t Size) {
  return counted(__libc_realloc(Block, Size));
}

void *aligned_alloc(size_t Alignment, size_t Size) {
  return counted(__libc_memalign(Alignment, Size));
}

int posix_memalign(void **Block, size_t Alignment, size_t Size) {
  *Block = aligned_alloc(Alignment, Size);
  return *Block ? 0 : ENOMEM;
}
