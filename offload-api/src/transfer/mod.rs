//! Copies and fills: checking them, and carrying out those that a queue's plugin cannot.

mod copy;
mod cpu;
mod end;
mod extent;
mod fill;
mod staging;

pub(crate) use copy::Transfer;
pub use extent::Extent;
pub(crate) use fill::Fill;

use crate::{Device, Result, Runtime};

/// One side of a raw copy.
#[derive(Clone, Copy, Debug)]
pub struct Location<'a> {
    address: usize,
    device: Option<&'a Device>,
    pitches: Option<[usize; 2]>,
}

impl<'a> Location<'a> {
    /// Memory that the CPU can use.
    pub fn host<T>(address: *const T) -> Self {
        Self {
            address: address as usize,
            device: None,
            pitches: None,
        }
    }

    /// Memory that `device` can use. On a host device that is any memory of the process.
    pub fn on<T>(device: &'a Device, address: *const T) -> Self {
        Self {
            device: Some(device),
            ..Self::host(address)
        }
    }

    /// Sets the bytes from one row, and from one slice, to the next. Without it, rows and slices
    /// are packed. A copy of one slice ignores `slice_pitch`.
    pub fn pitched(self, row_pitch: usize, slice_pitch: usize) -> Self {
        Self {
            pitches: Some([row_pitch, slice_pitch]),
            ..self
        }
    }
}

impl Runtime {
    /// Copies a number of bytes or an [`Extent`], in no order with any queue, and returns when
    /// it is done.
    ///
    /// # Safety
    /// Memory that the runtime did not allocate must be valid for the whole extent, and the
    /// destination must be free to be written.
    pub unsafe fn copy_raw(
        &self,
        destination: Location,
        source: Location,
        extent: impl Into<Extent>,
    ) -> Result<()> {
        let _activity = self.services().tracker.begin_blocking()?;
        Transfer::check(self, destination, source, extent.into())?.map_or(Ok(()), |copy| copy.run())
    }

    /// Fills `size` bytes with a pattern, in no order with any queue, and returns when it is done.
    ///
    /// # Safety
    /// As for the destination of [`copy_raw`](Self::copy_raw).
    pub unsafe fn fill_raw(&self, address: *mut u8, pattern: &[u8], size: usize) -> Result<()> {
        let _activity = self.services().tracker.begin_blocking()?;
        Fill::check(self, None, address, pattern, size)?.map_or(Ok(()), |fill| fill.run())
    }
}
