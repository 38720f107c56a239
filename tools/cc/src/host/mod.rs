//! Code for the CPU: a shared object with the host kernel ABI.

mod arguments;
mod descriptors;
mod fibers;
mod lanes;
mod lockstep;
mod reconvergence;
mod sanitizer;
mod shared_memory;

pub use arguments::{is_kernel, pack_arguments};
pub use lanes::mark_lanes;

use std::process::Command;

use crate::error::{Error, Result};
use crate::gpu_arithmetic;
use crate::kernel::{calls, intrinsics};
use crate::llvm::{Attribute, AttributeSite, Module};
use crate::options::Options;
use crate::split::{self, Split};
use crate::target::Target;
use crate::toolchain::Toolchain;
use crate::vectorize;

/// What is known of a kernel. Passes replace functions, so it holds no handle.
struct Kernel {
    name: String,
    arguments: arguments::Layout,
    lanes: u32,
    shared: shared_memory::Layout,
    /// None on fibers.
    split: Option<Split>,
}

/// The image of `program`, which [`pack_arguments`] has prepared.
pub fn compile(program: &Module, options: &Options, tools: &Toolchain) -> Result<Vec<u8>> {
    let linker = tools.linker()?;
    if options.sanitizes_addresses() {
        tools.require_sanitizer()?;
    }
    let mut kernels = simplify(program, options)?;
    if options.sanitizes_addresses() {
        sanitizer::expose_accesses(program);
    }
    for kernel in &mut kernels {
        kernel.split = try_split(program, &kernel.name, options);
    }
    if options.has_gpu_arithmetic {
        gpu_arithmetic::imitate(program);
    }
    if !kernels.is_empty() || intrinsics::are_used(program) {
        fibers::prepare(program, &kernels);
        reconvergence::lower(program);
        descriptors::link(program, &kernels, tools)?;
    }
    program
        .verify()
        .map_err(|problem| Error::Compile(format!("internal error: {problem}")))?;
    let mut bitcode = tools.write("host.bc", &program.bitcode())?;

    let mut clang = code_generator(options, tools);
    if vectorize::needs_wide_masks(program) {
        let mut optimizer = code_generator(options, tools);
        optimizer.args(["-c", "-emit-llvm"]).arg(bitcode);
        let optimized = tools.run(optimizer, "host.optimized.bc", "optimizing for host")?;
        let optimized = Module::parse(&optimized).map_err(Error::Compile)?;
        vectorize::widen_masks(&optimized);
        bitcode = tools.write("host.optimized.bc", &optimized.bitcode())?;
        clang.args(["-Xclang", "-disable-llvm-passes"]);
    }
    clang.arg("-shared").arg(linker).arg(bitcode);
    clang.args(["-Wl,--as-needed", "-lm", "-lstdc++"]);
    // GCC's library lacks the conversions to `__bf16` before version 13.
    clang.args(tools.library("libclang_rt.builtins-x86_64.a")?);
    if !options.sanitizes_addresses() {
        clang.arg("-Wl,--no-undefined");
    }
    tools.run(clang, "host.image", "generating code for host")
}

/// A clang command for the host's bitcode.
fn code_generator(options: &Options, tools: &Toolchain) -> Command {
    let mut clang = tools.clang(&Target::Host);
    clang.args([&options.level(), "-Wno-override-module", "-Wno-pass-failed"]);
    // With LTO the linker would optimize once more.
    clang
        .args(options.code_flags(&Target::Host))
        .arg("-fno-lto");
    if options.sanitizes_addresses() {
        // The sanitizer does not know the stacks that kernels run on.
        clang.args(["-mllvm", "-asan-stack=0"]);
    }
    clang
}

/// Brings each kernel into one function, in SSA form unless it is unoptimized.
fn simplify(program: &Module, options: &Options) -> Result<Vec<Kernel>> {
    mark_lanes(program, options.lanes);
    let (functions, layouts): (Vec<_>, Vec<_>) = arguments::kernels(program).into_iter().unzip();
    let lanes = lanes::resolve(program, &functions)?;
    let shared = shared_memory::place(program, &functions, options.sanitizes_addresses())?;
    let described = functions.iter().zip(layouts).zip(shared);
    let kernels: Vec<Kernel> = described
        .map(|((function, arguments), shared)| Kernel {
            name: function.name(),
            arguments,
            lanes,
            shared,
            split: None,
        })
        .collect();
    if kernels.is_empty() {
        return Ok(kernels);
    }
    intrinsics::prepare(program);
    calls::inline_item_code(program);
    if lanes > 1 && lockstep::may_be_needed(program) {
        // These show where pointers come from, and do not yet copy any code.
        let pipeline = "always-inline,function(sroa)";
        program.run_passes(pipeline).map_err(Error::Compile)?;
        lockstep::insert(program);
        calls::inline_item_code(program);
    }
    // The second pipeline stops short of vectorizing and of unrolling in part,
    // which would hide the loops over work-items from the vectorizer.
    let pipeline = match &*options.level() {
        "-O0" => "always-inline",
        _ => "always-inline,thinlto-pre-link<O2>",
    };
    program.run_passes(pipeline).map_err(Error::Compile)?;
    let functions: Vec<_> = kernels
        .iter()
        .filter_map(|kernel| program.function(&kernel.name))
        .collect();
    if !options.fibers && calls::inline_for_vectors(program, &functions) {
        let pipeline = "always-inline,function(sroa,early-cse,simplifycfg)";
        program.run_passes(pipeline).map_err(Error::Compile)?;
    }
    Ok(kernels)
}

fn try_split(program: &Module, name: &str, options: &Options) -> Option<Split> {
    let kernel = program
        .function(name)
        .expect("kernels are external, so passes keep them");
    // A debugger and a profiler then find it by its name.
    kernel.remove_attribute(AttributeSite::Function, "alwaysinline");
    kernel.add_attribute(AttributeSite::Function, Attribute::flag("noinline"));
    let outcome = if options.fibers {
        Err("--fibers was given".into())
    } else if kernel.has_attribute("optnone") {
        Err("it is not optimized (-O0), so each work-item keeps its own frame".into())
    } else {
        calls::check_inlined(program, kernel).and_then(|()| split::split(program, kernel))
    };
    if outcome.is_ok() {
        let group = program.function(name).expect("it keeps its name");
        arguments::describe_arguments(group, group);
    }
    if options.verbose {
        match &outcome {
            Ok(split) => eprintln!("ol cc: {name}: {split}"),
            Err(reason) => eprintln!("ol cc: {name}: runs on fibers: {reason}"),
        }
    }
    outcome.ok()
}
