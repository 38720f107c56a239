//! `olxLaunchCooperativeKernelMultiDevice`. Its getters and barriers are tested with the others.

pub mod overlap;
pub mod refusals;
pub mod waits;

use crate::prelude::Need;

const RUNS: &[Need] = &[Need::Execution, Need::MultiDevice];
