//! Starting and stopping.

use super::platform;
use super::prelude::*;

/// `olInit`.
pub fn init(call: Call, arguments: Arg<*const ol_init_args_t>) -> Result<()> {
    session::acquire(call, || {
        if arguments.value.is_null() {
            return Ok(None);
        }
        let (fields, _) = arguments.read_sized()?;
        let count = arguments.field("NumPlatforms", fields.NumPlatforms as usize);
        let wanted = arguments.field("Platforms", fields.Platforms);
        let wanted = wanted.slice_or_empty(count)?;
        let known = platform::BACKENDS.iter();
        let chosen = known.filter(|(number, _)| wanted.contains(number));
        Ok((!wanted.is_empty()).then(|| chosen.map(|(_, backend)| *backend).collect()))
    })
}

/// `olShutDown`.
pub fn shut_down(_: Call) -> Result<()> {
    session::release()
}
