//! Kernels, and how many of their groups fit.

use super::ProgramState;
use crate::device::DeviceState;
use crate::error::ensure;
use crate::plugin::NativeKernel;
use crate::{Device, Dim3, Result, launch};
use std::sync::Arc;

/// A kernel of a loaded program, which it keeps loaded.
#[derive(Clone)]
pub struct Kernel {
    pub(crate) inner: KernelRef,
    pub(crate) envelope: launch::Envelope,
    device: Device,
}

/// A kernel as queued work holds it: without the runtime.
#[derive(Clone)]
pub(crate) struct KernelRef {
    pub(crate) native: Arc<NativeKernel>,
    pub(super) program: Arc<ProgramState>,
}

impl KernelRef {
    #[inline]
    pub(crate) fn device(&self) -> &DeviceState {
        &self.program.device
    }
}

impl Kernel {
    pub(super) fn new(inner: KernelRef, device: Device) -> Self {
        Self {
            envelope: launch::Envelope::new(device.info(), &inner.native),
            inner,
            device,
        }
    }

    /// Its symbol name.
    pub fn name(&self) -> &str {
        &self.inner.native.name
    }

    /// The device that its program is loaded on.
    #[inline]
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The size of each argument, if its image tells.
    pub fn argument_sizes(&self) -> Option<&[usize]> {
        self.inner
            .native
            .layout
            .as_ref()
            .map(|(sizes, _)| sizes.as_slice())
    }

    /// Bytes of static shared memory in each group.
    pub fn static_shared_size(&self) -> usize {
        self.inner.native.static_shared_size
    }

    /// Most work-items in one of its groups.
    #[inline]
    pub fn max_group_size(&self) -> u32 {
        self.inner
            .native
            .max_group_size
            .min(self.device.info().max_group_size)
    }

    /// The most groups that a cooperative launch can have. That many are resident together.
    pub fn max_cooperative_groups(
        &self,
        group_size: impl Into<Dim3>,
        dynamic_shared: usize,
    ) -> Result<u32> {
        let device = &self.device.state;
        ensure!(
            device.info.features.cooperative,
            Unsupported,
            "{device} has no cooperative launch"
        );
        let work_items = launch::check_group(self, group_size.into(), dynamic_shared)?;
        device
            .driver
            .max_resident_groups(&self.inner.native, work_items, dynamic_shared)
    }

    /// The group size that fills the device best, with this much dynamic shared memory a group.
    pub fn suggest_group_size(&self, dynamic_shared: usize) -> Result<u32> {
        launch::check_shared_memory(self, dynamic_shared)?;
        self.device
            .state
            .driver
            .suggest_group_size(&self.inner.native, dynamic_shared)
    }
}

impl std::fmt::Debug for Kernel {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Kernel {:?} on {}", self.name(), self.device)
    }
}
