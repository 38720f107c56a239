//! The ELF header and the program headers, and reading the image by address.

use super::{corrupt, invalid, require};
use crate::page_size;
use object::read::elf::NoteIterator;
use object::{LittleEndian as LE, Pod, elf, pod};
use offload_plugin_sdk::Result;
use std::env::consts::ARCH;
use std::ops::Range;

type Header = elf::FileHeader64<LE>;
type ProgramHeader = elf::ProgramHeader64<LE>;

const MACHINE: u16 = if cfg!(target_arch = "x86_64") {
    elf::EM_X86_64
} else {
    elf::EM_AARCH64
};
const MAX_PROGRAM_HEADERS: usize = 64;
const MAX_MEMORY_SIZE: u64 = 1 << 40;
const MAX_ALIGNMENT: u64 = 1 << 30;
/// The loader ends the process if it cannot allocate a thread's copy.
const MAX_THREAD_LOCAL_SIZE: u64 = 64 << 20;

#[derive(Clone)]
struct Segment {
    memory: Range<u64>,
    file: Range<usize>,
    flags: u32,
}

/// The loadable segments of an image, in rising order and on pages of their own.
#[derive(Clone, Default)]
pub(crate) struct Segments(Vec<Segment>);

impl Segments {
    fn find(&self, address: u64, size: u64) -> Option<&Segment> {
        let end = address.checked_add(size)?;
        let mut segments = self.0.iter();
        segments.find(|segment| segment.memory.start <= address && end <= segment.memory.end)
    }

    /// Whether one segment with the `PF_` flag `access` holds all these bytes.
    pub(crate) fn allow(&self, address: u64, size: u64, access: u32) -> bool {
        self.find(address, size)
            .is_some_and(|segment| segment.flags & access != 0)
    }

    pub(crate) fn end(&self) -> u64 {
        self.0.last().map_or(0, |segment| segment.memory.end)
    }

    fn add(&mut self, header: &ProgramHeader, file_size: usize) -> Result<()> {
        let page = page_size() as u64;
        let (address, size) = (header.p_vaddr.get(LE), header.p_memsz.get(LE));
        let (offset, stored) = (header.p_offset.get(LE), header.p_filesz.get(LE));
        let flags = header.p_flags.get(LE);
        require_in_file(offset, stored, file_size, "a segment")?;
        require(
            address.saturating_add(size) <= MAX_MEMORY_SIZE
                && address >= self.end().next_multiple_of(page)
                && address % page == offset % page
                && flags & elf::PF_R != 0
                && (stored == size || stored < size && flags & elf::PF_W != 0)
                && is_alignment(header.p_align.get(LE), MAX_ALIGNMENT),
            "loadable segment",
        )?;
        self.0.push(Segment {
            memory: address..address + size,
            file: offset as usize..(offset + stored) as usize,
            flags,
        });
        Ok(())
    }
}

fn is_alignment(alignment: u64, limit: u64) -> bool {
    alignment == 0 || alignment.is_power_of_two() && alignment <= limit
}

fn require_in_file(offset: u64, size: u64, file_size: usize, part: &str) -> Result<()> {
    match offset.saturating_add(size) {
        end if end <= file_size as u64 => Ok(()),
        end => Err(invalid(format!(
            "the ELF file is truncated: {part} ends at byte {end}, and it has {file_size}"
        ))),
    }
}

/// An image, seen as it will be in memory.
pub(super) struct Reader<'a> {
    bytes: &'a [u8],
    pub(super) segments: Segments,
    pub(super) dynamic: Range<u64>,
    pub(super) thread_local_size: u64,
    /// The parts of the file that steer the loader. Nothing may change them once they are checked.
    tables: Vec<Range<usize>>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Result<Self> {
        let headers = program_headers(bytes)?;
        let mut reader = Self {
            bytes,
            segments: Segments::default(),
            dynamic: 0..0,
            thread_local_size: 0,
            tables: Vec::new(),
        };
        reader.protect(&bytes[..size_of::<Header>()], "header")?;
        reader.protect(headers, "program headers")?;
        for header in headers
            .iter()
            .filter(|header| header.p_type.get(LE) == elf::PT_LOAD)
        {
            reader.segments.add(header, bytes.len())?;
        }
        for header in headers {
            reader.check_part(header, headers)?;
        }
        Ok(reader)
    }

    /// Checks a header that describes a part of the loadable segments.
    fn check_part(&mut self, header: &ProgramHeader, all: &[ProgramHeader]) -> Result<()> {
        let (address, size) = (header.p_vaddr.get(LE), header.p_memsz.get(LE));
        let (stored, alignment) = (header.p_filesz.get(LE), header.p_align.get(LE));
        match header.p_type.get(LE) {
            elf::PT_DYNAMIC => {
                let is_writable = self.segments.allow(address, stored, elf::PF_W);
                require(self.dynamic.is_empty() && is_writable, "dynamic segment")?;
                self.dynamic = address..address + stored;
            }
            elf::PT_TLS => {
                if size > MAX_THREAD_LOCAL_SIZE {
                    return Err(invalid(format!(
                        "the image has {size} bytes of thread-local or static shared memory; \
                         the limit is {MAX_THREAD_LOCAL_SIZE}"
                    )));
                }
                let part = "thread-local segment";
                self.slice::<u8>(address, stored, part)?;
                require(
                    stored <= size && alignment != 0 && is_alignment(alignment, 1 << 20),
                    part,
                )?;
                self.thread_local_size = self.thread_local_size.max(size);
            }
            elf::PT_GNU_RELRO => {
                // Linkers round its end up to a page.
                let page = page_size() as u64;
                let data = self
                    .segments
                    .find(address, 1)
                    .filter(|data| data.flags & elf::PF_W != 0);
                let limit = data.map(|data| data.memory.end.next_multiple_of(page) + page);
                require(
                    Some(address.saturating_add(size)) < limit,
                    "read-only range",
                )?;
            }
            elf::PT_PHDR => {
                let listed: &[ProgramHeader] =
                    self.slice(address, all.len() as u64, "header address")?;
                require(std::ptr::eq(listed, all), "header address")?;
            }
            elf::PT_NOTE | elf::PT_GNU_PROPERTY => {
                let bytes = self.slice(address, size, "note")?;
                let notes = NoteIterator::<Header>::new(LE, alignment, bytes);
                require(
                    notes.is_ok_and(|mut notes| notes.all(|note| note.is_ok())),
                    "note",
                )?;
            }
            elf::PT_GNU_EH_FRAME => _ = self.slice::<u8>(address, size, "unwind table")?,
            _ => {}
        }
        Ok(())
    }

    /// The file's bytes from `address` to the end of its segment.
    pub(super) fn rest(&self, address: u64) -> &'a [u8] {
        let stored = self.segments.find(address, 1).and_then(|segment| {
            self.bytes[segment.file.clone()].get((address - segment.memory.start) as usize..)
        });
        stored.unwrap_or_default()
    }

    pub(super) fn slice<T: Pod>(&self, address: u64, count: u64, part: &str) -> Result<&'a [T]> {
        let items = pod::slice_from_bytes(self.rest(address), count as usize);
        items.map(|(items, _)| items).map_err(|()| corrupt(part))
    }

    /// As [`slice`](Self::slice), for a table that the loader reads.
    pub(super) fn table<T: Pod>(
        &mut self,
        address: u64,
        count: u64,
        part: &str,
    ) -> Result<&'a [T]> {
        let table = self.slice(address, count, part)?;
        self.protect(table, part)?;
        Ok(table)
    }

    /// Notes that the loader reads `table`, which must then overlap no other.
    pub(super) fn protect<T>(&mut self, table: &[T], part: &str) -> Result<()> {
        require(!self.overlaps_table(table), part)?;
        self.tables.extend(self.range_of(table));
        Ok(())
    }

    pub(super) fn overlaps_table<T>(&self, items: &[T]) -> bool {
        self.range_of(items).is_some_and(|range| {
            let mut tables = self.tables.iter();
            tables.any(|table| table.start < range.end && range.start < table.end)
        })
    }

    fn range_of<T>(&self, items: &[T]) -> Option<Range<usize>> {
        let start = self.offset_of(items.first()?);
        Some(start..start + size_of_val(items))
    }

    /// Where in the file something that was read from it lies.
    pub(super) fn offset_of<T>(&self, item: &T) -> usize {
        std::ptr::from_ref(item).addr() - self.bytes.as_ptr().addr()
    }
}

fn program_headers(bytes: &[u8]) -> Result<&[ProgramHeader]> {
    if !bytes.starts_with(&elf::ELFMAG) {
        return Err(invalid(
            "the host device loads ELF shared objects, and this is not one",
        ));
    }
    require_in_file(0, size_of::<Header>() as u64, bytes.len(), "the header")?;
    let (header, _) = pod::from_bytes::<Header>(bytes).map_err(|()| corrupt("header"))?;
    if (header.e_ident.class, header.e_ident.data) != (elf::ELFCLASS64, elf::ELFDATA2LSB) {
        return Err(invalid(format!(
            "the ELF file is not 64-bit little-endian, as {ARCH} is"
        )));
    }
    let machine = header.e_machine.get(LE);
    if machine != MACHINE {
        let name = match machine {
            elf::EM_X86_64 => "x86_64",
            elf::EM_AARCH64 => "aarch64",
            elf::EM_AMDGPU => "AMDGPU",
            elf::EM_CUDA => "CUDA",
            _ => "another architecture",
        };
        return Err(invalid(format!(
            "the ELF file is for {name} (machine {machine}), and the host is {ARCH}"
        )));
    }
    if header.e_type.get(LE) != elf::ET_DYN {
        return Err(invalid(
            "the ELF file is not a shared object; link it with -shared",
        ));
    }
    let sections = u64::from(header.e_shnum.get(LE)) * u64::from(header.e_shentsize.get(LE));
    require_in_file(
        header.e_shoff.get(LE),
        sections,
        bytes.len(),
        "the section table",
    )?;
    let (offset, count) = (header.e_phoff.get(LE), usize::from(header.e_phnum.get(LE)));
    let entry_size = usize::from(header.e_phentsize.get(LE));
    require(
        count <= MAX_PROGRAM_HEADERS && entry_size == size_of::<ProgramHeader>(),
        "header",
    )?;
    require_in_file(
        offset,
        (count * entry_size) as u64,
        bytes.len(),
        "the program headers",
    )?;
    let headers = pod::slice_from_bytes(&bytes[offset as usize..], count);
    headers
        .map(|(headers, _)| headers)
        .map_err(|()| corrupt("header"))
}
