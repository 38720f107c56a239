/* Selects the primitives of the back end that is being compiled for. CUDA and
 * HIP also parse kernels in their host pass, so there the language decides. */
#ifndef OFFLOAD_DETAIL_TARGET_H
#define OFFLOAD_DETAIL_TARGET_H

#if defined(__AMDGCN__) || defined(__HIP__)
#define __OLX_TARGET_AMDGCN 1
#include "amdgcn.h"
#elif defined(__NVPTX__) || defined(__CUDA__) || defined(__CUDACC__)
#define __OLX_TARGET_NVPTX 1
#include "nvptx.h"
#else
#define __OLX_TARGET_HOST 1
#include "host.h"
#endif

/* OLX_DEVICE_INLINE without the `static`, for C++ members. */
#if defined(__HIP__) || defined(__CUDA__) || defined(__CUDACC__)
#define __OLX_MEMBER __attribute__((device, always_inline)) inline
#else
#define __OLX_MEMBER __attribute__((always_inline)) inline
#endif

#endif
