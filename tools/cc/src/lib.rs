//! The compiler behind `ol cc`: kernels for NVIDIA GPUs, AMD GPUs and the CPU.
//!
//! A compilation has three steps, and [`driver`] runs them for each target:
//!
//! 1. [`frontend`]: clang turns each source into unoptimized IR.
//! 2. [`link`]: those modules become one program. Afterwards it also joins the
//!    targets' images into one file.
//! 3. [`lower`]: the program gets the library functions that it calls, and becomes the
//!    target's image. For the CPU it first needs loops over the work-items.

mod diagnostic;
pub mod driver;
pub mod error;
pub mod frontend;
mod gpu;
mod gpu_arithmetic;
mod host;
mod kernel;
mod library;
pub mod link;
pub mod llvm;
pub mod options;
pub mod single_source;
mod split;
pub mod target;
pub mod toolchain;
mod vectorize;

use error::Result;
use llvm::Module;
use options::Options;
use target::Target;
use toolchain::Toolchain;

/// The image of `program`, the linked IR of all device code for `target`.
pub fn lower(
    program: &Module,
    options: &Options,
    tools: &Toolchain,
    target: &Target,
) -> Result<Vec<u8>> {
    match target {
        Target::Host => {
            library::link(program, tools, library::Device::Host)?;
            host::compile(program, options, tools)
        }
        _ => gpu::compile(program, options, tools, target),
    }
}
