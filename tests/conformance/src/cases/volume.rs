//! Very many objects and errors, and very large copies.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::support::{MIB, hex, noise, proc_bytes, resident_bytes};
use crate::prelude::*;

pub const CASES: &[Case] = &[
    Case::per_platform("volume.busy_queues", &[], busy_queues),
    Case::per_platform("volume.events", &[], events),
    Case::once("volume.errors", &[Need::FullSize], errors),
    Case::per_platform("volume.beyond_4_gib", &[Need::FullSize], beyond_4_gib),
];

/// Runs `step` `count` times. The last three quarters may not add more than `allowance` bytes.
#[track_caller]
fn assert_bounded(count: usize, allowance: usize, mut step: impl FnMut(usize), settle: impl Fn()) {
    (0..count / 4).for_each(&mut step);
    settle();
    let early = resident_bytes();
    (count / 4..count).for_each(&mut step);
    settle();
    let late = resident_bytes();
    assert_that!(
        late,
        le(early + allowance),
        "resident bytes after {count} steps, against {early} after a quarter"
    );
    note(format!(
        "{count} steps; resident {} then {} MiB",
        early / MIB,
        late / MIB
    ));
}

fn busy_queues(device: Device) {
    let count = scaled(100_000, 400);
    let cells = device.alloc::<u32>(Kind::Device, count);
    let calls = Arc::new(AtomicUsize::new(0));
    let step = |index: usize| {
        let queue = device.queue();
        if index.is_multiple_of(16) {
            let calls = calls.clone();
            queue.host_function(move || _ = calls.fetch_add(1, Relaxed));
        }
        ol!(olMemFill(
            queue.handle,
            cells.at(index),
            4,
            [1u32].as_ptr().cast(),
            4
        ))
        .ok();
    };
    assert_bounded(count, 16 * MIB, step, || {
        ol!(olxSyncDevice(device.handle)).ok()
    });
    assert_that!(cells.read().iter().sum::<u32>() as usize, eq(count));
    assert_that!(calls.load(Relaxed), eq(count.div_ceil(16)));
}

fn events(device: Device) {
    let (queue, other) = (device.queue(), device.queue());
    let step = |index: usize| match index % 1000 {
        0 => queue.timed_event().sync(),
        1..10 => other.wait(&[&queue.event()]),
        _ => drop(queue.event()),
    };
    assert_bounded(scaled(1_000_000, 4000), 8 * MIB, step, || other.sync());
}

fn errors(_: Device) {
    let address = |index: usize| (0x1000 + index) as *mut _;
    let first = ol!(olMemFree(address(0)));
    let step = |index| {
        let status = ol!(olMemFree(address(index)));
        assert!(
            status.code() == OL_ERRC_INVALID_ARGUMENT && status.details().contains("olMemFree"),
            "{status:?}"
        );
    };
    assert_bounded(1_000_000, 4 * MIB, step, || ());
    assert_that!(first, mentions(hex(address(0))));
    assert_that!(ol!(olMemFree(address(0))).address(), eq(first.address()));
}

/// A size that was cut to 32 bits would leave all but the first 4 KiB alone.
fn beyond_4_gib(device: Device) {
    const SIZE: usize = (4 << 30) + 4096;
    const WINDOW: usize = 48;
    let probes = [
        0,
        4096,
        (2 << 30) - 24,
        3 << 30,
        (4 << 30) - 24,
        SIZE - WINDOW,
    ];
    let host = Device::host();
    let free =
        proc_bytes("/proc/meminfo", "MemAvailable:").min(host.info(OL_DEVICE_INFO_GLOBAL_MEM_SIZE));
    if free < SIZE * 5 / 2 {
        skip("needs 10 GiB of free host memory");
    }
    let block = match device.try_alloc::<u8>(Kind::Device, SIZE + WINDOW) {
        Err(status) if status.code() == OL_ERRC_OUT_OF_RESOURCES => skip(status.details()),
        block => block.unwrap(),
    };
    let window = |buffer: &Buffer<u8>, offset: usize| -> [u8; WINDOW] {
        output(|out: *mut [u8; WINDOW]| {
            ol!(olMemcpy(
                null_mut(),
                out.cast(),
                host.handle,
                buffer.at(offset),
                buffer.side(),
                WINDOW
            ))
        })
    };
    let queue = device.queue();
    let fill = |offset, pattern: &[u8], size| {
        ol!(olMemFill(
            queue.handle,
            block.at(offset),
            pattern.len(),
            pattern.as_ptr().cast(),
            size
        ))
        .ok();
    };
    fill(SIZE, &[0x77], WINDOW);

    let ordinary = device.try_alloc::<u8>(Kind::Pageable, SIZE).unwrap();
    let mark = |offset: usize| noise(WINDOW, (offset % 251) as u8);
    for offset in probes {
        let bytes = mark(offset);
        ol!(olMemcpy(
            null_mut(),
            ordinary.at(offset),
            host.handle,
            bytes.as_ptr().cast(),
            host.handle,
            WINDOW
        ))
        .ok();
    }
    queue.copy(&block, &ordinary).ok();
    queue.sync();
    probes.into_iter().for_each(|offset| {
        assert_that!(
            window(&block, offset)[..],
            eq(&mark(offset)),
            "copied to {offset}"
        )
    });

    for pattern in [&[9][..], &noise(16, 1)] {
        fill(0, pattern, SIZE);
        queue.sync();
        let expected =
            |offset: usize| std::array::from_fn(|index| pattern[(offset + index) % pattern.len()]);
        probes.into_iter().for_each(|offset| {
            assert_that!(
                window(&block, offset),
                eq(expected(offset)),
                "filled at {offset}"
            )
        });
    }
    assert_that!(
        window(&block, SIZE),
        eq([0x77; WINDOW]),
        "the bytes after the end"
    );

    ol!(olMemcpy(
        queue.handle,
        ordinary.at(0),
        host.handle,
        block.at(0),
        device.handle,
        SIZE
    ))
    .ok();
    queue.sync();
    probes.into_iter().for_each(|offset| {
        assert_that!(
            window(&ordinary, offset),
            eq(window(&block, offset)),
            "copied back to {offset}"
        )
    });
}
