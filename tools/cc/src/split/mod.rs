//! Splits a kernel at its barriers into loops over its work-items.

use std::fmt;

use crate::llvm::{Module, Value};

/// What a split kernel needs from the device.
pub struct Split {
    /// Bytes of scratch memory for the group as a whole.
    pub scratch_per_group: u64,
    /// Bytes of scratch memory for each work-item.
    pub scratch_per_item: u64,
}

impl fmt::Display for Split {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("split")
    }
}

/// Replaces `kernel` with a function that runs a whole group, or says why not.
pub fn split(_program: &Module, _kernel: Value) -> Result<Split, String> {
    Err("this build has no splitter".into())
}
