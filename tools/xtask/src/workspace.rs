//! Where things are, and running other programs.

use anyhow::{Context, Result, ensure};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A cargo profile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    Debug,
    Release,
}

impl Profile {
    /// The name of its folder under `target`.
    pub fn folder(self) -> &'static str {
        match self {
            Self::Debug => "debug",
            Self::Release => "release",
        }
    }
}

/// The checkout and its build folder.
pub struct Workspace {
    pub root: PathBuf,
    pub target: PathBuf,
}

impl Workspace {
    /// Both paths are read at run time, so that they follow a moved checkout and
    /// `CARGO_TARGET_DIR`.
    pub fn find() -> Result<Self> {
        let grandparent = |path: &Path| {
            let found = path.ancestors().nth(2).map(Path::to_path_buf);
            found.with_context(|| format!("{} is not in a workspace", path.display()))
        };
        let package = std::env::var_os("CARGO_MANIFEST_DIR").context("run `cargo xtask`")?;
        Ok(Self {
            root: grandparent(Path::new(&package))?,
            target: grandparent(&std::env::current_exe()?)?,
        })
    }

    /// A command that runs in the root of the checkout.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root);
        command
    }

    /// The cargo that started us, with arguments that are separated by spaces.
    pub fn cargo(&self, arguments: &str) -> Command {
        let mut command = self.command(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        command.env("CARGO_TARGET_DIR", &self.target);
        command.args(arguments.split_whitespace());
        command
    }
}

/// Runs a command to its end, and fails unless it succeeds.
pub fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().to_string_lossy().into_owned();
    let status = command.status();
    let status = status.with_context(|| format!("cannot run `{program}`"))?;
    ensure!(status.success(), "{command:?} failed with {status}");
    Ok(())
}
