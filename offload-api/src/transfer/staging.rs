//! Copies between a GPU and pageable memory, through pinned chunks on several threads.
//!
//! One core cannot fill a PCIe link, which is what holds drivers' own staging back. Each thread
//! here has a queue and two chunks, and fills or empties one while the other is in flight.

use super::end::End;
use super::extent::Piece;
use super::{Transfer, cpu};
use crate::device::DeviceState;
use crate::error::{ensure, error};
use crate::locks::Lock;
use crate::memory::Scratch;
use crate::plugin::{NativeEvent, Target};
use crate::{ErrorCode, Result};
use std::sync::{Arc, LazyLock};

/// The size from which staging beats a driver that accepts pageable memory itself.
pub(super) const THRESHOLD: usize = 8 << 20;
/// A thread's two chunks fit its core's own cache; smaller ones drown in driver calls.
const CHUNK_SIZE: usize = 1 << 20;
const CHUNK_ALIGNMENT: usize = 256;
const MAX_THREADS: usize = 12;

struct Staging<'a, Pieces> {
    device: &'a Arc<DeviceState>,
    transfer: &'a Transfer,
    is_upload: bool,
    pieces: Lock<Pieces>,
}

/// A chunk, and the piece that is on its way into or out of it.
struct Slot {
    address: usize,
    in_flight: Option<(Piece, Option<NativeEvent>)>,
}

/// False if there is no pinned memory to be had and the plugin can do without.
pub(super) fn run(device: &Arc<DeviceState>, transfer: &Transfer) -> Result<bool> {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, Into::into));
    let size = transfer.size();
    let chunk = size.min(CHUNK_SIZE).next_multiple_of(CHUNK_ALIGNMENT);
    let threads = (size / (2 * chunk)).clamp(1, MAX_THREADS.min(*CORES));
    let scratch = match Scratch::new(device, threads * 2 * chunk, CHUNK_ALIGNMENT) {
        Ok(scratch) => scratch,
        Err(error)
            if transfer.can_skip_staging(device) || error.code() == ErrorCode::Unsupported =>
        {
            log::debug!("not staging a copy: {error}");
            return Ok(false);
        }
        Err(error) => return Err(error),
    };
    let staging = &Staging {
        device,
        transfer,
        is_upload: transfer
            .destination
            .owner()
            .is_some_and(|owner| owner.id == device.id),
        pieces: Lock::new(transfer.extent.pieces(chunk)),
    };
    let work = |thread: usize| {
        let chunks = [0, 1].map(|slot| scratch.address + (2 * thread + slot) * chunk);
        device.run_blocking(|target| staging.pump(target, chunks))
    };
    std::thread::scope(|scope| {
        // Pieces are claimed one by one, so a thread that cannot be started is not missed.
        let helpers = (1..threads).filter_map(|thread| {
            let builder = std::thread::Builder::new().name("offload-stage".into());
            builder.spawn_scoped(scope, move || work(thread)).ok()
        });
        let helpers: Vec<_> = helpers.collect();
        helpers.into_iter().fold(work(0), |result, helper| {
            let panicked = |_| Err(error!(BackendFailure, "a staging thread panicked"));
            result.and(helper.join().unwrap_or_else(panicked))
        })
    })?;
    Ok(true)
}

impl<Pieces: Iterator<Item = Piece>> Staging<'_, Pieces> {
    fn pump(&self, target: Target, chunks: [usize; 2]) -> Result<()> {
        let mut slots = chunks.map(|address| Slot {
            address,
            in_flight: None,
        });
        loop {
            self.finish(&mut slots[0])?;
            let Some(piece) = self.pieces.lock().next() else {
                return self.finish(&mut slots[1]);
            };
            self.start(target, &mut slots[0], piece)?;
            slots.swap(0, 1);
        }
    }

    fn chunk(&self, slot: &Slot, piece: &Piece) -> End {
        let mut chunk = End::packed(slot.address, piece.extent.width, Some(self.device));
        chunk.pitches[1] = piece.extent.bytes();
        chunk
    }

    fn start(&self, target: Target, slot: &mut Slot, piece: Piece) -> Result<()> {
        let (chunk, extent) = (self.chunk(slot, &piece), piece.extent);
        let (destination, source) = (
            self.transfer.destination.at(&piece),
            self.transfer.source.at(&piece),
        );
        let leg = if self.is_upload {
            cpu::copy(&chunk, &source, extent);
            Transfer {
                destination,
                source: chunk,
                extent,
            }
        } else {
            Transfer {
                destination: chunk,
                source,
                extent,
            }
        };
        let accepted = leg
            .call_for(self.device)
            .map_or(Ok(false), |call| target.copy(&call))?;
        ensure!(
            accepted,
            Unsupported,
            "{} declined a copy with its own pinned memory",
            self.device
        );
        slot.in_flight = Some((
            piece,
            target.queue.map(|queue| queue.record(false)).transpose()?,
        ));
        Ok(())
    }

    fn finish(&self, slot: &mut Slot) -> Result<()> {
        let Some((piece, arrived)) = slot.in_flight.take() else {
            return Ok(());
        };
        arrived.map_or(Ok(()), |event| event.sync())?;
        if !self.is_upload {
            cpu::copy(
                &self.transfer.destination.at(&piece),
                &self.chunk(slot, &piece),
                piece.extent,
            );
        }
        Ok(())
    }
}
