//! Runs one task in a process of its own, under a time limit.

use std::ffi::OsString;
use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use wait_timeout::ChildExt;

use crate::settings::Settings;
use crate::worker::{ORDER_VARIABLE, Order, Reply, Task};

/// How a case ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every expectation held; with what the case measured, if anything.
    Passed(String),
    /// It did not run, for this reason.
    Skipped(String),
    /// What was expected and what happened.
    Failed(String),
}

/// The result of one case on one device.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// How it ended.
    pub verdict: Verdict,
    /// What its process printed.
    pub output: String,
    /// How long it took.
    pub time: Duration,
}

pub(super) struct Spawner {
    /// The program and arguments that reach `serve_if_worker`.
    pub command: Vec<OsString>,
    pub environment: Vec<(OsString, OsString)>,
    pub settings: Settings,
    pub time_limit: Duration,
}

pub(super) struct Finished {
    pub reply: Reply,
    pub output: String,
    pub time: Duration,
}

impl Spawner {
    pub(super) fn run(&self, task: Task) -> Result<Finished> {
        // Files, not pipes: a process that the case leaves behind cannot keep the runner waiting.
        let scratch = tempfile::tempdir()?;
        let log = scratch.path().join("output");
        let sink = fs::File::create(&log)?;
        let order = Order {
            settings: self.settings.clone(),
            task,
            reply: scratch.path().join("reply"),
        };
        let start = Instant::now();
        let mut child = Command::new(&self.command[0])
            .args(&self.command[1..])
            .envs(self.environment.iter().cloned())
            .env(ORDER_VARIABLE, serde_json::to_string(&order)?)
            .env("TMPDIR", scratch.path())
            .stdin(Stdio::null())
            .stdout(sink.try_clone()?)
            .stderr(sink)
            .spawn()
            .with_context(|| format!("cannot run {}", self.command[0].display()))?;
        let status = child.wait_timeout(self.time_limit)?;
        if status.is_none() {
            child.kill()?;
            child.wait()?;
        }
        let said = fs::read(&order.reply)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let reply = match (said, status) {
            (Some(failure @ Reply::Failed(_)), _) => failure,
            (Some(reply), Some(status)) if status.success() => reply,
            (_, Some(status)) => Reply::Failed(format!(
                "expected the case to finish, but its process ended with {status}"
            )),
            (_, None) => Reply::Failed(format!(
                "expected the case to finish within {} s (--time-limit)",
                self.time_limit.as_secs()
            )),
        };
        let output = String::from_utf8_lossy(&fs::read(log)?).into_owned();
        Ok(Finished {
            reply,
            output,
            time: start.elapsed(),
        })
    }
}
