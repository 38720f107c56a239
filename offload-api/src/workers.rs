//! The core's own threads, which run backlogs and the reaper.
//!
//! A job may block for as long as a host function does, so the pool grows whenever no thread is
//! free. A program that never needs one starts none.

use crate::error::{error, panic_message};
use crate::locks::{Lock, Signal};
use crate::{Result, process};
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::JoinHandle;

/// Most jobs that run at once; further ones wait their turn.
const MAX_THREADS: usize = 256;
/// Host functions are users' C code, which expects the usual stack.
const STACK_SIZE: usize = 8 << 20;

type Job = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub(crate) struct Workers(Arc<Pool>);

#[derive(Default)]
struct Pool {
    state: Lock<State>,
    changed: Signal,
}

#[derive(Default)]
struct State {
    jobs: VecDeque<Job>,
    threads: Vec<JoinHandle<()>>,
    idle: usize,
    stopping: bool,
}

impl Workers {
    /// Fails only if there is no thread and none can be started.
    pub(crate) fn run(&self, job: impl FnOnce() + Send + 'static) -> Result<()> {
        let mut state = self.0.state.lock();
        if state.idle <= state.jobs.len() && state.threads.len() < MAX_THREADS {
            let pool = self.0.clone();
            let builder = std::thread::Builder::new().name("offload-core".into());
            match builder.stack_size(STACK_SIZE).spawn(move || pool.serve()) {
                Ok(thread) => state.threads.push(thread),
                Err(cause) if state.threads.is_empty() => {
                    return Err(error!(OutOfResources, "cannot start a thread: {cause}"));
                }
                Err(cause) => log::warn!("cannot start another thread: {cause}"),
            }
        }
        state.jobs.push_back(Box::new(job));
        drop(state);
        self.0.changed.wake_one();
        Ok(())
    }

    /// Finishes the jobs, also those that they add, and ends the threads.
    pub(crate) fn stop(&self) {
        self.0.state.lock().stopping = true;
        self.0.changed.wake_all();
        loop {
            let Some(thread) = self.0.state.lock().threads.pop() else {
                return;
            };
            _ = thread.join();
        }
    }
}

impl Pool {
    fn serve(&self) {
        process::become_worker();
        while let Some(job) = self.next_job() {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(job)) {
                log::error!("a worker panicked: {}", panic_message(&*panic));
            }
        }
    }

    fn next_job(&self) -> Option<Job> {
        let mut state = self.state.lock();
        state.idle += 1;
        let ready = |state: &mut State| state.stopping || !state.jobs.is_empty();
        let mut state = self.changed.wait_until(state, None, ready);
        state.idle -= 1;
        state.jobs.pop_front()
    }
}
