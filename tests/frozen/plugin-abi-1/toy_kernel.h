/* Macros for writing a toy image. Include this in one file of the image. */
#ifndef TOY_KERNEL_H
#define TOY_KERNEL_H

#include "toy.h"

const char toy_marker[] = TOY_MARKER;

#define EACH_ITEM(T) for (uint32_t T = 0; T < G->Size[0]; ++T)
#define POSITION(T) (G->Id[0] * G->Size[0] + (T))

/* Defines a kernel from a list macro that applies its first argument to the
 * kernel's name, a type and a name for each parameter. */
#define FIELD(K, Type, Name) Type Name;
#define COUNT(K, Type, Name) +1
#define SIZE(K, Type, Name) sizeof(Type),
#define OFFSET(K, Type, Name) offsetof(struct K##_args, Name),
#define KERNEL(K, StaticShared, Params)                                        \
  struct K##_args {                                                            \
    Params(FIELD, K) char End;                                                 \
  };                                                                           \
  static void K(const toy_group_t *, const struct K##_args *);                 \
  static void run_##K(const toy_group_t *G, const void *A) { K(G, A); }        \
  const toy_kernel_t toy_##K = {run_##K,                                       \
                                StaticShared,                                  \
                                0 Params(COUNT, K),                            \
                                {Params(SIZE, K) 0},                           \
                                {Params(OFFSET, K) 0}};                        \
  static void K(__attribute__((unused)) const toy_group_t *G,                  \
                __attribute__((unused)) const struct K##_args *A)

#endif
