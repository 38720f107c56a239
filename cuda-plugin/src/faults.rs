//! Names the kernels that may have caused a fault.
//!
//! The driver reports a fault on every stream of the device and does not say whose it was. So each
//! queue notes which kernels it has launched since it was last seen idle.

use crate::driver::{DriverError, DriverResult};
use crate::lock;
use offload_plugin_sdk::{Error, Result};
use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

/// How many different kernels a queue remembers.
const REMEMBERED: usize = 8;

/// The launches of one queue, which are numbered from 1.
///
/// Only the submitting thread notes launches. The counters are relaxed because they order
/// nothing: a stale value can at worst lengthen or shorten a message.
pub(crate) struct History {
    launched: AtomicU64,
    /// A number up to which all launches have finished well.
    finished: AtomicU64,
    /// The address of the newest name, so that repeating a kernel takes no lock.
    newest: AtomicUsize,
    /// Newest first, each with its last launch; the first one's is `launched`.
    kernels: Mutex<VecDeque<(Arc<str>, u64)>>,
}

impl History {
    /// Notes a launch that has been submitted.
    #[inline]
    pub(crate) fn note(&self, kernel: &Arc<str>) {
        let before = self.launched.load(Relaxed);
        if self.newest.load(Relaxed) != kernel.as_ptr().addr() {
            self.put_first(kernel, before);
        }
        self.launched.store(before + 1, Relaxed);
    }

    fn put_first(&self, kernel: &Arc<str>, launched: u64) {
        let mut kernels = lock(&self.kernels);
        if let Some((_, last)) = kernels.front_mut() {
            *last = launched;
        }
        let known = kernels.iter().position(|it| Arc::ptr_eq(&it.0, kernel));
        let entry = known.and_then(|index| kernels.remove(index));
        kernels.truncate(REMEMBERED - 1);
        kernels.push_front(entry.unwrap_or_else(|| (Arc::clone(kernel), 0)));
        self.newest.store(kernel.as_ptr().addr(), Relaxed);
    }

    /// Runs a wait or a query, whose `true` clears the launches that came before it.
    #[inline]
    pub(crate) fn observe(&self, idle: impl FnOnce() -> DriverResult<bool>) -> DriverResult<bool> {
        let launched = self.launched.load(Relaxed);
        let idle = idle()?;
        if idle {
            self.finished.store(launched, Relaxed);
        }
        Ok(idle)
    }

    fn suspects(&self) -> Vec<Arc<str>> {
        let mut kernels = lock(&self.kernels);
        if let Some((_, last)) = kernels.front_mut() {
            *last = self.launched.load(Relaxed);
        }
        let finished = self.finished.load(Relaxed);
        let pending = kernels.iter().filter(|(_, last)| *last > finished);
        pending.map(|(name, _)| Arc::clone(name)).collect()
    }
}

/// The histories of a device's queues, and its fault once it has one.
#[derive(Default)]
pub(crate) struct Faults {
    histories: Mutex<HashMap<u64, Arc<History>>>,
    fault: OnceLock<Error>,
}

impl Faults {
    pub(crate) fn watch(&self, stream: u64) -> Arc<History> {
        let history = Arc::new(History {
            launched: AtomicU64::new(0),
            finished: AtomicU64::new(0),
            newest: AtomicUsize::new(0),
            kernels: Mutex::new(VecDeque::with_capacity(REMEMBERED)),
        });
        lock(&self.histories).insert(stream, Arc::clone(&history));
        history
    }

    pub(crate) fn forget(&self, stream: u64) {
        lock(&self.histories).remove(&stream);
    }

    /// Passes on a result. A fault gets its suspects, and the same text every time.
    #[inline]
    pub(crate) fn explain<T>(&self, result: DriverResult<T>) -> Result<T> {
        result.map_err(|error| match error.is_fault() {
            true => self.fault.get_or_init(|| self.describe(error)).clone(),
            false => error.into(),
        })
    }

    #[cold]
    fn describe(&self, error: DriverError) -> Error {
        let histories = lock(&self.histories);
        let mut suspects: Vec<_> = histories.values().flat_map(|it| it.suspects()).collect();
        suspects.sort();
        suspects.dedup();
        let culprit = match suspects.as_slice() {
            [] => "work on the device".into(),
            [kernel] => format!("kernel '{kernel}'"),
            several => format!("one of the kernels '{}'", several.join("', '")),
        };
        let cause = error.cause();
        Error::new(
            error.error_code(),
            format!(
                "{culprit} trapped or faulted with {cause}; the device is lost for this process"
            ),
        )
    }
}
