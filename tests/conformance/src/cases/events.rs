//! Events: waiting for them, and timing with them.

use std::thread;
use std::time::{Duration, Instant};

use super::support::{GROUP, after_slow, assert_same, eventually, linger, over, partners, slow};
use crate::prelude::*;

pub const CASES: &[Case] = &[
    Case::per_device("event.waits", &[], waits),
    Case::per_platform("event.chains", &[Need::Execution], chains),
    Case::per_device("event.elapsed_time", &[], elapsed_time),
];

/// Within a device, between devices and between plugins, in both directions.
fn waits(device: Device) {
    let queue = device.queue();
    let mut own = queue.event();
    ol!(olWaitEvents(queue.handle, &mut own.handle, 0)).ok();
    queue.wait(&[&own, &own, &queue.event_with(77)]);
    own.sync();
    own.sync();

    let pairs = partners(device)
        .into_iter()
        .flat_map(|other| [(device, other), (other, device)]);
    for (first, second) in pairs.chain([(device, device)]) {
        for blocked in [true, false] {
            let (producer, consumer) = (first.queue(), second.queue());
            let len = scaled(500_000, 1000);
            let (made, used) = (
                first.alloc::<u32>(Kind::Device, len),
                second.alloc::<u32>(Kind::Device, len),
            );
            let passed = first.alloc::<u32>(Kind::Pageable, len);
            let gate = blocked.then(|| producer.block());
            producer.fill(&made, 42).ok();
            producer.copy(&passed, &made).ok();
            // The wait outlives both the event's handle and its queue's.
            consumer.wait(&[&producer.event()]);
            drop(producer);
            consumer.copy(&used, &passed).ok();
            let done = consumer.event();
            if let Some(gate) = gate {
                linger();
                assert_that!([done.is_done(), consumer.is_done()], eq([false; 2]));
                gate.open();
            }
            eventually("the event completes without a sync", || done.is_done());
            assert_same(
                &used.read(),
                &vec![42; len],
                "data passed between two queues",
            );
        }
    }
}

fn chains(device: Device) {
    let program = device.program("api");
    let add = program.kernel("add");
    let after_first = after_slow(0);
    for (queue_count, waits_for_all) in [(16, false), (1, false), (16, true)] {
        let queues: Vec<_> = (0..queue_count).map(|_| device.queue()).collect();
        let data = device.alloc::<u32>(Kind::Device, GROUP as usize);
        slow(&program, &data).on(&queues[0]).ok();
        let mut events = vec![queues[0].event()];
        for step in 1..=32 {
            let queue = &queues[step % queue_count];
            let first = if waits_for_all { 0 } else { step - 1 };
            queue.wait(&events[first..].iter().collect::<Vec<_>>());
            over(add, &data, step as u32).on(queue).ok();
            events.push(queue.event());
        }
        events[32].sync();
        assert_that!(
            data.read()[..2],
            eq(&[after_first.wrapping_add(528), 528]),
            "over {queue_count} queues"
        );
    }
}

fn elapsed_time(device: Device) {
    let elapsed = |start: &Event, end: &Event| {
        try_output(|out| ol!(olGetEventElapsedTime(start.handle, end.handle, out)))
    };
    let queue = device.queue();
    let clock = Instant::now();
    let start = queue.timed_event();
    start.sync();
    queue.host_function(|| thread::sleep(Duration::from_millis(50)));
    let end = queue.timed_event();
    end.sync();
    let whole = clock.elapsed().as_secs_f32() * 1000.0;
    let time = elapsed(&start, &end).unwrap();
    assert_that!(time, ge(0.0));
    // The clock of an emulator or a test double is its own.
    if device.has(Need::Execution) && device.has(Need::FullSize) {
        assert_that!(
            time,
            all![ge(45.0), le(whole * 1.1)],
            "milliseconds around a sleep of 50"
        );
    }
    assert_that!(elapsed(&start, &end), ok(eq(time)));
    assert_that!(elapsed(&end, &end), ok(eq(0.0)));
    let on_other_queue = device.queue().timed_event();
    on_other_queue.sync();
    assert_that!(elapsed(&start, &on_other_queue), ok(ge(time)));

    for flags in [OL_EVENT_FLAGS_NONE, 3] {
        let untimed = queue.event_with(flags);
        untimed.sync();
        assert_that!(
            elapsed(&start, &untimed),
            err(fails_with(OL_ERRC_INVALID_ARGUMENT))
        );
        assert_that!(
            elapsed(&untimed, &end),
            err(fails_with(OL_ERRC_INVALID_ARGUMENT))
        );
    }
    for other in partners(device).into_iter().map(Device::queue) {
        assert_that!(
            elapsed(&start, &other.event()),
            err(fails_with(OL_ERRC_INVALID_ARGUMENT))
        );
        assert_that!(
            elapsed(&start, &other.timed_event()),
            err(fails_with(OL_ERRC_INVALID_DEVICE))
        );
    }
    let _gate = queue.block();
    assert_that!(
        elapsed(&start, &queue.timed_event()),
        err(fails()),
        "an unfinished event"
    );
}
