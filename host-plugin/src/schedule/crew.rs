//! A device's threads for cooperative grids.
//!
//! Each group gets a thread of its own, so the operating system keeps all of them moving whatever
//! they spin on. Grids take turns with the whole crew, so two can never each hold a part of it.

use super::sharing::{Job, JoinOnDrop};
use super::threads::{self, IDLE_BEFORE_TRIM, Threads};
use crate::execute::{GridRun, Seat, evict};
use crate::lock;
use crate::progress::{Progress, spin_until};
use offload_plugin_sdk::Result;
use std::os::unix::thread::JoinHandleExt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

struct Member {
    thread: JoinHandle<()>,
    /// Counts the jobs that it has been given.
    calls: Arc<Progress>,
}

pub(crate) struct Crew {
    threads: Arc<Threads>,
    members: Mutex<Vec<Member>>,
    /// The current job and its number of groups; `None` dismisses a member that is called.
    job: Mutex<Option<(Job, u64)>>,
    /// Counts the jobs that members have finished.
    finished: Progress,
    turns: AtomicU64,
    /// Turns that are over. The holder of turn N has the crew while this is N.
    pub(super) served: Progress,
}

impl Crew {
    pub(crate) fn new(threads: &Arc<Threads>) -> Arc<Self> {
        Arc::new(Self {
            threads: Arc::clone(threads),
            members: Mutex::default(),
            job: Mutex::default(),
            finished: Progress::default(),
            turns: AtomicU64::new(0),
            served: Progress::default(),
        })
    }

    /// Makes sure that a grid of `groups` can run. Its driver takes the first group.
    pub(super) fn hire(self: &Arc<Self>, groups: u32) -> Result<()> {
        let mut members = lock(&self.members);
        for group in members.len() as u64 + 1..groups.into() {
            let calls = Arc::<Progress>::default();
            let (crew, own_calls) = (Arc::clone(self), Arc::clone(&calls));
            let serve = move || crew.serve(group, &own_calls);
            let thread = self.threads.spawn("ol-host-group", serve)?;
            members.push(Member { thread, calls });
        }
        Ok(())
    }

    pub(crate) fn stop(&self) {
        let members = std::mem::take(&mut *lock(&self.members));
        members.iter().for_each(|member| member.calls.advance());
        for member in members {
            threads::join(member.thread);
        }
    }

    pub(super) fn take_turn(&self) -> u64 {
        self.turns.fetch_add(1, Ordering::Relaxed)
    }

    /// Runs all groups of a grid at once. The caller's turn has come.
    pub(super) fn run(&self, grid: &GridRun, seat: &mut Seat) {
        let groups = grid.groups();
        let others = groups as usize - 1;
        // SAFETY: `pthread_self` has no preconditions.
        let driver = unsafe { libc::pthread_self() };
        let work = |seat: &mut Seat, group: u64| {
            let failed_first = grid.run(group..group + 1, seat);
            grid.barrier.depart();
            if failed_first {
                self.evict_others(grid, driver);
            }
        };
        let target = self.finished.get() + others as u64;
        let _members = JoinOnDrop(|| {
            let finished = || self.finished.reached(target);
            if !spin_until(self.threads.spin_budget(groups), finished) {
                self.finished.sleep_until(target);
            }
            *lock(&self.job) = None;
        });
        // SAFETY: `_members` waits for every member that is called.
        *lock(&self.job) = Some((unsafe { Job::new(&work) }, groups));
        for member in &lock(&self.members)[..others] {
            member.calls.advance();
        }
        work(seat, 0);
    }

    /// Ends the groups of a failed grid that still wait for the failed one in loops of their own.
    fn evict_others(&self, grid: &GridRun, driver: libc::pthread_t) {
        let mut grace = Duration::from_millis(100);
        while !grid.barrier.await_departures(grace) {
            let members = lock(&self.members);
            let members = members[..grid.groups() as usize - 1].iter();
            let threads = members.map(|member| member.thread.as_pthread_t());
            // SAFETY: the driver and the members live at least until this job returns.
            threads.chain([driver]).for_each(|id| unsafe { evict(id) });
            grace = Duration::from_millis(5);
        }
    }

    fn serve(&self, group: u64, calls: &Progress) {
        let mut seat = Seat::new(&self.threads.runners);
        let mut budget = Duration::ZERO;
        for call in 1.. {
            if !spin_until(budget, || calls.reached(call))
                && !calls.sleep_at_most(call, IDLE_BEFORE_TRIM)
            {
                seat.trim();
                calls.sleep_until(call);
            }
            let Some((job, groups)) = *lock(&self.job) else {
                return;
            };
            budget = self.threads.spin_budget(groups);
            let _finish = JoinOnDrop(|| self.finished.advance());
            job.run(&mut seat, group);
        }
    }
}
