//! A first optimization for NVIDIA's GPUs, while each library function is still one call.
//!
//! Equal calls become one, and a loop is judged by its own size. Most loops over a small array then
//! unroll, which keeps the array in registers.

use super::Generator;
use crate::error::{Error, Result};
use crate::llvm::Module;

/// The threshold is three times LLVM's. Loops whose length is not known wait for the second optimization.
const FIRST_FLAGS: [&str; 5] = [
    "-mllvm=-unroll-threshold=900",
    "-mllvm=-unroll-runtime=false",
    "-mllvm=-unroll-allow-partial=false",
    "-fno-vectorize",
    "-fno-slp-vectorize",
];

/// Twice LLVM's, so that a loop with a division in it still overlaps its loads.
pub(super) const SECOND_FLAGS: [&str; 1] = ["-mllvm=-unroll-partial-threshold=160"];

pub(super) fn simplify(program: &Module, generator: &Generator) -> Result<Module> {
    // Else loads of shared and of global memory in two branches become one slower, generic load.
    // It must not know the GPU: it would also pin variables and arguments to local memory, which
    // inlining and constant tables then contradict.
    program
        .run_passes("always-inline,function(sroa,infer-address-spaces)")
        .map_err(Error::Compile)?;
    generator.optimize(program, &FIRST_FLAGS)
}
