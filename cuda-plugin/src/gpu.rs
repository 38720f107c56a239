//! A device as the plugin lists it.

use crate::driver::Device;
use crate::image::Target;
use crate::session::Session;
use crate::settings::Settings;
use crate::{info, lock};
use offload_plugin_sdk::{DeviceInfo, Result};
use std::sync::{Arc, Mutex, OnceLock};

/// A device, whose context is made on first use: that takes long and holds device memory.
pub(crate) struct Gpu {
    device: Device,
    settings: Settings,
    pub(crate) target: Target,
    pub(crate) info: DeviceInfo,
    session: OnceLock<Arc<Session>>,
    opening: Mutex<()>,
}

impl Gpu {
    pub(crate) fn new(device: Device, settings: Settings) -> Result<Self> {
        let target = info::target(device)?;
        Ok(Self {
            device,
            settings,
            target,
            info: info::describe(device, target.sm, settings)?,
            session: OnceLock::new(),
            opening: Mutex::new(()),
        })
    }

    /// A failure is not remembered, so a later call tries again.
    pub(crate) fn session(&self) -> Result<&Arc<Session>> {
        if let Some(session) = self.session.get() {
            return Ok(session);
        }
        let _alone = lock(&self.opening);
        if let Some(session) = self.session.get() {
            return Ok(session);
        }
        let session = Session::open(self.device, &self.info, self.settings)?;
        Ok(self.session.get_or_init(|| Arc::new(session)))
    }
}
