//! Symbol versions: linked lists that the loader follows, and indices into what it builds of them.

use super::dynamic::Dynamic;
use super::require;
use super::segments::Reader;
use object::{LittleEndian as LE, Pod, U16, elf};
use offload_plugin_sdk::Result;

const PART: &str = "symbol versions";
const MAX_RECORDS: usize = 256;

pub(super) fn check(reader: &mut Reader, dynamic: &Dynamic, symbols: usize) -> Result<()> {
    let mut lists = Lists { reader, records: 0 };
    let mut indices = Vec::new();
    for (address, library) in lists
        .read(dynamic.get(elf::DT_VERNEED), |need: &elf::Verneed<LE>| {
            need.vn_next.get(LE)
        })?
    {
        let name = dynamic.string(library.vn_file.get(LE).into())?;
        let mut needed = dynamic
            .all(elf::DT_NEEDED)
            .flat_map(|offset| dynamic.string(offset));
        require(
            !name.is_empty() && needed.any(|needed| needed == name),
            PART,
        )?;
        let first = address + u64::from(library.vn_aux.get(LE));
        for (_, version) in
            lists.read(Some(first), |aux: &elf::Vernaux<LE>| aux.vna_next.get(LE))?
        {
            require(dynamic.has_string(version.vna_name.get(LE)), PART)?;
            indices.push(version.vna_other.get(LE));
        }
    }
    for (address, version) in lists.read(dynamic.get(elf::DT_VERDEF), |def: &elf::Verdef<LE>| {
        def.vd_next.get(LE)
    })? {
        let first = address + u64::from(version.vd_aux.get(LE));
        let names: &[elf::Verdaux<LE>] = lists.reader.slice(first, 1, PART)?;
        require(dynamic.has_string(names[0].vda_name.get(LE)), PART)?;
        indices.push(version.vd_ndx.get(LE));
    }
    let highest = indices
        .iter()
        .map(|index| index & elf::VERSYM_VERSION)
        .max();
    match (dynamic.get(elf::DT_VERSYM), highest) {
        (None, None) => Ok(()),
        (Some(address), Some(highest @ 1..)) => {
            let used: &[U16<LE>] = reader.table(address, symbols as u64, PART)?;
            require(
                used.iter()
                    .all(|index| index.get(LE) & elf::VERSYM_VERSION <= highest),
                PART,
            )
        }
        _ => require(false, PART),
    }
}

struct Lists<'r, 'a> {
    reader: &'r mut Reader<'a>,
    records: usize,
}

impl<'a> Lists<'_, 'a> {
    /// The records of a list, with their addresses. `next` gives the distance to the next, or 0.
    fn read<T: Pod>(
        &mut self,
        mut link: Option<u64>,
        next: impl Fn(&T) -> u32,
    ) -> Result<Vec<(u64, &'a T)>> {
        let mut list = Vec::new();
        while let Some(address) = link {
            self.records += 1;
            require(self.records <= MAX_RECORDS, PART)?;
            let record = &self.reader.table(address, 1, PART)?[0];
            list.push((address, record));
            let distance = u64::from(next(record));
            link = (distance != 0).then_some(address + distance);
        }
        Ok(list)
    }
}
