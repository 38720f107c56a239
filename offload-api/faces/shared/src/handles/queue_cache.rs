//! Lets a call find its queue and kernel without touching memory that other threads write.
//!
//! A table lookup locks a slot and counts a reference, and a kernel's slot is shared by every
//! thread that launches it. So each queue has a [`Line`] that holds references to the queue and
//! its recent kernels. A call can block for as long as a kernel runs, so nobody waits for a line:
//! a second call on that queue goes to the tables instead.

use super::line::Line;
use super::place::{Place, recall};
use super::slots::Slots;
use super::{QUEUES, QueueEntry, SYMBOLS, SymbolEntry, Token};
use offload::{Result, rarely};

/// Kernels that a queue remembers. Each has one place, by its token's index.
const KERNELS: usize = 16;

/// By the index of a queue's token.
static LINES: Slots<Line<Recent>> = Slots::new();

#[derive(Default)]
struct Recent {
    queue: Place<QueueEntry>,
    kernels: [Place<SymbolEntry>; KERNELS],
}

/// Lends `f` the places of a queue and a kernel: its line's if that is free, or else empty ones.
#[inline(always)]
fn with_places(
    queue: Token,
    kernel: Token,
    f: impl FnOnce(&mut Place<QueueEntry>, &mut Place<SymbolEntry>) -> Result<()>,
) -> Result<()> {
    let line = LINES.get(queue.index());
    let line = line.ok_or_else(|| QUEUES.refuse(queue))?;
    line.with(
        #[inline(always)]
        move |recent| {
            let Some(recent) = recent else {
                return rarely(move || f(&mut None, &mut None));
            };
            let place = kernel.index() as usize % KERNELS;
            f(&mut recent.queue, &mut recent.kernels[place])
        },
    )
}

/// Makes the line of a new queue, before its handle is given out.
pub(crate) fn prepare(queue: Token) {
    LINES.get_or_grow(queue.index());
}

/// Lends `f` a queue.
#[inline(always)]
pub(crate) fn with_queue(queue: Token, f: impl FnOnce(&QueueEntry) -> Result<()>) -> Result<()> {
    with_places(queue, Token::NULL, |place, _| {
        f(recall(place, &QUEUES, queue)?)
    })
}

/// Lends `f` a queue and a symbol.
#[inline(always)]
pub(crate) fn with_queue_and_symbol(
    queue: Token,
    symbol: Token,
    f: impl FnOnce(&QueueEntry, &SymbolEntry) -> Result<()>,
) -> Result<()> {
    with_places(
        queue,
        symbol,
        #[inline(always)]
        move |queue_place, symbol_place| {
            let queue = recall(queue_place, &QUEUES, queue)?;
            f(queue, recall(symbol_place, &SYMBOLS, symbol)?)
        },
    )
}

/// Lets go of a queue that has left its table.
pub(crate) fn forget_queue(queue: Token) {
    LINES.get(queue.index()).inspect(|line| line.invalidate());
}

/// Lets go of everything, after symbols or several queues have left their tables.
pub(crate) fn forget_all() {
    LINES.iter().for_each(Line::invalidate);
}
