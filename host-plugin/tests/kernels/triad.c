/* Loops that the compiler must vectorize: a plain one and a guarded one. */
#include <offload/host_kernel.h>

OLX_KERNEL(triad, (float *, A), (const float *, B), (const float *, C),
           (size_t, Length)) {
  const size_t Index = olx_global_id(0);
#ifdef GUARDED
  if (Index >= Length)
    return;
#endif
  A[Index] = B[Index] + 3 * C[Index];
}
