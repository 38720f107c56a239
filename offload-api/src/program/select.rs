//! Chooses the image of a container that suits a device best.

use super::bitcode;
use crate::device::DeviceState;
use crate::error::error;
use crate::plugin::{NativeProgram, Table};
use crate::{Error, ErrorCode, Result, check_not_forked};
use offload_image::{Container, Entry, Format};
use std::sync::Arc;

/// Most refusals that an error spells out.
const MAX_REASONS: usize = 8;

fn with_entries<T>(image: &[u8], action: impl FnOnce(&[Entry]) -> Result<T>) -> Result<T> {
    check_not_forked()?;
    let invalid = |cause: offload_image::Error| error!(InvalidBinary, "{cause}");
    action(
        &Container::open(image)
            .map_err(invalid)?
            .entries()
            .map_err(invalid)?,
    )
}

/// Whether a plugin that has not been started might accept the image.
pub(crate) fn may_accept(table: &Table, image: &[u8]) -> bool {
    let is_candidate = |entry: &Entry| entry.format == Format::Bitcode || table.recognizes(entry);
    with_entries(image, |entries| Ok(entries.iter().any(is_candidate))).unwrap_or(false)
}

pub(crate) fn check_image(device: &DeviceState, image: &[u8]) -> Result<()> {
    with_entries(image, |entries| best(device, entries).map(drop))
}

pub(super) fn load(device: &Arc<DeviceState>, image: &[u8]) -> Result<NativeProgram> {
    with_entries(image, |entries| {
        let entry = best(device, entries)?;
        if entry.format == Format::Bitcode {
            let compiled = bitcode::compile(device, entry.bytes)?;
            let entry = Entry::new(&compiled, "", "");
            device.driver.rank_image(device.ordinal, &entry)?;
            return load_entry(device, &entry);
        }
        load_entry(device, entry)
    })
}

fn load_entry(device: &Arc<DeviceState>, entry: &Entry) -> Result<NativeProgram> {
    let load = || device.driver.load_program(device.ordinal, entry);
    device.services.allocator.with_room(&device.services, load)
}

/// The first of the highest rank, or else the first bitcode that is for the device.
fn best<'a>(device: &DeviceState, entries: &'a [Entry<'a>]) -> Result<&'a Entry<'a>> {
    let (bitcode, native): (Vec<&Entry>, Vec<&Entry>) = entries
        .iter()
        .partition(|entry| entry.format == Format::Bitcode);
    let mut refusals = Vec::new();
    let mut best = None;
    for entry in native {
        match device.driver.rank_image(device.ordinal, entry) {
            Ok(rank) if best.is_none_or(|(highest, _)| rank > highest) => {
                best = Some((rank, entry))
            }
            Ok(_) => {}
            Err(error) if error.code() == ErrorCode::InvalidBinary => refusals.push((entry, error)),
            Err(error) => return Err(error),
        }
    }
    if let Some((_, entry)) = best {
        return Ok(entry);
    }
    // Each check starts a process, so those labelled for the device go first, and few are tried.
    let mut bitcode = bitcode;
    bitcode.sort_by_key(|entry| Some(entry.arch) != device.info.architecture.as_deref());
    for entry in bitcode.into_iter().take(MAX_REASONS) {
        match bitcode::check(device, entry.bytes) {
            Ok(()) => return Ok(entry),
            Err(error) if error.code() == ErrorCode::InvalidBinary => refusals.push((entry, error)),
            Err(error) => return Err(error),
        }
    }
    Err(explain(device, &refusals))
}

fn explain(device: &DeviceState, refusals: &[(&Entry, Error)]) -> Error {
    if let [(_, only)] = refusals {
        return error!(InvalidBinary, "{device} cannot load the image: {only}");
    }
    let reasons = refusals.iter().take(MAX_REASONS).map(|(entry, reason)| {
        format!(
            "{:?}: {reason}",
            format!("{} {}", entry.triple, entry.arch).trim()
        )
    });
    let reasons = reasons.collect::<Vec<_>>().join("; ");
    error!(
        InvalidBinary,
        "{device} can load none of the container's {} images: {reasons}",
        refusals.len()
    )
}
