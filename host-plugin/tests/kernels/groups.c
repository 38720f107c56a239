/* Ids, arguments, shared memory and barriers. Compiled as C and as C++. */
#include <offload/host_kernel.h>

typedef struct {
  uint32_t First;
  double Second;
} pair_t;

typedef struct {
  uint32_t Value;
} __attribute__((aligned(64))) wide_t;

OLX_KERNEL(nothing) {}

static void write_ids(uint32_t *Out) {
  Out += 6 * olx_grid_thread_rank();
  for (int Dim = 0; Dim < 3; ++Dim) {
    Out[Dim] = olx_thread_id(Dim);
    Out[3 + Dim] = olx_block_id(Dim);
  }
}

OLX_KERNEL(ids, (uint32_t *, Out), (uint32_t, Barriers)) {
  for (uint32_t Count = 0; Count < Barriers; ++Count)
    olx_block_sync();
  write_ids(Out);
}

OLX_KERNEL(mixed, (char, Byte), (pair_t, Pair), (short, Half), (wide_t, Wide),
           (const float, Real), (double *, Out)) {
  *Out = Byte + Pair.First + Pair.Second + Half + Wide.Value + Real;
}

OLX_KERNEL(reduce, (const uint32_t *, In), (uint32_t *, Sums)) {
  OLX_SHARED uint32_t Tile[OLX_HOST_MAX_GROUP_SIZE];
  const uint32_t Item = olx_thread_id(0);
  Tile[Item] = In[olx_global_id(0)];
  for (uint32_t Step = olx_num_threads(0) / 2; Step > 0; Step /= 2) {
    olx_block_sync();
    if (Item < Step)
      Tile[Item] += Tile[Item + Step];
  }
  if (Item == 0)
    Sums[olx_block_id(0)] = Tile[0];
}

/* Reverses each group's values through the last words of its shared memory. */
OLX_KERNEL(reverse, (uint32_t *, Values), (uint32_t, Words)) {
  uint32_t *Tile = (uint32_t *)olx_dynamic_shared() + Words - olx_block_size();
  Tile[olx_thread_id(0)] = Values[olx_global_id(0)];
  olx_block_sync();
  Values[olx_global_id(0)] = Tile[olx_block_size() - 1 - olx_thread_id(0)];
}

/* Even work-items leave; the odd ones count themselves between barriers. */
OLX_KERNEL(survivors, (uint32_t *, Out)) {
  OLX_SHARED uint32_t Count;
  if (olx_thread_id(0) % 2 == 0)
    olx_exit();
  Count = 0;
  olx_block_sync();
  __atomic_fetch_add(&Count, 1, __ATOMIC_RELAXED);
  olx_block_sync();
  Out[olx_global_id(0)] = Count;
}

/* Each work-item waits for the one after it. */
OLX_KERNEL(relay, (uint32_t *, Baton)) {
  const uint32_t Turn = olx_block_size() - 1 - olx_thread_id(0);
  while (__atomic_load_n(Baton, __ATOMIC_ACQUIRE) != Turn)
    olx_spin_pause();
  __atomic_store_n(Baton, Turn + 1, __ATOMIC_RELEASE);
}

/* Each round, every work-item takes the value that the next group holds. */
OLX_KERNEL(rotate, (uint32_t *, Values), (uint32_t, Rounds)) {
  const uint64_t Rank = olx_grid_thread_rank();
  for (uint32_t Round = 0; Round < Rounds; ++Round) {
    const uint32_t Next = Values[(Rank + olx_block_size()) % olx_grid_size()];
    olx_grid_sync();
    Values[Rank] = Next;
    olx_grid_sync();
  }
}

/* Pointer types that make compilers suspicious of a copy's size. */
OLX_KERNEL(pointers, (char *, A), (const char *, B), (void *, C),
           (const void *, D), (unsigned char *, E)) {}
