/* Pointers that lose their address space without a cast, as C and as C++. */
#include <gpuintrin.h>
#include <offload/atomic.h>

#define SHARED [[clang::loader_uninitialized]] static __gpu_local
#ifdef __cplusplus
#define KERNEL extern "C" __gpu_kernel
#else
#define KERNEL __gpu_kernel
#endif

extern __gpu_local uint32_t dynamic[];
const __gpu_constant uint32_t weights[] = {100, 200};

typedef __gpu_local uint32_t *cell_pointer_t;
typedef struct {
  __gpu_local uint32_t *rows[2];
} view_t;

static void put(uint32_t *cells, uint32_t value) {
  cells[__gpu_thread_id_x()] = value;
}

static uint32_t second(const uint32_t *cells) { return cells[1]; }

static __gpu_local uint32_t *row(view_t view, uint32_t index) {
  return view.rows[index];
}

KERNEL void through_helpers(__gpu_global uint32_t *out) {
  SHARED uint32_t tile[4], arrivals;
  view_t view = {{tile, dynamic}};
  cell_pointer_t first = (__gpu_local uint32_t *)(uint32_t *)row(view, 0);
  __gpu_local uint32_t *both[] = {first, row(view, 1)};
  put(both[0], __gpu_thread_id_x());
  put(both[1], 10 * __gpu_thread_id_x());
  if (__gpu_thread_id_x() == 0)
    arrivals = 0;
  __gpu_sync_threads();
  olx_atomic_add(&arrivals, 1000u, OLX_SCOPE_DEVICE);
  __gpu_sync_threads();
  put(out, arrivals + second(weights) + second(dynamic) +
               tile[3 - __gpu_thread_id_x()]);
}

KERNEL void classify(uint32_t *out) {
  SHARED uint32_t cell;
  out[0] = __gpu_is_ptr_local(&cell);
  out[1] = __gpu_is_ptr_local(dynamic);
  out[2] = __gpu_is_ptr_local(out);
}

#ifdef __cplusplus
struct Point {
  uint32_t x, y;
  uint32_t sum() const { return x + y; }
};

struct Empty {
} empty;

template<typename T> T from_first(T own) {
  extern __gpu_local uint32_t words[];
  SHARED T cells[4];
  cells[__gpu_thread_id_x()] = own;
  words[__gpu_thread_id_x()] = 0;
  __gpu_sync_threads();
  return cells[words[1]];
}

KERNEL void objects(uint32_t *out) {
  SHARED Point last;
  Point first = from_first(Point{__gpu_thread_id_x() + 1, 20});
  if (__gpu_thread_id_x() == 3)
    last = Point{300, first.sum()};
  __gpu_sync_threads();
  put(out, last.sum() + 1000 * __gpu_is_ptr_local(&last));
}
#endif
