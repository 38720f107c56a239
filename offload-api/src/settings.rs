//! The environment variables that the core reads when a runtime starts.

use crate::Result;
use crate::error::error;
use std::ffi::OsString;
use std::path::PathBuf;

const DEFAULT_CACHE_MIB: usize = 1024;

pub(crate) struct Settings {
    /// Most bytes of freed GPU memory kept for reuse.
    pub(crate) cache_limit: usize,
    pub(crate) plugin_path: Vec<PathBuf>,
    pub(crate) timeline: Option<OsString>,
    pub(crate) compiler: Option<PathBuf>,
}

impl Settings {
    pub(crate) fn from_environment() -> Result<Self> {
        let cache_mib = match variable("OFFLOAD_CACHE_MIB") {
            None => DEFAULT_CACHE_MIB,
            Some(text) => text.to_string_lossy().trim().parse().map_err(|_| {
                error!(
                    InvalidValue,
                    "OFFLOAD_CACHE_MIB is {text:?}; it must be a whole number of MiB"
                )
            })?,
        };
        let plugin_path = variable("OFFLOAD_PLUGIN_PATH").unwrap_or_default();
        Ok(Self {
            cache_limit: cache_mib.saturating_mul(1 << 20),
            // An empty entry would mean the working folder.
            plugin_path: std::env::split_paths(&plugin_path)
                .filter(|folder| !folder.as_os_str().is_empty())
                .collect(),
            timeline: variable("OFFLOAD_TIMELINE"),
            compiler: variable("OFFLOAD_CC").map(PathBuf::from),
        })
    }
}

/// A variable's value; an empty one counts as unset.
fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}
