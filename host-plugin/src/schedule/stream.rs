//! The commands of one queue, and the hand-over of the right to run them.

use super::dispatch::dispatch;
use super::failures::Failures;
use super::{Crew, Pool};
use crate::command::{Batch, Command};
use crate::execute::{Payload, Seat};
use crate::lock;
use crate::progress::{Progress, spin_until};
use offload_plugin_sdk::Result;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::Wake;
use std::time::Duration;

/// How long a submitter waits on a full queue that completes nothing, before the queue grows. The
/// running kernel may be waiting for that very thread.
const PATIENCE_FOR_ROOM: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Default, PartialEq)]
enum Status {
    #[default]
    Empty,
    /// It has commands, and any thread may claim it.
    Ready,
    /// A driver has it, or it is parked.
    Claimed,
}

#[derive(Default)]
struct Inbox {
    batch: Batch,
    status: Status,
    /// Whether a worker will come. It stays so when a waiting thread does the work first, which
    /// spares the next submissions the pool's lock.
    listed: bool,
}

impl Inbox {
    /// Tells whether the caller must have it listed.
    fn make_ready(&mut self) -> bool {
        self.status = Status::Ready;
        !std::mem::replace(&mut self.listed, true)
    }
}

/// What only the driver uses.
#[derive(Default)]
struct Taken {
    batch: Batch,
    /// The first command's place in the line for the crew.
    turn: Option<u64>,
}

/// Keeps what the driver writes for each command off the submitter's cache lines.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct OwnLine<T>(T);

impl<T> std::ops::Deref for OwnLine<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// A queue's state, which its events keep alive. Commands are numbered from 1.
pub(super) struct Stream {
    pub(super) pool: Arc<Pool>,
    pub(super) crew: Arc<Crew>,
    inbox: OwnLine<Mutex<Inbox>>,
    /// Written under the inbox's lock.
    submitted: OwnLine<AtomicU64>,
    taken: OwnLine<Mutex<Taken>>,
    pub(super) completed: OwnLine<Progress>,
    pub(super) helpers_departed: Progress,
    pub(super) failures: Failures,
}

impl Stream {
    pub(super) fn new(pool: &Arc<Pool>, crew: &Arc<Crew>) -> Arc<Self> {
        Arc::new(Self {
            pool: Arc::clone(pool),
            crew: Arc::clone(crew),
            inbox: OwnLine::default(),
            submitted: OwnLine::default(),
            taken: OwnLine::default(),
            completed: OwnLine::default(),
            helpers_departed: Progress::default(),
            failures: Failures::default(),
        })
    }

    pub(super) fn submitted(&self) -> u64 {
        self.submitted.load(Ordering::Acquire)
    }

    #[inline]
    pub(super) fn submit(
        self: &Arc<Self>,
        encode: impl FnOnce(&mut Payload) -> Result<Command>,
    ) -> Result<()> {
        let mut inbox = lock(&self.inbox);
        inbox.batch.push(encode)?;
        let number = self.submitted() + 1;
        self.submitted.store(number, Ordering::Release);
        let waiting = inbox.batch.len();
        let must_list = inbox.status == Status::Empty && inbox.make_ready();
        drop(inbox);
        if must_list {
            self.pool.list(Arc::clone(self));
        }
        // Each doubling past the capacity is one more chance for the device to catch up.
        if waiting >= Batch::CAPACITY && waiting.is_power_of_two() {
            self.wait_for_room(number - waiting as u64 + 1);
        }
        Ok(())
    }

    /// Waits until the inbox has been taken, for as long as commands keep completing.
    #[cold]
    fn wait_for_room(&self, first_in_inbox: u64) {
        let mut seen = self.completed.get();
        while !self
            .completed
            .sleep_at_most(first_in_inbox, PATIENCE_FOR_ROOM)
        {
            if std::mem::replace(&mut seen, self.completed.get()) == seen {
                return;
            }
        }
    }

    /// Returns once `target` commands have completed, running them here if no one else does. It
    /// never runs a later one, which might wait for this thread.
    pub(super) fn wait(self: &Arc<Self>, target: u64) {
        if self.completed.reached(target) {
            return;
        }
        let threads = &self.pool.threads;
        let mut seat = Seat::new(&threads.runners);
        if self.drive(lock(&self.inbox), target, &mut seat) {
            self.pool.list(Arc::clone(self));
        }
        let reached = spin_until(threads.spin_budget(2), || {
            self.completed.reached(target) || {
                self.pool.help(self, target, &mut seat);
                false
            }
        });
        drop(seat);
        if !reached {
            self.completed.sleep_until(target);
        }
    }

    /// A worker's visit. Tells whether the stream must be listed again.
    pub(super) fn drive_listed(self: &Arc<Self>, seat: &mut Seat) -> bool {
        let mut inbox = lock(&self.inbox);
        inbox.listed = false;
        self.drive(inbox, self.submitted(), seat)
    }

    /// Claims the stream if it is ready, and runs it until `target` or until it must be parked.
    /// Tells whether the caller must have it listed.
    fn drive(self: &Arc<Self>, mut inbox: MutexGuard<Inbox>, target: u64, seat: &mut Seat) -> bool {
        if inbox.status != Status::Ready {
            return false;
        }
        inbox.status = Status::Claimed;
        drop(inbox);
        let mut taken = lock(&self.taken);
        for number in self.completed.get() + 1..=target {
            if taken.batch.is_empty() {
                std::mem::swap(&mut taken.batch, &mut lock(&self.inbox).batch);
            }
            let Taken { batch, turn } = &mut *taken;
            let Some((command, payload)) = batch.front() else {
                unreachable!("command {number} was submitted");
            };
            if let Some((progress, value)) = self.obstacle(command, turn) {
                progress.wake_at(value, Arc::clone(self).into());
                return false;
            }
            if let Err(error) = dispatch(self, command, payload, seat) {
                self.failures.add(number, error);
            }
            if turn.take().is_some() {
                self.crew.served.advance();
            }
            batch.pop();
            self.completed.advance();
        }
        drop(taken);
        let mut inbox = lock(&self.inbox);
        inbox.status = Status::Empty;
        !self.completed.reached(self.submitted()) && inbox.make_ready()
    }

    /// What `command` must wait for before it can run.
    fn obstacle<'a>(
        &'a self,
        command: &'a Command,
        turn: &mut Option<u64>,
    ) -> Option<(&'a Progress, u64)> {
        let (progress, value): (&Progress, u64) = match command {
            Command::Wait(mark) => (&mark.stream.completed, mark.number),
            Command::Launch(grid) if grid.needs_crew() => {
                let turn = turn.get_or_insert_with(|| self.crew.take_turn());
                (&self.crew.served, *turn)
            }
            _ => return None,
        };
        (!progress.reached(value)).then_some((progress, value))
    }

    /// Frees the buffers of a finished queue, whose events may live much longer.
    pub(super) fn close(&self) {
        lock(&self.inbox).batch = Batch::default();
        lock(&self.taken).batch = Batch::default();
    }
}

/// Ends a parking.
impl Wake for Stream {
    fn wake(self: Arc<Self>) {
        let must_list = lock(&self.inbox).make_ready();
        if must_list {
            self.pool.list(Arc::clone(&self));
        }
    }
}
