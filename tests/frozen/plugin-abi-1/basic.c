/* The conformance suite's `basic` program, ported to the toy device. The
 * contracts are in the suite's own basic.c. A barrier becomes the end of one
 * loop over the work-items and the start of the next. */
#include "toy_kernel.h"

#define NONE(X, K)
#define OUT(X, K) X(K, uint32_t *, Out)

KERNEL(iota, 0, OUT) { EACH_ITEM(T) A->Out[POSITION(T)] = POSITION(T); }

KERNEL(no_arguments, 0, NONE) {}

#define PADDED(X, K) X(K, int8_t, First) OUT(X, K) X(K, int16_t, Second)
KERNEL(padded_arguments, 0, PADDED) {
  EACH_ITEM(T) A->Out[POSITION(T)] = A->First + A->Second + POSITION(T);
}

struct pair {
  uint32_t First, Second;
};

#define STRUCT(X, K) X(K, uint8_t, Byte) X(K, struct pair, Both) OUT(X, K)
KERNEL(struct_argument, 0, STRUCT) {
  uint32_t Sum = A->Byte + A->Both.First + 2 * A->Both.Second;
  EACH_ITEM(T) A->Out[POSITION(T)] = Sum + POSITION(T);
}

struct record {
  uint8_t Tag;
  double Weight;
  uint16_t Parts[5];
};

// clang-format off
#define MIXED(X, K)                                                            \
  X(K, float, a) X(K, uint8_t, b) X(K, double, c) X(K, int16_t, d)             \
  X(K, uint64_t, e) X(K, struct record, f) X(K, float, g) X(K, int32_t, h)     \
  X(K, int8_t, i) X(K, uint32_t, j) X(K, int64_t, k) X(K, double *, Out)
// clang-format on
KERNEL(mixed_arguments, 0, MIXED) {
  double Values[] = {A->a,     A->b,        A->c,          A->d, A->e,
                     A->f.Tag, A->f.Weight, A->f.Parts[4], A->g, A->h,
                     A->i,     A->j,        A->k};
  for (size_t I = 0; I < sizeof Values / sizeof *Values; ++I)
    A->Out[I] = Values[I];
}

#define SHAPE(X, K) X(K, uint32_t *, Counts) X(K, uint32_t *, Sizes)
KERNEL(launch_shape, 0, SHAPE) {
  for (int Dim = 0; Dim < 3; ++Dim) {
    A->Counts[Dim] = G->Count[Dim];
    A->Sizes[Dim] = G->Size[Dim];
  }
}

KERNEL(dynamic_shared, 0, OUT) {
  uint32_t *Words = G->DynamicShared;
  EACH_ITEM(T) Words[T] = 2 * POSITION(T);
  EACH_ITEM(T) A->Out[POSITION(T)] = Words[T];
}

static uint32_t sumGroup(const toy_group_t *G, uint32_t *Words) {
  uint32_t Sum = 0;
  EACH_ITEM(T) Words[T] = POSITION(T);
  EACH_ITEM(T) Sum += Words[T];
  return Sum;
}

KERNEL(dynamic_shared_sum, 0, OUT) {
  A->Out[G->Id[0]] = sumGroup(G, G->DynamicShared);
}

KERNEL(static_shared_sum, sizeof(uint32_t[64]), OUT) {
  uint32_t Words[64];
  A->Out[G->Id[0]] = sumGroup(G, Words);
}

uint32_t table[64], last_byte;

#define BYTE(X, K) X(K, uint8_t, Byte)
KERNEL(one_byte, 0, BYTE) { last_byte = A->Byte; }

KERNEL(write_table, 0, NONE) { EACH_ITEM(T) table[T] = 2 * T; }

KERNEL(read_table, 0, OUT) { EACH_ITEM(T) A->Out[T] = table[T]; }

#define STEP(X, K) X(K, uint32_t, Index) X(K, uint32_t *, Terms)
KERNEL(fibonacci_step, 0, STEP) {
  uint32_t I = A->Index;
  A->Terms[I] = I < 2 ? I : A->Terms[I - 1] + A->Terms[I - 2];
}

// clang-format off
#define SLOW(X, K)                                                             \
  X(K, int32_t, Rounds) X(K, int32_t, Addend)                                  \
  X(K, const int32_t *, In) X(K, int32_t *, Out)
// clang-format on
KERNEL(slow_sum, 0, SLOW) {
  if (G->Id[0] != 0)
    return;
  volatile int32_t Sum = *A->In;
  for (int32_t Round = 0; Round < A->Rounds; ++Round)
    Sum = Sum + A->Addend;
  *A->Out = Sum;
}
