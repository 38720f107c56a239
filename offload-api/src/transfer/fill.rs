//! A checked fill, and the ways to carry it out.

use super::end::{End, Reach};
use super::{Extent, Transfer};
use crate::device::DeviceState;
use crate::error::ensure;
use crate::memory::Claim;
use crate::plugin::FillCall;
use crate::{Result, Runtime};
use smallvec::SmallVec;

/// About how many bytes of repeated pattern are copied at a time where no plugin fills.
const TEMPLATE_SIZE: usize = 256 << 10;

#[derive(Clone)]
pub(crate) struct Fill {
    destination: End,
    pub(crate) size: usize,
    pattern: SmallVec<[u8; 32]>,
}

impl Fill {
    /// `device` is that of the queue, if there is one. `None` if there is nothing to do.
    pub(crate) fn check(
        runtime: &Runtime,
        device: Option<&DeviceState>,
        address: *mut u8,
        pattern: &[u8],
        size: usize,
    ) -> Result<Option<Self>> {
        let length = pattern.len();
        ensure!(
            length > 0,
            InvalidSize,
            "the pattern has 0 bytes; it needs at least 1"
        );
        ensure!(
            size.is_multiple_of(length),
            InvalidSize,
            "{size} bytes are not a multiple of the pattern's {length}"
        );
        if size == 0 {
            return Ok(None);
        }
        let destination = End::locate(
            runtime,
            "destination",
            address as usize,
            size,
            Reach::Unsaid(device),
        )?;
        Ok(Some(Self {
            destination,
            size,
            pattern: SmallVec::from_slice(pattern),
        }))
    }

    pub(crate) fn claims(&self) -> impl Iterator<Item = Claim> {
        self.destination.claim.into_iter()
    }

    /// The call for one of the device's queues, if the device can reach the memory.
    pub(crate) fn direct_call(&self, device: &DeviceState) -> Option<FillCall<'_>> {
        let destination = self.destination.place_for(device, self.size.into())?;
        let is_elsewhere = self
            .destination
            .owner()
            .is_some_and(|owner| owner.id != device.id);
        let is_out_of_reach = device.is_discrete() && (destination.is_pageable() || is_elsewhere);
        (!is_out_of_reach).then_some(FillCall {
            destination,
            size: self.size,
            pattern: &self.pattern,
        })
    }

    /// As [`direct_call`](Self::direct_call), for a plugin's list, which keeps its addresses.
    pub(crate) fn recordable_call(&self, device: &DeviceState) -> Option<FillCall<'_>> {
        self.direct_call(device)
            .filter(|_| self.destination.is_fixed_for(device))
    }

    /// Carries it out on the calling thread and queues of the core's own.
    pub(crate) fn run(&self) -> Result<()> {
        if let Some(owner) = self.destination.owner()
            && let Some(call) = self.direct_call(owner)
            && owner.run_blocking(|target| target.fill(&call))?
        {
            return Ok(());
        }
        let template = self
            .pattern
            .repeat(self.size.min(TEMPLATE_SIZE).div_ceil(self.pattern.len()));
        Extent::from(self.size)
            .pieces(template.len())
            .try_for_each(|piece| {
                let source = End::packed(template.as_ptr() as usize, piece.extent.width, None);
                Transfer {
                    destination: self.destination.at(&piece),
                    source,
                    extent: piece.extent,
                }
                .run()
            })
    }
}
