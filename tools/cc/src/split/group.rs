//! Writes the function that runs a whole group: one loop nest for each region.

use std::collections::HashMap;

use super::frame::Frame;
use super::graph::{Cut, End, Graph, Segments, members};
use super::item::Item;
use crate::host::describe_arguments;
use crate::host::intrinsics::{Intrinsic, PREFIX, SHARED_QUERIES, SHARED_SPACE};
use crate::llvm::parse_metadata;
use crate::llvm::{Attribute, Block, Builder, Module, Opcode, Place, Predicate, Type, Value};

/// The exits of a region are bits of one word.
const MAX_EXITS: usize = 64;

/// A loop's own node, then the group of accesses that it promises are
/// independent. They are, because only a barrier or an atomic orders work-items.
/// Rows are short, so more than one vector a turn would leave them to the
/// scalar remainder.
const LOOP_HINTS: &str = r#"
!nodes = !{!0, !1}
!0 = distinct !{!0, !2, !3, !4}
!1 = distinct !{}
!2 = !{!"llvm.loop.parallel_accesses", !1}
!3 = !{!"llvm.loop.interleave.count", i32 1}
!4 = !{!"llvm.loop.unroll.disable"}
"#;

/// The function being written, and what all its regions share.
pub struct Group<'a> {
    /// The module that it is in.
    pub program: &'a Module,
    /// The kernel that it is made from.
    pub graph: &'a Graph,
    /// Where values wait.
    pub frame: &'a Frame,
    /// The function.
    pub function: Value,
    /// Its `olx_host_group_t *`.
    pub handle: Value,
    /// Its scratch memory.
    pub scratch: Value,
    /// What the kernel's parameter, queries and stack variables have become.
    pub fixed: HashMap<Value, Value>,
    /// A stack slot for each value that is kept once.
    pub kept_once: HashMap<Value, Value>,
    /// Inserts into the entry block.
    entry: Builder,
    size: [Value; 3],
    /// The block that starts each region, by its first segment.
    starts: HashMap<usize, Block>,
}

/// Replaces the kernel of `graph`. `divergent` are the segments that only some
/// work-items may run.
pub fn write(
    program: &Module,
    graph: &Graph,
    frame: &Frame,
    divergent: &Segments,
) -> Result<(), String> {
    let regions = graph.regions();
    if regions
        .iter()
        .any(|&start| exits(graph, start).len() > MAX_EXITS)
    {
        return Err(format!(
            "one barrier can be followed by more than {MAX_EXITS} others"
        ));
    }
    let group = Group::start(program, graph, frame);
    for start in regions {
        group.write_region(start, divergent);
    }
    group.entry.jump(group.starts[&0]);
    group.function.supersede(graph.kernel);
    // These were inferred for a single work-item, without the calls added here.
    for stale in ["memory", "nosync", "nofree", "willreturn", "noreturn"] {
        group.function.remove_attribute(Place::Function, stale);
    }
    Ok(())
}

/// Where a work-item goes after `segment`: the next region, or none at its end.
pub fn exit_of(graph: &Graph, segment: usize) -> Option<usize> {
    graph.segments[segment].successors.first().copied()
}

fn last_segments(graph: &Graph, start: usize) -> Vec<usize> {
    members(&graph.region(start))
        .filter(|&index| graph.segments[index].leaves_region())
        .collect()
}

fn exits(graph: &Graph, start: usize) -> Vec<Option<usize>> {
    let last = last_segments(graph, start).into_iter();
    let mut exits: Vec<_> = last.map(|segment| exit_of(graph, segment)).collect();
    exits.sort_unstable();
    exits.dedup();
    exits
}

impl<'a> Group<'a> {
    /// Declares the function as `SPLIT_KERNEL` does, and fills its entry block.
    fn start(program: &'a Module, graph: &'a Graph, frame: &'a Frame) -> Self {
        let (pointer, shared) = (Type::pointer(), Type::pointer_in(SHARED_SPACE));
        let function = program.add_function(
            "",
            Type::void(),
            &[pointer, pointer, shared, shared, pointer],
        );
        describe_arguments(function, graph.kernel);
        for memory in 2..5 {
            function.add_attribute(Place::Parameter(memory), Attribute::flag("noalias"));
        }
        let parameters = function.parameters();
        let entry = Builder::at_end(function.add_block());
        let query = |name: &str, ty| match SHARED_QUERIES.iter().position(|&part| part == name) {
            Some(part) => parameters[2 + part],
            None => {
                let read = program.declare(&format!("{PREFIX}read_{name}"), ty, &[pointer]);
                entry.call(read, &[parameters[1]])
            }
        };
        let mut fixed = HashMap::from([(graph.kernel.parameters()[0], parameters[0])]);
        for value in graph.values() {
            if let Some(Intrinsic::Query(name)) = Intrinsic::called_by(value) {
                fixed.insert(value, query(&name, value.ty()));
            } else if value.is(Opcode::LLVMAlloca) && frame.variables.is_empty() {
                fixed.insert(value, entry.insert(value.duplicate()));
            }
        }
        Self {
            program,
            graph,
            frame,
            function,
            handle: parameters[1],
            scratch: parameters[4],
            fixed,
            kept_once: frame
                .kept_once
                .iter()
                .map(|&one| (one, entry.alloca(one.ty())))
                .collect(),
            size: ["x", "y", "z"].map(|axis| query(&format!("num_threads_{axis}"), Type::int(32))),
            starts: graph
                .regions()
                .into_iter()
                .map(|start| (start, function.add_block()))
                .collect(),
            entry,
        }
    }

    /// A stack slot, which later passes turn into SSA form.
    pub fn variable(&self, of: Type) -> Value {
        self.entry.alloca(of)
    }

    /// Calls one of the `__olx_cc_group_` functions.
    pub fn call_service(&self, builder: &Builder, name: &str) -> Value {
        let name = format!("{PREFIX}group_{name}");
        builder.call(
            self.program
                .declare(&name, Type::void(), &[Type::pointer()]),
            &[self.handle],
        )
    }

    fn write_region(&self, start: usize, divergent: &Segments) {
        let builder = Builder::at_end(self.starts[&start]);
        if start > 0 && self.graph.segments[start - 1].end == End::Cut(Cut::GridBarrier) {
            self.call_service(&builder, "grid_barrier");
        }
        // Read before the loops, since their first turn may already replace them.
        let read = |value: &Value| {
            Some((
                *value,
                builder.load(value.ty(), *self.kept_once.get(value)?),
            ))
        };
        let uniform = self.frame.live[start].iter().filter_map(read).collect();
        let (word, exits) = (Type::int(64), exits(self.graph, start));
        let taken = self.variable(word);
        builder.store(word.constant(0), taken);

        let [loop_hints, accesses] = parse_metadata(LOOP_HINTS)[..] else {
            unreachable!("the hints list two nodes")
        };
        let may_part = last_segments(self.graph, start)
            .iter()
            .any(|&last| divergent[last]);
        let layers = self.count(&builder, self.size[2], |z| {
            let rows = self.count(&builder, self.size[1], |y| {
                let row = self.count(&builder, self.size[0], |x| {
                    let next_item = self.function.add_block();
                    let item = Item::new(
                        self,
                        &builder,
                        [x, y, z],
                        self.position(&builder, [x, y, z]),
                        accesses,
                    );
                    item.write(start, uniform, |exit| {
                        let bit = exits
                            .iter()
                            .position(|&one| one == exit)
                            .expect("all are listed");
                        let mut bits = word.constant(1 << bit);
                        if may_part {
                            bits = builder.binary(Opcode::LLVMOr, builder.load(word, taken), bits);
                        }
                        builder.store(bits, taken);
                        builder.jump(next_item);
                    });
                    builder.move_to(next_item);
                });
                row.set_metadata("llvm.loop", Some(loop_hints));
            });
            keep_rolled(rows);
        });
        keep_rolled(layers);
        self.leave(&builder, builder.load(word, taken), &exits, may_part);
    }

    /// Writes `do body(i) while (++i < limit)` from 0; returns its closing branch.
    fn count(&self, builder: &Builder, limit: Value, body: impl FnOnce(Value)) -> Value {
        let (int, counter) = (Type::int(32), self.variable(Type::int(32)));
        let (again, done) = (self.function.add_block(), self.function.add_block());
        builder.store(int.constant(0), counter);
        builder.jump(again);
        builder.move_to(again);
        let index = builder.load(int, counter);
        body(index);
        let next = builder.add_small(index, int.constant(1));
        builder.store(next, counter);
        let branch = builder.branch(
            builder.compare(Predicate::LLVMIntNE, next, limit),
            again,
            done,
        );
        builder.move_to(done);
        branch
    }

    /// A work-item's index in the arrays of the frame.
    fn position(&self, builder: &Builder, id: [Value; 3]) -> Value {
        let wide = |value| builder.resize(value, Type::int(64));
        [1, 0].into_iter().fold(wide(id[2]), |outer, axis| {
            let before = builder.binary(Opcode::LLVMMul, outer, wide(self.size[axis]));
            builder.add_small(before, wide(id[axis]))
        })
    }

    /// Goes where all work-items went. With several bits in `taken`, they parted.
    fn leave(&self, builder: &Builder, taken: Value, exits: &[Option<usize>], may_part: bool) {
        let (finished, parted) = (self.function.add_block(), self.function.add_block());
        let case = |(bit, exit): (usize, &Option<usize>)| {
            (
                taken.ty().constant(1 << bit),
                exit.map_or(finished, |start| self.starts[&start]),
            )
        };
        let cases: Vec<_> = exits.iter().enumerate().map(case).collect();
        match cases[..] {
            [(_, only)] => builder.jump(only),
            _ => builder.switch(taken, &cases, parted),
        }
        builder.move_to(finished);
        builder.ret();
        builder.move_to(parted);
        if may_part {
            self.call_service(builder, "diverged");
        }
        builder.unreachable();
    }
}

/// Unrolling or vectorizing an outer loop only makes the code larger.
fn keep_rolled(branch: Value) {
    const HINTS: &str = r#"
!nodes = !{!0}
!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}}
"#;
    branch.set_metadata("llvm.loop", parse_metadata(HINTS).pop());
}
