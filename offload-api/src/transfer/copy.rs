//! A checked copy, and the ways to carry it out.

use super::end::End;
use super::{Extent, Location, cpu, staging};
use crate::device::DeviceState;
use crate::error::ensure;
use crate::memory::Claim;
use crate::plugin::CopyCall;
use crate::{Result, Runtime};
use std::sync::Arc;

/// Bytes that pass through host memory at a time, between devices that cannot reach each other.
const BOUNCE_SIZE: usize = 32 << 20;

#[derive(Clone)]
pub(crate) struct Transfer {
    pub(super) destination: End,
    pub(super) source: End,
    pub(super) extent: Extent,
}

impl Transfer {
    /// `None` if there is nothing to do.
    pub(crate) fn check(
        runtime: &Runtime,
        destination: Location,
        source: Location,
        mut extent: Extent,
    ) -> Result<Option<Self>> {
        if extent.is_empty() {
            return Ok(None);
        }
        let destination = End::of_copy(runtime, "destination", destination, extent)?;
        let source = End::of_copy(runtime, "source", source, extent)?;
        if destination.address == source.address && destination.pitches == source.pitches {
            return Ok(None);
        }
        let packed = [extent.width, extent.width * extent.height];
        if destination.pitches == packed && source.pitches == packed {
            extent = extent.bytes().into();
        }
        ensure!(
            !destination.overlaps(&source, extent),
            InvalidArgument,
            "the {} bytes at the destination {:#x} overlap those at the source {:#x}",
            extent.bytes(),
            destination.address,
            source.address
        );
        Ok(Some(Self {
            destination,
            source,
            extent,
        }))
    }

    pub(crate) fn size(&self) -> usize {
        self.extent.bytes()
    }

    pub(crate) fn claims(&self) -> impl Iterator<Item = Claim> {
        self.destination.claim.into_iter().chain(self.source.claim)
    }

    /// The copy as the device's plugin sees it, if the ABI lets that plugin have it.
    pub(super) fn call_for(&self, device: &DeviceState) -> Option<CopyCall> {
        let destination = self.destination.place_for(device, self.extent)?;
        let source = self.source.place_for(device, self.extent)?;
        let is_its_own = [destination, source]
            .iter()
            .any(|place| place.belongs_to(device.ordinal));
        (is_its_own || !device.is_discrete()).then_some(CopyCall {
            destination,
            source,
            extent: self.extent,
        })
    }

    fn wants_staging(&self, device: &DeviceState, call: &CopyCall) -> bool {
        device.is_discrete()
            && (call.destination.is_pageable() || call.source.is_pageable())
            && (self.size() >= staging::THRESHOLD || !self.can_skip_staging(device))
    }

    /// Whether the plugin can be given the pageable side as it is. A driver goes by the address,
    /// so it must not get a range that is partly pinned, nor one that waits to be unpinned: the
    /// pages there may have been replaced.
    pub(super) fn can_skip_staging(&self, device: &DeviceState) -> bool {
        let is_pinned = |end: &End| {
            end.owner().is_none()
                && device
                    .services
                    .registrations
                    .touches(device.platform, end.range(self.extent))
        };
        device.info.features.pageable_copies
            && !is_pinned(&self.destination)
            && !is_pinned(&self.source)
    }

    /// The call for one of the device's queues, unless the core had better [`run`](Self::run) it.
    pub(crate) fn direct_call(&self, device: &DeviceState) -> Option<CopyCall> {
        self.call_for(device)
            .filter(|call| !self.wants_staging(device, call))
    }

    /// As [`direct_call`](Self::direct_call), for a plugin's list, which keeps its addresses.
    pub(crate) fn recordable_call(&self, device: &DeviceState) -> Option<CopyCall> {
        let is_fixed = self.destination.is_fixed_for(device) && self.source.is_fixed_for(device);
        self.direct_call(device)
            .filter(|_| is_fixed && self.extent.is_one_row())
    }

    /// Carries it out on the calling thread and queues of the core's own.
    pub(crate) fn run(&self) -> Result<()> {
        match (self.destination.owner(), self.source.owner()) {
            (None, None) => {
                cpu::copy(&self.destination, &self.source, self.extent);
                Ok(())
            }
            (Some(to), Some(from)) if to.id != from.id => {
                if to.shares_driver(from) && self.try_on(from)? {
                    return Ok(());
                }
                self.bounce()
            }
            (Some(device), _) | (_, Some(device)) => self.run_on(device),
        }
    }

    fn try_on(&self, device: &DeviceState) -> Result<bool> {
        self.call_for(device).map_or(Ok(false), |call| {
            device.run_blocking(|target| target.copy(&call))
        })
    }

    fn run_on(&self, device: &Arc<DeviceState>) -> Result<()> {
        let wants_staging = self
            .call_for(device)
            .is_some_and(|call| self.wants_staging(device, &call));
        if wants_staging && device.has_queues()? && staging::run(device, self)? {
            return Ok(());
        }
        ensure!(
            self.try_on(device)?,
            Unsupported,
            "{device} declined a copy of its own memory"
        );
        Ok(())
    }

    fn bounce(&self) -> Result<()> {
        let mut buffer = vec![0u8; self.size().min(BOUNCE_SIZE)];
        for piece in self.extent.pieces(buffer.len()) {
            let extent = piece.extent;
            let middle = End::packed(buffer.as_mut_ptr() as usize, extent.width, None);
            Self {
                destination: middle.clone(),
                source: self.source.at(&piece),
                extent,
            }
            .run()?;
            Self {
                destination: self.destination.at(&piece),
                source: middle,
                extent,
            }
            .run()?;
        }
        Ok(())
    }
}
