//! Finding devices, and the current device.

use super::device_facts::{FACTS, MORE_FACTS};
use super::prelude::*;

/// `olIterateDevices`.
pub fn iterate(
    _: Call,
    callback: Visitor<ol_device_handle_t>,
    user_data: Arg<*mut c_void>,
) -> Result<()> {
    let visit = callback.with(user_data)?;
    let session = session::current()?;
    for platform in session.runtime().platforms() {
        let devices = session.devices(&platform)?;
        if !devices.iter().all(|device| visit(device.handle())) {
            break;
        }
    }
    Ok(())
}

/// `olIterateCompatibleDevices`.
pub fn iterate_compatible(
    _: Call,
    image: Arg<*const c_void>,
    size: Arg<usize>,
    callback: Visitor<ol_device_handle_t>,
    user_data: Arg<*mut c_void>,
) -> Result<()> {
    let (image, visit) = (image.cast().slice(size)?, callback.with(user_data)?);
    let session = session::current()?;
    for device in session.runtime().compatible_devices(image) {
        if !visit(session.token_of(&device)?.handle()) {
            break;
        }
    }
    Ok(())
}

/// `olGetDeviceInfo` and its size.
pub fn info(call: Call, device: Arg<ol_device_handle_t>, query: Query) -> Result<()> {
    query.answer(call, &FACTS, &*DEVICES.get(query.check(device.handle())?)?)
}

/// `olxGetDeviceInfo` and its size.
pub fn more_info(call: Call, device: Arg<ol_device_handle_t>, query: Query) -> Result<()> {
    let device = DEVICES.get(query.check(device.handle())?)?;
    query.answer(call, &MORE_FACTS, device.device.info())
}

/// `olxGetDeviceCount`.
pub fn count(_: Call, platform: Arg<ol_platform_handle_t>, count: Arg<*mut u32>) -> Result<()> {
    let (platform, count) = (platform.handle()?, count.output()?);
    count.set(PLATFORMS.get(platform)?.devices().len() as u32)
}

/// `olxGetDevice`.
pub fn by_ordinal(
    _: Call,
    platform: Arg<ol_platform_handle_t>,
    ordinal: Arg<i32>,
    device: Arg<*mut ol_device_handle_t>,
) -> Result<()> {
    let (platform, output) = (platform.handle()?, device.output()?);
    let platform = PLATFORMS.get(platform)?;
    ensure!(
        ordinal.value >= 0,
        InvalidDevice,
        "{ordinal}; it must be at least 0"
    );
    let device = platform.device(ordinal.value as usize)?;
    output.set(session::current()?.token_of(&device)?.handle())
}

/// `olxGetDeviceOrdinal`.
pub fn ordinal(_: Call, device: Arg<ol_device_handle_t>, ordinal: Arg<*mut i32>) -> Result<()> {
    let (device, ordinal) = (device.handle()?, ordinal.output()?);
    ordinal.set(DEVICES.get(device)?.device.ordinal() as i32)
}

/// `olxSyncDevice`.
pub fn sync(_: Call, device: Arg<ol_device_handle_t>) -> Result<()> {
    DEVICES.get(device.handle()?)?.device.sync()
}

/// `olxSetCurrentDevice`.
pub fn set_current(_: Call, device: Arg<ol_device_handle_t>) -> Result<()> {
    DEVICES.get(device.handle()?)?.device.make_current();
    Ok(())
}

/// `olxGetCurrentDevice`.
pub fn current(_: Call, device: Arg<*mut ol_device_handle_t>) -> Result<()> {
    let (output, session) = (device.output()?, session::current()?);
    let device = session.runtime().current_device()?;
    output.set(session.token_of(&device)?.handle())
}
