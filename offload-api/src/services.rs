//! What all the devices of one runtime share.

use crate::launch::GridOrder;
use crate::memory::{Allocator, Registrations};
use crate::process;
use crate::queue::{Fence, Tracker};
use crate::reaper::Reaper;
use crate::settings::Settings;
use crate::workers::Workers;

/// Internal objects hold this, and never the `Runtime`, so that the last public handle can wait
/// for them all. That teardown also breaks the cycles through the devices.
pub(crate) struct Services {
    pub(crate) settings: Settings,
    pub(crate) allocator: Allocator,
    pub(crate) registrations: Registrations,
    pub(crate) tracker: Tracker,
    pub(crate) grid_order: GridOrder,
    pub(crate) reaper: Reaper,
    /// Watches multi-device launches. It is apart from `reaper`, whose frees may wait for a grid
    /// that only this one can release.
    pub(crate) grid_watcher: Reaper,
    pub(crate) workers: Workers,
}

impl Services {
    pub(crate) fn new(settings: Settings) -> Self {
        Self {
            allocator: Allocator::new(settings.cache_limit),
            settings,
            registrations: Registrations::default(),
            tracker: Tracker::default(),
            grid_order: GridOrder::default(),
            reaper: Reaper::default(),
            grid_watcher: Reaper::default(),
            workers: Workers::default(),
        }
    }

    /// Runs `release` once the fence has passed.
    pub(crate) fn release_after(&self, fence: Fence, release: impl FnOnce() + Send + 'static) {
        self.reaper.after(&self.workers, fence, release);
    }

    /// Drops `object` once the work now queued on one device has finished.
    pub(crate) fn retire(&self, device: usize, object: impl Send + 'static) {
        if process::is_forked() {
            return std::mem::forget(object);
        }
        self.release_after(self.tracker.fence(Some(device)), move || drop(object));
    }
}
