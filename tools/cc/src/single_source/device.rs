//! From the device code of a source, or of all `-rdc` sources, to images.

use clap::Parser;

use super::passes::{Build, Installation};
use super::request::Request;
use crate::error::{Error, Result};
use crate::llvm::{Attribute, AttributeSite, Module};
use crate::options::Options;
use crate::target::Target;
use crate::{frontend, lower};

/// The options with which plain `ol cc` compiles the headers' library for `target`.
/// The program is then lowered with the same.
pub fn options(
    request: &Request,
    installation: &Installation,
    target: &Target,
    host_lanes: u32,
) -> Result<Options> {
    let mut words = vec![
        "ol cc".into(),
        format!("--target={target}"),
        "--output=unused".into(),
    ];
    if *target == Target::Host {
        words.extend([format!("--lanes={host_lanes}"), "-D__OLX_FOR_CPU".into()]);
    }
    words.extend_from_slice(&request.lowering_flags);
    let library = installation.headers.join("offload_device/library.c");
    let words = words.into_iter().map(Into::into).chain([library]);
    let parsed = Options::try_parse_from(words);
    let mut options = parsed.map_err(|error| Error::Usage(error.to_string()))?;
    options.has_gpu_arithmetic = true;
    Ok(options)
}

impl Build<'_> {
    /// The image of `program`, which the device passes for `target` gave.
    pub fn image(&self, program: Module, target: &Target, host_lanes: u32) -> Result<Vec<u8>> {
        let options = options(self.request, &self.installation, target, host_lanes)?;
        // A function that no kernel calls may use what the target lacks.
        keep_what_kernels_use(&program)?;
        spell_names_for_ptx(&program);
        let program = match target {
            Target::Host => frontend::retarget_to_host(&program, &options, &self.tools)?,
            _ => program,
        };
        let library = frontend::read_program(&options, &self.tools, target)?;
        program.link(library).map_err(Error::Compile)?;
        for function in program.functions() {
            if function.name().starts_with("__olx_cuda_") {
                function.internalize();
            }
        }
        program.run_passes("globaldce").map_err(Error::Compile)?;
        lower(&program, &options, &self.tools, target)
    }
}

/// With `-rdc`, clang renames a `static` variable when it meets the host's use of it, and
/// leaves the device code before that with a declaration of the old name.
pub fn join_renamed_statics(unit: &Module) {
    let variables = unit.variables().into_iter();
    let (declared, defined): (Vec<_>, Vec<_>) = variables.partition(|one| one.is_declaration());
    for old in declared {
        let beginning = format!("{}.static.", old.name());
        if let Some(&new) = defined
            .iter()
            .find(|one| one.name().starts_with(&beginning))
        {
            old.replace_with(new);
            old.erase();
        }
    }
}

/// A large block may launch only with such a limit. A kernel's own launch bounds come first.
pub fn limit_registers(unit: &Module, limit: u32) {
    /// What NVIDIA's assembler takes.
    const RANGE: (u32, u32) = (16, 255);
    let limit = Attribute::text("nvvm.maxnreg", &limit.clamp(RANGE.0, RANGE.1).to_string());
    for function in unit.functions() {
        if function.is_gpu_kernel() && function.text_attribute("nvvm.maxntid").is_none() {
            function.add_attribute(AttributeSite::Function, limit);
        }
    }
}

fn keep_what_kernels_use(program: &Module) -> Result<()> {
    for function in program.functions() {
        if !function.is_declaration() && !function.is_gpu_kernel() {
            function.internalize();
        }
    }
    program.run_passes("globaldce").map_err(Error::Compile)
}

/// clang puts dots into some names, which PTX cannot hold.
fn spell_names_for_ptx(program: &Module) {
    let kernels = program.functions().into_iter();
    let kernels = kernels.filter(|function| function.is_gpu_kernel());
    for symbol in kernels.chain(program.variables()) {
        let name = symbol.name();
        if [".static.", ".intern.", ".managed"]
            .iter()
            .any(|mark| name.contains(mark))
        {
            symbol.set_name(&name.replace('.', "_"));
        }
    }
}
