//! One checked side of a copy or fill.

use super::extent::Piece;
use super::{Extent, Location};
use crate::device::DeviceState;
use crate::error::{ensure, error};
use crate::memory::{Claim, Usage};
use crate::plugin::{Place, PointerInfo};
use crate::{MemoryKind, Result, Runtime};
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone)]
pub(super) struct End {
    pub(super) address: usize,
    pub(super) pitches: [usize; 2],
    /// The device and kind that it was allocated with; `None` for other host memory.
    home: Option<(Arc<DeviceState>, MemoryKind)>,
    pub(super) claim: Option<Claim>,
}

/// Who the caller says can use an address.
#[derive(Clone, Copy)]
pub(super) enum Reach<'a> {
    Host,
    Device(&'a DeviceState),
    /// A fill names no device of its own, only perhaps its queue's.
    Unsaid(Option<&'a DeviceState>),
}

/// The bytes from the first to the last of an extent.
fn span(extent: Extent, [row, slice]: [usize; 2]) -> Option<usize> {
    let rows = (extent.height - 1).checked_mul(row)?;
    (extent.depth - 1)
        .checked_mul(slice)?
        .checked_add(rows)?
        .checked_add(extent.width)
}

impl End {
    /// Packed rows of `width` bytes in memory that the core itself provides.
    pub(super) fn packed(
        address: usize,
        width: usize,
        pinned_for: Option<&Arc<DeviceState>>,
    ) -> Self {
        let home = pinned_for.map(|device| (device.clone(), MemoryKind::Pinned));
        Self {
            address,
            pitches: [width, 0],
            home,
            claim: None,
        }
    }

    /// Checks one side of a copy of a non-empty extent.
    pub(super) fn of_copy(
        runtime: &Runtime,
        side: &str,
        at: Location,
        extent: Extent,
    ) -> Result<Self> {
        let Extent {
            width,
            height,
            depth,
        } = extent;
        let [row, slice] = at.pitches.unwrap_or([width, width.saturating_mul(height)]);
        ensure!(
            row >= width,
            InvalidValue,
            "the {side}'s row pitch, {row}, is less than the width, {width}"
        );
        let least = row.saturating_mul(height);
        ensure!(
            depth == 1 || slice >= least,
            InvalidValue,
            "the {side}'s slice pitch, {slice}, is less than its {height} rows, {least}"
        );
        let reach = match at.device {
            Some(device) => {
                ensure!(
                    device.runtime() == runtime,
                    InvalidDevice,
                    "{device} is of another runtime"
                );
                if device.state.is_discrete() {
                    Reach::Device(&device.state)
                } else {
                    Reach::Host
                }
            }
            None => Reach::Host,
        };
        let pitches = [row, if depth == 1 { least } else { slice }];
        let size = span(extent, pitches).unwrap_or(usize::MAX);
        Ok(Self {
            pitches,
            ..Self::locate(runtime, side, at.address, size, reach)?
        })
    }

    /// Finds out what `size` bytes at `address` are, and that they may be used.
    pub(super) fn locate(
        runtime: &Runtime,
        side: &str,
        address: usize,
        size: usize,
        reach: Reach,
    ) -> Result<Self> {
        let services = runtime.services();
        ensure!(address != 0, InvalidNullPointer, "the {side} is null");
        let fits = |base: usize, length: usize| {
            let room = length.saturating_sub(address.saturating_sub(base));
            ensure!(
                size <= room,
                InvalidSize,
                "{size} bytes at the {side} {address:#x} run past the end of the {length} \
                 bytes at {base:#x}"
            );
            Ok(())
        };
        let freed = || error!(InvalidArgument, "the {side} {address:#x} has been freed");
        let end = |address, home, claim| Self {
            address,
            pitches: [size; 2],
            home,
            claim,
        };

        if let Some(block) = services.allocator.find_settled(address)? {
            // Only a stale pointer leads into the core's own memory, which goes without a fence.
            if matches!(block.usage, Usage::Freed | Usage::Internal) {
                return Err(freed());
            }
            fits(block.base, block.size)?;
            let is_out_of_reach = block.kind == MemoryKind::Device && block.device.is_discrete();
            ensure!(
                !(is_out_of_reach
                    && block.usage != Usage::Variable
                    && matches!(reach, Reach::Host)),
                InvalidArgument,
                "the {side} {address:#x} is memory of {}, but was given as host memory",
                block.device
            );
            let claim = Some(block.claim());
            return Ok(end(address, Some((block.device, block.kind)), claim));
        }
        fits(address, (usize::MAX - address).min(isize::MAX as usize))?;

        let platforms = runtime.platform_states();
        let required = match reach {
            Reach::Host | Reach::Unsaid(None) => None,
            Reach::Device(device) | Reach::Unsaid(Some(device)) => {
                Some(device).filter(|d| d.is_discrete())
            }
        };
        // A fill outside a GPU's queue could still mean memory of any driver.
        let others = platforms
            .iter()
            .filter_map(|platform| platform.started().first());
        let others = others.filter(|_| required.is_none() && matches!(reach, Reach::Unsaid(_)));
        for device in required
            .into_iter()
            .chain(others.map(|d| &**d).filter(|d| d.is_discrete()))
        {
            if let Some(host) = services
                .registrations
                .to_host(device.platform, address, size)
            {
                return Ok(end(host, None, None));
            }
            // The driver would still vouch for a range that waits to be unpinned.
            if services.registrations.is_draining(device.platform, address) {
                continue;
            }
            if let Some(PointerInfo {
                base,
                size,
                kind,
                ordinal,
            }) = device.driver.query_pointer(device.ordinal, address)?
                && let Some(owner) = platforms[device.platform].started().get(ordinal as usize)
            {
                fits(base, size)?;
                return Ok(end(address, Some((owner.clone(), kind)), None));
            }
        }
        if let Some(device) = required
            && services
                .registrations
                .to_device(device.platform, address, size)
                .is_none()
        {
            return Err(error!(
                InvalidArgument,
                "the {side} {address:#x} is not memory of {device}: it was freed, or never \
                 allocated or registered"
            ));
        }
        if services.allocator.is_dangling(address) {
            return Err(freed());
        }
        Ok(end(address, None, None))
    }

    /// The GPU whose device or managed memory it is. Without one, the CPU is the one to use it.
    pub(super) fn owner(&self) -> Option<&Arc<DeviceState>> {
        let (device, kind) = self.home.as_ref()?;
        (device.is_discrete() && *kind != MemoryKind::Pinned).then_some(device)
    }

    /// Whether a plugin's view of it can never change, as that of registered memory can.
    pub(super) fn is_fixed_for(&self, device: &DeviceState) -> bool {
        !device.is_discrete()
            || self
                .home
                .as_ref()
                .is_some_and(|(home, _)| home.shares_driver(device))
    }

    /// How a device's plugin sees it; `None` for another plugin's device memory.
    pub(super) fn place_for(&self, device: &DeviceState, extent: Extent) -> Option<Place> {
        let place = |address, kind, ordinal| Some(Place::new(address, kind, ordinal, self.pitches));
        match &self.home {
            Some((home, MemoryKind::Pinned)) if home.shares_driver(device) => {
                place(self.address, Some(MemoryKind::Pinned), device.ordinal)
            }
            Some((home, kind)) if home.shares_driver(device) => {
                place(self.address, Some(*kind), home.ordinal)
            }
            Some((home, MemoryKind::Device)) if home.is_discrete() => None,
            _ if !device.is_discrete() => place(self.address, None, device.ordinal),
            _ => {
                let size = span(extent, self.pitches)?;
                match device
                    .services
                    .registrations
                    .to_device(device.platform, self.address, size)
                {
                    Some(mapped) => place(mapped, Some(MemoryKind::Pinned), device.ordinal),
                    None => place(self.address, None, device.ordinal),
                }
            }
        }
    }

    pub(super) fn row_address(&self, (row, slice): (usize, usize)) -> usize {
        self.address + row * self.pitches[0] + slice * self.pitches[1]
    }

    pub(super) fn at(&self, piece: &Piece) -> Self {
        let [x, y, z] = piece.origin;
        Self {
            address: self.row_address((y, z)) + x,
            ..self.clone()
        }
    }

    /// From the first byte of the extent to just after its last.
    pub(super) fn range(&self, extent: Extent) -> Range<usize> {
        self.address..self.row_address((extent.height - 1, extent.depth - 1)) + extent.width
    }

    /// Whether any byte of the extent is in both. Rows may interleave without touching.
    pub(super) fn overlaps(&self, other: &Self, extent: Extent) -> bool {
        if self.range(extent).end <= other.address || other.range(extent).end <= self.address {
            return false;
        }
        let mut theirs = extent.rows().map(|row| other.row_address(row)).peekable();
        extent.rows().map(|row| self.row_address(row)).any(|ours| {
            while theirs
                .next_if(|start| start + extent.width <= ours)
                .is_some()
            {}
            theirs
                .peek()
                .is_some_and(|&start| start < ours + extent.width)
        })
    }
}
