/* The `ol` API of LLVM 23. Link with libLLVMOffload.so.23.1 (-lLLVMOffload).
 *
 * The declarations are in offload/detail/api/, one topic a file. */
#ifndef OFFLOAD_API_23_H
#define OFFLOAD_API_23_H

#ifdef OLX_API_GENERATION
#error "OffloadAPI.h of two LLVM generations cannot be used in one source file"
#endif
/** The LLVM release whose signatures and constants are declared. */
#define OLX_API_GENERATION 23

#include "detail/api/all.h"

#endif
