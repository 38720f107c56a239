//! Allocations: the map of blocks, their cache, registered ranges and typed buffers.

mod allocator;
mod blocks;
mod buffer;
mod cache;
mod registrations;

pub(crate) use allocator::{Allocator, Scratch};
pub(crate) use blocks::{BlockView, Claim, Usage};
pub use buffer::Buffer;
pub(crate) use registrations::Registrations;

use crate::Device;
use offload_plugin_abi as abi;
use std::time::Duration;

/// The least alignment of any block: that of `max_align_t`.
pub(crate) const ALLOCATION_ALIGNMENT: usize = 16;

/// How long a call waits for queued work that holds on to memory which it needs. The wait is
/// bounded because that work may itself be waiting for the caller.
const RELEASE_PATIENCE: Duration = Duration::from_secs(5);

/// Where an allocation lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u32)]
pub enum MemoryKind {
    /// Host memory that the platform's devices can reach (`OL_ALLOC_TYPE_HOST`).
    Pinned = abi::OLP_MEMORY_PINNED,
    /// The device's own memory.
    Device = abi::OLP_MEMORY_DEVICE,
    /// Memory that the CPU and the device both use at one address.
    Managed = abi::OLP_MEMORY_MANAGED,
}

/// Facts about an allocation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MemoryInfo {
    /// Its first byte.
    pub base: *mut u8,
    /// The size that was asked for.
    pub size: usize,
    /// The kind of memory.
    pub kind: MemoryKind,
    /// The device that it was allocated for.
    pub device: Device,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Request {
    pub(crate) kind: MemoryKind,
    pub(crate) size: usize,
    pub(crate) alignment: usize,
}
