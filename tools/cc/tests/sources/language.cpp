// What C++ adds.
#include <gpuintrin.h>
#include <offload/atomic.h>
#include <offload/cooperative.h>

struct Twice {
  uint32_t operator()(uint32_t value) const { return 2 * value; }
};

// clang 22 refuses kernel templates for AMD GPUs.
#ifndef __AMDGPU__
template <typename Function>
__gpu_kernel void apply(uint32_t *out, Function function, uint32_t start) {
  auto position = [] { return __gpu_thread_id_x(); };
  out[position()] = function(start + position());
}
template __gpu_kernel void apply(uint32_t *, Twice, uint32_t);
#endif

static volatile uint32_t seed = 41;

static struct Witness {
  Witness() : value(seed + 1) {}
  ~Witness() {
    if (farewell)
      *farewell = value + 1;
  }
  uint32_t value;
  uint32_t *farewell = nullptr;
} witness;

extern "C" __gpu_kernel void watch(uint32_t *out) {
  *out = witness.value;
  witness.farewell = out;
}

// Each round, every work-item adds 1 to a counter and then reads it.
extern "C" __gpu_kernel void grid_rounds(uint32_t *out, uint32_t rounds) {
  uint32_t seen = 0;
  for (uint32_t round = 0; round < rounds; ++round) {
    olx_atomic_add(out, 1u, OLX_SCOPE_DEVICE);
    olx_grid_sync();
    seen += *out;
    olx_grid_sync();
  }
  out[1 + olx_grid_thread_rank()] = seen;
}
