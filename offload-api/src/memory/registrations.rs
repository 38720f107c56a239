//! Host ranges that users, or multi-device launches, have pinned for a platform.

use super::{MemoryKind, RELEASE_PATIENCE, Usage};
use crate::device::DeviceState;
use crate::error::{ensure, error};
use crate::locks::{Lock, Signal};
use crate::{Result, check_not_forked};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

/// A platform's index and a host address.
type Key = (usize, usize);

#[derive(Default)]
pub(crate) struct Registrations {
    ranges: Lock<BTreeMap<Key, Registration>>,
    /// Raised before the first range is added, and never lowered. Until then a copy skips the
    /// lock; one that follows a registration sees it through whatever ordered the two calls.
    is_in_use: AtomicBool,
    /// Held across a plugin's registration, so that two threads never pin one range. Lookups do
    /// not wait for it.
    adding: Lock<()>,
    unpinned: Signal,
}

struct Registration {
    device: Arc<DeviceState>,
    size: usize,
    device_address: usize,
    /// 0 while it waits for queued work before it is unpinned.
    uses: usize,
    pinned_by_plugin: bool,
}

enum Lookup {
    Inside(usize),
    Draining,
    Absent,
}

/// The last of a platform's registrations that overlaps the range, with its base.
fn overlapping(
    ranges: &mut BTreeMap<Key, Registration>,
    platform: usize,
    range: Range<usize>,
) -> Option<(usize, &mut Registration)> {
    let (&(_, base), found) = ranges
        .range_mut((platform, 0)..(platform, range.end))
        .next_back()?;
    (base + found.size > range.start).then_some((base, found))
}

impl Registrations {
    /// Adds a use if the range lies in a registered one.
    fn reuse(&self, device: &DeviceState, address: usize, size: usize) -> Result<Lookup> {
        check_not_forked()?;
        let end = address.checked_add(size).filter(|_| size > 0);
        let end =
            end.ok_or_else(|| error!(InvalidSize, "{size} bytes at {address:#x} are no range"))?;
        let mut ranges = self.ranges.lock();
        let Some((base, found)) = overlapping(&mut ranges, device.platform, address..end) else {
            return Ok(Lookup::Absent);
        };
        if found.uses == 0 {
            return Ok(Lookup::Draining);
        }
        ensure!(
            base <= address && end <= base + found.size,
            InvalidArgument,
            "{size} bytes at {address:#x} partly overlap the {} registered at {base:#x}",
            found.size
        );
        found.uses += 1;
        Ok(Lookup::Inside(found.device_address + (address - base)))
    }

    /// Whether the plugin has any of the range pinned, in use or not.
    pub(crate) fn touches(&self, platform: usize, range: Range<usize>) -> bool {
        self.is_in_use.load(Relaxed)
            && overlapping(&mut self.ranges.lock(), platform, range).is_some()
    }

    /// The old pages may have been unmapped since, so a range must be unpinned before it is
    /// pinned again.
    fn wait_until_unpinned(
        &self,
        device: &DeviceState,
        range: Range<usize>,
        deadline: Instant,
    ) -> Result<()> {
        device.services.reaper.hurry();
        let is_unpinned = |ranges: &mut BTreeMap<Key, Registration>| {
            overlapping(ranges, device.platform, range.clone())
                .is_none_or(|(_, found)| found.uses > 0)
        };
        let limit = Some(deadline.saturating_duration_since(Instant::now()));
        let mut ranges = self
            .unpinned
            .wait_until(self.ranges.lock(), limit, is_unpinned);
        let (size, address) = (range.len(), range.start);
        ensure!(
            is_unpinned(&mut ranges),
            InvalidArgument,
            "{size} bytes at {address:#x} overlap a range that was unregistered while work was \
             queued, and that work has not finished"
        );
        Ok(())
    }

    /// Whether the range is pinned or managed memory of the device's own plugin.
    fn is_pinned_already(device: &DeviceState, address: usize, size: usize) -> Result<bool> {
        let Some(block) = device.services.allocator.find_settled(address)? else {
            return Ok(false);
        };
        ensure!(
            block.usage != Usage::Freed,
            InvalidArgument,
            "{address:#x} has been freed"
        );
        ensure!(
            block.kind != MemoryKind::Device || !block.device.is_discrete(),
            InvalidArgument,
            "{address:#x} is memory of {}, not of the host",
            block.device
        );
        ensure!(
            block.holds(address, size),
            InvalidSize,
            "{size} bytes at {address:#x} run past the {} allocated at {:#x}",
            block.size,
            block.base
        );
        Ok(block.device.shares_driver(device))
    }

    pub(crate) fn add(
        &self,
        device: &Arc<DeviceState>,
        address: usize,
        size: usize,
    ) -> Result<usize> {
        check_not_forked()?;
        self.is_in_use.store(true, Relaxed);
        let deadline = Instant::now() + RELEASE_PATIENCE;
        let _adding = loop {
            let adding = self.adding.lock();
            match self.reuse(device, address, size)? {
                Lookup::Inside(device_address) => return Ok(device_address),
                Lookup::Absent => break adding,
                Lookup::Draining => drop(adding),
            }
            self.wait_until_unpinned(device, address..address + size, deadline)?;
        };
        let mut mapped = None;
        if !Self::is_pinned_already(device, address, size)? {
            mapped = device.driver.register(device.ordinal, address, size)?;
            ensure!(
                mapped.is_some() || !device.is_discrete(),
                Unsupported,
                "{device} cannot use host memory"
            );
        }
        let registration = Registration {
            device: device.clone(),
            size,
            device_address: mapped.unwrap_or(address),
            uses: 1,
            pinned_by_plugin: mapped.is_some(),
        };
        self.ranges
            .lock()
            .insert((device.platform, address), registration);
        Ok(mapped.unwrap_or(address))
    }

    pub(crate) fn add_if_pinned(
        &self,
        device: &Arc<DeviceState>,
        address: usize,
        size: usize,
    ) -> Result<Option<usize>> {
        if let Lookup::Inside(device_address) = self.reuse(device, address, size)? {
            return Ok(Some(device_address));
        }
        let is_pinned = device.is_discrete() && Self::is_pinned_already(device, address, size)?;
        is_pinned
            .then(|| self.add(device, address, size))
            .transpose()
    }

    pub(crate) fn remove(&self, device: &DeviceState, address: usize) -> Result<()> {
        self.drop_use(device, address, true)
    }

    /// For a range that no work uses.
    pub(crate) fn remove_unused(&self, device: &DeviceState, address: usize) {
        _ = self.drop_use(device, address, false);
    }

    fn drop_use(&self, device: &DeviceState, address: usize, may_be_in_use: bool) -> Result<()> {
        check_not_forked()?;
        let mut ranges = self.ranges.lock();
        let found = overlapping(
            &mut ranges,
            device.platform,
            address..address.saturating_add(1),
        );
        let (base, found) = found.filter(|(_, found)| found.uses > 0).ok_or_else(|| {
            error!(
                NotFound,
                "{address:#x} is in no range registered for {device}"
            )
        })?;
        found.uses -= 1;
        let key = (device.platform, base);
        if found.uses > 0 {
            return Ok(());
        }
        if !found.pinned_by_plugin {
            ranges.remove(&key);
            return Ok(());
        }
        if !may_be_in_use {
            drop(ranges);
            self.release(key);
            return Ok(());
        }
        let services = &device.services;
        let fence = services.tracker.fence(None);
        drop(ranges);
        let shared = services.clone();
        services.release_after(fence, move || shared.registrations.release(key));
        Ok(())
    }

    /// The record goes last, so that nobody pins the range while the plugin still has it.
    fn release(&self, key: Key) {
        let ranges = self.ranges.lock();
        let found = ranges.get(&key).filter(|found| found.pinned_by_plugin);
        let device = found.map(|found| found.device.clone());
        drop(ranges);
        if let Some(device) = device
            && let Err(error) = device.driver.unregister(device.ordinal, key.1)
        {
            log::warn!("unregistering {:#x} on {device} failed: {error}", key.1);
        }
        self.ranges.lock().remove(&key);
        self.unpinned.wake_all();
    }

    /// Ends the registrations that relied on a block of the platform's own being pinned. Its
    /// addresses may next be those of pageable memory.
    pub(super) fn forget_block(&self, platform: usize, block: Range<usize>) {
        let mut ranges = self.ranges.lock();
        let inside = ranges.range((platform, block.start)..(platform, block.end));
        let relying = inside.filter(|(_, found)| !found.pinned_by_plugin);
        for key in relying.map(|(&key, _)| key).collect::<Vec<_>>() {
            ranges.remove(&key);
        }
    }

    /// For teardown, when no work is left.
    pub(crate) fn release_all(&self) {
        let keys: Vec<Key> = self.ranges.lock().keys().copied().collect();
        keys.into_iter().for_each(|key| self.release(key));
    }

    /// The platform's address for a host range, if all of it is registered.
    pub(crate) fn to_device(&self, platform: usize, address: usize, size: usize) -> Option<usize> {
        let mut ranges = self.is_in_use.load(Relaxed).then(|| self.ranges.lock())?;
        let (base, found) = overlapping(&mut ranges, platform, address..address + 1)?;
        let offset = address - base;
        (found.uses > 0 && size <= found.size - offset).then(|| found.device_address + offset)
    }

    /// Whether `address`, the host's or the devices', is in a range that waits to be unpinned.
    pub(crate) fn is_draining(&self, platform: usize, address: usize) -> bool {
        let ranges = self.ranges.lock();
        let mut its = ranges.range((platform, 0)..(platform + 1, 0));
        its.any(|(&(_, base), found)| {
            let holds = |start: usize| address.wrapping_sub(start) < found.size;
            found.uses == 0 && (holds(base) || holds(found.device_address))
        })
    }

    /// The host's address for a range that a platform's devices see at `address`.
    pub(crate) fn to_host(&self, platform: usize, address: usize, size: usize) -> Option<usize> {
        let ranges = self.ranges.lock();
        ranges
            .range((platform, 0)..(platform + 1, 0))
            .find_map(|(&(_, base), found)| {
                let offset = address.checked_sub(found.device_address)?;
                (found.uses > 0 && offset.checked_add(size)? <= found.size).then_some(base + offset)
            })
    }
}
