//! Code for GPUs: PTX for NVIDIA's and code objects for AMD's.
//!
//! The program is completed and corrected here, optimized by clang, checked for what the
//! GPU lacks, and handed back to clang for code generation. The check comes that late so
//! that code which is never run does not count.

mod copies;
mod ptx;
mod restrict;
mod simplify;
mod unsupported;
mod variables;

use std::process::Command;

pub use ptx::ptx_versions;

use crate::error::{Error, Result};
use crate::frontend::Language;
use crate::gpu_arithmetic;
use crate::library::{self, Device};
use crate::llvm::{Module, Opcode, Value};
use crate::options::Options;
use crate::target::{NEWEST_PTX, Target};
use crate::toolchain::{Attempt, Toolchain};
use simplify::simplify;

/// The image of `program` for a GPU.
pub fn compile(
    program: &Module,
    options: &Options,
    tools: &Toolchain,
    target: &Target,
) -> Result<Vec<u8>> {
    link_static_destructors(program, tools, target)?;
    variables::prepare(program)?;
    keep_only_kernels(program)?;
    if let Target::Amd(_) = target {
        // Clang 19 marks OpenMP's kernels in NVIDIA's way too, and reading them keeps only that.
        let kernels = program.functions().into_iter();
        kernels
            .filter(|one| one.is_gpu_kernel())
            .for_each(Value::make_amd_kernel);
    }
    restrict::weaken_across_barriers(program)?;
    let generator = Generator {
        options,
        tools,
        target,
    };
    let program = generator.complete(program)?;
    unsupported::refuse(&program, target)?;
    if let Target::Nvidia { .. } = target {
        variables::break_cycles(&program)?;
        // LLVM would drop the ordering of these.
        let instructions = program
            .functions()
            .into_iter()
            .flat_map(Value::instructions);
        instructions
            .filter(|one| one.is(Opcode::LLVMAtomicRMW))
            .for_each(Value::order_by_fences);
    }
    let with_positions = program.bitcode();
    if !options.keeps_debug_info() {
        program.strip_debug_info();
    }
    let bitcode = program.bitcode();
    let generate = |ptx_version| generator.generate(&bitcode, ptx_version);
    let attempt = match target {
        &Target::Nvidia { ptx_version, .. } => ptx::in_oldest_version(
            &program,
            ptx_version.max(options.ptx.unwrap_or(0)),
            generate,
        )?,
        _ => generate(NEWEST_PTX)?,
    };
    let doing = format!("generating code for {target}");
    if attempt.output.is_some() {
        return attempt.report(&doing);
    }
    // Once more, for a message that says where.
    let attempt = generator.generate(&with_positions, NEWEST_PTX)?;
    match attempt.crash() {
        Some(crash) => {
            let program = Module::parse(&with_positions).map_err(Error::Compile)?;
            Err(unsupported::explain(&program, &crash, target))
        }
        None => attempt.report(&doing),
    }
}

/// C++ registers those with the C library, which a GPU lacks.
fn link_static_destructors(program: &Module, tools: &Toolchain, target: &Target) -> Result<()> {
    let Some(register) = program
        .function("__cxa_atexit")
        .filter(|f| f.is_declaration())
    else {
        return Ok(());
    };
    let mut clang = tools.clang(target);
    clang.args(["-O2", &format!("-DCAPACITY={}", register.calls().len())]);
    let source = tools.write("atexit.c", b"#include <__olx_cc_atexit.h>\n")?;
    program
        .link(tools.read_source(clang, &source)?)
        .map_err(Error::Compile)
}

/// Nothing outside an image can call its other functions.
fn keep_only_kernels(program: &Module) -> Result<()> {
    let defined = program
        .functions()
        .into_iter()
        .filter(|one| !one.is_declaration());
    let (kernels, others): (Vec<_>, Vec<_>) = defined.partition(|one| one.is_gpu_kernel());
    if !kernels.is_empty() {
        others.into_iter().for_each(Value::internalize);
    }
    program.run_passes("globaldce").map_err(Error::Compile)
}

/// Runs clang on bitcode.
struct Generator<'a> {
    options: &'a Options,
    tools: &'a Toolchain,
    target: &'a Target,
}

impl Generator<'_> {
    /// The user's flags override `tuning`.
    fn clang(
        &self,
        name: &str,
        bitcode: &[u8],
        ptx_version: u32,
        tuning: &[&str],
    ) -> Result<Command> {
        // Each instruction says what it allows. These would apply to the library too.
        let is_for_sources = |flag: &String| flag.contains("math") || flag.starts_with("-ffp-");
        let mut flags = self.options.code_flags(self.target);
        flags.retain(|flag| !is_for_sources(flag));
        let mut clang = self.tools.clang_with_ptx(self.target, ptx_version);
        clang
            .args([
                &self.options.level(),
                "-Wno-override-module",
                "-Wno-pass-failed",
            ])
            .args(tuning)
            .args(flags);
        clang.arg(
            self.tools
                .write(&format!("{}.{name}", self.target), bitcode)?,
        );
        Ok(clang)
    }

    /// The optimized program, with the library.
    fn complete(&self, program: &Module) -> Result<Module> {
        let finish = |program: &Module, flags| {
            library::link(program, self.tools, Device::Gpu(self.target))?;
            self.optimize(program, flags)
        };
        if let Target::Amd(_) = self.target {
            let program = finish(program, &[])?;
            if self.options.has_gpu_arithmetic {
                gpu_arithmetic::saturate_wide_casts(&program);
            }
            return Ok(program);
        }
        let program = match self.is_worth_simplifying()? {
            true => {
                library::make_calls(program);
                finish(&simplify(program, self)?, &simplify::SECOND_FLAGS)?
            }
            false => finish(program, &[])?,
        };
        copies::widen(&program);
        Ok(program)
    }

    /// Bitcode is mostly optimized already, and a program waits for it to load.
    fn is_worth_simplifying(&self) -> Result<bool> {
        let mut sources = self.options.sources()?.into_iter();
        let has_text = sources.any(|source| source.language != Language::Ir);
        Ok(has_text && ["-O2", "-O3"].contains(&&*self.options.level()))
    }

    fn optimize(&self, program: &Module, tuning: &[&str]) -> Result<Module> {
        let mut clang = self.clang("bc", &program.bitcode(), NEWEST_PTX, tuning)?;
        clang.args(["-c", "-emit-llvm"]);
        let bitcode = self.tools.run(
            clang,
            "optimized.bc",
            &format!("optimizing for {}", self.target),
        )?;
        Module::parse(&bitcode).map_err(Error::Compile)
    }

    fn generate(&self, bitcode: &[u8], ptx_version: u32) -> Result<Attempt> {
        let mut clang = self.clang("optimized.bc", bitcode, ptx_version, &[])?;
        clang.args(["-Xclang", "-disable-llvm-passes"]);
        // In place of library calls for conversions of 128-bit integers.
        clang.arg("-mllvm=-expand-fp-convert-bits=64");
        match self.target {
            Target::Amd(_) => clang.arg(self.tools.linker()?),
            _ => clang.arg("-S"),
        };
        self.tools.attempt(clang, &format!("{}.image", self.target))
    }
}
