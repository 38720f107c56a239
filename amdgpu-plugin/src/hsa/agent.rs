//! Agents: the CPUs and GPUs that the runtime knows.

use super::sys::*;
use super::{Hsa, Pool, call, collect, query, text_of};
use offload_plugin_sdk::{ErrorCode, Result};

/// One CPU socket or GPU.
#[derive(Clone)]
pub struct Agent {
    pub hsa: Hsa,
    pub raw: hsa_agent_t,
}

impl Agent {
    /// Every agent, after the runtime has applied `ROCR_VISIBLE_DEVICES`.
    pub fn all(hsa: &Hsa) -> Result<Vec<Self>> {
        // SAFETY: the visitor and its data belong together.
        let agents = collect(|visit, data| unsafe { call!(hsa, hsa_iterate_agents(visit, data)) })?;
        let wrap = |raw| Self {
            hsa: hsa.clone(),
            raw,
        };
        Ok(agents.into_iter().map(wrap).collect())
    }

    /// Reads an attribute whose type is `T`; a `bool` is a `u8`.
    pub fn info<T: bytemuck::Pod>(&self, attribute: hsa_agent_info_t) -> Result<T> {
        // SAFETY: `query` gives room for any attribute.
        query(|value| unsafe { call!(self.hsa, hsa_agent_get_info(self.raw, attribute, value)) })
    }

    /// Reads an attribute that an older runtime does not know.
    pub fn newer_info<T: bytemuck::Pod>(&self, attribute: hsa_agent_info_t) -> Result<Option<T>> {
        match self.info(attribute) {
            Err(error) if error.code() == ErrorCode::InvalidArgument => Ok(None),
            result => result.map(Some),
        }
    }

    /// Reads an attribute that is an array of up to 64 characters.
    pub fn text(&self, attribute: hsa_agent_info_t) -> Result<String> {
        Ok(text_of(&self.info::<[u8; 64]>(attribute)?))
    }

    /// The names of its exact instruction set and then of any generic one.
    pub fn isa_names(&self) -> Result<Vec<String>> {
        let hsa = &self.hsa;
        // SAFETY: the visitor and its data belong together.
        let isas = collect(|visit, data| unsafe {
            call!(hsa, hsa_agent_iterate_isas(self.raw, visit, data))
        })?;
        let name_of = |isa| {
            let get = |attribute, value| {
                // SAFETY: both uses below give enough room.
                unsafe { call!(hsa, hsa_isa_get_info_alt(isa, attribute, value)) }
            };
            let length: u32 = query(|value| get(HSA_ISA_INFO_NAME_LENGTH, value))?;
            let mut name = vec![0u8; length as usize + 1];
            get(HSA_ISA_INFO_NAME, name.as_mut_ptr().cast())?;
            Ok(text_of(&name))
        };
        isas.into_iter().map(name_of).collect()
    }

    /// Its memory pools.
    pub fn pools(&self) -> Result<Vec<Pool>> {
        let hsa = &self.hsa;
        // SAFETY: the visitor and its data belong together.
        let pools = collect(|visit, data| unsafe {
            call!(
                hsa,
                hsa_amd_agent_iterate_memory_pools(self.raw, visit, data)
            )
        })?;
        pools.into_iter().map(|raw| Pool::new(hsa, raw)).collect()
    }

    /// Whether access to `pool` can be granted to it.
    pub fn can_reach(&self, pool: &Pool) -> Result<bool> {
        // SAFETY: `query` gives room for the attribute.
        let access: u32 = query(|value| unsafe {
            self.pool_info(pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, value)
        })?;
        Ok(access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED)
    }

    /// Whether every link on the way to `pool` carries 32- and 64-bit atomics.
    pub fn has_atomics_on(&self, pool: &Pool) -> Result<bool> {
        // SAFETY: `query` gives room for the attribute.
        let hops: u32 = query(|value| unsafe {
            self.pool_info(pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS, value)
        })?;
        if hops == 0 {
            return Ok(false);
        }
        let mut links = vec![hsa_amd_memory_pool_link_info_t::default(); hops as usize];
        let value = links.as_mut_ptr().cast();
        // SAFETY: there is one element for each hop.
        unsafe { self.pool_info(pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO, value) }?;
        Ok(links
            .iter()
            .all(|link| link.atomic_support_32bit && link.atomic_support_64bit))
    }

    /// # Safety
    /// `value` has room for the attribute.
    unsafe fn pool_info(
        &self,
        pool: &Pool,
        attribute: hsa_amd_agent_memory_pool_info_t,
        value: *mut std::ffi::c_void,
    ) -> Result<()> {
        let (hsa, agent) = (&self.hsa, self.raw);
        // SAFETY: the caller's promise.
        unsafe {
            call!(
                hsa,
                hsa_amd_agent_memory_pool_get_info(agent, pool.raw, attribute, value)
            )
        }
    }
}
