//! Sharing one command's work among threads.

use crate::execute::Seat;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

/// Work that borrows from its driver's stack and runs on other threads. Its second parameter
/// numbers those threads from 1.
#[derive(Clone, Copy)]
pub(super) struct Job(&'static (dyn Fn(&mut Seat, u64) + Sync));

impl Job {
    /// # Safety
    /// Every call of [`run`](Self::run) on the result ends before `work`'s lifetime does.
    pub(super) unsafe fn new<'a>(work: &'a (dyn Fn(&mut Seat, u64) + Sync + 'a)) -> Self {
        type Work<'a> = &'a (dyn Fn(&mut Seat, u64) + Sync + 'a);
        // SAFETY: only the lifetime changes, and the caller answers for it.
        Self(unsafe { std::mem::transmute::<Work<'a>, Work<'static>>(work) })
    }

    pub(super) fn run(self, seat: &mut Seat, number: u64) {
        (self.0)(seat, number);
    }
}

/// Waits for a job's threads when dropped, so also if the driver panics.
pub(super) struct JoinOnDrop<F: FnMut()>(pub(super) F);

impl<F: FnMut()> Drop for JoinOnDrop<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

/// Deals out a range in pieces that shrink toward its end: few and long ones for the prefetcher,
/// then short ones, so that all threads finish together.
pub(super) struct Dealer {
    /// Relaxed: it only divides the range, and joining the threads orders their work.
    next: AtomicU64,
    end: u64,
    threads: u64,
}

impl Dealer {
    pub(super) fn new(range: Range<u64>, threads: u64) -> Self {
        Self {
            next: AtomicU64::new(range.start),
            end: range.end,
            threads,
        }
    }

    pub(super) fn deal(&self) -> Option<Range<u64>> {
        let after = |start: u64| start + (self.end - start).div_ceil(4 * self.threads);
        let take = |start| (start < self.end).then(|| after(start));
        let order = Ordering::Relaxed;
        let start = self.next.fetch_update(order, order, take).ok()?;
        Some(start..after(start))
    }
}
