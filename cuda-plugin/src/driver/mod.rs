//! The CUDA driver API in three layers.
//!
//! [`raw`] holds bindgen's types. [`Api`] holds the entry points of the loaded library, and
//! `call!` turns their codes into [`DriverError`]. The other types own one driver object each,
//! make its context current for as long as a call needs it, and release the object when dropped.

mod checked;
mod context;
mod device;
mod error;
mod event;
mod graph;
mod launch;
mod memory;
mod module;
pub mod raw;
mod stream;

pub use checked::Api;
pub use error::DriverError;

pub(crate) use context::Context;
pub(crate) use device::Device;
pub(crate) use event::Event;
pub(crate) use graph::{Executable, Graph, Node};
pub(crate) use launch::{Arguments, KernelLaunch};
pub(crate) use memory::{Address, Block, Registration, Space};
pub(crate) use module::{Function, Module};
pub(crate) use stream::Stream;

/// The result of a driver call.
pub type DriverResult<T = ()> = Result<T, DriverError>;

/// A handle of the driver, which any thread may use.
#[derive(Debug)]
struct Handle<T>(*mut T);

// SAFETY: the pointer is a name that only the driver dereferences, under its own locks. Graphs
// are the exception, and their wrappers ask for `&mut self`.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: as for `Send`.
unsafe impl<T> Sync for Handle<T> {}

/// Reports a failure to release an object, which no caller can act on.
fn log_release(result: DriverResult) {
    if let Err(error) = DriverError::forgive_loss(result) {
        log::warn!("{error}");
    }
}
