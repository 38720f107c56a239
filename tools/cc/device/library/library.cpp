// The C library of device code. The compiler links in what a program calls and
// does not define, and sets two macros to say what the device lacks:
//
//   NO_LIBC    There is no C library at all, as on a GPU.
//   GPU_CALLS  Structures are passed as on a GPU, so the CPU's own library
//              cannot take or return them.
#include "export.h"

#ifdef NO_LIBC
#include "math_elementary.h"
#include "runtime.h"
#include "strings.h"
#else
#include "host_print.h"
#include "math_libm.h"
#endif

#include "math_extra.h"
#include "math_fast.h"
#include "print.h"

#ifdef NO_LIBC
#include "math_bessel.h"
#include "math_gamma.h"
#include "math_standard.h"
#endif

#ifdef GPU_CALLS
#include "math_complex.h"
#include "quotients.h"
#endif
