//! Allocating and freeing, through the cache.
//!
//! A free marks its block and takes its fence under the same lock that a copy looks the block up
//! under, after announcing itself to the tracker. So a copy that races with a free is either
//! refused or covered by the fence.

use super::blocks::{Block, Blocks};
use super::cache::{self, Cache, Cached};
use super::{ALLOCATION_ALIGNMENT, BlockView, Claim, MemoryKind, RELEASE_PATIENCE, Request, Usage};
use crate::device::DeviceState;
use crate::error::{ensure, error};
use crate::locks::{Lock, Signal};
use crate::queue::Fence;
use crate::services::Services;
use crate::{ErrorCode, Result, check_not_forked, process};
use smallvec::SmallVec;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, MutexGuard};
use std::time::Duration;

/// Rounding by less than this cannot be why a driver has no room.
const PAGE: usize = 4096;

/// A driver that has not come back from a free after this long has not reused the address.
const LEAVING_PATIENCE: Duration = Duration::from_secs(1);

pub(crate) struct Allocator {
    state: Lock<State>,
    /// Raised when a driver has taken a GPU block back.
    block_left: Signal,
    cache_limit: usize,
    /// Freed blocks in the reaper's hands. Read under the reaper's lock, which orders it.
    deferred: AtomicUsize,
    /// Blocks given back so far. It only tells whether another try is worth it.
    released: AtomicUsize,
}

struct State {
    blocks: Blocks,
    cache: Cache,
}

/// Pinned memory for the core's own use. No work may use it when it is dropped.
pub(crate) struct Scratch {
    pub(crate) address: usize,
    pub(crate) device: Arc<DeviceState>,
}

fn is_out_of_room<T>(result: &Result<T>) -> bool {
    matches!(result, Err(error) if error.code() == ErrorCode::OutOfResources)
}

impl Scratch {
    pub(crate) fn new(device: &Arc<DeviceState>, size: usize, alignment: usize) -> Result<Self> {
        let request = Request {
            kind: MemoryKind::Pinned,
            size,
            alignment,
        };
        let address = device.services.allocator.allocate(device, None, request)?;
        Ok(Self {
            address,
            device: device.clone(),
        })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let allocator = &self.device.services.allocator;
        let (state, unused) = (allocator.state.lock(), Fence::default());
        allocator.retire(&self.device.services, state, self.address, unused);
    }
}

impl Allocator {
    pub(crate) fn new(cache_limit: usize) -> Self {
        let state = State {
            blocks: Blocks::default(),
            cache: Cache::new(cache_limit),
        };
        Self {
            state: Lock::new(state),
            block_left: Signal::default(),
            cache_limit,
            deferred: AtomicUsize::new(0),
            released: AtomicUsize::new(0),
        }
    }

    /// Host devices are left to `malloc`, which is a cache already and which checkers understand.
    fn caches(&self, device: &DeviceState, size: usize) -> bool {
        device.is_discrete() && cache::charge(cache::class_size(size)) <= self.cache_limit
    }

    /// `context` is `None` for the core's own blocks.
    pub(crate) fn allocate(
        &self,
        device: &Arc<DeviceState>,
        context: Option<u64>,
        asked: Request,
    ) -> Result<usize> {
        let Request {
            kind,
            size,
            alignment,
        } = asked;
        check_not_forked()?;
        ensure!(
            size > 0,
            InvalidSize,
            "the size is 0; it must be at least 1"
        );
        ensure!(
            alignment.is_power_of_two(),
            InvalidArgument,
            "alignment {alignment} is not a power of two"
        );
        let largest = device
            .info
            .max_allocation_size
            .filter(|_| kind == MemoryKind::Device);
        let largest = largest.map_or(isize::MAX as usize, |largest| largest as usize);
        ensure!(
            size <= largest,
            OutOfResources,
            "{size} bytes are more than the largest allocation on {device}, {largest}"
        );

        let usage = context.map_or(Usage::Internal, Usage::User);
        let mut request = Request {
            alignment: alignment.max(ALLOCATION_ALIGNMENT),
            ..asked
        };
        if self.caches(device, size) {
            request.size = cache::class_size(size).min(largest);
            if let Some(address) = self.reuse((device.id, request), size, usage) {
                return Ok(address);
            }
        }
        let attempt = |request| Ok((device.driver.allocate(device.ordinal, request)?, request));
        let (address, request) = self.with_room(&device.services, || match attempt(request) {
            rounded if is_out_of_room(&rounded) && request.size - size >= PAGE => {
                attempt(Request { size, ..request })
            }
            rounded => rounded,
        })?;
        let blocks = &mut self.state.lock().blocks;
        let serial = blocks.next_serial();
        blocks.by_base.insert(
            address,
            Block {
                device: device.clone(),
                request,
                size,
                usage,
                serial,
            },
        );
        Ok(address)
    }

    fn reuse(&self, class: cache::Class, size: usize, usage: Usage) -> Option<usize> {
        let mut state = self.state.lock();
        let mut cached = state.cache.take(class)?;
        if !cached.fence.is_known_passed() {
            // Polling calls plugins, which must not happen under this lock.
            drop(state);
            let passed = cached.fence.poll();
            state = self.state.lock();
            if !passed {
                state.cache.put_back(class, cached);
                return None;
            }
        }
        let serial = state.blocks.next_serial();
        let block = state.blocks.by_base.get_mut(&cached.address)?;
        (block.size, block.usage, block.serial) = (size, usage, serial);
        Some(cached.address)
    }

    /// While `attempt` runs out of memory, gives back what was freed and tries again: first the
    /// blocks that are unused, then those that queued work has to be waited for.
    pub(crate) fn with_room<T>(
        &self,
        services: &Services,
        attempt: impl Fn() -> Result<T>,
    ) -> Result<T> {
        let all_released = |_| self.deferred.load(Relaxed) == 0;
        let wait = || {
            services
                .reaper
                .wait_until(Some(RELEASE_PATIENCE), all_released)
        };
        let remedies: [&dyn Fn(); 2] = [&|| self.trim(), &wait];
        let mut released = self.released.load(Relaxed);
        let mut result = attempt();
        for remedy in remedies {
            if !is_out_of_room(&result) {
                break;
            }
            remedy();
            let before = std::mem::replace(&mut released, self.released.load(Relaxed));
            if released != before {
                result = attempt();
            }
        }
        result
    }

    pub(crate) fn free(&self, services: &Services, context: u64, address: usize) -> Result<()> {
        check_not_forked()?;
        let state = self.state.lock();
        match state.blocks.by_base.get(&address).map(|block| block.usage) {
            Some(Usage::User(owner)) if owner == context => {}
            Some(Usage::User(_)) => {
                return Err(error!(
                    InvalidContext,
                    "{address:#x} was allocated in another context"
                ));
            }
            Some(Usage::Freed) => return Err(error!(NotFound, "{address:#x} is already freed")),
            _ => {
                let around = state.blocks.overlapping(address..address.saturating_add(1));
                return Err(match around.filter(|block| block.context().is_some()) {
                    Some(BlockView { base, .. }) => {
                        error!(
                            NotFound,
                            "{address:#x} is inside the allocation at {base:#x}, not its start"
                        )
                    }
                    None => error!(
                        NotFound,
                        "{address:#x} is not an allocation, or is already freed"
                    ),
                });
            }
        }
        let fence = services.tracker.fence(None);
        self.retire(services, state, address, fence);
        Ok(())
    }

    pub(crate) fn free_context(&self, services: &Services, context: u64) {
        if process::is_forked() {
            return;
        }
        let state = self.state.lock();
        let blocks = state.blocks.by_base.iter();
        let owned = blocks.filter(|(_, block)| block.usage == Usage::User(context));
        let addresses: Vec<usize> = owned.map(|(&address, _)| address).collect();
        drop(state);
        for address in addresses {
            // Another thread may have freed it since.
            _ = self.free(services, context, address);
        }
    }

    fn retire(
        &self,
        services: &Services,
        mut state: MutexGuard<State>,
        address: usize,
        fence: Fence,
    ) {
        let Some(block) = state.blocks.by_base.get_mut(&address) else {
            return;
        };
        block.usage = Usage::Freed;
        let class = (block.device.id, block.request);
        let size = block.request.size;
        if self.caches(&block.device, size) && size == cache::class_size(size) {
            let Some(evicted) = state.cache.add(class, address, fence) else {
                return;
            };
            drop(state);
            // A plugin's free may wait for work queued since, which the caller must not.
            let is_idle = services.tracker.fence(None).poll();
            for Cached { address, fence, .. } in evicted {
                match is_idle {
                    true => self.release_after(address, fence),
                    false => self.release_later(address, fence),
                }
            }
        } else {
            drop(state);
            self.release_after(address, fence);
        }
    }

    /// Empties the cache.
    pub(crate) fn trim(&self) {
        let evicted = self.state.lock().cache.shrink_to(0);
        for Cached { address, fence, .. } in evicted {
            self.release_after(address, fence);
        }
    }

    fn release_after(&self, address: usize, mut fence: Fence) {
        match fence.poll() {
            true => self.release(address),
            false => self.release_later(address, fence),
        }
    }

    fn release_later(&self, address: usize, mut fence: Fence) {
        let state = self.state.lock();
        let Some(block) = state.blocks.by_base.get(&address) else {
            return;
        };
        let services = block.device.services.clone();
        drop(state);
        self.deferred.fetch_add(1, Relaxed);
        let shared = services.clone();
        services.reaper.watch(&services.workers, move || {
            let passed = fence.poll();
            if passed {
                shared.allocator.release(address);
                shared.allocator.deferred.fetch_sub(1, Relaxed);
            }
            passed
        });
    }

    fn release(&self, address: usize) {
        self.hand_back(&[address], |blocks| {
            let allocated = blocks.iter().filter(|b| b.usage != Usage::Variable);
            allocated.for_each(|block| self.free_in_driver(address, block));
        });
    }

    /// The records go first: once the plugin has the memory, it may hand the addresses out again.
    fn hand_back(&self, addresses: &[usize], give: impl FnOnce(&[Block])) {
        let mut state = self.state.lock();
        let removed = addresses.iter().filter_map(|&at| state.blocks.remove(at));
        let removed: SmallVec<[Block; 1]> = removed.collect();
        drop(state);
        give(&removed);
        for block in removed.iter().filter(|block| block.device.is_discrete()) {
            self.state.lock().blocks.note_left(block);
            self.block_left.wake_all();
        }
    }

    fn free_in_driver(&self, address: usize, block: &Block) {
        let (device, request) = (&block.device, block.request);
        if device.is_discrete() && request.kind != MemoryKind::Device {
            let registrations = &device.services.registrations;
            registrations.forget_block(device.platform, address..address + request.size);
        }
        if let Err(error) = device.driver.free(device.ordinal, request, address) {
            log::warn!("freeing {address:#x} on {device} failed: {error}");
        }
        self.released.fetch_add(1, Relaxed);
    }

    /// For teardown, when no work is left.
    pub(crate) fn release_all(&self) {
        let mut state = self.state.lock();
        state.cache.shrink_to(0);
        let addresses: Vec<usize> = state.blocks.by_base.keys().copied().collect();
        drop(state);
        addresses
            .into_iter()
            .for_each(|address| self.release(address));
    }

    /// The block or variable whose memory holds `address`, freed or not.
    pub(crate) fn find(&self, address: usize) -> Result<Option<BlockView>> {
        check_not_forked()?;
        Ok(self
            .state
            .lock()
            .blocks
            .overlapping(address..address.saturating_add(1)))
    }

    /// As [`find`](Self::find), for a caller that would take the driver's word for other memory.
    ///
    /// While a block is being handed back, its address may be that block's or already someone
    /// else's, and only the end of the driver's call tells.
    pub(crate) fn find_settled(&self, address: usize) -> Result<Option<BlockView>> {
        check_not_forked()?;
        let find = |state: &State| state.blocks.overlapping(address..address.saturating_add(1));
        let state = self.state.lock();
        let found = find(&state);
        if found.is_some() || state.blocks.leaving(address).is_none() {
            return Ok(found);
        }
        let has_left = |state: &mut State| state.blocks.leaving(address).is_none();
        let limit = Some(LEAVING_PATIENCE);
        let state = self.block_left.wait_until(state, limit, has_left);
        Ok(find(&state).or_else(|| state.blocks.leaving(address).cloned()))
    }

    /// Whether `address` was in a GPU block that went back to its driver, and is now unmapped.
    pub(crate) fn is_dangling(&self, address: usize) -> bool {
        let was_released = self.state.lock().blocks.was_released(address);
        was_released && process::is_unreadable(address)
    }

    /// The first of these blocks that has been freed since it was claimed.
    pub(crate) fn first_freed(&self, claims: &[Claim]) -> Option<Claim> {
        let state = self.state.lock();
        claims
            .iter()
            .copied()
            .find(|&claim| !state.blocks.is_live(claim))
    }

    /// Has copies checked against a variable's size. False if it aliases a known one.
    pub(crate) fn add_variable(
        &self,
        device: &Arc<DeviceState>,
        address: usize,
        size: usize,
    ) -> bool {
        let blocks = &mut self.state.lock().blocks;
        if size == 0
            || blocks
                .overlapping(address..address.saturating_add(size))
                .is_some()
        {
            return false;
        }
        let block = Block {
            device: device.clone(),
            request: Request {
                kind: MemoryKind::Device,
                size,
                alignment: 1,
            },
            size,
            usage: Usage::Variable,
            serial: blocks.next_serial(),
        };
        blocks.by_base.insert(address, block);
        true
    }

    /// Has copies of a program's variables refused from now on.
    pub(crate) fn end_variables(&self, addresses: &[usize]) {
        let blocks = &mut self.state.lock().blocks;
        for address in addresses {
            if let Some(block) = blocks.by_base.get_mut(address) {
                block.usage = Usage::Freed;
            }
        }
    }

    /// Forgets those variables as `unload` gives their memory back.
    pub(crate) fn remove_variables(&self, addresses: &[usize], unload: impl FnOnce()) {
        self.hand_back(addresses, |_| unload());
    }
}
