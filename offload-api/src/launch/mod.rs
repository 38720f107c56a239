//! Launching kernels.

mod arguments;
mod check;
mod config;
mod envelope;
mod grid_state;
mod multi_device;
mod owned;

pub use arguments::{Arguments, KernelArgument, RawBytes};
pub(crate) use arguments::{FewOffsets, few_offsets, packed_sizes};
pub(crate) use check::{check_group, check_launch, check_shared_memory};
pub use config::{Dim3, LaunchConfig};
pub(crate) use envelope::Envelope;
pub(crate) use multi_device::{Grid, GridOrder};
pub use multi_device::{GridLaunch, MultiDeviceOptions};
pub(crate) use owned::OwnedLaunch;

use crate::queue::{Command, Step, Submission};
use crate::{Kernel, Queue, Result, rarely};
use std::sync::Arc;

impl Queue {
    /// Queues a kernel. The arguments' values are copied during the call.
    ///
    /// # Safety
    /// The kernel is native code with the run of its device's memory, and on a host device of the
    /// process's. With this shape and these arguments it must touch only memory that it may.
    pub unsafe fn launch(
        &self,
        kernel: &Kernel,
        config: LaunchConfig,
        arguments: &[&dyn KernelArgument],
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.launch_with(kernel, &config, arguments.into()) }
    }

    /// As [`launch`](Self::launch), with arguments in any form.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    #[inline(always)]
    pub unsafe fn launch_with(
        &self,
        kernel: &Kernel,
        config: &LaunchConfig,
        arguments: Arguments,
    ) -> Result<()> {
        let queue = &self.state;
        check_launch(&queue.device, kernel, config, arguments)?;
        let submission = queue.submit()?;
        if !submission.is_direct() || queue.is_traced() {
            return rarely(move || push_copy(submission, kernel, config, arguments));
        }
        let target = queue.target();
        arguments.with_call(
            &kernel.inner.native,
            config,
            #[inline(always)]
            move |call| target.launch(&call),
        )
    }
}

/// Submits a checked launch the general way, which can hold it back or put it on the timeline.
fn push_copy(
    mut submission: Submission,
    kernel: &Kernel,
    config: &LaunchConfig,
    arguments: Arguments,
) -> Result<()> {
    let launch = OwnedLaunch::new(kernel, config, arguments);
    submission.push(Command::Step(Step::Launch(Arc::new(launch))))
}

impl Kernel {
    /// Runs it on its device, in no order with any queue, and returns when it is done.
    ///
    /// # Safety
    /// As for [`Queue::launch`].
    pub unsafe fn run(
        &self,
        config: LaunchConfig,
        arguments: &[&dyn KernelArgument],
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.run_with(&config, arguments.into()) }
    }

    /// As [`run`](Self::run), with arguments in any form.
    ///
    /// # Safety
    /// As for [`Queue::launch`].
    pub unsafe fn run_with(&self, config: &LaunchConfig, arguments: Arguments) -> Result<()> {
        let device = self.inner.device();
        check_launch(device, self, config, arguments)?;
        let _activity = device.services.tracker.begin_blocking()?;
        let _span = crate::timeline::span(self.name());
        device.run_blocking(|target| {
            arguments.with_call(&self.inner.native, config, |call| target.launch(&call))
        })
    }
}
