//! The calls that all contestants have, so that each benchmark is written once.

use anyhow::Result;
use std::ops::Deref;

/// Where a block lives.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Memory {
    Device,
    Pinned,
}

/// Which side of a copy is the device.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    ToDevice,
    ToHost,
}

/// One way to drive the GPU. Queues and addresses are numbers that it gave out itself.
///
/// # Safety
/// For each `unsafe` method: queues are live, and memory is valid until the work has finished.
pub(super) trait Contestant: Sync {
    /// Sets up a thread that has no context current, as a program that uses this way would.
    fn adopt_thread(&self) -> Result<()> {
        Ok(())
    }

    fn create_queue(&self) -> Result<usize>;
    unsafe fn destroy_queue(&self, queue: usize) -> Result<()>;
    unsafe fn sync(&self, queue: usize) -> Result<()>;
    /// Launches one work-item that adds 1 to a `u32`.
    unsafe fn increment(&self, queue: usize, counter: usize) -> Result<()>;
    /// Makes an event at the queue's end, waits for it and destroys it.
    unsafe fn event_round_trip(&self, queue: usize) -> Result<()>;
    fn allocate(&self, memory: Memory, size: usize) -> Result<usize>;
    unsafe fn free(&self, memory: Memory, address: usize) -> Result<()>;
    unsafe fn copy(
        &self,
        queue: usize,
        way: Direction,
        ends: [usize; 2],
        size: usize,
    ) -> Result<()>;
    unsafe fn fill(&self, queue: usize, address: usize, pattern: &[u8], size: usize) -> Result<()>;
}

/// A queue or a block, released when dropped.
pub(super) struct Owned<'a> {
    owner: &'a dyn Contestant,
    value: usize,
    memory: Option<Memory>,
}

impl<'a> Owned<'a> {
    pub(super) fn queue(owner: &'a dyn Contestant) -> Result<Self> {
        Ok(Self {
            owner,
            value: owner.create_queue()?,
            memory: None,
        })
    }

    pub(super) fn block(owner: &'a dyn Contestant, memory: Memory, size: usize) -> Result<Self> {
        Ok(Self {
            owner,
            value: owner.allocate(memory, size)?,
            memory: Some(memory),
        })
    }
}

impl Deref for Owned<'_> {
    type Target = usize;

    fn deref(&self) -> &usize {
        &self.value
    }
}

impl Drop for Owned<'_> {
    fn drop(&mut self) {
        // SAFETY: the object is the owner's, and is not used again. Every contestant lets
        // pending work finish.
        let _ = self.owner.adopt_thread().and_then(|()| unsafe {
            match self.memory {
                Some(memory) => self.owner.free(memory, self.value),
                None => self.owner.destroy_queue(self.value),
            }
        });
    }
}
