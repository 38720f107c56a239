//! Freed GPU blocks kept for reuse, each with the work that must finish first.

use super::Request;
use crate::queue::Fence;
use std::collections::{BTreeMap, VecDeque};

const SMALLEST_CLASS: usize = 256;
/// Each block counts as at least this much, which bounds their number too.
const LEAST_CHARGE: usize = 4096;

/// A device's id and what its plugin was asked for.
pub(super) type Class = (usize, Request);

pub(super) struct Cached {
    pub(super) address: usize,
    pub(super) fence: Fence,
    age: u64,
}

pub(super) struct Cache {
    /// Oldest first.
    bins: BTreeMap<Class, VecDeque<Cached>>,
    charged: usize,
    limit: usize,
    clock: u64,
}

/// Rounds up by at most an eighth, so that nearby sizes share blocks.
pub(super) fn class_size(size: usize) -> usize {
    let mask = (1 << size.ilog2().saturating_sub(3)) - 1;
    let rounded = size.checked_add(mask).map_or(size, |sum| sum & !mask);
    rounded.max(SMALLEST_CLASS)
}

pub(super) fn charge(size: usize) -> usize {
    size.max(LEAST_CHARGE)
}

impl Cache {
    pub(super) fn new(limit: usize) -> Self {
        Self {
            bins: BTreeMap::new(),
            charged: 0,
            limit,
            clock: 0,
        }
    }

    /// The newest block if it is known to be unused, else the oldest, which is the likeliest.
    pub(super) fn take(&mut self, class: Class) -> Option<Cached> {
        let bin = self.bins.get_mut(&class)?;
        let cached = if bin.back()?.fence.is_known_passed() {
            bin.pop_back()
        } else {
            bin.pop_front()
        };
        self.charged -= charge(class.1.size);
        cached
    }

    /// Returns a block that [`take`](Self::take) gave and that is still in use.
    pub(super) fn put_back(&mut self, class: Class, cached: Cached) {
        self.charged += charge(class.1.size);
        self.bins.entry(class).or_default().push_front(cached);
    }

    /// Adds a block, and gives the oldest ones that no longer fit, if there are any.
    pub(super) fn add(
        &mut self,
        class: Class,
        address: usize,
        fence: Fence,
    ) -> Option<Vec<Cached>> {
        self.clock += 1;
        self.charged += charge(class.1.size);
        let cached = Cached {
            address,
            fence,
            age: self.clock,
        };
        self.bins.entry(class).or_default().push_back(cached);
        (self.charged > self.limit).then(|| self.shrink_to(self.limit))
    }

    pub(super) fn shrink_to(&mut self, limit: usize) -> Vec<Cached> {
        let mut evicted = Vec::new();
        while self.charged > limit {
            let bins = self.bins.iter_mut();
            let ages = bins.filter_map(|(class, bin)| Some((bin.front()?.age, class, bin)));
            let Some((_, class, bin)) = ages.min_by_key(|&(age, ..)| age) else {
                break;
            };
            self.charged -= charge(class.1.size);
            evicted.extend(bin.pop_front());
        }
        evicted
    }
}
