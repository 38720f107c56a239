//! Types that need more than the usual alignment or instructions.

use googletest::prelude::*;
use offload::{LaunchConfig, RawBytes};

use crate::support::{Loaded, source};

#[gtest]
fn a_work_items_copy_of_an_argument_has_its_types_alignment() {
    for image in Loaded::in_each_mode("types.c") {
        let value = RawBytes(&[1; 256]);
        let got = image.run("over_aligned", LaunchConfig::new(1, 8), 8, &[&value]);
        expect_that!(got, ok(eq(&[0x0101_0101; 8])));
    }
}

#[gtest]
fn bfloat16_needs_no_instructions_of_its_own() {
    let image = Loaded::new(&source("types.c"), &["--cpu", "x86-64"]);
    let got = image.run(
        "to_bfloat",
        LaunchConfig::new(1, 1),
        2,
        &[&1001_f32, &1003_f64],
    );
    expect_that!(got, ok(eq(&[1000, 1004])));
}
