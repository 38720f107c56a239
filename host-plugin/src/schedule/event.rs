//! Events. One without a time is only a position in its stream, and costs no command.

use super::Queue;
use super::stream::Stream;
use crate::command::Command;
use offload_plugin_sdk::{Error, ErrorCode, Result};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

pub(crate) type Timestamp = OnceLock<Instant>;

/// The point at which a stream has completed `number` commands.
#[derive(Clone)]
pub(crate) struct Mark {
    pub(super) stream: Arc<Stream>,
    pub(super) number: u64,
}

impl Mark {
    pub(crate) fn is_reached(&self) -> bool {
        self.stream.completed.reached(self.number)
    }
}

/// A point in a queue.
pub struct Event {
    pub(crate) mark: Mark,
    /// Failures up to this command had been reported before the event, and are not its own.
    reported: u64,
    time: Option<Arc<Timestamp>>,
}

impl Event {
    pub(crate) fn record(queue: &Queue, timed: bool) -> Result<Self> {
        let time = timed.then(Arc::<Timestamp>::default);
        match &time {
            Some(time) if queue.is_done() => _ = time.set(Instant::now()),
            Some(time) => queue.submit(|_| Ok(Command::Stamp(Arc::clone(time))))?,
            None => {}
        }
        let stream = Arc::clone(&queue.0);
        Ok(Self {
            reported: stream.failures.reported(),
            mark: Mark {
                number: stream.submitted(),
                stream,
            },
            time,
        })
    }

    pub(crate) fn sync(&self) -> Result<()> {
        let Mark { stream, number } = &self.mark;
        stream.wait(*number);
        stream.failures.find(self.reported, *number)
    }

    pub(crate) fn nanoseconds_since(&self, start: &Self) -> Result<i64> {
        let time = |event: &Self| {
            let time = event.time.as_ref().and_then(|time| time.get().copied());
            time.ok_or_else(|| Error::new(ErrorCode::InvalidValue, "the event has no time"))
        };
        let (start, end) = (time(start)?, time(self)?);
        // One of the two saturates at zero.
        Ok((end - start).as_nanos() as i64 - (start - end).as_nanos() as i64)
    }
}
