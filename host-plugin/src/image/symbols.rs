//! The dynamic symbols, and the hash tables that alone say how many there are.

use super::dynamic::Dynamic;
use super::segments::Reader;
use super::{corrupt, require};
use object::{LittleEndian as LE, U32, elf};
use offload_plugin_sdk::Result;

pub(super) type Symbol = elf::Sym64<LE>;

const HASH_TABLE: &str = "symbol hash table";

/// The checked symbols: those that can be looked up, and at least `used`.
pub(super) fn read<'a>(
    reader: &mut Reader<'a>,
    dynamic: &Dynamic,
    used: u64,
) -> Result<&'a [Symbol]> {
    // Given both tables, the loader reads only the first.
    let hashed = match dynamic.get(elf::DT_GNU_HASH) {
        Some(address) => count_gnu(reader, address)?,
        None => count_system_v(reader, dynamic.required(elf::DT_HASH)?)?,
    };
    let address = dynamic.required(elf::DT_SYMTAB)?;
    let symbols: &[Symbol] = reader.table(address, hashed.max(used).max(1), "symbol table")?;
    require(
        object::bytes_of(&symbols[0]).iter().all(|&byte| byte == 0),
        "first symbol",
    )?;
    for symbol in &symbols[1..] {
        require(is_sound(symbol, reader), "symbol")?;
    }
    Ok(symbols)
}

fn is_sound(symbol: &Symbol, reader: &Reader) -> bool {
    let (value, size) = (symbol.st_value.get(LE), symbol.st_size.get(LE));
    match (symbol.st_shndx.get(LE), symbol.st_type()) {
        (elf::SHN_UNDEF, _) => {
            value == 0
                && symbol.st_bind() != elf::STB_LOCAL
                && symbol.st_visibility() == elf::STV_DEFAULT
        }
        (elf::SHN_ABS, kind) => ![elf::STT_GNU_IFUNC, elf::STT_TLS].contains(&kind),
        (_, elf::STT_FUNC | elf::STT_GNU_IFUNC) => reader.segments.allow(value, 1, elf::PF_X),
        (_, elf::STT_OBJECT) => reader.segments.allow(value, size, elf::PF_R),
        (_, elf::STT_TLS) => value.saturating_add(size) <= reader.thread_local_size,
        _ => true,
    }
}

fn words<'a>(reader: &mut Reader<'a>, address: &mut u64, count: u64) -> Result<&'a [U32<LE>]> {
    let words = reader.table(*address, count, HASH_TABLE)?;
    *address += 4 * count;
    Ok(words)
}

fn count_gnu(reader: &mut Reader, mut address: u64) -> Result<u64> {
    let header = words(reader, &mut address, 4)?;
    let [buckets, first, filter_size] = [0, 1, 2].map(|index| u64::from(header[index].get(LE)));
    require(filter_size.is_power_of_two(), HASH_TABLE)?;
    words(reader, &mut address, 2 * filter_size)?;
    let buckets = words(reader, &mut address, buckets)?.iter();
    let starts = buckets
        .map(|start| u64::from(start.get(LE)))
        .filter(|&start| start != 0);
    require(starts.clone().all(|start| start >= first), HASH_TABLE)?;
    let Some(last_start) = starts.max() else {
        return Ok(0);
    };
    // A chain ends at an odd hash, and no chain can pass the end of the last one.
    let mut last_chain = reader
        .rest(address + 4 * (last_start - first))
        .chunks_exact(4);
    let end = last_chain.position(|hash| hash[0] & 1 == 1);
    let count = last_start + end.ok_or_else(|| corrupt(HASH_TABLE))? as u64 + 1;
    words(reader, &mut address, count - first)?;
    Ok(count)
}

fn count_system_v(reader: &mut Reader, mut address: u64) -> Result<u64> {
    let header = words(reader, &mut address, 2)?;
    let buckets = words(reader, &mut address, header[0].get(LE).into())?;
    let chains = words(reader, &mut address, header[1].get(LE).into())?;
    // Each symbol is on one chain, so more steps than symbols mean a cycle.
    let mut steps = 0;
    for bucket in buckets {
        let mut index = bucket.get(LE) as usize;
        while index != 0 {
            steps += 1;
            require(index < chains.len() && steps < chains.len(), HASH_TABLE)?;
            index = chains[index].get(LE) as usize;
        }
    }
    Ok(chains.len() as u64)
}
