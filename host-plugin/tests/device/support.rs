use googletest::prelude::*;
use offload::{Device, KernelArgument, LaunchConfig, Program, Queue, Runtime};
use offload_host_plugin::HostPlugin;
use offload_test_support::{run, with_time_limit, workspace_root};
use std::collections::BTreeMap;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

pub fn runtime() -> Runtime {
    let table = offload_plugin_sdk::table::<HostPlugin>();
    // SAFETY: the SDK made the table.
    let builder = unsafe { Runtime::builder().without_search().built_in(table) };
    builder.unwrap().build().unwrap()
}

pub fn device() -> Device {
    runtime().devices().remove(0)
}

/// `compiler` is a program and its flags, separated by spaces.
pub fn compiler_command(compiler: &str, source: &str) -> Command {
    let mut words = compiler.split(' ');
    let mut command = Command::new(words.next().unwrap());
    command.args(["-O2", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror"]);
    command
        .arg("-I")
        .arg(workspace_root().join("offload-api/include"));
    command.args(words).arg(
        workspace_root()
            .join("host-plugin/tests/kernels")
            .join(source),
    );
    command
}

/// Builds each image once for all tests.
pub fn image(compiler: &str, source: &str) -> Vec<u8> {
    type Image = Arc<OnceLock<Vec<u8>>>;
    static IMAGES: Mutex<BTreeMap<String, Image>> = Mutex::new(BTreeMap::new());
    let key = format!("{compiler} {source}");
    let image = IMAGES.lock().unwrap().entry(key).or_default().clone();
    let build = || {
        let folder = tempfile::tempdir().unwrap();
        let output = folder.path().join("image.so");
        run(compiler_command(compiler, source).arg("-o").arg(&output));
        std::fs::read(output).unwrap()
    };
    image.get_or_init(build).clone()
}

pub type Values<'a> = &'a [&'a dyn KernelArgument];

/// A program and a queue on a device.
pub struct Rig {
    pub device: Device,
    pub program: Program,
    pub queue: Queue,
}

impl Rig {
    pub fn new(source: &str) -> Self {
        Self::built_by("gcc", source)
    }

    pub fn built_by(compiler: &str, source: &str) -> Self {
        Self::on(device(), &image(compiler, source))
    }

    pub fn on(device: Device, image: &[u8]) -> Self {
        Self {
            program: device.load_program(image).unwrap(),
            queue: device.create_queue().unwrap(),
            device,
        }
    }

    pub fn launch_on(&self, queue: &Queue, name: &str, config: LaunchConfig, values: Values) {
        let kernel = self.program.kernel(name).unwrap();
        // SAFETY: each test passes what its kernel takes.
        unsafe { queue.launch(&kernel, config, values) }.unwrap();
    }

    pub fn launch(&self, name: &str, config: LaunchConfig, values: Values) {
        self.launch_on(&self.queue, name, config, values);
    }

    pub fn run(&self, name: &str, config: LaunchConfig, values: Values) -> offload::Result<()> {
        self.launch(name, config, values);
        self.queue.sync()
    }
}

pub fn shape(groups: u32, group_size: u32) -> LaunchConfig {
    LaunchConfig::new(groups, group_size)
}

pub fn single() -> LaunchConfig {
    shape(1, 1)
}

/// A word that kernels and the test share. Declare it before what may still be using it.
#[derive(Default)]
pub struct Word(AtomicU32);

impl Word {
    pub fn address(&self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    pub fn get(&self) -> u32 {
        self.0.load(Ordering::Acquire)
    }

    pub fn set(&self, value: u32) {
        self.0.store(value, Ordering::Release);
    }
}

/// The details of an error that has to be there.
pub fn failure<T>(result: offload::Result<T>) -> String {
    result.err().expect("an error").details().to_owned()
}

const CHILD: &str = "OFFLOAD_TEST_CHILD";

/// The command that runs only the calling test, through `wrapper`; `None` in that process.
pub fn rerun(wrapper: &[&str]) -> Option<Command> {
    std::env::var_os(CHILD).is_none().then(|| {
        let mut command = with_time_limit("env", 300);
        command.args(wrapper).arg(std::env::current_exe().unwrap());
        command.args(["--exact", std::thread::current().name().unwrap()]);
        command.env(CHILD, "1");
        command
    })
}

/// Runs `test` in a process of its own. `wrapper` holds settings, then a command, as `env` takes.
pub fn alone(wrapper: &[&str], test: impl FnOnce()) {
    match rerun(wrapper) {
        Some(mut command) => assert_that!(run(&mut command), contains_substring("1 passed")),
        None => test(),
    }
}

/// The number of entries in a folder of `/proc/self`.
pub fn count_of(folder: &str) -> usize {
    std::fs::read_dir(format!("/proc/self/{folder}"))
        .unwrap()
        .count()
}
