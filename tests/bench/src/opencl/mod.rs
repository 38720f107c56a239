//! PoCL, the CPU's OpenCL, loaded at run time so that nothing needs it to build.

#[allow(
    dead_code,
    non_camel_case_types,
    non_snake_case,
    clippy::all,
    clippy::undocumented_unsafe_blocks
)]
mod generated;
mod objects;

pub use objects::{Argument, Buffer, Kernel};

use crate::harness::Absent;
use anyhow::{Context, Result, ensure};
use generated as cl;
use std::ffi::{CStr, c_void};
use std::mem::ManuallyDrop;
use std::ptr::{null, null_mut};

fn check(call: &str, status: cl::cl_int) -> Result<()> {
    ensure!(
        status == cl::CL_SUCCESS as cl::cl_int,
        "{call} failed with OpenCL error {status}"
    );
    Ok(())
}

/// Runs a call that returns an object and writes its status.
fn create<T>(call: &str, make: impl FnOnce(*mut cl::cl_int) -> T) -> Result<T> {
    let mut status = 0;
    let object = make(&mut status);
    check(call, status).map(|()| object)
}

/// Runs a query that takes a buffer's size and address and writes text there.
fn text(query: impl FnOnce(usize, *mut c_void) -> cl::cl_int) -> String {
    let mut bytes = vec![0_u8; 1 << 16];
    query(bytes.len(), bytes.as_mut_ptr().cast());
    let text = CStr::from_bytes_until_nul(&bytes).unwrap_or_default();
    text.to_string_lossy().into_owned()
}

/// PoCL's CPU device with one in-order queue.
pub struct Pocl {
    /// Never unloaded: PoCL's threads outlive its contexts.
    api: ManuallyDrop<cl::OpenCl>,
    device: cl::cl_device_id,
    context: cl::cl_context,
    queue: cl::cl_command_queue,
    version: String,
}

impl Pocl {
    /// Finds PoCL among the installed OpenCL platforms and starts it.
    pub fn open() -> Result<Self, Absent> {
        Self::try_open().map_err(|error| Absent::install("pocl-opencl-icd", error))
    }

    fn try_open() -> Result<Self> {
        // SAFETY: this is the system's OpenCL loader, which has the declared functions.
        let api = ManuallyDrop::new(unsafe { cl::OpenCl::new("libOpenCL.so.1") }?);
        let mut platforms = [null_mut(); 16];
        // SAFETY: the array has the stated length. Without platforms it stays null.
        unsafe { api.clGetPlatformIDs(platforms.len() as u32, platforms.as_mut_ptr(), null_mut()) };
        let version_of = |platform| {
            // SAFETY: the platform came from the loader, and `text` gives a buffer of that size.
            text(|size, buffer| unsafe {
                api.clGetPlatformInfo(platform, cl::CL_PLATFORM_VERSION, size, buffer, null_mut())
            })
        };
        let (platform, version) = platforms
            .into_iter()
            .take_while(|platform| !platform.is_null())
            .map(|platform| (platform, version_of(platform)))
            .find(|(_, version)| version.to_lowercase().contains("pocl"))
            .context("no OpenCL platform is PoCL")?;

        let mut device = null_mut();
        // SAFETY: each call gets the live object that the one before it made.
        let (context, queue) = unsafe {
            let cpu = cl::CL_DEVICE_TYPE_CPU.into();
            let status = api.clGetDeviceIDs(platform, cpu, 1, &mut device, null_mut());
            check("clGetDeviceIDs", status)?;
            let context = create("clCreateContext", |status| {
                api.clCreateContext(null(), 1, &device, None, null_mut(), status)
            })?;
            let queue = create("clCreateCommandQueue", |status| {
                api.clCreateCommandQueue(context, device, 0, status)
            })?;
            (context, queue)
        };
        Ok(Self {
            api,
            device,
            context,
            queue,
            version,
        })
    }

    /// How PoCL describes itself.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Waits for all queued work.
    pub fn finish(&self) -> Result<()> {
        // SAFETY: the queue is live.
        check("clFinish", unsafe { self.api.clFinish(self.queue) })
    }
}

impl Drop for Pocl {
    fn drop(&mut self) {
        // SAFETY: both are live, and the buffers and kernels that borrowed them are gone.
        unsafe {
            self.api.clReleaseCommandQueue(self.queue);
            self.api.clReleaseContext(self.context);
        }
    }
}
