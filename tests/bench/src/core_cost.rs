//! What the core adds to a launch, over a plugin that does nothing.

use crate::Group;
use crate::harness::{Bench, Comparison, Target, Unit};
use crate::ours::{Device, Kernel, Runtime, output, sys};
use crate::probe::Probe;
use anyhow::{Context, Result, ensure};
use std::sync::Barrier;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) const GROUP: Group = Group {
    name: "core",
    summary: "The core's own cost per launch, over a plugin that does nothing",
    run,
};

pub(crate) const THREADS: usize = 8;
const SECONDS_PER_LAUNCH: f64 = 50e-9;

const NULL_PLUGIN: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/null_plugin.so"));
const COUNTER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/count_allocations.so"));

fn run(bench: &mut Bench) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let plugins = folder.path().join("plugins");
    std::fs::create_dir(&plugins)?;
    std::fs::write(plugins.join("liboffload_null.so"), NULL_PLUGIN)?;
    std::fs::write(folder.path().join("counter.so"), COUNTER)?;

    // LD_PRELOAD cannot hold a path with spaces, so the child starts in the folder.
    let sampler = |probe: Probe, preload: Option<&str>| {
        probe.sampler(bench, &|child| {
            child
                .env("OFFLOAD_PLUGIN_PATH", &plugins)
                .current_dir(&folder);
            child.envs(preload.map(|file| ("LD_PRELOAD", file)))
        })
    };
    let alone = || sampler(Probe::CoreLaunch, None);
    let together = sampler(Probe::CoreLaunchOnThreads, None)?;
    let counted = sampler(Probe::CoreAllocations, Some("./counter.so"))?;
    let comparisons = [
        Comparison::new("launch", Unit::Seconds, alone()?).at_most(SECONDS_PER_LAUNCH),
        Comparison::new("launch, 8 threads", Unit::Seconds, together)
            .at_most(SECONDS_PER_LAUNCH)
            .peer("1 thread", Target::None, alone()?),
        Comparison::new("allocations per launch", Unit::Count, counted).at_most(0.0),
    ];
    for comparison in comparisons {
        bench.compare(comparison)?;
    }
    Ok(())
}

/// Launches on a new queue, and gives how far `meter` advances for each launch.
fn meter_launches(
    device: Device,
    kernel: &Kernel,
    count: u64,
    meter: impl Fn() -> f64,
) -> Result<f64> {
    let queue = device.queue()?;
    let launch = kernel.over([64], [256]);
    let launch = launch.argument(0_u64).argument(0_u64).argument(0_u32);
    // SAFETY: the null plugin runs nothing.
    let submit = || unsafe { queue.launch(&launch) };
    // The first launch may set up what belongs to its thread or queue.
    submit()?;
    let before = meter();
    (0..count).try_for_each(|_| submit())?;
    let advance = meter() - before;
    queue.sync()?;

    // SAFETY: the null plugin's native handle is the address of the queue's count of launches.
    let arrived = unsafe {
        *output(|out: *mut *const u64| {
            let query = sys::OLX_QUEUE_INFO_NATIVE_HANDLE;
            device
                .api
                .olxGetQueueInfo(queue.handle, query, size_of::<u64>(), out.cast())
        })?
    };
    ensure!(
        arrived == count + 1,
        "{arrived} of {} launches reached the plugin",
        count + 1
    );
    Ok(advance / count as f64)
}

fn with_null_kernel(
    bench: &Bench,
    work: impl FnOnce(Device, &Kernel) -> Result<f64>,
) -> Result<f64> {
    let runtime = Runtime::start(bench.api()?, sys::OL_PLATFORM_BACKEND_UNKNOWN)?;
    let device = runtime.device()?;
    work(device, &device.kernel(b"any image will do", "nothing")?)
}

/// The calling thread's CPU time, which stands still while it waits for a core.
fn thread_seconds() -> f64 {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: the output is valid, and Linux always has this clock.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}

/// The mean CPU time of a launch, while `threads` threads launch one kernel on their own queues.
pub(crate) fn launch_time(bench: &Bench, threads: usize) -> Result<f64> {
    let count = bench.size(1_000_000, 1000);
    let start = Barrier::new(threads);
    with_null_kernel(bench, |device, kernel| {
        let launcher = || {
            start.wait();
            meter_launches(device, kernel, count, thread_seconds)
        };
        std::thread::scope(|scope| {
            let running: Vec<_> = (0..threads).map(|_| scope.spawn(launcher)).collect();
            let times = running
                .into_iter()
                .map(|thread| thread.join().ok().context("a thread panicked")?);
            Ok(times.sum::<Result<f64>>()? / threads as f64)
        })
    })
}

/// Heap allocations for each launch, in the whole process.
pub(crate) fn allocations(bench: &Bench) -> Result<f64> {
    // SAFETY: the preloaded library, which is never unloaded, defines the name as such a counter.
    let counter = unsafe {
        let address = libc::dlsym(libc::RTLD_DEFAULT, c"AllocationCount".as_ptr());
        address.cast::<AtomicU64>().as_ref()
    };
    let counter = counter.context("the allocation counter was not preloaded")?;
    let meter = || counter.load(Ordering::Relaxed) as f64;
    let at_start = meter();
    with_null_kernel(bench, |device, kernel| {
        ensure!(
            meter() > at_start,
            "the counter missed the library's allocations"
        );
        meter_launches(device, kernel, bench.size(100_000, 1000), meter)
    })
}
