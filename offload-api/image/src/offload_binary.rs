//! LLVM offload binaries, which may be laid end to end.

use crate::bytes::{Cursor, label};
use crate::{Entry, Error, Format, check_entry_count};

pub(crate) const MAGIC: &[u8] = &[0x10, 0xff, 0x10, 0xad];
const HEADER_SIZE: u64 = 32;
const ENTRY_SIZE: u64 = 40;
/// Most key and value pairs searched for the triple and the processor.
const MAX_STRINGS: u64 = 64;

pub(crate) fn entries(mut bytes: &[u8]) -> Result<Vec<Entry<'_>>, Error> {
    let mut entries = Vec::new();
    while !bytes.is_empty() {
        let mut header = Cursor::new(bytes, "offload binary");
        if header.take(4, "the magic")? != MAGIC {
            return Err(Error(
                "the offload binary is followed by unknown data".into(),
            ));
        }
        let version = header.number(4, "the version")?;
        let size = header.number(8, "the size")?.max(HEADER_SIZE);
        let first_entry = header.number(8, "the entry offset")?;
        // Version 1 has one entry, and stores its size here.
        let count = match (version, header.number(8, "the entry count")?) {
            (1, _) => 1,
            (2, count) => count,
            _ => {
                return Err(Error(format!(
                    "the offload binary has version {version}; 1 and 2 are known"
                )));
            }
        };
        check_entry_count(count.saturating_add(entries.len() as u64))?;
        let whole = Cursor::new(header.at(0).take(size, "the content")?, "offload binary");
        let mut table = whole.at(first_entry);
        for _ in 0..count {
            entries.push(read_entry(&mut table, version)?);
        }
        // Linkers pad between binaries with zeros.
        let rest = header.at(size).rest();
        bytes = &rest[rest.iter().take_while(|&&byte| byte == 0).count()..];
    }
    Ok(entries)
}

fn read_entry<'a>(table: &mut Cursor<'a>, version: u64) -> Result<Entry<'a>, Error> {
    table.take(8, "an entry's kind")?;
    let string_table = table.number(8, "an entry's strings")?;
    let mut strings = table.at(string_table);
    let string_count = table.number(8, "an entry's string count")?;
    let offset = table.number(8, "an image's offset")?;
    let size = table.number(8, "an image's size")?;

    let (mut triple, mut arch) = ("", "");
    for _ in 0..string_count.min(MAX_STRINGS) {
        let key = table.at(strings.number(8, "a key")?).rest();
        let mut value = table.at(strings.number(8, "a value")?);
        let value = match version {
            1 => value.rest(),
            _ => value.take(strings.number(8, "a value's size")?, "a value")?,
        };
        match label(key) {
            "triple" => triple = label(value),
            "arch" => arch = label(value),
            _ => {}
        }
    }
    Ok(Entry::new(
        table.at(offset).take(size, "an image")?,
        triple,
        arch,
    ))
}

/// Packs images as version 1 offload binaries laid end to end, which LLVM's tools read too.
pub fn pack(entries: &[Entry]) -> Vec<u8> {
    entries.iter().flat_map(pack_one).collect()
}

fn pack_one(entry: &Entry) -> Vec<u8> {
    const OPENMP_KIND: u64 = 1;
    let image_kind: u64 = match entry.format {
        Format::Other => 0,
        Format::Elf => 1,
        Format::Bitcode => 2,
        Format::CudaFatbin => 4,
        Format::Ptx => 5,
    };
    let strings = ["triple", entry.triple, "arch", entry.arch];
    let string_table = HEADER_SIZE + ENTRY_SIZE;
    let mut next = string_table + 8 * strings.len() as u64;
    let string_offsets = strings.map(|text| {
        let offset = next;
        next += text.len() as u64 + 1;
        offset
    });
    let image_offset = next.next_multiple_of(8);
    let image_size = entry.bytes.len() as u64;
    let size = (image_offset + image_size).next_multiple_of(8);

    let mut out = MAGIC.to_vec();
    out.extend(1u32.to_le_bytes());
    let header = [size, HEADER_SIZE, ENTRY_SIZE];
    let fields = [
        image_kind | OPENMP_KIND << 16,
        string_table,
        2,
        image_offset,
        image_size,
    ];
    for word in header.into_iter().chain(fields).chain(string_offsets) {
        out.extend(word.to_le_bytes());
    }
    for text in strings {
        out.extend(text.bytes().chain([0]));
    }
    out.resize(image_offset as usize, 0);
    out.extend(entry.bytes);
    out.resize(size as usize, 0);
    out
}
