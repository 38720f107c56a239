//! Launches and occupancy queries that are refused, each with its code.

use super::support::{assert_holds, largest_group};
use crate::prelude::*;

pub const CASES: &[Case] = &[
    Case::per_device("launch.refuses_nulls", &[], nulls),
    Case::per_device("launch.refuses_wrong_arguments", &[], wrong_arguments),
    Case::per_device("launch.refuses_bad_shapes", &[], bad_shapes),
    Case::per_device("launch.refuses_a_variable", &[Need::Variables], a_variable),
    Case::per_device(
        "launch.refuses_another_device",
        &[Need::Devices(2)],
        another_device,
    ),
    Case::per_device("launch.property_lists", &[], property_lists),
    Case::per_device("launch.occupancy_refuses_nulls", &[], occupancy_nulls),
];

/// Calls `olLaunchKernel` with a good launch whose fields `change` has spoiled.
fn submit_changed(launch: &Launch, change: impl FnOnce(&mut olx_launch_t)) -> Status {
    let mut raw = launch.raw(null_mut());
    change(&mut raw);
    let device = launch.kernel.device.handle;
    ol!(olLaunchKernel(
        raw.Queue,
        device,
        raw.Kernel,
        &raw.Size,
        raw.Properties,
        raw.NumArgs,
        raw.ArgPtrs,
        raw.ArgSizes
    ))
}

fn nulls(device: Device) {
    let (program, out) = (
        device.program("basic"),
        device.alloc::<u32>(Kind::Device, 1),
    );
    let launch = program.kernel("iota").launch(1, 1, args![out.ptr()]);
    let refusal = |change: fn(&mut olx_launch_t)| submit_changed(&launch, change);
    assert_that!(
        refusal(|raw| raw.ArgPtrs = null_mut()),
        fails_with(OL_ERRC_INVALID_ARGUMENT)
    );
    assert_that!(
        refusal(|raw| raw.ArgSizes = null()),
        fails_with(OL_ERRC_INVALID_ARGUMENT)
    );
    assert_that!(
        refusal(|raw| (raw.ArgPtrs, raw.ArgSizes) = (null_mut(), null())),
        fails_with(OL_ERRC_INVALID_ARGUMENT)
    );
    assert_that!(
        refusal(|raw| (raw.NumArgs, raw.ArgSizes) = (0, null())),
        fails_with(OL_ERRC_INVALID_ARGUMENT)
    );
    assert_that!(
        refusal(|raw| raw.Kernel = null_mut()),
        fails_with(OL_ERRC_INVALID_NULL_HANDLE)
    );
    assert_that!(
        refusal(|raw| (raw.Kernel, raw.ArgSizes) = (null_mut(), null())),
        fails_with(OL_ERRC_INVALID_ARGUMENT),
        "the lists are checked before the handles"
    );

    let raw = launch.raw(null_mut());
    let call = |device, size| {
        ol!(olLaunchKernel(
            null_mut(),
            device,
            raw.Kernel,
            size,
            null(),
            1,
            raw.ArgPtrs,
            raw.ArgSizes
        ))
    };
    assert_that!(
        call(null_mut(), &raw const raw.Size),
        fails_with(OL_ERRC_INVALID_NULL_HANDLE)
    );
    assert_that!(
        call(device.handle, null()),
        fails_with(OL_ERRC_INVALID_NULL_POINTER)
    );
    assert_that!(
        call(null_mut(), null()),
        fails_with(OL_ERRC_INVALID_NULL_HANDLE)
    );

    let mut no_value = [null_mut()];
    assert_that!(
        submit_changed(&launch, |raw| raw.ArgPtrs = no_value.as_mut_ptr()),
        fails_with(OL_ERRC_INVALID_NULL_POINTER)
    );
}

fn wrong_arguments(device: Device) {
    let (program, out) = (
        device.program("basic"),
        device.alloc::<u32>(Kind::Device, 1),
    );
    let kernel = program.kernel("padded_arguments");
    let count = try_output(|count: *mut usize| {
        ol!(olxGetKernelInfo(
            kernel.handle,
            OLX_KERNEL_INFO_NUM_ARGS,
            8,
            count.cast()
        ))
    });
    if count.is_err_and(|status| status.code() == OL_ERRC_UNIMPLEMENTED) {
        skip("the image does not describe its arguments");
    }
    assert_that!(count, ok(eq(3)));
    let mistakes = [
        ("none", args![]),
        ("too few", args![1i8, out.ptr()]),
        ("too many", args![1i8, out.ptr(), 2i16, 3i32]),
        ("one too wide", args![1i32, out.ptr(), 2i16]),
        ("one too narrow", args![1i8, 0u32, 2i16]),
    ];
    for (mistake, arguments) in mistakes {
        assert_that!(
            kernel.launch(1, 1, arguments).blocking(),
            fails_with(OL_ERRC_INVALID_ARGUMENT),
            "{mistake}"
        );
    }
    assert_holds(&out, |_| 0, "the output of refused launches");
}

fn bad_shapes(device: Device) {
    let (program, queue) = (device.program("basic"), device.queue());
    let kernel = program.kernel("no_arguments");
    let launch =
        |groups: [u32; 3], group: [u32; 3]| kernel.launch(groups, group, args![]).on(&queue);
    let along = |axis: usize, count: u32| {
        std::array::from_fn(|index| if index == axis { count } else { 1 })
    };
    let refused = || fails_with(OL_ERRC_INVALID_VALUE);
    let limits = device.max_group_dims();
    for (axis, limit) in limits.into_iter().enumerate() {
        assert_that!(
            launch(along(axis, 0), [1; 3]),
            refused(),
            "no groups along axis {axis}"
        );
        assert_that!(
            launch([1; 3], along(axis, 0)),
            refused(),
            "no work-items along axis {axis}"
        );
        if let Some(over) = limit.checked_add(1) {
            assert_that!(
                launch([1; 3], along(axis, over)),
                all!(refused(), mentions(over)),
                "axis {axis}"
            );
        }
    }
    if limits
        .iter()
        .map(|&limit| u128::from(limit))
        .product::<u128>()
        > largest_group(kernel).into()
    {
        assert_that!(
            launch([1; 3], limits),
            refused(),
            "each axis fits, but not their product"
        );
    }
    assert_that!(
        launch([1; 3], [1 << 16, 1 << 16, 1]),
        refused(),
        "a product that wraps to 0"
    );
    assert_that!(launch([1; 3], [1; 3]), succeeds(), "the queue stays usable");
    queue.sync();
}

fn a_variable(device: Device) {
    let program = device.program("basic");
    let handle = program.variable("table").handle;
    let launch = Kernel { handle, device }.launch(1, 1, args![]);
    let wrong_kind = || fails_with(OL_ERRC_SYMBOL_KIND);
    assert_that!(launch.blocking(), wrong_kind());
    assert_that!(
        ol!(olCalculateOptimalOccupancy(
            device.handle,
            handle,
            0,
            &mut 0
        )),
        wrong_kind()
    );
    assert_that!(
        ol!(olGetKernelMaxCooperativeGroupCount(
            device.handle,
            handle,
            &launch.size,
            &mut 0
        )),
        wrong_kind()
    );
}

fn another_device(device: Device) {
    let program = device.program("basic");
    let kernel = program.kernel("no_arguments");
    let wrong_device = || fails_with(OL_ERRC_INVALID_DEVICE);
    for other in Device::all().into_iter().filter(|&other| other != device) {
        assert_that!(
            kernel.launch(1, 1, args![]).on(&other.queue()),
            wrong_device(),
            "the queue's"
        );
        let stray = Kernel {
            device: other,
            ..kernel
        }
        .launch(1, 1, args![]);
        assert_that!(stray.blocking(), wrong_device(), "the kernel's");
        assert_that!(
            ol!(olCalculateOptimalOccupancy(
                other.handle,
                kernel.handle,
                0,
                &mut 0
            )),
            wrong_device()
        );
        assert_that!(
            ol!(olGetKernelMaxCooperativeGroupCount(
                other.handle,
                kernel.handle,
                &stray.size,
                &mut 0
            )),
            wrong_device()
        );
    }
}

fn property_lists(device: Device) {
    let program = device.program("basic");
    let launch = program.kernel("no_arguments").launch(1, 1, args![]);
    let with = |list: &[ol_kernel_launch_prop_t]| {
        submit_changed(&launch, |raw| raw.Properties = list.as_ptr())
    };
    let property = |type_, data: *const bool| ol_kernel_launch_prop_t {
        type_,
        data: data.cast_mut().cast(),
    };
    let cooperative = |data| property(OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE, data);
    let end = property(OL_KERNEL_LAUNCH_PROP_TYPE_NONE, null());
    let unknown = property(OL_KERNEL_LAUNCH_PROP_TYPE_FORCE_UINT32, &true);

    assert_that!(
        with(&[end, unknown]),
        succeeds(),
        "the list ends at its first NONE"
    );
    assert_that!(with(&[cooperative(&false), end]), succeeds());
    assert_that!(
        with(&[cooperative(&false), unknown, end]),
        fails_with(OL_ERRC_INVALID_ENUMERATION)
    );
    assert_that!(
        with(&[cooperative(null()), end]),
        fails_with(OL_ERRC_INVALID_NULL_POINTER)
    );
    let counted = ol!(olGetKernelMaxCooperativeGroupCount(
        device.handle,
        launch.kernel.handle,
        &launch.size,
        &mut 0
    ));
    for status in [with(&[cooperative(&true), end]), counted] {
        match device.has(Need::Cooperative) {
            true => assert_that!(status, succeeds()),
            false => assert_that!(status, fails_with(OL_ERRC_UNSUPPORTED)),
        }
    }
}

fn occupancy_nulls(device: Device) {
    let program = device.program("basic");
    let launch = program.kernel("no_arguments").launch(1, 1, args![]);
    let (device, kernel, size) = (device.handle, launch.kernel.handle, &launch.size);
    for status in [
        ol!(olCalculateOptimalOccupancy(null_mut(), kernel, 0, &mut 0)),
        ol!(olCalculateOptimalOccupancy(device, null_mut(), 0, &mut 0)),
        ol!(olGetKernelMaxCooperativeGroupCount(
            null_mut(),
            kernel,
            size,
            &mut 0
        )),
        ol!(olGetKernelMaxCooperativeGroupCount(
            device,
            null_mut(),
            size,
            &mut 0
        )),
    ] {
        assert_that!(status, fails_with(OL_ERRC_INVALID_NULL_HANDLE));
    }
    for status in [
        ol!(olCalculateOptimalOccupancy(device, kernel, 0, null_mut())),
        ol!(olGetKernelMaxCooperativeGroupCount(
            device,
            kernel,
            null(),
            &mut 0
        )),
        ol!(olGetKernelMaxCooperativeGroupCount(
            device,
            kernel,
            size,
            null_mut()
        )),
    ] {
        assert_that!(status, fails_with(OL_ERRC_INVALID_NULL_POINTER));
    }
}
