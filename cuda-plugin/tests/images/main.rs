//! What the plugin makes of images, whole and damaged. No driver is involved.

mod binaries;
mod ptx;

use offload_cuda_plugin::image::{Code, Target};
use offload_plugin_sdk::{ErrorCode, Image, ImageFormat, Result};

fn target(sm: u32) -> Target {
    Target {
        sm,
        driver_version: 13000,
    }
}

fn select(bytes: &[u8], format: ImageFormat, sm: u32) -> Result<Code<'_>> {
    Code::select(Image { bytes, format }, target(sm))
}

/// The reason why an image is refused.
fn refusal(bytes: &[u8], format: ImageFormat, sm: u32) -> String {
    let error = select(bytes, format, sm).map(drop).unwrap_err();
    assert_eq!(error.code(), ErrorCode::InvalidBinary);
    error.to_string()
}
