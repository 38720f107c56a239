//! Where work-items that part at a branch meet again.

use petgraph::algo::dominators;
use petgraph::graph::{DiGraph, NodeIndex};

use super::graph::{Graph, Segments, members};

/// The branches of a part of the graph, and the segments that they divide.
///
/// Edges that leave the part are ignored: the caller knows that a work-item
/// which takes one does not count any more. Paths end at cuts.
pub struct Divergence {
    successors: Vec<Vec<usize>>,
    /// The immediate post-dominator; none if paths can end at different cuts.
    meeting_points: Vec<Option<usize>>,
    /// Segments that only some work-items may run, or not equally often.
    pub divergent: Segments,
    /// Segments that work-items may enter from different predecessors.
    pub joins: Segments,
}

impl Divergence {
    /// Starts with no branch dividing `part`.
    pub fn new(graph: &Graph, part: &Segments) -> Self {
        let count = graph.segments.len();
        let mut successors = vec![Vec::new(); count];
        let (mut reversed, end) = (DiGraph::<(), ()>::new(), count as u32);
        reversed.extend_with_edges([(end, end)]);
        for index in members(part) {
            let onward = &mut successors[index];
            onward.extend(
                graph.segments[index]
                    .onward()
                    .iter()
                    .filter(|&&next| part[next]),
            );
            onward.sort_unstable();
            onward.dedup();
            reversed.extend_with_edges(onward.iter().map(|&next| (next as u32, index as u32)));
            if onward.is_empty() {
                reversed.extend_with_edges([(end, index as u32)]);
            }
        }
        let tree = dominators::simple_fast(&reversed, end.into());
        let meeting_point = |index| {
            let point = tree.immediate_dominator(NodeIndex::new(index))?.index();
            (point != count).then_some(point)
        };
        Self {
            successors,
            meeting_points: (0..count).map(meeting_point).collect(),
            divergent: vec![false; count],
            joins: vec![false; count],
        }
    }

    /// For the code in which a work-item neither traps nor loops for ever.
    pub fn of_whole(graph: &Graph) -> Self {
        Self::new(graph, &graph.leading_to(|segment| segment.leaves_region()))
    }

    /// The first segment that all paths from the end of `segment` pass.
    pub fn meeting_point(&self, segment: usize) -> Option<usize> {
        self.meeting_points[segment]
    }

    /// Whether the paths from the branch that ends `segment` end at different cuts.
    pub fn chooses_cut(&self, segment: usize) -> bool {
        self.successors[segment].len() > 1 && self.meeting_points[segment].is_none()
    }

    /// Records that work-items may part at the branch that ends `segment`.
    pub fn divide_at(&mut self, graph: &Graph, segment: usize) {
        if self.successors[segment].len() < 2 {
            return;
        }
        let meeting_point = self.meeting_points[segment];
        let before_meeting = |index| match Some(index) == meeting_point {
            true => &[][..],
            false => &self.successors[index],
        };
        let reached = graph.reach(self.successors[segment].iter().copied(), before_meeting);
        for index in members(&reached) {
            self.joins[index] = true;
            self.divergent[index] |= Some(index) != meeting_point;
        }
    }
}
