//! The work-items of a group once one of them has had to wait: who runs next.
//!
//! The work-item that waited first stays on the group's stack. Those before it have returned, and
//! each later one gets a stack when its first turn comes.

use super::arch::{Suspended, prefetch};
use super::stacks::Stacks;
use super::stop::Stop;

const DEFAULT_STACK_SIZE: usize = 128 << 10;
const PREFETCH_DISTANCE: usize = 4;
const ENDED: u64 = u64::MAX;

#[derive(Clone, Copy)]
struct Item {
    /// Null until it has started.
    stack: Suspended,
    /// It can run once this many barriers have opened.
    barriers: u64,
}

/// Why a work-item gives up the thread.
#[derive(Clone, Copy)]
pub(super) enum Leave {
    Barrier { site: u32 },
    Yield,
    Return,
    Exit,
}

pub(super) enum Next {
    Resume(Suspended),
    /// The current work-item is to start on the stack with this top.
    Start(*mut usize),
    GroupDone,
}

#[derive(Default)]
pub(super) struct Fibers {
    stacks: Option<Stacks>,
    items: Vec<Item>,
    /// The one on the group's stack.
    first: usize,
    current: usize,
    /// Work-items that have neither returned nor exited.
    live: usize,
    waiting: usize,
    any_returned: bool,
    /// The barrier that is being waited at.
    site: u32,
    opened: u64,
}

impl Fibers {
    pub(super) fn stacks(&self) -> Option<&Stacks> {
        self.stacks.as_ref()
    }

    pub(super) fn current(&self) -> u32 {
        self.current as u32
    }

    /// Takes over a group of `count` work-items, of which `first` is running.
    pub(super) fn start(&mut self, first: u32, count: u32, stack_size: usize) -> Result<(), Stop> {
        let (first, count) = (first.min(count - 1) as usize, count as usize);
        let size = stack_size.max(DEFAULT_STACK_SIZE);
        if !self
            .stacks()
            .is_some_and(|stacks| stacks.holds(count, size))
        {
            self.stacks = None;
            let stacks = Stacks::new(count.next_power_of_two(), size);
            self.stacks = Some(stacks.map_err(Stop::Resources)?);
        }
        let item = |barriers| Item {
            stack: std::ptr::null_mut(),
            barriers,
        };
        self.items.clear();
        self.items.resize(first, item(ENDED));
        self.items.resize(count, item(0));
        (self.first, self.current, self.live) = (first, first, count - first);
        (self.waiting, self.opened, self.any_returned) = (0, 0, first != 0);
        Ok(())
    }

    /// Drops stacks that a failed kernel may have damaged.
    pub(super) fn discard_stacks(&mut self) {
        self.stacks = None;
    }

    /// Puts the current work-item aside, at `stack`, and picks the next. `on_full` is called with
    /// the site of a barrier that all have reached, before it opens.
    #[inline(always)]
    pub(super) fn switch(
        &mut self,
        why: Leave,
        stack: Suspended,
        on_full: impl FnOnce(u32) -> Result<(), Stop>,
    ) -> Result<Next, Stop> {
        let Some(stacks) = &self.stacks else {
            return Err(Stop::NoItemEntry);
        };
        if self.current != self.first && stacks.is_overrun(self.current, stack) {
            let size = stacks.size();
            return Err(Stop::StackOverrun { size });
        }
        let barriers = match why {
            Leave::Barrier { site } => {
                if self.waiting != 0 && site != self.site {
                    return Err(Stop::DivergentBarrier(None));
                }
                (self.site, self.waiting) = (site, self.waiting + 1);
                self.opened + 1
            }
            Leave::Yield => self.opened,
            Leave::Return | Leave::Exit => {
                self.any_returned |= matches!(why, Leave::Return);
                self.live -= 1;
                ENDED
            }
        };
        self.items[self.current] = Item { stack, barriers };
        let mut next = self.current + 1;
        if self.waiting == self.live {
            if self.live == 0 {
                return Ok(Next::GroupDone);
            }
            if self.any_returned {
                return Err(Stop::DivergentBarrier(None));
            }
            on_full(self.site)?;
            (self.opened, self.waiting, next) = (self.opened + 1, 0, 0);
        } else if matches!(why, Leave::Yield) && self.waiting + 1 == self.live {
            return Ok(Next::Resume(stack));
        }
        // Fewer wait than live, so one can run.
        let item = loop {
            match self.items.get(next) {
                Some(item) if item.barriers <= self.opened => break item,
                Some(_) => next += 1,
                None => next = 0,
            }
        };
        self.current = next;
        // Each switch waits for the registers of the one before, so a cache miss would stall all.
        if let Some(soon) = self.items.get(next + PREFETCH_DISTANCE) {
            prefetch(soon.stack);
        }
        Ok(if item.stack.is_null() {
            Next::Start(stacks.top(next))
        } else {
            Next::Resume(item.stack)
        })
    }
}
