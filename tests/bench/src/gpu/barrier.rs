//! One barrier across the GPU and the CPU, beside the least that it could cost.

use super::contestant::{Memory, Owned};
use super::{Contestants, IMAGE};
use crate::harness::{Bench, Comparison, Target, Unit, seconds_each};
use crate::host::{self, barrier};
use crate::ours::{Device, Kernel, Queue, check, sys};
use anyhow::{Result, ensure};
use barrier::{CELL_WORDS, CHECK_INTERVAL};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::{Duration, Instant};

/// Cores that take part. The others stay free for the threads that wait for the launch.
const HOST_GROUPS: u32 = 4;
/// How long the CPU waits for the GPU's flag before it gives up.
const PATIENCE: Duration = Duration::from_secs(10);

/// A device's part in the barrier: one work-item on each of `groups` compute units.
struct Part<'a> {
    queue: Queue<'a>,
    kernel: Kernel<'a>,
    groups: u32,
}

impl<'a> Part<'a> {
    fn new(device: Device<'a>, image: &[u8], most_groups: u32) -> Result<Self> {
        Ok(Self {
            queue: device.queue()?,
            kernel: device.kernel(image, "meet_grids")?,
            groups: most_groups.min(device.number(sys::OL_DEVICE_INFO_NUM_COMPUTE_UNITS)?),
        })
    }
}

/// Clears the cells, times `work`, and checks the first `groups` cells.
fn meet(
    cells: &[AtomicU32],
    groups: u32,
    rounds: u32,
    work: impl FnOnce() -> Result<()>,
) -> Result<f64> {
    let cells = &cells[..groups as usize * CELL_WORDS];
    cells.iter().for_each(|word| word.store(0, Relaxed));
    let seconds = seconds_each(rounds as usize, work)?;
    let words: Vec<u32> = cells.iter().map(|word| word.load(Relaxed)).collect();
    barrier::check(&words, rounds).map(|()| seconds)
}

/// The CPU's side of the kernel `exchange`, which `start` launches.
fn exchange(cells: &[AtomicU32], rounds: u32, start: impl FnOnce() -> Result<()>) -> Result<f64> {
    let (theirs, own) = (&cells[0], &cells[CELL_WORDS]);
    theirs.store(0, Relaxed);
    own.store(0, Relaxed);
    let begun = Instant::now();
    let seconds = seconds_each(rounds as usize, || {
        start()?;
        (1..=rounds).try_for_each(|round| {
            own.store(round, Release);
            while !(0..1 << 16).any(|_| theirs.load(Acquire) >= round) {
                ensure!(
                    begun.elapsed() < PATIENCE,
                    "the GPU never reached round {round}"
                );
            }
            Ok(())
        })
    });
    // Lets the kernel finish, whatever happened.
    own.store(u32::MAX, Release);
    seconds
}

pub(super) fn compare(bench: &mut Bench, contestants: &Contestants) -> Result<()> {
    let mut rounds: u32 = bench.size(20_000, 2 * CHECK_INTERVAL);
    let device = contestants.device;
    let cpu = Device {
        handle: device.host,
        ..device
    };
    let image = IMAGE.as_bytes();
    let parts = [
        Part::new(device, image, u32::MAX)?,
        Part::new(cpu, host::IMAGE, HOST_GROUPS)?,
    ];
    let (gpu, groups) = (&parts[0], parts[0].groups + parts[1].groups);

    let words = groups as usize * CELL_WORDS;
    let block = Owned::block(&contestants.ours, Memory::Pinned, words * size_of::<u32>())?;
    let mut address = *block;
    // SAFETY: the block has that many words, which the CPU touches only atomically while kernels
    // run.
    let cells = unsafe { std::slice::from_raw_parts(address as *const AtomicU32, words) };

    let mut pointers = [(&raw mut address).cast(), (&raw mut rounds).cast()];
    let sizes = [size_of_val(&address), size_of_val(&rounds)];
    let launches = parts.each_ref().map(|part| {
        let mut size = super::library::ONE_ITEM;
        size.NumGroups.x = part.groups;
        sys::olx_launch_t {
            StructSize: size_of::<sys::olx_launch_t>(),
            Queue: part.queue.handle,
            Kernel: part.kernel.handle,
            Size: size,
            Properties: std::ptr::null(),
            NumArgs: sizes.len(),
            ArgPtrs: pointers.as_mut_ptr(),
            ArgSizes: sizes.as_ptr(),
        }
    });
    let ours = || {
        meet(cells, groups, rounds, || {
            let (api, flags) = (device.api, sys::OLX_MULTI_DEVICE_UNEQUAL_GRIDS);
            // SAFETY: each group of either grid has a cell.
            unsafe {
                check(api.olxLaunchCooperativeKernelMultiDevice(launches.as_ptr(), 2, flags))
            }?;
            parts.iter().try_for_each(|part| part.queue.sync())
        })
    };

    let (alone, flags) = (
        device.kernel(image, "meet")?,
        device.kernel(image, "exchange")?,
    );
    let alone = alone.over([gpu.groups], [1]).cooperative();
    let [alone, flags] =
        [alone, flags.over([1], [1])].map(|it| it.argument(address).argument(rounds));
    let floor = || {
        // SAFETY: each group has a cell.
        let launch = |launch| unsafe { gpu.queue.launch(launch) };
        let run_alone = || launch(&alone).and_then(|()| gpu.queue.sync());
        let grid_barrier = meet(cells, gpu.groups, rounds, run_alone)?;
        let flag_exchange = exchange(cells, rounds, || launch(&flags));
        gpu.queue.sync()?;
        Ok(flag_exchange? + 2.0 * grid_barrier)
    };
    let comparison = Comparison::new("barrier across GPU and CPU", Unit::Seconds, ours);
    bench
        .compare(comparison.peer("flags + 2 grid barriers", Target::AtMost(2.0), floor))
        .map(drop)
}
