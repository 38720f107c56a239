//! How many groups of a kernel are resident together.
//!
//! One group too many hangs a cooperative grid for ever, so every rounding goes down. HIP counts
//! more in three cases: it leaves out the trap handler's scalar registers, does not round shared
//! memory up to its granule, and takes too small a register granule on gfx10.3.

use crate::code_object::{Resources, UnitShape};

/// The barrier in ROCm's device libraries counts arrivals in 16 bits.
const MAX_GROUPS: u64 = 0xffff;
const SCALAR_GRANULE: u64 = 16;
const TRAP_HANDLER_REGISTERS: u64 = 16;

/// The compute units that a cooperative grid can use.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    /// `None` for an unknown processor, which gets one group for each unit.
    pub shape: Option<UnitShape>,
    /// The number of units.
    pub units: u32,
}

impl Machine {
    /// Groups of `group_size` work-items that are certain to be resident together.
    pub fn resident_groups(
        &self,
        kernel: &Resources,
        group_size: u32,
        dynamic_shared: usize,
    ) -> u32 {
        let pairing = if kernel.paired_units { 2 } else { 1 };
        let shared = u64::from(kernel.shared_size).saturating_add(dynamic_shared as u64);
        let per_unit = self.shape.map_or(1, |shape| {
            let waves = u64::from(shape.simds * pairing) * waves_per_simd(&shape, kernel);
            let by_waves = waves / u64::from(group_size.div_ceil(kernel.lanes).max(1));
            // A pair of units has twice the memory, but a group must fit in one half.
            let granules = u64::from(shape.shared_size / shape.shared_granule);
            let by_shared = granules.checked_div(shared.div_ceil(shape.shared_granule.into()));
            by_waves.min(by_shared.unwrap_or(u64::MAX))
        });
        (per_unit * u64::from(self.units / pairing)).min(MAX_GROUPS) as u32
    }

    /// The largest group size, in whole waves up to `limit`, that keeps most work-items resident.
    pub fn best_group_size(&self, kernel: &Resources, limit: u32, dynamic_shared: usize) -> u32 {
        let resident = |&size: &u32| size * self.resident_groups(kernel, size, dynamic_shared);
        let sizes = (kernel.lanes..=limit).step_by(kernel.lanes as usize);
        sizes.max_by_key(resident).unwrap_or(limit)
    }
}

fn waves_per_simd(shape: &UnitShape, kernel: &Resources) -> u64 {
    // A wave of twice the native size takes two of each register.
    let width = (kernel.lanes / shape.lanes).max(1);
    let vector = u64::from(kernel.vector_registers.max(1)) * u64::from(width);
    let by_vector =
        u64::from(shape.vector_registers) / vector.next_multiple_of(shape.vector_granule.into());
    let scalar = u64::from(kernel.scalar_registers).next_multiple_of(SCALAR_GRANULE);
    let by_scalar = (shape.scalar_registers).map_or(u64::MAX, |total| {
        u64::from(total) / (scalar + TRAP_HANDLER_REGISTERS)
    });
    by_vector.min(by_scalar).min(shape.wave_slots.into())
}
