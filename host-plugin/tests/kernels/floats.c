/* Kernels that depend on, or disturb, the thread's floating-point state. */
#include <fenv.h>
#include <offload/host_kernel.h>

/* 1 if both `float` and `long double` round to nearest. On x86-64 they have a
 * mode each. */
OLX_KERNEL(rounds_to_nearest, (uint32_t *, Out)) {
  volatile float Three = 3;
  *Out = 1 / Three == 1 / 3.f && -1 / Three == -1 / 3.f &&
         1.L / Three == 1 / 3.L && -1.L / Three == -1 / 3.L;
}

/* Faults with another mode, and with a value in a register. */
OLX_KERNEL(disturbs, (volatile long double *, Address), (float, Value)) {
  fesetround(FE_TOWARDZERO);
  *Address = Value;
}
