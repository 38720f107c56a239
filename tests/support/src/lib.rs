//! Gives tests the staged tree, and compiles C and C++ against it. Every failure is a panic.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;

/// The root of the checkout.
pub fn workspace_root() -> &'static Path {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package.ancestors().nth(2).expect("tests/support")
}

/// The installed layout to test: `OFFLOAD_TEST_PREFIX`, or else a fresh `cargo xtask stage`.
pub fn staged_prefix() -> &'static Path {
    static PREFIX: LazyLock<PathBuf> =
        LazyLock::new(|| std::env::var_os("OFFLOAD_TEST_PREFIX").map_or_else(stage, PathBuf::from));
    &PREFIX
}

fn stage() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["xtask", "stage"]).current_dir(workspace_root());
    run(cargo.stderr(Stdio::inherit())).trim_end().into()
}

/// The staged library of LLVM 22, 23 or 24.
pub fn staged_library(generation: u32) -> PathBuf {
    let minor = if generation == 24 { 0 } else { 1 };
    staged_prefix().join(format!("lib/libLLVMOffload.so.{generation}.{minor}"))
}

/// Runs a command that has to succeed, and gives its standard output.
pub fn run(command: &mut Command) -> String {
    String::from_utf8_lossy(&run_for_output(command).stdout).into_owned()
}

/// Runs a command that has to succeed, and gives all that it wrote.
pub fn run_for_output(command: &mut Command) -> Output {
    let output = command.output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(
        output.status.success(),
        "{command:?} failed with {}\n{}{}",
        output.status,
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr),
    );
    output
}

/// A command that is killed after `seconds`, so that a hang fails its test.
pub fn with_time_limit(program: impl AsRef<OsStr>, seconds: u32) -> Command {
    let mut command = Command::new("timeout");
    command.args(["--verbose", "--kill-after=5", &seconds.to_string()]);
    command.arg(program);
    command
}

/// The command that compiles a `.c` or `.cpp` file against the staged headers of a generation,
/// with warnings as errors. Add to it, then [`run`] it.
pub fn compiler(generation: u32, source: &Path, output: &Path) -> Command {
    let is_c = source.extension().is_some_and(|extension| extension == "c");
    let mut command = Command::new(if is_c { "cc" } else { "c++" });
    command.args(["-Wall", "-Wextra", "-Werror", "-O1", "-g", "-pthread"]);
    let include = staged_prefix().join("include");
    if generation != 23 {
        let own = include.join(format!("offload-{generation}"));
        command.arg("-I").arg(own);
    }
    command.arg("-I").arg(include);
    command.arg(source).arg("-o").arg(output);
    command
}

/// As [`compiler`], for a program that links and finds the staged library of that generation.
pub fn client_compiler(generation: u32, source: &Path, output: &Path) -> Command {
    let mut command = compiler(generation, source, output);
    command.arg(staged_library(generation));
    command.args(["-Xlinker", "-rpath", "-Xlinker"]);
    command.arg(staged_prefix().join("lib"));
    command
}

/// As [`compiler`], for a shared object: a plugin, or an image for the host device.
pub fn shared_object_compiler(source: &Path, output: &Path) -> Command {
    let mut command = compiler(23, source, output);
    command.args(["-shared", "-fPIC"]);
    command
}
