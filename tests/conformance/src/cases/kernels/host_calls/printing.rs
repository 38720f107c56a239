//! `printf`, `assert` and the heap, as `ol cc` compiles them.

use super::super::support::{assert_holds, assert_same, usual_group};
use super::{NEEDS, TRAPS};
use crate::prelude::*;

const COOPERATIVE: &[Need] = &[Need::Execution, Need::Pinned, Need::Cooperative];
const GPU: &[Need] = &[Need::Execution, Need::Pinned, Need::Gpu];
const TWO_DEVICES: &[Need] = &[Need::Execution, Need::Pinned, Need::Devices(2)];

pub const CASES: &[Case] = &[
    Case::per_device("printing.lines_stay_whole", NEEDS, lines_stay_whole),
    Case::per_device("printing.two_calls_in_a_wave", NEEDS, two_calls_in_a_wave),
    Case::per_device("printing.formats_are_data", NEEDS, formats_are_data),
    Case::per_device("printing.from_constructors", NEEDS, from_constructors),
    Case::per_device("printing.from_a_list", NEEDS, from_a_list),
    Case::per_device(
        "printing.from_a_cooperative_grid",
        COOPERATIVE,
        from_a_cooperative_grid,
    ),
    Case::once("printing.from_all_devices", TWO_DEVICES, from_all_devices),
    Case::per_device("printing.beside_other_calls", NEEDS, beside_other_calls),
    Case::per_device("printing.assert", TRAPS, failed_assertion),
    Case::per_platform("printing.stored_image", NEEDS, stored_image),
    Case::per_device("heap.objects", NEEDS, heap_objects),
    Case::per_device("heap.full", GPU, full_heap),
];

/// Checks the text of `launches` launches of `print_lines` with that many work-items.
fn assert_lines(text: &str, items: u32, launches: usize) {
    const REST: &str = "in a line that takes more than one packet to send";
    let line = |n: u32| match n % 8 {
        0 => Some(format!("{n} even: eight, {REST}")),
        4 => Some(format!("{n} even: four, {REST}")),
        2 | 6 => None,
        _ => Some(format!("{n} odd")),
    };
    let once = (0..items).filter_map(line);
    let mut expected: Vec<_> = once.flat_map(|line| vec![line; launches]).collect();
    let is_kernels = |line: &&str| !["constructed", "destroyed 1"].contains(line);
    let mut lines: Vec<_> = text.lines().filter(is_kernels).map(String::from).collect();
    lines.sort_unstable();
    expected.sort_unstable();
    assert_same(&lines, &expected, "the sorted lines");
}

/// With more waves than there are ports, and a last wave that is not full.
fn lines_stay_whole(device: Device) {
    let groups = if device.has(Need::FullSize) { 2000 } else { 3 };
    let (program, size) = (device.program("printing"), usual_group(device) - 3);
    let launch = program.kernel("print_lines").launch(groups, size, args![]);
    assert_lines(&printed(|| launch.blocking().ok()), groups * size, 1);
}

/// With ports to spare, both sides of a branch are in their calls at once, and run the same code.
/// On NVIDIA's GPUs they meet badly about once in 500 such waves.
fn two_calls_in_a_wave(device: Device) {
    let launches = if device.has(Need::FullSize) { 500 } else { 2 };
    let (program, queue) = (device.program("printing"), device.queue());
    let launch = program.kernel("print_lines").launch(16, 9, args![]);
    let text = printed(|| {
        (0..launches).for_each(|_| launch.on(&queue).ok());
        queue.sync();
    });
    assert_lines(&text, 144, launches);
}

fn formats_are_data(device: Device) {
    let program = device.program("printing");
    let (format, result) = (
        device.alloc(Kind::Pinned, 99),
        device.alloc::<i32>(Kind::Pinned, 2),
    );
    let cases = [
        ("%d %lu %.2f %s%n %s.", "-5 1099511627776 2.50 own (null)."),
        (
            "%hhu|%#zx|%-+9.1e|%5.2s|%%",
            "251|0x10000000000|+2.5e+00 |   ow|%",
        ),
        ("%*d|%ld", "0    |4612811918334230528"),
        ("%s %s %g", "%s %s 2.5"),
        ("%n%n%n%n%n%n%d %s %*d", "%d %s %*d"),
        ("%y %1$d %m %d %", "%y %1$d %m -5 %"),
        ("", ""),
    ];
    for (text, expected) in cases {
        let mut bytes = text.as_bytes().to_vec();
        bytes.resize(format.len(), 0);
        format.write(&bytes);
        let launch = program
            .kernel("print_format")
            .launch(1, 1, args![format.ptr(), result.ptr()]);
        assert_that!(printed(|| launch.blocking().ok()), eq(expected));
        assert_that!(result.read(), eq(&[expected.len() as i32, 0]), "{text}");
    }
}

fn from_constructors(device: Device) {
    let (image, mut program) = (device.image("printing"), None);
    assert_that!(
        printed(|| program = Some(device.load(&image))),
        eq("constructed\n")
    );
    assert_that!(printed(|| drop(program)), eq("destroyed 1\n"));
}

fn from_a_list(device: Device) {
    let (program, queue) = (device.program("printing"), device.queue());
    let list = output(|list| ol!(olxCreateCommandList(device.handle, list)));
    program
        .kernel("print_lines")
        .launch(2, 5, args![])
        .record(list)
        .ok();
    ol!(olxFinishCommandList(list)).ok();
    let text = printed(|| {
        for _ in 0..3 {
            ol!(olxReplayCommandList(queue.handle, list)).ok();
            queue.sync();
            // Long enough for the server to fall asleep.
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
    });
    assert_lines(&text, 10, 3);
    ol!(olxDestroyCommandList(list)).ok();
}

fn from_a_cooperative_grid(device: Device) {
    let program = device.program("printing");
    let kernel = program.kernel("print_around_barrier");
    let most = if device.has(Need::FullSize) { 1000 } else { 2 };
    let groups = kernel.max_cooperative_groups(3, 0).min(most);
    let text = printed(|| {
        kernel
            .launch(groups, 3, args![])
            .cooperative()
            .blocking()
            .ok()
    });
    let expected = ["before\n", "after\n"].map(|line| line.repeat(3 * groups as usize));
    assert_that!(text, eq(&expected.concat()));
}

fn from_all_devices(_: Device) {
    let mut devices = Device::all();
    devices
        .retain(|device| device.target().is_some() && NEEDS.iter().all(|need| device.has(*need)));
    let both = |device: &Device| (device.program("printing"), device.queue());
    let all: Vec<_> = devices.iter().map(both).collect();
    let text = printed(|| {
        for (program, queue) in &all {
            program
                .kernel("print_lines")
                .launch(8, 9, args![])
                .on(queue)
                .ok();
        }
        all.iter().for_each(|(_, queue)| queue.sync());
    });
    assert_lines(&text, 72, all.len());
}

/// A driver may wait for the printing kernels in any of these calls.
fn beside_other_calls(device: Device) {
    let (program, basic) = (device.program("printing"), device.image("basic"));
    let (queue, blocked) = (device.queue(), device.queue());
    let (_gate, rounds) = (
        blocked.block(),
        if device.has(Need::FullSize) { 20 } else { 2 },
    );
    let text = printed(|| {
        for round in 0..rounds {
            program
                .kernel("print_lines")
                .launch(16, 9, args![])
                .on(&queue)
                .ok();
            drop(device.load(&basic));
            drop(device.alloc::<u8>(Kind::Pinned, 4096 << (round % 8)));
        }
        queue.sync();
    });
    assert_lines(&text, 144, rounds);
}

fn failed_assertion(device: Device) {
    let program = device.program("printing");
    let launch = |value: i32| {
        program
            .kernel("assert_small")
            .launch(1, 1, args![value])
            .blocking()
    };
    launch(9).ok();
    let text = written_to(libc::STDERR_FILENO, || assert_that!(launch(10), fails()));
    assert_that!(
        text,
        contains_regex(r"printing\.cpp:\d+: .*assert_small.*value < 10")
    );
    // The device may be lost.
    std::mem::forget(program);
}

fn stored_image(device: Device) {
    let target = device.target().unwrap_or_default();
    if !["host", "sm_", "gfx942"]
        .iter()
        .any(|known| target.starts_with(known))
    {
        skip("no stored image is for the device's target");
    }
    let program = device.load(include_bytes!(
        "../../../../../frozen/rpc-client-1/container.bin"
    ));
    let launch = program.kernel("greet").launch(1, 1, args![5]);
    assert_that!(printed(|| launch.blocking().ok()), eq("hi 5 2.5\n"));
}

fn heap_objects(device: Device) {
    let (program, size) = (device.program("printing"), usual_group(device));
    let groups = if device.has(Need::FullSize) { 64 } else { 2 };
    let right = device.alloc::<u32>(Kind::Device, (groups * size) as usize);
    program
        .kernel("use_heap")
        .launch(groups, size, args![right.ptr()])
        .blocking()
        .ok();
    assert_holds(&right, |_| 1, "whether the objects were right");
}

fn full_heap(device: Device) {
    let (program, count) = (
        device.program("printing"),
        device.alloc::<u32>(Kind::Device, 1),
    );
    let blocks_of = |size: usize| {
        program
            .kernel("exhaust_heap")
            .launch(1, 1, args![size, count.ptr()])
            .blocking()
            .ok();
        count.read()[0]
    };
    let first = blocks_of(1 << 20);
    assert_that!(first, gt(0));
    assert_that!(blocks_of(1 << 20), eq(first), "after all were freed");
    assert_that!(blocks_of(1 << 50), eq(0));
}
