// Variables, constructors and destructors.
#include <offload/host_kernel.h>

extern "C" {
uint32_t Value;
uint32_t *Farewell;
extern const uint16_t Table[5] = {1, 2, 3, 4, 5};
// The C library has a variable of this name.
int opterr = 1000;
}

// GCC gives this a binding that makes the loader share it between libraries.
inline uint32_t &calls() {
  static uint32_t Calls;
  return Calls;
}

__attribute__((constructor(202))) static void third() { Value += 20; }
__attribute__((constructor(200))) static void first() { Value = 40; }
__attribute__((constructor(201))) static void second() {
  Value *= 2;
#ifdef TRAP_IN_CONSTRUCTOR
  __builtin_trap();
#endif
}

static void say(uint32_t Digit) {
  if (Farewell)
    *Farewell = *Farewell * 10 + Digit;
}

static struct Object {
  ~Object() { say(1); }
} Static;

__attribute__((destructor(200))) static void last() { say(3); }
__attribute__((destructor(201))) static void earlier() { say(2); }

OLX_KERNEL(report, (uint32_t *, Out), (uint32_t, Index)) {
  Out[0] = Value;
  Out[1] = ++calls();
  Out[2] = opterr++;
  Out[3] = Table[Index];
}
