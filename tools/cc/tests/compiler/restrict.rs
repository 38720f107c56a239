//! `restrict` promises nothing of other work-items' accesses.

use googletest::prelude::*;
use offload::LaunchConfig;

use crate::support::Loaded;

#[gtest]
fn a_barrier_behind_a_function_pointer_orders_restricted_accesses() {
    for image in Loaded::in_each_mode("restrict.c") {
        for kernel in ["called_through_pointer", "calls_through_pointer"] {
            let config = LaunchConfig::new(1, 3).with_dynamic_shared(4);
            let got = image.run(kernel, config, 3, &[]);
            expect_that!(got, ok(eq(&[12; 3])), "{kernel}");
        }
    }
}
