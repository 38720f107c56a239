//! A kernel that traps or faults gives an error, wakes its waiters and spares other devices.
//!
//! The failure may lose the device, so each case has only one, and releases nothing afterwards.

use std::mem::ManuallyDrop;
use std::thread;

use super::support::{assert_holds, usual_group};
use super::team::Team;
use crate::prelude::*;

const TRAPS: &[Need] = &[Need::Traps];
const COOPERATIVE: &[Need] = &[Need::Traps, Need::Cooperative];
const MULTI: &[Need] = &[Need::Traps, Need::MultiDevice];

pub const CASES: &[Case] = &[
    Case::per_platform("failure.trap_wakes_waiters", TRAPS, trap_wakes_waiters),
    Case::per_platform("failure.trap_without_a_queue", TRAPS, trap_without_a_queue),
    Case::per_platform("failure.fault", &[Need::Traps, Need::Gpu], fault),
    Case::per_platform(
        "failure.trap_in_a_cooperative_grid",
        COOPERATIVE,
        trap_in_a_cooperative_grid,
    ),
    Case::per_platform(
        "failure.grid_barrier_in_an_ordinary_launch",
        TRAPS,
        grid_barrier_in_an_ordinary_launch,
    ),
    Case::per_platform("failure.trap_in_the_first_grid", MULTI, |device| {
        trap_in_one_grid(device, |_| 0)
    }),
    Case::per_platform("failure.trap_in_the_last_grid", MULTI, |device| {
        trap_in_one_grid(device, |grids| grids - 1)
    }),
    Case::per_platform(
        "failure.stack_overrun",
        &[Need::Traps, Need::HostBackend],
        stack_overrun,
    ),
];

const BETWEEN_BARRIERS: &str = "trap_between_barriers";

/// Checks a failure's error, and that the host devices, which no failure loses, still run kernels.
#[track_caller]
fn assert_reported(device: Device, status: Status, kernel: &str) {
    assert_that!(status, fails());
    // A GPU's driver does not always tell which kernel failed.
    if device.has(Need::HostBackend) {
        assert_that!(status, mentions(kernel));
    } else {
        note(status.details().to_owned());
    }
    for host in Device::all()
        .into_iter()
        .filter(|device| device.has(Need::HostBackend))
    {
        let (program, out) = (host.program("basic"), host.alloc::<u32>(Kind::Device, 128));
        program
            .kernel("iota")
            .launch(2, 64, args![out.ptr()])
            .blocking()
            .ok();
        assert_holds(&out, |index| index, "the output after the failure");
    }
}

/// Runs a launch that fails, while threads wait for its queue, for an event behind it, and for a
/// queue of the CPU that waits for that event.
#[track_caller]
fn check_with_waiters(launch: &Launch, kernel: &str) {
    let device = launch.kernel.device;
    let (queue, follower) = (ManuallyDrop::new(device.queue()), Device::host().queue());
    let gate = queue.block();
    launch.on(&queue).ok();
    let event = ManuallyDrop::new(queue.event());
    follower.wait(&[&event]);
    let status = thread::scope(|scope| {
        scope.spawn(|| assert_that!(event.try_sync(), fails()));
        // Whether a failure spreads to the queues that waited for it is not promised.
        scope.spawn(|| follower.try_sync());
        gate.open();
        queue.try_sync()
    });
    assert_reported(device, status, kernel);
}

fn trap_wakes_waiters(device: Device) {
    let (program, size) = (
        ManuallyDrop::new(device.program("limits")),
        usual_group(device),
    );
    let rank = u64::from(2 * size + size / 2);
    check_with_waiters(
        &program.kernel("trap_at").launch(4, size, args![rank]),
        "trap_at",
    );
}

fn trap_without_a_queue(device: Device) {
    let program = ManuallyDrop::new(device.program("limits"));
    let trap_at = |rank: u64| {
        program
            .kernel("trap_at")
            .launch(2, 1, args![rank])
            .blocking()
    };
    assert_that!(trap_at(2), succeeds(), "no work-item has that rank");
    assert_reported(device, trap_at(1), "trap_at");
}

fn fault(device: Device) {
    let program = ManuallyDrop::new(device.program("limits"));
    let unmapped = 0x100usize;
    check_with_waiters(
        &program.kernel("store_at").launch(1, 1, args![unmapped]),
        "store_at",
    );
}

fn require_cooperative_traps(device: Device) {
    if device.backend() == OL_PLATFORM_BACKEND_AMDGPU {
        skip("ROCr aborts the process when a cooperative grid traps");
    }
}

/// The other groups are left waiting at a barrier.
fn trap_in_a_cooperative_grid(device: Device) {
    require_cooperative_traps(device);
    let (program, size) = (
        ManuallyDrop::new(device.program("limits")),
        usual_group(device),
    );
    let finished = ManuallyDrop::new(device.alloc::<u32>(Kind::Device, 1));
    let launch =
        program
            .kernel(BETWEEN_BARRIERS)
            .launch(2, size, args![u64::from(size), finished.ptr()]);
    check_with_waiters(&launch.cooperative(), BETWEEN_BARRIERS);
}

fn grid_barrier_in_an_ordinary_launch(device: Device) {
    let program = ManuallyDrop::new(device.program("limits"));
    let finished = ManuallyDrop::new(device.alloc::<u32>(Kind::Device, 1));
    let launch = program
        .kernel(BETWEEN_BARRIERS)
        .launch(2, 1, args![u64::MAX, finished.ptr()]);
    assert_reported(device, launch.blocking(), BETWEEN_BARRIERS);
}

/// The other grids are left waiting at a multi-grid barrier, and must get past it.
fn trap_in_one_grid(device: Device, choose: fn(usize) -> usize) {
    let teams = ManuallyDrop::new(Team::all(device, Need::MultiDevice, "limits"));
    let team = teams.last().expect("a case without a team is skipped");
    let culprit = choose(team.size());
    require_cooperative_traps(team.members[culprit].device);
    let finished = team
        .members
        .iter()
        .map(|member| member.device.alloc::<u32>(Kind::Device, 1));
    let finished = ManuallyDrop::new(finished.collect::<Vec<_>>());
    let item = 8 * culprit as u64 + 5;
    let grids = team.grids(BETWEEN_BARRIERS, |rank, kernel| {
        kernel.launch(2, 4, args![item, finished[rank].ptr()])
    });
    team.launch(&grids, 0).ok();

    // The others come first: nobody has to look at the failed queue for them to be let go.
    let failed = &team.members[culprit];
    for (rank, member) in team
        .members
        .iter()
        .enumerate()
        .filter(|&(rank, _)| rank != culprit)
    {
        let status = member.queue.try_sync();
        if member.device.has(Need::HostBackend)
            || member.device.platform() != failed.device.platform()
        {
            assert_that!(
                finished[rank].read(),
                eq(&[1]),
                "grid {rank} on {team}, after {status:?}"
            );
        }
    }
    assert_reported(failed.device, failed.queue.try_sync(), BETWEEN_BARRIERS);
}

fn stack_overrun(device: Device) {
    let (program, out) = (
        device.program("limits"),
        device.alloc::<u32>(Kind::Device, 1),
    );
    // With barriers, the work-items may have a stack each.
    for barriers in [0u32, 1] {
        let launch =
            program
                .kernel("use_stack")
                .launch(1, 64, args![u32::MAX, barriers, out.ptr()]);
        let status = launch.blocking();
        assert_that!(
            status.details().replace("use_stack", ""),
            contains_substring("stack"),
            "{status:?}"
        );
        assert_reported(device, status, "use_stack");
    }
}
