//! Our side of each comparison: owned wrappers that go through the C API, as users' programs do.

mod buffer;
mod launch;

pub use buffer::Buffer;
pub use launch::{Kernel, Launch, Queue};
pub use offload_sys::v23 as sys;

use crate::harness::Absent;
use anyhow::{Result, anyhow};
use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use sys::Api;

/// Turns the result of a call into an error with its details.
///
/// # Safety
/// `result` is what a function of the API returned.
#[inline]
pub unsafe fn check(result: sys::ol_result_t) -> Result<()> {
    // SAFETY: an error object and its text live as long as the library.
    match unsafe { result.as_ref().map(|error| CStr::from_ptr(error.Details)) } {
        None => Ok(()),
        Some(details) => Err(anyhow!("{}", details.to_string_lossy())),
    }
}

/// Gives what a call writes to its output parameter.
///
/// # Safety
/// `call` returns a result of the API, and writes the output if that is success.
pub unsafe fn output<T>(call: impl FnOnce(*mut T) -> sys::ol_result_t) -> Result<T> {
    let mut value = MaybeUninit::uninit();
    // SAFETY: the caller's promise.
    unsafe { check(call(value.as_mut_ptr())).map(|()| value.assume_init()) }
}

/// The library between `olInit` and `olShutDown`, with one back end beside the host.
pub struct Runtime {
    api: &'static Api,
    backend: sys::ol_platform_backend_t,
}

impl Runtime {
    /// Initializes the library for one `OL_PLATFORM_BACKEND_` value.
    pub fn start(api: &'static Api, backend: sys::ol_platform_backend_t) -> Result<Self> {
        let selection = sys::ol_init_args_t {
            Size: size_of::<sys::ol_init_args_t>(),
            NumPlatforms: 1,
            Platforms: &backend,
        };
        // SAFETY: the arguments are valid during the call.
        unsafe { check(api.olInit(&selection)) }?;
        Ok(Self { api, backend })
    }

    /// The back end's first device. The error is an [`Absent`] if it has none.
    pub fn device(&self) -> Result<Device<'_>> {
        extern "C" fn collect(device: sys::ol_device_handle_t, list: *mut c_void) -> bool {
            // SAFETY: `list` is the vector below, which nothing else uses during the call.
            unsafe { &mut *list.cast::<Vec<sys::ol_device_handle_t>>() }.push(device);
            true
        }
        let (api, mut handles) = (self.api, Vec::<sys::ol_device_handle_t>::new());
        // SAFETY: the callback and its data belong together.
        unsafe { check(api.olIterateDevices(Some(collect), (&raw mut handles).cast())) }?;

        let first_of = |wanted: sys::ol_platform_backend_t| -> Result<_> {
            for &handle in &handles {
                if backend_of(api, handle)? == wanted {
                    return Ok(handle);
                }
            }
            Err(Absent("there is no such device; `ol info` tells why".to_owned()).into())
        };
        Ok(Device {
            api,
            handle: first_of(self.backend)?,
            host: first_of(sys::OL_PLATFORM_BACKEND_HOST)?,
        })
    }
}

fn backend_of(api: &Api, device: sys::ol_device_handle_t) -> Result<sys::ol_platform_backend_t> {
    // SAFETY: each query gets an output of its value's type.
    unsafe {
        let platform = output(|out: *mut sys::ol_platform_handle_t| {
            api.olGetDeviceInfo(
                device,
                sys::OL_DEVICE_INFO_PLATFORM,
                size_of_val(&device),
                out.cast(),
            )
        })?;
        output(|out: *mut u32| {
            api.olGetPlatformInfo(
                platform,
                sys::OL_PLATFORM_INFO_BACKEND,
                size_of::<u32>(),
                out.cast(),
            )
        })
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        // SAFETY: the call takes nothing, and every object borrowed this runtime.
        unsafe { self.api.olShutDown() };
    }
}

/// A device, with all that a raw call about it needs.
#[derive(Clone, Copy)]
pub struct Device<'a> {
    /// The library's functions.
    pub api: &'a Api,
    /// The device.
    pub handle: sys::ol_device_handle_t,
    /// The host device, which stands for ordinary memory in a copy.
    pub host: sys::ol_device_handle_t,
}

// SAFETY: handles are tokens, and every function of the API may be called from any thread.
unsafe impl Send for Device<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Device<'_> {}

impl Device<'_> {
    /// The answer to a query whose value is a `uint32_t`.
    pub fn number(self, query: sys::ol_device_info_t) -> Result<u32> {
        let mut value = 0_u32;
        let (size, out) = (size_of_val(&value), (&raw mut value).cast());
        // SAFETY: the output has the stated size.
        unsafe { check(self.api.olGetDeviceInfo(self.handle, query, size, out)) }?;
        Ok(value)
    }

    /// The answer to a query whose value is text.
    pub fn text(self, query: sys::ol_device_info_t) -> Result<String> {
        let mut bytes = [0_u8; 1024];
        let (size, out) = (bytes.len(), bytes.as_mut_ptr().cast());
        // SAFETY: the output has the stated size.
        unsafe { check(self.api.olGetDeviceInfo(self.handle, query, size, out)) }?;
        Ok(CStr::from_bytes_until_nul(&bytes)?
            .to_string_lossy()
            .into_owned())
    }
}
