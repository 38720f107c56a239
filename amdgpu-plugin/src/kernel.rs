//! A loaded kernel, and the packet and arguments that launch it.

use crate::code_object::{Hidden, KernelLayout};
use crate::device::Device;
use crate::hsa::sys::hsa_kernel_dispatch_packet_t;
use crate::hsa::{Executable, Packet};
use crate::occupancy::Machine;
use crate::settings::MAX_STACK_SIZE;
use offload_plugin_sdk::{KernelInfo, Launch, Result};

/// A cache line, so that the host never writes one that the GPU is reading.
pub const ARGUMENT_ALIGNMENT: usize = 64;

/// A kernel of a loaded program.
pub struct Kernel {
    pub(crate) layout: KernelLayout,
    pub(crate) object: u64,
    pub(crate) machine: Machine,
    private_size: u32,
}

/// The size of a launch.
#[derive(Clone, Copy)]
pub struct Shape {
    pub groups: [u32; 3],
    pub group_size: [u32; 3],
    pub dynamic_shared: u32,
}

impl Shape {
    /// The core has checked it against the device's limits, so every part fits its packet field.
    #[inline]
    pub fn of(launch: &Launch<Kernel>) -> Self {
        Self {
            groups: launch.group_count(),
            group_size: launch.group_size(),
            dynamic_shared: launch.dynamic_shared_size() as u32,
        }
    }

    pub fn linear(groups: u32, group_size: u32) -> Self {
        Self {
            groups: [groups, 1, 1],
            group_size: [group_size, 1, 1],
            dynamic_shared: 0,
        }
    }

    fn items(&self, axis: usize) -> u32 {
        self.groups[axis] * self.group_size[axis]
    }

    fn dimensions(&self) -> u16 {
        match (self.items(1), self.items(2)) {
            (1, 1) => 1,
            (_, 1) => 2,
            _ => 3,
        }
    }
}

/// The addresses that hidden arguments hold.
#[derive(Clone, Copy)]
pub struct Surroundings {
    pub queue: u64,
    /// 0 unless the launch is cooperative.
    pub grid_state: u64,
}

impl Kernel {
    pub(crate) fn new(
        device: &Device,
        executable: &Executable,
        layout: &KernelLayout,
    ) -> Result<Self> {
        let fixed = layout.private_size;
        let stack = if layout.uses_dynamic_stack {
            device.settings.stack_size
        } else {
            0
        };
        Ok(Self {
            object: executable.kernel_object(&layout.symbol)?,
            private_size: fixed.saturating_add(stack).min(MAX_STACK_SIZE).max(fixed),
            machine: device.machine,
            layout: layout.clone(),
        })
    }

    pub(crate) fn info(&self) -> KernelInfo {
        KernelInfo {
            arguments: Some(self.layout.explicit.clone()),
            static_shared_size: self.layout.resources.shared_size as usize,
            max_group_size: self.layout.max_group_size,
            required_group_dims: self.layout.required_group_dims,
        }
    }

    #[inline]
    pub(crate) fn argument_alignment(&self) -> usize {
        self.layout.argument_alignment.max(ARGUMENT_ALIGNMENT)
    }

    /// Lays out `values` and the hidden arguments in `block`, which has the layout's size.
    #[inline]
    pub(crate) fn write_arguments<'a>(
        &self,
        block: &mut [u8],
        values: impl Iterator<Item = &'a [u8]>,
        shape: &Shape,
        surroundings: Surroundings,
    ) {
        #[inline]
        fn put<const N: usize>(block: &mut [u8], offset: usize, bytes: [u8; N]) {
            block[offset..offset + N].copy_from_slice(&bytes);
        }
        block.fill(0);
        for (slot, value) in self.layout.explicit.iter().zip(values) {
            // The common sizes need no call to `memcpy`.
            if let Ok(pointer) = <[u8; 8]>::try_from(value) {
                put(block, slot.offset, pointer);
            } else if let Ok(word) = <[u8; 4]>::try_from(value) {
                put(block, slot.offset, word);
            } else {
                block[slot.offset..][..value.len()].copy_from_slice(value);
            }
        }
        for &(hidden, offset) in &self.layout.hidden {
            match hidden {
                Hidden::GroupCount(axis) => {
                    put(block, offset, shape.groups[axis as usize].to_le_bytes())
                }
                Hidden::GroupSize(axis) => put(
                    block,
                    offset,
                    (shape.group_size[axis as usize] as u16).to_le_bytes(),
                ),
                Hidden::Dimensions => put(block, offset, shape.dimensions().to_le_bytes()),
                Hidden::DynamicSharedSize => put(block, offset, shape.dynamic_shared.to_le_bytes()),
                Hidden::GridState => put(block, offset, surroundings.grid_state.to_le_bytes()),
                Hidden::Queue => put(block, offset, surroundings.queue.to_le_bytes()),
            }
        }
    }

    /// The packet, still without its arguments' address.
    #[inline]
    pub(crate) fn dispatch(&self, shape: &Shape) -> Dispatch {
        Dispatch(hsa_kernel_dispatch_packet_t {
            setup: shape.dimensions(),
            workgroup_size_x: shape.group_size[0] as u16,
            workgroup_size_y: shape.group_size[1] as u16,
            workgroup_size_z: shape.group_size[2] as u16,
            grid_size_x: shape.items(0),
            grid_size_y: shape.items(1),
            grid_size_z: shape.items(2),
            private_segment_size: self.private_size,
            group_segment_size: self.layout.resources.shared_size + shape.dynamic_shared,
            kernel_object: self.object,
            ..Default::default()
        })
    }
}

/// A dispatch whose arguments have no place yet.
#[derive(Clone, Copy)]
pub struct Dispatch(hsa_kernel_dispatch_packet_t);

// SAFETY: its one pointer is null.
unsafe impl Send for Dispatch {}
// SAFETY: as above.
unsafe impl Sync for Dispatch {}

impl Dispatch {
    #[inline]
    pub fn with_arguments(mut self, block: &[u8]) -> Packet {
        self.0.kernarg_address = block.as_ptr().cast_mut().cast();
        Packet::dispatch(self.0)
    }
}
