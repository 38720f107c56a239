//! Releases objects once the work that may use them has finished.
//!
//! Plugins offer no completion callback, so a worker polls, and only while something is waiting.

use crate::locks::{Lock, Signal};
use crate::queue::Fence;
use crate::workers::Workers;
use std::sync::Arc;
use std::time::{Duration, Instant};

const SHORTEST_PAUSE: Duration = Duration::from_micros(100);
const LONGEST_PAUSE: Duration = Duration::from_millis(10);
/// With more releases than this pending, [`Reaper::catch_up`] gives them a moment.
const MAX_PENDING: usize = 1024;
const CATCH_UP_PAUSE: Duration = Duration::from_millis(20);

/// Returns true once it has done its release; it is then dropped.
type Watch = Box<dyn FnMut() -> bool + Send>;

#[derive(Default)]
pub(crate) struct Reaper(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Lock<State>,
    hurry: Signal,
    progressed: Signal,
}

#[derive(Default)]
struct State {
    fresh: Vec<Watch>,
    /// Watches in `fresh` or in the worker's hands.
    pending: usize,
    /// Pending watches that `catch_up` waited for in vain, and no longer counts.
    stuck: usize,
    running: bool,
    hurried: bool,
}

impl Reaper {
    /// Runs `release` once the fence has passed: at once if it already has.
    pub(crate) fn after(
        &self,
        workers: &Workers,
        mut fence: Fence,
        release: impl FnOnce() + Send + 'static,
    ) {
        if fence.poll() {
            return release();
        }
        let mut release = Some(release);
        self.watch(workers, move || {
            fence.poll() && release.take().map(|release| release()).is_some()
        });
    }

    /// Calls `watch` on a worker from time to time, until it returns true.
    pub(crate) fn watch(&self, workers: &Workers, watch: impl FnMut() -> bool + Send + 'static) {
        let mut state = self.0.state.lock();
        state.fresh.push(Box::new(watch));
        state.pending += 1;
        if !state.running {
            let shared = self.0.clone();
            // Without a thread the watch stays here, for the next try or for `wait_until`.
            state.running = workers.run(move || shared.serve()).is_ok();
        }
    }

    /// Bounds the memory of a program that drops busy objects faster than their work finishes.
    /// That work may be waiting for the caller, so each vain wait doubles what is tolerated.
    pub(crate) fn catch_up(&self) {
        let limit = MAX_PENDING + self.0.state.lock().stuck;
        self.wait_until(Some(CATCH_UP_PAUSE), |pending| pending <= limit);
        let mut state = self.0.state.lock();
        if state.pending > limit {
            state.stuck = 2 * limit - MAX_PENDING;
        }
    }

    /// Has the pending releases looked at now, for a caller that waits for one.
    pub(crate) fn hurry(&self) {
        self.0.state.lock().hurried = true;
        self.0.hurry.wake_one();
    }

    /// Waits until `done`, given the number of pending releases, holds or the time is up.
    pub(crate) fn wait_until(&self, limit: Option<Duration>, done: impl Fn(usize) -> bool) {
        let mut state = self.0.state.lock();
        if done(state.pending) {
            return;
        }
        if !state.running && limit.is_none() {
            state.running = true;
            drop(state);
            return self.0.serve();
        }
        state.hurried = true;
        self.0.hurry.wake_one();
        drop(
            self.0
                .progressed
                .wait_until(state, limit, |state| done(state.pending)),
        );
    }
}

impl Shared {
    fn serve(&self) {
        let mut watches = Vec::new();
        let mut pause = SHORTEST_PAUSE;
        loop {
            watches.append(&mut self.state.lock().fresh);
            let (before, start) = (watches.len(), Instant::now());
            watches.retain_mut(|watch| !watch());
            let released = before - watches.len();

            let mut state = self.state.lock();
            state.pending -= released;
            if released > 0 {
                state.stuck = state.stuck.min(state.pending);
                self.progressed.wake_all();
            }
            if state.pending == 0 {
                state.running = false;
                return;
            }
            pause = if released > 0 || std::mem::take(&mut state.hurried) {
                SHORTEST_PAUSE
            } else {
                // Polling a long list in vain must not take much of a core.
                LONGEST_PAUSE.min(pause * 2).max(start.elapsed() * 8)
            };
            drop(
                self.hurry
                    .wait_until(state, Some(pause), |state| state.hurried),
            );
        }
    }
}
