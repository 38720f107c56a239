//! How far each queue has come, and fences over that.
//!
//! Kernels' arguments are opaque, so any queued work may use any block or program. An object that
//! is released therefore waits for a fence: the present end of every busy queue.

use super::state::QueueState;
use crate::locks::Lock;
use crate::{Result, check_not_forked};
use smallvec::SmallVec;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

/// Submissions are numbered from 1; always `begun >= forwarded >= completed`, until the queue is
/// gone. Aligned so that two queues' counters never share a cache line.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Progress {
    /// The last submission that has started. It has one writer at a time, and is raised before
    /// the submission looks at any block.
    pub(super) begun: AtomicU64,
    /// Everything up to here is with the plugin, or done. Written under the queue's lock.
    pub(super) forwarded: AtomicU64,
    /// Everything up to here is known to be done. Release and acquire pass on its effects.
    completed: AtomicU64,
    queue: Weak<QueueState>,
    /// `None` for blocking calls, which may be on any device.
    device: Option<usize>,
}

impl Progress {
    pub(super) fn of(queue: Weak<QueueState>, device: usize) -> Self {
        Self {
            queue,
            device: Some(device),
            ..Self::default()
        }
    }

    #[inline]
    pub(super) fn begin(&self) -> u64 {
        let ticket = self.begun.load(Acquire) + 1;
        self.begun.store(ticket, Release);
        ticket
    }

    #[inline]
    pub(super) fn has_completed(&self, ticket: u64) -> bool {
        self.completed.load(Acquire) >= ticket
    }

    #[inline]
    pub(super) fn complete(&self, ticket: u64) {
        self.completed.fetch_max(ticket, AcqRel);
    }
}

/// Points in some queues. The default one has passed.
#[derive(Default)]
pub(crate) struct Fence(SmallVec<[(Arc<Progress>, u64); 2]>);

impl Fence {
    pub(super) fn add(&mut self, progress: &Arc<Progress>) {
        let ticket = progress.begun.load(Acquire);
        if !progress.has_completed(ticket) {
            self.0.push((progress.clone(), ticket));
        }
    }

    /// Answers without asking any plugin.
    pub(crate) fn is_known_passed(&self) -> bool {
        self.0
            .iter()
            .all(|(progress, ticket)| progress.has_completed(*ticket))
    }

    /// Asks plugins, but never waits.
    pub(crate) fn poll(&mut self) -> bool {
        while let Some((progress, ticket)) = self.0.last() {
            if !progress.has_completed(*ticket)
                && let Some(queue) = progress.queue.upgrade()
            {
                queue.look_for(*ticket);
            }
            if !progress.has_completed(*ticket) {
                return false;
            }
            self.0.pop();
        }
        true
    }

    /// Whether it passed within the limit. It uses up no queue's failure.
    pub(crate) fn wait(mut self, limit: Option<Duration>) -> bool {
        let start = Instant::now();
        while !self.poll() {
            if limit.is_some_and(|limit| start.elapsed() >= limit) {
                return false;
            }
            std::thread::sleep((start.elapsed() / 8).min(Duration::from_millis(10)));
        }
        true
    }
}

/// Knows every queue, and every blocking call under way.
#[derive(Default)]
pub(crate) struct Tracker {
    /// Flat, since every free walks it.
    all: Lock<Vec<Arc<Progress>>>,
    idle_activities: Lock<Vec<Arc<Progress>>>,
}

/// Makes fences wait for a blocking call.
pub(crate) struct Activity<'a> {
    tracker: &'a Tracker,
    progress: Arc<Progress>,
    ticket: u64,
}

impl Tracker {
    pub(super) fn add(&self, progress: &Arc<Progress>) {
        self.all.lock().push(progress.clone());
    }

    pub(super) fn remove(&self, progress: &Arc<Progress>) {
        progress.complete(u64::MAX);
        let mut all = self.all.lock();
        if let Some(index) = all.iter().rposition(|it| Arc::ptr_eq(it, progress)) {
            all.swap_remove(index);
        }
    }

    /// The present end of all work, or of one device's.
    pub(crate) fn fence(&self, device: Option<usize>) -> Fence {
        let mut fence = Fence::default();
        for progress in self.all.lock().iter() {
            if device
                .zip(progress.device)
                .is_none_or(|(wanted, its)| wanted == its)
            {
                fence.add(progress);
            }
        }
        fence
    }

    pub(crate) fn queues_of(&self, device: usize) -> Vec<Arc<QueueState>> {
        let all = self.all.lock();
        let its = all
            .iter()
            .filter(|progress| progress.device == Some(device));
        its.filter_map(|progress| progress.queue.upgrade())
            .collect()
    }

    pub(crate) fn begin_blocking(&self) -> Result<Activity<'_>> {
        check_not_forked()?;
        let idle = self.idle_activities.lock().pop();
        let progress = idle.unwrap_or_else(|| {
            let progress = Arc::default();
            self.add(&progress);
            progress
        });
        let ticket = progress.begin();
        Ok(Activity {
            tracker: self,
            progress,
            ticket,
        })
    }
}

impl Drop for Activity<'_> {
    fn drop(&mut self) {
        self.progress.complete(self.ticket);
        self.tracker
            .idle_activities
            .lock()
            .push(self.progress.clone());
    }
}
