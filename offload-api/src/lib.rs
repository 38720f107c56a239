//! A vendor-neutral accelerator runtime: devices, queues, memory, kernels and cooperative launch,
//! over dynamically loaded plugins.
//!
//! ```no_run
//! use offload::{LaunchConfig, Runtime};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let runtime = Runtime::new()?;
//! let device = runtime.current_device()?;
//! let program = device.load_program(&std::fs::read("scale.img")?)?;
//! let scale = program.kernel("scale")?;
//!
//! let values = device.buffer_from(&[1.0f32; 1024])?;
//! let queue = device.create_queue()?;
//! // SAFETY: `scale` takes a pointer to one float for each work-item, and a float.
//! unsafe { queue.launch(&scale, LaunchConfig::new(4, 256), &[&values, &2.0f32])? };
//! assert_eq!(queue.read(&values)?, [2.0; 1024]);
//! # Ok(())
//! # }
//! ```
//!
//! Every handle is `Send + Sync`, owns what it stands for and keeps the [`Runtime`] alive.
//! Dropping one never cancels work: memory, programs and queues are released once the work that
//! may use them has finished.

mod context;
mod device;
mod error;
mod launch;
mod list;
mod locks;
mod memory;
mod platform;
mod plugin;
mod process;
mod program;
mod queue;
mod reaper;
mod runtime;
mod services;
mod settings;
pub mod timeline;
mod transfer;
mod workers;

pub use context::Context;
pub use device::{Device, DeviceInfo, DeviceType, Features};
pub use error::{Error, ErrorCode, Result};
#[doc(hidden)]
pub use error::{panic_message, rarely};
pub use launch::{
    Arguments, Dim3, GridLaunch, KernelArgument, LaunchConfig, MultiDeviceOptions, RawBytes,
};
pub use list::{CommandList, Recorder};
pub use memory::{Buffer, MemoryInfo, MemoryKind};
pub use platform::{Backend, Platform, PluginReport};
pub use plugin::library_directory;
pub use process::{check_not_forked, in_host_function};
pub use program::{Kernel, Program, SymbolKind, Variable};
pub use queue::{Event, Queue};
pub use runtime::{Runtime, RuntimeBuilder};
pub use transfer::{Extent, Location};

pub use bytemuck::Pod;
