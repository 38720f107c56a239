//! From the inputs to the output files.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use super::passes::{Build, Installation};
use super::request::{Content, Dialect, Input, Language, Product, Request};
use super::{device, embed};
use crate::error::{Error, Result};
use crate::link;
use crate::llvm::Module;
use crate::target::Target;
use crate::toolchain::{Toolchain, as_operand};

/// Does what the command line asks.
pub fn run(request: &Request) -> Result<()> {
    check(request)?;
    let installation = Installation::find()?;
    let tools = Toolchain::new(&device::options(request, &installation, &Target::Host, 32)?)?;
    let build = Build {
        request,
        installation,
        tools,
    };
    let mut sources = request.files().filter(|file| file.1 != Content::Compiled);
    let named = |source: &Path, extension| match &request.output {
        Some(output) => output.clone(),
        None => (request
            .output_folder
            .join(source.file_name().unwrap_or_default()))
        .with_extension(extension),
    };
    match request.product {
        Product::Preprocessed => sources.try_for_each(|file| build.preprocess(file)),
        Product::Objects => sources.try_for_each(|file| build.compile(file, &named(file.0, "o"))),
        Product::Image => {
            sources.try_for_each(|file| build.write_image(file, &named(file.0, "img")))
        }
        Product::Ptx => sources.try_for_each(|file| build.write_image(file, &named(file.0, "ptx"))),
        Product::Linked | Product::StaticLibrary | Product::DeviceLink => build.link(),
    }
}

fn check(request: &Request) -> Result<()> {
    let refuse = |problem: &str| Err(Error::Usage(problem.into()));
    let existing_output = request
        .output
        .as_ref()
        .and_then(|path| path.canonicalize().ok());
    for (input, content) in request.files() {
        if Some(input.canonicalize().map_err(Error::in_file(input))?) == existing_output {
            let input = input.display();
            return refuse(&format!("the output would overwrite the input {input}"));
        }
        if matches!(content, Content::SingleSource(_)) && request.targets.is_empty() {
            return refuse("--target is required: host, sm_90, gfx942, ...");
        }
    }
    let sources = request.files().filter(|file| file.1 != Content::Compiled);
    match (request.product, sources.count()) {
        (Product::Linked | Product::StaticLibrary | Product::DeviceLink, _) | (_, 1) => Ok(()),
        (_, 0) => refuse("no input is a source (.cu, .hip, .c, .cpp); -x names a language"),
        _ if request.output.is_some() => refuse("-o names one file, but each source gives its own"),
        _ => Ok(()),
    }
}

impl Build<'_> {
    /// Runs a command whose messages go to the user.
    pub fn run(&self, command: &mut Command, doing: &str) -> Result<()> {
        let status = command.status();
        match status.map_err(Error::in_file(command.get_program().as_ref()))? {
            status if status.success() => Ok(()),
            _ => Err(Error::Compile(format!("{doing} failed"))),
        }
    }

    fn host_command(&self, (source, content): (&Path, Content)) -> Command {
        let mut clang = match content {
            Content::SingleSource(language) => self.host_pass(source, language),
            Content::HostSource(language) => self.host_source(language),
            Content::Compiled => unreachable!("only sources are compiled"),
        };
        clang.args(&self.request.dependency_flags);
        clang.arg(as_operand(source));
        clang
    }

    fn preprocess(&self, file: (&Path, Content)) -> Result<()> {
        let mut clang = self.host_command(file);
        if let Some(output) = &self.request.output {
            clang.arg("-o").arg(output);
        }
        self.run(&mut clang, &format!("reading {}", file.0.display()))
    }

    /// Writes the object of a source.
    fn compile(&self, file: (&Path, Content), output: &Path) -> Result<()> {
        let (source, content) = file;
        let doing = format!("compiling {}", source.display());
        let mut host = self.host_command(file);
        self.name_dependencies(&mut host, output);
        host.args(["-c", "-o"]);
        let Content::SingleSource(language) = content else {
            return self.run(host.arg(output), &doing);
        };

        let host_object = self.tools.path("host.o");
        host.arg(&host_object);
        let device_code = |target| {
            let program = self.read(source, language, target)?;
            if self.request.is_relocatable {
                return Ok((target, program.bitcode()));
            }
            let image = self.image(program, target, self.request.host_lanes(language));
            Ok((target, image.map_err(|error| self.advise(error, target))?))
        };
        let (host_result, device_code) = thread::scope(|scope| {
            let host_pass = scope.spawn(|| host.output());
            let targets = self.request.targets.iter();
            let device_code = targets.map(device_code).collect::<Result<Vec<_>>>();
            (host_pass.join().expect("it does not panic"), device_code)
        });
        // After a target's errors, the host's pass would only repeat them.
        let device_code = device_code?;
        let host_result = host_result.map_err(Error::in_file(source))?;
        let _ = std::io::stderr().write_all(&host_result.stderr);
        if !host_result.status.success() {
            return Err(Error::Compile(format!("{doing} failed")));
        }

        let mut bytes = fs::read(&host_object).map_err(Error::in_file(&host_object))?;
        let hash = embed::unit_hash(&bytes)?;
        embed::register_first(&mut bytes);
        let device_object = if self.request.is_relocatable {
            embed::spell_names_for_ptx(&mut bytes, &hash);
            self.bitcode_object(&hash, language, &device_code)?
        } else {
            let lanes = self.request.host_lanes(language);
            self.code_object(&[&hash], &embed::fat_binary(&device_code, language, lanes))?
        };
        self.tools.write("host.o", &bytes)?;
        let mut merge = self.tools.bare_clang();
        merge.arg(self.tools.linker()?).arg("-r");
        merge.args([&host_object, &device_object]);
        self.run(merge.arg("-o").arg(output), &doing)
    }

    fn read(&self, source: &Path, language: Language, target: &Target) -> Result<Module> {
        let clang = self.device_pass(source, language, target);
        let unit = self.tools.read_source(clang, source)?;
        device::join_renamed_statics(&unit);
        if let (Target::Nvidia { .. }, limit @ 1..) = (target, self.request.max_registers) {
            device::limit_registers(&unit, limit);
        }
        Ok(unit)
    }

    /// The user of a vendor's command may not have asked for the CPU.
    fn advise(&self, error: Error, target: &Target) -> Error {
        let is_added = *target == Target::Host && self.request.dialect != Dialect::OlCc;
        match error {
            Error::Compile(problem) if is_added && self.request.targets.len() > 1 => {
                let gpu = &self.request.targets[usize::from(self.request.targets[0] == *target)];
                Error::Compile(format!(
                    "{problem}\nTo leave the CPU out, set OFFLOAD_TARGETS={gpu}"
                ))
            }
            error => error,
        }
    }

    /// clang would name the rule and its file after our intermediate object.
    fn name_dependencies(&self, clang: &mut Command, object: &Path) {
        let flags = &self.request.dependency_flags;
        let has = |names: &[&str]| flags.iter().any(|flag| names.contains(&&**flag));
        if !has(&["-MD", "-MMD"]) {
            return;
        }
        let product = self.request.output.as_deref().unwrap_or(object);
        if !has(&["-MT", "-MQ"]) {
            clang.arg("-MQ").arg(product);
        }
        if !has(&["-MF"]) {
            clang.arg("-MF").arg(product.with_extension("d"));
        }
    }

    fn write_image(&self, (source, content): (&Path, Content), output: &Path) -> Result<()> {
        let Content::SingleSource(language) = content else {
            let source = source.display();
            return Err(Error::Usage(format!("{source} is no CUDA or HIP source")));
        };
        let mut targets: Vec<&Target> = self.request.targets.iter().collect();
        if self.request.product == Product::Ptx {
            let is_nvidia = |target: &&Target| matches!(target, Target::Nvidia { .. });
            let nvidia = targets.into_iter().find(is_nvidia);
            targets = vec![nvidia.ok_or(Error::Usage("-ptx needs an NVIDIA target".into()))?];
        }
        let mut images = Vec::new();
        for target in targets {
            let program = self.read(source, language, target)?;
            let lanes = self.request.host_lanes(language);
            images.push((target, self.image(program, target, lanes)?));
        }
        fs::write(output, link::images(images)).map_err(Error::in_file(output))
    }

    /// Compiles the sources, and makes one file of all inputs.
    fn link(&self) -> Result<()> {
        let request = self.request;
        let mut operands: Vec<PathBuf> = Vec::new();
        let mut files: Vec<PathBuf> = Vec::new();
        for (index, input) in request.inputs.iter().enumerate() {
            let file = match input {
                Input::File(path, Content::Compiled) => as_operand(path),
                Input::File(source, content) => {
                    let object = self.tools.path(&format!("unit-{index}.o"));
                    self.compile((source, *content), &object)?;
                    object
                }
                Input::Library(name) => {
                    operands.push(format!("-l{name}").into());
                    files.extend(self.static_library(name));
                    continue;
                }
                Input::LinkerFlag(flag) => {
                    operands.push(flag.into());
                    continue;
                }
            };
            operands.push(file.clone());
            files.push(file);
        }
        let output =
            |default: &str| as_operand(request.output.as_deref().unwrap_or(default.as_ref()));
        match request.product {
            Product::StaticLibrary => {
                // `ar` would keep the members of an earlier build.
                let archive = self.tools.write("library.a", b"!<arch>\n")?;
                let mut ar = Command::new("ar");
                self.run(ar.arg("qcs").arg(&archive).args(files), "archiving")?;
                copy(&archive, &output("a.a"))
            }
            Product::DeviceLink => match self.link_devices(&files)? {
                Some(object) => copy(&object, &output("a_dlink.o")),
                None => copy(&self.assemble("", "none")?, &output("a_dlink.o")),
            },
            _ => {
                let mut clang = self.tools.bare_clang();
                clang.arg("--driver-mode=g++").arg(self.tools.linker()?);
                clang.args(&request.host_flags).args(&request.source_flags);
                for folder in &request.library_folders {
                    clang.arg("-L").arg(folder);
                }
                clang.args(operands).args(self.link_devices(&files)?);
                let libraries = &self.installation.libraries;
                clang.arg("-L").arg(libraries).arg("-loffload_cudart");
                clang
                    .args(["-Xlinker", "-rpath", "-Xlinker"])
                    .arg(libraries);
                self.run(clang.arg("-o").arg(output("a.out")), "linking")
            }
        }
    }

    /// The archive that the linker will take for `-lNAME`, if it is in a `-L` folder.
    fn static_library(&self, name: &str) -> Option<PathBuf> {
        let names = match name.strip_prefix(':') {
            Some(exact) => vec![exact.to_owned()],
            None => vec![format!("lib{name}.so"), format!("lib{name}.a")],
        };
        let folders = self.request.library_folders.iter();
        let mut paths = folders.flat_map(|folder| names.iter().map(|name| folder.join(name)));
        let found = paths.find(|path| path.exists());
        found.filter(|path| path.extension().is_some_and(|extension| extension == "a"))
    }
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::copy(from, to).map(drop).map_err(Error::in_file(to))
}
