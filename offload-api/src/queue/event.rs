//! Events: points in a queue that can be waited for and timed.

use super::progress::Progress;
use super::state::QueueState;
use crate::device::DeviceState;
use crate::error::ensure;
use crate::locks::Lock;
use crate::plugin::{NativeEvent, NativeQueue};
use crate::{Error, Result, Runtime, check_not_forked, in_host_function};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// A point in a queue. It stays usable after the queue is dropped.
#[derive(Clone)]
pub struct Event {
    pub(super) state: Arc<EventState>,
    pub(super) runtime: Runtime,
}

pub(crate) struct EventState {
    /// Set when the event leaves its queue's backlog, or at once if there is none.
    mark: OnceLock<Mark>,
    /// Queues that rest until then. They are added, and taken after `mark` is set, under the lock.
    resting: Lock<Vec<Arc<QueueState>>>,
    progress: Arc<Progress>,
    /// The queue's last ticket that is done once the event is.
    follows: u64,
    is_timed: bool,
    device: Arc<DeviceState>,
}

struct Mark {
    point: Point,
    /// A failure in the backlog before the event.
    failure: Option<Error>,
}

enum Point {
    Native(NativeEvent),
    /// The plugin has no queues, so all earlier work was done at this time.
    Reached(Instant),
    /// All earlier work was known to be done, so the plugin was not asked.
    Idle,
    /// The plugin failed to record it, so the queue was waited for instead.
    Lost,
}

impl EventState {
    pub(super) fn new(queue: &QueueState, follows: u64, is_timed: bool) -> Self {
        Self {
            mark: OnceLock::new(),
            resting: Lock::default(),
            progress: queue.progress.clone(),
            follows,
            is_timed,
            device: queue.device.clone(),
        }
    }

    /// An untimed event with no work before it.
    pub(super) fn complete(queue: &QueueState) -> Self {
        let (point, failure) = (Point::Idle, None);
        Self {
            mark: Mark { point, failure }.into(),
            ..Self::new(queue, 0, false)
        }
    }

    /// For the queue's worker, since it may wait for the queue.
    pub(super) fn record(
        &self,
        queue: Option<&NativeQueue>,
        failure: Option<&Error>,
    ) -> Result<()> {
        let (point, result) = match queue.map(|queue| (queue, queue.record(self.is_timed))) {
            Some((_, Ok(native))) => (Point::Native(native), Ok(())),
            Some((queue, Err(error))) => (Point::Lost, queue.sync().and(Err(error))),
            None => (Point::Reached(Instant::now()), Ok(())),
        };
        let failure = failure.or(result.as_ref().err()).cloned();
        self.mark.get_or_init(|| Mark { point, failure });
        for queue in self.resting.take() {
            // A queue rests only after a worker has run, and then the pool cannot refuse.
            _ = queue.start_worker();
        }
        result
    }

    /// As [`record`](Self::record), without the atomic operations that waiters need.
    #[inline]
    pub(super) fn record_unshared(
        &mut self,
        queue: &NativeQueue,
        failure: Option<&Error>,
    ) -> Result<()> {
        let (point, failure) = (
            Point::Native(queue.record(self.is_timed)?),
            failure.cloned(),
        );
        self.mark = Mark { point, failure }.into();
        Ok(())
    }

    /// False if it is recorded already. Otherwise `queue` gets a worker when it is.
    pub(super) fn wake_when_recorded(&self, queue: &Arc<QueueState>) -> bool {
        let mut resting = self.resting.lock();
        let must_rest = self.mark.get().is_none();
        if must_rest {
            resting.push(queue.clone());
        }
        must_rest
    }

    /// Makes a plugin's queue wait for it. False if the host has to wait instead.
    pub(super) fn hold_back(&self, queue: Option<&NativeQueue>) -> Result<bool> {
        match self.mark.get().map(|mark| &mark.point) {
            None => Ok(false),
            Some(Point::Native(event)) => {
                let accepted = queue.map_or(Ok(false), |queue| queue.wait(event))?;
                Ok(accepted || !matches!(event.is_done(), Ok(false)))
            }
            Some(Point::Reached(_) | Point::Idle | Point::Lost) => Ok(true),
        }
    }

    pub(crate) fn sync(&self) -> Result<()> {
        check_not_forked()?;
        ensure!(
            self.mark.get().is_some() || !in_host_function(),
            InvalidEvent,
            "a host function cannot wait for an event that the host is holding back, as that \
             event may be waiting for it"
        );
        let mark = self.mark.wait();
        let finished = match &mark.point {
            Point::Native(event) => event.sync(),
            _ => Ok(()),
        };
        self.progress.complete(self.follows);
        finished.and(mark.failure.clone().map_or(Ok(()), Err))
    }

    /// Whether the plugin failed to record it, as it does once its device is lost.
    pub(crate) fn is_lost(&self) -> bool {
        let mark = self.mark.get();
        mark.is_some_and(|mark| matches!(mark.point, Point::Lost))
    }

    /// Fails only if the work before it can never run.
    pub(crate) fn is_done(&self) -> Result<bool> {
        check_not_forked()?;
        let Some(mark) = self.mark.get() else {
            return Ok(false);
        };
        let done = match &mark.point {
            Point::Native(event) => event.is_done()?,
            _ => true,
        };
        if done {
            self.progress.complete(self.follows);
        }
        Ok(done)
    }
}

impl Event {
    /// Blocks until the work before it is done, and fails if that work did.
    pub fn sync(&self) -> Result<()> {
        self.state.sync()
    }

    /// Whether the work before it is done. Never blocks.
    pub fn is_complete(&self) -> Result<bool> {
        self.state.is_done()
    }

    /// The time from `start` to this event, or zero if this one came first.
    ///
    /// Both must be [timed](crate::Queue::record_timed_event), of one device, and complete.
    pub fn elapsed_since(&self, start: &Self) -> Result<Duration> {
        Ok(Duration::from_nanos(
            self.nanoseconds_since(start)?.try_into().unwrap_or(0),
        ))
    }

    /// As [`elapsed_since`](Self::elapsed_since), but negative if this one came first.
    pub fn nanoseconds_since(&self, start: &Self) -> Result<i64> {
        let ends = [("start", &start.state), ("end", &self.state)];
        for (which, event) in ends {
            ensure!(
                event.is_timed,
                InvalidArgument,
                "the {which} event was created without profiling"
            );
        }
        let (from, to) = (&start.state.device, &self.state.device);
        ensure!(
            from.id == to.id,
            InvalidDevice,
            "the start event is on {from}, the end event on {to}"
        );
        for (which, event) in ends {
            ensure!(
                event.is_done()?,
                InvalidEvent,
                "the {which} event is not complete; sync it first"
            );
        }
        match ends.map(|(_, event)| &event.mark.wait().point) {
            [Point::Native(start), Point::Native(end)] => end.nanoseconds_since(start),
            [&Point::Reached(start), &Point::Reached(end)] => {
                Ok((end - start).as_nanos() as i64 - (start - end).as_nanos() as i64)
            }
            _ => Err(crate::error::error!(
                InvalidEvent,
                "the plugin failed to record an event"
            )),
        }
    }
}

impl std::fmt::Debug for Event {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Event on {}", self.state.device)
    }
}
