//! Settings from the environment, read when the plugin starts.

use offload_plugin_sdk::{Error, ErrorCode, Result};
use std::ops::RangeInclusive;

/// The most stack that a work-item can have on gfx9, which has the lowest limit.
pub const MAX_STACK_SIZE: u32 = 131_004;

#[derive(Clone, Copy)]
pub struct Settings {
    /// Bytes of extra stack for each work-item of a kernel that recurses or calls through pointers.
    pub stack_size: u32,
    /// The most hardware queues for a device, beside its cooperative one.
    pub hardware_queues: usize,
    /// The runtime may keep queues off some compute units, and still count those.
    pub has_unit_mask: bool,
}

impl Settings {
    pub fn from_environment() -> Result<Self> {
        Ok(Self {
            stack_size: number("OFFLOAD_AMDGPU_STACK_SIZE", 16 << 10, 0..=MAX_STACK_SIZE)?,
            hardware_queues: number("OFFLOAD_AMDGPU_QUEUES", 4, 1..=64)? as usize,
            has_unit_mask: std::env::var_os("HSA_CU_MASK").is_some_and(|mask| !mask.is_empty()),
        })
    }
}

fn number(name: &str, default: u32, range: RangeInclusive<u32>) -> Result<u32> {
    let text = std::env::var_os(name).unwrap_or_default();
    let text = text.to_string_lossy();
    if text.trim().is_empty() {
        return Ok(default);
    }
    let value = text.trim().parse().ok();
    value.filter(|value| range.contains(value)).ok_or_else(|| {
        let (least, most) = range.into_inner();
        let message = format!("{name} is {text:?}, not a whole number from {least} to {most}");
        Error::new(ErrorCode::InvalidValue, message)
    })
}
