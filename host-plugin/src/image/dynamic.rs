//! The dynamic section and its strings.

use super::segments::Reader;
use super::{Hooks, corrupt, invalid, require};
use object::LittleEndian as LE;
use object::elf::{self, *};
use offload_plugin_sdk::Result;
use std::ffi::CStr;

pub(super) const DT_RELRSZ: u32 = 35;
pub(super) const DT_RELR: u32 = 36;
pub(super) const DT_RELRENT: u32 = 37;
const MAX_ENTRIES: u64 = 1024;
/// The loader copies library names and search paths to its stack.
const MAX_PATH_LENGTH: usize = 4096;

const PATH_TAGS: [u32; 4] = [DT_NEEDED, DT_SONAME, DT_RPATH, DT_RUNPATH];
const HOOK_TAGS: [u32; 6] = [
    DT_INIT,
    DT_INIT_ARRAY,
    DT_INIT_ARRAYSZ,
    DT_FINI,
    DT_FINI_ARRAY,
    DT_FINI_ARRAYSZ,
];
/// Tags that make the loader act in ways which are not checked here.
const REFUSED_TAGS: [u32; 6] = [
    DT_REL,
    DT_TEXTREL,
    DT_PREINIT_ARRAY,
    DT_AUXILIARY,
    DT_FILTER,
    DT_AUDIT,
];

pub(super) struct Dynamic<'a> {
    entries: &'a [elf::Dyn64<LE>],
    strings: &'a [u8],
}

impl<'a> Dynamic<'a> {
    pub(super) fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let part = "dynamic section";
        let room = (reader.dynamic.end - reader.dynamic.start) / size_of::<Dyn64<LE>>() as u64;
        let all: &[Dyn64<LE>] = reader.table(reader.dynamic.start, room.min(MAX_ENTRIES), part)?;
        let end = all
            .iter()
            .position(|entry| entry.d_tag.get(LE) == DT_NULL.into());
        let mut dynamic = Self {
            entries: &all[..end.ok_or_else(|| corrupt(part))?],
            strings: &[],
        };
        let (address, size) = (dynamic.required(DT_STRTAB)?, dynamic.required(DT_STRSZ)?);
        dynamic.strings = reader.table(address, size, "string table")?;
        require(dynamic.strings.last() == Some(&0), "string table")?;
        for entry in dynamic.entries {
            let tag = u32::try_from(entry.d_tag.get(LE)).map_err(|_| corrupt(part))?;
            let value = entry.d_val.get(LE);
            require(tag == DT_NEEDED || dynamic.all(tag).count() == 1, part)?;
            if tag == DT_TEXTREL || tag == DT_FLAGS && value & u64::from(DF_TEXTREL) != 0 {
                return Err(invalid(
                    "the image has text relocations; compile it with -fPIC",
                ));
            }
            require(!REFUSED_TAGS.contains(&tag), part)?;
            if PATH_TAGS.contains(&tag) {
                require(
                    dynamic.string(value)?.len() <= MAX_PATH_LENGTH,
                    "library name",
                )?;
            }
        }
        Ok(dynamic)
    }

    pub(super) fn all(&self, tag: u32) -> impl Iterator<Item = u64> {
        let entries = self.entries.iter();
        let tagged = entries.filter(move |entry| entry.d_tag.get(LE) == tag.into());
        tagged.map(|entry| entry.d_val.get(LE))
    }

    pub(super) fn get(&self, tag: u32) -> Option<u64> {
        self.all(tag).next()
    }

    pub(super) fn required(&self, tag: u32) -> Result<u64> {
        self.get(tag).ok_or_else(|| corrupt("dynamic section"))
    }

    /// The address and length of an optional array of `T`, from the tags of its address and size.
    pub(super) fn array<T>(&self, address: u32, size: u32) -> Result<(u64, u64)> {
        let stride = size_of::<T>() as u64;
        match (self.get(address), self.get(size)) {
            (None, None) => Ok((0, 0)),
            (Some(address), Some(size)) if size % stride == 0 => Ok((address, size / stride)),
            _ => Err(corrupt("dynamic section")),
        }
    }

    pub(super) fn string(&self, offset: u64) -> Result<&'a [u8]> {
        let rest = self.strings.get(offset as usize..).unwrap_or_default();
        let string = CStr::from_bytes_until_nul(rest).map_err(|_| corrupt("name"))?;
        Ok(string.to_bytes())
    }

    /// Whether a string starts there, without finding its end.
    pub(super) fn has_string(&self, offset: u32) -> bool {
        (offset as usize) < self.strings.len()
    }

    pub(super) fn hooks(
        &self,
        reader: &Reader,
        function: u32,
        array: u32,
        size: u32,
    ) -> Result<Hooks> {
        let part = "constructors or destructors";
        let function = self.get(function);
        require(
            function.is_none_or(|address| reader.segments.allow(address, 1, PF_X)),
            part,
        )?;
        let (address, count) = self.array::<u64>(array, size)?;
        reader.slice::<[u8; 8]>(address, count, part)?;
        let array = address..address + count * 8;
        Ok(Hooks { function, array })
    }

    /// Edits that turn the entries of constructors and destructors into `DT_DEBUG`, which the
    /// loader ignores in a library. All these tags fit in their first byte.
    pub(super) fn edits_to_hide_hooks(&self, reader: &Reader) -> Vec<(usize, u8)> {
        let is_hook = |entry: &&Dyn64<LE>| HOOK_TAGS.map(u64::from).contains(&entry.d_tag.get(LE));
        let hooks = self.entries.iter().filter(is_hook);
        hooks
            .map(|entry| (reader.offset_of(entry), DT_DEBUG as u8))
            .collect()
    }
}
