/* What hipcc gives a C++ file unasked. The file may be no HIP source at all,
 * and use names such as `float4` for its own types. */
#ifndef OFFLOAD_DEVICE_HIPCC_PRELUDE_H
#define OFFLOAD_DEVICE_HIPCC_PRELUDE_H

#include "c_library.h"

#include "fast_math.h"
#include "math_extensions.h"
#include "min_max.h"
#include "rounding.h"

#endif
