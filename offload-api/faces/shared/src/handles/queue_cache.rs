//! Lets a launch find its queue and kernel without touching memory that other threads write.
//!
//! A table lookup locks a slot and counts a reference, and a kernel's slot is shared by every
//! thread that launches it. So each queue has a line that holds references to the queue and its
//! recent kernels, at the cost of one uncontended lock.
//!
//! That lock is only ever tried. A launch can block for as long as a kernel runs, and nobody may
//! wait behind it: another launch goes to the tables instead, and a destruction leaves a mark for
//! the holder to act on.

use super::slots::Slots;
use super::{QUEUES, QueueEntry, SYMBOLS, SymbolEntry, Table, Token};
use offload::Result;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};

/// Kernels that a queue remembers. Each has one place, by its token's index.
const KERNELS: usize = 16;

/// By the index of a queue's token.
static LINES: Slots<Line> = Slots::new();

/// Aligned to the pair of cache lines that processors fetch together.
#[derive(Default)]
#[repr(align(128))]
struct Line {
    /// Set after a handle has left its table, so that whoever sees it clear may trust `held`.
    stale: AtomicBool,
    held: Mutex<Held>,
}

type Remembered<T> = Option<(Token, Arc<T>)>;

#[derive(Default)]
struct Held {
    queue: Remembered<QueueEntry>,
    kernels: [Remembered<SymbolEntry>; KERNELS],
}

impl Line {
    /// What the line holds, with nothing in it that was destroyed before this call.
    #[inline]
    fn try_hold(&self) -> Option<MutexGuard<'_, Held>> {
        let mut held = match self.held.try_lock() {
            Ok(held) => held,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return None,
        };
        if self.stale.load(SeqCst) {
            self.clear(&mut held);
        }
        Some(held)
    }

    #[cold]
    fn clear(&self, held: &mut Held) {
        // Reading the mark as it is cleared orders this after the removal that set it last.
        self.stale.swap(false, SeqCst);
        *held = Held::default();
    }

    /// Acts on a mark, unless the line is held: its holder comes here after letting go.
    #[inline]
    fn sweep(&self) {
        while self.stale.load(SeqCst) && self.try_hold().is_some() {
            std::hint::spin_loop();
        }
    }

    fn forget(&self) {
        self.stale.store(true, SeqCst);
        self.sweep();
    }
}

#[inline]
fn recall<'a, T>(
    place: &'a mut Remembered<T>,
    table: &Table<Arc<T>>,
    token: Token,
) -> Result<&'a T> {
    place.take_if(|(known, _)| *known != token);
    match place {
        Some((_, entry)) => Ok(entry),
        None => Ok(&place.insert((token, table.get(token)?)).1),
    }
}

/// Makes the line of a new queue.
pub(crate) fn prepare(queue: Token) {
    LINES.get_or_grow(queue.index());
}

/// Lends `launch` a queue and a symbol.
#[inline]
pub(crate) fn with(
    queue: Token,
    kernel: Token,
    launch: impl FnOnce(&QueueEntry, &SymbolEntry) -> Result<()>,
) -> Result<()> {
    let line = LINES.get(queue.index());
    let outcome = {
        let (mut held, mut unshared) = (line.and_then(Line::try_hold), (None, None));
        let (queue_place, kernel_place) = match held.as_deref_mut() {
            Some(held) => (
                &mut held.queue,
                &mut held.kernels[kernel.index() as usize % KERNELS],
            ),
            None => (&mut unshared.0, &mut unshared.1),
        };
        let queue = recall(queue_place, &QUEUES, queue);
        queue.and_then(|queue| launch(queue, recall(kernel_place, &SYMBOLS, kernel)?))
    };
    line.inspect(|line| line.sweep());
    outcome
}

/// Lets go of a queue that has left its table.
pub(crate) fn forget_queue(queue: Token) {
    LINES.get(queue.index()).inspect(|line| line.forget());
}

/// Lets go of everything, after symbols or several queues have left their tables.
pub(crate) fn forget_all() {
    LINES.iter().for_each(Line::forget);
}
