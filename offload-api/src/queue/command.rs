//! Owned units of work, and handing them to a plugin.

use super::event::EventState;
use super::state::QueueState;
use crate::launch::{Grid, OwnedLaunch};
use crate::list::NativeReplay;
use crate::transfer::{Fill, Transfer};
use crate::{Error, Result};
use std::sync::Arc;

/// Work that can be repeated, and so recorded in a list.
#[derive(Clone)]
pub(crate) enum Step {
    Launch(Arc<OwnedLaunch>),
    Copy(Transfer),
    Fill(Fill),
}

pub(crate) enum Command {
    Step(Step),
    Prefetch {
        address: usize,
        size: usize,
        to_host: bool,
    },
    Record(Arc<EventState>),
    Wait(Arc<EventState>),
    Call(Box<dyn FnOnce() + Send>),
    Grid(Grid),
    Replay(Arc<NativeReplay>),
}

impl Step {
    /// Its name on the timeline.
    pub(super) fn label(&self) -> String {
        match self {
            Self::Launch(launch) => launch.kernel_name().into(),
            Self::Copy(copy) => format!("copy {} bytes", copy.size()),
            Self::Fill(fill) => format!("fill {} bytes", fill.size),
        }
    }
}

impl QueueState {
    /// False if the host has to carry the step out.
    pub(crate) fn forward_step(&self, step: &Step) -> Result<bool> {
        let (target, device) = (self.target(), &self.device);
        let submit = || match step {
            Step::Launch(launch) => launch.with_call(|call| target.launch(&call)).map(|()| true),
            Step::Copy(copy) => copy
                .direct_call(device)
                .map_or(Ok(false), |call| target.copy(&call)),
            Step::Fill(fill) => fill
                .direct_call(device)
                .map_or(Ok(false), |call| target.fill(&call)),
        };
        self.traced(|| step.label(), submit)
    }

    /// Gives the command back if the host has to carry it out. `failure` is the backlog's.
    pub(super) fn forward(
        &self,
        command: Command,
        failure: Option<&Error>,
    ) -> Result<Option<Command>> {
        let target = self.target();
        let accepted = match command {
            Command::Step(ref step) => self.forward_step(step)?,
            // Only a hint: there is nothing to fall back on.
            Command::Prefetch {
                address,
                size,
                to_host,
            } => target.prefetch(address, size, to_host).map(|_| true)?,
            Command::Record(ref event) => event.record(target.queue, failure).map(|()| true)?,
            Command::Wait(ref event) => event.hold_back(target.queue)?,
            Command::Call(_) => false,
            Command::Grid(grid) => {
                let label = grid.label();
                return self
                    .traced(|| label, || grid.commit(target).map(|()| true))
                    .map(|_| None);
            }
            Command::Replay(ref list) => self.traced(
                || "command list".into(),
                || target.replay(&list.native).map(|()| true),
            )?,
        };
        Ok((!accepted).then_some(command))
    }

    /// Whether its work goes on the timeline.
    #[inline]
    pub(crate) fn is_traced(&self) -> bool {
        self.spans.is_some()
    }

    /// Runs `submit`, which tells whether it submitted anything, as a span of the timeline.
    #[inline]
    pub(crate) fn traced(
        &self,
        label: impl FnOnce() -> String,
        submit: impl FnOnce() -> Result<bool>,
    ) -> Result<bool> {
        match &self.spans {
            None => submit(),
            Some(spans) => spans.around(self.native.as_ref(), label(), submit),
        }
    }
}
