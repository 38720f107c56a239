//! The kernels' descriptors and entries. clang makes them from the ABI's own
//! header, so their layout is written down once.

use super::{Kernel, fibers};
use crate::error::{Error, Result};
use crate::kernel::calls::code_of;
use crate::kernel::intrinsics::PREFIX;
use crate::llvm::{Linkage, Module, Opcode, Value};
use crate::target::Target;
use crate::toolchain::Toolchain;

/// Room for libraries and recursion, beyond the variables of a kernel's functions.
const STACK_FOR_CALLS: u64 = 128 << 10;

/// Links them, and the definitions of the intrinsics, into `program`.
pub fn link(program: &Module, kernels: &[Kernel], tools: &Toolchain) -> Result<()> {
    let function = |kernel: &Kernel| program.function(&kernel.name).expect("it keeps its name");
    let mut source = String::from("#include <__olx_cc_runtime.h>\n");
    for (number, kernel) in kernels.iter().enumerate() {
        source += &describe(program, number, kernel, function(kernel))?;
    }
    let mut clang = tools.clang(&Target::Host);
    clang.args(["-O2", "-std=gnu23", "-fno-semantic-interposition"]);
    // The descriptors then name the features that the kernels were made for.
    let features = kernels
        .iter()
        .filter_map(|k| function(k).text_attribute("target-features"));
    let features: Vec<String> = features.collect();
    let mut enabled: Vec<&str> = features.iter().flat_map(|list| list.split(',')).collect();
    enabled.retain(|feature| feature.starts_with('+'));
    enabled.sort_unstable();
    enabled.dedup();
    for feature in enabled {
        clang.args(["-Xclang", "-target-feature", "-Xclang", feature]);
    }
    let runtime = tools.read_source(clang, &tools.write("descriptors.c", source.as_bytes())?)?;
    for kernel in kernels {
        function(kernel).set_name(&symbol(kernel));
    }
    program.link(runtime).map_err(Error::Compile)?;

    // The device would offer any exported function as a kernel of its own.
    for function in program
        .functions()
        .into_iter()
        .filter(|f| !f.is_declaration())
    {
        if !kernels.is_empty() || function.name().starts_with(PREFIX) {
            function.set_linkage(Linkage::LLVMInternalLinkage);
        }
    }
    Ok(())
}

/// The name of a kernel's function in the image. Its own might be that of a library function, such
/// as `memset`, which the added code calls.
fn symbol(kernel: &Kernel) -> String {
    format!("{}.kernel", kernel.name)
}

/// `text` for the inside of a C string.
fn escape(text: &str) -> String {
    text.bytes().map(|byte| format!("\\{byte:03o}")).collect()
}

/// Offsets and sizes as a C array.
fn array(pairs: &[(u64, u64)]) -> String {
    let listed = pairs
        .iter()
        .map(|(offset, size)| format!("{offset}, {size}, "));
    format!("(const uint32_t[]){{{}0}}", listed.collect::<String>())
}

fn variables_size(program: &Module, kernel: Value) -> u64 {
    let slots = code_of(program, kernel)
        .into_iter()
        .flat_map(Value::instructions)
        .filter(|one| one.is(Opcode::LLVMAlloca));
    slots
        .map(|slot| program.size_of(slot.allocated_type()))
        .sum()
}

fn describe(program: &Module, number: usize, kernel: &Kernel, function: Value) -> Result<String> {
    let (kind, per_group, per_item, may_wait) = match &kernel.split {
        Some(split) => (
            "SPLIT_KERNEL",
            split.scratch_per_group,
            split.scratch_per_item,
            split.may_wait,
        ),
        None => ("FIBER_KERNEL", 0, 0, fibers::may_wait(program, function)),
    };
    let flags = if may_wait {
        "OLX_HOST_KERNEL_MAY_WAIT"
    } else {
        "0"
    };
    let stack = variables_size(program, function) + STACK_FOR_CALLS;
    let shared = kernel.shared.size;
    if let Some(size) = [shared, stack]
        .into_iter()
        .find(|&size| size > u32::MAX.into())
    {
        let name = &kernel.name;
        return Err(Error::Compile(format!(
            "kernel {name} needs {size} bytes; the limit is 4 GiB"
        )));
    }
    let (name, symbol) = (escape(&kernel.name), escape(&symbol(kernel)));
    let (arguments, variables) = (&kernel.arguments.places, &kernel.shared.variables);
    Ok(format!(
        "KERNEL({kind}, {number}, \"{name}\", \"{symbol}\", {shared}, .ArgLayout = {}, \
         .NumArgs = {}, .ArgsSize = {}, .Lanes = {}, .ScratchPerGroup = {per_group}, \
         .ScratchPerItem = {per_item}, .StackSize = {stack}, .SharedLayout = {}, \
         .NumSharedVariables = {}, .Flags = {flags})\n",
        array(arguments),
        arguments.len(),
        kernel.arguments.size,
        kernel.lanes,
        array(variables),
        variables.len(),
    ))
}
