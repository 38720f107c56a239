/* The `ol` API of LLVM 24, as of commit 7e3c57157096 (2026-10-25). Link with
 * -l:libLLVMOffload.so.24.0.
 *
 * The declarations are in offload/detail/api/, one topic a file. */
#ifndef OFFLOAD_API_24_H
#define OFFLOAD_API_24_H

#ifdef OLX_API_GENERATION
#error "OffloadAPI.h of two LLVM generations cannot be used in one source file"
#endif
/** The LLVM release whose signatures and constants are declared. */
#define OLX_API_GENERATION 24

#include "../offload/detail/api/all.h"

#endif
