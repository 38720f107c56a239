//! Devices by number, and each thread's current device.

use std::sync::Barrier;
use std::thread;

use super::allocation::memory_info;
use super::support::{assert_same, on_threads};
use crate::prelude::*;

pub const CASES: &[Case] = &[
    Case::once("current.ordinals", &[], ordinals),
    Case::once(
        "current.every_thread_every_device",
        &[],
        every_thread_every_device,
    ),
    Case::once(
        "current.interleaved_threads",
        &[Need::Devices(2)],
        interleaved_threads,
    ),
];

fn current() -> Device {
    Device {
        handle: output(|out| ol!(olxGetCurrentDevice(out))),
    }
}

fn select(device: Device) {
    ol!(olxSetCurrentDevice(device.handle)).ok();
}

fn ordinals(device: Device) {
    let devices = Device::all();
    for group in devices.chunk_by(|a, b| a.platform() == b.platform()) {
        let platform = group[0].platform();
        let count = output(|out| ol!(olxGetDeviceCount(platform, out)));
        assert_that!(count as usize, eq(group.len()));
        for (ordinal, device) in (0..).zip(group) {
            assert_that!(
                output(|out| ol!(olxGetDevice(platform, ordinal, out))),
                eq(device.handle)
            );
            assert_that!(
                output(|out| ol!(olxGetDeviceOrdinal(device.handle, out))),
                eq(ordinal)
            );
        }
        for ordinal in [-1, count as i32, i32::MIN, i32::MAX] {
            assert_that!(
                try_output(|out| ol!(olxGetDevice(platform, ordinal, out))),
                err(all![fails(), mentions(ordinal)])
            );
        }
    }

    let last = devices[devices.len() - 1];
    assert_that!(current(), eq(devices[0]));
    select(last);
    assert_that!(
        ol!(olxSetCurrentDevice(null_mut())),
        fails_with(OL_ERRC_INVALID_NULL_HANDLE)
    );
    assert_that!(current(), eq(last));
    assert_that!(
        on_threads(1, |_| current())[0],
        eq(devices[0]),
        "a new thread"
    );
    device.restart(|| ());
    assert_that!(current(), eq(Device::all()[0]), "after a new init");
}

/// Allocates on the current device, which must be `expected`, and uses the block.
fn use_current(expected: Device) {
    let buffer = current().try_alloc::<u32>(Kind::Device, 1024).unwrap();
    assert_that!(
        memory_info(buffer.at(0), OL_MEM_INFO_DEVICE),
        ok(eq(expected.handle as usize))
    );
    ol!(olMemFill(
        null_mut(),
        buffer.at(0),
        1,
        [0x0au8].as_ptr().cast(),
        buffer.size()
    ))
    .ok();
    assert_same(
        &buffer.read(),
        &[0x0a0a_0a0a; 1024],
        "a block filled with 0x0A",
    );
}

fn every_thread_every_device(_: Device) {
    on_threads(thread::available_parallelism().unwrap().get(), |_| {
        for device in Device::all() {
            select(device);
            use_current(device);
        }
    });
}

fn interleaved_threads(_: Device) {
    let devices = Device::all();
    let step = Barrier::new(2);
    on_threads(2, |thread| {
        for round in 0..devices.len() {
            let own = devices[(round + thread) % devices.len()];
            for turn in 0..2 {
                if turn == thread {
                    select(own);
                }
                step.wait();
            }
            use_current(own);
            step.wait();
        }
    });
}
