//! The environment variables of this plugin, read when it starts.

use offload_plugin_sdk::{Error, ErrorCode, Result};
use std::env;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    /// Bytes of stack for each work-item.
    pub(crate) stack_size: Option<usize>,
    /// Bytes of the heap behind `malloc` in kernels.
    pub(crate) heap_size: Option<usize>,
    /// Whether groups may use all the shared memory that the hardware has, not just 48 KiB.
    pub(crate) large_shared_memory: bool,
}

impl Settings {
    pub(crate) fn from_environment() -> Result<Self> {
        let bytes = |name| number(name, usize::MAX, "a number of bytes");
        Ok(Self {
            stack_size: bytes("LIBOMPTARGET_STACK_SIZE")?,
            heap_size: bytes("LIBOMPTARGET_HEAP_SIZE")?,
            large_shared_memory: number("OFFLOAD_CUDA_LARGE_SHARED_MEMORY", 1, "0 or 1")?
                == Some(1),
        })
    }
}

/// The value of a variable; an empty one counts as unset.
fn number(name: &str, most: usize, expected: &str) -> Result<Option<usize>> {
    let value = env::var_os(name).unwrap_or_default();
    let text = value.to_string_lossy();
    match (text.trim(), text.trim().parse()) {
        ("", _) => Ok(None),
        (_, Ok(number)) if number <= most => Ok(Some(number)),
        _ => {
            let message = format!("{name} is {text:?}, but must be {expected}");
            Err(Error::new(ErrorCode::InvalidValue, message))
        }
    }
}
