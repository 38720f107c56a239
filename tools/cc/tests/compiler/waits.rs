//! Kernels that wait for their own group run on fibers; others with atomics are split.

use std::sync::LazyLock;

use googletest::prelude::*;
use offload::LaunchConfig;

use crate::support::{Loaded, one_group};

static IMAGES: LazyLock<[Loaded; 3]> = LazyLock::new(|| Loaded::in_each_mode("waits.c"));

#[gtest]
fn work_items_can_wait_for_each_other_across_a_cooperative_grid() {
    for kernel in ["spin_volatile", "spin_paused", "spin_suspended"] {
        expect_that!(
            IMAGES[0].verdict(kernel),
            contains_substring("may wait for its own group")
        );
        for image in &*IMAGES {
            let config = LaunchConfig::new(5, 64).cooperative();
            expect_that!(image.run(kernel, config, 1, &[]), ok(eq(&[320])));
        }
    }
}

#[gtest]
fn groups_of_an_ordinary_launch_can_wait_for_each_other_if_all_fit() {
    expect_that!(IMAGES[0].verdict("relay"), starts_with("split"));
    for (image, groups) in IMAGES.iter().flat_map(|image| [(image, 2), (image, 32)]) {
        let run = |kernel| image.run(kernel, LaunchConfig::new(groups, 64), 1, &[]);
        for kernel in ["spin_volatile", "spin_paused", "spin_suspended"] {
            expect_that!(run(kernel), ok(eq(&[64 * groups])), "{kernel}");
        }
        expect_that!(run("relay"), ok(eq(&[groups])));
        let culprit = format!("in group ({}, 0, 0)", groups - 1);
        expect_that!(
            run("wait_in_vain"),
            err(displays_as(contains_substring(culprit)))
        );
    }
}

#[gtest]
fn loops_on_atomics_that_do_not_wait_are_split() {
    expect_that!(IMAGES[0].verdict("retry_and_draw"), starts_with("split"));
    for image in &*IMAGES {
        let got = image.run("retry_and_draw", one_group(), 2, &[]);
        expect_that!(got, ok(eq(&[1064, 999_f32.to_bits()])));
    }
}

#[gtest]
fn a_wait_is_recognized_however_its_end_follows_from_what_it_reads() {
    for kernel in [
        "wait_by_branch",
        "wait_by_memory",
        "wait_before_barrier",
        "wait_by_pause",
        "semaphore",
        "versioned_lock",
    ] {
        let verdict = IMAGES[0].verdict(kernel);
        assert_that!(verdict, contains_substring("may wait"), "{kernel}");
        for image in &*IMAGES {
            let got = image.run(kernel, one_group(), 65, &[&5_u32]).unwrap();
            expect_that!(got[0], eq(64), "{kernel}");
        }
    }
    expect_that!(IMAGES[0].verdict("claim_each"), starts_with("split"));
    let got = IMAGES[0].run("claim_each", one_group(), 3, &[&2_u32]);
    expect_that!(got, ok(eq(&[2, 1, 1])));
}
