//! The bare CUDA driver, as a contestant and as the judge of results.

use super::IMAGE;
use super::contestant::{Contestant, Direction, Memory};
use crate::harness::seconds_each;
use anyhow::{Result, bail};
use bytemuck::Pod;
use offload_cuda_plugin::driver::raw::*;
use offload_cuda_plugin::driver::{Api, DriverError};
use std::ffi::c_void;
use std::ptr::null_mut;

macro_rules! call {
    ($driver:expr, $name:ident($($argument:expr),* $(,)?)) => {
        DriverError::check(stringify!($name), ($driver.api.$name)($($argument),*))
            .map_err(anyhow::Error::from)
    };
}

/// The first device. Its context and module last as long as the process.
pub(super) struct Driver {
    api: &'static Api,
    context: CUcontext,
    increment: CUfunction,
    /// For the judge's own copies.
    stream: usize,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Sync for Driver {}

/// A graph of launches that can be replayed.
pub(super) struct Graph<'a>(&'a Driver, CUgraphExec);

impl Driver {
    pub(super) fn open() -> Result<Self> {
        let mut it = Self {
            api: Api::load()?,
            context: null_mut(),
            increment: null_mut(),
            stream: 0,
        };
        let (mut module, image, name) = (null_mut(), IMAGE.as_ptr().cast(), c"increment".as_ptr());
        // SAFETY: the outputs are writable, and the image and the name end in a NUL.
        unsafe {
            call!(it, cuInit(0))?;
            call!(it, cuDevicePrimaryCtxRetain(&mut it.context, 0))?;
            it.adopt_thread()?;
            call!(
                it,
                cuModuleLoadDataEx(&mut module, image, 0, null_mut(), null_mut())
            )?;
            call!(it, cuModuleGetFunction(&mut it.increment, module, name))?;
        }
        it.stream = it.create_queue()?;
        Ok(it)
    }

    fn current(&self) -> Result<CUcontext> {
        let mut current = null_mut();
        // SAFETY: the output is writable.
        unsafe { call!(self, cuCtxGetCurrent(&mut current)) }.map(|()| current)
    }

    /// Times work that does something `count` times. The thread starts as it would in a program
    /// of that contestant's alone: without a context that another has made current.
    pub(super) fn time(
        &self,
        contestant: &dyn Contestant,
        count: usize,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<f64> {
        while !self.current()?.is_null() {
            // SAFETY: the output is writable.
            unsafe { call!(self, cuCtxPopCurrent_v2(&mut null_mut())) }?;
        }
        contestant.adopt_thread()?;
        seconds_each(count, work)
    }

    /// # Safety
    /// Both ranges are valid, and no queued work uses them.
    pub(super) unsafe fn copy_now(&self, to: usize, from: usize, size: usize) -> Result<()> {
        self.adopt_thread()?;
        // SAFETY: the caller's promise; the driver finds the direction itself.
        unsafe {
            self.copy(self.stream, Direction::ToHost, [to, from], size)?;
            self.sync(self.stream)
        }
    }

    /// # Safety
    /// As [`copy_now`](Self::copy_now).
    pub(super) unsafe fn read<T: Pod>(&self, from: usize) -> Result<T> {
        let mut value = T::zeroed();
        // SAFETY: the caller's promise, and any bytes make a `T`.
        unsafe { self.copy_now(&raw mut value as usize, from, size_of::<T>()) }.map(|()| value)
    }

    /// # Safety
    /// As [`copy_now`](Self::copy_now).
    pub(super) unsafe fn clear(&self, address: usize, size: usize) -> Result<()> {
        self.adopt_thread()?;
        let stream = self.stream as CUstream;
        // SAFETY: the caller's promise.
        unsafe {
            call!(self, cuMemsetD8Async(address as u64, 0, size, stream))?;
            self.sync(self.stream)
        }
    }

    /// # Safety
    /// The counter is valid whenever the graph is launched.
    pub(super) unsafe fn graph(&self, mut counter: usize, launches: usize) -> Result<Graph<'_>> {
        let mut arguments = [(&raw mut counter).cast::<c_void>()];
        let launch = CUDA_KERNEL_NODE_PARAMS_v1 {
            func: self.increment,
            gridDimX: 1,
            gridDimY: 1,
            gridDimZ: 1,
            blockDimX: 1,
            blockDimY: 1,
            blockDimZ: 1,
            kernelParams: arguments.as_mut_ptr(),
            ..Default::default()
        };
        let (mut graph, mut node, mut executable) = (null_mut(), null_mut(), null_mut());
        self.adopt_thread()?;
        // SAFETY: the outputs are writable, and each node follows the one before.
        unsafe {
            call!(self, cuGraphCreate(&mut graph, 0))?;
            for index in 0..launches {
                let (last, count) = (node, index.min(1));
                call!(
                    self,
                    cuGraphAddKernelNode(&mut node, graph, &last, count, &launch)
                )?;
            }
            call!(self, cuGraphInstantiateWithFlags(&mut executable, graph, 0))?;
            call!(self, cuGraphDestroy(graph))?;
        }
        Ok(Graph(self, executable))
    }
}

impl Graph<'_> {
    /// # Safety
    /// The queue is a live one of the driver.
    pub(super) unsafe fn launch(&self, queue: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { call!(self.0, cuGraphLaunch(self.1, queue as CUstream)) }
    }
}

impl Drop for Graph<'_> {
    fn drop(&mut self) {
        // SAFETY: the graph is not used again.
        let destroy = |()| unsafe { call!(self.0, cuGraphExecDestroy(self.1)) };
        let _ = self.0.adopt_thread().and_then(destroy);
    }
}

impl Contestant for Driver {
    fn adopt_thread(&self) -> Result<()> {
        if self.current()? == self.context {
            return Ok(());
        }
        // SAFETY: the context is retained.
        unsafe { call!(self, cuCtxPushCurrent_v2(self.context)) }
    }

    fn create_queue(&self) -> Result<usize> {
        let mut stream = null_mut();
        self.adopt_thread()?;
        // SAFETY: the output is writable.
        unsafe { call!(self, cuStreamCreate(&mut stream, CU_STREAM_NON_BLOCKING)) }?;
        Ok(stream as usize)
    }

    unsafe fn destroy_queue(&self, queue: usize) -> Result<()> {
        // SAFETY: the trait's rule.
        unsafe { call!(self, cuStreamDestroy_v2(queue as CUstream)) }
    }

    unsafe fn sync(&self, queue: usize) -> Result<()> {
        // SAFETY: the trait's rule.
        unsafe { call!(self, cuStreamSynchronize(queue as CUstream)) }
    }

    unsafe fn increment(&self, queue: usize, mut counter: usize) -> Result<()> {
        let mut arguments = [(&raw mut counter).cast::<c_void>()];
        let (kernel, stream, each) = (self.increment, queue as CUstream, arguments.as_mut_ptr());
        // SAFETY: the trait's rule, and the kernel takes one pointer.
        unsafe {
            call!(
                self,
                cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, each, null_mut())
            )
        }
    }

    unsafe fn event_round_trip(&self, queue: usize) -> Result<()> {
        let mut event = null_mut();
        // SAFETY: the trait's rule, and the event lives between its first and last call.
        unsafe {
            call!(self, cuEventCreate(&mut event, CU_EVENT_DISABLE_TIMING))?;
            call!(self, cuEventRecord(event, queue as CUstream))?;
            call!(self, cuEventSynchronize(event))?;
            call!(self, cuEventDestroy_v2(event))
        }
    }

    fn allocate(&self, memory: Memory, size: usize) -> Result<usize> {
        let mut address: CUdeviceptr = 0;
        let flags = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP;
        self.adopt_thread()?;
        // SAFETY: the output is writable, and as wide as a pointer.
        unsafe {
            match memory {
                Memory::Device => call!(self, cuMemAlloc_v2(&mut address, size)),
                Memory::Pinned => {
                    call!(self, cuMemHostAlloc((&raw mut address).cast(), size, flags))
                }
            }
        }?;
        Ok(address as usize)
    }

    unsafe fn free(&self, memory: Memory, address: usize) -> Result<()> {
        // SAFETY: the trait's rule.
        unsafe {
            match memory {
                Memory::Device => call!(self, cuMemFree_v2(address as u64)),
                Memory::Pinned => call!(self, cuMemFreeHost(address as *mut c_void)),
            }
        }
    }

    unsafe fn copy(&self, queue: usize, _: Direction, ends: [usize; 2], size: usize) -> Result<()> {
        let [to, from] = ends.map(|end| end as u64);
        // SAFETY: the trait's rule.
        unsafe { call!(self, cuMemcpyAsync(to, from, size, queue as CUstream)) }
    }

    unsafe fn fill(&self, queue: usize, address: usize, pattern: &[u8], size: usize) -> Result<()> {
        let Ok(word) = pattern.try_into().map(u32::from_le_bytes) else {
            bail!("the driver has no fill of {} bytes", pattern.len());
        };
        // SAFETY: the trait's rule.
        unsafe {
            call!(
                self,
                cuMemsetD32Async(address as u64, word, size / 4, queue as CUstream)
            )
        }
    }
}
