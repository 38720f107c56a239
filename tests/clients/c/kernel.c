/* The host image that the clients launch. */
#include <offload/host_kernel.h>

OLX_KERNEL(add, (uint32_t *, Data), (uint32_t, Value)) {
  Data[olx_global_id(0)] += Value;
}
