//! The shapes of one kernel that are certain to pass every check.
//!
//! Nearly all launches lie inside, and are accepted after a few comparisons. The envelope never
//! refuses: a launch outside it goes through the full checks, which decide.

use crate::plugin::NativeKernel;
use crate::{DeviceInfo, LaunchConfig};

/// With these two, a grid's work-items always fit 64 bits.
const MOST_GROUPS: [u32; 3] = [1 << 22, 1 << 15, 1 << 15];
const MOST_GROUP_ITEMS: u32 = 1 << 11;

/// The default one is empty.
#[derive(Clone, Default)]
pub(crate) struct Envelope {
    groups: [Range; 3],
    group_size: [Range; 3],
    group_items: u64,
    dynamic_shared: u64,
}

/// A range that one comparison tests.
#[derive(Clone, Copy, Default)]
struct Range {
    first: u32,
    length: u32,
}

impl Range {
    fn up_to(last: u32) -> Self {
        let (first, length) = (1, last);
        Self { first, length }
    }

    /// What is left of it if only `value` is allowed.
    fn only(self, value: u32) -> Self {
        let (first, length) = (value, self.contains(value).into());
        Self { first, length }
    }

    #[inline(always)]
    fn contains(self, value: u32) -> bool {
        value.wrapping_sub(self.first) < self.length
    }
}

impl Envelope {
    pub(crate) fn new(device: &DeviceInfo, kernel: &NativeKernel) -> Self {
        let shared = device.shared_memory_size.unwrap_or(u32::MAX.into());
        let Some(dynamic_shared) = shared.checked_sub(kernel.static_shared_size as u64) else {
            return Self::default();
        };
        let items = MOST_GROUP_ITEMS.min(device.max_group_size.min(kernel.max_group_size));
        let widest = device.max_group_dims.map(|most| most.min(items));
        let groups = std::array::from_fn(|axis| {
            let most = device.max_group_count[axis].min(MOST_GROUPS[axis]);
            let fitting = device.max_grid_dims[axis] / u64::from(widest[axis].max(1));
            Range::up_to(fitting.min(most.into()) as u32)
        });
        let group_size = std::array::from_fn(|axis| {
            let any = Range::up_to(widest[axis]);
            let required = kernel.required_group_dims;
            required.map_or(any, |required| any.only(required[axis]))
        });
        Self {
            groups,
            group_size,
            group_items: items.into(),
            dynamic_shared,
        }
    }

    #[inline(always)]
    pub(super) fn contains(&self, config: &LaunchConfig) -> bool {
        let (groups, size) = (config.groups, config.group_size);
        let within = |[x, y, z]: &[Range; 3], sizes: crate::Dim3| {
            x.contains(sizes.x) && y.contains(sizes.y) && z.contains(sizes.z)
        };
        !config.cooperative
            && within(&self.groups, groups)
            && within(&self.group_size, size)
            && u64::from(size.x) * u64::from(size.y) * u64::from(size.z) <= self.group_items
            && config.dynamic_shared as u64 <= self.dynamic_shared
    }
}
