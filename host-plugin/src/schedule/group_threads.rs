//! A set of threads that runs one grid at a time.
//!
//! Each group gets a thread of its own, so the operating system keeps all of them moving whatever
//! they spin on.

use super::sharing::{Job, JoinOnDrop};
use super::threads::{self, IDLE_BEFORE_TRIM, Threads};
use crate::execute::{Executor, GridRun, evict};
use crate::machine::{current_core, move_to_core_after};
use crate::progress::{Progress, spin_until};
use crossbeam_utils::CachePadded;
use offload_plugin_sdk::Result;
use parking_lot::Mutex;
use std::os::unix::thread::JoinHandleExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, AtomicPtr, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

/// What the threads of a set have in common.
#[derive(Default)]
struct Board {
    /// The current job and its number of groups, on its owner's stack. With none, a call ends the
    /// thread. Relaxed: the call publishes it. A lock would have all threads queue for it.
    job: AtomicPtr<(Job, u64)>,
    /// The core of the thread that posted it; only a hint.
    first_core: AtomicI32,
    finished_jobs: CachePadded<Progress>,
}

struct GroupThread {
    handle: JoinHandle<()>,
    /// Counts the jobs that it has been given.
    calls: Arc<CachePadded<Progress>>,
}

pub(super) struct GroupThreads {
    threads: Arc<Threads>,
    /// For the groups from 1 on; the thread that drives the queue takes group 0.
    members: Mutex<Vec<GroupThread>>,
    board: Arc<Board>,
}

impl GroupThreads {
    pub(super) fn new(threads: &Arc<Threads>) -> Self {
        Self {
            threads: Arc::clone(threads),
            members: Mutex::default(),
            board: Arc::default(),
        }
    }

    /// Moves the threads to another set.
    pub(super) fn take(&mut self) -> Self {
        Self {
            threads: Arc::clone(&self.threads),
            members: std::mem::take(&mut self.members),
            board: Arc::clone(&self.board),
        }
    }

    /// Makes sure that a grid of `groups` can run.
    pub(super) fn grow_to(&self, groups: u32) -> Result<()> {
        let mut members = self.members.lock();
        for group in members.len() as u64 + 1..groups.into() {
            let calls = Arc::<CachePadded<Progress>>::default();
            let (threads, own) = (Arc::clone(&self.threads), Arc::clone(&calls));
            let board = Arc::clone(&self.board);
            let body = move || serve(&threads, group, &own, &board);
            let handle = self.threads.spawn("ol-host-group", body)?;
            members.push(GroupThread { handle, calls });
        }
        Ok(())
    }

    pub(super) fn stop(&self) {
        let members = std::mem::take(&mut *self.members.lock());
        members.iter().for_each(|one| one.calls.advance());
        for member in members {
            threads::join(member.handle);
        }
    }

    /// Runs all groups of a grid at once. No other grid uses the set meanwhile.
    pub(super) fn run(&self, grid: &GridRun, executor: &mut Executor) {
        let groups = grid.groups();
        let others = groups as usize - 1;
        // SAFETY: `pthread_self` has no preconditions.
        let first = unsafe { libc::pthread_self() };
        let work = |executor: &mut Executor, group: u64| {
            let failed_first = grid.run(group..group + 1, executor);
            grid.barrier.depart();
            if failed_first {
                self.evict_others(grid, first);
            }
        };
        // SAFETY: `_members` waits for every thread that is called.
        let mut posted = (unsafe { Job::new(&work) }, groups);
        let Board {
            job,
            first_core,
            finished_jobs,
        } = &*self.board;
        let target = finished_jobs.get() + others as u64;
        let _members = JoinOnDrop(|| {
            let finished = || finished_jobs.reached(target);
            if !spin_until(self.threads.spin_budget(groups), finished) {
                finished_jobs.sleep_until(target);
            }
            job.store(std::ptr::null_mut(), Ordering::Relaxed);
        });
        first_core.store(current_core(), Ordering::Relaxed);
        job.store(&raw mut posted, Ordering::Relaxed);
        for member in &self.members.lock()[..others] {
            member.calls.advance();
        }
        work(executor, 0);
    }

    /// Ends the groups of a failed grid that still wait for the failed one in loops of their own.
    fn evict_others(&self, grid: &GridRun, first: libc::pthread_t) {
        let mut grace = Duration::from_millis(100);
        while !grid.barrier.await_departures(grace) {
            let members = self.members.lock();
            let members = members[..grid.groups() as usize - 1].iter();
            let threads = members.map(|member| member.handle.as_pthread_t());
            // SAFETY: all the grid's threads live at least until this job returns.
            threads.chain([first]).for_each(|id| unsafe { evict(id) });
            grace = Duration::from_millis(5);
        }
    }
}

/// The body of the thread for `group`.
fn serve(threads: &Threads, group: u64, calls: &Progress, board: &Board) {
    let mut executor = Executor::new(&threads.workspaces);
    let mut budget = Duration::ZERO;
    for call in 1.. {
        if !spin_until(budget, || calls.reached(call))
            && !calls.sleep_at_most(call, IDLE_BEFORE_TRIM)
        {
            executor.trim();
            calls.sleep_until(call);
        }
        // SAFETY: its owner keeps it until this thread has finished it.
        let Some(&(job, groups)) = (unsafe { board.job.load(Ordering::Relaxed).as_ref() }) else {
            return;
        };
        budget = threads.spin_budget(groups);
        // A wake-up tends to put it there, where each would poll while the other cannot run.
        let first_core = board.first_core.load(Ordering::Relaxed);
        if !budget.is_zero() && first_core == current_core() {
            move_to_core_after(first_core, group as usize);
        }
        let _finish = JoinOnDrop(|| board.finished_jobs.advance());
        job.run(&mut executor, group);
    }
}
