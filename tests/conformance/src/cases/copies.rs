//! `olMemcpy`, between all kinds of memory and all devices.

use super::support::{
    MIB, after_slow, assert_same, for_each_direction, hex, linger, noise, partners, slow,
};
use crate::prelude::*;

pub const CASES: &[Case] = &[
    Case::per_device("copy.kinds", &[], kinds),
    Case::per_device("copy.refusals", &[], refusals),
    Case::per_platform("copy.pageable_order", &[], pageable_order),
    Case::per_platform(
        "copy.pageable_after_kernel",
        &[Need::Execution],
        pageable_after_kernel,
    ),
    Case::per_device("copy.between_devices", &[Need::Devices(2)], between_devices),
];

/// Sizes on both sides of the points where a copy might change its method.
fn sizes() -> Vec<usize> {
    let mut sizes = vec![1, 3, 4097, 65_536, 65_537, MIB - 1, 2 * MIB, 9 * MIB + 7];
    sizes.extend(scaled(Some(37 * MIB + 11), None));
    sizes
}

/// Copies the middle of one buffer to the middle of another, at odd offsets.
fn check_copy(queue: Option<&Queue>, to: (Device, Kind), from: (Device, Kind), size: usize) {
    let (source, mut expected) = (noise(size + 8, 1), noise(size + 8, 2));
    let (to, from) = (to.0.upload(to.1, &expected), from.0.upload(from.1, &source));
    let handle = queue.map_or(null_mut(), |queue| queue.handle);
    let what = format!(
        "{size} bytes from {:?} to {:?}, queued: {}",
        from.kind,
        to.kind,
        queue.is_some()
    );
    assert_that!(
        ol!(olMemcpy(
            handle,
            to.at(3),
            to.side(),
            from.at(5),
            from.side(),
            size
        )),
        succeeds(),
        "{what}"
    );
    queue.inspect(|queue| queue.sync());
    expected[3..][..size].copy_from_slice(&source[5..][..size]);
    assert_same(&to.read(), &expected, &what);
}

fn kinds(device: Device) {
    for_each_direction(device, |queue, to, from| {
        for size in [0, 1, 1000, scaled(3 * MIB, 70_000) + 1] {
            for queue in [None, Some(queue)] {
                check_copy(queue, (device, to), (device, from), size);
            }
        }
    });

    // Pinned and managed memory may be named with either device.
    let queue = device.queue();
    let (on_device, host) = (device.alloc::<u8>(Kind::Device, 100), Device::host().handle);
    for kind in device
        .kinds()
        .into_iter()
        .filter(|kind| matches!(kind, Kind::Pinned | Kind::Managed))
    {
        for side in [host, device.handle] {
            let (from, to) = (
                device.upload(kind, &noise(100, 3)),
                device.alloc::<u8>(kind, 100),
            );
            ol!(olMemcpy(
                queue.handle,
                on_device.at(0),
                device.handle,
                from.at(0),
                side,
                100
            ))
            .ok();
            ol!(olMemcpy(
                queue.handle,
                to.at(0),
                side,
                on_device.at(0),
                device.handle,
                100
            ))
            .ok();
            queue.sync();
            assert_same(
                &to.read(),
                &noise(100, 3),
                "memory named with either device",
            );
        }
    }
}

fn refusals(device: Device) {
    let (queue, host) = (device.queue(), Device::host().handle);
    let big = device.alloc::<u8>(Kind::Device, 4096);
    for kind in device
        .kinds()
        .into_iter()
        .filter(|kind| kind.alloc_type().is_some())
    {
        let small = device.upload(kind, &[9u8; 1000]);
        for (offset, size) in [(0, 1001), (999, 2), (1, usize::MAX)] {
            for queue in [queue.handle, null_mut()] {
                let into = ol!(olMemcpy(
                    queue,
                    small.at(offset),
                    small.side(),
                    big.at(0),
                    device.handle,
                    size
                ));
                let out_of = ol!(olMemcpy(
                    queue,
                    big.at(0),
                    device.handle,
                    small.at(offset),
                    small.side(),
                    size
                ));
                let fill = ol!(olMemFill(
                    queue,
                    small.at(offset),
                    1,
                    [1u8].as_ptr().cast(),
                    size
                ));
                for status in [into, out_of, fill] {
                    assert_that!(
                        status,
                        all![fails_with(OL_ERRC_INVALID_SIZE), mentions(size)],
                        "{kind:?}"
                    );
                    assert_that!(
                        status,
                        any![mentions(1000), mentions(4096)],
                        "the block's size"
                    );
                }
            }
        }
        queue.sync();
        assert_same(&small.read(), &[9; 1000], "a block that refused copies");
    }

    let overlap = ol!(olMemcpy(
        queue.handle,
        big.at(8),
        device.handle,
        big.at(0),
        device.handle,
        9
    ));
    assert_that!(overlap, fails_with(OL_ERRC_INVALID_ARGUMENT));
    if !device.has(Need::HostBackend) {
        let [a, b] = [(); 2].map(|()| device.alloc::<u8>(Kind::Pageable, 64));
        assert_that!(
            ol!(olMemcpy(queue.handle, a.at(0), host, b.at(0), host, 64)),
            fails_with(OL_ERRC_INVALID_ARGUMENT)
        );
    }
    if device.has(Need::Gpu) {
        let ordinary = device.alloc::<u8>(Kind::Pageable, 64);
        let freed = device.alloc::<u8>(Kind::Device, 64).at(0);
        for bad in [freed, 0x1000 as *mut _] {
            let refusal = || all![fails_with(OL_ERRC_INVALID_ARGUMENT), mentions(hex(bad))];
            assert_that!(
                ol!(olMemcpy(
                    queue.handle,
                    bad,
                    device.handle,
                    ordinary.at(0),
                    host,
                    64
                )),
                refusal()
            );
            assert_that!(
                ol!(olMemcpy(
                    null_mut(),
                    ordinary.at(0),
                    host,
                    bad,
                    device.handle,
                    64
                )),
                refusal()
            );
            assert_that!(
                ol!(olMemFill(queue.handle, bad, 1, ordinary.at(0), 64)),
                refusal()
            );
        }
    }
    queue.sync();
}

/// Each step reads what the step before it wrote, in pageable memory too.
fn pageable_order(device: Device) {
    let queue = device.queue();
    for size in sizes() {
        for blocked in [false, true] {
            let data = noise(size, size as u8);
            let source = device.upload(Kind::Pageable, &data);
            let [between, result] = [(); 2].map(|()| device.alloc::<u8>(Kind::Pageable, size));
            let [first, second] = [(); 2].map(|()| device.alloc::<u8>(Kind::Device, size));
            let gate = blocked.then(|| queue.block());
            queue.fill(&first, 0xee).ok();
            queue.copy(&first, &source).ok();
            queue.copy(&between, &first).ok();
            queue.fill(&first, 0xdd).ok();
            queue.copy(&second, &between).ok();
            queue.copy(&result, &second).ok();
            queue.fill(&second, 0xcc).ok();
            if let Some(gate) = gate {
                linger();
                assert_same(
                    &between.read(),
                    &vec![0; size],
                    "a copy behind a blocked queue ran",
                );
                gate.open();
            }
            queue.event().sync();
            assert_same(
                &result.read(),
                &data,
                &format!("a chain of copies, blocked: {blocked}"),
            );
            queue.sync();
        }
    }
}

/// Here the earlier work is on the device, and not held back by the runtime.
fn pageable_after_kernel(device: Device) {
    let (queue, program) = (device.queue(), device.program("api"));
    let expected = after_slow(5);
    for len in sizes().into_iter().map(|size| size.div_ceil(4)) {
        let [source, result] =
            [5u32, 0].map(|value| device.upload(Kind::Pageable, &vec![value; len]));
        let data = device.alloc::<u32>(Kind::Device, len);
        slow(&program, &data).on(&queue).ok();
        queue.copy(&data, &source).ok();
        slow(&program, &data).on(&queue).ok();
        queue.copy(&result, &data).ok();
        queue.sync();
        let mut wanted = vec![5; len];
        wanted[0] = expected;
        assert_same(&result.read(), &wanted, "copies between slow kernels");
    }
}

fn between_devices(device: Device) {
    let queue = device.queue();
    for other in partners(device) {
        for size in [1, 70_001, scaled(9 * MIB, MIB) + 1] {
            for queue in [None, Some(&queue)] {
                check_copy(queue, (other, Kind::Device), (device, Kind::Device), size);
                check_copy(queue, (device, Kind::Device), (other, Kind::Device), size);
            }
            if other.has(Need::Pinned) {
                check_copy(
                    Some(&queue),
                    (device, Kind::Device),
                    (other, Kind::Pinned),
                    size,
                );
                check_copy(
                    Some(&queue),
                    (other, Kind::Pinned),
                    (device, Kind::Device),
                    size,
                );
            }
        }

        let [here, back] = [(); 2].map(|()| device.alloc::<u32>(Kind::Device, 50_000));
        let there = other.alloc::<u32>(Kind::Device, 50_000);
        let gate = queue.block();
        queue.fill(&here, 7).ok();
        queue.copy(&there, &here).ok();
        queue.fill(&here, 8).ok();
        queue.copy(&back, &there).ok();
        gate.open();
        queue.sync();
        assert_same(&back.read(), &[7; 50_000], "a round trip in queue order");
    }
}
