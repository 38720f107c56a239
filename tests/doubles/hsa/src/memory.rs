//! Memory as GPUs see it.
//!
//! The GPU's address of VRAM and of pinned ranges is mapped with no access, and the bytes live
//! elsewhere. So the host crashes if it touches VRAM, and the two addresses of pinned memory differ.

use crate::agents::{CPU, KERNARG, POOL_SIZE, pool_parts};
use crate::sys::*;
use crate::world::{World, answer, call, release};
use crate::{breach, require};
use std::collections::BTreeMap;
use std::ffi::c_void;

const PAGE: usize = 4096;

struct Mapping {
    start: usize,
    size: usize,
}

impl Mapping {
    fn new(size: usize, protection: i32) -> Self {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new anonymous mapping.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), size, protection, flags, -1, 0) };
        require!(start != libc::MAP_FAILED, Other, "cannot map {size} bytes");
        Self {
            start: start as usize,
            size,
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours.
        unsafe { libc::munmap(self.start as *mut c_void, self.size) };
    }
}

pub struct Region {
    size: usize,
    /// Where the bytes really are.
    host: usize,
    pub owner: u64,
    pub flags: u32,
    users: Vec<u64>,
    is_pinned: bool,
    _mappings: Vec<Mapping>,
}

/// The regions, by the address that GPUs use.
#[derive(Default)]
pub struct Memory(BTreeMap<usize, Region>);

impl Memory {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The region that holds an address, and its start.
    pub fn find(&self, address: usize) -> Option<(usize, &Region)> {
        let (&start, region) = self.0.range(..=address).next_back()?;
        (address - start < region.size).then_some((start, region))
    }

    fn pinned_at(&self, host: usize) -> Option<(usize, &Region)> {
        let holds =
            |region: &Region| region.is_pinned && host.wrapping_sub(region.host) < region.size;
        self.0
            .iter()
            .find(|(_, region)| holds(region))
            .map(|(&start, region)| (start, region))
    }

    /// Fails if the address is the host's for a pinned range.
    pub fn refuse_host_address(&self, address: usize) {
        require!(
            self.pinned_at(address).is_none(),
            WrongAddress,
            "{address:#x} is pinned, but this is the host's address of it"
        );
    }

    /// The real place of bytes that `agent` is about to use.
    pub fn reach(&self, agent: u64, address: usize, size: usize) -> *mut u8 {
        let Some((start, region)) = self.find(address) else {
            self.refuse_host_address(address);
            breach!(NoAccess, "{address:#x} is pageable or freed")
        };
        let has_access = region.owner == agent || region.users.contains(&agent);
        require!(
            has_access,
            NoAccess,
            "agent {agent} has no access to {address:#x}"
        );
        require!(
            address - start + size <= region.size,
            NoAccess,
            "{size} bytes at {address:#x} overrun their block"
        );
        (region.host + (address - start)) as *mut u8
    }

    /// As [`reach`](Self::reach), as a slice. Use it under the lock, and one at a time.
    #[allow(clippy::mut_from_ref)]
    pub fn bytes(&self, agent: u64, address: usize, size: usize) -> &mut [u8] {
        // SAFETY: the range is mapped, and cannot be freed while the lock is held.
        unsafe { std::slice::from_raw_parts_mut(self.reach(agent, address, size), size) }
    }

    pub fn allocate(&mut self, owner: u64, flags: u32, size: usize) -> usize {
        let size = size.next_multiple_of(PAGE);
        let mut mappings = vec![Mapping::new(size, libc::PROT_READ | libc::PROT_WRITE)];
        mappings.extend((owner != CPU).then(|| Mapping::new(size, libc::PROT_NONE)));
        let (host, address) = (mappings[0].start, mappings[mappings.len() - 1].start);
        // Real memory is not zeroed. Large blocks are left alone, so that they cost nothing.
        let dirty = if flags & KERNARG != 0 { size } else { PAGE };
        // SAFETY: the mapping is new and that large.
        unsafe { (host as *mut u8).write_bytes(0xa5, dirty) };
        let region = Region {
            size,
            host,
            owner,
            flags,
            users: Vec::new(),
            is_pinned: false,
            _mappings: mappings,
        };
        self.0.insert(address, region);
        address
    }

    pub fn free(&mut self, address: usize) {
        require!(
            self.0.remove(&address).is_some(),
            Other,
            "{address:#x} is not a block"
        );
    }
}

unsafe fn handles(agents: *const hsa_agent_t, count: usize) -> Vec<u64> {
    // SAFETY: the caller passes that many agents.
    (0..count)
        .map(|index| unsafe { (*agents.add(index)).handle })
        .collect()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_memory_pool_allocate(
    pool: hsa_amd_memory_pool_t,
    size: usize,
    _: u32,
    out: *mut *mut c_void,
) -> hsa_status_t {
    let (owner, flags) = pool_parts(pool);
    call(|world| {
        let owned = world
            .memory
            .0
            .values()
            .filter(|region| region.owner == owner);
        match size {
            0 => HSA_STATUS_ERROR_INVALID_ARGUMENT,
            _ if size > POOL_SIZE => HSA_STATUS_ERROR_INVALID_ALLOCATION,
            _ if size + owned.map(|region| region.size).sum::<usize>() > POOL_SIZE => {
                HSA_STATUS_ERROR_OUT_OF_RESOURCES
            }
            _ => {
                world.counters.allocations += 1;
                // SAFETY: the output is writable.
                unsafe { answer(out, world.memory.allocate(owner, flags, size)) }
            }
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_memory_pool_free(address: *mut c_void) -> hsa_status_t {
    release(|world| world.memory.free(address as usize))
}

/// It replaces the set of agents.
#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_agents_allow_access(
    count: u32,
    agents: *const hsa_agent_t,
    _: *const u32,
    address: *const c_void,
) -> hsa_status_t {
    // SAFETY: the caller passes that many agents.
    let users = unsafe { handles(agents, count as usize) };
    call(|world: &mut World| {
        let owner = world
            .memory
            .0
            .get(&(address as usize))
            .map(|region| region.owner);
        let owner = owner.unwrap_or_else(|| breach!(Other, "{address:?} is not a block"));
        require!(
            users.iter().all(|&user| world.may_reach(user, owner)),
            NoAccess,
            "an agent is never allowed there"
        );
        world
            .memory
            .0
            .entry(address as usize)
            .and_modify(|region| region.users = users);
        HSA_STATUS_SUCCESS
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_memory_lock_to_pool(
    host: *mut c_void,
    size: usize,
    agents: *mut hsa_agent_t,
    count: i32,
    pool: hsa_amd_memory_pool_t,
    _: u32,
    out: *mut *mut c_void,
) -> hsa_status_t {
    let (host, (owner, flags)) = (host as usize, pool_parts(pool));
    // SAFETY: the caller passes that many agents, and the output is writable.
    call(|world| unsafe {
        let alias = Mapping::new(host % PAGE + size, libc::PROT_NONE);
        let (address, users) = (alias.start + host % PAGE, handles(agents, count as usize));
        let region = Region {
            size,
            host,
            owner,
            flags,
            users,
            is_pinned: true,
            _mappings: vec![alias],
        };
        world.memory.0.insert(address, region);
        answer(out, address)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_memory_unlock(host: *mut c_void) -> hsa_status_t {
    release(|world| match world.memory.pinned_at(host as usize) {
        Some((address, region)) if region.host == host as usize => world.memory.free(address),
        _ => breach!(WrongAddress, "{host:?} does not start a pinned range"),
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_pointer_info(
    address: *const c_void,
    info: *mut hsa_amd_pointer_info_t,
    allocate: unsafe extern "C" fn(usize) -> *mut c_void,
    count: *mut u32,
    list: *mut *mut hsa_agent_t,
) -> hsa_status_t {
    // SAFETY: the outputs are writable, and the allocator gives what it is asked for.
    call(|world| unsafe {
        let (memory, address, info) = (&world.memory, address as usize, &mut *info);
        let Some((start, region)) = memory.find(address).or_else(|| memory.pinned_at(address))
        else {
            info.type_ = HSA_EXT_POINTER_TYPE_UNKNOWN;
            return HSA_STATUS_SUCCESS;
        };
        info.type_ = if region.is_pinned {
            HSA_EXT_POINTER_TYPE_LOCKED
        } else {
            HSA_EXT_POINTER_TYPE_HSA
        };
        info.agentBaseAddress = start as *mut c_void;
        info.sizeInBytes = region.size;
        info.agentOwner.handle = region.owner;
        let users = [&region.users[..], &[region.owner]].concat();
        *list = allocate(size_of_val(&*users)).cast();
        (*list).cast::<u64>().copy_from(users.as_ptr(), users.len());
        answer(count, users.len() as u32)
    })
}
