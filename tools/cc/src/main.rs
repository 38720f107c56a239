//! `ol-cc`, the compiler behind `ol cc`: `<gpuintrin.h>` kernels for any device.
//!
//! clang turns each source into bitcode, which is linked here and handed back to
//! clang for code generation. For the host, [`host`] first gives the kernels the
//! host kernel ABI, and [`split`] turns them into loops over their work-items.

mod driver;
mod error;
mod gpu;
mod host;
mod llvm;
mod options;
mod split;
mod target;
mod toolchain;

use std::process::ExitCode;

fn main() -> ExitCode {
    match driver::run(&options::Options::from_command_line()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("ol cc: error: {error}");
            ExitCode::from(error.exit_status())
        }
    }
}
