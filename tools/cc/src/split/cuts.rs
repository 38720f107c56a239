//! Adds cuts that turn uniform control flow inside out, and that set guarded code apart.
//!
//! LLVM only vectorizes a loop that holds no other, and runs both sides of each
//! branch in it. With a cut on either side, a uniform branch or loop is run once
//! for the group, around simple loops over the work-items.

use std::collections::{HashMap, HashSet};

use super::divergence::Divergence;
use super::graph::{Graph, Segments, members};
use super::guard::Guard;
use super::memory::is_opaque_call;
use super::uniformity::Uniformity;
use crate::llvm::{Block, Opcode, Value};

/// Cuts at points that all work-items pass together, though the source has no barrier.
#[derive(Default)]
pub struct AddedCuts {
    /// Blocks with a cut after their phis.
    pub at_start: HashSet<Block>,
    /// Blocks with a cut before their last instruction, which is that guard.
    pub guards: HashMap<Block, Guard>,
}

impl AddedCuts {
    /// Chooses them for a graph that has none; also gives the graph with them.
    pub fn choose(mut graph: Graph, uniformity: &Uniformity) -> Result<(Self, Graph), String> {
        let mut cuts = Self::default();
        // With a cut, each work-item needs its own copy of a variable in memory.
        if graph.regions().len() > 1 || !graph.values().any(|value| value.is(Opcode::LLVMAlloca)) {
            let divergent = uniformity.divergent_segments(&graph);
            cuts.add_uniform_loops(&graph, uniformity, &divergent);
            cuts.add_guards(&graph, uniformity, &divergent);
        }
        loop {
            graph = Graph::read(graph.kernel, &cuts)?;
            let count = cuts.at_start.len();
            cuts.add_uniform_branches(&graph, &uniformity.divergent_segments(&graph));
            if cuts.at_start.len() == count {
                return Ok((cuts, graph));
            }
        }
    }

    /// For loops that all work-items run in step, and whose bodies could be
    /// vectorized across them.
    fn add_uniform_loops(&mut self, graph: &Graph, uniformity: &Uniformity, divergent: &Segments) {
        for (header, body) in graph.loops() {
            let segments = || members(&body).map(|index| &graph.segments[index]);
            let values = || segments().flat_map(|segment| segment.values());
            if !divergent[header]
                && !segments().any(|segment| segment.leaves_region())
                && !values().any(is_scalar_only)
                && values().any(|value| uniformity.varies(value))
            {
                self.at_start.insert(graph.segments[header].block);
            }
        }
    }

    fn add_guards(&mut self, graph: &Graph, uniformity: &Uniformity, divergent: &Segments) {
        let paths = Divergence::of_whole(graph);
        for (index, segment) in graph.segments.iter().enumerate() {
            // A phi would need a value from the work-items that are left out.
            let is_plain = |&join: &usize| !divergent[join] && graph.segments[join].phis.is_empty();
            if let Some(join) = paths.meeting_point(index).filter(is_plain)
                && let Some(guard) = Guard::ending(graph, index, join, uniformity)
                && !divergent[index]
            {
                self.guards.insert(segment.block, guard);
                self.at_start.insert(graph.segments[join].block);
            }
        }
    }

    /// For branches that decide which cut comes next.
    fn add_uniform_branches(&mut self, graph: &Graph, divergent: &Segments) {
        let paths = Divergence::of_whole(graph);
        for (index, segment) in graph.segments.iter().enumerate() {
            if !divergent[index] && paths.chooses_cut(index) {
                let sides = segment.successors.iter().filter(|&&side| !divergent[side]);
                self.at_start
                    .extend(sides.map(|&side| graph.segments[side].block));
            }
        }
    }
}

fn is_scalar_only(instruction: Value) -> bool {
    match instruction.opcode() {
        Some(Opcode::LLVMLoad | Opcode::LLVMStore) => !instruction.is_plain_access(),
        Some(Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg | Opcode::LLVMFence) => true,
        _ => is_opaque_call(instruction),
    }
}
