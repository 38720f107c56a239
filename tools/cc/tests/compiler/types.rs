//! Types that need more than the usual alignment or instructions.

use googletest::prelude::*;
use offload::{LaunchConfig, RawBytes};

use crate::support::Loaded;

#[gtest]
fn a_work_items_copy_of_an_argument_has_its_types_alignment() {
    for image in Loaded::in_each_mode("types.c") {
        let value = RawBytes(&[1; 256]);
        let got = image.run("over_aligned", LaunchConfig::new(1, 8), 8, &[&value]);
        expect_that!(got, ok(eq(&[0x0101_0101; 8])));
    }
}
