//! Bounds-checked little-endian reads, with errors that name what was cut off.

use crate::Error;

/// Most bytes in a label, so that many entries cannot each scan one huge string.
pub(crate) const MAX_LABEL: usize = 4096;

/// A position in a container.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    bytes: &'a [u8],
    offset: u64,
    container: &'static str,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(bytes: &'a [u8], container: &'static str) -> Self {
        Self {
            bytes,
            offset: 0,
            container,
        }
    }

    pub(crate) fn at(self, offset: u64) -> Self {
        Self { offset, ..self }
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        let start = usize::try_from(self.offset).unwrap_or(usize::MAX);
        self.bytes.get(start..).unwrap_or_default()
    }

    pub(crate) fn take(&mut self, size: u64, what: &str) -> Result<&'a [u8], Error> {
        let taken = usize::try_from(size)
            .ok()
            .and_then(|size| self.rest().get(..size));
        let taken = taken.ok_or_else(|| {
            Error(format!(
                "the {} is truncated or corrupt: {what} needs {size} bytes at offset {}, \
                 and there are {} in all",
                self.container,
                self.offset,
                self.bytes.len()
            ))
        })?;
        self.offset += size;
        Ok(taken)
    }

    /// An unsigned integer of `size` bytes, at most 8.
    pub(crate) fn number(&mut self, size: u64, what: &str) -> Result<u64, Error> {
        let bytes = self.take(size, what)?;
        Ok(bytes
            .iter()
            .rev()
            .fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }
}

/// A label, which only ever describes an image: one that is not text is left out.
pub(crate) fn label(bytes: &[u8]) -> &str {
    let end = bytes
        .iter()
        .take(MAX_LABEL)
        .take_while(|&&byte| byte != 0)
        .count();
    std::str::from_utf8(&bytes[..end]).unwrap_or_default()
}
