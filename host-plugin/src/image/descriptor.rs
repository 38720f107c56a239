//! The integers of a kernel's descriptor, read from the file.

use super::invalid;
use super::segments::Reader;
use crate::abi::*;
use crate::cpu_features;
use offload_plugin_sdk::Result;

const MAX_ARGS_SIZE: u32 = 64 << 10;
const MAX_MEMORY_SIZE: u32 = 256 << 20;
/// The size of the first descriptors, which is the least.
const FIRST_SIZE: usize = std::mem::offset_of!(olx_host_kernel_t, SharedLayout);

/// A checked `olx_host_kernel_t`. Its pointers are known only once the image is loaded.
#[derive(Clone, Copy)]
pub(crate) struct Descriptor {
    pub(crate) address: u64,
    /// Bytes of it that the image has and this device knows.
    pub(crate) size: usize,
    pub(crate) cpu_features: u64,
    pub(crate) lanes: u32,
    pub(crate) argument_count: usize,
    pub(crate) args_size: usize,
    pub(crate) max_group_size: u32,
    pub(crate) static_shared_size: usize,
    pub(crate) scratch_per_group: usize,
    pub(crate) scratch_per_item: usize,
    pub(crate) stack_size: usize,
    pub(crate) may_wait: bool,
}

/// The descriptor that starts with `bytes`, with zero for the fields that it lacks.
pub(crate) fn descriptor_from(bytes: &[u8]) -> olx_host_kernel_t {
    let mut whole = [0; size_of::<olx_host_kernel_t>()];
    whole[..bytes.len()].copy_from_slice(bytes);
    // SAFETY: the sizes are equal, and any bytes are valid for integers and optional pointers.
    unsafe { whole.as_ptr().cast::<olx_host_kernel_t>().read_unaligned() }
}

impl Descriptor {
    pub(super) fn read(reader: &Reader, name: &[u8], address: u64) -> Result<Self> {
        let refuse = |reason: String| {
            let name = String::from_utf8_lossy(name);
            Err(invalid(format!("kernel '{name}' {reason}")))
        };
        let read = |size: usize| {
            let bytes = reader.slice(address, size as u64, "kernel descriptor");
            bytes.map(descriptor_from)
        };
        let stated_size = read(FIRST_SIZE)?.StructSize as usize;
        let size = stated_size.clamp(FIRST_SIZE, size_of::<olx_host_kernel_t>());
        let raw = read(size)?;
        if raw.AbiVersion != OLX_HOST_ABI_VERSION {
            let version = raw.AbiVersion;
            return refuse(format!(
                "has ABI version {version}; the host device runs version {OLX_HOST_ABI_VERSION}"
            ));
        }
        if stated_size < FIRST_SIZE {
            return refuse(format!(
                "has a descriptor of {stated_size} bytes; the least is {FIRST_SIZE}"
            ));
        }
        if ![OLX_HOST_LANES, 32, 64].contains(&raw.Lanes) {
            return refuse(format!(
                "was built for {} lanes; the host device runs 1, 32 or 64",
                raw.Lanes
            ));
        }
        let missing = cpu_features::missing(raw.CpuFeatures);
        if !missing.is_empty() {
            return refuse(format!(
                "needs CPU features that this one lacks: {}",
                missing.join(", ")
            ));
        }
        for (field, value, limit) in [
            ("NumArgs", raw.NumArgs, MAX_ARGS_SIZE),
            ("ArgsSize", raw.ArgsSize, MAX_ARGS_SIZE),
            ("MaxGroupSize", raw.MaxGroupSize, OLX_HOST_MAX_GROUP_SIZE),
            ("StaticSharedSize", raw.StaticSharedSize, MAX_MEMORY_SIZE),
            ("ScratchPerGroup", raw.ScratchPerGroup, MAX_MEMORY_SIZE),
            ("ScratchPerItem", raw.ScratchPerItem, MAX_MEMORY_SIZE),
            (
                "NumSharedVariables",
                raw.NumSharedVariables,
                raw.StaticSharedSize,
            ),
            ("StackSize", raw.StackSize, MAX_MEMORY_SIZE),
        ] {
            if value > limit {
                return refuse(format!("has {field} {value}; the limit is {limit}"));
            }
        }
        Ok(Self {
            address,
            size,
            cpu_features: raw.CpuFeatures,
            lanes: raw.Lanes,
            argument_count: raw.NumArgs as usize,
            args_size: raw.ArgsSize as usize,
            max_group_size: raw.MaxGroupSize,
            static_shared_size: raw.StaticSharedSize as usize,
            scratch_per_group: raw.ScratchPerGroup as usize,
            scratch_per_item: raw.ScratchPerItem as usize,
            stack_size: raw.StackSize as usize,
            may_wait: raw.Flags & OLX_HOST_KERNEL_MAY_WAIT != 0,
        })
    }
}
