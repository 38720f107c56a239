//! Relocations: the writes that the loader makes on the image's word.

use super::dynamic::{DT_RELR, DT_RELRENT, DT_RELRSZ, Dynamic};
use super::segments::Reader;
use super::symbols::Symbol;
use super::{corrupt, invalid, require};
use object::elf::*;
use object::{LittleEndian as LE, U64};
use offload_plugin_sdk::Result;

type Relocation = Rela64<LE>;

const PART: &str = "relocation";

#[derive(PartialEq)]
enum Kind {
    Nothing,
    Relative,
    Address,
    /// The loader calls the function at the addend.
    Resolver,
    ThreadLocal {
        words: u64,
    },
}

fn kind(relocation: &Relocation) -> Result<Kind> {
    let is_x86 = cfg!(target_arch = "x86_64");
    Ok(match (is_x86, relocation.r_type(LE, false)) {
        (_, 0) => Kind::Nothing,
        (true, R_X86_64_RELATIVE) | (false, R_AARCH64_RELATIVE) => Kind::Relative,
        (true, R_X86_64_64 | R_X86_64_GLOB_DAT | R_X86_64_JUMP_SLOT)
        | (false, R_AARCH64_ABS64 | R_AARCH64_GLOB_DAT | R_AARCH64_JUMP_SLOT) => Kind::Address,
        (true, R_X86_64_IRELATIVE) | (false, R_AARCH64_IRELATIVE) => Kind::Resolver,
        (true, R_X86_64_DTPMOD64 | R_X86_64_DTPOFF64 | R_X86_64_TPOFF64)
        | (false, R_AARCH64_TLS_DTPMOD | R_AARCH64_TLS_DTPREL | R_AARCH64_TLS_TPREL) => {
            Kind::ThreadLocal { words: 1 }
        }
        (true, R_X86_64_TLSDESC) | (false, R_AARCH64_TLSDESC) => Kind::ThreadLocal { words: 2 },
        (_, other) => {
            let reason = format!(
                "the ELF file has a relocation of type {other}, which no shared object built with -fPIC has"
            );
            return Err(invalid(reason));
        }
    })
}

pub(super) struct Tables<'a> {
    data: &'a [Relocation],
    calls: &'a [Relocation],
    packed: &'a [U64<LE>],
}

impl<'a> Tables<'a> {
    pub(super) fn read(reader: &mut Reader<'a>, dynamic: &Dynamic) -> Result<Self> {
        // The loader asserts each of these.
        for (table, tag, value) in [
            (DT_RELA, DT_RELAENT, size_of::<Relocation>() as u64),
            (DT_JMPREL, DT_PLTREL, DT_RELA.into()),
            (DT_RELR, DT_RELRENT, 8),
        ] {
            require(dynamic.get(tag) == dynamic.get(table).map(|_| value), PART)?;
        }
        let (address, count) = dynamic.array::<Relocation>(DT_RELA, DT_RELASZ)?;
        let data: &[Relocation] = reader.table(address, count, PART)?;
        let (address, count) = dynamic.array::<Relocation>(DT_JMPREL, DT_PLTRELSZ)?;
        let calls = reader.table(address, count, PART)?;
        let (address, count) = dynamic.array::<u64>(DT_RELR, DT_RELRSZ)?;
        let packed = reader.table(address, count, PART)?;
        let relative = data.get(..dynamic.get(DT_RELACOUNT).unwrap_or(0) as usize);
        for relocation in relative.ok_or_else(|| corrupt(PART))? {
            require(kind(relocation)? == Kind::Relative, PART)?;
        }
        Ok(Self {
            data,
            calls,
            packed,
        })
    }

    fn explicit(&self) -> impl Iterator<Item = &'a Relocation> {
        self.data.iter().chain(self.calls)
    }

    /// How many symbols there must be.
    pub(super) fn symbols_used(&self) -> u64 {
        let indices = self
            .explicit()
            .map(|relocation| relocation.r_sym(LE, false));
        indices.max().map_or(0, |highest| u64::from(highest) + 1)
    }

    /// Checks every write. All other tables have been read by now.
    pub(super) fn check(&self, reader: &Reader, symbols: &[Symbol]) -> Result<()> {
        let writable = |address: u64, words: u64| {
            let stored = reader.rest(address);
            let stored = &stored[..stored.len().min(8 * words as usize)];
            require(
                reader.segments.allow(address, 8 * words, PF_W) && !reader.overlaps_table(stored),
                PART,
            )
        };
        for relocation in self.explicit() {
            let address = relocation.r_offset.get(LE);
            match kind(relocation)? {
                Kind::Nothing => {}
                Kind::Relative | Kind::Address => writable(address, 1)?,
                Kind::Resolver => {
                    let function = relocation.r_addend.get(LE) as u64;
                    require(reader.segments.allow(function, 1, PF_X), PART)?;
                    writable(address, 1)?;
                }
                Kind::ThreadLocal { words } => {
                    let index = relocation.r_sym(LE, false) as usize;
                    let is_own = index == 0 || symbols[index].st_shndx.get(LE) != SHN_UNDEF;
                    let is_thread_local = index == 0 || symbols[index].st_type() == STT_TLS;
                    require(
                        is_thread_local && (!is_own || reader.thread_local_size != 0),
                        PART,
                    )?;
                    writable(address, words)?;
                }
            }
        }
        // An even entry is an address; an odd one is a bitmap of the 63 words that follow.
        let mut next = None;
        for entry in self.packed.iter().map(|entry| entry.get(LE)) {
            if entry & 1 == 0 {
                writable(entry, 1)?;
                next = Some(entry + 8);
            } else {
                let start = next.ok_or_else(|| corrupt(PART))?;
                for word in (0..63).filter(|word| entry >> (word + 1) & 1 == 1) {
                    writable(start + 8 * word, 1)?;
                }
                next = Some(start + 8 * 63);
            }
        }
        Ok(())
    }
}
