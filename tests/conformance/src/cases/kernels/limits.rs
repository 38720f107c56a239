//! Sizes at a device's limits give exact results or a refusal, never a wrapped or clamped launch.

use std::thread;

use super::support::{assert_holds, largest_group, usual_group};
use crate::prelude::*;

const RUNS: &[Need] = &[Need::Execution];
const LARGE: &[Need] = &[Need::Execution, Need::FullSize];

pub const CASES: &[Case] = &[
    Case::per_platform(
        "limits.shared_memory_from_two_threads",
        RUNS,
        shared_memory_from_two_threads,
    ),
    Case::per_platform(
        "limits.one_shared_byte_too_many",
        &[],
        one_shared_byte_too_many,
    ),
    Case::per_platform("limits.many_groups", LARGE, many_groups),
    Case::per_platform("limits.many_work_items", LARGE, many_work_items),
    Case::per_platform("limits.recursion", RUNS, recursion),
];

fn shared_limit(device: Device) -> usize {
    match device.shared_memory() {
        0..1024 => skip("needs 1 KiB of shared memory"),
        limit => limit,
    }
}

/// A back end that keeps the size in the kernel, not in the launch, lets one thread undo the other.
fn shared_memory_from_two_threads(device: Device) {
    let (limit, program) = (shared_limit(device), device.program("limits"));
    let kernel = program.kernel("reverse_shared");
    let run = |bytes: usize| {
        let (queue, words) = (device.queue(), bytes as u32 / 4);
        let outputs: Vec<_> = (0..scaled(32, 2))
            .map(|_| device.alloc::<u32>(Kind::Device, 2 * words as usize))
            .collect();
        for (seed, out) in (0u32..).zip(&outputs) {
            kernel
                .launch(2, usual_group(device), args![words, seed, out.ptr()])
                .shared(bytes)
                .on(&queue)
                .ok();
        }
        queue.sync();
        for (seed, out) in (0..).zip(&outputs) {
            assert_holds(
                out,
                |index| seed + words - 1 - index % words,
                format_args!("launch {seed} with {bytes} bytes"),
            );
        }
    };
    thread::scope(|scope| {
        scope.spawn(|| run(limit));
        run(1024);
    });
}

fn one_shared_byte_too_many(device: Device) {
    let (limit, program) = (shared_limit(device), device.program("basic"));
    let out = device.alloc::<u32>(Kind::Device, 1);
    for (name, declared) in [("dynamic_shared_sum", 0), ("static_shared_sum", 256)] {
        let kernel = program.kernel(name);
        let fixed: usize = query(|size, value| {
            ol!(olxGetKernelInfo(
                kernel.handle,
                OLX_KERNEL_INFO_STATIC_SHARED_MEMORY,
                size,
                value
            ))
        });
        assert_that!(fixed, ge(declared), "the static shared memory of {name}");
        let launch = |bytes| {
            kernel
                .launch(1, 1, args![out.ptr()])
                .shared(bytes)
                .blocking()
        };
        let refused = || all!(fails_with(OL_ERRC_INVALID_ARGUMENT), mentions(limit));
        assert_that!(launch(limit - fixed), succeeds(), "{name}");
        assert_that!(launch(limit - fixed + 1), refused(), "{name}");
        assert_that!(
            launch(1 << 32),
            refused(),
            "{name}, with a size that wraps in 32 bits"
        );
        assert_that!(
            launch(usize::MAX),
            refused(),
            "{name}, with a sum that wraps"
        );
    }
}

/// Runs `tally_groups`, which must be exact unless it is refused. Returns whether it ran.
#[track_caller]
fn tally(kernel: Kernel, groups: [u32; 3], size: u32) -> bool {
    let totals = kernel.device.alloc::<u64>(Kind::Device, 3);
    let status = kernel.launch(groups, size, args![totals.ptr()]).blocking();
    let (count, size) = (
        groups.map(u64::from).iter().product::<u64>(),
        u64::from(size),
    );
    let last_ranks = size * (count * (count + 1) / 2) - count;
    if status.is_ok() {
        assert_that!(
            totals.read(),
            eq(&[count, last_ranks, count * size]),
            "{groups:?} groups of {size}"
        );
    } else {
        assert_that!(status, fails_with(OL_ERRC_INVALID_VALUE));
        assert_that!(totals.read(), eq(&[0; 3]), "the output of a refused launch");
    }
    status.is_ok()
}

fn many_groups(device: Device) {
    const COUNT: u32 = (1 << 21) + 1;
    let program = device.program("limits");
    let limits: [u32; 3] = device.info(OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION);
    for (groups, limit) in [[COUNT, 1, 1], [1, COUNT, 1], [1, 1, COUNT]]
        .into_iter()
        .zip(limits)
    {
        let ran = tally(program.kernel("tally_groups"), groups, 1);
        assert_that!(
            ran,
            eq(COUNT <= limit),
            "whether {groups:?} groups ran, with limits of {limits:?}"
        );
    }
}

fn many_work_items(device: Device) {
    let program = device.program("limits");
    let kernel = program.kernel("tally_groups");
    if largest_group(kernel) < 1024 {
        skip("needs groups of 1024");
    }
    // Exactly 2^32 along one axis, then more than that with no axis near it.
    for groups in [[1 << 22, 1, 1], [2049, 2048, 1]] {
        if !tally(kernel, groups, 1024) {
            note(format!("{groups:?} groups of 1024 are refused"));
        }
    }
}

fn recursion(device: Device) {
    const FIBONACCI: [u32; 9] = [0, 1, 1, 2, 3, 5, 8, 13, 21];
    let (program, size) = (device.program("limits"), usual_group(device));
    let out = device.alloc::<u32>(Kind::Device, size as usize);
    program
        .kernel("recursive_fibonacci")
        .launch(1, size, args![out.ptr()])
        .blocking()
        .ok();
    assert_holds(&out, |item| FIBONACCI[item as usize % 9], "the output");

    for barriers in [0u32, 1] {
        let sum = device.alloc::<u32>(Kind::Device, 1);
        program
            .kernel("use_stack")
            .launch(1, size, args![2u32, barriers, sum.ptr()])
            .blocking()
            .ok();
        assert_that!(sum.read(), eq(&[3]), "barriers = {barriers}");
    }
}
