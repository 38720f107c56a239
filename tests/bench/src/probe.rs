//! Samples that need a fresh process: `ol bench --probe NAME` takes one and prints the figure.

use crate::harness::Bench;
use crate::{core_cost, host};
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use std::process::Command;

/// What a child process can be asked to measure.
#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Probe {
    CoreLaunch,
    CoreLaunchOnThreads,
    CoreAllocations,
    OurStartTime,
    OurStartMemory,
    PoclStartTime,
    PoclStartMemory,
}

impl Probe {
    /// Takes the sample in this process.
    pub(crate) fn measure(self, bench: &Bench) -> Result<f64> {
        match self {
            Self::CoreLaunch => core_cost::launch_time(bench, 1),
            Self::CoreLaunchOnThreads => core_cost::launch_time(bench, core_cost::THREADS),
            Self::CoreAllocations => core_cost::allocations(bench),
            Self::OurStartTime => Ok(host::start::ours(bench)?.seconds),
            Self::OurStartMemory => Ok(host::start::ours(bench)?.resident_bytes),
            Self::PoclStartTime => Ok(host::start::pocl()?.seconds),
            Self::PoclStartMemory => Ok(host::start::pocl()?.resident_bytes),
        }
    }

    /// A sampler that starts a child each time, after `configure` has seen its command.
    pub(crate) fn sampler(
        self,
        bench: &Bench,
        configure: &dyn Fn(&mut Command) -> &mut Command,
    ) -> Result<impl FnMut() -> Result<f64> + use<>> {
        let name = self.to_possible_value().context("the probe has no name")?;
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["bench", "--probe", name.get_name()]);
        configure(command.args(bench.size(None, Some("--quick"))));
        Ok(move || {
            let child = command.output().context("cannot start a child process")?;
            let complaint = String::from_utf8_lossy(&child.stderr);
            ensure!(
                child.status.success(),
                "{}: {}",
                child.status,
                complaint.trim()
            );
            Ok(String::from_utf8(child.stdout)?.trim().parse()?)
        })
    }
}
