//! What code that is not split needs in order to run on fibers.

use std::collections::HashSet;

use super::Kernel;
use crate::kernel::calls::{code_of, may_poll};
use crate::kernel::intrinsics::{Intrinsic, PREFIX};
use crate::llvm::{AttributeSite, Builder, Module, Type, Value};

fn polls(instruction: Value) -> bool {
    may_poll(instruction) && !instruction.users().is_empty()
}

/// Whether `kernel` may wait for another group. Its loops are not known, so any poll counts.
pub fn may_wait(program: &Module, kernel: Value) -> bool {
    let pauses = |one| {
        let called = Intrinsic::called_by(one);
        matches!(called, Some(Intrinsic::Pause | Intrinsic::Yield))
    };
    let functions = code_of(program, kernel).into_iter();
    let mut instructions = functions.flat_map(Value::instructions);
    instructions.any(|one| polls(one) || pauses(one))
}

/// Numbers the barriers, so that work-items at different ones are reported, and
/// lets a work-item that spins give way to the rest of its group.
pub fn prepare(program: &Module, kernels: &[Kernel]) {
    let mut on_fibers = HashSet::new();
    for kernel in kernels.iter().filter(|kernel| kernel.split.is_none()) {
        let function = program
            .function(&kernel.name)
            .expect("a kernel keeps its name");
        on_fibers.extend(code_of(program, function));
    }
    let poll = program.declare(&format!("{PREFIX}poll"), Type::void(), &[]);
    let mut site = 0;
    for function in program
        .functions()
        .into_iter()
        .filter(|f| on_fibers.contains(f))
    {
        for instruction in function.instructions() {
            if Intrinsic::called_by(instruction).is_some_and(|called| called.is_barrier()) {
                site += 1;
                instruction.set_operand(0, Type::int(32).constant(site));
            } else if polls(instruction) {
                Builder::before(instruction).call(poll, &[]);
            }
        }
        // What was inferred did not count on the calls just added, and the
        // queries read the running work-item from memory.
        if !function.is_declaration() || Intrinsic::of(function).is_some() {
            for stale in ["memory", "nosync", "nofree"] {
                function.remove_attribute(AttributeSite::Function, stale);
            }
        }
    }
}
