/* The `ol` API of LLVM 22. Link with -l:libLLVMOffload.so.22.1.
 *
 * The declarations are in offload/detail/api/, one topic a file. */
#ifndef OFFLOAD_API_22_H
#define OFFLOAD_API_22_H

#ifdef OLX_API_GENERATION
#error "OffloadAPI.h of two LLVM generations cannot be used in one source file"
#endif
/** The LLVM release whose signatures and constants are declared. */
#define OLX_API_GENERATION 22

#include "../offload/detail/api/all.h"

#endif
