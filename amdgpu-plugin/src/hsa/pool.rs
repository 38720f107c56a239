//! Memory pools, their blocks, and pinning.

use super::sys::*;
use super::{Hsa, call, query};
use offload_plugin_sdk::{Error, Result};
use std::ffi::c_void;
use std::ptr::{null, null_mut};

/// A source of memory.
#[derive(Clone)]
pub struct Pool {
    hsa: Hsa,
    pub(super) raw: hsa_amd_memory_pool_t,
    pub segment: hsa_amd_segment_t,
    /// `hsa_amd_memory_pool_global_flag_t` bits; 0 unless blocks can be allocated from it.
    pub flags: u32,
}

impl Pool {
    pub(super) fn new(hsa: &Hsa, raw: hsa_amd_memory_pool_t) -> Result<Self> {
        let mut pool = Self {
            hsa: hsa.clone(),
            raw,
            segment: 0,
            flags: 0,
        };
        pool.segment = pool.info(HSA_AMD_MEMORY_POOL_INFO_SEGMENT)?;
        if pool.segment == HSA_AMD_SEGMENT_GLOBAL
            && pool.info::<u8>(HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED)? != 0
        {
            pool.flags = pool.info(HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS)?;
        }
        Ok(pool)
    }

    /// Reads an attribute whose type is `T`.
    pub fn info<T: bytemuck::Pod>(&self, attribute: hsa_amd_memory_pool_info_t) -> Result<T> {
        let (hsa, pool) = (&self.hsa, self.raw);
        // SAFETY: `query` gives room for any attribute.
        query(|value| unsafe { call!(hsa, hsa_amd_memory_pool_get_info(pool, attribute, value)) })
    }

    /// Allocates whole pages that the pool's owner and `agents` may use.
    pub fn allocate(&self, size: usize, agents: &[hsa_agent_t]) -> Result<Block> {
        let (hsa, mut address) = (&self.hsa, null_mut());
        // SAFETY: the output is writable.
        unsafe {
            call!(
                hsa,
                hsa_amd_memory_pool_allocate(self.raw, size, 0, &mut address)
            )
        }
        .map_err(|error| Error::new(error.code(), format!("{size} bytes: {error}")))?;
        let block = Block {
            hsa: hsa.clone(),
            address: address as usize,
        };
        if !agents.is_empty() {
            let (count, agents) = (agents.len() as u32, agents.as_ptr());
            // SAFETY: there are `count` agents, and the block is the runtime's.
            unsafe {
                call!(
                    hsa,
                    hsa_amd_agents_allow_access(count, agents, null(), address)
                )
            }?;
        }
        Ok(block)
    }

    /// Pins a range with this pool's coherence, and gives the address that `agents` use.
    ///
    /// # Safety
    /// The range stays mapped until it is unpinned.
    pub unsafe fn pin(
        &self,
        host: *mut u8,
        size: usize,
        agents: &[hsa_agent_t],
    ) -> Result<*mut u8> {
        let (count, agents) = (agents.len() as i32, agents.as_ptr().cast_mut());
        let (hsa, host, mut mapped) = (&self.hsa, host.cast(), null_mut());
        // SAFETY: the caller's promise; the runtime only reads the agents.
        unsafe {
            call!(
                hsa,
                hsa_amd_memory_lock_to_pool(host, size, agents, count, self.raw, 0, &mut mapped)
            )
        }?;
        Ok(mapped.cast())
    }

    /// # Safety
    /// `host` starts a pinned range that no work uses.
    pub unsafe fn unpin(&self, host: *mut u8) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { call!(self.hsa, hsa_amd_memory_unlock(host.cast())) }
    }
}

/// Pages from a pool. Its owner keeps it until no work uses it.
pub struct Block {
    hsa: Hsa,
    address: usize,
}

impl Block {
    /// The first byte.
    pub fn address(&self) -> *mut u8 {
        self.address as *mut u8
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let address = self.address().cast();
        // SAFETY: the block came from a pool and is freed once.
        if let Err(error) = unsafe { call!(self.hsa, hsa_amd_memory_pool_free(address)) } {
            log::warn!("{error}");
        }
    }
}

impl Hsa {
    /// What the runtime knows of an address, and the agents that may use it.
    pub fn pointer_info(&self, address: *const u8) -> Result<(hsa_amd_pointer_info_t, Vec<u64>)> {
        unsafe extern "C" fn allocate(size: usize) -> *mut c_void {
            // SAFETY: any size is allowed.
            unsafe { libc::malloc(size.max(1)) }
        }
        let mut info = hsa_amd_pointer_info_t {
            size: size_of::<hsa_amd_pointer_info_t>() as u32,
            ..Default::default()
        };
        let (address, mut count, mut list) = (address.cast(), 0, null_mut());
        // SAFETY: the address is only looked up. The list is null, or `count` agents from `malloc`.
        unsafe {
            call!(
                self,
                hsa_amd_pointer_info(address, &mut info, Some(allocate), &mut count, &mut list)
            )?;
            let count = if list.is_null() { 0 } else { count as usize };
            let agents = (0..count).map(|index| (*list.add(index)).handle).collect();
            libc::free(list.cast());
            Ok((info, agents))
        }
    }
}
