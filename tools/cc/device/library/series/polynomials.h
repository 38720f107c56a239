// Minimax polynomials, from the highest coefficient down. Each was fitted for
// the relative error of the function that it is part of, rounding one
// coefficient at a time from the lowest up, and adds a fifth of an ulp at most.
#pragma once
#include "arithmetic.h"

namespace math::series {

template <class T, class... Rest>
INLINE T horner(T X, double Highest, Rest... Others) {
  T Result = Highest;
  ((Result = fma(Result, X, T(Others))), ...);
  return Result;
}

// An odd function from its tail, which is (f(X) - X) / X^3.
template <class T> INLINE T odd(T X, T Tail(T)) {
  return fma(Tail(X * X) * (X * X), X, X);
}

// For X up to pi / 4.
INLINE float sin_tail(float Square) {
  return horner(Square, -0x1.991e08p-13, 0x1.1106cap-7, -0x1.555544p-3);
}
INLINE double sin_tail(double Square) {
  return horner(Square, 0x1.5d7e5ce1bf84ap-33, -0x1.ae5e2007b193fp-26,
                0x1.71de351f92d3bp-19, -0x1.a01a019bae22ap-13,
                0x1.111111110f576p-7, -0x1.5555555555547p-3);
}

// For X up to pi / 4.
INLINE float tan_tail(float Square) {
  return horner(Square, 0x1.3a5ae6p-7, 0x1.6b21fep-9, 0x1.93d038p-6,
                0x1.b50cdep-5, 0x1.11318ap-3, 0x1.5554ccp-2);
}
INLINE double tan_tail(double Square) {
  return horner(
      Square, 0x1.56936a26892afp-17, -0x1.b644d07817b4dp-16,
      0x1.b75f52b14e5e9p-15, -0x1.f96da9feb22aap-16, 0x1.28e1b7d0ea7b2p-14,
      0x1.563fc17221595p-14, 0x1.0065c930b43b7p-12, 0x1.349f0307a285ap-11,
      0x1.7db47cd1f40bap-10, 0x1.d6d2b2a09f465p-9, 0x1.226e3bc8896d8p-7,
      0x1.664f4852f7115p-6, 0x1.ba1ba1baef39bp-5, 0x1.111111111023ep-3,
      0x1.5555555555561p-2);
}

// For X up to 0.6.
INLINE float asin_tail(float Square) {
  return horner(Square, 0x1.cac344p-5, -0x1.208338p-10, 0x1.2c7fbcp-5,
                0x1.66fdbp-5, 0x1.3365cp-4, 0x1.5554d8p-3);
}
INLINE double asin_tail(double Square) {
  return horner(Square, 0x1.6d53ec044a5d7p-4, -0x1.270dc4127c601p-3,
                0x1.1987d27a2d0cdp-3, -0x1.02894e3a8b20bp-4,
                0x1.14c3c0a437d9p-5, 0x1.b9b0ece039d2p-9, 0x1.9fed76099714fp-7,
                0x1.c4dce84f88ec7p-7, 0x1.1c847d20019d3p-6, 0x1.6e8867bb310ap-6,
                0x1.f1c73c88f280dp-6, 0x1.6db6db0f78977p-5,
                0x1.33333333bed77p-4, 0x1.55555555550cfp-3);
}

// For X up to 1.
INLINE float atan_tail(float Square) {
  return horner(Square, 0x1.7eb5b4p-9, -0x1.0c1de8p-6, 0x1.61f27p-5,
                -0x1.3551f4p-4, 0x1.b4defep-4, -0x1.230a98p-3, 0x1.9978ecp-3,
                -0x1.5554dcp-2);
}
INLINE double atan_tail(double Square) {
  return horner(
      Square, 0x1.bb69cd9693facp-17, -0x1.3ee2a6438bcc4p-13,
      0x1.b39876e45e8fap-11, -0x1.79f294e74aa53p-9, 0x1.d7729e323ad8ep-8,
      -0x1.c75cbe034f06fp-7, 0x1.6820ebd5d07f5p-6, -0x1.e9e2a7b8d1689p-6,
      0x1.2c26b835f66a9p-5, -0x1.59a017c8d76aap-5, 0x1.82d948b3b187fp-5,
      -0x1.ae5df6ff3d775p-5, 0x1.e1bb88e62bf3ap-5, -0x1.110e4e7d513d4p-4,
      0x1.3b13663f7360fp-4, -0x1.745d11a5dd039p-4, 0x1.c71c717f42cb2p-4,
      -0x1.249249237c8c8p-3, 0x1.99999999954cp-3, -0x1.5555555555525p-2);
}

// For X up to 1.5.
INLINE float sinh_tail(float Square) {
  return horner(Square, 0x1.84587ap-19, 0x1.9f9128p-13, 0x1.11129ap-7,
                0x1.55555p-3);
}
INLINE double sinh_tail(double Square) {
  return horner(Square, 0x1.a19cd2d352063p-49, 0x1.ae4921735054p-41,
                0x1.6124e0870a084p-33, 0x1.ae64552047a7bp-26,
                0x1.71de3a57a9a76p-19, 0x1.a01a01a015dcp-13,
                0x1.111111111114fp-7, 0x1.5555555555555p-3);
}

// For X up to 0.55.
INLINE float tanh_tail(float Square) {
  return horner(Square, -0x1.9a614cp-8, 0x1.59147cp-6, -0x1.b922e4p-5,
                0x1.110cfep-3, -0x1.55554ap-2);
}
INLINE double tanh_tail(double Square) {
  return horner(Square, 0x1.abfa602ce8eeep-15, -0x1.b90723347d069p-13,
                0x1.2fa21b08c277cp-11, -0x1.7cf3a948c5b5ap-10,
                0x1.d6c61b6bad556p-9, -0x1.226ddd3396714p-7,
                0x1.664f45c1f9911p-6, -0x1.ba1ba1ad6be29p-5,
                0x1.11111111028e6p-3, -0x1.555555555549dp-2);
}

// For X up to 0.172.
INLINE float twice_atanh_tail(float Square) {
  return horner(Square, 0x1.31e086p-2, 0x1.995ed6p-2, 0x1.55557ap-1);
}
INLINE double twice_atanh_tail(double Square) {
  return horner(Square, 0x1.2f03ef3eb7443p-3, 0x1.39a1e4c49d879p-3,
                0x1.74663d086299p-3, 0x1.c71c52140d77ep-3, 0x1.24924941e15e9p-2,
                0x1.999999997ff1cp-2, 0x1.5555555555592p-1);
}

// (cos(X) - 1) / X^2, for X up to pi / 4.
INLINE float cos_tail(float Square) {
  return horner(Square, 0x1.99df46p-16, -0x1.6c0c16p-10, 0x1.55554ap-5,
                -0x1p-1);
}
INLINE double cos_tail(double Square) {
  return horner(Square, -0x1.8f8df274fd16dp-37, 0x1.1ee9abf948708p-29,
                -0x1.27e4f7aa558e9p-22, 0x1.a01a019c2ab22p-16,
                -0x1.6c16c16c14bf2p-10, 0x1.5555555555549p-5, -0x1p-1);
}

// (exp(X) - 1 - X) / X^2, for X up to log(2) / 2 in size.
INLINE float exp_tail(float X) {
  return horner(X, 0x1.6a6038p-10, 0x1.123ac6p-7, 0x1.5558ap-5, 0x1.55549p-3,
                0x1.fffffcp-2);
}
INLINE double exp_tail(double X) {
  return horner(X, 0x1.ad99118d5e5b8p-26, 0x1.28ae40c8e1e38p-22,
                0x1.71df15656af85p-19, 0x1.a019991ebf31p-16,
                0x1.a01a0131637cbp-13, 0x1.6c16c1848a1d5p-10,
                0x1.1111111126728p-7, 0x1.5555555550684p-5,
                0x1.55555555554ffp-3, 0x1.000000000000ap-1);
}

// erf(X) / X - 1, for X up to 1.
INLINE float erf_excess(float Square) {
  return horner(Square, 0x1.4916f2p-14, -0x1.a3d7ecp-11, 0x1.54017p-8,
                -0x1.b7f88cp-6, 0x1.ce2cf2p-4, -0x1.81273ep-2, 0x1.06eba8p-3);
}
INLINE double erf_excess(double Square) {
  return horner(Square, -0x1.ab136a1f12c91p-31, 0x1.d6e311fb2912ep-27,
                -0x1.5bfe588bcc737p-23, 0x1.b97e3f4f2bff1p-20,
                -0x1.f4ca1fcfc6caap-17, 0x1.f9a2b74d42b32p-14,
                -0x1.c02db0144c8f6p-11, 0x1.565bccf7e097cp-8,
                -0x1.b82ce311edfd3p-6, 0x1.ce2f21a0408cfp-4,
                -0x1.812746b0379b2p-2, 0x1.06eba8214db68p-3);
}

// For X from 1 to 4, and only as part of erf.
INLINE float log2_erfc(float X) {
  return horner(X, 0x1.caa4b8p-13, -0x1.ed8f8ap-9, 0x1.e4b7eap-6,
                -0x1.288f74p-3, -0x1.d9a804p-1, -0x1.9f97e6p0, -0x1.27c972p-10);
}

// (1 + 2 X) erfcx(X) - 1, of (X - 3) / (X + 3), for any positive X. The one for
// float adds 0.6 ulp.
INLINE float erfcx_excess(float Mapped) {
  return horner(Mapped, -0x1.7bc5ep-14, -0x1.0cfc1cp-11, 0x1.ea0692p-10,
                0x1.2b794p-9, -0x1.853e7ap-6, 0x1.1835e4p-4, -0x1.e88ffcp-4,
                0x1.0979fep-3, -0x1.85a01ep-5, -0x1.15c00ep-3, 0x1.03148ap-2);
}
INLINE double erfcx_excess(double Mapped) {
  return horner(
      Mapped, 0x1.c7c6dbca28affp-31, 0x1.11ac6def0c8e5p-30,
      -0x1.186e595d76e7bp-27, -0x1.cb3ecbd433478p-27, 0x1.5fa004a041addp-25,
      0x1.b5f0a95639a7ap-24, -0x1.2d50eb36b17cp-23, -0x1.4b21e5667ea76p-21,
      0x1.7ddc72844955bp-22, 0x1.d21333d73ba99p-19, -0x1.8854ce5bf0a7fp-21,
      -0x1.513b8f43f904bp-16, 0x1.4c22608c7b64ep-18, 0x1.065a3756a744dp-13,
      -0x1.b912641350b5ep-14, -0x1.98db51087b802p-11, 0x1.ef1bdd145a014p-10,
      0x1.4b884e43b2e4p-9, -0x1.8574c40b7f18ap-6, 0x1.17ca2877f1345p-4,
      -0x1.e88b803a49fcbp-4, 0x1.098366a5b46cp-3, -0x1.85a15c58aa5b5p-5,
      -0x1.15c084bb9e8f3p-3, 0x1.03148b5f9261dp-2);
}

// erfinv(X) / X, of W = -log(1 - X^2), as far as 16. They add a third of an
// ulp.
INLINE float erfinv_ratio(float W) {
  if (W < 5)
    return horner(W - 2.5f, -0x1.2970ep-27, 0x1.a0a28p-26, 0x1.f279c8p-22,
                  -0x1.d2aa5ap-19, -0x1.4c75c4p-18, 0x1.ca0a3ep-13,
                  -0x1.486738p-10, -0x1.11c6d2p-8, 0x1.f91e8cp-3, 0x1.805c5ep0);
  return horner(sqrt(W) - 3, 0x1.0a1b74p-13, -0x1.4a274cp-12, -0x1.3b7296p-14,
                0x1.86bea2p-10, -0x1.d61c6ep-9, 0x1.749d3cp-8, -0x1.f4ad98p-8,
                0x1.35806ep-7, 0x1.006dc8p0, 0x1.6a9efcp1);
}

} // namespace math::series
