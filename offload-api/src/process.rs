//! What the runtime must know about its process and the calling thread.

use crate::Result;
use crate::error::ensure;
use std::cell::Cell;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

static LIVE_RUNTIMES: AtomicUsize = AtomicUsize::new(0);
/// Set only in a child, while it still has one thread, so no ordering is needed.
static FORKED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IN_HOST_FUNCTION: Cell<bool> = const { Cell::new(false) };
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

/// While one of these exists, a forked child cannot use the runtime.
pub(crate) struct ForkWatch(());

impl ForkWatch {
    pub(crate) fn new() -> Self {
        extern "C" fn in_child() {
            FORKED.fetch_or(LIVE_RUNTIMES.load(Relaxed) > 0, Relaxed);
        }
        static REGISTER: Once = Once::new();
        // SAFETY: the handler only touches atomics, which is allowed in a forked child.
        REGISTER.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
        LIVE_RUNTIMES.fetch_add(1, Relaxed);
        Self(())
    }
}

impl Drop for ForkWatch {
    fn drop(&mut self) {
        LIVE_RUNTIMES.fetch_sub(1, Relaxed);
    }
}

#[inline]
pub(crate) fn is_forked() -> bool {
    FORKED.load(Relaxed)
}

/// Fails in a child that was forked while a runtime was running: the threads, locks and driver
/// state that it inherited belong to the parent.
#[inline]
pub fn check_not_forked() -> Result<()> {
    ensure!(
        !is_forked(),
        Uninitialized,
        "this process was forked after the runtime started and cannot use it; \
         fork first, or exec"
    );
    Ok(())
}

/// Whether the calling thread is running a queue's host function.
pub fn in_host_function() -> bool {
    IN_HOST_FUNCTION.get()
}

/// Runs a host function, which must not unwind.
pub(crate) fn as_host_function<T>(function: impl FnOnce() -> T) -> T {
    IN_HOST_FUNCTION.set(true);
    let result = function();
    IN_HOST_FUNCTION.set(false);
    result
}

pub(crate) fn is_worker() -> bool {
    IS_WORKER.get()
}

pub(crate) fn become_worker() {
    IS_WORKER.set(true);
}

/// Whether the kernel says that the byte at `address` cannot be read.
pub(crate) fn is_unreadable(address: usize) -> bool {
    let mut byte = 0u8;
    let span = |base: *mut u8| libc::iovec {
        iov_base: base.cast(),
        iov_len: 1,
    };
    let (local, remote) = (span(&raw mut byte), span(address as *mut u8));
    // SAFETY: `local` is one writable byte; the kernel checks `remote` itself.
    let read = unsafe { libc::process_vm_readv(libc::getpid(), &local, 1, &remote, 1, 0) };
    read < 0 && std::io::Error::last_os_error().raw_os_error() == Some(libc::EFAULT)
}
