//! The threads of a device's cooperative grids, which are started while a failure can still refuse
//! the launch.
//!
//! A grid on one device needs nothing but its own groups, so such grids take turns with one set of
//! group threads. A grid of a multi-device launch waits for the other grids, and so for any work
//! before them. It must hold no thread that such work needs, and has a [`Reservation`]. So has
//! an ordinary launch whose groups may wait for each other, while it runs.

use super::Pool;
use super::group_threads::GroupThreads;
use crate::progress::Progress;
use offload_plugin_sdk::Result;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) struct CooperativeThreads {
    pool: Arc<Pool>,
    pub(super) common: GroupThreads,
    turns: AtomicU64,
    /// The holder of turn N has the common threads while this is N.
    pub(super) finished_turns: Progress,
    /// Sets that earlier reservations have given back.
    spare: Mutex<Vec<GroupThreads>>,
}

impl CooperativeThreads {
    pub(crate) fn new(pool: &Arc<Pool>) -> Arc<Self> {
        Arc::new(Self {
            pool: Arc::clone(pool),
            common: GroupThreads::new(&pool.threads),
            turns: AtomicU64::new(0),
            finished_turns: Progress::default(),
            spare: Mutex::default(),
        })
    }

    pub(super) fn take_turn(&self) -> u64 {
        self.turns.fetch_add(1, Ordering::Relaxed)
    }

    pub(super) fn reserve(self: &Arc<Self>) -> Result<Reservation> {
        self.pool.reserve_workers(1)?;
        let spare = self.spare.lock().pop();
        Ok(Reservation {
            threads: spare.unwrap_or_else(|| GroupThreads::new(&self.pool.threads)),
            device: Arc::clone(self),
        })
    }

    /// Ends the threads. No grid is queued.
    pub(crate) fn stop(&self) {
        self.common.stop();
        self.spare.lock().drain(..).for_each(|set| set.stop());
    }
}

/// A worker and a set of group threads, for grids of one queue.
pub(crate) struct Reservation {
    pub(super) threads: GroupThreads,
    device: Arc<CooperativeThreads>,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.device.spare.lock().push(self.threads.take());
        self.device.pool.release_worker();
    }
}
