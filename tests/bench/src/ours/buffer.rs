//! Device memory.

use super::{Device, check, output, sys};
use anyhow::{Result, ensure};
use bytemuck::Pod;
use std::ffi::c_void;
use std::ptr::null_mut;

/// A block of a device's own memory.
pub struct Buffer<'a> {
    device: Device<'a>,
    address: *mut c_void,
    size: usize,
}

impl<'a> Device<'a> {
    /// A block that holds a copy of `values`.
    pub fn buffer<T: Pod>(self, values: &[T]) -> Result<Buffer<'a>> {
        let (kind, size) = (sys::OL_ALLOC_TYPE_DEVICE, size_of_val(values));
        // SAFETY: the call writes an address.
        let address = unsafe { output(|out| self.api.olMemAlloc(self.handle, kind, size, out)) }?;
        let buffer = Buffer {
            device: self,
            address,
            size,
        };
        buffer.write(values)?;
        Ok(buffer)
    }
}

impl Buffer<'_> {
    /// The device address, as a kernel argument.
    pub fn address(&self) -> usize {
        self.address.expose_provenance()
    }

    /// Replaces the whole content at once, without waiting for any queue.
    pub fn write<T: Pod>(&self, values: &[T]) -> Result<()> {
        ensure!(
            size_of_val(values) == self.size,
            "the buffer holds {} bytes",
            self.size
        );
        let (Device { api, handle, host }, from) = (self.device, values.as_ptr().cast());
        // SAFETY: without a queue the call blocks, and both sides hold `size` bytes.
        unsafe { check(api.olMemcpy(null_mut(), self.address, handle, from, host, self.size)) }
    }

    /// The whole content now, without waiting for any queue.
    pub fn read<T: Pod>(&self) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); self.size / size_of::<T>()];
        let Device { api, handle, host } = self.device;
        let (size, to) = (size_of_val(&values[..]), values.as_mut_ptr().cast());
        // SAFETY: without a queue the call blocks, and both sides hold `size` bytes.
        unsafe { check(api.olMemcpy(null_mut(), to, host, self.address, handle, size)) }?;
        Ok(values)
    }
}

impl Drop for Buffer<'_> {
    fn drop(&mut self) {
        // SAFETY: the block is ours, and the library keeps it until queued work is done.
        unsafe { self.device.api.olMemFree(self.address) };
    }
}
