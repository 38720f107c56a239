//! Starting and stopping the runtime.

use crate::error::{ensure, error};
use crate::platform::{PlatformState, Unusable};
use crate::plugin::{self, Table};
use crate::process::{self, ForkWatch};
use crate::services::Services;
use crate::settings::Settings;
use crate::{Backend, Context, Device, Platform, PluginReport, Result, check_not_forked, timeline};
use offload_plugin_abi::olp_plugin_t;
use std::cell::Cell;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// The loaded plugins and all that is shared between their devices.
///
/// Clones share one runtime. When the last handle of any kind is dropped, it waits for queued
/// work, releases everything and stops its plugins and threads.
#[derive(Clone)]
pub struct Runtime(Arc<Owner>);

/// Options for starting a [`Runtime`].
#[derive(Default)]
pub struct RuntimeBuilder {
    files: Vec<PathBuf>,
    built_in: Vec<Table>,
    backends: Option<Vec<Backend>>,
    skip_search: bool,
}

struct Owner {
    id: u64,
    services: Arc<Services>,
    platforms: Vec<Arc<PlatformState>>,
    unusable: Vec<Unusable>,
    fork_watch: Option<ForkWatch>,
}

thread_local! {
    /// The runtime, platform and ordinal that this thread chose.
    static CURRENT_DEVICE: Cell<Option<(u64, usize, usize)>> = const { Cell::new(None) };
}

impl RuntimeBuilder {
    /// Loads this plugin before those that the search finds.
    pub fn plugin_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.files.push(path.into());
        self
    }

    /// Adds a plugin that is linked into the program, to be used if no file has its name.
    ///
    /// # Safety
    /// The table must keep the rules of `OffloadPlugin.h`, as one from the SDK does.
    pub unsafe fn built_in(mut self, table: &'static olp_plugin_t) -> Result<Self> {
        // SAFETY: the caller's promise.
        self.built_in.push(unsafe { Table::read(table) }?);
        Ok(self)
    }

    /// Uses only plugins of these backends, and always the host.
    pub fn backends(mut self, backends: impl IntoIterator<Item = Backend>) -> Self {
        self.backends = Some(backends.into_iter().chain([Backend::Host]).collect());
        self
    }

    /// Uses only the plugins given here, and searches no folder.
    pub fn without_search(mut self) -> Self {
        self.skip_search = true;
        self
    }

    /// Loads the plugins. Their drivers start only when devices are asked for.
    pub fn build(self) -> Result<Runtime> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        check_not_forked()?;
        let fork_watch = Some(ForkWatch::new());
        let settings = Settings::from_environment()?;
        timeline::configure(settings.timeline.as_deref())?;

        let mut unusable = Vec::new();
        let mut files = self.files;
        if !self.skip_search {
            files.extend(plugin::search(&settings.plugin_path, &mut unusable));
        }
        let mut platforms = PlatformState::load_all(files, self.built_in, &mut unusable);
        if let Some(backends) = self.backends {
            platforms.retain(|platform| backends.contains(&platform.table.backend));
        }
        for Unusable { path, reason } in &unusable {
            log::warn!("{}: {reason}", path.display());
        }
        Ok(Runtime(Arc::new(Owner {
            id: NEXT_ID.fetch_add(1, Relaxed),
            services: Arc::new(Services::new(settings)),
            platforms: platforms.into_iter().map(Arc::new).collect(),
            unusable,
            fork_watch,
        })))
    }
}

impl Runtime {
    /// Starts with every plugin that the search finds.
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// Options for starting.
    pub fn builder() -> RuntimeBuilder {
        RuntimeBuilder::default()
    }

    /// One platform for each plugin, the host last. This starts no driver.
    pub fn platforms(&self) -> Vec<Platform> {
        (0..self.0.platforms.len())
            .map(|index| Platform::new(self.clone(), index))
            .collect()
    }

    /// All devices, the host's last. This starts every driver.
    pub fn devices(&self) -> Vec<Device> {
        self.platforms()
            .iter()
            .flat_map(Platform::devices)
            .collect()
    }

    /// The devices that can load an image. Only drivers that recognize it are started.
    pub fn compatible_devices(&self, image: &[u8]) -> Vec<Device> {
        let platforms = self.platforms().into_iter();
        let platforms = platforms.filter(|platform| platform.recognizes(image));
        let devices = platforms.flat_map(|platform| platform.devices());
        devices
            .filter(|device| device.check_image(image).is_ok())
            .collect()
    }

    /// Every plugin that was found, and why one has no devices. This starts every driver.
    pub fn plugin_reports(&self) -> Vec<PluginReport> {
        let usable = self
            .platforms()
            .into_iter()
            .map(|platform| platform.report());
        usable
            .chain(self.0.unusable.iter().map(Unusable::report))
            .collect()
    }

    /// The device that this thread [chose](Device::make_current), or else the first.
    pub fn current_device(&self) -> Result<Device> {
        check_not_forked()?;
        match CURRENT_DEVICE.get() {
            Some((runtime, platform, ordinal)) if runtime == self.0.id => {
                Platform::new(self.clone(), platform).device(ordinal)
            }
            _ => self
                .platforms()
                .iter()
                .find_map(|platform| platform.device(0).ok())
                .ok_or_else(|| error!(NotFound, "there is no device; `ol info` tells why")),
        }
    }

    /// The context that spans all devices, which the methods of [`Device`] use.
    pub fn default_context(&self) -> Context {
        Context::default_of(self.clone())
    }

    /// Gives freed memory that is kept for reuse back to the drivers.
    pub fn trim_memory(&self) -> Result<()> {
        check_not_forked()?;
        self.services().allocator.trim();
        Ok(())
    }

    /// Waits up to `limit` for all work that is queued now, and tells whether it finished.
    /// Failures stay with their queues.
    pub fn wait_idle(&self, limit: Duration) -> bool {
        !process::is_forked() && self.services().tracker.fence(None).wait(Some(limit))
    }

    /// Refuses a number of grids that no multi-device launch can have.
    pub fn check_grid_count(&self, count: usize) -> Result<()> {
        let started = self
            .0
            .platforms
            .iter()
            .map(|platform| platform.started().len());
        // Other drivers are started only if the answer depends on them.
        if count == 0 || count > started.sum() {
            let devices = self.devices().len();
            ensure!(
                (1..=devices).contains(&count),
                InvalidValue,
                "{count} grids were given; there must be 1 to {devices}, the number of devices"
            );
        }
        Ok(())
    }

    pub(crate) fn choose_device(&self, platform: usize, ordinal: usize) {
        CURRENT_DEVICE.set(Some((self.0.id, platform, ordinal)));
    }

    pub(crate) fn services(&self) -> &Arc<Services> {
        &self.0.services
    }

    pub(crate) fn platform_states(&self) -> &[Arc<PlatformState>] {
        &self.0.platforms
    }
}

impl PartialEq for Runtime {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for Runtime {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let names = self.0.platforms.iter().map(|platform| &platform.table.name);
        f.debug_tuple("Runtime")
            .field(&names.collect::<Vec<_>>())
            .finish()
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        let services = self.services.clone();
        let platforms = std::mem::take(&mut self.platforms);
        let fork_watch = self.fork_watch.take();
        if process::is_forked() {
            return std::mem::forget((services, platforms, fork_watch));
        }
        let tear_down = move || {
            services.tracker.fence(None).wait(None);
            for reaper in [&services.grid_watcher, &services.reaper] {
                reaper.wait_until(None, |pending| pending == 0);
            }
            services.workers.stop();
            services.grid_order.clear();
            services.registrations.release_all();
            services.allocator.release_all();
            for device in platforms.iter().flat_map(|platform| platform.started()) {
                device.drop_spare_queues();
            }
            drop((platforms, fork_watch));
        };
        if !process::is_worker() {
            return tear_down();
        }
        // A host function held the last handle, and its thread cannot wait for itself.
        if let Err(cause) = std::thread::Builder::new().spawn(tear_down) {
            log::error!("cannot start a thread to stop the runtime: {cause}");
        }
    }
}
