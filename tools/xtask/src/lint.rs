//! Checks formatting, lints, documentation, generated files, dependencies and the oldest Rust.

use crate::lint_tools;
use crate::workspace::{self, Workspace};
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

const C_EXTENSIONS: &[&str] = &["c", "h", "cpp", "hpp", "cu", "hip", "tcc"];

/// Runs the checks named in `wanted`, or all. It goes on after a failure, to show all that is wrong.
pub fn run(workspace: &Workspace, wanted: &[&str]) -> Result<()> {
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
        ("bindings", workspace.cargo(bindings)),
    ];

    let (mut known, mut failed) = (Vec::new(), Vec::new());
    let mut check = |name, check: &mut dyn FnMut() -> Result<()>| {
        known.push(name);
        if !wanted.is_empty() && !wanted.contains(&name) {
            return;
        }
        eprintln!("==> {name}");
        if let Err(error) = check() {
            eprintln!("{error:#}");
            failed.push(name);
        }
    };
    for (name, mut command) in checks {
        check(name, &mut || workspace::run(&mut command));
    }
    check("cargo-deny", &mut || {
        lint_tools::check_dependencies(workspace)
    });
    check("oldest-rust", &mut || {
        lint_tools::check_oldest_rust(workspace)
    });
    ensure!(
        wanted.iter().all(|name| known.contains(name)),
        "the checks are {}",
        known.join(", ")
    );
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
