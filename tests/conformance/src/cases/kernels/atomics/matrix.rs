//! The combinations of type, form, layout and operands that each case goes through.

use super::super::team::Team;
use super::number::{Number, Operation};
use super::trial::{Plan, Scope, Trial};
use crate::prelude::*;

/// The number of cells and their distance in elements: one address, adjacent ones, and ones that
/// are each in another cache line.
const LAYOUTS: [(u32, u32); 3] = [(1, 1), (32, 1), (32, 33)];

/// The trials of one case, apart from their types, layouts and operands.
pub struct Matrix<'case> {
    pub operations: &'case [Operation],
    pub scopes: &'case [Scope],
    pub kind: Kind,
    pub in_shared: bool,
}

impl Matrix<'_> {
    pub fn check(&self, team: &Team) {
        self.check_type::<i32>(team);
        self.check_type::<u32>(team);
        self.check_type::<i64>(team);
        self.check_type::<u64>(team);
        self.check_type::<f32>(team);
        self.check_type::<f64>(team);
    }

    fn check_type<T: Number>(&self, team: &Team) {
        for &what in self.operations {
            // The other operations may be loops in which all but one contender must try again,
            // which takes quadratic time.
            let (group_size, layouts) = match matches!(what, Operation::Min | Operation::Max) {
                true => (scaled(1023, 65), &LAYOUTS[..]),
                false => (scaled(65, 11), &LAYOUTS[..1]),
            };
            let has_unsafe_form = T::IS_FLOAT && what.commutes() && self.kind == Kind::Device;
            for is_unsafe in 0..=u32::from(has_unsafe_form) {
                for &scope in self.scopes {
                    for &(width, pitch) in layouts {
                        let plan = Plan {
                            what,
                            is_unsafe,
                            scope,
                            width,
                            pitch,
                            in_shared: self.in_shared.into(),
                        };
                        for uniform in [true, false] {
                            Trial {
                                plan,
                                kind: self.kind,
                                group_size,
                                uniform,
                            }
                            .check::<T>(team);
                        }
                    }
                }
            }
        }
    }
}
