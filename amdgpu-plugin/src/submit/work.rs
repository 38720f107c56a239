//! Dispatches whose arguments can be written wherever they are needed.

use crate::hsa::Packet;
use crate::kernel::{Kernel, Shape};
use offload_plugin_sdk::Launch;
use std::ffi::c_void;

/// One dispatch.
pub trait Work {
    /// The size and alignment of its arguments.
    fn layout(&self) -> (usize, usize);

    /// Writes the arguments to `block`, which the GPU can read, and gives the packet for them.
    /// `queue` is the address of the hardware queue.
    fn write(&self, block: &mut [u8], queue: u64) -> Packet;
}

/// A launch of a program's kernel.
pub struct UserWork<'call> {
    pub kernel: &'call Kernel,
    pub shape: Shape,
    /// The core has checked that each has the size that the kernel takes.
    values: &'call [*const c_void],
}

impl<'call> UserWork<'call> {
    #[inline]
    pub fn of(launch: &Launch<'call, Kernel>) -> Self {
        Self {
            kernel: launch.kernel(),
            shape: Shape::of(launch),
            values: launch.arguments().pointers(),
        }
    }

    /// One work-item with no arguments, as constructors and destructors run.
    pub fn single(kernel: &'call Kernel) -> Self {
        Self {
            kernel,
            shape: Shape::linear(1, 1),
            values: &[],
        }
    }
}

impl Work for UserWork<'_> {
    #[inline]
    fn layout(&self) -> (usize, usize) {
        self.kernel.block_layout
    }

    #[inline]
    fn write(&self, block: &mut [u8], queue: u64) -> Packet {
        // SAFETY: see `values`.
        unsafe {
            self.kernel
                .write_arguments(block, self.values, || self.shape, queue)
        }
        .with_arguments(block)
    }
}

impl Work for Launch<'_, Kernel> {
    #[inline]
    fn layout(&self) -> (usize, usize) {
        self.kernel().block_layout
    }

    #[inline(always)]
    fn write(&self, block: &mut [u8], queue: u64) -> Packet {
        let (kernel, values) = (self.kernel(), self.arguments().pointers());
        // SAFETY: the core has checked that each value has the size that the kernel takes.
        unsafe { kernel.write_arguments(block, values, || Shape::of(self), queue) }
            .with_arguments(block)
    }
}
