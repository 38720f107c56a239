//! Kernels that are compiled otherwise than the code that is added to them.

use googletest::prelude::*;
use offload::LaunchConfig;

use crate::support::{Loaded, MODES, source};

#[gtest]
fn ids_are_right_where_their_queries_cannot_be_inlined() {
    for mode in MODES {
        let image = Loaded::new(&source("processors.c"), &[mode, "--cpu", "x86-64"]);
        let got = image.run("older", LaunchConfig::new(1, 3), 3, &[]);
        expect_that!(got, ok(eq(&[3, 4, 5])), "{mode}");
    }
}
