//! Makes one chosen step fail, and counts the objects that are alive.
//!
//! A test finds the exported functions with `dlsym`. The counters order nothing.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64};

use offload_plugin_sdk::{Error, ErrorCode, Result};

/// Steps still to pass before the fault; negative once it has happened, or if none is set.
static STEPS_LEFT: AtomicI64 = AtomicI64::new(-1);
static PANICS: AtomicBool = AtomicBool::new(false);
static LIVE: AtomicI64 = AtomicI64::new(0);

/// Makes the step after `steps` more fail: with `OUT_OF_RESOURCES`, or by panicking.
#[unsafe(no_mangle)]
extern "C" fn mockFailAfter(steps: i64, panics: bool) {
    PANICS.store(panics, Relaxed);
    STEPS_LEFT.store(steps, Relaxed);
}

/// Whether the fault is still to come.
#[unsafe(no_mangle)]
extern "C" fn mockFaultPending() -> bool {
    STEPS_LEFT.load(Relaxed) >= 0
}

/// Instances, blocks, registrations, programs, queues, events, launches and lists that are alive.
#[unsafe(no_mangle)]
extern "C" fn mockLiveObjects() -> i64 {
    LIVE.load(Relaxed)
}

/// One point at which a driver could fail.
pub(crate) fn step(slot: &str) -> Result<()> {
    if STEPS_LEFT.fetch_sub(1, Relaxed) != 0 {
        return Ok(());
    }
    let message = format!("injected fault in {slot}");
    if PANICS.load(Relaxed) {
        std::panic::resume_unwind(Box::new(message));
    }
    Err(Error::new(ErrorCode::OutOfResources, message))
}

/// Counts its owner among the live objects.
pub(crate) struct Counted(());

impl Counted {
    pub(crate) fn new() -> Self {
        LIVE.fetch_add(1, Relaxed);
        Self(())
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        LIVE.fetch_sub(1, Relaxed);
    }
}
