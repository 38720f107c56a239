//! Refuses kernels whose work-items need each other between two barriers.
//!
//! In a loop over the group, a work-item that waits for a later one would wait
//! for ever. On fibers it gives way.

use std::collections::HashSet;

use super::divergence::Divergence;
use super::graph::{Graph, Segments, members};
use crate::kernel::calls::may_poll;
use crate::kernel::intrinsics::{Intrinsic, PREFIX};
use crate::llvm::{AtomicOp, Opcode, Value};

/// Fails with the reason if the kernel needs fibers.
pub fn refuse(graph: &Graph) -> Result<(), String> {
    let instructions = graph.kernel.instructions().into_iter();
    for called in instructions.filter_map(Intrinsic::called_by) {
        return Err(match called {
            Intrinsic::Yield => "it calls __gpu_thread_suspend, so it may wait for its own group",
            Intrinsic::ClassifyPointer => "it asks which memory a pointer is in",
            _ => continue,
        }
        .into());
    }
    if loops_in_regions(graph).any(|body| is_wait(graph, &body)) {
        return Err(
            "it spins on an atomic or volatile value, so it may wait for its own group".into(),
        );
    }
    Ok(())
}

/// Whether the group as a whole may wait, in a loop with a barrier in it.
pub fn group_may_wait(graph: &Graph) -> bool {
    graph.loops().iter().any(|(_, body)| is_wait(graph, body))
}

/// For each loop, the part that a work-item can go round without meeting a barrier.
fn loops_in_regions(graph: &Graph) -> impl Iterator<Item = Segments> {
    graph.loops().into_iter().map(|(header, body)| {
        let stays = |&&index: &&usize| body[index] && !graph.segments[index].leaves_region();
        let onward = |index: usize| graph.segments[index].onward().iter().filter(stays);
        let back = |index: usize| graph.segments[index].predecessors.iter().filter(stays);
        let after = graph.reach(onward(header).copied(), onward);
        let before = graph.reach(back(header).copied(), back);
        after.iter().zip(before).map(|(a, b)| a & b).collect()
    })
}

/// Whether the loop ends on something that it reads from another work-item, be it
/// by way of a value, a branch or a variable in memory.
fn is_wait(graph: &Graph, body: &Segments) -> bool {
    let segments = || members(body).map(|index| (index, &graph.segments[index]));
    let values: HashSet<Value> = segments().flat_map(|(_, one)| one.values()).collect();
    if pauses_for_own_grid(&values) {
        return true;
    }
    let mut observed: HashSet<Value> = values
        .iter()
        .copied()
        .filter(|&value| observes(value, &values))
        .collect();
    if observed.is_empty() {
        return false;
    }
    let (mut paths, mut written) = (Divergence::of_whole(graph), HashSet::new());
    let mut divided = vec![false; body.len()];
    let mut settled = false;
    while !std::mem::replace(&mut settled, true) {
        for (index, segment) in segments() {
            for value in segment.values() {
                let follows = match value.opcode() {
                    Some(Opcode::LLVMPHI) => paths.joins[index],
                    Some(Opcode::LLVMStore) => paths.divergent[index],
                    Some(Opcode::LLVMLoad) => written.contains(&value.operand(0).base_pointer()),
                    _ => false,
                };
                if follows || value.operands().iter().any(|one| observed.contains(one)) {
                    settled &= !observed.insert(value);
                    if value.is(Opcode::LLVMStore) {
                        written.insert(value.operand(1).base_pointer());
                    }
                }
            }
            if !divided[index] && segment.condition().is_some_and(|c| observed.contains(&c)) {
                (divided[index], settled) = (true, false);
                paths.divide_at(graph, index);
            }
        }
    }
    segments().any(|(index, segment)| {
        (divided[index] || paths.divergent[index]) && segment.successors.iter().any(|&to| !body[to])
    })
}

/// A pause marks a wait, whatever the loop reads. That of the multi-grid barrier
/// is known to be for another grid.
fn pauses_for_own_grid(in_loop: &HashSet<Value>) -> bool {
    let callees = || in_loop.iter().filter_map(|value| value.callee());
    callees().any(|callee| Intrinsic::of(callee) == Some(Intrinsic::Pause))
        && !callees().any(|callee| callee.name() == format!("{PREFIX}load_from_grid"))
}

/// Whether repeating `value` in a loop can be in vain until memory changes. A
/// counter's increment and a retry with the value last seen make progress alone.
fn observes(value: Value, in_loop: &HashSet<Value>) -> bool {
    match value.opcode() {
        Some(Opcode::LLVMAtomicCmpXchg) => !retries_with_last_seen(value, in_loop),
        Some(Opcode::LLVMAtomicRMW) => {
            let counts = matches!(
                value.atomic_operation(),
                AtomicOp::LLVMAtomicRMWBinOpAdd | AtomicOp::LLVMAtomicRMWBinOpSub
            );
            // As a semaphore does when it was not free.
            let may_undo = |&other: &Value| {
                other != value
                    && other.is(Opcode::LLVMAtomicRMW)
                    && other.operand(0) == value.operand(0)
            };
            !counts
                || value.operand(1).is_constant() && value.operand(1).is_blank()
                || in_loop.iter().any(may_undo)
        }
        _ => may_poll(value),
    }
}

/// Whether `exchange` expects just what it found in the turn before.
fn retries_with_last_seen(exchange: Value, in_loop: &HashSet<Value>) -> bool {
    use Opcode::*;
    let (mut pending, mut sources) = (vec![exchange.operand(1)], HashSet::new());
    while let Some(value) = pending.pop() {
        if !in_loop.contains(&value) || !sources.insert(value) {
            continue;
        }
        match value.opcode() {
            Some(LLVMPHI | LLVMBitCast | LLVMExtractValue | LLVMFreeze) => {
                pending.extend(value.operands())
            }
            Some(LLVMSelect) => pending.extend(&value.operands()[1..]),
            // The first try, if this is a loop around the retries.
            Some(LLVMLoad) => {}
            _ if value == exchange => {}
            _ => return false,
        }
    }
    sources.contains(&exchange)
}
