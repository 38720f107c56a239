//! Launches that succeed: shapes, arguments, shared memory and occupancy.

use super::support::{assert_holds, group_fits, largest_group, usual_group};
use crate::prelude::*;

const RUNS: &[Need] = &[Need::Execution];

pub const CASES: &[Case] = &[
    Case::per_device(
        "launch.on_each_kind_of_memory",
        RUNS,
        on_each_kind_of_memory,
    ),
    Case::per_device("launch.without_a_queue", RUNS, without_a_queue),
    Case::per_device("launch.no_arguments", &[], no_arguments),
    Case::per_device("launch.padded_arguments", RUNS, padded_arguments),
    Case::per_device("launch.struct_argument", RUNS, struct_argument),
    Case::per_device("launch.mixed_arguments", RUNS, mixed_arguments),
    Case::per_device(
        "launch.arguments_are_captured",
        RUNS,
        arguments_are_captured,
    ),
    Case::per_device(
        "launch.shape_arrives_unaltered",
        RUNS,
        shape_arrives_unaltered,
    ),
    Case::per_device("launch.dynamic_shared_memory", RUNS, dynamic_shared_memory),
    Case::per_device(
        "launch.barrier_over_shared_memory",
        RUNS,
        barrier_over_shared_memory,
    ),
    Case::per_device("launch.optimal_occupancy", &[], optimal_occupancy),
];

fn on_each_kind_of_memory(device: Device) {
    let (program, queue, size) = (device.program("basic"), device.queue(), usual_group(device));
    for kind in device
        .kinds()
        .into_iter()
        .filter(|&kind| kind != Kind::Pageable)
    {
        let out = device.alloc::<u32>(kind, 5 * size as usize);
        program
            .kernel("iota")
            .launch(5, size, args![out.ptr()])
            .on(&queue)
            .ok();
        queue.sync();
        assert_holds(&out, |index| index, format!("{kind:?} memory"));
    }
}

/// Runs a kernel of `basic.c` in four groups, with a word of output for each work-item.
#[track_caller]
fn check_four_groups(
    device: Device,
    name: &str,
    shared: bool,
    arguments: fn(*mut u32) -> Arguments,
    expected: fn(u32) -> u32,
) {
    let (program, size) = (device.program("basic"), usual_group(device));
    let out = device.alloc::<u32>(Kind::Device, 4 * size as usize);
    let launch = program.kernel(name).launch(4, size, arguments(out.ptr()));
    launch
        .shared(if shared { 4 * size as usize } else { 0 })
        .blocking()
        .ok();
    assert_holds(&out, expected, name);
}

fn without_a_queue(device: Device) {
    check_four_groups(device, "iota", false, |out| args![out], |index| index);
}

fn no_arguments(device: Device) {
    let (program, queue) = (device.program("basic"), device.queue());
    let launch = program
        .kernel("no_arguments")
        .launch(1, usual_group(device), args![]);
    let (kernel, size) = (launch.kernel.handle, &launch.size);
    let with_null_lists = ol!(olLaunchKernel(
        queue.handle,
        device.handle,
        kernel,
        size,
        null(),
        0,
        null_mut(),
        null()
    ));
    assert_that!(with_null_lists, succeeds());
    assert_that!(launch.on(&queue), succeeds(), "with empty lists");
    assert_that!(queue.try_sync(), succeeds());
}

fn padded_arguments(device: Device) {
    check_four_groups(
        device,
        "padded_arguments",
        false,
        |out| args![-3i8, out, 1000i16],
        |index| 997 + index,
    );
}

fn struct_argument(device: Device) {
    check_four_groups(
        device,
        "struct_argument",
        false,
        |out| args![200u8, [1000u32, 30000], out],
        |index| 61200 + index,
    );
}

fn mixed_arguments(device: Device) {
    #[derive(Clone, Copy)]
    #[repr(C)]
    struct Record {
        tag: u8,
        weight: f64,
        parts: [u16; 5],
    }
    let (program, out) = (
        device.program("basic"),
        device.alloc::<f64>(Kind::Device, 13),
    );
    let record = Record {
        tag: 6,
        weight: 7.25,
        parts: [0, 0, 0, 0, 60000],
    };
    let arguments = args![
        1.5f32,
        250u8,
        -3.125f64,
        -400i16,
        5_000_000_000u64,
        record,
        9.5f32,
        -10i32,
        -11i8,
        4_000_000_000u32,
        -13_000_000_000i64,
        out.ptr()
    ];
    program
        .kernel("mixed_arguments")
        .launch(1, 1, arguments)
        .blocking()
        .ok();
    let expected = [
        1.5, 250.0, -3.125, -400.0, 5e9, 6.0, 7.25, 60000.0, 9.5, -10.0, -11.0, 4e9, -13e9,
    ];
    assert_that!(out.read(), eq(&expected));
}

fn arguments_are_captured(device: Device) {
    let (program, queue) = (device.program("basic"), device.queue());
    let out = device.alloc::<u32>(Kind::Device, 1);
    let launch = program
        .kernel("padded_arguments")
        .launch(1, 1, args![1i8, out.ptr(), 20i16]);
    let gate = queue.block();
    launch.on(&queue).ok();
    // SAFETY: the launch owns a list of three pointers, and the last points to an `i16`.
    unsafe {
        launch
            .entry(&queue)
            .ArgPtrs
            .add(2)
            .read()
            .cast::<i16>()
            .write(500)
    };
    drop(launch);
    gate.open();
    queue.sync();
    assert_that!(out.read(), eq(&[21]));
}

fn shape_arrives_unaltered(device: Device) {
    let program = device.program("basic");
    let kernel = program.kernel("launch_shape");
    let (counts, sizes) = (
        device.alloc::<u32>(Kind::Device, 3),
        device.alloc::<u32>(Kind::Device, 3),
    );
    let shapes = [
        ([1, 1, 1], [1, 1, 1]),
        ([2, 3, 4], [1, 1, 1]),
        ([7, 1, 2], [5, 4, 3]),
        ([1, 5, 1], [1, 1, 33]),
    ];
    for (groups, group) in shapes
        .into_iter()
        .filter(|shape| group_fits(kernel, shape.1))
    {
        // A launch uses all three axes, whatever `Dimensions` says.
        for dimensions in 1..=3 {
            counts.write(&[0; 3]);
            sizes.write(&[0; 3]);
            let mut launch = kernel.launch(groups, group, args![counts.ptr(), sizes.ptr()]);
            launch.size.Dimensions = dimensions;
            launch.blocking().ok();
            assert_that!(counts.read(), eq(&groups), "Dimensions = {dimensions}");
            assert_that!(sizes.read(), eq(&group), "Dimensions = {dimensions}");
        }
    }
}

fn dynamic_shared_memory(device: Device) {
    if device.shared_memory() == 0 {
        skip("the device has no shared memory");
    }
    check_four_groups(
        device,
        "dynamic_shared",
        true,
        |out| args![out],
        |index| 2 * index,
    );
}

fn barrier_over_shared_memory(device: Device) {
    if device.shared_memory() == 0 {
        skip("the device has no shared memory");
    }
    let program = device.program("basic");
    let (dynamic, fixed) = (
        program.kernel("dynamic_shared_sum"),
        program.kernel("static_shared_sum"),
    );
    let (usual, largest) = (usual_group(device), largest_group(dynamic));
    for (kernel, size, shared) in [
        (fixed, usual, 0),
        (dynamic, usual, 4 * usual),
        (dynamic, largest, 4 * largest),
    ] {
        let sums = device.alloc::<u32>(Kind::Device, 4);
        kernel
            .launch(4, size, args![sums.ptr()])
            .shared(shared as usize)
            .blocking()
            .ok();
        let what = format!("the sums of groups of {size} with {shared} dynamic bytes");
        assert_holds(
            &sums,
            |group| (group * size..(group + 1) * size).sum(),
            what,
        );
    }
}

fn optimal_occupancy(device: Device) {
    let program = device.program("basic");
    let kernel = program.kernel("no_arguments");
    for shared in [0, device.shared_memory().min(1024)] {
        let size = try_output(|size| {
            ol!(olCalculateOptimalOccupancy(
                device.handle,
                kernel.handle,
                shared,
                size
            ))
        });
        if size.is_err_and(|status| status.code() == OL_ERRC_UNSUPPORTED) {
            skip("the device suggests no group size");
        }
        let size = size.expect("a group size") as u32;
        assert_that!(size, all!(gt(0), le(largest_group(kernel))));
        assert_that!(
            kernel.launch(1, size, args![]).shared(shared).blocking(),
            succeeds()
        );
    }
}
