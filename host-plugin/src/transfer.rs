//! Copies and fills, in byte ranges that threads can share out.

use offload_plugin_sdk::{Fill, Place, Transfer};
use std::ops::Range;

/// Rows in memory that the core keeps valid until the command has run.
#[derive(Clone, Copy)]
struct Rows {
    address: usize,
    row_pitch: usize,
    slice_pitch: usize,
}

impl Rows {
    fn of(place: Place) -> Self {
        Self {
            address: place.address.expose_provenance(),
            row_pitch: place.row_pitch,
            slice_pitch: place.slice_pitch,
        }
    }

    fn at(self, column: usize, row: usize, slice: usize) -> *mut u8 {
        let offset = column + row * self.row_pitch + slice * self.slice_pitch;
        std::ptr::with_exposed_provenance_mut(self.address + offset)
    }
}

pub(crate) struct CopyCommand {
    destination: Rows,
    source: Rows,
    width: usize,
    height: usize,
    pub(crate) size: usize,
}

impl CopyCommand {
    pub(crate) fn new(copy: Transfer) -> Self {
        Self {
            destination: Rows::of(copy.destination()),
            source: Rows::of(copy.source()),
            width: copy.width(),
            height: copy.height(),
            size: copy.width() * copy.height() * copy.depth(),
        }
    }

    /// Copies a part of `0..size`, counted as if there were no gaps between rows.
    pub(crate) fn run(&self, mut bytes: Range<usize>) {
        assert!(bytes.end <= self.size);
        let (mut line, mut column) = (bytes.start / self.width, bytes.start % self.width);
        while !bytes.is_empty() {
            let (row, slice) = (line % self.height, line / self.height);
            let length = bytes.len().min(self.width - column);
            let from = self.source.at(column, row, slice);
            // SAFETY: these bytes are within one row of both sides of a `Transfer`.
            unsafe { from.copy_to(self.destination.at(column, row, slice), length) };
            bytes.start += length;
            (line, column) = (line + 1, 0);
        }
    }
}

pub(crate) struct FillCommand {
    destination: Rows,
    pub(crate) pattern_size: usize,
    pub(crate) size: usize,
}

impl FillCommand {
    pub(crate) fn new(fill: Fill) -> Self {
        Self {
            destination: Rows::of(fill.destination()),
            pattern_size: fill.pattern().len(),
            size: fill.size(),
        }
    }

    /// Fills a part of `0..size` that starts and ends on whole patterns.
    pub(crate) fn run(&self, pattern: &[u8], bytes: Range<usize>) {
        /// What is copied over and over stays in the first-level cache.
        const SOURCE_SIZE: usize = 8 << 10;
        let (start, length) = (self.destination.at(bytes.start, 0, 0), bytes.len());
        assert!(bytes.end <= self.size && pattern.len() <= length);
        // SAFETY: all of `start..start + length` is within the destination of a `Fill`, and each
        // copy reads at most the `filled` bytes before what it writes.
        unsafe {
            if pattern.iter().all(|&byte| byte == pattern[0]) {
                return start.write_bytes(pattern[0], length);
            }
            start.copy_from_nonoverlapping(pattern.as_ptr(), pattern.len());
            let (mut filled, mut source) = (pattern.len(), pattern.len());
            while filled < length {
                let step = source.min(length - filled);
                start.copy_to_nonoverlapping(start.add(filled), step);
                filled += step;
                if source < SOURCE_SIZE {
                    source = filled;
                }
            }
        }
    }
}
