//! Target ids, such as `gfx90a:sramecc+:xnack-`, and which images suit which devices.

use super::elf::Header;
use super::{Processor, invalid};
use object::LittleEndian as LE;
use object::elf::EM_AMDGPU;
use object::read::elf::FileHeader;
use offload_plugin_sdk::Result;
use std::fmt;

const ELFOSABI_AMDGPU_HSA: u8 = 64;
/// Each feature's name and the place of its two bits in `e_flags`, in a target id's order.
const FEATURES: [(&str, u32); 2] = [("sramecc", 10), ("xnack", 8)];
/// The byte of `e_ident` holds the code object version less this.
const VERSION_BIAS: u8 = 2;

/// The state of `sramecc` or `xnack`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// The image works either way, or the processor lacks the feature.
    Any,
    /// Off.
    Off,
    /// On.
    On,
}

fn write_id(out: &mut fmt::Formatter, processor: &str, features: [Feature; 2]) -> fmt::Result {
    out.write_str(processor)?;
    for ((name, _), feature) in FEATURES.iter().zip(features) {
        match feature {
            Feature::Any => {}
            Feature::Off => write!(out, ":{name}-")?,
            Feature::On => write!(out, ":{name}+")?,
        }
    }
    Ok(())
}

/// What an image was compiled for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImageTarget {
    /// The code object version: 4, 5 or 6.
    pub version: u8,
    /// The processor's number in `e_flags`.
    pub number: u8,
    /// `sramecc` and `xnack`.
    pub features: [Feature; 2],
}

impl ImageTarget {
    /// Reads a file's ELF header, and nothing more.
    pub fn of(bytes: &[u8]) -> Result<Self> {
        let header = Header::parse(bytes)
            .ok()
            .filter(|header| header.is_little_endian() && header.e_machine(LE) == EM_AMDGPU)
            .ok_or_else(|| invalid("the image is not an AMDGPU code object"))?;
        let version = header.e_ident.abi_version.saturating_add(VERSION_BIAS);
        if header.e_ident.os_abi != ELFOSABI_AMDGPU_HSA {
            return Err(invalid("the code object is not for amdgcn-amd-amdhsa"));
        }
        if !(4..=6).contains(&version) {
            return Err(invalid(format!(
                "the code object has version {version}; 4 to 6 are supported"
            )));
        }
        let flags = header.e_flags(LE);
        let features = FEATURES.map(|(_, shift)| match flags >> shift & 3 {
            2 => Feature::Off,
            3 => Feature::On,
            _ => Feature::Any,
        });
        Ok(Self {
            version,
            number: flags as u8,
            features,
        })
    }

    /// Its processor, if that is a known one.
    pub fn processor(&self) -> Option<Processor> {
        Processor::all().find(|processor| processor.number == self.number)
    }
}

impl fmt::Display for ImageTarget {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.processor() {
            Some(processor) => write_id(out, processor.name, self.features),
            None => write_id(out, &format!("processor {:#x}", self.number), self.features),
        }
    }
}

/// What a device runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceTarget {
    /// Such as `gfx942`; it need not be a known one.
    pub processor: String,
    /// The generic target whose code it runs too.
    pub generic: Option<String>,
    /// `sramecc` and `xnack`.
    pub features: [Feature; 2],
}

impl DeviceTarget {
    /// From the runtime's ISA names, such as `amdgcn-amd-amdhsa--gfx90a:xnack-`: the exact one,
    /// then any generic one.
    pub fn from_isa_names(names: &[impl AsRef<str>]) -> Option<Self> {
        let mut ids = names
            .iter()
            .filter_map(|name| name.as_ref().split_once("--"));
        let (_, id) = ids.next()?;
        let processor_of = |id: &str| id.split(':').next().map(str::to_owned);
        let processor = processor_of(id)?;
        let features = FEATURES.map(|(name, _)| {
            match id.split(':').find_map(|part| part.strip_prefix(name)) {
                Some("+") => Feature::On,
                Some("-") => Feature::Off,
                _ => Feature::Any,
            }
        });
        let known = Processor::named(&processor).and_then(|known| known.generic);
        let generic = known
            .map(str::to_owned)
            .or_else(|| processor_of(ids.next()?.1));
        Some(Self {
            processor,
            generic,
            features,
        })
    }

    /// How well an image suits this device, higher being better; or an error that names both.
    pub fn rank(&self, image: &ImageTarget) -> Result<u32> {
        let processor_rank = match image.processor() {
            Some(known) if known.name == self.processor => Some(8),
            Some(known) if Some(known.name) == self.generic.as_deref() => Some(4),
            // Both are newer than our table, so only the runtime's loader can tell.
            None if Processor::named(&self.processor).is_none() => Some(1),
            _ => None,
        };
        let demands = (image.features.iter().zip(self.features))
            .filter(|&(&wanted, _)| wanted != Feature::Any);
        match processor_rank {
            Some(rank) if demands.clone().all(|(&wanted, actual)| wanted == actual) => {
                Ok(rank + demands.count() as u32)
            }
            _ => Err(invalid(format!(
                "the image is for {image}, but the device is {self}"
            ))),
        }
    }

    /// Relabels a file that [suits](Self::rank) this device as version 5 for its exact processor.
    ///
    /// Version 6 adds only generic targets to 5. Older runtimes lack it, or some of those targets,
    /// although the code is right for them.
    pub(super) fn relabel(&self, bytes: &mut [u8]) {
        if let Some(processor) = Processor::named(&self.processor)
            && let Ok((header, _)) = object::from_bytes_mut::<Header>(bytes)
        {
            let features = header.e_flags(LE) & 0xf00;
            header
                .e_flags
                .set(LE, features | u32::from(processor.number));
            header.e_ident.abi_version = header.e_ident.abi_version.min(5 - VERSION_BIAS);
        }
    }
}

impl fmt::Display for DeviceTarget {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write_id(out, &self.processor, self.features)
    }
}
