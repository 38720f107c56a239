//! Command lists.

use super::support::{GROUP, List, MIB, assert_same, hex, linger, noise, over, partners};
use crate::prelude::*;

pub const CASES: &[Case] = &[
    Case::per_device("list.copies_and_fills", &[], copies_and_fills),
    Case::per_platform("list.launches", &[Need::Execution], launches),
    Case::per_platform("list.refusals", &[], refusals),
];

/// Each replay reads its sources anew.
fn copies_and_fills(device: Device) {
    let queue = device.queue();
    for kind in device.kinds() {
        for size in [300, scaled(3 * MIB, 30_000)] {
            let [source, result] = [(); 2].map(|()| device.alloc::<u8>(kind, size));
            let middle = device.alloc::<u8>(Kind::Device, size);
            let list = List::new(device);
            let mut pattern = [1u8, 2, 3];
            list.copy(&middle, &source).ok();
            ol!(olxRecordMemFill(
                list.0,
                middle.at(1),
                3,
                pattern.as_ptr().cast(),
                9
            ))
            .ok();
            std::hint::black_box(&mut pattern).fill(0);
            list.copy(&result, &middle).ok();
            list.finish().ok();
            for round in 0..3 {
                let mut expected = noise(size, round);
                source.write(&expected);
                expected[1..10].copy_from_slice(&[1, 2, 3].repeat(3));
                let gate = (round == 1).then(|| queue.block());
                queue.fill(&middle, 0xee).ok();
                list.replay(&queue).ok();
                queue.fill(&middle, 0xdd).ok();
                drop(gate);
                queue.sync();
                assert_same(
                    &result.read(),
                    &expected,
                    &format!("replay {round} with {kind:?} memory"),
                );
            }
        }
    }
}

fn launches(device: Device) {
    let (program, list) = (device.program("api"), List::new(device));
    let data = device.alloc::<u32>(Kind::Device, 4 * GROUP as usize);
    let count = scaled(1000, 10);
    (1..=count).for_each(|value| {
        over(program.kernel("add"), &data, value)
            .record(list.0)
            .ok()
    });
    list.finish().ok();
    drop(program);
    assert_that!(data.read()[0], eq(0), "recording runs nothing");

    let queues = [device.queue(), device.queue()];
    (0..3).for_each(|_| list.replay(&queues[0]).ok());
    let gate = queues[0].block();
    list.replay(&queues[0]).ok();
    queues[1].wait(&[&queues[0].event()]);
    list.replay(&queues[1]).ok();
    drop(list);
    linger();
    gate.open();
    queues[1].sync();
    assert_same(
        &data.read(),
        &vec![5 * count * (count + 1) / 2; data.len()],
        "five replays",
    );
}

fn refusals(device: Device) {
    let (queue, list) = (device.queue(), List::new(device));
    let [small, large] =
        [GROUP, 2 * GROUP].map(|len| device.alloc::<u32>(Kind::Device, len as usize));
    assert_that!(
        list.replay(&queue),
        fails_with(OL_ERRC_INVALID_ARGUMENT),
        "an unfinished list"
    );
    assert_that!(list.copy(&small, &large), fails_with(OL_ERRC_INVALID_SIZE));
    assert_that!(
        ol!(olxRecordMemFill(
            list.0,
            small.at(0),
            4,
            [0u32].as_ptr().cast(),
            6
        )),
        fails_with(OL_ERRC_INVALID_SIZE)
    );
    list.fill(&small, 5).ok();
    list.finish().ok();
    assert_that!(
        list.fill(&small, 6),
        fails_with(OL_ERRC_INVALID_ARGUMENT),
        "a finished list"
    );
    for other in partners(device) {
        assert_that!(
            list.replay(&other.queue()),
            fails_with(OL_ERRC_INVALID_DEVICE)
        );
    }
    list.replay(&queue).ok();
    queue.sync();
    assert_same(
        &small.read(),
        &[5; GROUP as usize],
        "only the accepted command",
    );

    let (dangling, address) = (List::new(device), large.at(0));
    dangling.fill(&large, 1).ok();
    dangling.finish().ok();
    drop(large);
    assert_that!(
        dangling.replay(&queue),
        all![fails_with(OL_ERRC_INVALID_ARGUMENT), mentions(hex(address))]
    );

    let empty = List::new(device);
    empty.finish().ok();
    empty.replay(&queue).ok();
    queue.sync();

    let (program, open) = (device.program("api"), List::new(device));
    assert_that!(
        program
            .kernel("add")
            .launch(0, GROUP, args![small.ptr(), 0u32])
            .record(open.0),
        fails()
    );
    assert_that!(
        program
            .kernel("add")
            .launch(1, u32::MAX, args![small.ptr(), 0u32])
            .record(open.0),
        fails()
    );
}
