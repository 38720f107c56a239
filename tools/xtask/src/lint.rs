//! Checks formatting, lints, documentation and generated files.

use crate::workspace::{self, Workspace};
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

const C_EXTENSIONS: &[&str] = &["c", "h", "cpp", "hpp", "cu", "hip"];

/// Runs every check, so that one run shows all that is wrong.
pub fn run(workspace: &Workspace) -> Result<()> {
    let files = source_files(workspace)?;
    let has_extension = |file: &Path, wanted: &[&str]| {
        let extension = file.extension().unwrap_or_default();
        wanted.iter().any(|wanted| extension == *wanted)
    };
    let c_files = files.iter().filter(|f| has_extension(f, C_EXTENSIONS));
    let is_script = |file: &&PathBuf| has_extension(file, &["sh"]) || file.ends_with(".ci/run");

    let mut clang_format = workspace.command("clang-format-22");
    clang_format.args(["--dry-run", "--Werror"]).args(c_files);
    let mut shellcheck = workspace.command("shellcheck");
    shellcheck.args(files.iter().filter(is_script));
    let mut rustdoc = workspace.cargo("doc --workspace --no-deps --lib");
    rustdoc.env("RUSTDOCFLAGS", "-D warnings");
    let clippy = "clippy --workspace --all-targets -- -D warnings";
    let bindings = "run -p offload-bindings -- --check";
    let checks = [
        ("rustfmt", workspace.cargo("fmt --all --check")),
        ("clang-format", clang_format),
        ("shellcheck", shellcheck),
        ("clippy", workspace.cargo(clippy)),
        ("rustdoc", rustdoc),
        ("generated files", workspace.cargo(bindings)),
    ];

    let mut failed = Vec::new();
    for (name, mut command) in checks {
        eprintln!("==> {name}");
        if let Err(error) = workspace::run(&mut command) {
            eprintln!("{error:#}");
            failed.push(name);
        }
    }
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}

/// The checkout's files, relative to its root, without build output.
fn source_files(workspace: &Workspace) -> Result<Vec<PathBuf>> {
    let is_source = |entry: &walkdir::DirEntry| {
        entry.file_name() != ".git"
            && entry.file_name() != "target"
            && entry.path() != workspace.target
    };
    let entries = WalkDir::new(&workspace.root).min_depth(1).into_iter();
    entries
        .filter_entry(is_source)
        .map(|entry| Ok(entry?.path().strip_prefix(&workspace.root)?.to_path_buf()))
        .collect()
}
