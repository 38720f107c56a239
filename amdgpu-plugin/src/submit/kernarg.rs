//! The ring of kernel arguments behind one hardware queue.
//!
//! Arguments must last until their kernel has *ended*, which the read index does not tell. So the
//! ring is cut into chunks, and leaving a chunk costs one barrier packet, whose tick frees it.

use crate::code_object::MAX_ARGUMENT_BYTES;
use crate::device::Device;
use crate::hsa::Block;
use offload_plugin_sdk::Result;

const CHUNKS: usize = 16;
/// Room for the largest block with its padding, and for what a cooperative launch adds to it.
const CHUNK_SIZE: usize = 2 * MAX_ARGUMENT_BYTES;

pub struct KernargRing {
    memory: Block,
    chunk: usize,
    /// Bytes taken from the present chunk.
    used: usize,
    /// The tick after which each chunk may be written again.
    free_after: [u64; CHUNKS],
}

impl KernargRing {
    pub fn new(device: &Device) -> Result<Self> {
        let pool = &device.pools.arguments;
        Ok(Self {
            memory: pool.allocate(CHUNKS * CHUNK_SIZE, &[device.agent.raw])?,
            chunk: 0,
            used: 0,
            free_after: [0; CHUNKS],
        })
    }

    /// Whether the present chunk has room. `alignment` is a power of two, at most a page.
    #[inline]
    pub fn fits(&self, size: usize, alignment: usize) -> bool {
        self.aligned(alignment) + size <= CHUNK_SIZE
    }

    /// Takes a block that [fits](Self::fits).
    #[inline]
    pub fn take(&mut self, size: usize, alignment: usize) -> &mut [u8] {
        assert!(self.fits(size, alignment));
        let start = self.aligned(alignment);
        self.used = start + size;
        // SAFETY: the range is in the present chunk, past all that packets refer to.
        unsafe {
            let start = self.memory.address().add(self.chunk * CHUNK_SIZE + start);
            std::slice::from_raw_parts_mut(start, size)
        }
    }

    /// The tick that must have passed before [`advance`](Self::advance).
    pub fn next_chunk_free_after(&self) -> u64 {
        self.free_after[(self.chunk + 1) % CHUNKS]
    }

    /// Moves on. `tick` follows every packet that uses the chunk being left.
    pub fn advance(&mut self, tick: u64) {
        self.free_after[self.chunk] = tick;
        self.chunk = (self.chunk + 1) % CHUNKS;
        self.used = 0;
    }

    #[inline]
    fn aligned(&self, alignment: usize) -> usize {
        (self.used + alignment - 1) & !(alignment - 1)
    }
}
