/* Kernels for the tests of `ol run`. */
#include <offload/host_kernel.h>

OLX_KERNEL(scale, (float *, Values), (float, Factor)) {
  Values[olx_global_id(0)] *= Factor;
}

OLX_KERNEL(copy, (const char *, From), (char *, To)) {
  To[olx_global_id(0)] = From[olx_global_id(0)];
}

typedef struct pair_t {
  int32_t First, Second;
} pair_t;

OLX_KERNEL(echo, (int64_t *, Out), (int8_t, A), (uint16_t, B), (pair_t, Pair),
           (uint64_t, C), (double, D)) {
  const int64_t Values[] = {A,           B,          Pair.First,
                            Pair.Second, (int64_t)C, (int64_t)(D * 4)};
  __builtin_memcpy(Out, Values, sizeof Values);
}

/* The counts and sizes of the groups, then their dynamic shared memory. */
OLX_KERNEL(shape, (uint32_t *, Out)) {
  if (olx_grid_thread_rank() != 0)
    return;
  for (int Dim = 0; Dim < 3; ++Dim) {
    Out[Dim] = olx_num_blocks(Dim);
    Out[3 + Dim] = olx_num_threads(Dim);
  }
  Out[6] = __olx_host.Group->DynamicSharedSize;
}

/* Every work-item counts itself, and the first reports how many are missing. */
OLX_KERNEL(missing, (uint32_t *, Count), (uint32_t *, Out)) {
  __atomic_fetch_add(Count, 1, __ATOMIC_RELAXED);
  olx_grid_sync();
  if (olx_grid_thread_rank() == 0) {
    Out[0] = (uint32_t)olx_grid_size() - *Count;
    Out[1] = olx_num_blocks(0) > 1;
  }
}

OLX_KERNEL(spoil, (char *, Bytes)) {
  *Bytes = '!';
  olx_trap("spoiled on purpose");
}
