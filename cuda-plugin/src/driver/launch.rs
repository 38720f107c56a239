//! What streams and graphs need to know of a launch.

use super::Function;
use super::raw::*;
use std::ffi::c_void;
use std::ptr;

/// The values of a launch's arguments. The driver copies them during the call.
#[derive(Clone, Copy)]
pub(crate) enum Arguments<'call> {
    /// The address of each value.
    Pointers(&'call [*const c_void]),
    /// All values, laid out as the kernel expects.
    Packed(&'call [u8]),
}

pub(crate) struct KernelLaunch<'call> {
    pub(crate) function: &'call Function,
    pub(crate) group_count: [u32; 3],
    pub(crate) group_size: [u32; 3],
    pub(crate) dynamic_shared_size: u32,
    pub(crate) arguments: Arguments<'call>,
}

impl KernelLaunch<'_> {
    /// Lends the driver's form, which points into this call's frame.
    #[inline]
    pub(super) fn with_parameters<T>(
        &self,
        body: impl FnOnce(&CUDA_KERNEL_NODE_PARAMS_v1) -> T,
    ) -> T {
        let mut parameters = CUDA_KERNEL_NODE_PARAMS_v1 {
            func: self.function.raw(),
            gridDimX: self.group_count[0],
            gridDimY: self.group_count[1],
            gridDimZ: self.group_count[2],
            blockDimX: self.group_size[0],
            blockDimY: self.group_size[1],
            blockDimZ: self.group_size[2],
            sharedMemBytes: self.dynamic_shared_size,
            kernelParams: ptr::null_mut(),
            extra: ptr::null_mut(),
        };
        let key = |key: u32| ptr::without_provenance_mut::<c_void>(key as usize);
        let (mut size, mut options);
        match self.arguments {
            Arguments::Pointers([]) | Arguments::Packed([]) => {}
            Arguments::Pointers(each) => parameters.kernelParams = each.as_ptr().cast_mut().cast(),
            Arguments::Packed(bytes) => {
                size = bytes.len();
                options = [
                    key(CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT),
                    bytes.as_ptr().cast_mut().cast(),
                    key(CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT),
                    (&raw mut size).cast(),
                    key(CU_LAUNCH_PARAM_END_AS_INT),
                ];
                parameters.extra = options.as_mut_ptr();
            }
        }
        body(&parameters)
    }
}
