//! The getters of `<offload/cooperative.h>`, for every work-item and in every way to call them.

use super::support::{Way, assert_same, group_fits, volume};
use super::team::Team;
use crate::prelude::*;

const MULTI: &[Need] = &[Need::Execution, Need::MultiDevice];

pub const CASES: &[Case] = &[
    Case::per_platform("getters.ordinary", &[Need::Execution], |device| {
        one_device(device, Style::Ordinary)
    }),
    Case::per_platform(
        "getters.cooperative",
        &[Need::Execution, Need::Cooperative],
        |device| one_device(device, Style::Cooperative),
    ),
    Case::per_platform("getters.multi_grid_of_one", MULTI, multi_grid_of_one),
    Case::per_platform("getters.multi_grid", MULTI, multi_grid),
    Case::per_platform("getters.unequal_grids", MULTI, unequal_grids),
];

const KERNEL: &str = "report_groups";

/// Words in `struct report`.
const REPORT_WORDS: usize = 11;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Style {
    Ordinary,
    Cooperative,
    MultiDevice(u32),
}

#[derive(Clone, Copy, Debug)]
struct Shape {
    groups: [u32; 3],
    group: [u32; 3],
}

impl Shape {
    fn items(self) -> u32 {
        volume(self.groups) * volume(self.group)
    }

    fn fits(self, kernel: Kernel, style: Style) -> bool {
        group_fits(kernel, self.group)
            && (style == Style::Ordinary
                || volume(self.groups) <= kernel.max_cooperative_groups(self.group, 0))
    }
}

fn shapes(device: Device) -> Vec<Shape> {
    let ([x, y, z], lanes, units) = (
        device.max_group_dims(),
        device.lanes(),
        device.compute_units(),
    );
    let groups = [
        [1, 1, 1],
        [x, 1, 1],
        [1, y, 1],
        [1, 1, z],
        [16, 8, 8],
        [32, 32, 1],
        [64, 8, 2],
        [16, 16, 3],
        [lanes - 1, 3, 3],
        [lanes + 1, 3, 3],
    ];
    let grids = [
        [1, 1, 1],
        [3, 3, 3],
        [units, 1, 1],
        [1, units.div_ceil(2), 2],
        [1, 1, units + 1],
    ];
    let groups = groups.into_iter().filter(|&group| volume(group) > 0);
    groups
        .flat_map(|group| grids.map(|groups| Shape { groups, group }))
        .collect()
}

/// What the work-items of grid `rank` must report, in a launch of these grids.
fn expected_reports(grids: &[Shape], rank: usize, style: Style) -> Vec<u32> {
    let count = |grids: &[Shape]| grids.iter().map(|grid| grid.items()).sum::<u32>();
    let (before, total) = (count(&grids[..rank]), count(grids));
    let (block, grid) = (volume(grids[rank].group), grids[rank].items());
    let is_cooperative = u32::from(style != Style::Ordinary);
    let is_multi = u32::from(matches!(style, Style::MultiDevice(_)));
    let (num_grids, rank) = (grids.len() as u32, rank as u32);
    let report = |item| -> [u32; REPORT_WORDS] {
        [
            block,
            item % block,
            1,
            grid,
            item,
            is_cooperative,
            total,
            before + item,
            is_multi,
            num_grids,
            rank,
        ]
    };
    (0..grid).map(report).collect::<Vec<_>>().into_flattened()
}

/// Launches one grid on each member, in each way, and compares every report.
fn check(team: &Team, grids: &[Shape], style: Style) {
    let expected: Vec<_> = (0..grids.len())
        .map(|rank| expected_reports(grids, rank, style))
        .collect();
    let members = team.members.iter().zip(&expected);
    let reports: Vec<_> = members
        .map(|(member, words)| member.device.alloc::<u32>(Kind::Device, words.len()))
        .collect();
    for way in Way::ALL {
        let mut launches = team.grids(KERNEL, |rank, kernel| {
            team.members[rank].queue.fill(&reports[rank], u32::MAX).ok();
            kernel.launch(
                grids[rank].groups,
                grids[rank].group,
                args![way, reports[rank].ptr()],
            )
        });
        let queue = &team.members[0].queue;
        match style {
            Style::Ordinary => launches[0].on(queue).ok(),
            Style::Cooperative => launches.remove(0).cooperative().on(queue).ok(),
            Style::MultiDevice(flags) => team.launch(&launches, flags).ok(),
        }
        team.sync();
        for (rank, (reports, expected)) in reports.iter().zip(&expected).enumerate() {
            let what = format_args!(
                "the {REPORT_WORDS}-word reports by {way:?} from grid {rank} of {grids:?} on {team}"
            );
            assert_same(&reports.read(), expected, what);
        }
    }
}

/// Checks equal grids of each of the leader's shapes that fits every member.
fn check_all_shapes(team: &Team, style: Style) {
    let kernels = team.kernels(KERNEL);
    let most_items = scaled(u32::MAX, 2048 / team.size() as u32);
    for shape in shapes(team.leader()) {
        if shape.items() <= most_items && kernels.iter().all(|&kernel| shape.fits(kernel, style)) {
            check(team, &vec![shape; team.size()], style);
        }
    }
}

fn one_device(device: Device, style: Style) {
    check_all_shapes(&Team::new(&[device], "groups"), style);
}

fn multi_grid_of_one(device: Device) {
    let shape = Shape {
        groups: [2, 1, 1],
        group: [1, 1, 1],
    };
    check(
        &Team::new(&[device], "groups"),
        &[shape],
        Style::MultiDevice(0),
    );
}

fn multi_grid(device: Device) {
    Team::each(device, "groups", |team| {
        check_all_shapes(team, Style::MultiDevice(0))
    });
}

fn unequal_grids(device: Device) {
    Team::each(device, "groups", |team| {
        let full = |(rank, kernel): (u32, Kernel)| {
            let group = [7 + rank, 2, 1 + rank % 2];
            let groups = [kernel.max_cooperative_groups(group, 0) - rank, 1, 1];
            Shape { groups, group }
        };
        let grids: Vec<_> = (0..).zip(team.kernels(KERNEL)).map(full).collect();
        check(
            team,
            &grids,
            Style::MultiDevice(OLX_MULTI_DEVICE_UNEQUAL_GRIDS),
        );
    });
}
