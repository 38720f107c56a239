//! The instruction set extensions that kernels can ask for, and whether this CPU has them.

use crate::abi::*;

macro_rules! features {
    ($detect:ident: $($bit:ident $name:tt),* $(,)?) => {
        /// Each feature's bit, name and presence.
        fn features() -> impl Iterator<Item = (u64, &'static str, bool)> {
            [$((u64::from($bit), $name, std::arch::$detect!($name))),*].into_iter()
        }
    };
}

#[cfg(target_arch = "x86_64")]
features!(is_x86_feature_detected:
    OLX_HOST_X86_SSE3 "sse3",
    OLX_HOST_X86_SSSE3 "ssse3",
    OLX_HOST_X86_SSE4_1 "sse4.1",
    OLX_HOST_X86_SSE4_2 "sse4.2",
    OLX_HOST_X86_POPCNT "popcnt",
    OLX_HOST_X86_AVX "avx",
    OLX_HOST_X86_AVX2 "avx2",
    OLX_HOST_X86_FMA "fma",
    OLX_HOST_X86_F16C "f16c",
    OLX_HOST_X86_BMI1 "bmi1",
    OLX_HOST_X86_BMI2 "bmi2",
    OLX_HOST_X86_LZCNT "lzcnt",
    OLX_HOST_X86_MOVBE "movbe",
    OLX_HOST_X86_AVX512F "avx512f",
    OLX_HOST_X86_AVX512BW "avx512bw",
    OLX_HOST_X86_AVX512CD "avx512cd",
    OLX_HOST_X86_AVX512DQ "avx512dq",
    OLX_HOST_X86_AVX512VL "avx512vl",
    OLX_HOST_X86_AVX512VBMI "avx512vbmi",
    OLX_HOST_X86_AVX512VBMI2 "avx512vbmi2",
    OLX_HOST_X86_AVX512VNNI "avx512vnni",
    OLX_HOST_X86_AVX512BITALG "avx512bitalg",
    OLX_HOST_X86_AVX512VPOPCNTDQ "avx512vpopcntdq",
    OLX_HOST_X86_AVX512IFMA "avx512ifma",
    OLX_HOST_X86_AVX512BF16 "avx512bf16",
    OLX_HOST_X86_AVX512FP16 "avx512fp16",
    OLX_HOST_X86_AVXVNNI "avxvnni",
    OLX_HOST_X86_GFNI "gfni",
);

#[cfg(target_arch = "aarch64")]
features!(is_aarch64_feature_detected:
    OLX_HOST_ARM_LSE "lse",
    OLX_HOST_ARM_FP16 "fp16",
    OLX_HOST_ARM_DOTPROD "dotprod",
    OLX_HOST_ARM_SVE "sve",
    OLX_HOST_ARM_SVE2 "sve2",
);

/// Whether the CPU and the operating system support the feature of that name.
pub(crate) fn has(feature: &str) -> bool {
    features().any(|(_, name, present)| present && name == feature)
}

/// The names of the features in `needed` that are absent or unknown here.
pub(crate) fn missing(mut needed: u64) -> Vec<String> {
    let mut names = Vec::new();
    for (bit, name, present) in features() {
        if needed & bit != 0 && !present {
            names.push(name.to_owned());
        }
        needed &= !bit;
    }
    if needed != 0 {
        names.push(format!("unknown features {needed:#x}"));
    }
    names
}
