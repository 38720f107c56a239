//! Slots that start, describe and stop an instance.

use super::{Instance, into_handle, report};
use crate::abi::*;
use crate::{Plugin, logger};

pub(super) unsafe extern "C" fn start<P: Plugin>(
    core: *const olp_core_t,
    instance: *mut *mut olp_instance_t,
    device_count: *mut u32,
) -> olp_status_t {
    // SAFETY: the core's services live as long as the process.
    let core: &'static olp_core_t = unsafe { &*core };
    logger::connect(core);
    report(core, || {
        let plugin = P::start()?;
        let mut strings = Vec::new();
        let described = plugin.devices()?;
        let devices: Vec<_> = described.iter().map(|d| d.to_abi(&mut strings)).collect();
        // SAFETY: both outputs are writable.
        unsafe {
            device_count.write(devices.len() as u32);
            instance.write(into_handle(Instance {
                plugin,
                core,
                devices,
                _device_strings: strings,
            }));
        }
        Ok(())
    })
}

pub(super) unsafe extern "C" fn stop<P: Plugin>(instance: *mut olp_instance_t) {
    // SAFETY: the instance is the box from `start`, and no other slot is running.
    let instance = unsafe { Box::from_raw(instance.cast::<Instance<P>>()) };
    report(instance.core, || {
        drop(instance);
        Ok(())
    });
}

pub(super) unsafe extern "C" fn device_info<P: Plugin>(
    instance: *mut olp_instance_t,
    device: u32,
    info: *mut olp_device_info_t,
) -> olp_status_t {
    // SAFETY: the instance is the box from `start`.
    let instance = unsafe { &*instance.cast::<Instance<P>>() };
    report(instance.core, || {
        // SAFETY: every core's structure holds the fields of version 1, which are all of ours.
        unsafe { info.write(instance.devices[device as usize]) };
        Ok(())
    })
}
