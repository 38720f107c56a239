//! `ol cc`: hands over to `ol-cc`, a separate executable because only it needs LLVM.

use anyhow::{Context, Result};
use std::ffi::OsString;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

/// The status with which `ol-cc` itself reports a missing tool.
const TOOL_MISSING: u8 = 127;

#[derive(clap::Args)]
pub struct Args {
    /// Passed on unchanged; see `ol cc --help`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let compiler = std::env::current_exe()?.with_file_name("ol-cc");
    if !compiler.exists() {
        writeln!(
            std::io::stderr(),
            "error: the kernel compiler {} is not installed\n\
             It needs LLVM 22 (Debian: llvm-22-dev, clang-22 and lld-22). Install that, then run\n\
             `cargo xtask install --prefix DIR` in the source tree.",
            compiler.display()
        )?;
        return Ok(ExitCode::from(TOOL_MISSING));
    }
    let error = Command::new(&compiler).args(args.arguments).exec();
    Err(error).with_context(|| format!("cannot run {}", compiler.display()))
}
