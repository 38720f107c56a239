//! Devices, which can be described without making a context.

use super::checked::call;
use super::raw::*;
use super::{Api, DriverResult};
use offload_plugin_sdk::Result;
use std::ffi::{CStr, c_int};

/// A device of a started driver.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Device {
    pub(crate) handle: CUdevice,
    /// The driver's API version: 1000 times the major number plus 10 times the minor one.
    pub(crate) driver_version: u32,
}

impl Device {
    /// Loads and starts the driver, and lists its devices by ordinal.
    pub(crate) fn all() -> Result<Vec<Self>> {
        Api::load()?;
        let (mut version, mut count) = (0, 0);
        // SAFETY: the outputs are writable.
        unsafe {
            call!(cuInit(0))?;
            call!(cuDriverGetVersion(&mut version))?;
            call!(cuDeviceGetCount(&mut count))?;
        }
        let by_ordinal = |ordinal| {
            let mut handle = 0;
            // SAFETY: the output is writable.
            unsafe { call!(cuDeviceGet(&mut handle, ordinal)) }?;
            Ok(Self {
                handle,
                driver_version: version.unsigned_abs(),
            })
        };
        (0..count).map(by_ordinal).collect()
    }

    pub(crate) fn attribute(self, attribute: CUdevice_attribute) -> DriverResult<u32> {
        let mut value = 0;
        // SAFETY: the output is writable.
        unsafe { call!(cuDeviceGetAttribute(&mut value, attribute, self.handle)) }?;
        Ok(value.unsigned_abs())
    }

    pub(crate) fn name(self) -> DriverResult<String> {
        let mut name = [0_u8; 256];
        let room = name.len() as c_int;
        // SAFETY: the buffer has `room` bytes.
        unsafe { call!(cuDeviceGetName(name.as_mut_ptr().cast(), room, self.handle)) }?;
        let name = CStr::from_bytes_until_nul(&name).unwrap_or_default();
        Ok(name.to_string_lossy().into_owned())
    }

    pub(crate) fn uuid(self) -> DriverResult<u128> {
        let mut uuid = CUuuid::default();
        // SAFETY: the output is writable.
        unsafe { call!(cuDeviceGetUuid_v2(&mut uuid, self.handle)) }?;
        Ok(u128::from_be_bytes(bytemuck::cast(uuid.bytes)))
    }

    pub(crate) fn memory_size(self) -> DriverResult<usize> {
        let mut bytes = 0;
        // SAFETY: the output is writable.
        unsafe { call!(cuDeviceTotalMem_v2(&mut bytes, self.handle)) }?;
        Ok(bytes)
    }

    /// Whether the hardware lets this device reach the memory of `peer`.
    pub(crate) fn can_reach(self, peer: Self) -> DriverResult<bool> {
        let mut can = 0;
        // SAFETY: the output is writable.
        unsafe { call!(cuDeviceCanAccessPeer(&mut can, self.handle, peer.handle)) }?;
        Ok(can != 0)
    }
}
