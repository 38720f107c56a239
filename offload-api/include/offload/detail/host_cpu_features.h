/* `OLX_HOST_CPU_FEATURES`: the set of `olx_host_cpu_feature_t` that the
 * compiler's options allow in this translation unit, as a constant. */
#ifndef OFFLOAD_DETAIL_HOST_CPU_FEATURES_H
#define OFFLOAD_DETAIL_HOST_CPU_FEATURES_H

#include "../host_kernel_abi.h"

/* `Bit` if `Macro` is defined as 1. Only then does pasting give the name of a
 * macro with a comma, which moves `Bit` into second place. */
#define __OLX_IF_SET(Macro, Bit) __OLX_IF_VALUE(Macro, Bit)
#define __OLX_IF_VALUE(Value, Bit)                                             \
  __OLX_SECOND_OF(__OLX_COMMA_##Value Bit, 0, 0)
#define __OLX_COMMA_1 0,
#define __OLX_SECOND_OF(...) __OLX_SECOND(__VA_ARGS__)
#define __OLX_SECOND(First, Second, ...) (uint64_t)(Second)

#define OLX_HOST_CPU_FEATURES                                                  \
  (__OLX_IF_SET(__SSE3__, OLX_HOST_X86_SSE3) |                                 \
   __OLX_IF_SET(__SSSE3__, OLX_HOST_X86_SSSE3) |                               \
   __OLX_IF_SET(__SSE4_1__, OLX_HOST_X86_SSE4_1) |                             \
   __OLX_IF_SET(__SSE4_2__, OLX_HOST_X86_SSE4_2) |                             \
   __OLX_IF_SET(__POPCNT__, OLX_HOST_X86_POPCNT) |                             \
   __OLX_IF_SET(__AVX__, OLX_HOST_X86_AVX) |                                   \
   __OLX_IF_SET(__AVX2__, OLX_HOST_X86_AVX2) |                                 \
   __OLX_IF_SET(__FMA__, OLX_HOST_X86_FMA) |                                   \
   __OLX_IF_SET(__F16C__, OLX_HOST_X86_F16C) |                                 \
   __OLX_IF_SET(__BMI__, OLX_HOST_X86_BMI1) |                                  \
   __OLX_IF_SET(__BMI2__, OLX_HOST_X86_BMI2) |                                 \
   __OLX_IF_SET(__LZCNT__, OLX_HOST_X86_LZCNT) |                               \
   __OLX_IF_SET(__MOVBE__, OLX_HOST_X86_MOVBE) |                               \
   __OLX_IF_SET(__AVX512F__, OLX_HOST_X86_AVX512F) |                           \
   __OLX_IF_SET(__AVX512BW__, OLX_HOST_X86_AVX512BW) |                         \
   __OLX_IF_SET(__AVX512CD__, OLX_HOST_X86_AVX512CD) |                         \
   __OLX_IF_SET(__AVX512DQ__, OLX_HOST_X86_AVX512DQ) |                         \
   __OLX_IF_SET(__AVX512VL__, OLX_HOST_X86_AVX512VL) |                         \
   __OLX_IF_SET(__AVX512VBMI__, OLX_HOST_X86_AVX512VBMI) |                     \
   __OLX_IF_SET(__AVX512VBMI2__, OLX_HOST_X86_AVX512VBMI2) |                   \
   __OLX_IF_SET(__AVX512VNNI__, OLX_HOST_X86_AVX512VNNI) |                     \
   __OLX_IF_SET(__AVX512BITALG__, OLX_HOST_X86_AVX512BITALG) |                 \
   __OLX_IF_SET(__AVX512VPOPCNTDQ__, OLX_HOST_X86_AVX512VPOPCNTDQ) |           \
   __OLX_IF_SET(__AVX512IFMA__, OLX_HOST_X86_AVX512IFMA) |                     \
   __OLX_IF_SET(__AVX512BF16__, OLX_HOST_X86_AVX512BF16) |                     \
   __OLX_IF_SET(__AVX512FP16__, OLX_HOST_X86_AVX512FP16) |                     \
   __OLX_IF_SET(__AVXVNNI__, OLX_HOST_X86_AVXVNNI) |                           \
   __OLX_IF_SET(__GFNI__, OLX_HOST_X86_GFNI) |                                 \
   __OLX_IF_SET(__ARM_FEATURE_ATOMICS, OLX_HOST_ARM_LSE) |                     \
   __OLX_IF_SET(__ARM_FEATURE_FP16_VECTOR_ARITHMETIC, OLX_HOST_ARM_FP16) |     \
   __OLX_IF_SET(__ARM_FEATURE_DOTPROD, OLX_HOST_ARM_DOTPROD) |                 \
   __OLX_IF_SET(__ARM_FEATURE_SVE, OLX_HOST_ARM_SVE) |                         \
   __OLX_IF_SET(__ARM_FEATURE_SVE2, OLX_HOST_ARM_SVE2))

#endif
