//! The flags of `ol cc` and `ol-hipcc`, which are a C++ compiler's with a few more.
//! clap cannot read these: any that we do not know is clang's to judge.

use std::ffi::OsString;
use std::path::Path;

use super::request::{Content, Dialect, Input, Product, Request};
use super::targets;
use crate::error::{Error, Result};
use crate::options::spelling;

/// Flags whose value is attached, or the next word.
#[rustfmt::skip]
const JOINED: &[&str] = &[
    "-include", "-imacros", "-isystem", "-iquote", "-idirafter", "-MF", "-MT", "-MQ", "-o", "-I",
    "-D", "-U", "-L", "-l", "-x",
];

/// Flags whose value follows `=`, or is the next word.
#[rustfmt::skip]
const LONG: &[&str] = &[
    "--target", "--output", "--offload-arch", "--amdgpu-target", "--lanes", "--cpu", "--ptx",
    "--std", "-std", "--save-temps", "--rocm-path", "--hip-path", "--sysroot", "-Xlinker",
    "-Xclang", "-mllvm", "-Xarch_host", "-Xarch_device", "--output-directory", "--max-registers",
];

/// Beginnings of the flags that say how to generate the host's code, or to link it.
#[rustfmt::skip]
const HOST_ONLY: &[&str] = &[
    "-m", "-fopenmp", "-fPI", "-fpi", "-fstack", "-fvisibility", "-fprofile", "-fcf-", "-fno-omit",
    "-ftest-", "-fuse-ld", "--coverage", "-pg", "-shared", "-static", "-pie", "-no-pie",
    "-rdynamic",
];

/// What the runtime library stands in for.
const RUNTIME_LIBRARIES: &[&str] = &[
    "cudart",
    "cudart_static",
    "cudadevrt",
    "cuda",
    "culibos",
    "amdhip64",
    "nvToolsExt",
];

/// Beginnings of the names of libraries that run only on their vendor's own runtime.
#[rustfmt::skip]
const VENDOR_LIBRARIES: &[&str] = &[
    "cublas", "cufft", "curand", "cusparse", "cusolver", "cudnn", "nccl", "nppi", "npps", "nvrtc",
    "hipblas", "hipfft", "hiprand", "hipsparse", "hipsolver", "rocblas", "rocfft", "rocrand",
    "rocsparse", "rocsolver", "rccl", "MIOpen",
];

/// The arguments as text, with each `@FILE` replaced by its words.
pub fn expand(arguments: &[OsString]) -> Result<Vec<String>> {
    let mut words = Vec::new();
    for argument in arguments {
        spelling::expand(argument.clone(), 0, &mut words)?;
    }
    let not_text = |word: OsString| Error::Usage(format!("{} is not UTF-8", word.display()));
    let text = words.into_iter().map(OsString::into_string);
    text.map(|word| word.map_err(not_text)).collect()
}

/// Pairs each flag with its value. Other words come alone, and so does a flag that
/// lacks its value.
fn pair(words: &[String]) -> Vec<(&str, Option<&str>)> {
    let mut words = words.iter().map(String::as_str);
    let mut pairs = Vec::new();
    while let Some(word) = words.next() {
        let long = word.split_once('=').filter(|(name, _)| LONG.contains(name));
        let joined = JOINED.iter().find(|name| word.starts_with(**name));
        pairs.push(match (long, joined) {
            _ if LONG.contains(&word) || JOINED.contains(&word) => (word, words.next()),
            (Some((name, value)), _) => (name, Some(value)),
            (None, Some(&name)) => (name, Some(&word[name.len()..])),
            (None, None) => (word, None),
        });
    }
    pairs
}

/// Whether the words of `ol cc` are about a whole program, not kernels alone.
pub fn name_a_program(words: &[String]) -> bool {
    pair(words).into_iter().any(|flag| match flag {
        ("-x", Some("cu" | "cuda" | "hip")) => true,
        (word, None) if !word.starts_with('-') => [".cu", ".hip", ".o", ".a", ".so"]
            .iter()
            .any(|extension| word.ends_with(extension)),
        _ => false,
    })
}

fn begins_with_any(word: &str, beginnings: &[&str]) -> bool {
    beginnings.iter().any(|start| word.starts_with(start))
}

/// What is known only at the end of the command line.
#[derive(Default)]
struct Pending {
    /// Set by `-x`.
    content: Option<Content>,
    chosen_targets: Vec<String>,
    named_gpus: Vec<String>,
    level: Option<String>,
    debug: bool,
    debug_device: bool,
}

impl Request {
    /// Reads a command line. nvcc's must have been translated.
    pub fn read(dialect: Dialect, mut words: Vec<String>) -> Result<Self> {
        // A vendor's names no folder, so ours needs its `=` there.
        words.retain(|word| dialect == Dialect::OlCc || word != "--save-temps");
        let mut request = Self {
            dialect,
            ..Self::default()
        };
        let mut pending = Pending::default();
        for (flag, value) in pair(&words) {
            match value {
                Some(value) => request.take_pair(flag, value, &mut pending)?,
                None => request.take_word(flag, &mut pending)?,
            }
        }
        request.targets = targets::choose(dialect, &pending.chosen_targets, &pending.named_gpus)?;
        request.cuda_arch = targets::cuda_arch(&pending.named_gpus, &request.targets);
        request.set_optimization(&pending);
        Ok(request)
    }

    fn take_pair(&mut self, flag: &str, value: &str, pending: &mut Pending) -> Result<()> {
        let both = [flag.to_owned(), value.to_owned()];
        let list = value.split(',').map(str::to_owned);
        match flag {
            "-o" | "--output" => self.output = Some(value.into()),
            "--output-directory" => self.output_folder = value.into(),
            "-x" => pending.content = Content::named(value)?,
            "--target" => pending.chosen_targets.extend(list),
            "--offload-arch" | "--amdgpu-target" => pending.named_gpus.extend(list),
            "--std" | "-std" => self.standard = Some(value.into()),
            "--lanes" => match value.parse() {
                Ok(lanes @ (32 | 64)) => self.host_lanes = Some(lanes),
                _ => return Err(Error::Usage(format!("--lanes {value}: expected 32 or 64"))),
            },
            "--max-registers" => {
                let bad =
                    |_| Error::Usage(format!("a limit of {value} registers: expected a number"));
                self.max_registers = value.parse().map_err(bad)?;
            }
            "--cpu" | "--ptx" | "--save-temps" => {
                self.lowering_flags.push(format!("{flag}={value}"))
            }
            "--rocm-path" | "--hip-path" => {}
            "-L" => self.library_folders.push(value.into()),
            "-l" if RUNTIME_LIBRARIES.contains(&value) => {}
            // clang's code calls its own OpenMP library, which also serves GCC's.
            "-l" if value == "gomp" => self.inputs.push(Input::LinkerFlag("-fopenmp".into())),
            "-l" if begins_with_any(value, VENDOR_LIBRARIES) => {
                return Err(Error::Usage(format!(
                    "-l{value}: vendor libraries are not supported"
                )));
            }
            "-l" => self.inputs.push(Input::Library(value.into())),
            "-Xlinker" => self.inputs.extend(both.map(Input::LinkerFlag)),
            "-Xarch_host" => self.host_flags.push(value.into()),
            "-Xarch_device" => self.take_device_flag(value),
            "-MF" | "-MT" | "-MQ" => self.dependency_flags.extend(both),
            "-mllvm" | "--sysroot" => self.device_and_host(&both),
            // A toolkit's own headers must not hide ours.
            "-I" | "-isystem" if holds_a_runtime(value.as_ref()) => {
                self.source_flags
                    .extend(["-idirafter".into(), value.into()]);
            }
            _ => self.source_flags.extend(both),
        }
        Ok(())
    }

    fn take_word(&mut self, word: &str, pending: &mut Pending) -> Result<()> {
        match word {
            "-c" if self.product == Product::Linked => self.product = Product::Objects,
            "-c" | "--hip-link" | "-pipe" => {}
            "--image" | "--genco" | "--cuda-device-only" => self.product = Product::Image,
            "--emit-ptx" => self.product = Product::Ptx,
            "--device-link" => self.product = Product::DeviceLink,
            "--emit-static-lib" => self.product = Product::StaticLibrary,
            "-E" | "-M" | "-MM" => {
                self.product = Product::Preprocessed;
                self.dependency_flags.push(word.into());
            }
            "-MD" | "-MMD" | "-MP" => self.dependency_flags.push(word.into()),
            "-rdc" | "-rdc=true" | "-fgpu-rdc" => self.is_relocatable = true,
            "-rdc=false" | "-fno-gpu-rdc" => self.is_relocatable = false,
            "-G" => pending.debug_device = true,
            "-v" | "--verbose" | "--fibers" => self.lowering_flags.push(word.into()),
            "-munsafe-fp-atomics" => self.device_flags.push(word.into()),
            "-S" | "-emit-llvm" | "--emit-llvm" | "-mwavefrontsize64" => {
                return Err(Error::Usage(format!(
                    "{word} is not supported for CUDA and HIP programs"
                )));
            }
            _ if LONG.contains(&word) || JOINED.contains(&word) => {
                return Err(Error::Usage(format!("{word} needs a value")));
            }
            // The device code is found through the symbols of a finished object.
            _ if word.starts_with("-flto") => {}
            _ if word.starts_with("-Wl,") => self.inputs.push(Input::LinkerFlag(word.into())),
            _ if word.starts_with("-O") => pending.level = Some(word.into()),
            _ if word.starts_with("-g") => {
                pending.debug = word != "-g0";
                self.host_flags.push(word.into());
            }
            _ if word.starts_with("-fsanitize=") => {
                self.host_flags.push(word.into());
                self.lowering_flags.push(word.into());
            }
            _ if begins_with_any(word, &["-ffast-math", "-ffp-contract"]) => {
                self.host_flags.push(word.into());
                self.take_device_flag(word);
            }
            _ if word == "-s" || begins_with_any(word, HOST_ONLY) => {
                self.host_flags.push(word.into());
            }
            _ if word.starts_with('-') => self.source_flags.push(word.into()),
            _ => {
                let by_name = Content::of(word.as_ref(), self.dialect);
                let is_object = [".o", ".a", ".so"].iter().any(|end| word.ends_with(end));
                let content = pending.content.filter(|_| !is_object).unwrap_or(by_name);
                self.inputs.push(Input::File(word.into(), content));
            }
        }
        Ok(())
    }

    fn take_device_flag(&mut self, flag: &str) {
        self.device_flags.push(flag.into());
        // The mathematics that the lowering supplies depends on these.
        if begins_with_any(flag, &["-ffast-math", "-fapprox-func"]) {
            self.lowering_flags.push(flag.into());
        }
    }

    fn device_and_host(&mut self, flags: &[String]) {
        self.host_flags.extend_from_slice(flags);
        self.device_flags.extend_from_slice(flags);
    }

    /// Each compiler has its own defaults. nvcc's `-O` and `-g` are for the host alone.
    fn set_optimization(&mut self, pending: &Pending) {
        let is_nvcc = self.dialect == Dialect::Nvcc;
        let level = pending.level.as_deref().unwrap_or(match self.dialect {
            Dialect::Hipcc => "-O3",
            Dialect::OlCc if !pending.debug => "-O2",
            _ => "-O0",
        });
        self.host_flags.insert(0, level.into());
        let device_level = match level {
            _ if pending.debug_device => "-O0",
            "-O0" | "-O1" | "-O2" | "-Os" if !is_nvcc => level,
            _ => "-O3",
        };
        let is_debugged = pending.debug_device || (pending.debug && !is_nvcc);
        for flags in [&mut self.device_flags, &mut self.lowering_flags] {
            flags.insert(0, device_level.into());
            flags.extend(is_debugged.then(|| "-g".into()));
        }
    }
}

fn holds_a_runtime(folder: &Path) -> bool {
    ["crt/host_config.h", "hip/amd_detail"]
        .iter()
        .any(|mark| folder.join(mark).exists())
}
