//! `cargo xtask`: the jobs that cargo alone cannot do.

mod install;
mod link;
mod lint;
mod package_files;
mod test;
mod workspace;

use anyhow::{Result, bail};
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use workspace::{Profile, Workspace};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  install --prefix DIR   Build for release and install under DIR
  stage [--release]      Build the same tree in target/stage/{debug,release}
  test                   Run every test (needs the packages in tests/packages.txt)
  lint                   Check formatting, lints, documentation and generated files";

fn run(arguments: &[OsString]) -> Result<()> {
    let workspace = Workspace::find()?;
    let words: Vec<_> = arguments
        .iter()
        .map(|word| word.to_string_lossy())
        .collect();
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    match words[..] {
        ["install", "--prefix", _] => install::install(&workspace, Path::new(&arguments[2])),
        ["install", option] if option.starts_with("--prefix=") => {
            install::install(&workspace, Path::new(&option["--prefix=".len()..]))
        }
        ["stage"] => stage(&workspace, Profile::Debug),
        ["stage", "--release"] => stage(&workspace, Profile::Release),
        ["test"] => test::run(&workspace),
        ["lint"] => lint::run(&workspace),
        ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("cannot understand {words:?}\n\n{USAGE}"),
    }
}

/// Stages the tree and prints its path, which is all that goes to standard output.
fn stage(workspace: &Workspace, profile: Profile) -> Result<()> {
    println!("{}", install::stage(workspace, profile)?.display());
    Ok(())
}

fn main() -> ExitCode {
    match run(&std::env::args_os().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
