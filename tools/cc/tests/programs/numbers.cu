// Intrinsics, rounding modes, CUDA's own mathematics, and 16-bit floats.
#include "check.h"

#include <cfenv>
#include <cfloat>
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math_constants.h>
#include <random>

__global__ void integers() {
  const unsigned word = opaque(0x80f00a01u);
  CHECK(__popc(word) == 8 && __clz(opaque(0)) == 32 && __ffs(word - 1) == 10);
  CHECK(__clzll(word) == 32 && __brev(word) == 0x80500f01);
  CHECK(__byte_perm(word, 0x44332211, 0x7403) == 0x44110180);
  CHECK(__mul24(word, 2) == -0x1febfe && __umulhi(word, 4) == 2);
  CHECK(__mul64hi(opaque(LLONG_MIN / 2), 8) == -2 &&
        __sad(opaque(-3), 4, 1) == 8);
  CHECK(__funnelshift_l(word, 1, 36) == 0x18 && __fns(word, 1, 2) == 11);
  CHECK(__funnelshift_rc(word, 7, 40) == 7 && __rhadd(opaque(-3), 0) == -1);
  CHECK(__vaddus4(word, 0x90200101) == 0xffff0b02);
  CHECK(__vabsss4(word) == 0x7f100a01 && __vcmplts2(word, 0) == 0xffff0000);
  CHECK(__vavgs4(word, 0x01010101) == 0xc0f80601);
  CHECK(__vsadu4(word, 0) == 379 && __dp4a(int(word), 0x01010101, 3) == -130);
  CHECK(__vimax3_s32_relu(opaque(-1), -2, -3) == 0);
}

// Where the CPU's instruction would trap, a GPU's gives some value.
template <class Signed, class Unsigned>
__global__ void divisions(Signed zero, Signed least) {
  const Signed own = threadIdx.x, minus_one = zero - 1;
  opaque(7 / zero + own % zero + 7 / own);
  opaque(Unsigned(own) / Unsigned(zero) + Unsigned(7) % Unsigned(own));
  opaque(least / minus_one + (least + own) % minus_one);
  CHECK(own / minus_one == -own && (own + 7) % (zero + 7) == own % 7);
}

__global__ void casts(float zero) {
  const float own = threadIdx.x + zero, huge = (own + 1) * 1e20f;
  CHECK(int(huge) == INT_MAX && int(-huge) == INT_MIN && int(zero / zero) == 0);
  CHECK(unsigned(huge) == UINT_MAX && unsigned(-1 - own) == 0);
  CHECK(long(double(huge)) == LONG_MAX && size_t(-1. - own) == 0);
  CHECK(int(-own - .5f) == -int(threadIdx.x) && unsigned(own) == threadIdx.x);
  CHECK((unsigned char)__half(300 + own) == 255);
}

__global__ void conversions() {
  CHECK(__float2int_rn(opaque(2.5f)) == 2 &&
        __float2int_rd(-opaque(.5f)) == -1);
  CHECK(__float2int_rz(opaque(1e10f)) == INT_MAX);
  CHECK(__float2uint_ru(opaque(-3.f)) == 0);
  CHECK(__float2int_rn(opaque(CUDART_NAN_F)) == 0);
  CHECK(__int2float_rz(opaque(INT_MAX)) == 0x1.fffffep30f);
  CHECK(__ull2double_ru(opaque((1ull << 60) + 1)) == 0x1.0000000000001p60);
  CHECK(__double2float_rd(opaque(1e300)) == FLT_MAX);
  CHECK(__double2float_ru(opaque(1e-300)) == 0x1p-149f);
  CHECK(__hiloint2double(__double2hiint(opaque(-1.5)), 0) == -1.5);
  CHECK(__float_as_int(opaque(1.f)) == 0x3f800000);
}

// The operands, and the results of + * / and sqrt rounded down, up and to zero.
template <class T> struct Rounded {
  T a, b, results[3][4];
};

#define CHECK_MODE(Letter, Mode, results)                                      \
  CHECK(same(results[0], __##Letter##add_##Mode(one.a, one.b)));               \
  CHECK(same(results[1], __##Letter##mul_##Mode(one.a, one.b)));               \
  CHECK(same(results[2], __##Letter##div_##Mode(one.a, one.b)));               \
  CHECK(same(results[3], __##Letter##sqrt_##Mode(one.a)))

__device__ bool same(double a, double b) {
  return isnan(a) ? isnan(b) : a == b && signbit(a) == signbit(b);
}

#define ROUNDING(T, Letter)                                                    \
  __global__ void rounding(const Rounded<T> *cases) {                          \
    const Rounded<T> &one = cases[blockIdx.x * blockDim.x + threadIdx.x];      \
    CHECK_MODE(Letter, rd, one.results[0]);                                    \
    CHECK_MODE(Letter, ru, one.results[1]);                                    \
    CHECK_MODE(Letter, rz, one.results[2]);                                    \
  }
ROUNDING(float, f)
ROUNDING(double, d)

// The processor's own rounding modes give the right results.
template <class T> Rounded<T> *rounded_cases(int count) {
  using Limits = std::numeric_limits<T>;
  const T special[] = {0,
                       -T(0),
                       1,
                       -1,
                       Limits::max(),
                       -Limits::max(),
                       3,
                       Limits::min(),
                       Limits::denorm_min(),
                       Limits::infinity()};
  std::mt19937_64 random(1);
  Rounded<T> *cases;
  cudaMallocManaged(&cases, count * sizeof *cases);
  for (int i = 0; i < count; ++i) {
    const uint64_t bits[] = {random(), random()};
    Rounded<T> &one = cases[i];
    memcpy(&one.a, bits, sizeof(T));
    memcpy(&one.b, bits + 1, sizeof(T));
    if (i < 100)
      one.a = special[i / 10], one.b = special[i % 10];
    const int modes[] = {FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
    for (int mode = 0; mode < 3; ++mode) {
      const volatile T a = one.a, b = one.b;
      volatile T *results = one.results[mode];
      fesetround(modes[mode]);
      results[0] = a + b, results[1] = a * b, results[2] = a / b;
      results[3] = std::sqrt(T(a));
      fesetround(FE_TONEAREST);
    }
  }
  return cases;
}

__device__ bool near(double value, double right, double tolerance = 2e-15) {
  return fabs(value - right) <= tolerance * fabs(right);
}

// Programs make their constants so, and count digits with logarithms.
template <class T> __global__ void exact_values() {
  const T one = opaque(T(1)), zero = one - one, pi = M_PI;
  // On other devices these have only their bounds.
#ifdef __OLX_FOR_NVIDIA
  CHECK(4 * atan(one) == pi && acos(-one) == pi && 2 * asin(one) == pi);
  CHECK(atan2(zero, -one) == pi && 4 * atan2(3 * one, 3 * one) == pi);
  CHECK(log10(1000 * one) == 3 && log2(one / 8) == -3 && exp2(5 * one) == 32);
#endif
  CHECK(exp(zero) == 1 && erfc(zero) == 1 && normcdf(zero) == T(.5));
  CHECK(round(nextafter(one / 2, zero)) == 0 && round(-one * T(2.5)) == -3);
}

__global__ void mathematics() {
  const double half = opaque(.5);
  const float two = opaque(2.f);
  CHECK(sinpi(1e15 + half) == 1 && cospif(two + .5f) == 0);
  CHECK(near(sinpi(half / 3), .5) && near(rcbrt(16 * half), .5));
  CHECK(near(erfinv(half), 0.47693627620446987));
  CHECK(near(erfinv(-1.998 * half), -2.3267537655135246, 1e-13));
  CHECK(near(erfcinv(2e-100 * half), 15.065574702592646));
  CHECK(near(erfcx(60 * half), 0.018795888861416751));
  CHECK(near(normcdf(-20 * half), 7.6198530241605261e-24, 5e-15));
  CHECK(near(normcdfinv(1.95 * half), 1.9599639845400542, 5e-15));
  CHECK(isinf(erfinv(2 * half)) && isnan(erfinv(4 * half)));
  CHECK(near(norm3df(two, 3, 6), 7, 3e-7) && near(rsqrtf(2 * two), .5, 3e-7));
  CHECK(powf(-two, 2) == 4 && fmodf(5e9f * two, 3) == 1);
  CHECK(near(__expf(two), 7.389056, 1e-6) && near(__logf(two), .6931472, 1e-6));
  CHECK(near(__sinf(two), .9092974, 1e-6) && near(__powf(two, 3), 8, 1e-6));
  CHECK(near(__fdividef(1, two), .5, 1e-6) && __saturatef(two) == 1);
  const cuDoubleComplex quotient =
      cuCdiv(make_cuDoubleComplex(-5, 20 * half), make_cuDoubleComplex(3, 4));
  CHECK(near(cuCreal(quotient), 1) && near(cuCimag(quotient), 2));
}

__device__ __half2 half_total;
__device__ __nv_bfloat16 brain_total;

__global__ void narrow_floats() {
  const float third = opaque(1.f / 3);
  CHECK(__half_as_ushort(__float2half(third)) == 0x3555);
  CHECK(__half_as_ushort(__float2half_ru(third)) == 0x3556);
  CHECK(__half_as_ushort(__float2half_rz(opaque(1e9f))) == 0x7bff);
  CHECK(__bfloat16_as_ushort(__float2bfloat16(third)) == 0x3eab);
  CHECK(__bfloat16_as_ushort(__float2bfloat16_rd(third)) == 0x3eaa);
  // Through a float, it would be a tie and round down.
  CHECK(__half_as_ushort(__double2half(opaque(1 + 0x1p-11 + 0x1p-40))) ==
        0x3c01);
  const __half large = opaque(2048.f), one = 1;
  CHECK(large + one == large &&
        __half2int_rn(__hfma(large, one, -one)) == 2047);
  CHECK(__hisnan(hsqrt(-one)) && __hisinf(-large * large) == -1);
  const __half2 pair = __floats2half2_rn(opaque(1.5f), -2);
  const float2 squares = __half22float2(pair * pair + __lowhigh2highlow(pair));
  CHECK(squares.x == .25f && squares.y == 5.5f);
  CHECK(__high2float(__shfl_xor_sync(0xffffffff, pair, 1)) == -2);
  CHECK(float(__nv_bfloat16(opaque(256.f)) + __nv_bfloat16(1.f)) == 256);
  volatile __half kept[2] = {opaque(1.5f), 3.25f};
  kept[0] = __hadd(kept[0], kept[1]);
  CHECK(float(kept[0]) == 4.75f && __hlt2_mask(pair, -pair) == 0xffff0000);
  atomicAdd(&half_total, pair);
  atomicAdd(&brain_total, __nv_bfloat16(2.f));
  __syncthreads();
  CHECK(__low2float(half_total) == 48 && __high2float(half_total) == -64);
  CHECK(__bfloat162float(brain_total) == 64);
}

// Each half, the tie with the next, and the floats beside that tie.
static void check_halves_on_the_host() {
  for (unsigned bits = 0; bits < 0x10000; ++bits) {
    const float value = __half2float(__ushort_as_half(bits));
    const float right = __builtin_bit_cast(_Float16, uint16_t(bits));
    REQUIRE(value == right || (isnan(value) && isnan(right)));
    const uint32_t tie = __builtin_bit_cast(uint32_t, value) + 0x1000;
    for (uint32_t near = tie - 1; near <= tie + 1 && isfinite(value); ++near) {
      const float wide = __builtin_bit_cast(float, near);
      REQUIRE(__half_as_ushort(__float2half(wide)) ==
              __builtin_bit_cast(uint16_t, _Float16(wide)));
    }
  }
}

int main() {
  RUN("integers", integers<<<1, 1>>>());
  RUN("division", divisions<int, unsigned><<<1, 64>>>(0, INT_MIN));
  RUN("long division", divisions<long, unsigned long><<<1, 64>>>(0, LONG_MIN));
  RUN("casts", casts<<<1, 64>>>(0));
  RUN("conversions", conversions<<<1, 1>>>());
  RUN("float rounding", rounding<<<16, 64>>>(rounded_cases<float>(1024)));
  RUN("double rounding", rounding<<<16, 64>>>(rounded_cases<double>(1024)));
  RUN("mathematics", mathematics<<<1, 1>>>());
  RUN("exact floats", exact_values<float><<<1, 1>>>());
  RUN("exact doubles", exact_values<double><<<1, 1>>>());
  RUN("narrow floats", narrow_floats<<<1, 32>>>());
  check_halves_on_the_host();
}
