//! Dispatches whose arguments can be written wherever they are needed.

use crate::hsa::Packet;
use crate::kernel::{Kernel, Shape};
use offload_plugin_sdk::{Arguments, Launch};

/// One dispatch.
pub trait Work {
    /// The size and alignment of its arguments.
    fn layout(&self) -> (usize, usize);

    /// Writes the arguments to `block`, which the GPU can read, and gives the packet for them.
    /// `queue` is the address of the hardware queue.
    fn write(&self, block: &mut [u8], queue: u64) -> Packet;
}

/// A launch of a program's kernel.
pub struct UserWork<'call, Values> {
    pub kernel: &'call Kernel,
    pub shape: Shape,
    pub values: Values,
}

impl<'call, Values> UserWork<'call, Values> {
    pub fn new(kernel: &'call Kernel, shape: Shape, values: Values) -> Self {
        Self {
            kernel,
            shape,
            values,
        }
    }
}

impl<'call> UserWork<'call, Arguments<'call>> {
    #[inline]
    pub fn of(launch: &Launch<'call, Kernel>) -> Self {
        Self::new(launch.kernel(), Shape::of(launch), launch.arguments())
    }
}

impl<'call, Values: Iterator<Item = &'call [u8]> + Clone> Work for UserWork<'call, Values> {
    #[inline]
    fn layout(&self) -> (usize, usize) {
        self.kernel.block_layout
    }

    #[inline]
    fn write(&self, block: &mut [u8], queue: u64) -> Packet {
        let kernel = self.kernel;
        kernel.write_arguments(block, self.values.clone(), &self.shape, queue);
        kernel.dispatch(&self.shape).with_arguments(block)
    }
}
