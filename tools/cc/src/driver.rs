//! From the inputs to the output file.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use offload_image::Entry;

use crate::error::{Error, Result};
use crate::host::one_space;
use crate::llvm::Module;
use crate::options::Options;
use crate::target::Target;
use crate::toolchain::{Toolchain, as_operand};
use crate::{gpu, host};

#[derive(Clone, Copy, PartialEq)]
enum Language {
    C,
    Cxx,
    Bitcode,
}

impl Language {
    fn of(path: &Path) -> Result<Self> {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("c") => Ok(Self::C),
            Some("cpp" | "cc" | "cxx" | "c++" | "C") => Ok(Self::Cxx),
            Some("bc") => Ok(Self::Bitcode),
            _ => Err(Error::Usage(format!(
                "{}: expected C (.c), C++ (.cpp, .cc, .cxx) or bitcode (.bc)",
                path.display()
            ))),
        }
    }
}

/// Does what the command line asks.
pub fn run(options: &Options) -> Result<()> {
    let mut targets: Vec<&Target> = Vec::new();
    for target in &options.targets {
        if !targets.contains(&target) {
            targets.push(target);
        }
    }
    let Some(output) = options.output.as_deref().filter(|_| !options.check) else {
        return targets.iter().try_for_each(|target| {
            options
                .inputs
                .iter()
                .try_for_each(|input| read_bitcode(input, target).map(drop))
        });
    };
    check_request(options, output)?;
    let tools = Toolchain::new(options)?;
    let compile = |target: &&Target| compile(options, &tools, target);
    let mut images = targets.iter().map(compile).collect::<Result<Vec<_>>>()?;
    let bytes = if images.len() == 1 {
        images.remove(0)
    } else {
        let labelled = targets.iter().zip(&images);
        let entries: Vec<Entry> = labelled
            .map(|(target, image)| Entry::new(image, target.triple(), target.processor()))
            .collect();
        offload_image::pack(&entries)
    };
    fs::write(output, bytes).map_err(Error::in_file(output))
}

fn check_request(options: &Options, output: &Path) -> Result<()> {
    let existing_output = output.canonicalize().ok();
    for input in &options.inputs {
        Language::of(input)?;
        if Some(input.canonicalize().map_err(Error::in_file(input))?) == existing_output {
            let input = input.display();
            return Err(Error::Usage(format!(
                "the output would overwrite the input {input}"
            )));
        }
    }
    if options.sanitizes_addresses() && !options.targets.contains(&Target::Host) {
        return Err(Error::Usage(
            "-fsanitize=address needs --target host".into(),
        ));
    }
    Ok(())
}

fn compile(options: &Options, tools: &Toolchain, target: &Target) -> Result<Vec<u8>> {
    let has_one_space = *target == Target::Host && needs_one_space(options, tools)?;
    let mut modules = options
        .inputs
        .iter()
        .map(|input| match Language::of(input)? {
            Language::Bitcode => read_bitcode(input, target),
            language => {
                let mut clang = front_end(options, tools, target, language);
                if has_one_space {
                    clang.args(one_space::FLAGS);
                }
                tools.read_source(clang, input)
            }
        });
    let program = modules.next().expect("the command line has an input")?;
    for module in modules {
        program.link(module?).map_err(Error::Compile)?;
    }
    if has_one_space {
        one_space::restore_shared(&program)?;
    }
    if *target == Target::Host {
        host::pack_arguments(&program)?;
        // Bitcode that comes with debug information was asked to have it.
        let is_source = |input: &PathBuf| !matches!(Language::of(input), Ok(Language::Bitcode));
        if !options.debug && options.inputs.iter().any(is_source) {
            program.strip_debug_info();
        }
    }
    match target {
        _ if options.emit_llvm => Ok(program.bitcode()),
        Target::Host => host::compile(&program, options, tools),
        _ => gpu::compile(&program, options, tools, target),
    }
}

/// Whether the host's sources are read without address spaces: all or none, since
/// they must agree on the types of their functions.
fn needs_one_space(options: &Options, tools: &Toolchain) -> Result<bool> {
    let readers = || {
        options.inputs.iter().filter_map(|input| {
            let language = Language::of(input)
                .ok()
                .filter(|&one| one != Language::Bitcode)?;
            let mut clang = front_end(options, tools, &Target::Host, language);
            clang.arg(as_operand(input));
            Some(clang)
        })
    };
    let is_needed = readers().any(one_space::is_needed);
    if is_needed {
        readers().try_for_each(one_space::refuse_type_names)?;
    }
    Ok(is_needed)
}

/// The clang command for a source, less its name.
fn front_end(options: &Options, tools: &Toolchain, target: &Target, language: Language) -> Command {
    let is_cxx = language == Language::Cxx;
    let chosen = options
        .standard
        .as_deref()
        .filter(|name| name.contains("++") == is_cxx);
    let standard = chosen.unwrap_or(if is_cxx { "gnu++23" } else { "gnu23" });
    let mut clang = tools.clang(target);
    clang.args([
        &format!("-std={standard}"),
        &options.level(),
        "-D__OLX_CC__",
    ]);
    clang.args(["-fno-rtti", "-fno-math-errno"]);
    if *target == Target::Host {
        // The sizes of a kernel's arguments come from its debug information.
        clang.args(["-g", "-fstandalone-debug"]);
        // LLVM underrates the cost of scatters, which are slower than scalar stores.
        clang.args(["-mprefer-vector-width=512", "-mno-scatter"]);
        // A large frame would step over its fiber's guard, into the next stack.
        clang.arg("-fstack-clash-protection");
        // A call of an alias would count as one through a pointer.
        clang.args(["-Xclang", "-mno-constructor-aliases"]);
        clang.arg(format!("-march={}", options.cpu));
    } else if options.debug {
        clang.arg("-g");
    }
    clang
        .args(options.code_flags(target))
        .args(options.source_flags());
    // Last, since a project's usual flags may have the opposite.
    clang.arg("-fno-exceptions");
    clang
}

fn read_bitcode(path: &Path, target: &Target) -> Result<Module> {
    let invalid = |problem| Error::Bitcode {
        path: path.to_owned(),
        problem,
    };
    let bytes = fs::read(path).map_err(Error::in_file(path))?;
    let module = Module::parse(&bytes)
        .map_err(|reason| invalid(format!("not valid LLVM bitcode: {reason}")))?;
    let triple = module.triple();
    let architecture = |triple: &str| triple.split('-').next().map(str::to_owned);
    let mismatch = if architecture(&triple) == architecture(target.triple()) {
        gpu::foreign_processor(&module, target)
    } else {
        Some(triple)
    };
    match mismatch {
        Some(other) => Err(invalid(format!(
            "the bitcode is for '{other}', not for {target}"
        ))),
        None => Ok(module),
    }
}
