/* Counts the primes from `First` to below `End`, one number for each work-item.
 */
#include <gpuintrin.h>
#include <offload/atomic.h>
#include <offload/cooperative.h>

static bool isPrime(uint32_t Number) {
  for (uint32_t Factor = 2; Factor * Factor <= Number; ++Factor)
    if (Number % Factor == 0)
      return false;
  return Number >= 2;
}

__gpu_kernel void countPrimes(uint32_t First, uint32_t End, uint32_t *Count) {
  const uint64_t Number = First + olx_grid_thread_rank();
  if (Number < End && isPrime((uint32_t)Number))
    olx_atomic_add_u32(Count, 1, OLX_SCOPE_DEVICE);
}
