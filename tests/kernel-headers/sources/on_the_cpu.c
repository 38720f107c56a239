/* Prints what atomics return and leave, through the names that pick a type. */
#include <offload/atomic.h>
#include <stdio.h>
#include <string.h>

#define SHOW(T, FORMAT, START, OPERATION, ...)                                 \
  do {                                                                         \
    T cell = START;                                                            \
    T old = olx_atomic_##OPERATION(&cell, __VA_ARGS__, OLX_SCOPE_SYSTEM);      \
    printf(#OPERATION " " FORMAT " " FORMAT "\n", old, cell);                  \
  } while (0)

/* From bits, since fast math lets the compiler lose these as constants. */
static double from_bits(uint64_t bits) {
  volatile uint64_t hidden = bits;
  double value;
  bits = hidden;
  memcpy(&value, &bits, sizeof value);
  return value;
}

int main(void) {
  const double nan = from_bits(0x7ff8ull << 48),
               minus_zero = from_bits(1ull << 63);
  SHOW(int, "%d", 1, min, -1);
  SHOW(unsigned, "%u", 1, max, 4000000000u);
  SHOW(long, "%ld", 1, min, -5000000000l);
  SHOW(unsigned long, "%lu", 1, max, 1ul << 63);
  SHOW(long long, "%lld", -1, inc, 7);
  SHOW(unsigned long long, "%llu", 7, inc, 7);
  SHOW(float, "%g", 1.5f, add, 2);
  SHOW(float, "%g", 1.5f, unsafe_min, -2);
  SHOW(int, "%d", 4, cas, 4, 9);
  SHOW(double, "%g", 0.25, exchange, 8);
  SHOW(double, "%g", nan, min, 3);
  SHOW(double, "%g", 3, max, nan);
  SHOW(double, "%g", from_bits(0), min, minus_zero);
  return 0;
}
