//! The cooperative group count as a guarantee.

use super::support::{assert_holds, group_fits, largest_group, slow_sum, slow_total, usual_group};
use crate::prelude::*;

const RUNS: &[Need] = &[Need::Execution, Need::Cooperative];
const QUERIES: &[Need] = &[Need::Cooperative];

pub const CASES: &[Case] = &[
    Case::per_device(
        "cooperative.full_count_by_group_size",
        RUNS,
        full_count_by_group_size,
    ),
    Case::per_device(
        "cooperative.full_count_by_shared_memory",
        RUNS,
        full_count_by_shared_memory,
    ),
    Case::per_device(
        "cooperative.full_count_by_registers",
        RUNS,
        full_count_by_registers,
    ),
    Case::per_device(
        "cooperative.one_more_is_refused",
        QUERIES,
        one_more_is_refused,
    ),
    Case::per_device(
        "cooperative.count_uses_every_axis",
        QUERIES,
        count_uses_every_axis,
    ),
    Case::per_device(
        "cooperative.count_on_the_host",
        &[Need::HostBackend],
        count_on_the_host,
    ),
    Case::per_device("cooperative.two_full_grids", RUNS, two_full_grids),
    Case::per_device(
        "cooperative.behind_ordinary_work",
        RUNS,
        behind_ordinary_work,
    ),
];

/// As many groups as are promised to be resident, which finish only if they are.
struct FullGrid {
    launch: Launch,
    count: u32,
    seen: Buffer<u32>,
    _inputs: [Buffer<u32>; 2],
}

impl FullGrid {
    fn new(program: &Program, name: &str, group: impl Extent + Copy, shared: usize) -> Self {
        let kernel = program.kernel(name);
        let count = kernel.max_cooperative_groups(group, shared);
        assert_that!(
            count,
            gt(0),
            "groups of {:?} with {shared} dynamic bytes",
            group.axes()
        );
        let [arrived, zeros, seen] =
            [1, 96, count as usize].map(|words| program.device.alloc::<u32>(Kind::Device, words));
        let arguments = match name {
            PLAIN => args![arrived.ptr(), seen.ptr()],
            _ => args![arrived.ptr(), seen.ptr(), zeros.ptr()],
        };
        let launch = kernel
            .launch(count, group, arguments)
            .shared(shared)
            .cooperative();
        Self {
            launch,
            count,
            seen,
            _inputs: [arrived, zeros],
        }
    }

    #[track_caller]
    fn assert_all_met(&self) {
        assert_holds(
            &self.seen,
            |_| self.count,
            format!("the arrivals seen in {:?}", self.launch.size),
        );
    }
}

const PLAIN: &str = "spin_on_counter";
const REGISTERS: &str = "spin_holding_registers";

/// Runs a full grid of each shape that fits, with a queue and without in turn.
fn check_full_grids(program: &Program, name: &str, shapes: &[([u32; 3], usize)]) {
    let queue = program.device.queue();
    let fitting = shapes
        .iter()
        .filter(|shape| group_fits(program.kernel(name), shape.0));
    for (&(group, shared), queue_handle) in
        fitting.zip([queue.handle, null_mut()].into_iter().cycle())
    {
        let grid = FullGrid::new(program, name, group, shared);
        grid.launch.submit(queue_handle).ok();
        queue.sync();
        grid.assert_all_met();
    }
}

fn full_count_by_group_size(device: Device) {
    let program = device.program("groups");
    let largest = largest_group(program.kernel(PLAIN));
    let groups = [
        [1, 1, 1],
        [device.lanes() + 1, 1, 1],
        [8, 8, 3],
        [256, 1, 1],
        [largest, 1, 1],
    ];
    check_full_grids(&program, PLAIN, &groups.map(|group| (group, 0)));
}

fn full_count_by_shared_memory(device: Device) {
    let (limit, group) = (device.shared_memory(), usual_group(device).axes());
    // The odd sizes catch a count that ignores the granule in which the memory is handed out.
    let sizes = [limit / 25 + 1, limit / 5, limit / 3, limit / 2 + 1, limit];
    check_full_grids(
        &device.program("groups"),
        PLAIN,
        &sizes.map(|shared| (group, shared)),
    );
}

fn full_count_by_registers(device: Device) {
    let program = device.program("groups");
    let sizes = [
        usual_group(device),
        160,
        largest_group(program.kernel(REGISTERS)),
    ];
    check_full_grids(&program, REGISTERS, &sizes.map(|size| (size.axes(), 0)));
}

fn one_more_is_refused(device: Device) {
    let (program, queue) = (device.program("basic"), device.queue());
    let kernel = program.kernel("no_arguments");
    for (size, shared) in [
        (1, 0),
        (largest_group(kernel), 0),
        (usual_group(device), device.shared_memory()),
    ] {
        let count = kernel.max_cooperative_groups(size, shared);
        let launch = |groups: [u32; 3]| {
            kernel
                .launch(groups, size, args![])
                .shared(shared)
                .cooperative()
        };
        let (over, half) = (count + 1, count / 2 + 1);
        for groups in [
            [over, 1, 1],
            [1, over, 1],
            [1, 1, over],
            [2, half, 1],
            [half, 1, 2],
            [2 * count, 1, 1],
        ] {
            for status in [launch(groups).on(&queue), launch(groups).blocking()] {
                assert_that!(
                    status,
                    all!(fails(), mentions(count)),
                    "{groups:?} groups of {size}"
                );
            }
        }
        assert_that!(
            launch([1 << 24, 16, 16]).on(&queue),
            fails(),
            "a number that wraps to 0"
        );
        for groups in [[count, 1, 1], [1, count, 1], [1, 1, count]] {
            assert_that!(
                launch(groups).on(&queue),
                succeeds(),
                "{groups:?} groups of {size}"
            );
        }
        queue.sync();
    }
}

fn count_uses_every_axis(device: Device) {
    let program = device.program("basic");
    let kernel = program.kernel("no_arguments");
    if !group_fits(kernel, [16, 4, 4]) {
        skip("needs groups of 16 x 4 x 4");
    }
    let count = |dimensions, group: [u32; 3]| {
        let mut size = kernel.launch(0, group, args![]).size;
        size.Dimensions = dimensions;
        try_output(|count| {
            ol!(olGetKernelMaxCooperativeGroupCount(
                device.handle,
                kernel.handle,
                &size,
                count
            ))
        })
    };
    let flat = kernel.max_cooperative_groups(256, 0);
    for (dimensions, group) in [
        (3, [16, 4, 4]),
        (1, [16, 4, 4]),
        (1, [256, 0, 0]),
        (2, [64, 4, 0]),
    ] {
        assert_that!(
            count(dimensions, group),
            ok(eq(flat)),
            "{group:?} in {dimensions} dimensions"
        );
    }
    for group in [[0, 1, 1], [16, 0, 1], [largest_group(kernel), 2, 1]] {
        assert_that!(
            count(3, group),
            err(fails_with(OL_ERRC_INVALID_VALUE)),
            "{group:?}"
        );
    }
}

fn count_on_the_host(device: Device) {
    let program = device.program("groups");
    assert_that!(
        program.kernel(PLAIN).max_cooperative_groups(1024, 0),
        ge(32)
    );
}

/// If the two ever shared the device, each would hold a part and wait for the rest.
fn two_full_grids(device: Device) {
    let (program, size) = (device.program("groups"), usual_group(device));
    let queues = [device.queue(), device.queue()];
    let grids = queues.each_ref().map(|_| {
        (0..scaled(4, 2))
            .map(|_| FullGrid::new(&program, PLAIN, size, 0))
            .collect::<Vec<_>>()
    });
    std::thread::scope(|scope| {
        for (queue, grids) in queues.iter().zip(&grids) {
            scope.spawn(|| {
                grids.iter().for_each(|grid| grid.launch.on(queue).ok());
                queue.sync();
            });
        }
    });
    grids.iter().flatten().for_each(FullGrid::assert_all_met);
}

fn behind_ordinary_work(device: Device) {
    let (basic, groups) = (device.program("basic"), device.program("groups"));
    let (queue, beside) = (device.queue(), device.queue());
    let full = FullGrid::new(&groups, PLAIN, usual_group(device), 0);
    let (sum, other_sum) = (
        device.alloc::<u32>(Kind::Device, 1),
        device.alloc::<u32>(Kind::Device, 1),
    );
    slow_sum(&basic, &other_sum, &other_sum).on(&beside).ok();
    // Each sum reads what the one before stored, so any two that overlap lose an addition.
    slow_sum(&basic, &sum, &sum).on(&queue).ok();
    slow_sum(&basic, &sum, &sum).cooperative().on(&queue).ok();
    slow_sum(&basic, &sum, &sum).on(&queue).ok();
    full.launch.on(&queue).ok();
    slow_sum(&basic, &other_sum, &other_sum).on(&beside).ok();
    queue.sync();
    beside.sync();
    full.assert_all_met();
    assert_that!(sum.read(), eq(&[3 * slow_total()]));
    assert_that!(other_sum.read(), eq(&[2 * slow_total()]));
}
