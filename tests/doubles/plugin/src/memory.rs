//! The mock's memory. Work looks its addresses up when it runs, which exposes an early free.

use std::collections::BTreeMap;
use std::ptr::null_mut;
use std::sync::{Mutex, MutexGuard};

use offload_plugin_sdk::{Allocation, Error, ErrorCode, MemoryKind, Result};

use crate::faults::Counted;
use crate::require;

/// Bytes of each kind of memory that a device has. Small, so that tests can use it up.
pub(crate) const CAPACITY: usize = 512 << 20;
const PAGE: usize = 4096;

struct Mapping {
    start: usize,
    length: usize,
}

impl Mapping {
    fn new(length: usize, protection: i32) -> Self {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new anonymous mapping touches no existing memory.
        let start = unsafe { libc::mmap(null_mut(), length, protection, flags, -1, 0) };
        assert_ne!(start, libc::MAP_FAILED, "cannot map {length} bytes");
        Self {
            start: start as usize,
            length,
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this value owns the mapping.
        unsafe { libc::munmap(self.start as *mut _, self.length) };
    }
}

struct Block {
    size: usize,
    /// `None` for a registered range or a variable.
    request: Option<(u32, MemoryKind, usize)>,
    /// Where the bytes really are.
    bytes: usize,
    _mappings: Vec<Mapping>,
    _counted: Counted,
}

pub(crate) struct Memory {
    /// The device cannot reach the process's other memory, nor the CPU device memory.
    discrete: bool,
    blocks: Mutex<BTreeMap<usize, Block>>,
}

impl Memory {
    pub(crate) fn new(discrete: bool) -> Self {
        Self {
            discrete,
            blocks: Mutex::default(),
        }
    }

    fn blocks(&self) -> MutexGuard<'_, BTreeMap<usize, Block>> {
        self.blocks.lock().unwrap()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.blocks().is_empty()
    }

    fn map(&self, size: usize, request: Option<(u32, MemoryKind, usize)>, hidden: bool) -> usize {
        let mut mappings = vec![Mapping::new(size, libc::PROT_READ | libc::PROT_WRITE)];
        let bytes = mappings[0].start;
        if hidden && self.discrete {
            mappings.insert(0, Mapping::new(size, libc::PROT_NONE));
        }
        let address = mappings[0].start;
        let block = Block {
            size,
            request,
            bytes,
            _mappings: mappings,
            _counted: Counted::new(),
        };
        self.blocks().insert(address, block);
        address
    }

    pub(crate) fn allocate(&self, request: Allocation) -> Result<usize> {
        let Allocation {
            device,
            kind,
            size,
            alignment,
            ..
        } = request;
        require(
            size > 0 && alignment >= 16 && alignment.is_power_of_two(),
            format_args!("{request:?}"),
        );
        if alignment > PAGE {
            return Err(Error::new(
                ErrorCode::Unsupported,
                format!("alignment {alignment} is above {PAGE}"),
            ));
        }
        let same_pool = |block: &&Block| {
            block
                .request
                .is_some_and(|(d, k, _)| (d, k) == (device, kind))
        };
        let used: usize = self
            .blocks()
            .values()
            .filter(same_pool)
            .map(|block| block.size)
            .sum();
        if size > CAPACITY.saturating_sub(used) {
            let message = format!("{size} bytes do not fit: {used} of {CAPACITY} are in use");
            return Err(Error::new(ErrorCode::OutOfResources, message));
        }
        Ok(self.map(
            size,
            Some((device, kind, alignment)),
            kind == MemoryKind::Device,
        ))
    }

    pub(crate) fn free(&self, address: usize, request: Allocation) {
        let given = (
            request.size,
            Some((request.device, request.kind, request.alignment)),
        );
        let block = self.blocks().remove(&address);
        require(
            block.is_some_and(|block| (block.size, block.request) == given),
            format_args!("{address:#x} was not allocated as {request:?}"),
        );
    }

    pub(crate) fn add_variable(&self, size: usize) -> usize {
        self.map(size, None, true)
    }

    pub(crate) fn overlaps(&self, address: usize, size: usize) -> bool {
        let blocks = self.blocks();
        let last = blocks.range(..address + size).next_back();
        last.is_some_and(|(start, block)| start + block.size > address)
    }

    pub(crate) fn register(&self, address: usize, size: usize) {
        require(
            !self.overlaps(address, size),
            format_args!("the range registered at {address:#x} overlaps another"),
        );
        let block = Block {
            size,
            request: None,
            bytes: address,
            _mappings: Vec::new(),
            _counted: Counted::new(),
        };
        self.blocks().insert(address, block);
    }

    /// Removes a registered range or a variable.
    pub(crate) fn remove(&self, address: usize) {
        let block = self.blocks().remove(&address);
        require(
            block.is_some_and(|block| block.request.is_none()),
            format_args!("{address:#x} is not registered"),
        );
    }

    /// Where the bytes of a range that the device uses really are.
    pub(crate) fn resolve(&self, address: usize, size: usize) -> *mut u8 {
        if !self.discrete {
            return address as *mut u8;
        }
        let blocks = self.blocks();
        let found = blocks.range(..=address).next_back();
        let found = found.filter(|(start, block)| address + size <= **start + block.size);
        require(
            found.is_some(),
            format_args!("the device cannot reach {size} bytes at {address:#x}"),
        );
        found.map_or(null_mut(), |(start, block)| {
            (block.bytes + (address - start)) as *mut u8
        })
    }
}
