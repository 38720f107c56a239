//! What is split, what falls back to fibers, and barriers that a group cannot pass.

use std::sync::LazyLock;

use googletest::prelude::*;
use offload::LaunchConfig;

use crate::support::Loaded;

static IMAGES: LazyLock<[Loaded; 3]> = LazyLock::new(|| Loaded::in_each_mode("barriers.c"));

fn one_group() -> LaunchConfig {
    LaunchConfig::new(1, 64)
}

fn rotated_by(turns: u32) -> Vec<u32> {
    (0..64).map(|item| (item + turns) % 64).collect()
}

#[gtest]
fn a_kernel_that_cannot_be_split_runs_on_fibers_and_the_reason_is_given() {
    for (kernel, reason) in [
        ("in_recursion", "rotate_recursively is recursive"),
        ("through_pointer", "rotate may be called through a pointer"),
        ("through_library", "by_cell may be called through a pointer"),
        ("with_variable_array", "array of variable length"),
        ("with_huge_array", "200000 bytes of variables"),
    ] {
        let verdict = all![starts_with("runs on fibers: "), contains_substring(reason)];
        expect_that!(IMAGES[0].verdict(kernel), verdict);
        for image in &*IMAGES {
            expect_that!(
                image.run(kernel, one_group(), 64, &[&5_u32]),
                ok(eq(&rotated_by(5)))
            );
        }
    }
    expect_that!(
        IMAGES[1].verdict("in_loop"),
        contains_substring("fibers: --fibers")
    );
    expect_that!(
        IMAGES[2].verdict("in_loop"),
        contains_substring("fibers: it is not optimized")
    );
}

#[gtest]
fn a_loop_counter_is_kept_once_even_after_an_early_return() {
    for kernel in ["in_loop", "after_return"] {
        expect_that!(
            IMAGES[0].verdict(kernel),
            all![starts_with("split"), ends_with("kept once: 1)")]
        );
    }
    for image in &*IMAGES {
        for turns in [0_u32, 1, 70] {
            let expected = rotated_by(turns);
            expect_that!(
                image.run("in_loop", one_group(), 64, &[&turns]),
                ok(eq(&expected))
            );
            let got = image.run("after_return", one_group(), 64, &[&turns, &64_u32]);
            expect_that!(got, ok(eq(&expected)));
        }
    }
}

#[gtest]
fn a_barrier_that_only_part_of_a_group_reaches_is_reported() {
    let reported = || err(displays_as(contains_substring("only part of the group")));
    for kernel in ["skipped", "different", "one_turn_more"] {
        expect_that!(IMAGES[0].verdict(kernel), starts_with("split"));
        for image in &*IMAGES {
            for count in [1_u32, 63] {
                expect_that!(
                    image.run(kernel, one_group(), 64, &[&count]),
                    reported(),
                    "{kernel}"
                );
            }
            expect_that!(
                image.run(kernel, one_group(), 64, &[&64_u32]),
                ok(eq(&[1; 64]))
            );
        }
    }
    for image in &*IMAGES {
        let run = |turns: u32| image.run("after_return", one_group(), 64, &[&turns, &10_u32]);
        expect_that!(run(1), reported());
        expect_that!(run(0), ok(anything()));
    }
}

#[gtest]
fn a_value_that_its_reader_then_changes_is_not_kept_once() {
    for image in &*IMAGES {
        expect_that!(
            image.run("read_then_change", one_group(), 64, &[]).unwrap()[0],
            eq(5)
        );
    }
}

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
fn loops_on_atomics_that_do_not_wait_are_split() {
    expect_that!(IMAGES[0].verdict("retry_and_draw"), starts_with("split"));
    for image in &*IMAGES {
        let got = image.run("retry_and_draw", one_group(), 2, &[]);
        expect_that!(got, ok(eq(&[1064, 999_f32.to_bits()])));
    }
}

#[gtest]
fn a_local_table_can_hold_addresses_of_shared_memory() {
    expect_that!(IMAGES[0].verdict("double_buffered"), starts_with("split"));
    for image in &*IMAGES {
        expect_that!(
            image.run("double_buffered", one_group(), 64, &[&5_u32]),
            ok(eq(&rotated_by(5)))
        );
    }
}

#[gtest]
fn a_value_that_depends_on_the_path_taken_is_kept_for_each_work_item() {
    let expected: Vec<u32> = (0..64_u32)
        .map(|item| item.next_power_of_two() + item % 2 * 3)
        .collect();
    for image in &*IMAGES {
        expect_that!(
            image.run("chosen_by_path", one_group(), 64, &[&2_u32]),
            ok(eq(&expected))
        );
    }
}

#[gtest]
fn a_work_item_reads_what_it_stored_among_strided_accesses() {
    for kernel in ["between_stores", "between_loads", "in_private_pair"] {
        expect_that!(IMAGES[0].verdict(kernel), starts_with("split"));
        for image in &*IMAGES {
            let got = image.run(kernel, one_group(), 192, &[&0_u32]).unwrap();
            expect_that!(got[..64].to_vec(), eq(&rotated_by(0)), "{kernel}");
        }
    }
}

#[gtest]
fn a_barrier_orders_accesses_of_different_types() {
    for image in &*IMAGES {
        let got = image.run("as_another_type", one_group(), 64, &[&5_u32]);
        expect_that!(got, ok(eq(&[1 + 2_f32.to_bits(); 64])));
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

#[gtest]
fn a_kernel_can_have_a_name_that_the_added_code_uses() {
    for kernel in ["position", "Current", "run_group_0", "kernel_0"] {
        for image in &*IMAGES {
            let got = image.run(kernel, one_group(), 64, &[]);
            expect_that!(got, ok(eq(&rotated_by(1))), "{kernel}");
        }
    }
}

#[gtest]
fn a_stack_holds_the_arrays_of_helpers_and_no_overrun_is_silent() {
    for image in &*IMAGES {
        let got = image.run("with_huge_helper", one_group(), 64, &[]);
        expect_that!(got, ok(eq(&rotated_by(1))));
        let got = image.run("past_the_guard", one_group(), 64, &[&60_000_u32]);
        expect_that!(got, err(displays_as(contains_substring("overran"))));
    }
}
