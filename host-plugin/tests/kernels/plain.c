/* Functions with no descriptor. */
#include <stdint.h>
#include <string.h>

void weigh(uintptr_t *Out, uintptr_t A, uintptr_t B, uintptr_t C, uintptr_t D,
           uintptr_t E, uintptr_t F, uintptr_t G, uintptr_t H, uintptr_t I,
           uintptr_t J) {
  const uintptr_t Digits[] = {A, B, C, D, E, F, G, H, I, J};
  for (int Index = 0; Index < 10; ++Index)
    *Out = *Out * 10 + Digits[Index];
}

void from_array(void **Args) {
  double *Out = *(double **)Args[0];
  double Three[3];
  memcpy(Three, Args[2], sizeof Three);
  *Out = *(char *)Args[1] + Three[0] + Three[1] + Three[2];
}

void traps(void) { __builtin_trap(); }
