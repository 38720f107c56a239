//! A vacant slot for each thread to reuse, so that threads which make and destroy objects in quick
//! turn, as events are, do not meet at a table's list of vacancies.

use super::Token;
use crate::lock;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// More threads share them. None belongs to a thread, so none is lost when one ends.
const SHELVES: usize = 32;

/// Aligned to the pair of cache lines that processors fetch together.
#[repr(align(128))]
struct Shelf(Mutex<Option<Token>>);

pub(super) struct Spares([Shelf; SHELVES]);

impl Spares {
    pub(super) const fn new() -> Self {
        Self([const { Shelf(Mutex::new(None)) }; SHELVES])
    }

    /// Swaps the calling thread's spare for `token`.
    pub(super) fn exchange(&self, token: Option<Token>) -> Option<Token> {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static SHELF: usize = THREADS.fetch_add(1, Relaxed) % SHELVES);
        let shelf = &self.0[SHELF.with(|index| *index)];
        std::mem::replace(&mut lock(&shelf.0), token)
    }
}
