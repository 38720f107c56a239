//! The order of kernels among copies, events, host functions and other threads.

use std::thread;

use super::latch::linger;
use super::support::{assert_holds, slow_sum, slow_total, usual_group};
use crate::prelude::*;

const RUNS: &[Need] = &[Need::Execution];

pub const CASES: &[Case] = &[
    Case::per_device("launch.from_twenty_threads", RUNS, from_twenty_threads),
    Case::per_device(
        "launch.behind_a_host_function",
        RUNS,
        behind_a_host_function,
    ),
    Case::per_device("launch.between_timed_events", RUNS, between_timed_events),
    Case::per_device("launch.chained_by_events", RUNS, chained_by_events),
    Case::per_device(
        "launch.slow_work_before_a_copy",
        RUNS,
        slow_work_before_a_copy,
    ),
    Case::per_device(
        "launch.slow_work_on_two_queues",
        RUNS,
        slow_work_on_two_queues,
    ),
];

fn from_twenty_threads(device: Device) {
    let (program, queue, size) = (device.program("basic"), device.queue(), usual_group(device));
    thread::scope(|scope| {
        for _ in 0..20 {
            scope.spawn(|| {
                let out = device.alloc::<u32>(Kind::Device, size as usize);
                program
                    .kernel("iota")
                    .launch(1, size, args![out.ptr()])
                    .on(&queue)
                    .ok();
                queue.sync();
                assert_holds(&out, |index| index, "one thread's output");
            });
        }
    });
}

fn behind_a_host_function(device: Device) {
    let (program, queue, size) = (device.program("basic"), device.queue(), usual_group(device));
    let out = device.alloc::<u32>(Kind::Device, 2 * size as usize);
    let gate = queue.block();
    program
        .kernel("iota")
        .launch(2, size, args![out.ptr()])
        .on(&queue)
        .ok();
    linger();
    assert_holds(&out, |_| 0, "the output while the host function blocks");
    gate.open();
    queue.sync();
    assert_holds(&out, |index| index, "the output");
}

fn between_timed_events(device: Device) {
    let (program, queue) = (device.program("basic"), device.queue());
    let sum = device.alloc::<u32>(Kind::Device, 1);
    let start = queue.timed_event();
    slow_sum(&program, &sum, &sum).on(&queue).ok();
    let end = queue.timed_event();
    end.sync();
    let elapsed = output(|out| ol!(olGetEventElapsedTime(start.handle, end.handle, out)));
    assert_that!(elapsed, gt(0.0));
    assert_that!(sum.read(), eq(&[slow_total()]));
}

fn chained_by_events(device: Device) {
    const TERMS: [u32; 16] = [0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233, 377, 610];
    let program = device.program("basic");
    let step = program.kernel("fibonacci_step");
    for (queue_count, events_per_wait) in [(16, 1), (1, 1), (16, 16)] {
        let queues: Vec<_> = (0..queue_count).map(|_| device.queue()).collect();
        let terms = device.upload(Kind::Device, &[u32::MAX; 16]);
        let gate = queues[0].block();
        let mut events = Vec::new();
        for (index, queue) in (0..16u32).zip(queues.iter().cycle()) {
            if index > 0 {
                queue.wait(
                    &events
                        .iter()
                        .rev()
                        .take(events_per_wait)
                        .collect::<Vec<_>>(),
                );
            }
            step.launch(1, 1, args![index, terms.ptr()]).on(queue).ok();
            events.push(queue.event());
        }
        gate.open();
        events[15].sync();
        assert_that!(
            terms.read(),
            eq(&TERMS),
            "{queue_count} queues, {events_per_wait} events a wait"
        );
    }
}

fn slow_work_before_a_copy(device: Device) {
    let (program, queue) = (device.program("basic"), device.queue());
    let (sum, result) = (
        device.upload(Kind::Device, &[7]),
        device.alloc(Kind::Pageable, 1),
    );
    slow_sum(&program, &sum, &sum).on(&queue).ok();
    queue.copy(&result, &sum).ok();
    queue.event().sync();
    assert_that!(result.read(), eq(&[7 + slow_total()]));
}

fn slow_work_on_two_queues(device: Device) {
    let (program, queues) = (device.program("basic"), [device.queue(), device.queue()]);
    let sum = device.alloc::<u32>(Kind::Device, 1);
    for turn in 0..4 {
        let (own, other) = (&queues[turn % 2], &queues[1 - turn % 2]);
        own.wait(&[&other.event()]);
        slow_sum(&program, &sum, &sum).on(own).ok();
    }
    queues[1].sync();
    assert_that!(sum.read(), eq(&[4 * slow_total()]));
}
