//! The core's side of a queue: submitting to it, and waiting for it.
//!
//! Work normally goes straight to the plugin. Once something needs the host (a host function, a
//! staged copy, another plugin's event), it and all that follows collect in a backlog, which a
//! worker feeds to the plugin in order. So a device never waits for the host: a blocked queue
//! cannot hold up a shared hardware queue, or a driver call that waits for the whole device.

use super::command::Command;
use super::event::EventState;
use super::progress::{Fence, Progress};
use super::spans::Spans;
use crate::device::DeviceState;
use crate::error::ensure;
use crate::locks::{Lock, Signal};
use crate::plugin::{NativeEvent, NativeQueue, Target};
use crate::{Error, Result, check_not_forked, in_host_function, process};
use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, MutexGuard};
use std::time::Duration;

/// Each time a backlog grows by this many commands, the submitter gives the worker a moment to
/// catch up. It cannot wait for good: the queue may be blocked on the submitter.
const THROTTLE_STEP: usize = 8192;
const THROTTLE_PAUSE: Duration = Duration::from_millis(50);

#[repr(align(128))]
pub(crate) struct QueueState {
    /// Serializes submissions. The plugin's submitting slots are called under it, or by the
    /// worker while `Backlog::active` keeps everyone else from calling them.
    pub(super) backlog: Lock<Backlog>,
    pub(super) advanced: Signal,
    pub(super) progress: Arc<Progress>,
    /// Whether `Backlog::failure` is set; raised before `forwarded` passes the failed command.
    pub(super) has_failure: AtomicBool,
    /// Whether the user has the driver's handle, and may queue work that the core cannot see.
    pub(super) is_exported: AtomicBool,
    /// A ticket up to which a sync has found all work done and no failure left. Release and
    /// acquire pass on that work's effects; an older value is merely less useful.
    settled: AtomicU64,
    /// An event, and the ticket that it follows, which shows progress on a queue that is never
    /// idle.
    marker: Lock<Option<(NativeEvent, u64)>>,
    pub(super) spans: Option<Spans>,
    pub(super) native: Option<NativeQueue>,
    pub(crate) device: Arc<DeviceState>,
}

#[derive(Default)]
pub(super) struct Backlog {
    pub(super) commands: VecDeque<(u64, Command)>,
    /// Whether a worker has the queue, or will be given it when an event is recorded.
    pub(super) active: bool,
    /// Threads waiting on `QueueState::advanced`.
    pub(super) waiters: usize,
    /// The first failure of a backlogged command that no sync has reported.
    pub(super) failure: Option<Error>,
}

/// The right to append to a queue.
pub(crate) struct Submission<'a> {
    pub(crate) queue: &'a Arc<QueueState>,
    backlog: MutexGuard<'a, Backlog>,
    ticket: u64,
}

impl QueueState {
    pub(super) fn new(device: &Arc<DeviceState>) -> Result<Arc<Self>> {
        check_not_forked()?;
        let native = device.driver.create_queue(device.ordinal)?;
        let queue = Arc::new_cyclic(|queue| Self {
            backlog: Lock::default(),
            advanced: Signal::default(),
            progress: Arc::new(Progress::of(queue.clone(), device.id)),
            has_failure: AtomicBool::new(false),
            is_exported: AtomicBool::new(false),
            settled: AtomicU64::new(0),
            marker: Lock::default(),
            spans: Spans::if_enabled(device, native.as_ref()),
            native,
            device: device.clone(),
        });
        device.services.tracker.add(&queue.progress);
        Ok(queue)
    }

    #[inline]
    pub(crate) fn target(&self) -> Target<'_> {
        self.device.target(self.native.as_ref())
    }

    #[inline(always)]
    pub(crate) fn submit(self: &Arc<Self>) -> Result<Submission<'_>> {
        check_not_forked()?;
        let mut backlog = self.backlog.lock();
        if backlog.active {
            backlog = self.throttle(backlog);
        }
        Ok(Submission {
            queue: self,
            backlog,
            ticket: self.progress.begin(),
        })
    }

    #[cold]
    fn throttle<'a>(&self, backlog: MutexGuard<'a, Backlog>) -> MutexGuard<'a, Backlog> {
        let length = backlog.commands.len();
        if length == 0 || !length.is_multiple_of(THROTTLE_STEP) || process::is_worker() {
            return backlog;
        }
        self.wait(backlog, Some(THROTTLE_PAUSE), |backlog| {
            backlog.commands.len() < THROTTLE_STEP / 2
        })
    }

    fn wait<'a>(
        &self,
        mut backlog: MutexGuard<'a, Backlog>,
        limit: Option<Duration>,
        ready: impl FnMut(&mut Backlog) -> bool,
    ) -> MutexGuard<'a, Backlog> {
        backlog.waiters += 1;
        let mut backlog = self.advanced.wait_until(backlog, limit, ready);
        backlog.waiters -= 1;
        backlog
    }

    /// Waits until all that has been submitted is with the plugin, and gives the last ticket.
    #[inline]
    pub(super) fn flush(&self) -> Result<u64> {
        check_not_forked()?;
        let ticket = self.progress.begun.load(Acquire);
        let is_forwarded = || self.progress.forwarded.load(Acquire) >= ticket;
        if !is_forwarded() {
            let backlog = self.backlog.lock();
            ensure!(
                is_forwarded() || !in_host_function(),
                InvalidQueue,
                "a host function cannot wait for a queue that the host is holding back, as that \
                 queue may be waiting for it"
            );
            drop(self.wait(backlog, None, |_| is_forwarded()));
        }
        Ok(ticket)
    }

    #[inline]
    pub(crate) fn sync(&self) -> Result<()> {
        self.finish(self.flush()?)
    }

    /// Waits for the plugin, which has all work up to `ticket`.
    #[inline]
    fn finish(&self, ticket: u64) -> Result<()> {
        let finished = self.native.as_ref().map_or(Ok(()), NativeQueue::sync);
        self.progress.complete(ticket);
        if let Some(spans) = &self.spans {
            spans.write_finished();
        }
        if self.has_failure.load(Relaxed) {
            let mut backlog = self.backlog.lock();
            self.has_failure.store(false, Relaxed);
            return finished.and(backlog.failure.take().map_or(Ok(()), Err));
        }
        finished.inspect(|()| self.settled.store(ticket, Release))
    }

    pub(super) fn note_failure(&self, backlog: &mut Backlog, error: Error) {
        backlog.failure.get_or_insert(error);
        self.has_failure.store(true, Relaxed);
    }

    /// Syncs several queues. One call reports one failure, so the others stay with their queues.
    pub(crate) fn sync_all(queues: &[Arc<Self>]) -> Result<()> {
        let mut first = Ok(());
        for queue in queues {
            // A refusal to wait is no failure of the queue's work.
            match queue.flush().map(|ticket| queue.finish(ticket)) {
                Ok(Err(error)) if first.is_err() => {
                    queue.note_failure(&mut queue.backlog.lock(), error);
                }
                outcome => first = first.and(outcome.and_then(|finished| finished)),
            }
        }
        first
    }

    pub(super) fn is_done(&self) -> Result<bool> {
        check_not_forked()?;
        let ticket = self.progress.begun.load(Acquire);
        // The plugin may still be running a marker, which is not the user's work.
        if self.progress.has_completed(ticket) && !self.is_exported.load(Relaxed) {
            return Ok(true);
        }
        if self.progress.forwarded.load(Acquire) < ticket {
            return Ok(false);
        }
        let done = self.native.as_ref().map_or(Ok(true), NativeQueue::is_done);
        if !matches!(done, Ok(false)) {
            self.progress.complete(ticket);
        }
        done
    }

    /// Tries to learn, now or by a later call, that `ticket` has completed.
    pub(super) fn look_for(&self, ticket: u64) {
        let forwarded = self.progress.forwarded.load(Acquire);
        if forwarded < ticket {
            return;
        }
        // A plugin's query fails only for work that can never run.
        let is_pending = |done: Result<bool>| matches!(done, Ok(false));
        let Some(native) = self
            .native
            .as_ref()
            .filter(|native| is_pending(native.is_done()))
        else {
            return self.progress.complete(forwarded);
        };
        let Some(mut marker) = self.marker.try_lock() else {
            return;
        };
        if let Some((_, covered)) = marker.take_if(|(event, _)| !is_pending(event.is_done())) {
            self.progress.complete(covered);
        }
        if marker.is_none()
            && !self.progress.has_completed(ticket)
            && let Some(_submitting) = self.backlog.try_lock().filter(|backlog| !backlog.active)
        {
            let covered = self.progress.forwarded.load(Acquire);
            *marker = native.record(false).ok().map(|event| (event, covered));
        }
    }
}

impl Drop for QueueState {
    fn drop(&mut self) {
        // The user's work is done by now; this waits for at most a marker.
        if let Some(Err(error)) = self.native.as_ref().map(NativeQueue::sync) {
            log::warn!(
                "a queue of {} was destroyed with a failure: {error}",
                self.device
            );
        }
        if let Some(spans) = &self.spans {
            spans.write_finished();
        }
        self.device.services.tracker.remove(&self.progress);
    }
}

impl Submission<'_> {
    /// Whether work goes straight to the plugin.
    #[inline]
    pub(crate) fn is_direct(&self) -> bool {
        !self.backlog.active && self.queue.native.is_some()
    }

    pub(crate) fn push(&mut self, mut command: Command) -> Result<()> {
        if self.is_direct() {
            match self.queue.forward(command, self.backlog.failure.as_ref())? {
                Some(returned) => command = returned,
                None => return Ok(()),
            }
        }
        self.hold(command)
    }

    /// Appends to the backlog, starting one if there is none.
    pub(crate) fn hold(&mut self, command: Command) -> Result<()> {
        if !self.backlog.active {
            self.queue.start_worker()?;
            self.backlog.active = true;
        }
        self.backlog.commands.push_back((self.ticket, command));
        Ok(())
    }

    /// Makes a fence wait for all of this submission.
    pub(crate) fn add_to(&self, fence: &mut Fence) {
        fence.add(&self.queue.progress);
    }

    /// As [`record`](Self::record), for a submission of nothing else. On a queue that has had no
    /// work since a sync the event is complete already, which saves the driver's microseconds.
    pub(super) fn record_alone(mut self, timed: bool) -> Result<Arc<EventState>> {
        let queue = self.queue;
        let is_settled = queue.settled.load(Acquire) == self.ticket - 1;
        if timed || !is_settled || !self.is_direct() || queue.is_exported.load(Relaxed) {
            return self.record(timed);
        }
        queue.progress.complete(self.ticket);
        queue.settled.store(self.ticket, Release);
        Ok(Arc::new(EventState::complete(queue)))
    }

    pub(crate) fn record(&mut self, timed: bool) -> Result<Arc<EventState>> {
        // More may follow under this ticket, so the event vouches only for the one before.
        let mut event = EventState::new(self.queue, self.ticket - 1, timed);
        if let Some(native) = self.queue.native.as_ref().filter(|_| self.is_direct()) {
            event.record_unshared(native, self.backlog.failure.as_ref())?;
            return Ok(Arc::new(event));
        }
        let event = Arc::new(event);
        self.hold(Command::Record(event.clone()))?;
        Ok(event)
    }
}

impl Drop for Submission<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if !self.backlog.active {
            self.queue.progress.forwarded.store(self.ticket, Release);
        }
    }
}
