//! The CUDA plugin's readers of PTX, cubins and fat binaries.

#![no_main]

use offload_cuda_plugin::image::{Code, Target};
use offload_plugin_sdk::{ErrorCode, Image, ImageFormat};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let target = Target {
        sm: 90,
        driver_version: 13000,
    };
    for format in [ImageFormat::Ptx, ImageFormat::Elf, ImageFormat::CudaFatbin] {
        if let Err(error) = Code::select(Image { bytes, format }, target) {
            assert_eq!(error.code(), ErrorCode::InvalidBinary);
        }
    }
});
