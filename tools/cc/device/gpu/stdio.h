/* The part of <stdio.h> that a kernel can use without a C library. */
#ifndef OLX_CC_STDIO_H
#define OLX_CC_STDIO_H

#include <stddef.h>

#ifdef __cplusplus
extern "C"
#endif
#ifdef __AMDGPU__
    __attribute__((unavailable("AMD GPUs have no printf under ol cc")))
#endif
    int printf(const char *Format, ...);

#endif
