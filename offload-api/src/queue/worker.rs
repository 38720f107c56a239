//! Works off a queue's backlog.

use super::command::{Command, Step};
use super::state::QueueState;
use crate::error::{error, panic_message};
use crate::{Error, Result, process};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

/// The capacity that an emptied backlog keeps.
const KEPT_CAPACITY: usize = 64;

impl QueueState {
    pub(super) fn start_worker(self: &Arc<Self>) -> Result<()> {
        let queue = self.clone();
        self.device.services.workers.run(move || queue.work_off())
    }

    fn work_off(self: Arc<Self>) {
        let mut outcome = Ok(());
        while let Some((ticket, command, failure)) = self.next_command(outcome) {
            outcome = catch_unwind(AssertUnwindSafe(|| self.execute(ticket, command, failure)))
                .unwrap_or_else(|panic| {
                    Err(error!(
                        Unknown,
                        "queued work panicked: {}",
                        panic_message(&*panic)
                    ))
                });
        }
    }

    /// Notes how the last command went, and takes the next unless the queue has to rest.
    fn next_command(
        self: &Arc<Self>,
        outcome: Result<()>,
    ) -> Option<(u64, Command, Option<Error>)> {
        let mut backlog = self.backlog.lock();
        if let Err(error) = outcome {
            self.note_failure(&mut backlog, error);
        }
        let next = backlog.commands.front();
        let forwarded = next.map_or(self.progress.begun.load(Acquire), |(ticket, _)| ticket - 1);
        self.progress.forwarded.store(forwarded, Release);
        if backlog.waiters > 0 {
            self.advanced.wake_all();
        }
        match next {
            // Resting keeps the pool's threads for the queue that will record the event.
            Some((_, Command::Wait(event))) if event.wake_when_recorded(self) => None,
            Some(_) => {
                let (ticket, command) = backlog.commands.pop_front()?;
                Some((ticket, command, backlog.failure.clone()))
            }
            None => {
                backlog.active = false;
                backlog.commands.shrink_to(KEPT_CAPACITY);
                None
            }
        }
    }

    fn execute(&self, ticket: u64, command: Command, failure: Option<Error>) -> Result<()> {
        if let Command::Wait(event) = &command {
            // The caller was told that later work waits, so it does even if the plugin fails.
            let accepted = event.hold_back(self.native.as_ref());
            if !matches!(accepted, Ok(true)) {
                // As in a plugin's own wait, the event's failure is for its own queue to report.
                _ = event.sync();
            }
            return accepted.map(drop);
        }
        match self.forward(command, failure.as_ref())? {
            Some(Command::Step(step)) => self.on_host(
                ticket,
                || step.label(),
                || match &step {
                    Step::Copy(copy) => copy.run(),
                    Step::Fill(fill) => fill.run(),
                    Step::Launch(_) => Ok(()),
                },
            )?,
            Some(Command::Call(function)) => self.on_host(
                ticket,
                || "host function".into(),
                || {
                    let call = || catch_unwind(AssertUnwindSafe(function));
                    process::as_host_function(call).map_err(|panic| {
                        error!(
                            Unknown,
                            "a host function panicked: {}",
                            panic_message(&*panic)
                        )
                    })
                },
            )?,
            _ => {}
        }
        Ok(())
    }

    /// Runs `task` once the plugin's part of the queue has finished or failed.
    fn on_host(
        &self,
        ticket: u64,
        label: impl FnOnce() -> String,
        task: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let earlier = self
            .native
            .as_ref()
            .map_or(Ok(()), |native| match native.record(false) {
                // An event leaves a failure with the plugin, where the user's sync will find it.
                Ok(event) => event.sync().or(Ok(())),
                Err(_) => native.sync(),
            });
        self.progress.complete(ticket - 1);
        earlier.and(match &self.spans {
            None => task(),
            Some(spans) => spans
                .around(None, label(), || task().map(|()| true))
                .map(drop),
        })
    }
}
