//! The block, grid and multi-grid barriers: nobody passes early, and writes are visible after.

use std::fmt::Display;

use super::support::{Way, assert_same, group_fits, largest_group, usual_group, volume};
use super::team::Team;
use crate::prelude::*;

const COOPERATIVE: &[Need] = &[Need::Execution, Need::Cooperative];
const MULTI: &[Need] = &[Need::Execution, Need::MultiDevice];

pub const CASES: &[Case] = &[
    Case::per_platform(
        "barrier.block_passes_values",
        &[Need::Execution],
        block_passes_values,
    ),
    Case::per_platform(
        "barrier.grid_of_one_group",
        &[Need::Execution],
        grid_of_one_group,
    ),
    Case::per_platform("barrier.grid_tickets", COOPERATIVE, grid_tickets),
    Case::per_platform(
        "barrier.grid_passes_values",
        COOPERATIVE,
        grid_passes_values,
    ),
    Case::per_platform("barrier.multi_grid_tickets", MULTI, multi_grid_tickets),
    Case::per_platform("barrier.multi_grid_cells", MULTI, multi_grid_cells),
    Case::per_platform(
        "barrier.multi_grid_passes_values",
        MULTI,
        multi_grid_passes_values,
    ),
];

/// `enum level` of `groups.cpp`.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
enum Level {
    Block,
    Grid,
    MultiGrid,
}

/// Each way to call a barrier, with the number of rounds to run it for.
const RUNS: [(Way, u32); 4] = [
    (Way::CFunction, 16),
    (Way::Member, 2),
    (Way::BaseMember, 5),
    (Way::FreeFunction, 8),
];

/// Grids, as groups and the shape of one, that are resident together: a tiny one, one with every
/// axis in use, and one that fills the device.
fn resident_shapes(kernel: Kernel) -> Vec<([u32; 3], [u32; 3])> {
    let most = |group: [u32; 3]| kernel.max_cooperative_groups(group, 0);
    let wide = largest_group(kernel).min(scaled(256, 128)).axes();
    let full = most(wide).min(scaled(u32::MAX, 6)).axes();
    let mut shapes = vec![([2, 1, 1], [1, 1, 1]), ([2, 3, 2], [5, 3, 3]), (full, wide)];
    shapes.retain(|&(groups, group)| group_fits(kernel, group) && volume(groups) <= most(group));
    shapes
}

/// The memory of one grid of `draw_tickets`.
struct Tickets {
    groups: [u32; 3],
    rounds: u32,
    counters: Buffer<u32>,
    drawn: Buffer<u32>,
}

impl Tickets {
    const KERNEL: &str = "draw_tickets";

    fn new(device: Device, groups: [u32; 3], rounds: u32) -> Self {
        let [counters, drawn] = [1 + rounds, rounds * volume(groups)]
            .map(|words| device.alloc(Kind::Device, words as usize));
        Self {
            groups,
            rounds,
            counters,
            drawn,
        }
    }

    fn launch(&self, kernel: Kernel, group: [u32; 3], level: Level, way: Way) -> Launch {
        let arguments = args![
            level,
            way,
            self.rounds,
            self.counters.ptr(),
            self.drawn.ptr()
        ];
        kernel.launch(self.groups, group, arguments).cooperative()
    }

    #[track_caller]
    fn assert_in_turn(&self, what: impl Display) {
        let groups = volume(self.groups);
        for (round, tickets) in (0..).zip(self.drawn.read().chunks_mut(groups as usize)) {
            let expected: Vec<_> = (round * groups..(round + 1) * groups).collect();
            let what = format!("round {round} of {:?} groups, {what}", self.groups);
            assert_that!(
                tickets.last(),
                eq(expected.last()),
                "the last group's ticket in {what}"
            );
            tickets.sort_unstable();
            assert_same(
                tickets,
                &expected,
                format_args!("the sorted tickets of {what}"),
            );
        }
    }
}

fn grid_tickets(device: Device) {
    let program = device.program("groups");
    let kernel = program.kernel(Tickets::KERNEL);
    // Outside a multi-device launch, the multi-grid barrier is the grid's.
    let runs = RUNS
        .map(|run| (Level::Grid, run))
        .into_iter()
        .chain([(Level::MultiGrid, RUNS[2])]);
    for (level, (way, rounds)) in runs {
        for (groups, group) in resident_shapes(kernel) {
            let tickets = Tickets::new(device, groups, rounds);
            tickets.launch(kernel, group, level, way).blocking().ok();
            tickets.assert_in_turn(format_args!("{level:?} barrier by {way:?}"));
        }
    }
}

fn multi_grid_tickets(device: Device) {
    Team::each(device, "groups", |team| {
        let shapes: Vec<_> = team
            .kernels(Tickets::KERNEL)
            .into_iter()
            .map(resident_shapes)
            .collect();
        for (turn, (way, rounds)) in RUNS.into_iter().enumerate() {
            let shape = |rank: usize| shapes[rank][(turn + rank) % shapes[rank].len()];
            let ranked = team.members.iter().enumerate();
            let tickets: Vec<_> = ranked
                .map(|(rank, member)| Tickets::new(member.device, shape(rank).0, rounds))
                .collect();
            let grids = team.grids(Tickets::KERNEL, |rank, kernel| {
                tickets[rank].launch(kernel, shape(rank).1, Level::MultiGrid, way)
            });
            team.launch(&grids, OLX_MULTI_DEVICE_UNEQUAL_GRIDS).ok();
            team.sync();
            for (rank, tickets) in tickets.iter().enumerate() {
                tickets.assert_in_turn(format_args!("grid {rank} on {team}, by {way:?}"));
            }
        }
    });
}

/// The cells of one launch of `add_and_double`.
pub struct Cells {
    cells: Buffer<u32>,
    rounds: u32,
}

impl Cells {
    pub const KERNEL: &str = "add_and_double";

    pub fn new(team: &Team, rounds: u32) -> Self {
        Self {
            cells: team.share(&Self::after(0, team.size())),
            rounds,
        }
    }

    fn after(rounds: u32, grids: usize) -> Vec<u32> {
        let cell = |start| {
            (0..rounds).fold(
                start,
                |cell, round| if round % 2 == 0 { cell + 2 } else { cell * 2 },
            )
        };
        (1..=grids as u32).map(cell).collect()
    }

    pub fn launch(&self, kernel: Kernel, groups: u32, size: u32, way: Way) -> Launch {
        kernel.launch(groups, size, args![way, self.rounds, self.cells.ptr()])
    }

    #[track_caller]
    pub fn assert_in_turn(&self, what: impl Display) {
        let expected = Self::after(self.rounds, self.cells.len());
        assert_that!(
            self.cells.read(),
            eq(&expected),
            "after {} rounds, {what}",
            self.rounds
        );
    }
}

fn multi_grid_cells(device: Device) {
    Team::each(device, "groups", |team| {
        for (way, rounds) in RUNS {
            // With one work-item, a grid has fewer of them than there may be grids to wait for.
            for (groups, size) in [(1, 1), (2, usual_group(device))] {
                let cells = Cells::new(team, rounds);
                let grids = team.grids(Cells::KERNEL, |_, kernel| {
                    cells.launch(kernel, groups, size, way)
                });
                team.launch(&grids, 0).ok();
                team.sync();
                cells.assert_in_turn(format_args!(
                    "{groups} groups of {size} on {team}, by {way:?}"
                ));
            }
        }
    });
}

const PASS_VALUES: &str = "pass_values";

/// Runs `pass_values` in each way for `rings` groups that each have `count` work-items. `run`
/// launches it with the arguments that its parameter makes, and waits.
#[track_caller]
fn check_passing(
    owner: (Device, Kind),
    level: Level,
    rings: u32,
    count: u32,
    run: impl Fn(&dyn Fn() -> Arguments),
) {
    let start: Vec<u32> = (0..rings * 2 * count).map(|cell| cell * 32).collect();
    for (way, rounds) in RUNS {
        let cells = owner.0.upload(owner.1, &start);
        run(&|| args![level, way, rounds, cells.ptr()]);
        let (cells, count) = (cells.read(), count as usize);
        for (cells, start) in cells.chunks(2 * count).zip(start.chunks(2 * count)) {
            let mut expected: Vec<_> = start[..count].iter().map(|value| value + rounds).collect();
            expected.rotate_left(rounds as usize * (count / 2 + 1) % count);
            let last_row = &cells[rounds as usize % 2 * count..][..count];
            assert_same(
                last_row,
                &expected,
                format_args!("{count} cells after {rounds} {level:?} barriers by {way:?}"),
            );
        }
    }
}

fn block_passes_values(device: Device) {
    let program = device.program("groups");
    let kernel = program.kernel(PASS_VALUES);
    let groups = [
        [1, 1, 1],
        [device.lanes() + 1, 3, 1],
        largest_group(kernel).axes(),
    ];
    for group in groups
        .into_iter()
        .filter(|&group| group_fits(kernel, group))
    {
        check_passing(
            (device, Kind::Device),
            Level::Block,
            3,
            volume(group),
            |arguments| {
                kernel.launch(3, group, arguments()).blocking().ok();
            },
        );
    }
}

/// One group is always resident, so its grid barrier needs no cooperative launch.
fn grid_of_one_group(device: Device) {
    let program = device.program("groups");
    let kernel = program.kernel(PASS_VALUES);
    let size = largest_group(kernel).min(200);
    check_passing((device, Kind::Device), Level::Grid, 1, size, |arguments| {
        kernel.launch(1, size, arguments()).blocking().ok();
    });
}

fn grid_passes_values(device: Device) {
    let program = device.program("groups");
    let kernel = program.kernel(PASS_VALUES);
    for (groups, group) in resident_shapes(kernel) {
        check_passing(
            (device, Kind::Device),
            Level::Grid,
            1,
            volume(groups) * volume(group),
            |arguments| {
                kernel
                    .launch(groups, group, arguments())
                    .cooperative()
                    .blocking()
                    .ok();
            },
        );
    }
}

fn multi_grid_passes_values(device: Device) {
    Team::each(device, "groups", |team| {
        let full = |kernel| {
            *resident_shapes(kernel)
                .last()
                .expect("some grid is resident")
        };
        let shapes: Vec<_> = team.kernels(PASS_VALUES).into_iter().map(full).collect();
        let count = shapes
            .iter()
            .map(|&(groups, group)| volume(groups) * volume(group))
            .sum();
        check_passing(
            (device, Kind::Pinned),
            Level::MultiGrid,
            1,
            count,
            |arguments| {
                let grids = team.grids(PASS_VALUES, |rank, kernel| {
                    kernel.launch(shapes[rank].0, shapes[rank].1, arguments())
                });
                team.launch(&grids, OLX_MULTI_DEVICE_UNEQUAL_GRIDS).ok();
                team.sync();
            },
        );
    });
}
