// Objects whose constructors and destructors are defined outside their class.
#include <gpuintrin.h>

struct Step {
  explicit Step(uint32_t *cells);
  ~Step();
  uint32_t *own;
};

Step::Step(uint32_t *cells) : own(cells + __gpu_thread_id_x()) {
  *own = __gpu_thread_id_x();
  __gpu_sync_threads();
}

Step::~Step() {
  __gpu_sync_threads();
  *own += 10;
}

uint32_t twice(uint32_t value);

extern "C" __gpu_kernel void in_scope(uint32_t *out) {
  Step step(out);
  out[3 + __gpu_thread_id_x()] = twice(out[2 - __gpu_thread_id_x()]);
}

uint32_t twice(uint32_t value) { return 2 * value; }
