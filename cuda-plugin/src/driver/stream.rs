//! Streams, and the work that can be queued on one.

use super::checked::call;
use super::raw::*;
use super::{
    Address, Context, DriverError, DriverResult, Event, Handle, KernelLaunch, log_release,
};
use std::ptr;

/// An in-order stream that never waits for the process's default stream.
#[derive(Debug)]
pub(crate) struct Stream {
    handle: Handle<CUstream_st>,
    context: Context,
}

impl Stream {
    pub(crate) fn new(context: &Context) -> DriverResult<Self> {
        let mut handle = ptr::null_mut();
        // SAFETY: the output is writable.
        context.with(|| unsafe { call!(cuStreamCreate(&mut handle, CU_STREAM_NON_BLOCKING)) })?;
        Ok(Self {
            handle: Handle(handle),
            context: context.clone(),
        })
    }

    pub(super) fn raw(&self) -> CUstream {
        self.handle.0
    }

    /// The `CUstream` as a number, which no other live stream has.
    pub(crate) fn id(&self) -> u64 {
        self.raw() as u64
    }

    pub(crate) fn synchronize(&self) -> DriverResult {
        // SAFETY: the stream is live.
        let wait = || unsafe { call!(cuStreamSynchronize(self.raw())) };
        self.context.with_handle(wait)
    }

    pub(crate) fn is_idle(&self) -> DriverResult<bool> {
        // SAFETY: the stream is live.
        let query = || unsafe { call!(cuStreamQuery(self.raw())) };
        DriverError::readiness(self.context.with_handle(query))
    }

    pub(crate) fn record(&self, event: &Event) -> DriverResult {
        // SAFETY: the stream and the event are live.
        let record = || unsafe { call!(cuEventRecord(event.raw(), self.raw())) };
        self.context.with_handle(record)
    }

    pub(crate) fn wait(&self, event: &Event) -> DriverResult {
        // SAFETY: the stream and the event are live.
        let wait = || unsafe { call!(cuStreamWaitEvent(self.raw(), event.raw(), 0)) };
        self.context.with(wait)
    }

    /// # Safety
    /// The arguments suit the kernel, and the kernel may run with them.
    #[inline]
    pub(crate) unsafe fn launch(&self, launch: &KernelLaunch) -> DriverResult {
        launch.with_parameters(|it| {
            // SAFETY: the stream is live, and the caller answers for the launch.
            self.context.with(|| unsafe {
                call!(cuLaunchKernel(
                    it.func,
                    it.gridDimX,
                    it.gridDimY,
                    it.gridDimZ,
                    it.blockDimX,
                    it.blockDimY,
                    it.blockDimZ,
                    it.sharedMemBytes,
                    self.raw(),
                    it.kernelParams,
                    it.extra,
                ))
            })
        })
    }

    /// Copies between any two kinds of memory, which the driver tells by their addresses.
    ///
    /// # Safety
    /// Both ranges stay valid until the copy has finished.
    pub(crate) unsafe fn copy(&self, to: Address, from: Address, size: usize) -> DriverResult {
        // SAFETY: the stream is live, and the caller answers for the memory.
        let copy = || unsafe { call!(cuMemcpyAsync(to, from, size, self.raw())) };
        self.context.with(copy)
    }

    /// # Safety
    /// Both regions stay valid until the copy has finished.
    pub(crate) unsafe fn copy_region(&self, region: &CUDA_MEMCPY3D) -> DriverResult {
        // SAFETY: the stream is live, and the caller answers for the memory.
        let copy = || unsafe { call!(cuMemcpy3DAsync_v2(region, self.raw())) };
        self.context.with(copy)
    }

    /// Fills memory with the driver's own calls, or gives `None` if they cannot: they take only
    /// an aligned pattern of 1, 2 or 4 bytes.
    ///
    /// # Safety
    /// The range stays valid until the fill has finished.
    pub(crate) unsafe fn set(
        &self,
        to: Address,
        size: usize,
        pattern: &[u8],
    ) -> Option<DriverResult> {
        let length = pattern.len();
        if !matches!(length, 1 | 2 | 4) || !to.is_multiple_of(length as Address) {
            return None;
        }
        let mut word = [0; 4];
        word[..length].copy_from_slice(pattern);
        let (value, count) = (u32::from_le_bytes(word), size / length);
        // SAFETY: the stream is live, and the caller answers for the memory.
        Some(self.context.with(|| unsafe {
            match length {
                1 => call!(cuMemsetD8Async(to, value as u8, count, self.raw())),
                2 => call!(cuMemsetD16Async(to, value as u16, count, self.raw())),
                _ => call!(cuMemsetD32Async(to, value, count, self.raw())),
            }
        }))
    }

    /// Moves managed memory to the host or to the stream's device.
    pub(crate) fn prefetch(&self, start: Address, size: usize, to_host: bool) -> DriverResult {
        const CPU: CUdevice = -1;
        let own = self.context.device().handle;
        let to = if to_host { CPU } else { own };
        // SAFETY: the stream is live; the driver checks the range, and changes no contents.
        let prefetch = || unsafe { call!(cuMemPrefetchAsync(start, size, to, self.raw())) };
        self.context.with(prefetch)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: the stream is live, and not used again. Its pending work still runs.
        let destroy = || unsafe { call!(cuStreamDestroy_v2(self.raw())) };
        log_release(self.context.release(destroy));
    }
}
