//! One run of an atomic operation by many work-items, checked against a serial reference.

use super::super::support::{assert_same, largest_group};
use super::super::team::Team;
use super::number::{Number, Operation};
use crate::prelude::*;

const GROUPS: u32 = 3;

/// `olx_scope_t`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u32)]
pub enum Scope {
    Device,
    System,
}

/// `struct plan` of `atomics.cpp`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Plan {
    pub what: Operation,
    pub is_unsafe: u32,
    pub scope: Scope,
    pub width: u32,
    pub pitch: u32,
    pub in_shared: u32,
}

/// A plan, with the memory and work-items to run it on.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    pub plan: Plan,
    pub kind: Kind,
    pub group_size: u32,
    /// Whether the work-items of a cell all have the same operand. Only then are the returned
    /// values the same, once sorted, in every order of execution.
    pub uniform: bool,
}

/// What one work-item did: its operand, and the value that it got back.
type Step<T> = (T, T);

impl Trial {
    /// Runs three groups on each member at once, all on the same cells.
    pub fn check<T: Number>(self, team: &Team) {
        let Plan {
            width,
            pitch,
            in_shared,
            ..
        } = self.plan;
        let kernels = team.kernels(T::KERNEL);
        let size = kernels
            .iter()
            .map(|&kernel| largest_group(kernel))
            .fold(self.group_size, u32::min);
        let (items, extent) = (GROUPS * size, (width * pitch) as usize);
        let copies = if in_shared == 0 { 1 } else { GROUPS as usize };
        let cells = team
            .leader()
            .upload(self.kind, &vec![self.initial::<T>(); copies * extent]);
        let operands = |member: u32| -> Vec<T> {
            let index = |item| {
                if self.uniform {
                    item % width
                } else {
                    member * items + item
                }
            };
            (0..items).map(|item| self.operand(index(item))).collect()
        };
        let operands: Vec<_> = (0..team.size() as u32).map(operands).collect();
        let values = team.members.iter().zip(&operands);
        let values: Vec<_> = values
            .map(|(member, operands)| member.device.upload(Kind::Device, operands))
            .collect();

        for ((member, kernel), values) in team.members.iter().zip(kernels).zip(&values) {
            let is_leaders = member.device.platform() == team.leader().platform();
            let address = if is_leaders {
                cells.ptr()
            } else {
                cells.host_ptr()
            };
            let launch = kernel.launch(
                GROUPS,
                size,
                args![self.plan, self.initial::<T>(), address, values.ptr()],
            );
            launch
                .shared(in_shared as usize * extent * size_of::<T>())
                .on(&member.queue)
                .ok();
        }
        team.sync();

        let mut steps = vec![Vec::new(); cells.len()];
        for (operands, values) in operands.into_iter().zip(&values) {
            for (item, step) in (0..).zip(operands.into_iter().zip(values.read())) {
                let copy = (in_shared * item / size) as usize;
                steps[copy * extent + (item % width * pitch) as usize].push(step);
            }
        }
        for (cell, (steps, last)) in steps.iter().zip(cells.read()).enumerate() {
            if !steps.is_empty() || last != self.initial() {
                self.check_cell(
                    steps,
                    last,
                    &format!("cell {cell} of {} in {self:?}", T::KERNEL),
                );
            }
        }
    }

    fn initial<T: Number>(self) -> T {
        match self.plan.what {
            Operation::Max => T::nth(-900),
            Operation::Increment => T::whole(3),
            _ => T::nth(900),
        }
    }

    /// Scattered values, most of which beat the initial one; the first does so across the sign bit.
    fn operand<T: Number>(self, index: u32) -> T {
        let step = (index as i32 * 7919 + 500) % 2001 - 1000;
        match self.plan.what {
            Operation::Max => T::nth(-step),
            Operation::Increment => T::whole(2 + (index % 17) as u8),
            _ => T::nth(step),
        }
    }

    fn check_cell<T: Number>(self, steps: &[Step<T>], last: T, what: &str) {
        let initial = self.initial::<T>();
        let apply = |old, operand| self.plan.what.apply(old, operand, initial);
        let returned = || steps.iter().map(|step| step.1);

        let mut serial = initial;
        let serially_returned = sorted(steps.iter().map(|&(operand, _)| {
            let new = apply(serial, operand);
            std::mem::replace(&mut serial, new)
        }));
        if self.uniform || self.plan.what.commutes() || steps.is_empty() {
            assert_that!(last, eq(serial), "the final value of {what}");
        }
        if self.uniform {
            return assert_same(
                &sorted(returned()),
                &serially_returned,
                format_args!("the sorted returned bits of {what}"),
            );
        }

        // In any order, each change hands its value to exactly one later change, or is the last.
        let changes = steps
            .iter()
            .map(|&(operand, old)| (old, apply(old, operand)));
        let changes: Vec<_> = changes.filter(|(old, new)| old != new).collect();
        let held = sorted(changes.iter().map(|change| change.1).chain([initial]));
        let replaced = sorted(changes.iter().map(|change| change.0).chain([last]));
        assert_same(
            &replaced,
            &held,
            format_args!("the sorted replaced bits of {what}"),
        );
        let invented = returned().find(|old| held.binary_search(&old.bits()).is_err());
        assert_that!(
            invented,
            none(),
            "a returned value that was never in {what}"
        );
    }
}

fn sorted<T: Number>(values: impl Iterator<Item = T>) -> Vec<u64> {
    let mut bits: Vec<_> = values.map(T::bits).collect();
    bits.sort_unstable();
    bits
}
