//! Command lists: launches, copies and fills that are checked once and replayed many times.

use crate::device::DeviceState;
use crate::error::{ensure, error};
use crate::launch::{OwnedLaunch, check_launch};
use crate::memory::Claim;
use crate::plugin::{ListCall, NativeList};
use crate::queue::{Command, Step};
use crate::transfer::{Fill, Transfer};
use crate::{
    Arguments, Buffer, Device, Extent, Kernel, KernelArgument, LaunchConfig, Location, Pod, Queue,
    Result,
};
use std::sync::Arc;

/// Collects the commands of a [`CommandList`]. A command that is refused leaves it as it was.
pub struct Recorder {
    steps: Vec<Step>,
    device: Device,
}

/// Commands that run in order whenever the list is [replayed](Queue::replay) on a queue of its
/// device. It keeps its kernels loaded, but not its memory allocated.
pub struct CommandList {
    steps: Arc<[Step]>,
    /// The plugin's own form of the steps, if it has one.
    native: Option<Arc<NativeReplay>>,
    /// The blocks that its copies and fills use.
    claims: Vec<Claim>,
    device: Device,
}

pub(crate) struct NativeReplay {
    pub(crate) native: NativeList,
    /// Keeps the programs loaded until after the list is destroyed.
    _steps: Arc<[Step]>,
}

impl Recorder {
    pub(crate) fn new(device: Device) -> Self {
        Self {
            steps: Vec::new(),
            device,
        }
    }

    /// The device that the list is for.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Records a launch, with the values that its arguments have now.
    ///
    /// # Safety
    /// As for [`Queue::launch`], at every replay.
    pub unsafe fn launch(
        &mut self,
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
    /// As for [`Queue::launch`], at every replay.
    pub unsafe fn launch_with(
        &mut self,
        kernel: &Kernel,
        config: &LaunchConfig,
        arguments: Arguments,
    ) -> Result<()> {
        check_launch(&self.device.state, kernel, config, arguments)?;
        self.steps.push(Step::Launch(Arc::new(OwnedLaunch::new(
            kernel, config, arguments,
        ))));
        Ok(())
    }

    /// Records a copy between buffers of equal length.
    pub fn copy<T: Pod>(&mut self, destination: &Buffer<T>, source: &Buffer<T>) -> Result<()> {
        destination.check_length(source.len())?;
        // SAFETY: both are the runtime's own blocks, which each replay checks.
        unsafe { self.copy_raw(destination.location(), source.location(), source.size()) }
    }

    /// Records setting every element of a buffer.
    pub fn fill<T: Pod>(&mut self, buffer: &Buffer<T>, value: T) -> Result<()> {
        buffer.check_runtime(self.device.runtime())?;
        // SAFETY: it is the runtime's own block, which each replay checks.
        unsafe {
            self.fill_raw(
                buffer.as_ptr().cast(),
                bytemuck::bytes_of(&value),
                buffer.size(),
            )
        }
    }

    /// Records a copy, which reads its source when it is replayed.
    ///
    /// # Safety
    /// As for [`Queue::copy_raw`], at every replay.
    pub unsafe fn copy_raw(
        &mut self,
        destination: Location,
        source: Location,
        extent: impl Into<Extent>,
    ) -> Result<()> {
        let copy = Transfer::check(self.device.runtime(), destination, source, extent.into())?;
        self.steps.extend(copy.map(Step::Copy));
        Ok(())
    }

    /// Records a fill.
    ///
    /// # Safety
    /// As for [`Queue::fill_raw`], at every replay.
    pub unsafe fn fill_raw(&mut self, address: *mut u8, pattern: &[u8], size: usize) -> Result<()> {
        let fill = Fill::check(
            self.device.runtime(),
            Some(&self.device.state),
            address,
            pattern,
            size,
        )?;
        self.steps.extend(fill.map(Step::Fill));
        Ok(())
    }

    /// Makes a list of the commands recorded so far.
    pub fn finish(&self) -> Result<CommandList> {
        let steps: Arc<[Step]> = self.steps.as_slice().into();
        let mut claims = Vec::new();
        for step in steps.iter() {
            match step {
                Step::Launch(_) => {}
                Step::Copy(copy) => claims.extend(copy.claims()),
                Step::Fill(fill) => claims.extend(fill.claims()),
            }
        }
        claims.sort_unstable();
        claims.dedup();
        let device = &self.device.state;
        let _activity = device.services.tracker.begin_blocking()?;
        check_claims(device, &claims)?;
        let native = record_natively(device, &steps)?;
        let native = native.map(|native| {
            Arc::new(NativeReplay {
                native,
                _steps: steps.clone(),
            })
        });
        Ok(CommandList {
            steps,
            native,
            claims,
            device: self.device.clone(),
        })
    }
}

fn check_claims(device: &DeviceState, claims: &[Claim]) -> Result<()> {
    if claims.is_empty() {
        return Ok(());
    }
    device
        .services
        .allocator
        .first_freed(claims)
        .map_or(Ok(()), |Claim { base, .. }| {
            Err(error!(
                InvalidArgument,
                "the list uses the memory at {base:#x}, which has been freed"
            ))
        })
}

/// `None` if the plugin declines, or a step needs the host.
fn record_natively(device: &DeviceState, steps: &[Step]) -> Result<Option<NativeList>> {
    let pointers = steps.iter().map(|step| match step {
        Step::Launch(launch) => launch.pointers(),
        _ => Default::default(),
    });
    let pointers: Vec<_> = pointers.collect();
    let calls = steps
        .iter()
        .zip(&pointers)
        .map(|(step, pointers)| match step {
            Step::Launch(launch) => Some(ListCall::Launch(launch.call(pointers))),
            Step::Copy(copy) => copy.recordable_call(device).map(ListCall::Copy),
            Step::Fill(fill) => fill.recordable_call(device).map(ListCall::Fill),
        });
    match calls.collect::<Option<Vec<_>>>() {
        Some(calls) if !calls.is_empty() => device.target(None).create_list(&calls),
        _ => Ok(None),
    }
}

impl CommandList {
    /// The device whose queues can replay it.
    pub fn device(&self) -> &Device {
        &self.device
    }
}

impl Queue {
    /// Queues all the commands of a list. It is refused if a block that one of its copies or
    /// fills uses has been freed.
    pub fn replay(&self, list: &CommandList) -> Result<()> {
        let (ours, its) = (self.device(), &list.device);
        ensure!(
            ours == its,
            InvalidDevice,
            "the list was recorded for {its}, but the queue is of {ours}"
        );
        let mut submission = self.state.submit()?;
        check_claims(&its.state, &list.claims)?;
        if let Some(native) = &list.native {
            return submission.push(Command::Replay(native.clone()));
        }
        for step in list.steps.iter() {
            if !(submission.is_direct() && self.state.forward_step(step)?) {
                submission.hold(Command::Step(step.clone()))?;
            }
        }
        Ok(())
    }
}

impl Drop for CommandList {
    fn drop(&mut self) {
        if let Some(native) = self.native.take() {
            self.device
                .state
                .services
                .retire(self.device.state.id, native);
        }
    }
}
