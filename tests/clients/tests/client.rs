//! Compiling and starting a client.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use offload_test_support::{
    client_compiler, compiler, run, shared_object_compiler, with_time_limit,
};
use tempfile::TempDir;

pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("c").join(name)
}

static IMAGE: LazyLock<PathBuf> = LazyLock::new(|| {
    let image = Path::new(env!("CARGO_TARGET_TMPDIR")).join("client-kernel.so");
    run(&mut shared_object_compiler(&source("kernel.c"), &image));
    image
});

/// Whether a client runs under valgrind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Watch {
    Plain,
    /// For bad accesses, and for memory that is lost by the end.
    Valgrind,
    /// For bad accesses alone: the process ends with the runtime's threads alive.
    ValgrindAccesses,
}

pub struct Client {
    program: PathBuf,
    _folder: TempDir,
}

impl Client {
    /// A client that is linked to the library.
    pub fn linked(name: &str) -> Self {
        Self::build(name, client_compiler)
    }

    /// A client that loads the library itself.
    pub fn unlinked(name: &str) -> Self {
        Self::build(name, compiler)
    }

    fn build(name: &str, compiler: fn(u32, &Path, &Path) -> Command) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join("client");
        run(&mut compiler(23, &source(name), &program));
        Self {
            program,
            _folder: folder,
        }
    }

    pub fn command(&self, watch: Watch) -> Command {
        let mut command = match watch {
            Watch::Plain => with_time_limit(&self.program, 300),
            _ => with_time_limit("valgrind", 900),
        };
        if watch != Watch::Plain {
            command.args(["--quiet", "--error-exitcode=99", "--fair-sched=yes"]);
            if watch == Watch::Valgrind {
                command.args([
                    "--leak-check=full",
                    "--show-leak-kinds=definite",
                    "--errors-for-leak-kinds=definite",
                ]);
            }
            command.arg(&self.program);
        }
        command.env("CLIENT_IMAGE", &*IMAGE);
        command
    }
}
