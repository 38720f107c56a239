//! Runs one command, on as many threads as pay for themselves.

use super::Reservation;
use super::group_threads::GroupThreads;
use super::sharing::SharedRange;
use super::stream::Stream;
use crate::command::Command;
use crate::execute::{Executor, Grid, GridRun};
use crate::machine::resident_groups;
use offload_plugin_sdk::Result;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

/// A grid that takes less is not worth a second thread.
const BRIEF: Duration = Duration::from_micros(8);
/// Nor is a copy or fill of less than twice this many bytes.
const BYTES_PER_THREAD: usize = 512 << 10;

pub(super) fn dispatch(
    stream: &Arc<Stream>,
    command: &Command,
    payload: &mut [u128],
    executor: &mut Executor,
) -> Result<()> {
    match command {
        Command::Launch(grid, reservation) => {
            let reserved = reservation.as_ref().map(|one| &one.threads);
            let group_threads = reserved.unwrap_or(&stream.cooperative.common);
            return launch(stream, grid, payload, group_threads, executor);
        }
        Command::Call(call, _) => return call.run(payload, executor),
        Command::Copy(copy) => spread(stream, executor, copy.size, 1, &|bytes| copy.run(bytes)),
        Command::Fill(fill) => {
            let pattern = &bytemuck::cast_slice(payload)[..fill.pattern_size];
            let part = |bytes| fill.run(pattern, bytes);
            spread(stream, executor, fill.size, pattern.len(), &part);
        }
        Command::Stamp(time) => _ = time.set(Instant::now()),
        Command::Wait(_) => {}
    }
    Ok(())
}

/// Covers `0..size` with calls of `part`, split at multiples of `unit`.
fn spread(
    stream: &Arc<Stream>,
    executor: &mut Executor,
    size: usize,
    unit: usize,
    part: &(dyn Fn(Range<usize>) + Sync),
) {
    let threads = (size / BYTES_PER_THREAD).min(stream.pool.threads.cores as usize) as u64;
    if threads < 2 {
        return part(0..size);
    }
    let piece = (BYTES_PER_THREAD / 8).next_multiple_of(unit);
    let all = SharedRange::new(0..size.div_ceil(piece) as u64, threads);
    stream
        .pool
        .share(stream, executor, threads - 1, &|_, thread| {
            for pieces in all.pieces(thread) {
                part(pieces.start as usize * piece..size.min(pieces.end as usize * piece));
            }
        });
}

fn launch(
    stream: &Arc<Stream>,
    grid: &Grid,
    arguments: &[u128],
    group_threads: &GroupThreads,
    executor: &mut Executor,
) -> Result<()> {
    let threads = &stream.pool.threads;
    let groups = grid.groups();
    let reservation;
    let group_threads = if grid.needs_group_threads() {
        Some(group_threads)
    } else if is_persistent(grid, threads.cores) {
        // Too late to refuse the launch. Without the threads it runs as any other, and mostly ends.
        reservation = reserve(stream, groups as u32).inspect_err(|error| log::warn!("{error}"));
        reservation.as_ref().ok().map(|one| &one.threads)
    } else {
        None
    };
    let together = group_threads.map_or(1, |_| groups);
    let run = GridRun::new(grid, arguments, threads.spin_budget(together));
    if let Some(group_threads) = group_threads {
        group_threads.run(&run, executor);
    } else if groups == 1 || threads.cores == 1 {
        run.run(0..groups, executor);
    } else {
        share_groups(stream, grid, &run, executor);
    }
    run.finish()
}

/// Whether an ordinary launch may count on all its groups being resident, as they are on a GPU.
fn is_persistent(grid: &Grid, cores: u32) -> bool {
    grid.kernel.descriptor.may_wait && (2..=resident_groups(cores).into()).contains(&grid.groups())
}

/// Not the common threads, whose grids take turns: ordinary kernels may wait for each other.
fn reserve(stream: &Stream, groups: u32) -> Result<Reservation> {
    let reservation = stream.cooperative.reserve()?;
    reservation.threads.grow_to(groups)?;
    Ok(reservation)
}

fn share_groups(stream: &Arc<Stream>, grid: &Grid, run: &GridRun, executor: &mut Executor) {
    let groups = grid.groups();
    let brief_items = &grid.kernel.brief_items;
    let learn = |groups: u64, time: Duration| {
        let items = groups as f64 * f64::from(grid.group_size());
        let brief = items * BRIEF.div_duration_f64(time);
        brief_items.store(brief as u64, Ordering::Relaxed);
    };
    let mut first = 0;
    if groups.saturating_mul(grid.group_size().into()) < brief_items.load(Ordering::Relaxed) {
        // Other arguments can make it long this time, which a sample shows.
        let start = Instant::now();
        first = groups.div_ceil(8);
        run.run(0..first, executor);
        if start.elapsed() < BRIEF {
            run.run(first..groups, executor);
            return learn(groups, start.elapsed());
        }
    }
    let threads = (groups - first).min(stream.pool.threads.cores.into());
    let ranks = SharedRange::new(first..groups, threads);
    let work = |executor: &mut Executor, thread: u64| {
        // Thread 0 times its groups, but not its search for more, which grows with the cores.
        let (start, mut done, mut time) = ((thread == 0).then(Instant::now), 0, None);
        for piece in ranks.pieces(thread).take_while(|_| !run.has_failed()) {
            done += piece.end - piece.start;
            run.run(piece, executor);
            time = start.map(|start| start.elapsed());
        }
        if let Some(time) = time {
            learn(done, time);
        }
    };
    stream.pool.share(stream, executor, threads - 1, &work);
}
