//! Handles: the tables from tokens to the core's objects.

mod entries;
mod line;
pub(crate) mod owner_cache;
mod place;
pub(crate) mod queue_cache;
mod slots;
mod spares;
mod table;
mod token;

/// What `line` is built from. Its model test puts loom's here.
mod sync {
    pub(super) use std::hint::spin_loop;
    pub(super) use std::sync::atomic::AtomicBool;
    pub(super) use try_lock::{Locked, TryLock};
}

pub(crate) use entries::*;
pub(crate) use table::{Epoch, Table};
pub(crate) use token::Token;

use std::sync::Arc;
use token::Kind;

pub(crate) static PLATFORMS: Table<offload::Platform> = Table::new(Kind::Platform);
pub(crate) static DEVICES: Table<Arc<DeviceEntry>> = Table::new(Kind::Device);
pub(crate) static CONTEXTS: Table<Arc<ContextEntry>> = Table::new(Kind::Context);
pub(crate) static QUEUES: Table<Arc<QueueEntry>> = Table::new(Kind::Queue);
pub(crate) static EVENTS: Table<EventEntry> = Table::new(Kind::Event);
pub(crate) static PROGRAMS: Table<Arc<ProgramEntry>> = Table::new(Kind::Program);
pub(crate) static SYMBOLS: Table<Arc<SymbolEntry>> = Table::new(Kind::Symbol);
pub(crate) static LISTS: Table<Arc<ListEntry>> = Table::new(Kind::CommandList);

/// Ends every handle of an epoch. Dropping the result releases the objects, users before what
/// they use, and may block.
pub(crate) fn close_all(epoch: Epoch) -> impl Sized + use<> {
    struct CachedObjects;
    impl Drop for CachedObjects {
        fn drop(&mut self) {
            queue_cache::forget_all();
            owner_cache::forget();
        }
    }
    let objects = (
        CachedObjects,
        LISTS.close(epoch),
        EVENTS.close(epoch),
        QUEUES.close(epoch),
        SYMBOLS.close(epoch),
        PROGRAMS.close(epoch),
        CONTEXTS.close(epoch),
        DEVICES.close(epoch),
        PLATFORMS.close(epoch),
    );
    // The result lives until queued work is done, and a new epoch can begin before that.
    queue_cache::mark_stale();
    owner_cache::mark_stale();
    objects
}
