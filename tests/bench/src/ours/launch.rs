//! Kernels, queues, and launches that are laid out once and repeated at no cost of ours.

use super::{Device, check, output, sys};
use anyhow::Result;
use bytemuck::Pod;
use std::ffi::{CString, c_void};
use std::ptr::null_mut;

/// A kernel and the program that holds it.
pub struct Kernel<'a> {
    device: Device<'a>,
    program: sys::ol_program_handle_t,
    /// The kernel, for raw calls.
    pub handle: sys::ol_symbol_handle_t,
}

// SAFETY: handles are tokens, and every function of the API may be called from any thread.
unsafe impl Sync for Kernel<'_> {}

/// An in-order queue.
pub struct Queue<'a> {
    device: Device<'a>,
    /// The queue, for raw calls.
    pub handle: sys::ol_queue_handle_t,
}

/// The arguments of `olLaunchKernel`.
pub struct Launch<'a> {
    kernel: &'a Kernel<'a>,
    size: sys::ol_kernel_launch_size_args_t,
    cooperative: bool,
    /// Owns what `pointers` point to.
    values: Vec<Vec<u8>>,
    pointers: Vec<*mut c_void>,
    sizes: Vec<usize>,
}

impl<'a> Device<'a> {
    /// Loads `image` and finds the kernel `name` in it.
    pub fn kernel(self, image: &[u8], name: &str) -> Result<Kernel<'a>> {
        let (api, name, data) = (self.api, CString::new(name)?, image.as_ptr().cast());
        // SAFETY: the image and the name are valid during the calls, which write a handle each.
        unsafe {
            let program = output(|out| api.olCreateProgram(self.handle, data, image.len(), out))?;
            let mut kernel = Kernel {
                device: self,
                program,
                handle: null_mut(),
            };
            let kind = sys::OL_SYMBOL_KIND_KERNEL;
            check(api.olGetSymbol(program, name.as_ptr(), kind, &mut kernel.handle))?;
            Ok(kernel)
        }
    }

    /// A new queue.
    pub fn queue(self) -> Result<Queue<'a>> {
        // SAFETY: the call writes a handle.
        let handle = unsafe { output(|out| self.api.olCreateQueue(self.handle, out)) }?;
        Ok(Queue {
            device: self,
            handle,
        })
    }
}

impl Kernel<'_> {
    /// A launch of `groups` groups of `group_size` work-items in `N` dimensions, at most 3.
    pub fn over<const N: usize>(&self, groups: [u32; N], group_size: [u32; N]) -> Launch<'_> {
        let pad = |given: [u32; N]| {
            let [x, y, z] = std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(1));
            sys::ol_dimensions_t { x, y, z }
        };
        Launch {
            kernel: self,
            size: sys::ol_kernel_launch_size_args_t {
                Dimensions: N,
                NumGroups: pad(groups),
                GroupSize: pad(group_size),
                DynSharedMemory: 0,
            },
            cooperative: false,
            values: Vec::new(),
            pointers: Vec::new(),
            sizes: Vec::new(),
        }
    }
}

impl Launch<'_> {
    /// Appends an argument.
    pub fn argument(self, value: impl Pod) -> Self {
        self.argument_bytes(bytemuck::bytes_of(&value))
    }

    /// Appends an argument, given as its bytes.
    pub fn argument_bytes(mut self, bytes: &[u8]) -> Self {
        let mut value = bytes.to_vec();
        self.pointers.push(value.as_mut_ptr().cast());
        self.sizes.push(value.len());
        self.values.push(value);
        self
    }

    /// Gives each group that many bytes of dynamic shared memory.
    pub fn shared_memory(mut self, size: usize) -> Self {
        self.size.DynSharedMemory = size;
        self
    }

    /// Makes all groups resident together.
    pub fn cooperative(mut self) -> Self {
        self.cooperative = true;
        self
    }
}

impl Queue<'_> {
    /// Queues a launch.
    ///
    /// # Safety
    /// At this size and with these arguments, the kernel touches only live memory of its own.
    #[inline]
    pub unsafe fn launch(&self, launch: &Launch) -> Result<()> {
        let mut yes = true;
        let cooperative = [
            sys::ol_kernel_launch_prop_t {
                type_: sys::OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE,
                data: (&raw mut yes).cast(),
            },
            sys::ol_kernel_launch_prop_t::default(),
        ];
        // SAFETY: all is valid during the call, which only reads; the caller vouches for the
        // kernel.
        unsafe {
            check(self.device.api.olLaunchKernel(
                self.handle,
                self.device.handle,
                launch.kernel.handle,
                &launch.size,
                if launch.cooperative {
                    cooperative.as_ptr()
                } else {
                    std::ptr::null()
                },
                launch.sizes.len(),
                launch.pointers.as_ptr().cast_mut(),
                launch.sizes.as_ptr(),
            ))
        }
    }

    /// Waits for all queued work.
    #[inline]
    pub fn sync(&self) -> Result<()> {
        // SAFETY: the call takes only a handle.
        unsafe { check(self.device.api.olSyncQueue(self.handle)) }
    }
}

impl Drop for Kernel<'_> {
    fn drop(&mut self) {
        // SAFETY: the call takes only a handle.
        unsafe { self.device.api.olDestroyProgram(self.program) };
    }
}

impl Drop for Queue<'_> {
    fn drop(&mut self) {
        // SAFETY: the call takes only a handle.
        unsafe { self.device.api.olDestroyQueue(self.handle) };
    }
}
