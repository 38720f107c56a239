//! The resident group count, against examples worked out from the hardware's figures.

use googletest::prelude::*;
use offload_amdgpu_plugin::code_object::{Processor, Resources};
use offload_amdgpu_plugin::occupancy::Machine;

fn machine(processor: &str, units: u32) -> Machine {
    Machine {
        shape: Processor::named(processor).and_then(|it| it.shape),
        units,
    }
}

/// Waves of 32 are compiled for pairs of units, as by default.
fn kernel(lanes: u32, vector_registers: u32, scalar_registers: u32) -> Resources {
    Resources {
        lanes,
        vector_registers,
        scalar_registers,
        shared_size: 0,
        paired_units: lanes == 32,
    }
}

#[gtest]
fn worked_examples() {
    for (processor, units, kernel, group_size, shared, groups) in [
        ("gfx908", 120, kernel(64, 37, 40), 128, 0, 1440),
        ("gfx90a", 104, kernel(64, 84, 40), 256, 0, 520),
        // HIP gives 9728, 1280 and 280 for the next three.
        ("gfx942", 304, kernel(64, 32, 92), 64, 0, 8512),
        ("gfx950", 256, kernel(64, 48, 40), 256, 32768, 1024),
        ("gfx1030", 80, kernel(32, 72, 100), 256, 0, 240),
        ("gfx1100", 96, kernel(32, 100, 100), 256, 16384, 192),
        ("gfx1102", 32, kernel(32, 100, 100), 256, 0, 64),
        ("gfx1201", 64, kernel(64, 100, 100), 128, 0, 448),
    ] {
        let count = machine(processor, units).resident_groups(&kernel, group_size, shared);
        expect_that!(count, eq(groups), "{processor}");
    }
}

#[gtest]
fn edges() {
    let (small, gfx942) = (kernel(64, 8, 16), machine("gfx942", 304));
    expect_that!(
        machine("gfx9999", 10).resident_groups(&small, 64, 0),
        eq(10)
    );
    expect_that!(
        machine("gfx9999", 10).resident_groups(&kernel(32, 8, 16), 64, 0),
        eq(5)
    );
    expect_that!(
        machine("gfx942", 4000).resident_groups(&small, 1, 0),
        eq(65535)
    );
    expect_that!(gfx942.resident_groups(&small, 64, 65536), eq(304));
    expect_that!(gfx942.resident_groups(&small, 64, usize::MAX), eq(0));
    expect_that!(gfx942.resident_groups(&kernel(64, 256, 16), 1024, 0), eq(0));
    expect_that!(
        gfx942.resident_groups(&kernel(64, u32::MAX, u32::MAX), u32::MAX, 0),
        eq(0)
    );
}

#[gtest]
fn the_best_group_size_fills_every_slot() {
    let gfx942 = machine("gfx942", 304);
    expect_that!(
        gfx942.best_group_size(&kernel(64, 8, 16), 1024, 0),
        eq(1024)
    );
    // 20 waves fit on a unit: two groups of 10, where groups of 16 would leave 4 slots empty.
    expect_that!(
        gfx942.best_group_size(&kernel(64, 96, 16), 1024, 0),
        eq(640)
    );
    expect_that!(gfx942.best_group_size(&kernel(64, 8, 16), 20, 0), eq(20));
}
