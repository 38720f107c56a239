//! The workers that all queues of all host devices share.
//!
//! Up to one worker per core runs freely. One more stands by, and takes a queue only when none has
//! been taken for [`STALL`]; so short work never oversubscribes the cores, and kernels that spin
//! cannot starve it. An idle worker polls for a while before it sleeps, and while one does, making
//! a queue ready costs no system call.

use super::sharing::{Job, JoinOnDrop};
use super::stream::Stream;
use super::threads::{self, IDLE_BEFORE_TRIM, Threads};
use crate::execute::Seat;
use crate::lock;
use crate::machine::current_core;
use crate::progress::spin_until;
use offload_plugin_sdk::Result;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// Workers beyond one per core, and so the number of kernels that can wait for each other.
const MAX_EXTRA_WORKERS: usize = 128;
const STALL: Duration = Duration::from_millis(1);
/// A polling worker looks for queues only this often. A thread that launches and syncs then mostly
/// runs its own work, in its own cache, and a stream of launches is taken in batches.
const POLL_INTERVAL: Duration = Duration::from_micros(8);
/// Empty polls after which a worker sleeps.
const POLLS: u32 = 16;

/// A driver's call for help with its current command.
struct Invitation {
    stream: Arc<Stream>,
    job: Job,
    seats: u64,
    taken: u64,
}

enum Task {
    Drive(Arc<Stream>),
    Help(Arc<Stream>, Job, u64),
}

#[derive(Default)]
struct State {
    ready: VecDeque<Arc<Stream>>,
    invitations: Vec<Invitation>,
    workers: Vec<JoinHandle<()>>,
    busy: usize,
    /// Workers that will look for a task without being woken, those on their way included.
    searching: usize,
    /// Wake-ups that no sleeping worker has answered yet.
    wake_ups: usize,
    /// Queues taken so far; the worker on standby watches it.
    taken: u64,
    /// Where the thread ran that last made a queue ready.
    submitter_core: i32,
    stopping: bool,
}

pub(crate) struct Pool {
    pub(crate) threads: Arc<Threads>,
    state: Mutex<State>,
    /// Whether an invitation has seats. A hint for those who poll; the lock decides.
    inviting: AtomicBool,
    sleeping: Condvar,
    standing_by: Condvar,
}

impl Pool {
    pub(crate) fn new() -> Arc<Self> {
        Arc::new(Self {
            threads: Threads::new(),
            state: Mutex::default(),
            inviting: AtomicBool::new(false),
            sleeping: Condvar::new(),
            standing_by: Condvar::new(),
        })
    }

    /// Makes sure that there is a worker, so that no later failure to start one strands work.
    pub(super) fn start(self: &Arc<Self>) -> Result<()> {
        let mut state = lock(&self.state);
        if state.workers.is_empty() {
            self.add_worker(&mut state)?;
        }
        Ok(())
    }

    pub(crate) fn stop(&self) {
        let mut state = lock(&self.state);
        state.stopping = true;
        state.ready.clear();
        let workers = std::mem::take(&mut state.workers);
        drop(state);
        self.sleeping.notify_all();
        self.standing_by.notify_all();
        workers.into_iter().for_each(threads::join);
    }

    /// Has a worker drive `stream`.
    pub(super) fn list(self: &Arc<Self>, stream: Arc<Stream>) {
        let mut state = lock(&self.state);
        state.ready.push_back(stream);
        state.submitter_core = current_core();
        self.recruit(state);
    }

    /// Runs `work` here and on up to `helpers` other threads, and waits for all that started it.
    pub(super) fn share(
        self: &Arc<Self>,
        stream: &Arc<Stream>,
        seat: &mut Seat,
        helpers: u64,
        work: &(dyn Fn(&mut Seat, u64) + Sync),
    ) {
        let departed = stream.helpers_departed.get();
        let _helpers = JoinOnDrop(|| {
            let mut state = lock(&self.state);
            let invitations = &mut state.invitations;
            let ours = |invitation: &Invitation| Arc::ptr_eq(&invitation.stream, stream);
            let index = invitations.iter().position(ours);
            let target = departed + index.map_or(0, |index| invitations.remove(index).taken);
            self.recruit(state);
            let left = || stream.helpers_departed.reached(target);
            if !spin_until(self.threads.spin_budget(2), left) {
                stream.helpers_departed.sleep_until(target);
            }
        });
        let mut state = lock(&self.state);
        state.invitations.push(Invitation {
            stream: Arc::clone(stream),
            // SAFETY: `_helpers` withdraws the invitation and waits for those who took it.
            job: unsafe { Job::new(work) },
            seats: helpers,
            taken: 0,
        });
        self.recruit(state);
        work(seat, 0);
    }

    /// Lends the calling thread to the command that `stream` runs, if it wants help and is before
    /// `target`.
    pub(super) fn help(self: &Arc<Self>, stream: &Arc<Stream>, target: u64, seat: &mut Seat) {
        if !self.inviting.load(Ordering::Relaxed) {
            return;
        }
        let mut state = lock(&self.state);
        let task =
            state.accept(|other| Arc::ptr_eq(other, stream) && !stream.completed.reached(target));
        self.recruit(state);
        if let Some(task) = task {
            task.run(seat);
        }
    }

    /// Brings the number of searching workers up to what the waiting tasks can use, and unlocks.
    fn recruit(self: &Arc<Self>, mut state: MutexGuard<State>) {
        let seats: u64 = state.invitations.iter().map(|open| open.seats).sum();
        if self.inviting.load(Ordering::Relaxed) != (seats != 0) {
            self.inviting.store(seats != 0, Ordering::Relaxed);
        }
        let cores = self.threads.cores as usize;
        let wanted = match cores.saturating_sub(state.busy) {
            0 => state.ready.len().min(1),
            free => (state.ready.len() + seats as usize).min(free),
        };
        let mut wake_ups = 0;
        while state.searching < wanted && !state.stopping {
            if state.busy + state.searching < state.workers.len() {
                state.searching += 1;
                wake_ups += 1;
            } else if state.workers.len() == cores + MAX_EXTRA_WORKERS {
                break;
            } else if let Err(error) = self.add_worker(&mut state) {
                log::warn!("{error}");
                break;
            }
        }
        state.wake_ups += wake_ups;
        drop(state);
        (0..wake_ups).for_each(|_| self.sleeping.notify_one());
    }

    fn add_worker(self: &Arc<Self>, state: &mut State) -> Result<()> {
        let pool = Arc::clone(self);
        let worker = self.threads.spawn("ol-host", move || pool.work())?;
        state.workers.push(worker);
        state.searching += 1;
        Ok(())
    }

    fn work(self: &Arc<Self>) {
        let mut seat = Seat::new(&self.threads.runners);
        let mut state = lock(&self.state);
        while let Some(task) = self.search(state, &mut seat) {
            let unfinished = task.run(&mut seat);
            state = lock(&self.state);
            state.busy -= 1;
            state.searching += 1;
            let others_wait = !state.ready.is_empty();
            state.ready.extend(unfinished);
            if !others_wait {
                state = self.pause(state);
            }
        }
    }

    /// Waits for a task, as a searching worker. `None` when the pool stops.
    fn search<'a>(
        self: &'a Arc<Self>,
        mut state: MutexGuard<'a, State>,
        seat: &mut Seat,
    ) -> Option<Task> {
        let mut polls = 0;
        let mut watched = None;
        while !state.stopping {
            let task = if state.busy < self.threads.cores as usize {
                state.take_ready().or_else(|| state.accept(|_| true))
            } else if state.is_stalled(&mut watched) {
                state.take_ready()
            } else {
                None
            };
            if task.is_some() {
                state.searching -= 1;
                state.busy += 1;
                self.recruit(state);
                return task;
            }
            if watched.is_some() && !state.ready.is_empty() && state.searching == 1 {
                state = wait(&self.standing_by, state, Some(STALL)).0;
            } else if polls < POLLS && state.busy + state.searching <= self.threads.cores as usize {
                polls += 1;
                state = self.pause(state);
            } else {
                state = self.sleep(state, seat);
                (polls, watched) = (0, None);
            }
        }
        None
    }

    /// Lets [`POLL_INTERVAL`] pass without the lock, or less if help is wanted.
    fn pause<'a>(&'a self, state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        if self.threads.cores == 1 || state.submitter_core == current_core() {
            // Spinning would only keep the submitter from running.
            return wait(&self.standing_by, state, Some(POLL_INTERVAL)).0;
        }
        drop(state);
        spin_until(POLL_INTERVAL, || self.inviting.load(Ordering::Relaxed));
        lock(&self.state)
    }

    fn sleep<'a>(
        &'a self,
        mut state: MutexGuard<'a, State>,
        seat: &mut Seat,
    ) -> MutexGuard<'a, State> {
        state.searching -= 1;
        let mut patience = Some(IDLE_BEFORE_TRIM);
        while state.wake_ups == 0 && !state.stopping {
            let timed_out;
            (state, timed_out) = wait(&self.sleeping, state, patience);
            if timed_out {
                drop(state);
                seat.trim();
                (state, patience) = (lock(&self.state), None);
            }
        }
        state.wake_ups = state.wake_ups.saturating_sub(1);
        state
    }
}

/// Also tells whether the time ran out.
fn wait<'a>(
    condition: &Condvar,
    state: MutexGuard<'a, State>,
    patience: Option<Duration>,
) -> (MutexGuard<'a, State>, bool) {
    let Some(patience) = patience else {
        let woken = condition.wait(state);
        return (woken.unwrap_or_else(PoisonError::into_inner), false);
    };
    let woken = condition.wait_timeout(state, patience);
    let (state, result) = woken.unwrap_or_else(PoisonError::into_inner);
    (state, result.timed_out())
}

impl State {
    fn take_ready(&mut self) -> Option<Task> {
        let stream = self.ready.pop_front()?;
        self.taken += 1;
        Some(Task::Drive(stream))
    }

    fn accept(&mut self, suits: impl Fn(&Arc<Stream>) -> bool) -> Option<Task> {
        let mut invitations = self.invitations.iter_mut();
        let open = invitations.find(|open| open.seats != 0 && suits(&open.stream))?;
        open.seats -= 1;
        open.taken += 1;
        Some(Task::Help(Arc::clone(&open.stream), open.job, open.taken))
    }

    /// Whether no queue has been taken for [`STALL`], given when `taken` was first seen as it is.
    fn is_stalled(&self, watched: &mut Option<(u64, Instant)>) -> bool {
        match *watched {
            Some((taken, since)) if taken == self.taken => since.elapsed() >= STALL,
            _ => {
                *watched = Some((self.taken, Instant::now()));
                false
            }
        }
    }
}

impl Task {
    /// Gives back a stream that has more to do, to go behind the others.
    fn run(self, seat: &mut Seat) -> Option<Arc<Stream>> {
        match self {
            Self::Drive(stream) => stream.drive_listed(seat).then_some(stream),
            Self::Help(stream, job, number) => {
                let _departure = JoinOnDrop(|| stream.helpers_departed.advance());
                job.run(seat, number);
                None
            }
        }
    }
}
