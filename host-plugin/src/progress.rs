//! A rising counter that threads and tasks wait on. Queues, events, cooperative turns and the grid
//! barrier are all built from it.

#[cfg(loom)]
use loom::sync::{Condvar, Mutex, MutexGuard, atomic};
#[cfg(not(loom))]
use std::sync::{Condvar, Mutex, MutexGuard, atomic};

use atomic::{AtomicU64, Ordering, fence};
use std::collections::BTreeMap;
use std::sync::PoisonError;
use std::task::Waker;
use std::time::{Duration, Instant};

type Tasks = BTreeMap<u64, Vec<Waker>>;

/// Raising it takes no lock and no system call unless someone waits for the new value.
///
/// A waiter writes `wanted` and then reads `value`; a raiser does the reverse. With a sequentially
/// consistent fence between each pair, at least one of them sees the other.
#[repr(C)] // The words that change come first, to share a cache line with what precedes them.
pub(crate) struct Progress {
    value: AtomicU64,
    /// No waiter's target is lower. Written only under the lock.
    wanted: AtomicU64,
    tasks: Mutex<Tasks>,
    sleepers: Condvar,
}

impl Default for Progress {
    fn default() -> Self {
        Self {
            value: AtomicU64::new(0),
            wanted: AtomicU64::new(u64::MAX),
            tasks: Mutex::default(),
            sleepers: Condvar::new(),
        }
    }
}

impl Progress {
    /// The count. What preceded each step up to it is visible to the caller.
    #[inline]
    pub(crate) fn get(&self) -> u64 {
        self.value.load(Ordering::Acquire)
    }

    #[inline]
    pub(crate) fn reached(&self, target: u64) -> bool {
        self.get() >= target
    }

    /// Adds one and wakes those who wait for that.
    #[inline]
    pub(crate) fn advance(&self) {
        self.advance_by(1);
    }

    #[inline]
    pub(crate) fn advance_by(&self, steps: u64) {
        let value = self.value.fetch_add(steps, Ordering::AcqRel) + steps;
        fence(Ordering::SeqCst);
        if self.wanted.load(Ordering::Relaxed) <= value {
            self.release(value);
        }
    }

    /// Wakes every sleeping thread; those with later targets announce them again.
    #[cold]
    fn release(&self, value: u64) {
        let mut tasks = self.lock();
        let later = tasks.split_off(&(value + 1));
        let due = std::mem::replace(&mut *tasks, later);
        let next = tasks.keys().next().copied().unwrap_or(u64::MAX);
        self.wanted.store(next, Ordering::Relaxed);
        drop(tasks);
        self.sleepers.notify_all();
        due.into_values().flatten().for_each(Waker::wake);
    }

    /// Announces `target`, and returns the lock if it has not been reached.
    fn announce<'a>(
        &self,
        tasks: MutexGuard<'a, Tasks>,
        target: u64,
    ) -> Option<MutexGuard<'a, Tasks>> {
        let wanted = self.wanted.load(Ordering::Relaxed).min(target);
        self.wanted.store(wanted, Ordering::Relaxed);
        fence(Ordering::SeqCst);
        (!self.reached(target)).then_some(tasks)
    }

    /// Sleeps until `target` is reached.
    pub(crate) fn sleep_until(&self, target: u64) {
        let mut held = self.lock();
        while let Some(tasks) = self.announce(held, target) {
            let woken = self.sleepers.wait(tasks);
            held = woken.unwrap_or_else(PoisonError::into_inner);
        }
    }

    /// Sleeps until `target` is reached or `patience` passes with no wake-up; tells which.
    pub(crate) fn sleep_at_most(&self, target: u64, patience: Duration) -> bool {
        let mut held = self.lock();
        while let Some(tasks) = self.announce(held, target) {
            let woken = self.sleepers.wait_timeout(tasks, patience);
            let (tasks, result) = woken.unwrap_or_else(PoisonError::into_inner);
            if result.timed_out() {
                return self.reached(target);
            }
            held = tasks;
        }
        true
    }

    /// Wakes `task` once `target` is reached, which may be now.
    pub(crate) fn wake_at(&self, target: u64, task: Waker) {
        match self.announce(self.lock(), target) {
            Some(mut tasks) => tasks.entry(target).or_default().push(task),
            None => task.wake(),
        }
    }

    fn lock(&self) -> MutexGuard<'_, Tasks> {
        self.tasks.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Polls `done` for about `budget`, and tells whether it came true.
///
/// It never yields: on a busy machine that gives away a whole time slice, whereas a thread that
/// sleeps runs soon after it is woken.
#[inline]
pub(crate) fn spin_until(budget: Duration, mut done: impl FnMut() -> bool) -> bool {
    const POLLS_PER_CLOCK_READ: u32 = 32;
    if budget.is_zero() {
        return done();
    }
    let mut start = None;
    loop {
        for _ in 0..POLLS_PER_CLOCK_READ {
            if done() {
                return true;
            }
            std::hint::spin_loop();
        }
        if start.get_or_insert_with(Instant::now).elapsed() >= budget {
            return false;
        }
    }
}

/// Runs `test` under every schedule with at most two preemptions, which keeps it quick.
#[cfg(all(test, loom))]
pub(crate) fn model(test: impl Fn() + Send + Sync + 'static) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(2);
    model.check(test);
}

#[cfg(all(test, loom))]
mod loom_tests {
    use super::*;
    use googletest::prelude::*;
    use loom::thread;
    use std::sync::Arc;
    use std::task::Wake;

    #[test]
    fn sleepers_with_different_targets_wake_and_see_the_work() {
        model(|| {
            let shared = Arc::new((Progress::default(), AtomicU64::new(0)));
            let sleepers = [1, 2].map(|target| {
                let shared = Arc::clone(&shared);
                thread::spawn(move || {
                    shared.0.sleep_until(target);
                    assert_that!(shared.1.load(Ordering::Relaxed), ge(target));
                })
            });
            for step in [1, 2] {
                shared.1.store(step, Ordering::Relaxed);
                shared.0.advance();
            }
            for sleeper in sleepers {
                sleeper.join().unwrap();
            }
        });
    }

    struct Wakes(AtomicU64);

    impl Wake for Wakes {
        fn wake(self: Arc<Self>) {
            self.0.fetch_add(1, Ordering::Relaxed);
        }
    }

    #[test]
    fn racing_raisers_wake_each_due_task_once() {
        model(|| {
            let progress = Arc::new(Progress::default());
            let raisers = [(); 2].map(|()| {
                let progress = Arc::clone(&progress);
                thread::spawn(move || progress.advance())
            });
            let tasks = [1, 2, 3].map(|target| {
                let task = Arc::new(Wakes(AtomicU64::new(0)));
                progress.wake_at(target, Arc::clone(&task).into());
                task
            });
            for raiser in raisers {
                raiser.join().unwrap();
            }
            let wakes = tasks.map(|task| task.0.load(Ordering::Relaxed));
            assert_that!(wakes, eq([1, 1, 0]));
        });
    }
}
