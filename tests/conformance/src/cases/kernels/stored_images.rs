//! Images that earlier releases' headers built, kept in `tests/frozen`.

use super::support::assert_holds;
use crate::prelude::*;

pub const CASES: &[Case] = &[
    Case::per_platform(
        "program.stored_images",
        &[Need::Execution, Need::Cooperative],
        alone,
    ),
    Case::per_platform(
        "program.stored_images_in_multi_grid",
        &[Need::Execution, Need::MultiDevice, Need::Devices(2)],
        in_pairs,
    ),
];

const CONTAINER: &[u8] = include_bytes!("../../../../frozen/kernel-abi-1/container.bin");
const FIBERS: &[u8] = include_bytes!("../../../../frozen/kernel-abi-1/fibers.bin");
const HOST_KERNEL: &[u8] = include_bytes!("../../../../frozen/kernel-abi-1/host_kernel.bin");
const FIBERS_32: &[u8] = include_bytes!("../../../../frozen/kernel-abi-2/fibers_32.bin");
const SPLIT_64: &[u8] = include_bytes!("../../../../frozen/kernel-abi-2/split_64.bin");
const MAY_WAIT: &[u8] = include_bytes!("../../../../frozen/kernel-abi-3/may_wait.bin");

const GROUP_SIZE: u32 = 64;
const GRID_SIZE: u32 = 2 * GROUP_SIZE;

/// Chosen by target, not by `olIsValidBinary`, so that a wrong refusal fails the case.
fn images_for(device: Device) -> &'static [&'static [u8]] {
    match device.target().as_deref() {
        Some("host") if cfg!(target_arch = "x86_64") => &[CONTAINER, FIBERS, HOST_KERNEL],
        Some(gpu) if gpu.starts_with("sm_") || gpu.starts_with("gfx942") => &[CONTAINER],
        _ => &[],
    }
}

fn mirror(program: &Program, values: &Buffer<u32>) -> Launch {
    let arguments = args![5_u8, values.ptr()];
    let launch = (program.kernel("mirror")).launch(GRID_SIZE / GROUP_SIZE, GROUP_SIZE, arguments);
    launch.shared(GROUP_SIZE as usize * size_of::<u32>())
}

#[track_caller]
fn assert_mirrored(values: &Buffer<u32>, image: usize) {
    let last = values.len() as u32 - 1;
    let expected = |index| ((last - index) ^ 62) + 1005;
    assert_holds(values, expected, format!("the result of image {image}"));
}

fn lanes_of(kernel: Kernel) -> u32 {
    query(|size, value| {
        ol!(olxGetKernelInfo(
            kernel.handle,
            OLX_KERNEL_INFO_NUM_LANES,
            size,
            value
        ))
    })
}

fn alone(device: Device) {
    if images_for(device).is_empty() {
        skip("no stored image is for the device's target");
    }
    for (number, image) in images_for(device).iter().enumerate() {
        let program = device.load(image);
        let values = device.upload(Kind::Device, &Vec::from_iter(0..GRID_SIZE));
        mirror(&program, &values).cooperative().blocking().ok();
        assert_mirrored(&values, number);
        let lanes = lanes_of(program.kernel("mirror"));
        assert_that!(
            lanes,
            eq(device.extra_info::<u32>(OLX_DEVICE_INFO_NUM_LANES))
        );
    }
    if images_for(device).contains(&FIBERS) {
        with_waves(device);
        with_groups_that_wait(device);
    }
}

fn with_waves(device: Device) {
    for (lanes, image) in [(32, FIBERS_32), (64, SPLIT_64)] {
        let program = device.load(image);
        let kernel = program.kernel("vote");
        assert_that!(lanes_of(kernel), eq(lanes));
        let values = device.upload(Kind::Device, &Vec::from_iter(0..100_u32));
        kernel.launch(1, 100, args![values.ptr()]).blocking().ok();
        let expected = |rank: u32| {
            let first = rank / lanes * lanes;
            let even = lanes.min(100 - first) / 2;
            if rank % 2 == 1 {
                rank
            } else {
                first + 1000 * even + 100_000 * (even - 1)
            }
        };
        assert_holds(&values, expected, format!("the result with {lanes} lanes"));
    }
}

fn with_groups_that_wait(device: Device) {
    let program = device.load(MAY_WAIT);
    let values = device.upload(Kind::Device, &[0_u32; 33]);
    let launch = program.kernel("meet").launch(32, 1, args![values.ptr()]);
    launch.blocking().ok();
    assert_holds(&values, |_| 32, "the groups that each has seen");
}

fn in_pairs(device: Device) {
    let can_join = |&other: &Device| {
        other != device
            && other.has(Need::MultiDevice)
            && !images_for(other).is_empty()
            && (other.platform() == device.platform()
                || other.has(Need::HostBackend) && !device.has(Need::HostBackend))
    };
    let partner = Device::all().into_iter().find(can_join);
    let Some(partner) = partner.filter(|_| !images_for(device).is_empty()) else {
        skip("needs two devices that a stored image is for");
    };
    let queues = [device.queue(), partner.queue()];
    for (number, image) in images_for(device).iter().enumerate() {
        let programs = [device.load(image), partner.load(CONTAINER)];
        let values = device.upload(Kind::Pinned, &Vec::from_iter(0..2 * GRID_SIZE));
        let grids = programs.each_ref().map(|program| mirror(program, &values));
        launch_multi_device(&Vec::from_iter(queues.iter().zip(&grids)), 0).ok();
        queues.iter().for_each(Queue::sync);
        assert_mirrored(&values, number);
    }
}
