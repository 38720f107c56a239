//! `olMemFill` and `olMemPrefetch`.

use super::support::{MIB, assert_same, noise};
use crate::prelude::*;

pub const CASES: &[Case] = &[
    Case::per_device("fill.patterns", &[], patterns),
    Case::per_device("fill.prefetch", &[], prefetch),
];

/// Fills between two margins that must keep their content.
fn check_fill(
    queue: Option<&Queue>,
    device: Device,
    kind: Kind,
    offset: usize,
    width: usize,
    count: usize,
) {
    let size = width * count;
    let mut expected = noise(offset + size + 19, 1);
    let buffer = device.upload(kind, &expected);
    let mut pattern = noise(width + 1, 0x55);
    expected[offset..][..size].copy_from_slice(&pattern[1..].repeat(count));
    let what = format!("{count} times {width} bytes at offset {offset} of {kind:?} memory");

    let gate = queue.filter(|_| offset % 2 == 1).map(Queue::block);
    let handle = queue.map_or(null_mut(), |queue| queue.handle);
    let status = ol!(olMemFill(
        handle,
        buffer.at(offset),
        width,
        pattern[1..].as_ptr().cast(),
        size
    ));
    assert_that!(status, succeeds(), "{what}");
    // The call has taken its copy.
    std::hint::black_box(&mut pattern).fill(0);
    drop(gate);
    queue.inspect(|queue| queue.sync());
    assert_same(&buffer.read(), &expected, &what);
}

fn patterns(device: Device) {
    let queue = device.queue();
    for width in [1, 2, 3, 4, 5, 8, 12, 16, 17, 31, 64, 257, 5000] {
        for (offset, count) in [(0, 341), (1, 2), (2, 511), (3, 1), (4, 0), (15, 100)] {
            check_fill(
                Some(&queue),
                device,
                Kind::Device,
                offset,
                width,
                if width > 64 { count % 7 } else { count },
            );
        }
    }
    let large = scaled(5 * MIB, 70_000);
    for kind in device
        .kinds()
        .into_iter()
        .filter(|kind| kind.alloc_type().is_some())
    {
        for (offset, width) in [(0, 1), (1, 4), (0, 3), (8, 16), (7, 17), (2, large / 2 + 1)] {
            check_fill(
                Some(&queue),
                device,
                kind,
                offset,
                width,
                large.div_ceil(width),
            );
            check_fill(None, device, kind, offset, width, 3);
        }
    }

    let buffer = device.alloc::<u8>(Kind::Device, 64);
    let fill = |width, size| {
        ol!(olMemFill(
            queue.handle,
            buffer.at(0),
            width,
            [1u8; 64].as_ptr().cast(),
            size
        ))
    };
    for (width, size) in [(4, 62), (17, 16), (0, 16)] {
        assert_that!(
            fill(width, size),
            all![fails_with(OL_ERRC_INVALID_SIZE), mentions(width)]
        );
    }
    queue.sync();
    assert_same(&buffer.read(), &[0; 64], "a block that refused fills");
}

/// It is only a hint, for any memory.
fn prefetch(device: Device) {
    let (queue, data) = (device.queue(), noise(20_000, 4));
    let buffers: Vec<_> = device
        .kinds()
        .into_iter()
        .map(|kind| device.upload(kind, &data))
        .collect();
    let mut addresses: Vec<_> = buffers
        .iter()
        .map(|buffer| buffer.at(1).cast_const())
        .collect();
    for flags in 0..=3 {
        ol!(olMemPrefetch(queue.handle, 0, null_mut(), null(), flags)).ok();
        for size in [0, data.len() - 1] {
            let sizes = vec![size; buffers.len()];
            ol!(olMemPrefetch(
                queue.handle,
                buffers.len(),
                addresses.as_mut_ptr(),
                sizes.as_ptr(),
                flags
            ))
            .ok();
        }
        queue.sync();
        buffers
            .iter()
            .for_each(|buffer| assert_same(&buffer.read(), &data, "prefetched memory"));
    }
    for flags in [4, 0x8000_0001] {
        assert_that!(
            ol!(olMemPrefetch(queue.handle, 0, null_mut(), null(), flags)),
            fails_with(OL_ERRC_INVALID_ENUMERATION)
        );
    }
}
