//! An NVIDIA GPU: our library beside LLVM 22's and beside the bare driver.
//!
//! Each contestant has a process of its own, as it would in a user's program. In a shared one, the
//! first to start would set the context's flags for all, such as whether a wait spins or sleeps.
//! This process only sends each its `Work`, in turn, and collects the samples.

mod allocation;
mod barrier;
mod contestant;
mod cubin;
mod driver;
mod host_calls;
mod launch;
mod library;
mod llvm;
mod rows;
mod transfer;
mod work;
pub(crate) mod worker;

use crate::Group;

pub(crate) const GROUP: Group = Group {
    name: "gpu",
    summary: "Launches, copies, fills and allocation on an NVIDIA GPU, beside LLVM and the driver",
    run: rows::run,
};

/// With the final NUL that the driver needs.
const IMAGE: &str = concat!(include_str!("../../native/gpu_kernels.ptx"), "\0");
