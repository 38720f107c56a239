//! Many threads on the same objects, also while one of them destroys those.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use super::calls::{Objects, do_nothing};
use super::support::{GROUP, assert_same, on_threads, over};
use crate::prelude::*;

pub const CASES: &[Case] = &[
    Case::per_platform("threads.one_queue", &[Need::Execution], one_queue),
    Case::per_platform("threads.destroy", &[], destroy),
    Case::per_platform("threads.shut_down", &[], shut_down),
];

fn one_queue(device: Device) {
    let (queue, program) = (device.queue(), device.program("api"));
    let counter = device.alloc::<u32>(Kind::Device, GROUP as usize);
    let rounds = scaled(200, 3);
    on_threads(16, |_| {
        for _ in 0..rounds {
            over(program.kernel("add"), &counter, 1).on(&queue).ok();
            queue.sync();
        }
    });
    assert_same(
        &counter.read(),
        &[16 * rounds; GROUP as usize],
        "the count of launches",
    );

    on_threads(20, |thread| {
        for _ in 0..scaled(10, 1) {
            let (own, first) = (
                device.try_alloc::<u32>(Kind::Device, 64).unwrap(),
                1000 * thread as u32,
            );
            over(program.kernel("iota"), &own, first).on(&queue).ok();
            queue.sync();
            assert_same(
                &own.read(),
                &(first..first + 64).collect::<Vec<_>>(),
                "a thread's own result",
            );
        }
    });
}

/// One call of each sort on the objects. Whatever they create is left to the shutdown.
fn use_all(objects: &Objects) -> [Status; 11] {
    let Objects {
        device,
        queue,
        mut event,
        program,
        list,
        memory,
        ..
    } = *objects;
    let mut out = [0usize; 2];
    let out = out.as_mut_ptr();
    [
        objects.launch().submit(queue),
        ol!(olMemFill(queue, memory, 4, out.cast(), 64)),
        ol!(olLaunchHostFunction(
            queue,
            Some(do_nothing as _),
            null_mut()
        )),
        ol!(olWaitEvents(queue, &mut event, 1)),
        ol!(olxReplayCommandList(queue, list)),
        ol!(olCreateEvent(queue, OL_EVENT_FLAGS_NONE, out.cast())),
        ol!(olMemAlloc(device, OL_ALLOC_TYPE_DEVICE, 64, out.cast())),
        ol!(olGetSymbol(
            program,
            c"add".as_ptr(),
            OL_SYMBOL_KIND_KERNEL,
            out.cast()
        )),
        ol!(olGetMemInfo(memory, OL_MEM_INFO_SIZE, 8, out.cast())),
        ol!(olSyncEvent(event)),
        ol!(olSyncQueue(queue)),
    ]
}

/// Three threads use fresh objects until two others have each called `end` on them. Gives the
/// results of `end`.
fn race<const N: usize>(
    device: Device,
    round: usize,
    allowed: &[ol_errc_t],
    end: fn(&Objects) -> [Status; N],
) -> Vec<[Status; N]> {
    let objects = &Objects::new(device);
    objects.launch().record(objects.list).ok();
    ol!(olxFinishCommandList(objects.list)).ok();
    let (uses, ended) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let results = on_threads(5, |index| {
        if index < 2 {
            while uses.load(Relaxed) < round % 8 {
                thread::yield_now();
            }
            let results = end(objects);
            ended.fetch_add(1, Relaxed);
            return Some(results);
        }
        while ended.load(Relaxed) < 2 && uses.fetch_add(1, Relaxed) < 1000 {
            for status in use_all(objects)
                .into_iter()
                .filter(|status| !status.is_ok())
            {
                assert_that!(allowed, contains(eq(&status.code())), "{status:?}");
            }
        }
        None
    });
    results.into_iter().flatten().collect()
}

fn assert_one_won<const N: usize>(results: &[[Status; N]]) {
    for (a, b) in results[0].iter().zip(&results[1]) {
        assert_that!(
            a.is_ok(),
            ne(b.is_ok()),
            "exactly one of two must succeed: {a:?}; {b:?}"
        );
    }
}

fn destroy(device: Device) {
    let allowed = [
        OL_ERRC_INVALID_QUEUE,
        OL_ERRC_INVALID_EVENT,
        OL_ERRC_INVALID_ARGUMENT,
    ];
    for round in 0..scaled(60, 4) {
        assert_one_won(&race(device, round, &allowed, |objects| {
            [
                ol!(olDestroyProgram(objects.program)),
                ol!(olDestroyEvent(objects.event)),
                ol!(olxDestroyCommandList(objects.list)),
                ol!(olDestroyQueue(objects.queue)),
            ]
        }));
        let block = std::mem::ManuallyDrop::new(device.alloc::<u8>(Kind::Device, 64));
        assert_one_won(&on_threads(2, |_| [ol!(olMemFree(block.at(0)))]));
    }
    ol!(olxSyncDevice(device.handle)).ok();
}

fn shut_down(mut device: Device) {
    let index = Device::all()
        .iter()
        .position(|other| *other == device)
        .unwrap();
    let allowed = [
        OL_ERRC_UNINITIALIZED,
        OL_ERRC_INVALID_DEVICE,
        OL_ERRC_INVALID_QUEUE,
        OL_ERRC_INVALID_EVENT,
        OL_ERRC_INVALID_ARGUMENT,
        OL_ERRC_NOT_FOUND,
    ];
    // Starting a GPU's driver is slow.
    for round in 0..if device.has(Need::Gpu) {
        3
    } else {
        scaled(60, 8)
    } {
        assert_one_won(&race(device, 1 + 3 * round, &allowed, |_| {
            [ol!(olShutDown())]
        }));
        ol!(olInit(null())).ok();
        device = Device::all()[index];
    }
}
