//! Links the C library of device code, `device/library`, into a program.
//!
//! The library's names have a prefix, and a call is bound by giving the program's
//! declaration that name. So a program can have a kernel `tanh` and also use the
//! builtin, and whatever it defines itself stays its own.

mod intrinsics;
mod libclc;
mod printf;

use std::collections::HashSet;

use crate::error::{Error, Result};
use crate::llvm::{Builder, Linkage, Module, Type, Value};
use crate::target::Target;
use crate::toolchain::Toolchain;

pub use intrinsics::make_calls;

/// `EXPORTED` of `export.h`.
const PREFIX: &str = "__olx_libc_";
/// The loader looks for it. It is dropped all the same if nothing uses it.
const RPC_CLIENT: &str = "__llvm_rpc_client";
/// What the library's functions must have in common with their callers to be inlined.
const SHARED_ATTRIBUTES: [&str; 6] = [
    "target-cpu",
    "target-features",
    "tune-cpu",
    "frame-pointer",
    "denormal-fp-math",
    "denormal-fp-math-f32",
];

/// What a program runs on, which decides what it lacks.
#[derive(Clone, Copy)]
pub enum Device<'a> {
    /// The CPU, which has a C library.
    Host,
    /// The same, for IR that passes structures as an NVIDIA GPU does.
    HostWithGpuCalls,
    /// A GPU, which has nothing.
    Gpu(&'a Target),
}

/// Defines the library functions that `program` calls.
pub fn link(program: &Module, tools: &Toolchain, device: Device) -> Result<()> {
    if let Device::Gpu(_) = device {
        intrinsics::make_calls(program);
        trap_in_place_of_throwing(program);
    }
    printf::lower(program);
    let lacking = lacking_functions(program);
    if lacking.is_empty() {
        return Ok(());
    }
    let library = compile(tools, device, has_wide_waves(program))?;
    let bound: HashSet<String> = lacking
        .into_iter()
        .filter_map(|one| bind(program, one, &library))
        .collect();
    if bound.is_empty() {
        return Ok(());
    }
    keep_only(&library, &bound)?;
    let library = match device {
        Device::Gpu(target) => libclc::complete(library, target, &bound)?,
        _ => library,
    };
    if let Some(&model) = program.functions().iter().find(|one| !one.is_declaration()) {
        for function in library
            .functions()
            .into_iter()
            .filter(|one| !one.is_declaration())
        {
            function.take_text_attributes(model, &SHARED_ATTRIBUTES);
        }
    }
    library.take_target(program);
    program.link(library).map_err(Error::Compile)?;
    for function in bound.iter().filter_map(|name| program.function(name)) {
        function.set_linkage(Linkage::LLVMInternalLinkage);
    }
    Ok(())
}

fn lacking_functions(program: &Module) -> Vec<Value> {
    let is_the_compilers = |name: String| {
        ["llvm.", "__olx_cc_"]
            .iter()
            .any(|start| name.starts_with(start))
    };
    let mut functions = program.functions();
    functions.retain(|one| {
        one.is_declaration() && !one.users().is_empty() && !is_the_compilers(one.name())
    });
    functions
}

/// Whether it was compiled with `-mwavefrontsize64`.
fn has_wide_waves(program: &Module) -> bool {
    let functions = program.functions().into_iter();
    let mut features = functions.filter_map(|one| one.text_attribute("target-features"));
    features.any(|list| list.contains("+wavefrontsize64"))
}

fn compile(tools: &Toolchain, device: Device, has_wide_waves: bool) -> Result<Module> {
    let (target, lacks): (_, &[&str]) = match device {
        Device::Host => (Target::Host, &[]),
        // A GPU's compiler would take the C library's `stdout` to be in the image.
        Device::HostWithGpuCalls => (
            "sm_90".parse().expect("it is known"),
            &["-DGPU_CALLS", "-fno-direct-access-external-data"],
        ),
        Device::Gpu(target) => (target.clone(), &["-DGPU_CALLS", "-DNO_LIBC"]),
    };
    let mut clang = tools.clang(&target);
    clang.args([
        "-std=gnu++20",
        "-O2",
        "-w",
        "-fno-exceptions",
        "-fno-math-errno",
    ]);
    clang
        .args(["-ffp-contract=off", "-fno-convergent-functions"])
        .args(lacks)
        .args(has_wide_waves.then_some("-mwavefrontsize64"));
    tools.read_source(clang, &tools.path("library/library.cpp"))
}

/// Makes `declared` stand for the library's function, if there is one of its name and
/// type, and gives that one's name.
fn bind(program: &Module, declared: Value, library: &Module) -> Option<String> {
    let name = format!("{PREFIX}{}", declared.name().trim_start_matches(PREFIX));
    library
        .function(&name)
        .filter(|own| signature(*own) == signature(declared))?;
    match program.function(&name) {
        Some(earlier) => declared.replace_with(earlier),
        None => declared.set_name(&name),
    }
    Some(name)
}

/// The types of its result's members, since a structure's name may differ, and of its
/// parameters.
fn signature(function: Value) -> [Vec<Type>; 2] {
    let result = function.result_type();
    let members = match result.is_structure() {
        true => (0..result.member_count())
            .filter_map(|index| result.member(index))
            .collect(),
        false => vec![result],
    };
    [
        members,
        function.parameters().into_iter().map(Value::ty).collect(),
    ]
}

/// Leaves only `names` for linking, and removes what they do not need.
fn keep_only(library: &Module, names: &HashSet<String>) -> Result<()> {
    for global in [library.functions(), library.variables()].concat() {
        let name = global.name();
        if !global.is_declaration() && !names.contains(&name) && name != RPC_CLIENT {
            global.internalize();
        }
    }
    library.run_passes("globaldce").map_err(Error::Compile)
}

/// Without exceptions, libstdc++'s headers still call its functions that throw.
fn trap_in_place_of_throwing(program: &Module) {
    for function in program
        .functions()
        .into_iter()
        .filter(|one| one.is_declaration())
    {
        let name = function.name();
        let in_std = name
            .strip_prefix("_ZSt")
            .unwrap_or_default()
            .trim_start_matches(|c: char| c.is_ascii_digit());
        if in_std.starts_with("__throw_") || in_std.starts_with("__glibcxx_assert_fail") {
            function.strip_metadata();
            let builder = Builder::at_end(function.add_block());
            builder.call_named("llvm.trap", Type::void(), &[]);
            builder.unreachable();
            function.internalize();
        }
    }
}
