//! Splits a kernel at its barriers into loops over its work-items.
//!
//! A *cut* is a point where the whole group stops. A work-item's *turn* is the code
//! that it runs from one cut to the next, and each turn becomes a loop over the group,
//! which [`crate::vectorize`] writes. A *region* is a turn with the rounds of the
//! strided loops after it. All work-items that do not return must leave a region by the
//! same cut; where that is not proven, it is checked as they run.
//!
//! - [`graph`] reads the kernel, [`waits`] and [`waves`] refuse what needs fibers,
//!   and [`prepare`] rewrites what would vectorize badly.
//! - [`uniformity`] finds what is the same for all work-items, using [`divergence`].
//! - [`cuts`] adds cuts for uniform branches, [`strided`] loops and each [`guard`].
//! - [`frame`] and [`variables`] decide where values wait during a cut, which
//!   completes the [`plan`].
//! - [`group`] writes the kernel's function, [`sweep`] the loops and [`item`] the
//!   turns, each in a [`scope`].

mod atomics;
mod cuts;
mod divergence;
mod frame;
mod graph;
mod group;
mod guard;
mod item;
mod memory;
mod plan;
mod prepare;
mod scope;
mod strided;
mod sweep;
mod uniformity;
mod variables;
mod waits;
mod waves;

use std::fmt;

use crate::kernel::calls::code_of;
use crate::llvm::{Linkage, Module, Value};
use crate::vectorize::{self, Packs};
use cuts::AddedCuts;
use graph::Graph;
use plan::Plan;
use sweep::Parts;
use uniformity::Uniformity;

/// What became of a kernel, and what it needs from the device.
pub struct Split {
    /// Bytes of scratch memory for the group as a whole.
    pub scratch_per_group: u64,
    /// Bytes of scratch memory for each work-item.
    pub scratch_per_item: u64,
    /// Whether it may wait for another group.
    pub may_wait: bool,
    barriers: usize,
    kept_per_item: usize,
    kept_once: usize,
    /// For each loop that does something, its packs or the reason why it has none.
    loops: Vec<Result<Packs, &'static str>>,
}

impl fmt::Display for Split {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("split into loops")?;
        let widths = || self.loops.iter().flatten().map(|packs| packs.width);
        match widths().min().zip(widths().max()) {
            Some((least, most)) if least < most => {
                write!(formatter, ", vectorized {least} to {most} wide")?
            }
            Some((width, _)) => write!(formatter, ", vectorized {width} wide")?,
            None => {}
        }
        if is_along_y(&self.loops) {
            formatter.write_str(" along y")?;
        }
        let (vectorized, all) = (widths().count(), self.loops.len());
        match self.loops.iter().find_map(|outcome| outcome.err()) {
            Some(reason) if vectorized == 0 => write!(formatter, ", not vectorized: {reason}")?,
            Some(reason) => write!(
                formatter,
                " but for {} of {all}: {reason}",
                all - vectorized
            )?,
            None if all == 0 => {
                formatter.write_str(", not vectorized: at most single work-items do anything")?
            }
            None => {}
        }
        let Self {
            barriers,
            kept_per_item,
            kept_once,
            ..
        } = self;
        write!(
            formatter,
            " (barriers: {barriers}, values kept per work-item: {kept_per_item}, kept once: {kept_once})"
        )
    }
}

/// Replaces `kernel` with a function that runs a whole group, or says why not. Either
/// way, all handles may end.
pub fn split(program: &Module, kernel: Value) -> Result<Split, String> {
    let (name, no_cuts) = (kernel.name(), AddedCuts::default());
    let graph = Graph::read(kernel, &no_cuts)?;
    waits::refuse(&graph)?;
    let may_wait = waits::group_may_wait(&graph);
    prepare::expand_copies(program, kernel);
    let kernel = optimize(program, &name, "loop-simplify");
    let graph = Graph::read(kernel, &no_cuts)?;
    prepare::separate_progress(program, &graph, &Uniformity::of(&graph));
    let graph = Graph::read(optimize(program, &name, "adce"), &no_cuts)?;
    strided::add_prefetches(&graph, &Uniformity::of(&graph));
    let kernel = optimize(program, &name, "lcssa");
    let graph = Graph::read(kernel, &no_cuts)?;
    let barriers = graph.regions().len() - 1;
    let plan = Plan::new(program, graph)?;
    if plan.graph.turns().len() > 1 {
        forget_access_types(program, kernel);
    }
    let parts = group::write(program, &plan);
    let frame = plan.frame;
    let (per_pack, per_item) = match frame.flags.len() {
        1 => (frame.variables_size * vectorize::MAX_LANES, 0),
        _ => (0, frame.variables_size),
    };
    let loops: Vec<_> = parts
        .iter()
        .filter_map(|parts| complete(program, parts))
        .collect();
    if barriers == 0 && is_along_y(&loops) {
        group::transpose_grid(named(program, &name));
    }
    Ok(Split {
        scratch_per_group: frame.slots_size + per_pack,
        scratch_per_item: per_item,
        may_wait,
        barriers,
        kept_per_item: frame.slots.len(),
        kept_once: frame.kept_once.len(),
        loops,
    })
}

fn is_along_y(loops: &[Result<Packs, &str>]) -> bool {
    loops.iter().flatten().any(|packs| packs.axis == 1)
}

fn named(program: &Module, name: &str) -> Value {
    program.function(name).expect("function passes keep it")
}

/// Runs function passes on the function of that name, and finds it again.
fn optimize(program: &Module, name: &str, pipeline: &str) -> Value {
    let outcome = program.run_function_passes(named(program, name), pipeline);
    outcome.unwrap_or_else(|problem| panic!("{name}: {problem}"));
    named(program, name)
}

/// Defines the rows of a turn. Says how, unless it has none or needs no loop.
fn complete(program: &Module, parts: &Parts) -> Option<Result<Packs, &'static str>> {
    let turn = optimize(program, &parts.turn, vectorize::PREPARATION);
    let rows = parts.rows.as_deref().map(|name| named(program, name));
    let outcome = rows.map(|rows| {
        vectorize::write_rows(
            program,
            turn,
            rows,
            turn.parameters()[parts.scratch],
            parts.packing,
        )
    });
    for function in [turn, named(program, &parts.sweep)].into_iter().chain(rows) {
        atomics::make_plain(function);
        function.set_linkage(Linkage::LLVMInternalLinkage);
    }
    if turn.calls().is_empty() {
        turn.erase();
    }
    outcome.filter(|&outcome| outcome != Err(vectorize::UNIFORM))
}

/// After a barrier, kernels use the same memory as another type. The call kept
/// those accesses in order; without it, their types would say that they are apart.
fn forget_access_types(program: &Module, kernel: Value) {
    let functions = code_of(program, kernel).into_iter();
    for instruction in functions.flat_map(Value::instructions) {
        instruction.set_metadata("tbaa", None);
        instruction.set_metadata("tbaa.struct", None);
    }
}
