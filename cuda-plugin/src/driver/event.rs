//! Events.

use super::checked::call;
use super::raw::*;
use super::{Context, DriverError, DriverResult, Handle, log_release};
use std::ptr;

/// An event. Recording it again, or dropping it, does not affect waits that are already queued.
#[derive(Debug)]
pub(crate) struct Event {
    handle: Handle<CUevent_st>,
    context: Context,
}

impl Event {
    pub(crate) fn new(context: &Context, timed: bool) -> DriverResult<Self> {
        let flags = if timed {
            CU_EVENT_DEFAULT
        } else {
            CU_EVENT_DISABLE_TIMING
        };
        let mut handle = ptr::null_mut();
        // SAFETY: the output is writable.
        context.with(|| unsafe { call!(cuEventCreate(&mut handle, flags)) })?;
        Ok(Self {
            handle: Handle(handle),
            context: context.clone(),
        })
    }

    pub(super) fn raw(&self) -> CUevent {
        self.handle.0
    }

    pub(crate) fn synchronize(&self) -> DriverResult {
        // SAFETY: the event is live.
        let wait = || unsafe { call!(cuEventSynchronize(self.raw())) };
        self.context.with_handle(wait)
    }

    pub(crate) fn is_complete(&self) -> DriverResult<bool> {
        // SAFETY: the event is live.
        let query = || unsafe { call!(cuEventQuery(self.raw())) };
        DriverError::readiness(self.context.with_handle(query))
    }

    pub(crate) fn milliseconds_until(&self, end: &Self) -> DriverResult<f32> {
        let mut elapsed = 0.0;
        // SAFETY: both events are live, and the output is writable.
        let measure = || unsafe { call!(cuEventElapsedTime(&mut elapsed, self.raw(), end.raw())) };
        self.context.with(measure)?;
        Ok(elapsed)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is live, and not used again.
        let destroy = || unsafe { call!(cuEventDestroy_v2(self.raw())) };
        log_release(self.context.release(destroy));
    }
}
