//! Platforms: one loaded plugin each, whose driver starts on first use.

use crate::device::DeviceState;
use crate::error::error;
use crate::plugin::{Driver, Table};
use crate::services::Services;
use crate::{Device, Result, Runtime, check_not_forked, program};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// The kind of back end behind a platform, in the order that platforms are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Backend {
    /// AMD GPUs.
    Amdgpu,
    /// NVIDIA GPUs.
    Cuda,
    /// Intel GPUs.
    LevelZero,
    /// An outside plugin.
    Unknown,
    /// The CPU that runs the process.
    Host,
}

/// A plugin and its devices.
#[derive(Clone, Debug, PartialEq)]
pub struct Platform {
    runtime: Runtime,
    index: usize,
}

/// What became of one plugin that the runtime found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PluginReport {
    /// Its file, or a folder that could not be searched; none if it is linked into the program.
    pub path: Option<PathBuf>,
    /// Its platform, if it could be loaded.
    pub platform: Option<Platform>,
    /// The number of its devices.
    pub device_count: usize,
    /// Why it has none.
    pub problem: Option<String>,
}

pub(crate) struct PlatformState {
    pub(crate) table: Table,
    path: Option<PathBuf>,
    devices: OnceLock<Result<Vec<Arc<DeviceState>>>>,
}

/// A file or folder that gave no platform.
pub(crate) struct Unusable {
    pub(crate) path: PathBuf,
    pub(crate) reason: String,
}

impl Unusable {
    pub(crate) fn report(&self) -> PluginReport {
        PluginReport {
            path: Some(self.path.clone()),
            platform: None,
            device_count: 0,
            problem: Some(self.reason.clone()),
        }
    }
}

impl PlatformState {
    /// The first plugin of each name, in listing order.
    pub(crate) fn load_all(
        files: Vec<PathBuf>,
        built_in: Vec<Table>,
        unusable: &mut Vec<Unusable>,
    ) -> Vec<Self> {
        let loaded = files
            .into_iter()
            .map(|path| (Table::load(&path), Some(path)));
        let mut platforms: Vec<Self> = Vec::new();
        for (table, path) in loaded.chain(built_in.into_iter().map(|table| (Ok(table), None))) {
            let reason = match table {
                Err(error) => error.to_string(),
                Ok(table) => match platforms
                    .iter()
                    .find(|first| first.table.name == table.name)
                {
                    Some(first) if first.table.is_same_library(&table) => continue,
                    Some(_) => format!("a plugin named {:?} was found earlier", table.name),
                    None => {
                        let devices = OnceLock::new();
                        platforms.push(Self {
                            table,
                            path,
                            devices,
                        });
                        continue;
                    }
                },
            };
            unusable.extend(path.map(|path| Unusable { path, reason }));
        }
        platforms.sort_by_key(|platform| platform.table.backend);
        platforms
    }

    /// The devices, if the driver has been started.
    pub(crate) fn started(&self) -> &[Arc<DeviceState>] {
        self.devices
            .get()
            .and_then(|devices| devices.as_deref().ok())
            .unwrap_or_default()
    }

    fn start(&self, index: usize, services: &Arc<Services>) -> Result<&[Arc<DeviceState>]> {
        check_not_forked()?;
        let started = self.devices.get_or_init(|| {
            let (driver, count) = Driver::start(&self.table)
                .inspect_err(|error| log::info!("{} has no devices: {error}", self.table.name))?;
            (0..count)
                .map(|ordinal| DeviceState::new(services, &driver, index, ordinal))
                .collect()
        });
        started.as_deref().map_err(Clone::clone)
    }
}

impl Platform {
    pub(crate) fn new(runtime: Runtime, index: usize) -> Self {
        Self { runtime, index }
    }

    fn state(&self) -> &PlatformState {
        &self.runtime.platform_states()[self.index]
    }

    fn start(&self) -> Result<&[Arc<DeviceState>]> {
        self.state().start(self.index, self.runtime.services())
    }

    /// The plugin's name for itself.
    pub fn name(&self) -> &str {
        &self.state().table.name
    }

    /// The kind of back end.
    pub fn backend(&self) -> Backend {
        self.state().table.backend
    }

    /// The plugin's file; none if it is linked into the program.
    pub fn path(&self) -> Option<&Path> {
        self.state().path.as_deref()
    }

    /// Its position in [`Runtime::platforms`].
    pub fn index(&self) -> usize {
        self.index
    }

    /// Whether its driver has been started and has a device. Asking does not start it.
    pub fn is_active(&self) -> bool {
        !self.state().started().is_empty()
    }

    /// Its devices; none if the driver is missing. The first call starts the driver.
    pub fn devices(&self) -> Vec<Device> {
        let states = self.start().unwrap_or_default().iter();
        states
            .map(|state| Device::new(self.runtime.clone(), state.clone()))
            .collect()
    }

    /// The device at this position in [`devices`](Self::devices).
    pub fn device(&self, ordinal: usize) -> Result<Device> {
        let states = self.start().unwrap_or_default();
        let state = states.get(ordinal).ok_or_else(|| {
            let (name, count) = (self.name(), states.len());
            error!(
                InvalidDevice,
                "there is no device {ordinal}: {name} has {count}"
            )
        })?;
        Ok(Device::new(self.runtime.clone(), state.clone()))
    }

    pub(crate) fn recognizes(&self, image: &[u8]) -> bool {
        program::may_accept(&self.state().table, image)
    }

    pub(crate) fn report(self) -> PluginReport {
        let (device_count, problem) = match self.start() {
            Ok([]) => (0, Some("the driver lists no device".into())),
            Ok(devices) => (devices.len(), None),
            Err(error) => (0, Some(error.to_string())),
        };
        PluginReport {
            path: self.state().path.clone(),
            platform: Some(self),
            device_count,
            problem,
        }
    }
}
