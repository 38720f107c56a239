//! Lets a call find its queue and kernel without touching memory that other threads write.
//!
//! A table lookup locks a slot and counts a reference, and a kernel's slot is shared by every
//! thread that launches it. So each queue has a [`Line`] that holds references to the queue and
//! its recent kernels and devices. A call can block for as long as a kernel runs, so nobody waits
//! for a line: a second call on that queue goes to the tables instead.

use super::line::Line;
use super::place::{Place, recall};
use super::slots::Slots;
use super::{DEVICES, DeviceEntry, QUEUES, QueueEntry, SYMBOLS, SymbolEntry, Token};
use offload::{Result, rarely};

/// Kernels that a queue remembers. Each has one place, by its token's index.
const KERNELS: usize = 16;

/// By the index of a queue's token.
static LINES: Slots<Line<Recent>> = Slots::new();

#[derive(Default)]
struct Recent {
    queue: Place<QueueEntry>,
    kernels: [Place<SymbolEntry>; KERNELS],
    devices: [Place<DeviceEntry>; 2],
}

/// Lends `f` what a queue remembers: its line's places if that is free, or else empty ones.
#[inline(always)]
fn with_recent(queue: Token, f: impl FnOnce(&mut Recent) -> Result<()>) -> Result<()> {
    let line = LINES.get(queue.index());
    let line = line.ok_or_else(|| QUEUES.refuse(queue))?;
    line.with(
        #[inline(always)]
        move |recent| match recent {
            Some(recent) => f(recent),
            None => rarely(move || f(&mut Recent::default())),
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
    with_recent(queue, |recent| {
        f(recall(&mut recent.queue, &QUEUES, queue)?)
    })
}

/// Lends `f` a queue and a symbol.
#[inline(always)]
pub(crate) fn with_queue_and_symbol(
    queue: Token,
    symbol: Token,
    f: impl FnOnce(&QueueEntry, &SymbolEntry) -> Result<()>,
) -> Result<()> {
    with_recent(
        queue,
        #[inline(always)]
        move |recent| {
            let queue = recall(&mut recent.queue, &QUEUES, queue)?;
            let place = &mut recent.kernels[symbol.index() as usize % KERNELS];
            f(queue, recall(place, &SYMBOLS, symbol)?)
        },
    )
}

/// Lends `f` a queue and the devices of a copy's two sides.
#[inline(always)]
pub(crate) fn with_queue_and_devices(
    queue: Token,
    devices: [Option<Token>; 2],
    f: impl FnOnce(&QueueEntry, [Option<&DeviceEntry>; 2]) -> Result<()>,
) -> Result<()> {
    with_recent(queue, move |recent| {
        let queue = recall(&mut recent.queue, &QUEUES, queue)?;
        let [first, second] = &mut recent.devices;
        // A copy in the other direction has the same two, swapped.
        let is_swapped = first.as_ref().map(|(token, _)| *token) != devices[0];
        let (to, from) = if is_swapped {
            (second, first)
        } else {
            (first, second)
        };
        let to = devices[0].map(|token| recall(to, &DEVICES, token));
        let from = devices[1].map(|token| recall(from, &DEVICES, token));
        f(queue, [to.transpose()?, from.transpose()?])
    })
}

/// Lets go of a queue that has left its table.
pub(crate) fn forget_queue(queue: Token) {
    LINES.get(queue.index()).inspect(|line| line.invalidate());
}

/// Stops serving what the lines hold, without dropping it.
pub(super) fn mark_stale() {
    LINES.iter().for_each(Line::mark_stale);
}

/// Lets go of everything, after symbols or several queues have left their tables.
pub(crate) fn forget_all() {
    LINES.iter().for_each(Line::invalidate);
}
