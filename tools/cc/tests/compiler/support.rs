//! Compiling and launching.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use offload::{Device, KernelArgument, LaunchConfig, Program, Runtime};
use offload_host_plugin::HostPlugin;
use offload_test_support::{run_for_output, with_time_limit};
use tempfile::TempDir;

pub const COMPILER: &str = env!("CARGO_BIN_EXE_ol-cc");

/// The options for split kernels, for fibers, and for debugging.
pub const MODES: [&str; 3] = ["-O2", "--fibers", "-g"];

/// The host device of a runtime that no other test uses.
pub fn private_device() -> Device {
    let plugin = offload_plugin_sdk::table::<HostPlugin>();
    // SAFETY: the table comes from the SDK.
    let builder = unsafe { Runtime::builder().without_search().built_in(plugin) };
    builder.unwrap().build().unwrap().current_device().unwrap()
}

pub fn device() -> &'static Device {
    static DEVICE: LazyLock<Device> = LazyLock::new(private_device);
    &DEVICE
}

pub fn one_group() -> LaunchConfig {
    LaunchConfig::new(1, 64)
}

pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/sources")
        .join(name)
}

/// A temporary folder that the compiler runs in.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn compiler(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
        let mut command = with_time_limit(COMPILER, 600);
        command.current_dir(&self.0).args(arguments);
        command
    }

    /// Compiles `source` into the file `image`, and gives what the compiler said.
    pub fn compile(&self, target: &str, source: &Path, options: &[&str]) -> String {
        let mut command = self.compiler(["--target", target, "-o", "image", "-v"]);
        messages(&run_for_output(command.arg(source).args(options)))
    }
}

pub fn messages(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// A source that is compiled and loaded.
pub struct Loaded {
    pub program: Program,
    /// What `-v` printed.
    pub report: String,
}

impl Loaded {
    pub fn new(source: &Path, options: &[&str]) -> Self {
        let folder = Folder::new();
        let report = folder.compile("host", source, options);
        Self {
            program: device().load_program(&folder.read("image")).unwrap(),
            report,
        }
    }

    /// One of `tests/sources`, free of warnings, in each of [`MODES`].
    pub fn in_each_mode(name: &str) -> [Self; 3] {
        MODES.map(|mode| Self::new(&source(name), &[mode, "-Wall", "-Wextra", "-Werror"]))
    }

    /// Launches `kernel` on `words` zeros and the `rest` of its arguments; gives the words.
    pub fn run(
        &self,
        kernel: &str,
        config: LaunchConfig,
        words: usize,
        rest: &[&dyn KernelArgument],
    ) -> offload::Result<Vec<u32>> {
        let (queue, out) = (
            device().create_queue()?,
            device().buffer_from(&vec![0_u32; words])?,
        );
        let arguments = [&[&out as &dyn KernelArgument], rest].concat();
        // SAFETY: each test gives its kernel the words that it uses.
        unsafe { queue.launch(&self.program.kernel(kernel)?, config, &arguments) }?;
        queue.sync()?;
        // `to_vec` would sync the whole device, and take the failures of other tests.
        queue.read(&out)
    }

    /// How `-v` said that `kernel` runs.
    pub fn verdict(&self, kernel: &str) -> &str {
        let start = format!("ol cc: {kernel}: ");
        self.report
            .lines()
            .find_map(|line| line.strip_prefix(&start))
            .unwrap()
    }
}
