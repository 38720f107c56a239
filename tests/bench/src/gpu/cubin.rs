//! Assembles PTX with the driver, so that the benchmarks need no toolkit.

use anyhow::Result;
use offload_cuda_plugin::driver::raw::CUresult;
use offload_cuda_plugin::driver::{Api, DriverError};
use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};

/// The number of options, their names and their values.
type Create = unsafe extern "C" fn(u32, usize, usize, *mut usize) -> CUresult;
type Add = unsafe extern "C" fn(
    usize,
    u32,
    *const u8,
    usize,
    *const c_char,
    u32,
    usize,
    usize,
) -> CUresult;
type Complete = unsafe extern "C" fn(usize, *mut *mut c_void, *mut usize) -> CUresult;
type Destroy = unsafe extern "C" fn(usize) -> CUresult;

const INPUT_PTX: u32 = 1;

/// For the first device, whose context it keeps. `ptx` ends in a NUL.
pub(super) fn assemble(ptx: &str) -> Result<Vec<u8>> {
    let (api, check) = (Api::load()?, DriverError::check);
    let (mut context, mut link, mut start, mut size) = (null_mut(), 0, null_mut(), 0);
    // SAFETY: the driver is loaded for good already, its functions have these types, and the
    // cubin is copied before the link that owns it is destroyed.
    unsafe {
        let driver = libloading::Library::new("libcuda.so.1")?;
        let create = driver.get::<Create>(b"cuLinkCreate_v2")?;
        let add = driver.get::<Add>(b"cuLinkAddData_v2")?;
        let complete = driver.get::<Complete>(b"cuLinkComplete")?;
        let destroy = driver.get::<Destroy>(b"cuLinkDestroy")?;
        let retained = (api.cuDevicePrimaryCtxRetain)(&mut context, 0);
        check("cuDevicePrimaryCtxRetain", retained)?;
        check("cuCtxPushCurrent", (api.cuCtxPushCurrent_v2)(context))?;
        check("cuLinkCreate", create(0, 0, 0, &mut link))?;
        let added = add(link, INPUT_PTX, ptx.as_ptr(), ptx.len(), null(), 0, 0, 0);
        check("cuLinkAddData", added)?;
        check("cuLinkComplete", complete(link, &mut start, &mut size))?;
        let cubin = std::slice::from_raw_parts(start.cast::<u8>(), size).to_vec();
        check("cuLinkDestroy", destroy(link))?;
        check("cuCtxPopCurrent", (api.cuCtxPopCurrent_v2)(&mut context))?;
        Ok(cubin)
    }
}
