//! C++ objects that live across barriers.

use googletest::prelude::*;
use offload::LaunchConfig;

use crate::support::{Loaded, source};

fn check(options: &[&str]) -> Loaded {
    let image = Loaded::new(&source("objects.cpp"), options);
    let got = image.run("in_scope", LaunchConfig::new(1, 3), 6, &[]);
    expect_that!(got, ok(eq(&[10, 11, 12, 4, 2, 0])));
    image
}

#[gtest]
fn constructors_and_destructors_with_barriers_are_split() {
    expect_that!(check(&[]).verdict("in_scope"), starts_with("split"));
}

#[gtest]
fn exceptions_stay_off_whatever_the_options() {
    check(&["-fexceptions"]);
}
