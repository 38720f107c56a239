//! The compilers and targets that the headers support.

use std::path::PathBuf;
use std::process::Command;

use offload_test_support::workspace_root;

pub const AMD_GPUS: [&str; 7] = [
    "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201",
];

pub fn source(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "sources", name]
        .iter()
        .collect()
}

/// A compiler that finds the headers and denies warnings.
pub fn compiler(program: &str) -> Command {
    let mut command = Command::new(program);
    command.args(["-Wall", "-Wextra", "-Werror", "-O2", "-I"]);
    command.arg(workspace_root().join("offload-api/include"));
    command
}

/// The compiler for plain C or C++ on "gcc", "clang" (both for the CPU) or a GPU.
pub fn plain(target: &str) -> Command {
    let mut command = compiler(if target == "gcc" { "gcc" } else { "clang-22" });
    let gpu = ["-nogpulib", "-ffreestanding"];
    if target.starts_with("sm_") {
        command.args(gpu).args([
            "--target=nvptx64-nvidia-cuda",
            "--cuda-feature=+ptx80",
            &format!("-march={target}"),
        ]);
    } else if target.starts_with("gfx") {
        command
            .args(gpu)
            .args(["--target=amdgcn-amd-amdhsa", &format!("-mcpu={target}")]);
    }
    command
}
