//! Which thread runs what.
//!
//! A queue is data, not a thread. Whoever claims it runs its commands in order: a worker of the
//! pool, or a thread that is waiting for those commands anyway. That *driver* invites idle
//! workers to share a large grid or copy, and borrows its device's crew for a cooperative grid.
//! A queue that must wait for an event or for the crew is parked, and holds no thread.

mod crew;
mod dispatch;
mod event;
mod failures;
mod pool;
mod queue;
mod sharing;
mod stream;
mod threads;

pub(crate) use crew::Crew;
pub use event::Event;
pub(crate) use event::{Mark, Timestamp};
pub(crate) use pool::Pool;
pub use queue::Queue;
