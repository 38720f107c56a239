//! The group's rows: which work, how much of it, and by whom.

use super::contestant::{Direction, Memory};
use super::launch::Step;
use super::transfer::Pattern;
use super::work::Work;
use super::worker::{Role, Worker};
use crate::harness::{Absent, Bench, Comparison, Target, Unit};
use crate::host::barrier::CHECK_INTERVAL;
use Target::{AtMost, TimesFaster};
use anyhow::Result;

const LLVM: &str = "LLVM 22";
const DRIVER: &str = "driver";
const LARGE: usize = 240 << 20;
/// No slower than LLVM, and level with the driver.
const LEVEL: [Target; 2] = [AtMost(1.0), AtMost(1.05)];

struct Workers {
    ours: Worker,
    batched: Worker,
    llvm: Result<Worker, Absent>,
    driver: Worker,
}

impl Workers {
    /// Us beside LLVM.
    fn with_llvm(&self, title: &str, work: Work, repeats: usize, target: Target) -> Comparison<'_> {
        let llvm = self.llvm.as_ref().map(|llvm| llvm.sampler(work, repeats));
        Comparison::new(title, Unit::Seconds, self.ours.sampler(work, repeats))
            .optional_peer(LLVM, target, llvm)
    }

    /// Us beside LLVM and the driver, with a target beside each.
    fn all(&self, title: &str, work: Work, repeats: usize, targets: [Target; 2]) -> Comparison<'_> {
        self.with_llvm(title, work, repeats, targets[0]).peer(
            DRIVER,
            targets[1],
            self.driver.sampler(work, repeats),
        )
    }

    /// The same, without batching and with it.
    fn all_and_batched(
        &self,
        title: &str,
        work: Work,
        repeats: usize,
        beside_llvm: Target,
    ) -> Comparison<'_> {
        let (targets, batched) = ([beside_llvm, LEVEL[1]], self.batched.sampler(work, repeats));
        self.all(title, work, repeats, LEVEL)
            .variant("batched", &targets, batched)
    }
}

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let start = |role, batch| Worker::start(role, batch, &bench.llvm_library);
    let (ours, facts) = start(Role::Ours, false)?;
    let workers = &Workers {
        ours,
        batched: start(Role::Ours, true)?.0,
        llvm: match start(Role::Llvm, false) {
            Ok((worker, _)) => Ok(worker),
            Err(error) => Err(error.downcast()?),
        },
        driver: start(Role::Driver, false)?.0,
    };
    for (name, value) in facts {
        bench.fact(&name, value);
    }
    launches(bench, workers)?;
    copies(bench, workers)?;
    fills(bench, workers)?;
    allocations(bench, workers)?;
    replay(bench, workers)?;

    let rounds = bench.size(20_000, 2 * CHECK_INTERVAL as usize);
    let [ours, floor] =
        [Work::Barrier, Work::BarrierFloor].map(|it| workers.ours.sampler(it, rounds));
    let barrier = Comparison::new("barrier across GPU and CPU", Unit::Seconds, ours);
    bench.compare(barrier.peer("flags + 2 grid barriers", AtMost(2.0), floor))?;
    // Last, since they start a thread in the library.
    host_calls(bench, workers)
}

fn host_calls(bench: &mut Bench, workers: &Workers) -> Result<()> {
    let (title, repeats) = ("call from a kernel to the host", bench.size(5000, 10));
    bench.compare(workers.with_llvm(title, Work::HostCall, repeats, AtMost(1.0)))?;
    let lines = bench.size(100_000, 1000) as u32;
    let (title, work) = (format!("{lines} printed lines"), Work::Print { lines });
    bench
        .compare(workers.with_llvm(&title, work, 1, AtMost(1.0)))
        .map(drop)
}

fn launches(bench: &mut Bench, workers: &Workers) -> Result<()> {
    for (threads, suffix) in [(1, ""), (8, ", 8 threads")] {
        for (title, step, repeats) in [
            ("queued launch", Step::Launch, 8000),
            ("launch and sync", Step::LaunchAndSync, 2000),
            ("event round trip, idle queue", Step::Event, 8000),
            ("launch and event round trip", Step::LaunchAndEvent, 2000),
        ] {
            let (title, work) = (format!("{title}{suffix}"), Work::Steps { step, threads });
            let repeats = bench.size(repeats / threads, 8);
            bench.compare(match step {
                Step::Launch | Step::LaunchAndSync => {
                    workers.all_and_batched(&title, work, repeats, LEVEL[0])
                }
                _ => workers.all(&title, work, repeats, LEVEL),
            })?;
        }
    }
    let (launches, repeats) = (bench.size(1024, 40), bench.size(8, 2));
    for (what, mixed, gain) in [
        ("new arguments", false, 2.5),
        ("mixed kernels and grids", true, 1.7),
    ] {
        let (title, work) = (
            format!("{launches} launches, {what}"),
            Work::NewArguments { launches, mixed },
        );
        bench.compare(workers.all_and_batched(&title, work, repeats, TimesFaster(gain)))?;
    }
    Ok(())
}

fn show_size(size: usize) -> String {
    match size >> 20 {
        0 => format!("{} KiB", size >> 10),
        mebibytes => format!("{mebibytes} MiB"),
    }
}

fn copies(bench: &mut Bench, workers: &Workers) -> Result<()> {
    let (title, repeats) = ("6 small uploads, launch, 3 downloads", bench.size(300, 2));
    bench.compare(workers.all_and_batched(title, Work::SmallCopies, repeats, TimesFaster(4.0)))?;
    for (size, repeats, [up, down]) in [
        (4 << 10, 1000, [AtMost(1.05); 2]),
        (1 << 20, 50, [TimesFaster(1.5); 2]),
        (4 << 20, 20, [TimesFaster(2.0); 2]),
        (bench.size(LARGE, 9 << 20), 1, [4.0, 2.0].map(TimesFaster)),
    ] {
        let repeats = bench.size(repeats, 1);
        for (side, way, target) in [
            ("device", Direction::ToDevice, up),
            ("host", Direction::ToHost, down),
        ] {
            let title = format!("{} pageable, to the {side}", show_size(size));
            let work = |pinned| Work::Copy { way, size, pinned };
            let comparison = workers.all(&title, work(false), repeats, [target, Target::None]);
            // The time of the link alone, which no staging can beat.
            let link = workers.driver.sampler(work(true), repeats);
            bench.compare(comparison.peer("driver, pinned", Target::None, link))?;
        }
    }
    Ok(())
}

fn fills(bench: &mut Bench, workers: &Workers) -> Result<()> {
    let (room, repeats) = (bench.size(LARGE, 64 << 10), bench.size(20, 1));
    let fill = |length, offset| Work::Fill {
        pattern: Pattern { length, offset },
        room,
    };
    for (length, offset) in [(3, 0), (8, 0), (16, 0), (1000, 1)] {
        let place = if offset == 0 { "" } else { ", unaligned" };
        let title = format!("fill {}, {length}-byte pattern{place}", show_size(room));
        let work = fill(length, offset);
        let mut comparison =
            Comparison::new(&title, Unit::Seconds, workers.ours.sampler(work, repeats));
        // LLVM makes a pass over the memory for each word or byte of the pattern.
        if offset == 0 {
            let llvm = workers.llvm.as_ref().map(|llvm| llvm.sampler(work, 1));
            comparison = comparison.optional_peer(LLVM, TimesFaster(1.0), llvm);
        }
        let driver = workers.driver.sampler(fill(4, 0), repeats);
        bench.compare(comparison.peer("driver, 4-byte", AtMost(1.5), driver))?;
    }
    Ok(())
}

fn allocations(bench: &mut Bench, workers: &Workers) -> Result<()> {
    for (what, memory, size, repeats, target) in [
        (
            "64 MiB on the device",
            Memory::Device,
            64 << 20,
            50,
            TimesFaster(20.0),
        ),
        (
            "1 MiB pinned",
            Memory::Pinned,
            1 << 20,
            50,
            TimesFaster(20.0),
        ),
        (
            "256 bytes on the device",
            Memory::Device,
            256,
            20_000,
            AtMost(1.0),
        ),
    ] {
        let (work, repeats) = (Work::Allocation { memory, size }, bench.size(repeats, 2));
        let peer = if memory == Memory::Device {
            "driver, pool"
        } else {
            DRIVER
        };
        let comparison =
            workers.with_llvm(&format!("allocate and free {what}"), work, repeats, target);
        bench.compare(comparison.peer(
            peer,
            Target::None,
            workers.driver.sampler(work, repeats),
        ))?;
    }
    Ok(())
}

fn replay(bench: &mut Bench, workers: &Workers) -> Result<()> {
    let (launches, repeats) = (bench.size(1000, 10), bench.size(10, 2));
    let work = |recorded| Work::Replay { launches, recorded };
    let llvm = workers
        .llvm
        .as_ref()
        .map(|llvm| llvm.sampler(work(false), repeats));
    let title = format!("{launches} launches, replayed");
    let comparison = Comparison::new(
        &title,
        Unit::Seconds,
        workers.ours.sampler(work(true), repeats),
    )
    .optional_peer(LLVM, TimesFaster(3.0), llvm)
    .peer(
        "driver, graph",
        Target::None,
        workers.driver.sampler(work(true), repeats),
    );
    bench.compare(comparison).map(drop)
}
