//! Real code objects for tests, from clang.

use offload_test_support::{run, workspace_root};
use std::process::Command;

/// Runs a compiler that has all its other arguments, and gives the file that it writes.
pub fn output_of(compiler: &mut Command) -> Vec<u8> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let image = folder.path().join("image");
    run(compiler.arg("-o").arg(&image));
    std::fs::read(image).expect("the compiler's output")
}

/// `kernels/models.c` for a target id. Later flags override earlier ones.
pub fn models(target: &str, flags: &[&str]) -> Vec<u8> {
    let mut clang = Command::new("clang-22");
    clang.current_dir(workspace_root());
    clang.args(["--target=amdgcn-amd-amdhsa", &format!("-mcpu={target}")]);
    clang.args([
        "-O2",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-ffreestanding",
        "-nogpulib",
        "-nostdlib",
    ]);
    clang.args([
        "-Ioffload-api/include",
        "tests/doubles/hsa/kernels/models.c",
    ]);
    output_of(clang.args(flags))
}
