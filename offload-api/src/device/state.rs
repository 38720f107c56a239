//! The core's record of a device.

use crate::locks::Lock;
use crate::plugin::{Driver, NativeQueue, Target};
use crate::services::Services;
use crate::{DeviceInfo, Result};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

/// Most idle queues kept for blocking calls and staging.
const MAX_SPARE_QUEUES: usize = 32;

pub(crate) struct DeviceState {
    /// Unique in the process.
    pub(crate) id: usize,
    pub(crate) platform: usize,
    pub(crate) ordinal: u32,
    pub(crate) info: DeviceInfo,
    pub(crate) services: Arc<Services>,
    pub(crate) driver: Arc<Driver>,
    spare_queues: Lock<Vec<NativeQueue>>,
    has_queues: OnceLock<bool>,
}

impl DeviceState {
    pub(crate) fn new(
        services: &Arc<Services>,
        driver: &Arc<Driver>,
        platform: usize,
        ordinal: u32,
    ) -> Result<Arc<Self>> {
        static NEXT_ID: AtomicUsize = AtomicUsize::new(0);
        Ok(Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            platform,
            ordinal,
            info: driver.device_info(ordinal)?,
            services: services.clone(),
            driver: driver.clone(),
            spare_queues: Lock::default(),
            has_queues: OnceLock::new(),
        }))
    }

    /// Whether its own memory is out of the CPU's reach.
    pub(crate) fn is_discrete(&self) -> bool {
        !self.info.features.host_memory
    }

    pub(crate) fn shares_driver(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.driver, &other.driver)
    }

    #[inline]
    pub(crate) fn target<'a>(&'a self, queue: Option<&'a NativeQueue>) -> Target<'a> {
        Target::new(&self.driver, self.ordinal, queue)
    }

    /// Lends `submit` a queue that nobody else uses, and waits for what it submits, also when it
    /// fails part way.
    pub(crate) fn run_blocking<T>(&self, submit: impl FnOnce(Target) -> Result<T>) -> Result<T> {
        let spare = self.spare_queues.lock().pop();
        let queue = match spare {
            Some(queue) => Some(queue),
            None => self.driver.create_queue(self.ordinal)?,
        };
        let submitted = submit(self.target(queue.as_ref()));
        let Some(queue) = queue else {
            return submitted;
        };
        let finished = queue.sync();
        let mut spares = self.spare_queues.lock();
        if finished.is_ok() && spares.len() < MAX_SPARE_QUEUES {
            spares.push(queue);
        }
        submitted.and_then(|value| finished.map(|()| value))
    }

    /// Whether its plugin has queues of its own.
    pub(crate) fn has_queues(&self) -> Result<bool> {
        if let Some(&known) = self.has_queues.get() {
            return Ok(known);
        }
        let found = self.run_blocking(|target| Ok(target.queue.is_some()))?;
        Ok(*self.has_queues.get_or_init(|| found))
    }

    pub(crate) fn drop_spare_queues(&self) {
        self.spare_queues.take();
    }
}

impl std::fmt::Display for DeviceState {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            f,
            "{} device {} ({})",
            self.driver.name(),
            self.ordinal,
            self.info.name
        )
    }
}
