/* The whole `ol` API of the generation that OLX_API_GENERATION names. Include
 * OffloadAPI.h rather than this file.
 *
 * Rules for every function:
 *  - It returns OL_SUCCESS (NULL) or an error that the library owns for ever.
 *  - It may be called from any thread, and from several at once.
 *  - Outputs are written only on success.
 *  - Checks run in this order: initialized, sizes and flags, null handles, null
 *    pointers, everything else.
 *  - Handles are checked. One that is destroyed, of another type or from before
 *    the last shutdown is an error. */
#ifndef OLX_API_GENERATION
#error "include OffloadAPI.h instead"
#endif

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "base.h"

#include "device.h"

#include "context.h"
#include "kernel.h"
#include "memory.h"
#include "program.h"
#include "queue.h"

#include "params.h"

#undef OLX_DECLARE

#ifdef __cplusplus
}
#endif
