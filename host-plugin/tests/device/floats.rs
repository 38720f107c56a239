//! Each kernel starts with the default floating-point state.

use crate::support::*;
use googletest::prelude::*;

unsafe extern "C" {
    safe fn fegetround() -> i32;
    safe fn fesetround(mode: i32) -> i32;
}

const UPWARD: i32 = if cfg!(target_arch = "x86_64") {
    0x800
} else {
    0x40_0000
};

#[test]
fn the_callers_mode_does_not_reach_long_doubles() {
    let out = Word::default();
    let rig = Rig::new("floats.c");
    fesetround(UPWARD);
    for _ in 0..100 {
        rig.run("rounds_to_nearest", single(), &[&out.address()])
            .unwrap();
        assert_that!(out.get(), eq(1));
    }
    assert_that!(fegetround(), eq(UPWARD));
}

#[test]
fn a_failed_kernel_leaves_nothing_to_the_next() {
    let out = Word::default();
    let rig = Rig::new("floats.c");
    for _ in 0..10 {
        // More than the x87 has registers.
        for _ in 0..9 {
            rig.launch("disturbs", single(), &[&0x40usize, &1f32]);
        }
        rig.launch("rounds_to_nearest", single(), &[&out.address()]);
        assert_that!(failure(rig.queue.sync()), contains_substring("faulted"));
        assert_that!((out.get(), fegetround()), eq((1, 0)));
    }
}
