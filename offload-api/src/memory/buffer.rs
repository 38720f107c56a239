//! Owned, typed allocations.

use super::ALLOCATION_ALIGNMENT;
use crate::error::{ensure, error};
use crate::{Context, Device, KernelArgument, Location, MemoryKind, Pod, Result, Runtime};
use std::marker::PhantomData;

/// An array in a device's, pinned or managed memory. As a kernel argument it is a pointer.
///
/// Kernels may write it at any time, so its content is only ever copied in and out.
#[derive(Debug)]
pub struct Buffer<T: Pod> {
    /// 0 if it has no bytes.
    address: usize,
    length: usize,
    device: Device,
    context: Context,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    pub(crate) fn uninitialized(
        context: &Context,
        device: &Device,
        kind: MemoryKind,
        length: usize,
    ) -> Result<Self> {
        let size = length.checked_mul(size_of::<T>()).ok_or_else(|| {
            error!(
                InvalidSize,
                "{length} elements of {} bytes overflow a size",
                size_of::<T>()
            )
        })?;
        let alignment = align_of::<T>().max(ALLOCATION_ALIGNMENT);
        let address = match size {
            0 => 0,
            _ => context.allocate(device, kind, size, alignment)?.as_ptr() as usize,
        };
        Ok(Self {
            address,
            length,
            device: device.clone(),
            context: context.clone(),
            element: PhantomData,
        })
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.length
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The device that it was allocated for.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Its address. The CPU can use that of pinned and managed memory.
    pub fn as_ptr(&self) -> *mut T {
        self.address as *mut T
    }

    /// Waits for its device's queued work, then copies the content out.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.device.wait()?;
        self.load()
    }

    /// Waits for its device's queued work, then replaces the content with as many values.
    pub fn write(&self, values: &[T]) -> Result<()> {
        self.device.wait()?;
        self.store(values)
    }

    pub(crate) fn size(&self) -> usize {
        self.length * size_of::<T>()
    }

    pub(crate) fn location(&self) -> Location<'_> {
        Location::on(&self.device, self.as_ptr())
    }

    pub(crate) fn check_length(&self, length: usize) -> Result<()> {
        ensure!(
            length == self.length,
            InvalidSize,
            "{length} elements do not match a buffer of {}",
            self.length
        );
        Ok(())
    }

    /// Another runtime would not keep the block for its queued work.
    pub(crate) fn check_runtime(&self, runtime: &Runtime) -> Result<()> {
        ensure!(
            self.device.runtime() == runtime,
            InvalidDevice,
            "the buffer is of another runtime"
        );
        Ok(())
    }

    pub(crate) fn clear(&self) -> Result<()> {
        // SAFETY: the range is this buffer's own.
        unsafe {
            self.device
                .runtime()
                .fill_raw(self.as_ptr().cast(), &[0], self.size())
        }
    }

    pub(crate) fn load(&self) -> Result<Vec<T>> {
        let mut values: Vec<T> = bytemuck::zeroed_vec(self.length);
        let destination = Location::host(values.as_mut_ptr());
        // SAFETY: both hold `size` bytes, any of which make a `T`, and the copy ends in the call.
        unsafe {
            self.device
                .runtime()
                .copy_raw(destination, self.location(), self.size())
        }?;
        Ok(values)
    }

    pub(crate) fn store(&self, values: &[T]) -> Result<()> {
        self.check_length(values.len())?;
        let source = Location::host(values.as_ptr());
        // SAFETY: both hold `size` bytes, and the copy ends within the call.
        unsafe {
            self.device
                .runtime()
                .copy_raw(self.location(), source, self.size())
        }
    }
}

impl<T: Pod> KernelArgument for Buffer<T> {
    fn bytes(&self) -> &[u8] {
        bytemuck::bytes_of(&self.address)
    }
}

impl<T: Pod> Drop for Buffer<T> {
    fn drop(&mut self) {
        if self.address == 0 {
            return;
        }
        // SAFETY: the block is this buffer's, which ends here.
        if let Err(error) = unsafe { self.context.free(self.as_ptr().cast()) } {
            log::warn!("freeing a buffer failed: {error}");
        }
    }
}
