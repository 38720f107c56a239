//! Pinning the caller's own memory.

use super::prelude::*;

/// `olMemRegister`.
pub fn register(
    call: Call,
    device: Arg<ol_device_handle_t>,
    address: Arg<*mut c_void>,
    size: Arg<usize>,
    flags: Arg<ol_memory_register_flags_t>,
    pinned: Arg<*mut *mut c_void>,
) -> Result<()> {
    let (size, device) = (size.nonzero()?, device.handle()?);
    let (address, output) = (address.address()?, pinned.output()?);
    let device = &DEVICES.get(device)?.device;
    let must_pin = flags.value & OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY != 0;
    let pinned = if must_pin || !call.generation.has_registration_flags() {
        // SAFETY: C callers keep a range mapped while it is registered.
        Some(unsafe { device.register(address, size) }?)
    } else {
        device.register_if_pinned(address, size)?
    };
    output.set(pinned.map_or(std::ptr::null_mut(), <*mut u8>::cast))
}

/// `olMemUnregister`. Without flags, as in LLVM 22, an unknown address is always an error.
pub fn unregister(
    _: Call,
    device: Arg<ol_device_handle_t>,
    address: Arg<*mut c_void>,
    flags: Option<Arg<ol_memory_register_flags_t>>,
) -> Result<()> {
    let (device, address) = (device.handle()?, address.address()?);
    let is_strict = flags.is_none_or(|f| f.value & OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY != 0);
    match DEVICES.get(device)?.device.unregister(address) {
        Err(error) if error.code() == ErrorCode::NotFound => {
            ensure!(!is_strict, InvalidArgument, "{error}");
            Ok(())
        }
        outcome => outcome,
    }
}
