//! The ELF structure of a code object.
//!
//! ROCr's loader follows offsets, links and indices unchecked, so each one that it follows is
//! checked here first.

use object::elf::*;
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, SectionTable, Sym};
use object::{LittleEndian as LE, SectionIndex};
use std::collections::BTreeMap;
use std::ops::Range;

pub(super) type Header = FileHeader64<LE>;
type Section = SectionHeader64<LE>;
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const NT_AMDGPU_METADATA: u32 = 32;
const DESCRIPTOR_SIZE: usize = 64;
/// The loader builds the whole image, zeroed variables included, in host memory first.
const MAX_LOADED_SIZE: u64 = 16 << 30;

macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+).into());
        }
    };
}

/// The parts of a file that the plugin reads.
#[derive(Default)]
pub(super) struct Contents<'file> {
    /// Linking several objects leaves one note for each.
    pub metadata: Vec<&'file [u8]>,
    pub descriptors: BTreeMap<&'file str, &'file [u8; DESCRIPTOR_SIZE]>,
    pub variables: BTreeMap<String, u64>,
}

struct File<'file> {
    bytes: &'file [u8],
    sections: SectionTable<'file, Header>,
    segments: Vec<Range<u64>>,
}

pub(super) fn read(bytes: &[u8]) -> Result<Contents<'_>> {
    let header = Header::parse(bytes)?;
    require!(
        header.e_type(LE) == ET_DYN,
        "it is not linked as a shared object"
    );
    require!(
        header.e_version(LE) == EV_CURRENT.into(),
        "its ELF version is unknown"
    );
    require!(
        header.e_shstrndx(LE) < header.e_shnum(LE) && header.e_phnum(LE) != PN_XNUM,
        "its section or segment count is wrong"
    );
    let file = File {
        bytes,
        sections: header.sections(LE, bytes)?,
        segments: segments(header.program_headers(LE, bytes)?, bytes)?,
    };
    file.linked(header.e_shstrndx(LE).into(), &[SHT_STRTAB])?;
    let count = |kind| {
        file.sections
            .iter()
            .filter(|it| it.sh_type(LE) == kind)
            .count()
    };
    require!(
        count(SHT_DYNSYM) == 1 && count(SHT_SYMTAB) <= 1,
        "it must have one dynamic symbol table and at most one other"
    );
    // Overlapping sections could make a small file take for ever to read.
    let sizes = file
        .sections
        .iter()
        .filter_map(|section| section.file_range(LE));
    require!(
        sizes.map(|(_, size)| u128::from(size)).sum::<u128>() <= bytes.len() as u128,
        "its sections are larger than the file"
    );
    let mut contents = Contents::default();
    for (index, section) in file.sections.enumerate() {
        file.read_section(index, section, &mut contents)
            .map_err(|cause| format!("section {index}: {cause}"))?;
    }
    require!(!contents.metadata.is_empty(), "it has no metadata note");
    Ok(contents)
}

/// ROCr finds symbols only in `.symtab`. In a stripped file, this presents the dynamic ones as that.
pub(super) fn unstrip(bytes: &mut [u8]) -> Option<()> {
    let header = Header::parse(&*bytes).ok()?;
    let (start, count) = (header.e_shoff(LE) as usize, header.e_shnum(LE).into());
    let (sections, _) =
        object::slice_from_bytes_mut::<Section>(bytes.get_mut(start..)?, count).ok()?;
    if sections
        .iter()
        .all(|section| section.sh_type(LE) != SHT_SYMTAB)
    {
        let dynamic = sections
            .iter_mut()
            .find(|section| section.sh_type(LE) == SHT_DYNSYM)?;
        dynamic.sh_type.set(LE, SHT_SYMTAB);
    }
    Some(())
}

/// The loaded address ranges. The loader assumes that they ascend from 0.
fn segments(headers: &[ProgramHeader64<LE>], bytes: &[u8]) -> Result<Vec<Range<u64>>> {
    let mut ranges: Vec<Range<u64>> = Vec::new();
    for header in headers {
        require!(
            header.p_type(LE) < 0x6000_0000 || header.p_type(LE) > 0x6000_0003,
            "it has a segment of version 1"
        );
        require!(
            header.data(LE, bytes).is_ok(),
            "a segment lies past the end of the file"
        );
        if header.p_type(LE) == PT_LOAD {
            let (start, size) = (header.p_vaddr(LE), header.p_memsz(LE));
            let ascends = ranges.last().map_or(start == 0, |last| start >= last.end);
            require!(
                ascends && header.p_filesz(LE) <= size,
                "its segments are out of order or overlap"
            );
            require!(
                start.saturating_add(size) <= MAX_LOADED_SIZE,
                "it would take more than the limit of {MAX_LOADED_SIZE} bytes"
            );
            ranges.push(start..start + size);
        }
    }
    require!(!ranges.is_empty(), "it has no segment to load");
    Ok(ranges)
}

impl<'file> File<'file> {
    fn linked(&self, index: u32, kinds: &[u32]) -> Result<&'file Section> {
        let section = self.sections.section(SectionIndex(index as usize))?;
        require!(
            kinds.contains(&section.sh_type(LE)),
            "section {index} is of the wrong type"
        );
        Ok(section)
    }

    /// Whether the loader's one allocation covers these bytes; an empty range counts as one byte.
    fn is_loaded(&self, address: u64, size: u64) -> bool {
        let end = self.segments.last().map_or(0, |last| last.end);
        address.saturating_add(size.max(1)) <= end
    }

    fn read_section(
        &self,
        index: SectionIndex,
        section: &'file Section,
        contents: &mut Contents<'file>,
    ) -> Result<()> {
        let kind = section.sh_type(LE);
        require!(
            (kind == SHT_NULL) == (index.0 == 0),
            "only the first may be null"
        );
        require!(
            section.sh_offset(LE) <= self.bytes.len() as u64,
            "it lies past the end of the file"
        );
        self.sections.section_name(LE, section)?;
        let data = section.data(LE, self.bytes)?;
        let align = section.sh_addralign(LE);
        require!(
            align == 0 || align.is_power_of_two(),
            "its alignment is {align}"
        );
        let is_table = matches!(
            kind,
            SHT_NOTE | SHT_DYNSYM | SHT_SYMTAB | SHT_RELA | SHT_STRTAB
        );
        require!(
            !is_table || section.sh_flags(LE) & u64::from(SHF_COMPRESSED) == 0,
            "it is compressed"
        );
        match kind {
            SHT_STRTAB => require!(data.last() == Some(&0), "its last string does not end"),
            SHT_DYNSYM | SHT_SYMTAB => self.read_symbols(index, section, contents)?,
            SHT_RELA => self.check_relocations(section)?,
            SHT_NOTE => {
                require!(align <= 4 || data.is_empty(), "its notes are not packed");
                for note in section.notes(LE, self.bytes)?.into_iter().flatten() {
                    let note = note?;
                    require!(
                        note.name() != b"AMD",
                        "it has a note of code object version 2"
                    );
                    if note.name() == b"AMDGPU" && note.n_type(LE) == NT_AMDGPU_METADATA {
                        contents.metadata.push(note.desc());
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn read_symbols(
        &self,
        index: SectionIndex,
        section: &Section,
        contents: &mut Contents<'file>,
    ) -> Result<()> {
        self.linked(section.sh_link(LE), &[SHT_STRTAB])?;
        let table = self.sections.symbol_table_by_index(LE, self.bytes, index)?;
        let mut name_bytes = 0;
        for symbol in table.iter() {
            let name = std::str::from_utf8(table.symbol_name(LE, symbol)?)?;
            name_bytes += name.len();
            require!(
                name_bytes / 16 <= self.bytes.len(),
                "its symbol names overlap"
            );
            // Types from 10 up are those of older code objects, which the loader still acts on.
            require!(
                symbol.st_type() < STT_LOOS && symbol.st_type() != STT_COMMON,
                "`{name}` has an unknown type"
            );
            let is_variable = symbol.st_type() == STT_OBJECT;
            if !is_variable || symbol.is_undefined(LE) {
                continue;
            }
            let home = self
                .sections
                .section(SectionIndex(symbol.st_shndx(LE).into()))?;
            let (address, size) = (symbol.st_value(LE), symbol.st_size(LE));
            let offset = address.checked_sub(home.sh_addr(LE));
            let offset = offset.filter(|offset| offset.saturating_add(size) <= home.sh_size(LE));
            let is_loaded = self.is_loaded(address, size) && self.is_loaded(home.sh_addr(LE), 0);
            let (Some(offset), true) = (offset, is_loaded) else {
                return Err(format!("`{name}` lies outside its section").into());
            };
            let is_exported = section.sh_type(LE) == SHT_DYNSYM && symbol.st_bind() != STB_LOCAL;
            if name.ends_with(".kd") {
                let rest = home.data(LE, self.bytes)?.get(offset as usize..);
                let descriptor = rest.and_then(<[u8]>::first_chunk);
                let descriptor = descriptor.ok_or_else(|| format!("`{name}` is cut short"))?;
                if is_exported {
                    contents.descriptors.insert(name, descriptor);
                }
            } else if is_exported {
                contents.variables.insert(name.to_owned(), size);
            }
        }
        Ok(())
    }

    fn check_relocations(&self, section: &Section) -> Result<()> {
        let symbols = self.linked(section.sh_link(LE), &[SHT_DYNSYM, SHT_SYMTAB])?;
        let symbols: &[Sym64<LE>] = symbols.data_as_array(LE, self.bytes)?;
        let relocations: &[Rela64<LE>] = section.data_as_array(LE, self.bytes)?;
        require!(!relocations.is_empty(), "it holds no relocation");
        if section.sh_info(LE) != 0 {
            // The linker has applied these; the loader only looks their section up.
            self.sections.section(section.info_link(LE))?;
            return Ok(());
        }
        for relocation in relocations {
            let symbol = symbols.get(relocation.r_sym(LE, false) as usize);
            let symbol = symbol.ok_or("a relocation names no symbol")?;
            require!(
                self.is_loaded(relocation.r_offset.get(LE), 8)
                    && self.is_loaded(symbol.st_value(LE), 0),
                "a relocation points outside the image"
            );
        }
        Ok(())
    }
}
