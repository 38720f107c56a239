//! Each refusal has its code, and starts no grid.

use super::super::support::{assert_holds, largest_group};
use super::super::team::Team;
use crate::prelude::*;

pub const CASES: &[Case] = &[
    Case::per_platform(
        "multi_device.refuses_a_bad_list",
        &[Need::MultiDevice],
        a_bad_list,
    ),
    Case::per_platform(
        "multi_device.refuses_a_bad_entry",
        &[Need::MultiDevice],
        a_bad_entry,
    ),
    Case::per_platform("multi_device.needs_support", &[], needs_support),
];

const UNEQUAL: u32 = OLX_MULTI_DEVICE_UNEQUAL_GRIDS;

fn submit(entries: &[olx_launch_t], flags: u32) -> Status {
    ol!(olxLaunchCooperativeKernelMultiDevice(
        entries.as_ptr(),
        entries.len(),
        flags
    ))
}

fn a_bad_list(device: Device) {
    let (program, queue) = (device.program("basic"), device.queue());
    let launch = program.kernel("no_arguments").launch(1, 1, args![]);
    let entry = launch.entry(&queue);
    let invalid = || fails_with(OL_ERRC_INVALID_VALUE);
    assert_that!(
        ol!(olxLaunchCooperativeKernelMultiDevice(null(), 1, 0)),
        fails_with(OL_ERRC_INVALID_NULL_POINTER)
    );
    assert_that!(submit(&[entry][..0], 0), invalid(), "no entry");
    assert_that!(
        submit(&vec![entry; Device::all().len() + 1], 0),
        invalid(),
        "more entries than devices"
    );
    for flags in [8, 15, 1 << 31] {
        assert_that!(submit(&[entry], flags), invalid(), "flags {flags}");
    }
    assert_that!(
        submit(
            &[olx_launch_t {
                StructSize: 8,
                ..entry
            }],
            0
        ),
        fails_with(OL_ERRC_INVALID_SIZE)
    );
    for flags in 0..8 {
        assert_that!(submit(&[entry], flags), succeeds(), "flags {flags}");
    }

    /// The entry of a later version of the header.
    #[repr(C)]
    struct Longer(olx_launch_t, [u64; 2]);
    let longer = Longer(
        olx_launch_t {
            StructSize: size_of::<Longer>(),
            ..entry
        },
        [0; 2],
    );
    assert_that!(
        ol!(olxLaunchCooperativeKernelMultiDevice(
            (&raw const longer).cast(),
            1,
            0
        )),
        succeeds()
    );
    queue.sync();
}

/// The last entry is the bad one, so a launch that queued as it checked would start the others.
fn a_bad_entry(device: Device) {
    Team::each(device, "basic", |team| {
        let outputs: Vec<_> = team
            .members
            .iter()
            .map(|member| member.device.upload(Kind::Device, &[7u32; 4]))
            .collect();
        let grids = team.grids("iota", |rank, kernel| {
            kernel.launch(2, 2, args![outputs[rank].ptr()])
        });
        let good: Vec<_> = grids
            .iter()
            .zip(&team.members)
            .map(|(grid, member)| grid.entry(&member.queue))
            .collect();
        let refusal = |flags, spoil: &dyn Fn(&mut olx_launch_t)| {
            let mut entries = good.clone();
            spoil(&mut entries[team.size() - 1]);
            submit(&entries, flags)
        };
        let expect = |what: &str, code, flags, spoil: &dyn Fn(&mut olx_launch_t)| {
            assert_that!(refusal(flags, spoil), fails_with(code), "{what}, on {team}");
        };
        let last = &team.members[team.size() - 1];
        let (kernel, namesake) = (
            last.program.kernel("iota"),
            last.program.kernel("read_table"),
        );
        let second_queue = device.queue();

        expect("no queue", OL_ERRC_INVALID_NULL_HANDLE, 0, &|entry| {
            entry.Queue = null_mut()
        });
        expect("no kernel", OL_ERRC_INVALID_NULL_HANDLE, 0, &|entry| {
            entry.Kernel = null_mut()
        });
        expect("fewer groups", OL_ERRC_INVALID_VALUE, 0, &|entry| {
            entry.Size.NumGroups.x = 1
        });
        expect(
            "as many groups in another shape",
            OL_ERRC_INVALID_VALUE,
            0,
            &|entry| (entry.Size.NumGroups.x, entry.Size.NumGroups.z) = (1, 2),
        );
        expect("smaller groups", OL_ERRC_INVALID_VALUE, 0, &|entry| {
            entry.Size.GroupSize.x = 1
        });
        expect("more dynamic memory", OL_ERRC_INVALID_VALUE, 0, &|entry| {
            entry.Size.DynSharedMemory = 16
        });
        expect("a queue twice", OL_ERRC_INVALID_DEVICE, 0, &|entry| {
            *entry = good[0]
        });
        expect("a device twice", OL_ERRC_INVALID_DEVICE, 0, &|entry| {
            *entry = grids[0].entry(&second_queue)
        });
        expect(
            "another device's kernel",
            OL_ERRC_INVALID_DEVICE,
            0,
            &|entry| entry.Kernel = good[0].Kernel,
        );
        for flags in [0, UNEQUAL] {
            expect(
                "a kernel of another name",
                OL_ERRC_INVALID_DEVICE,
                flags,
                &|entry| entry.Kernel = namesake.handle,
            );
        }
        expect(
            "no argument values",
            OL_ERRC_INVALID_ARGUMENT,
            0,
            &|entry| entry.ArgPtrs = null_mut(),
        );
        expect("no groups", OL_ERRC_INVALID_VALUE, UNEQUAL, &|entry| {
            entry.Size.NumGroups.y = 0
        });
        expect(
            "too large a group",
            OL_ERRC_INVALID_VALUE,
            UNEQUAL,
            &|entry| entry.Size.GroupSize.x = largest_group(kernel) + 1,
        );
        expect(
            "too much shared memory",
            OL_ERRC_INVALID_ARGUMENT,
            UNEQUAL,
            &|entry| entry.Size.DynSharedMemory = last.device.shared_memory() + 1,
        );
        let count = kernel.max_cooperative_groups(2, 0);
        assert_that!(
            refusal(UNEQUAL, &|entry| entry.Size.NumGroups.x = count + 1),
            all!(fails(), mentions(count)),
            "one group too many"
        );

        team.sync();
        outputs
            .iter()
            .for_each(|out| assert_holds(out, |_| 7, "the output of refused launches"));
        submit(&good, 0).ok();
        team.sync();
        if device.has(Need::Execution) {
            outputs
                .iter()
                .for_each(|out| assert_holds(out, |index| index, "the output"));
        }
    });
}

fn needs_support(device: Device) {
    let (program, queue) = (device.program("basic"), device.queue());
    let launch = program.kernel("no_arguments").launch(1, 1, args![]);
    let status = submit(&[launch.entry(&queue)], 0);
    match device.has(Need::MultiDevice) {
        true => assert_that!(status, succeeds()),
        false => assert_that!(status, fails_with(OL_ERRC_UNSUPPORTED)),
    }
    queue.sync();
}
