//! The map from addresses to the blocks and variables that the core knows.

use super::{MemoryKind, Request};
use crate::device::DeviceState;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

/// How many GPU blocks are remembered after they go back to their driver.
const REMEMBERED_RELEASES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Usage {
    /// Allocated in this context.
    User(u64),
    /// Allocated by the core for itself.
    Internal,
    /// In the cache, or waiting for queued work; also a variable of a program that so waits.
    Freed,
    /// A program's global variable.
    Variable,
}

pub(super) struct Block {
    pub(super) device: Arc<DeviceState>,
    /// What the plugin was asked for, which may be more than `size`.
    pub(super) request: Request,
    pub(super) size: usize,
    pub(super) usage: Usage,
    /// Changes each time the block is handed out.
    pub(super) serial: u64,
}

/// A copy of a block's record, for use outside the lock.
#[derive(Clone)]
pub(crate) struct BlockView {
    pub(crate) device: Arc<DeviceState>,
    pub(crate) base: usize,
    pub(crate) size: usize,
    pub(crate) kind: MemoryKind,
    pub(crate) usage: Usage,
    serial: u64,
}

/// Names one use of a block, so that its end can be noticed even if the address is used again.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Claim {
    pub(crate) base: usize,
    serial: u64,
}

impl BlockView {
    pub(crate) fn context(&self) -> Option<u64> {
        match self.usage {
            Usage::User(context) => Some(context),
            _ => None,
        }
    }

    /// Whether `size` bytes from `address`, which is not below the base, lie inside.
    pub(crate) fn holds(&self, address: usize, size: usize) -> bool {
        (address - self.base)
            .checked_add(size)
            .is_some_and(|end| end <= self.size)
    }

    pub(crate) fn claim(&self) -> Claim {
        Claim {
            base: self.base,
            serial: self.serial,
        }
    }
}

#[derive(Default)]
pub(super) struct Blocks {
    pub(super) by_base: BTreeMap<usize, Block>,
    /// GPU blocks that have no record any more, but that their driver may still vouch for.
    leaving: Vec<BlockView>,
    released: VecDeque<Range<usize>>,
    last_serial: u64,
}

impl Blocks {
    pub(super) fn next_serial(&mut self) -> u64 {
        self.last_serial += 1;
        self.last_serial
    }

    /// The last block that overlaps the range, counting the slack that the cache adds.
    pub(super) fn overlapping(&self, range: Range<usize>) -> Option<BlockView> {
        let (&base, block) = self.by_base.range(..range.end).next_back()?;
        (range.start.saturating_sub(base) < block.request.size).then(|| BlockView {
            device: block.device.clone(),
            base,
            size: block.size,
            kind: block.request.kind,
            usage: block.usage,
            serial: block.serial,
        })
    }

    pub(super) fn is_live(&self, claim: Claim) -> bool {
        let block = self.by_base.get(&claim.base);
        block.is_some_and(|block| block.serial == claim.serial && block.usage != Usage::Freed)
    }

    /// Call [`note_left`](Self::note_left) once the driver has taken the block back.
    pub(super) fn remove(&mut self, base: usize) -> Option<Block> {
        let block = self.by_base.remove(&base)?;
        if block.device.is_discrete() {
            self.leaving.push(BlockView {
                device: block.device.clone(),
                base,
                size: block.request.size,
                kind: block.request.kind,
                usage: Usage::Freed,
                serial: block.serial,
            });
            self.released.truncate(REMEMBERED_RELEASES - 1);
            self.released.push_front(base..base + block.request.size);
        }
        Some(block)
    }

    pub(super) fn note_left(&mut self, block: &Block) {
        self.leaving.retain(|view| view.serial != block.serial);
    }

    pub(super) fn leaving(&self, address: usize) -> Option<&BlockView> {
        let mut views = self.leaving.iter();
        views.find(|view| address >= view.base && view.holds(address, 1))
    }

    pub(super) fn was_released(&self, address: usize) -> bool {
        self.released.iter().any(|range| range.contains(&address))
    }
}
