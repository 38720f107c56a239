/* Conversions in a named rounding mode, and casts of bits. */
#ifndef OFFLOAD_DEVICE_CONVERSIONS_H
#define OFFLOAD_DEVICE_CONVERSIONS_H

#include "rounding_modes.h"

#ifdef __OLX_FOR_NVIDIA
#define __OLX_CONVERTED(Instruction, Mode, ...)                                \
  __OLX_NVVM_##Mode(Instruction, )(__x)
#else
#define __OLX_CONVERTED(Instruction, Mode, ...) __VA_ARGS__
#endif

#define __OLX_CONVERSIONS(Mode, Float, F, Name, I, Integer)                    \
  template <class _Fp = Float>                                                 \
  __OLX_DEVICE Integer __##Float##2##Name##_##Mode(Float __x) {                \
    return __OLX_CONVERTED(                                                    \
        F##2##I, Mode, __olx::__to_integer<Integer, _Fp>(__x, __olx::__##Mode)); \
  }                                                                            \
  template <class _Fp = Float>                                                 \
  __OLX_DEVICE Float __##Name##2##Float##_##Mode(Integer __x) {                \
    return __OLX_CONVERTED(                                                    \
        I##2##F, Mode, __olx::__from_integer<_Fp>(__x, __olx::__##Mode));      \
  }
#define __OLX_ALL_CONVERSIONS(Float, F)                                        \
  __OLX_EACH_MODE(__OLX_CONVERSIONS, Float, F, int, i, int)                    \
  __OLX_EACH_MODE(__OLX_CONVERSIONS, Float, F, uint, ui, unsigned)             \
  __OLX_EACH_MODE(__OLX_CONVERSIONS, Float, F, ll, ll, long long)              \
  __OLX_EACH_MODE(__OLX_CONVERSIONS, Float, F, ull, ull, unsigned long long)
__OLX_ALL_CONVERSIONS(float, f)
__OLX_ALL_CONVERSIONS(double, d)
#undef __OLX_ALL_CONVERSIONS
#undef __OLX_CONVERSIONS

#define __OLX_NARROWING(Mode, Narrow)                                          \
  __OLX_DEVICE_DEFAULT Narrow __double2float_##Mode(double __x) {              \
    return __OLX_CONVERTED(                                                    \
        d2f, Mode, __olx::__direct(Narrow(__x), __x - Narrow(__x), __olx::__##Mode)); \
  }
__OLX_EACH_MODE(__OLX_NARROWING, float)
#undef __OLX_NARROWING
#undef __OLX_CONVERTED

#define __OLX_BIT_CASTS(Float, Name, Integer)                                  \
  __OLX_DEVICE_DEFAULT Integer __##Float##_as_##Name(Float __x) {              \
    return __builtin_bit_cast(Integer, __x);                                   \
  }                                                                            \
  __OLX_DEVICE_DEFAULT Float __##Name##_as_##Float(Integer __x) {              \
    return __builtin_bit_cast(Float, __x);                                     \
  }
__OLX_BIT_CASTS(float, int, int)
__OLX_BIT_CASTS(float, uint, unsigned)
__OLX_BIT_CASTS(double, longlong, long long)
#undef __OLX_BIT_CASTS

__OLX_DEVICE_DEFAULT int __double2hiint(double __x) {
  return int(__double_as_longlong(__x) >> 32);
}

__OLX_DEVICE_DEFAULT int __double2loint(double __x) {
  return int(__double_as_longlong(__x));
}

__OLX_DEVICE_DEFAULT double __hiloint2double(int __high, int __low) {
  return __longlong_as_double(uint64_t(__high) << 32 | unsigned(__low));
}

#endif
