//! The `ol` command: lists devices, runs kernels, and tests and measures the runtime.

mod compiler;
mod runtime;

use anyhow::Result;
use clap::Parser;
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

/// Lists devices, runs kernels, and tests and measures the offload runtime.
#[derive(Parser)]
#[command(name = "ol", version)]
enum Command {
    /// Measure the runtime beside its peers
    Bench(offload_bench::Args),
    /// Compile kernels for any device
    #[command(disable_help_flag = true)]
    Cc(compiler::Args),
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Bench(args) => offload_bench::run(args, runtime::c_api),
        Command::Cc(args) => compiler::run(args),
    }
}

fn reader_has_left(error: &anyhow::Error) -> bool {
    let cause = error.downcast_ref::<std::io::Error>();
    cause.is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe)
}

fn main() -> ExitCode {
    match run(Command::parse()) {
        Ok(status) => status,
        // What a shell shows for a command that SIGPIPE ended, as in `ol info | head -1`.
        Err(error) if reader_has_left(&error) => ExitCode::from(128 + libc::SIGPIPE as u8),
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
