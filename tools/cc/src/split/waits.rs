//! Refuses kernels whose work-items need each other between two barriers.
//!
//! In a loop over the group, a work-item that waits for a later one would wait
//! for ever. On fibers it gives way.

use std::collections::HashSet;

use super::graph::{Graph, Segments, members};
use crate::host::intrinsics::Intrinsic;
use crate::host::may_poll;
use crate::llvm::{AtomicOp, Opcode, Value};

/// Fails with the reason if the kernel needs fibers.
pub fn refuse(graph: &Graph) -> Result<(), String> {
    let instructions = graph.kernel.instructions().into_iter();
    for called in instructions.filter_map(Intrinsic::called_by) {
        return Err(match called {
            Intrinsic::Yield => "it calls __gpu_thread_suspend, so it may wait for its own group",
            Intrinsic::ClassifyPointer => "it asks which memory a pointer is in",
            Intrinsic::Exit if graph.regions().len() > 1 => {
                "it has barriers, which do not wait for work-items that call __gpu_exit"
            }
            _ => continue,
        }
        .into());
    }
    if graph.loops().iter().any(|(_, body)| is_wait(graph, body)) {
        return Err(
            "it spins on an atomic or volatile value, so it may wait for its own group".into(),
        );
    }
    Ok(())
}

/// Whether the loop ends on something that it reads from another work-item.
fn is_wait(graph: &Graph, body: &Segments) -> bool {
    let segments = || members(body).map(|index| &graph.segments[index]);
    let values: HashSet<Value> = segments().flat_map(|segment| segment.values()).collect();
    if segments().any(|segment| segment.leaves_region()) {
        return false;
    }
    let mut pending: Vec<Value> = values
        .iter()
        .copied()
        .filter(|&v| observes(v, &values))
        .collect();
    let mut observed = HashSet::new();
    while let Some(value) = pending.pop() {
        if values.contains(&value) && observed.insert(value) {
            pending.extend(value.users());
        }
    }
    let mut exits = segments().filter(|segment| segment.successors.iter().any(|&to| !body[to]));
    exits.any(|exit| {
        exit.condition()
            .is_some_and(|condition| observed.contains(&condition))
    })
}

/// Whether repeating `value` in a loop can be in vain until memory changes. A
/// counter's increment and a retry with the value last seen make progress alone.
fn observes(value: Value, in_loop: &HashSet<Value>) -> bool {
    match value.opcode() {
        Some(Opcode::LLVMAtomicCmpXchg) => !in_loop.contains(&value.operand(1)),
        Some(Opcode::LLVMAtomicRMW) => {
            let counts = matches!(
                value.atomic_operation(),
                AtomicOp::LLVMAtomicRMWBinOpAdd | AtomicOp::LLVMAtomicRMWBinOpSub
            );
            !counts || value.operand(1).is_constant() && value.operand(1).is_blank()
        }
        _ => may_poll(value),
    }
}
