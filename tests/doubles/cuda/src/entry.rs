//! What every entry point does: take the lock, count the call, and inject a failure.

use crate::Outcome;
use crate::raw::{CUDA_SUCCESS, CUresult};
use crate::state::{self, CHANGED, State};
use std::ops::{Deref, DerefMut};
use std::sync::MutexGuard;

/// The state, locked for a call.
pub(crate) struct Call(Option<MutexGuard<'static, State>>);

impl Call {
    /// Lets go of the lock until `condition` holds.
    pub(crate) fn wait_until(&mut self, condition: impl Fn(&State) -> bool) {
        let guard = self.0.take().expect("the lock is held");
        self.0 = CHANGED.wait_while(guard, |state| !condition(state)).ok();
    }

    /// Runs `body` without the lock.
    pub(crate) fn unlocked(&mut self, body: impl FnOnce()) {
        self.0 = None;
        body();
        self.0 = Some(state::lock());
    }
}

impl Deref for Call {
    type Target = State;

    fn deref(&self) -> &State {
        self.0.as_ref().expect("the lock is held")
    }
}

impl DerefMut for Call {
    fn deref_mut(&mut self) -> &mut State {
        self.0.as_mut().expect("the lock is held")
    }
}

pub(crate) fn enter(name: &'static str, body: impl FnOnce(&mut Call) -> Outcome) -> CUresult {
    let mut call = Call(Some(state::lock()));
    let injected = call.failure.take_if(|failure| {
        failure.after = failure.after.wrapping_sub(1);
        failure.after == u64::MAX
    });
    let Some(failure) = injected else {
        return body(&mut call).err().unwrap_or(CUDA_SUCCESS);
    };
    call.failed_call = name;
    let releases = ["Destroy", "Free", "Unload", "Unregister", "Release", "Pop"];
    if releases.iter().any(|verb| name.contains(verb)) {
        let _ = body(&mut call);
    }
    failure.code
}

/// Defines entry points, each checked against the type that NVIDIA's header gives it. A body may
/// use its pointers as that header describes them.
macro_rules! entry_points {
    ($($signature:ident fn $name:ident($call:tt $(, $argument:ident: $type:ty)* $(,)?) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> CUresult {
            // SAFETY: the caller keeps the rules of the driver's API for every pointer.
            #[allow(unused_unsafe)]
            $crate::entry::enter(stringify!($name), |$call| unsafe { $body })
        }
        const _: $signature = Some($name);
    )*};
}

pub(crate) use entry_points;

/// Writes an output, and succeeds.
///
/// # Safety
/// `output` is writable.
pub(crate) unsafe fn give<T>(output: *mut T, value: T) -> Outcome {
    // SAFETY: the caller's promise.
    unsafe { output.write(value) };
    Ok(())
}
