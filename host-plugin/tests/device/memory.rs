//! Allocations, and copies and fills on both sides of the size at which threads share them.

use crate::support::*;
use googletest::prelude::*;
use offload::{ErrorCode, Extent, Location, MemoryKind};

#[test]
fn every_kind_comes_at_any_alignment() {
    let device = device();
    let context = device.runtime().default_context();
    for kind in [MemoryKind::Device, MemoryKind::Pinned, MemoryKind::Managed] {
        for alignment in [16, 4096, 8 << 20] {
            let block = context.allocate(&device, kind, 100, alignment).unwrap();
            assert_that!(block.addr().get() % alignment.max(64), eq(0));
        }
        let error = context.allocate(&device, kind, 1 << 60, 16).unwrap_err();
        assert_that!(error.code(), eq(ErrorCode::OutOfResources));
    }
}

#[test]
fn fills_write_whole_patterns_and_nothing_else() {
    let queue = device().create_queue().unwrap();
    for (length, repeats) in [(1, 9), (3, 1), (3, 1_000_001), (16, 700), (100_003, 31)] {
        let pattern: Vec<u8> = (0..length).map(|at| (at % 251 + 1) as u8).collect();
        let expected = [&[0], &pattern.repeat(repeats)[..], &[0]].concat();
        let buffer = queue
            .device()
            .buffer_from(&vec![0u8; expected.len()])
            .unwrap();
        // SAFETY: within the buffer.
        unsafe { queue.fill_raw(buffer.as_ptr().add(1), &pattern, length * repeats) }.unwrap();
        assert_that!(
            queue.read(&buffer).unwrap() == expected,
            is_true(),
            "{length} x {repeats}"
        );
    }
}

#[test]
fn pitched_copies_move_their_rows_and_nothing_else() {
    let queue = device().create_queue().unwrap();
    for (width, height, depth) in [(5, 3, 2), (1001, 300, 7), (3_000_001, 1, 1)] {
        let pitches = |gap: usize| (width + gap, (width + gap) * (height + gap % 2));
        let ((from_row, from_slice), (to_row, to_slice)) = (pitches(2), pitches(7));
        let source: Vec<u8> = (0..from_slice * depth)
            .map(|at| (at % 251 + 1) as u8)
            .collect();
        let mut expected = vec![0u8; to_slice * depth];
        let buffer = queue.device().buffer_from(&expected).unwrap();
        for (slice, row) in (0..depth).flat_map(|slice| (0..height).map(move |row| (slice, row))) {
            let line = &source[slice * from_slice + row * from_row..][..width];
            expected[slice * to_slice + row * to_row..][..width].copy_from_slice(line);
        }
        let to = Location::on(queue.device(), buffer.as_ptr()).pitched(to_row, to_slice);
        let from = Location::host(source.as_ptr()).pitched(from_row, from_slice);
        // SAFETY: both sides hold the extent until the read below has waited.
        unsafe {
            queue.copy_raw(
                to,
                from,
                Extent {
                    width,
                    height,
                    depth,
                },
            )
        }
        .unwrap();
        assert_that!(
            queue.read(&buffer).unwrap() == expected,
            is_true(),
            "{width} wide"
        );
    }
}
