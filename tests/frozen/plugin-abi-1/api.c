/* The conformance suite's `api` program, ported to the toy device. */
#include "toy_kernel.h"

#define PARAMS(X, K) X(K, uint32_t *, Data) X(K, uint32_t, Value)

uint32_t table[64];

KERNEL(iota, 0, PARAMS) {
  EACH_ITEM(T) A->Data[POSITION(T)] = A->Value + POSITION(T);
}

KERNEL(add, 0, PARAMS) { EACH_ITEM(T) A->Data[POSITION(T)] += A->Value; }

KERNEL(add_table, 0, PARAMS) {
  EACH_ITEM(T) A->Data[POSITION(T)] = table[POSITION(T) % 64] + A->Value;
}

KERNEL(churn, 0, PARAMS) {
  EACH_ITEM(T) {
    uint32_t *X = &A->Data[POSITION(T)];
    for (uint32_t Round = 0; Round < A->Value; ++Round)
      *X = (*X ^ (*X >> 7)) * 69069 + 1;
  }
}
