//! The `ol` API as a contestant: our library by LLVM 23's signatures, and LLVM 22's by its own.

use super::IMAGE;
use super::contestant::{Contestant, Direction, Memory};
use crate::harness::Absent;
use crate::ours::{Device, check, output, sys};
use anyhow::{Context, Result};
use offload_sys::v22;
use std::ffi::c_void;
use std::ptr::{null, null_mut};

/// By its path, since we have a library of the same name.
const LLVM_LIBRARY: &str = "/usr/lib/llvm-22/lib/libLLVMOffload.so.22.1";

const ONE: sys::ol_dimensions_t = sys::ol_dimensions_t { x: 1, y: 1, z: 1 };
pub(super) const ONE_ITEM: sys::ol_kernel_launch_size_args_t = sys::ol_kernel_launch_size_args_t {
    Dimensions: 1,
    NumGroups: ONE,
    GroupSize: ONE,
    DynSharedMemory: 0,
};

/// A library's first CUDA device. Its program lasts until the library shuts down.
pub(super) struct Library<'a, Api> {
    api: &'a Api,
    device: sys::ol_device_handle_t,
    host: sys::ol_device_handle_t,
    pub(super) increment: sys::ol_symbol_handle_t,
}

// SAFETY: every function of the API may be called from any thread.
unsafe impl<Api> Sync for Library<'_, Api> {}

/// Everything that the two generations spell alike.
macro_rules! contestant {
    ($api:ty) => {
        impl<'a> Library<'a, $api> {
            fn new(api: &'a $api, [device, host]: [sys::ol_device_handle_t; 2]) -> Result<Self> {
                let (image, name) = (IMAGE.as_ptr().cast(), c"increment".as_ptr());
                let kind = sys::OL_SYMBOL_KIND_KERNEL;
                // SAFETY: the image and the name are valid, and each call writes a handle.
                let increment = unsafe {
                    let program =
                        output(|out| api.olCreateProgram(device, image, IMAGE.len(), out))?;
                    output(|out| api.olGetSymbol(program, name, kind, out))?
                };
                Ok(Self {
                    api,
                    device,
                    host,
                    increment,
                })
            }
        }

        impl Contestant for Library<'_, $api> {
            fn create_queue(&self) -> Result<usize> {
                // SAFETY: the call writes a handle.
                Ok(unsafe { output(|out| self.api.olCreateQueue(self.device, out)) }? as usize)
            }

            unsafe fn destroy_queue(&self, queue: usize) -> Result<()> {
                // SAFETY: the trait's rule.
                unsafe { check(self.api.olDestroyQueue(queue as _)) }
            }

            unsafe fn sync(&self, queue: usize) -> Result<()> {
                // SAFETY: the trait's rule.
                unsafe { check(self.api.olSyncQueue(queue as _)) }
            }

            unsafe fn increment(&self, queue: usize, mut counter: usize) -> Result<()> {
                // SAFETY: the trait's rule.
                unsafe { check(self.launch(queue as _, (&raw mut counter).cast())) }
            }

            unsafe fn event_round_trip(&self, queue: usize) -> Result<()> {
                // SAFETY: the trait's rule, and the first call writes a handle.
                unsafe {
                    let event = output(|out| self.create_event(queue as _, out))?;
                    check(self.api.olSyncEvent(event))?;
                    check(self.api.olDestroyEvent(event))
                }
            }

            fn allocate(&self, memory: Memory, size: usize) -> Result<usize> {
                let kind = match memory {
                    Memory::Device => sys::OL_ALLOC_TYPE_DEVICE,
                    Memory::Pinned => sys::OL_ALLOC_TYPE_HOST,
                };
                let (api, device) = (self.api, self.device);
                // SAFETY: the call writes an address.
                Ok(unsafe { output(|out| api.olMemAlloc(device, kind, size, out)) }? as usize)
            }

            unsafe fn free(&self, _: Memory, address: usize) -> Result<()> {
                // SAFETY: the trait's rule.
                unsafe { check(self.api.olMemFree(address as _)) }
            }

            unsafe fn copy(
                &self,
                queue: usize,
                way: Direction,
                ends: [usize; 2],
                size: usize,
            ) -> Result<()> {
                let [to, from] = ends.map(|end| end as *mut c_void);
                let [to_device, from_device] = match way {
                    Direction::ToDevice => [self.device, self.host],
                    Direction::ToHost => [self.host, self.device],
                };
                // SAFETY: the trait's rule.
                unsafe {
                    check(
                        self.api
                            .olMemcpy(queue as _, to, to_device, from, from_device, size),
                    )
                }
            }

            unsafe fn fill(
                &self,
                queue: usize,
                address: usize,
                pattern: &[u8],
                size: usize,
            ) -> Result<()> {
                let (length, bytes) = (pattern.len(), pattern.as_ptr().cast());
                // SAFETY: the trait's rule.
                unsafe {
                    check(
                        self.api
                            .olMemFill(queue as _, address as _, length, bytes, size),
                    )
                }
            }
        }
    };
}

contestant!(sys::Api);
contestant!(v22::Api);

impl<'a> Library<'a, sys::Api> {
    pub(super) fn ours(device: Device<'a>) -> Result<Self> {
        Self::new(device.api, [device.handle, device.host])
    }

    pub(super) fn trim_cache(&self) -> Result<()> {
        // SAFETY: the call takes only a handle.
        unsafe { check(self.api.olxTrimMemoryCache(self.device)) }
    }

    /// # Safety
    /// The queue is live, and `argument` points to the address of a counter.
    #[inline]
    unsafe fn launch(
        &self,
        queue: sys::ol_queue_handle_t,
        mut argument: *mut c_void,
    ) -> sys::ol_result_t {
        let (api, device, kernel, size) =
            (self.api, self.device, self.increment, size_of::<usize>());
        // SAFETY: the caller's promise.
        unsafe {
            api.olLaunchKernel(
                queue,
                device,
                kernel,
                &ONE_ITEM,
                null(),
                1,
                &mut argument,
                &size,
            )
        }
    }

    /// # Safety
    /// The queue is live, and the output writable.
    #[inline]
    unsafe fn create_event(
        &self,
        queue: sys::ol_queue_handle_t,
        out: *mut sys::ol_event_handle_t,
    ) -> sys::ol_result_t {
        // SAFETY: the caller's promise.
        unsafe { self.api.olCreateEvent(queue, sys::OL_EVENT_FLAGS_NONE, out) }
    }
}

impl Library<'_, v22::Api> {
    /// Debian's library, which stays loaded and started for the rest of the process.
    pub(super) fn llvm() -> Result<Result<Self, Absent>> {
        extern "C" fn collect(device: sys::ol_device_handle_t, list: *mut c_void) -> bool {
            // SAFETY: `list` is the vector below, which nothing else uses during the call.
            unsafe { &mut *list.cast::<Vec<sys::ol_device_handle_t>>() }.push(device);
            true
        }
        // SAFETY: the library's initializers make no demands on the caller.
        let api = match unsafe { v22::Api::new(LLVM_LIBRARY) } {
            Ok(api) => &*Box::leak(Box::new(api)),
            Err(cause) => return Ok(Err(Absent::install("liboffload-22", cause))),
        };
        let mut devices = Vec::<sys::ol_device_handle_t>::new();
        // SAFETY: the callback and its data belong together.
        unsafe {
            check(api.olInit()).context("LLVM's olInit")?;
            check(api.olIterateDevices(Some(collect), (&raw mut devices).cast()))?;
        }
        let first_of = |wanted: u32| {
            devices.iter().copied().find(|&device| {
                let (mut platform, mut backend): (sys::ol_platform_handle_t, u32) = (null_mut(), 0);
                // SAFETY: each query gets an output of its value's type and size.
                unsafe {
                    let out = (&raw mut platform).cast();
                    api.olGetDeviceInfo(device, sys::OL_DEVICE_INFO_PLATFORM, 8, out);
                    let out = (&raw mut backend).cast();
                    api.olGetPlatformInfo(platform, sys::OL_PLATFORM_INFO_BACKEND, 4, out);
                }
                backend == wanted
            })
        };
        let gpu = first_of(sys::OL_PLATFORM_BACKEND_CUDA);
        Ok(match gpu.zip(first_of(sys::OL_PLATFORM_BACKEND_HOST)) {
            Some(ends) => Ok(Self::new(api, ends.into()).context("loading kernels with LLVM")?),
            None => Err(Absent("LLVM's library finds no CUDA device".into())),
        })
    }

    /// # Safety
    /// The queue is live, and `argument` points to the address of a counter.
    #[inline]
    unsafe fn launch(
        &self,
        queue: sys::ol_queue_handle_t,
        argument: *mut c_void,
    ) -> sys::ol_result_t {
        let (api, device, kernel, size) =
            (self.api, self.device, self.increment, size_of::<usize>());
        // SAFETY: the caller's promise.
        unsafe { api.olLaunchKernel(queue, device, kernel, argument, size, &ONE_ITEM) }
    }

    /// # Safety
    /// The queue is live, and the output writable.
    #[inline]
    unsafe fn create_event(
        &self,
        queue: sys::ol_queue_handle_t,
        out: *mut sys::ol_event_handle_t,
    ) -> sys::ol_result_t {
        // SAFETY: the caller's promise.
        unsafe { self.api.olCreateEvent(queue, out) }
    }
}
