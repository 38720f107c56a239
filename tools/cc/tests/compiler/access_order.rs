//! Splitting keeps the order of memory accesses that a GPU keeps.

use std::sync::LazyLock;

use googletest::prelude::*;

use crate::support::{Loaded, one_group};

static IMAGES: LazyLock<[Loaded; 3]> = LazyLock::new(|| Loaded::in_each_mode("access_order.c"));

#[gtest]
fn a_work_item_reads_what_it_stored_among_strided_accesses() {
    for kernel in ["between_stores", "between_loads", "in_private_pair"] {
        expect_that!(IMAGES[0].verdict(kernel), starts_with("split"));
        for image in &*IMAGES {
            let got = image.run(kernel, one_group(), 192, &[&0_u32]).unwrap();
            expect_that!(got[..64].to_vec(), eq(&Vec::from_iter(0..64)), "{kernel}");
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
