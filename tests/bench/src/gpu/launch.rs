//! The cost of launches, syncs and events, and of replaying recorded launches.

use super::contestant::{Contestant, Memory, Owned};
use super::library::ONE_ITEM;
use super::{Contestants, DRIVER, Driver, LLVM};
use crate::harness::{Bench, Comparison, Target, Unit};
use crate::ours::{check, output};
use anyhow::{Result, anyhow, ensure};
use std::ptr::null;
use std::sync::Barrier;

/// Bytes from one thread's counter to the next.
const COUNTER_SPACING: usize = 256;
const THREADS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Launch,
    LaunchAndSync,
    Event,
    LaunchAndEvent,
}

/// Counters in device memory, one for each thread.
struct Counters<'a> {
    driver: &'a Driver,
    block: Owned<'a>,
}

impl<'a> Counters<'a> {
    fn new(driver: &'a Driver) -> Result<Self> {
        let block = Owned::block(driver, Memory::Device, THREADS * COUNTER_SPACING)?;
        Ok(Self { driver, block })
    }

    /// Times `work` on a new queue, up to the end of a sync. It gets the queue and the thread's
    /// counter, which it must raise by `launches`. With `start`, threads begin together.
    fn time(
        &self,
        contestant: &dyn Contestant,
        (thread, start): (usize, Option<&Barrier>),
        launches: usize,
        work: impl FnOnce(usize, usize) -> Result<()>,
    ) -> Result<f64> {
        let counter = *self.block + thread * COUNTER_SPACING;
        // SAFETY: the counter is in our block, and only the work in between uses it.
        let prepared = Owned::queue(contestant).and_then(|queue| unsafe {
            // A first launch, which may set up the queue, stays out of the time.
            contestant.increment(*queue, counter)?;
            contestant.sync(*queue)?;
            self.driver.clear(counter, size_of::<u32>()).map(|()| queue)
        });
        start.map(Barrier::wait);
        let seconds = prepared.and_then(|queue| {
            let seconds = self.driver.time(contestant, 1, || {
                work(*queue, counter)?;
                // SAFETY: the queue is live.
                unsafe { contestant.sync(*queue) }
            })?;
            Ok((seconds, queue))
        });
        // No thread's checking and cleaning up may slow another's work.
        start.map(Barrier::wait);
        let (seconds, _queue) = seconds?;
        // SAFETY: as above.
        let count: u32 = unsafe { self.driver.read(counter) }?;
        ensure!(
            count as usize == launches,
            "{count} of {launches} launches ran"
        );
        Ok(seconds)
    }

    /// The seconds for one step, as the slowest of `threads` threads sees them.
    fn sample(&self, by: &dyn Contestant, step: Step, count: usize, threads: usize) -> Result<f64> {
        let launches = if step == Step::Event { 0 } else { count };
        let steps = |queue, counter| {
            // SAFETY: the queue and the counter are live during the work.
            (0..count).try_for_each(|_| unsafe {
                match step {
                    Step::Launch => by.increment(queue, counter),
                    Step::LaunchAndSync => {
                        by.increment(queue, counter).and_then(|()| by.sync(queue))
                    }
                    Step::Event => by.event_round_trip(queue),
                    Step::LaunchAndEvent => by
                        .increment(queue, counter)
                        .and_then(|()| by.event_round_trip(queue)),
                }
            })
        };
        let start = Barrier::new(threads);
        let run = |thread| self.time(by, (thread, Some(&start)), launches, steps);
        std::thread::scope(|scope| {
            let others: Vec<_> = (1..threads)
                .map(|it| scope.spawn(move || run(it)))
                .collect();
            others.into_iter().try_fold(run(0)?, |slowest, other| {
                let seconds = other.join().map_err(|_| anyhow!("a thread panicked"))??;
                Ok(slowest.max(seconds))
            })
        })
        .map(|seconds: f64| seconds / count as f64)
    }
}

pub(super) fn compare(bench: &mut Bench, contestants: &Contestants) -> Result<()> {
    let counters = &Counters::new(&contestants.driver)?;
    let targets = [Target::AtMost(1.0), Target::AtMost(1.05)];
    for (threads, suffix) in [(1, ""), (THREADS, ", 8 threads")] {
        for (work, step, count) in [
            ("queued launch", Step::Launch, 8000),
            ("launch and sync", Step::LaunchAndSync, 4000),
            ("event round trip, idle queue", Step::Event, 16000),
            ("launch and event round trip", Step::LaunchAndEvent, 4000),
        ] {
            let count = bench.size(count / threads, 8);
            let sample = move |by: &dyn Contestant| counters.sample(by, step, count, threads);
            bench.compare(contestants.comparison(&format!("{work}{suffix}"), targets, sample))?;
        }
    }
    Ok(())
}

pub(super) fn compare_replay(bench: &mut Bench, contestants: &Contestants) -> Result<()> {
    let (launches, repeats) = (bench.size(1000, 10), bench.size(10, 2));
    let Contestants {
        ours, llvm, driver, ..
    } = contestants;
    let counters = &Counters::new(driver)?;
    let repeat = |by: &dyn Contestant, submit: &dyn Fn(usize) -> Result<()>| {
        let work = |queue, _| {
            // SAFETY: the queue is live during the work.
            (0..repeats).try_for_each(|_| submit(queue).and_then(|()| unsafe { by.sync(queue) }))
        };
        Ok(counters.time(by, (0, None), launches * repeats, work)? / repeats as f64)
    };

    let (api, mut counter) = (contestants.device.api, *counters.block);
    let (mut argument, size) = ((&raw mut counter).cast(), size_of::<usize>());
    // SAFETY: the kernel takes the counter, which outlives every replay; the list is released at
    // shutdown.
    let (list, graph) = unsafe {
        let list = output(|out| api.olxCreateCommandList(contestants.device.handle, out))?;
        for _ in 0..launches {
            let kernel = ours.increment;
            check(api.olxRecordLaunch(list, kernel, &ONE_ITEM, null(), 1, &mut argument, &size))?;
        }
        check(api.olxFinishCommandList(list))?;
        (list, driver.graph(counter, launches)?)
    };
    // SAFETY: the queue is ours.
    let replay = |queue| unsafe { check(api.olxReplayCommandList(queue as _, list)) };
    // SAFETY: the queue is the driver's.
    let launch_graph = |queue| unsafe { graph.launch(queue) };
    let one_by_one = llvm.as_ref().map(|llvm| {
        // SAFETY: the queue is LLVM's.
        let launch =
            move |queue| (0..launches).try_for_each(|_| unsafe { llvm.increment(queue, counter) });
        move || repeat(llvm, &launch)
    });
    let work = format!("{launches} launches, replayed");
    let comparison = Comparison::new(&work, Unit::Seconds, || repeat(ours, &replay))
        .optional_peer(LLVM, Target::TimesFaster(3.0), one_by_one)
        .peer(&format!("{DRIVER}, graph"), Target::None, || {
            repeat(driver, &launch_graph)
        });
    bench.compare(comparison).map(drop)
}
