//! Adds cuts that turn uniform control flow inside out.
//!
//! LLVM only vectorizes a loop that holds no other, and runs both sides of each
//! branch in it. With a cut on either side, a uniform branch or loop is run once
//! for the group, around simple loops over the work-items.

use std::collections::HashSet;

use super::divergence::Divergence;
use super::graph::{Graph, Segments, members};
use super::memory::is_opaque_call;
use super::uniformity::Uniformity;
use crate::llvm::{Block, Opcode, Value};

/// `graph` with those cuts.
pub fn add(mut graph: Graph, uniformity: &Uniformity) -> Result<Graph, String> {
    let mut blocks = uniform_loops(&graph, uniformity);
    loop {
        graph = Graph::read(graph.kernel, &blocks)?;
        let count = blocks.len();
        let (paths, divergent) = (
            Divergence::of_whole(&graph),
            uniformity.divergent_segments(&graph),
        );
        for (index, segment) in graph.segments.iter().enumerate() {
            if !divergent[index] && paths.chooses_cut(index) {
                let sides = segment.successors.iter().filter(|&&side| !divergent[side]);
                blocks.extend(sides.map(|&side| graph.segments[side].block));
            }
        }
        if blocks.len() == count {
            return Ok(graph);
        }
    }
}

/// The headers of the loops that all work-items run in step, and whose bodies
/// could be vectorized across them.
fn uniform_loops(graph: &Graph, uniformity: &Uniformity) -> HashSet<Block> {
    // With a cut, each work-item would need its own copy of such a variable.
    if graph.values().any(|value| value.is(Opcode::LLVMAlloca)) {
        return HashSet::new();
    }
    let divergent = uniformity.divergent_segments(graph);
    let is_scalar_only = |value: Value| match value.opcode() {
        Some(Opcode::LLVMLoad | Opcode::LLVMStore) => !value.is_plain_access(),
        Some(Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg | Opcode::LLVMFence) => true,
        _ => is_opaque_call(value),
    };
    let gains = |body: &Segments| {
        let segments = || members(body).map(|index| &graph.segments[index]);
        let values = || segments().flat_map(|segment| segment.values());
        !segments().any(|segment| segment.leaves_region())
            && !values().any(is_scalar_only)
            && values().any(|value| uniformity.varies(value))
    };
    let loops = graph.loops().into_iter();
    let chosen = loops.filter(|(header, body)| !divergent[*header] && gains(body));
    chosen
        .map(|(header, _)| graph.segments[header].block)
        .collect()
}
