//! The C table between the offload runtime and its plugins.
//!
//! These are bindgen's bindings of `OffloadPlugin.h`, which states the rules for each slot. C
//! enums are plain integers, so an unknown value from the other side is never undefined
//! behaviour. Plugins written in Rust use the safe `offload-plugin-sdk` instead.

#![no_std]

#[allow(
    missing_docs,
    non_camel_case_types,
    non_snake_case,
    clippy::undocumented_unsafe_blocks
)]
mod generated;

pub use generated::*;

/// The name of the one function that a plugin exports.
pub const ENTRY_POINT: &core::ffi::CStr = c"olpGetPlugin";

/// The type of that function.
pub type EntryPoint = unsafe extern "C" fn() -> *const olp_plugin_t;
