//! Calls from kernels to the host.

use super::contestant::ONE_ITEM;
use super::library::with_launch;
use crate::harness::Sample;
use anyhow::{Context, Result, ensure};
use offload_client::{Backend, Device, MemoryKind, Program, Queue, Shape};
use std::ffi::CStr;
use std::io::{Read, Seek};
use std::os::fd::{AsFd, AsRawFd};

const IMAGE: &str = concat!(include_str!("../../native/host_calls.ptx"), "\0");
const GROUP_SIZE: u32 = 256;

struct Client {
    device: Device,
    program: Program,
    queue: Queue,
}

impl Client {
    /// It stays loaded, so that only the first sample starts the server.
    fn get() -> Result<&'static Self> {
        thread_local!(static LOADED: std::cell::Cell<Option<&'static Client>> = const { std::cell::Cell::new(None) });
        if LOADED.get().is_none() {
            let device = Device::first_of(Backend::Cuda)?.context("no CUDA device")?;
            // LLVM 22 looks for the client only in ELF images.
            let image = super::cubin::assemble(IMAGE)?;
            LOADED.set(Some(Box::leak(Box::new(Self {
                program: device.load_program(&image)?,
                queue: device.create_queue()?,
                device,
            }))));
        }
        LOADED.get().context("no program")
    }

    /// # Safety
    /// The kernel takes these arguments.
    unsafe fn run(&self, name: &CStr, shape: Shape, arguments: &[usize]) -> Result<()> {
        let kernel = self.program.kernel(name)?;
        // SAFETY: the caller's promise.
        with_launch(kernel, shape, arguments, |launch| unsafe {
            self.queue.launch(launch)
        })?;
        Ok(self.queue.sync()?)
    }
}

pub(super) fn round_trips(count: usize) -> Result<Sample> {
    let client = Client::get()?;
    let answers = client.device.allocate(MemoryKind::Pinned, 8)?;
    let arguments = [answers.address().expose_provenance(), count];
    // SAFETY: the kernel takes the address of a word, and a count.
    let sample = Sample::time(count, || unsafe {
        client.run(c"ask", ONE_ITEM, &arguments)
    })?;
    // SAFETY: the word is host memory, and the kernel has ended.
    let answered = unsafe { answers.address().cast::<usize>().read() };
    ensure!(
        answered == count,
        "{answered} of {count} calls were answered"
    );
    Ok(sample)
}

pub(super) fn print(lines: u32) -> Result<Sample> {
    let (client, mut file) = (Client::get()?, tempfile::tempfile()?);
    let answers = std::io::stdout().as_fd().try_clone_to_owned()?;
    // SAFETY: both descriptors are open.
    let print_to = |to: &dyn AsRawFd| unsafe { libc::dup2(to.as_raw_fd(), libc::STDOUT_FILENO) };
    print_to(&file);
    let shape = Shape::linear(lines.div_ceil(GROUP_SIZE), GROUP_SIZE);
    // SAFETY: the kernel takes a count. A null stream stands for all.
    let sample = Sample::time(1, || unsafe {
        let printed = client.run(c"print", shape, &[lines as usize]);
        libc::fflush(std::ptr::null_mut());
        printed
    });
    print_to(&answers);
    let mut text = String::new();
    file.rewind()?;
    file.read_to_string(&mut text)?;
    let (sample, end) = (sample?, format!(" of {lines}"));
    let whole = text.lines().filter(|line| line.ends_with(&end)).count();
    ensure!(whole == lines as usize, "{whole} of {lines} lines appeared");
    Ok(sample)
}
