//! The clang commands that read a source.
//!
//! CUDA is read as HIP too: only there does clang 22 compile for every target's triple
//! and lower `__managed__`, and so the runtime has one way to register kernels.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::CUDA_RELEASE;
use super::request::{Content, Dialect, Language, Request};
use super::targets::{sm_number, wave_size};
use crate::error::{Error, Result};
use crate::target::{NEWEST_PTX, Target};
use crate::toolchain::Toolchain;

/// What nvcc and GCC accept, and clang by default does not.
const LENIENCE: &[&str] = &[
    "-Wno-c++11-narrowing",
    "-Wno-register",
    "-Wno-reserved-user-defined-literal",
    "-Wno-missing-template-arg-list-after-template-kw",
    "-Wno-invalid-constexpr",
    "-Wno-vla-cxx-extension",
    "-Wno-error=non-pod-varargs",
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-pointer-types",
    "-Wno-unknown-warning-option",
    "-Wno-ignored-optimization-argument",
    "-Wno-pass-failed",
];

/// Device code relies on what nvcc does not exploit: it reads floats through vectors of
/// integers, shuffles variables that only some lanes have set, and omits `return`s.
const DEVICE_LENIENCE: &[&str] = &[
    "-fno-strict-aliasing",
    "-Xclang=-no-enable-noundef-analysis",
    "-fno-strict-return",
];

/// The GPU whose dialect the CPU's pass, and the host's, are read in.
const STAND_IN: &str = "sm_75";

/// The installed headers and runtime library.
pub struct Installation {
    pub headers: PathBuf,
    pub libraries: PathBuf,
}

impl Installation {
    /// The tree that this executable is in.
    pub fn find() -> Result<Self> {
        let own = std::env::current_exe().map_err(Error::in_file("ol-cc".as_ref()))?;
        let prefix = own.ancestors().nth(2).unwrap_or(&own);
        let headers = prefix.join("include/cuda");
        headers.metadata().map_err(Error::in_file(&headers))?;
        Ok(Self {
            headers,
            libraries: prefix.join("lib"),
        })
    }
}

/// What every step of one command needs.
pub struct Build<'a> {
    pub request: &'a Request,
    pub installation: Installation,
    pub tools: Toolchain,
}

impl Build<'_> {
    /// The command for a source that holds only host code, in clang's `language`.
    pub fn host_source(&self, language: &str) -> Command {
        let mut clang = self.reader(language);
        clang.args(&self.request.host_flags);
        clang
    }

    /// The command for the host's code in `source`.
    pub fn host_pass(&self, source: &Path, language: Language) -> Command {
        let targets = &self.request.targets;
        let gpu = targets.iter().find(|target| **target != Target::Host);
        let mut clang = self.pass(source, language, gpu.unwrap_or(&Target::Host));
        // Its builtins are the ones that device code may name.
        let is_amd = |target: &&Target| matches!(target, Target::Amd(_));
        let amd = targets.iter().find(is_amd);
        let dialect = amd.filter(|_| language == Language::Hip).or(gpu);
        clang.args(offload_flags(dialect.unwrap_or(&Target::Host)));
        clang.arg("--cuda-host-only");
        for flag in &self.request.host_flags {
            // clang's driver would take it for a request to offload OpenMP too.
            clang.arg(if is_openmp(flag) {
                "-Xclang=-fopenmp"
            } else {
                flag
            });
        }
        clang
    }

    /// The command for the device code in `source`.
    pub fn device_pass(&self, source: &Path, language: Language, target: &Target) -> Command {
        let mut clang = self.pass(source, language, target);
        clang.args(offload_flags(target)).arg("--cuda-device-only");
        // The host's pass gives the warnings, once.
        clang.args(["-w", "-fno-math-errno"]).args(DEVICE_LENIENCE);
        // For the positions of errors that are found later.
        clang.arg("-gline-tables-only");
        let sm = sm_number(target.processor());
        clang.arg(match (target, sm) {
            (Target::Host, _) => "-D__OLX_FOR_CPU".into(),
            (_, None) => "-D__OLX_FOR_AMD".into(),
            (_, Some(sm)) => format!("-D__OLX_FOR_NVIDIA={sm}"),
        });
        clang.arg("-U__CUDA_ARCH__");
        if language == Language::Cuda {
            let arch = sm.map_or(self.request.cuda_arch, |sm| 10 * sm);
            clang.arg(format!("-D__CUDA_ARCH__={arch}"));
        }
        // Host code must still parse. With a later version, <omp.h> would need its pragmas.
        let has_openmp = self.request.host_flags.iter().any(|flag| is_openmp(flag));
        clang.args(has_openmp.then_some("-D_OPENMP=201511"));
        // clang would lower the call to one of a vendor's library.
        clang.arg("-fno-builtin-printf");
        if let Target::Amd(_) = target {
            // Or else an atomic on host memory could be dropped.
            clang.args(["-fatomic-fine-grained-memory", "-fatomic-remote-memory"]);
        }
        clang.args(&self.request.device_flags);
        clang
    }

    fn pass(&self, source: &Path, language: Language, target: &Target) -> Command {
        let mut clang = self.reader("hip");
        clang.args(["-nogpuinc", "-nogpulib", "--no-gpu-bundle-output"]);
        // With ROCm installed, clang would add wrappers of the standard headers.
        clang.arg("-nohipwrapperinc");
        clang.arg(format!("-cuid={:x}", self.unit_id(source)));
        clang.args(self.request.is_relocatable.then_some("-fgpu-rdc"));
        let lanes = wave_size(target, self.request.host_lanes(language));
        clang.arg(format!("-D__OLX_WAVE_SIZE={lanes}"));
        let headers = &self.installation.headers;
        clang
            .arg("-isystem")
            .arg(headers.join("offload_device/std"));
        let implicit = match language {
            Language::Cuda => {
                clang.args(["-U__HIP__", "-U__HIPCC__", "-U__HIP_DEVICE_COMPILE__"]);
                clang.args(["-D__CUDACC__", "-D__CUDACC_EXTENDED_LAMBDA__"]);
                clang.args(nvcc_macros());
                clang.args(self.request.is_relocatable.then_some("-D__CUDACC_RDC__"));
                "cuda_runtime.h"
            }
            Language::Hip => {
                clang.arg("-D__HIP_PLATFORM_AMD__");
                match Content::of(source, Dialect::OlCc) {
                    Content::HostSource(_) if self.request.dialect == Dialect::Hipcc => {
                        "offload_device/hipcc_prelude.h"
                    }
                    _ => "hip/hip_runtime.h",
                }
            }
        };
        // Through `-Xclang` it would follow the user's own `-include`s.
        let mut first = self.tools.bare_clang();
        first.arg("-include").arg(implicit).args(clang.get_args());
        first
    }

    fn reader(&self, language: &str) -> Command {
        let mut clang = self.tools.bare_clang();
        clang.args(["-x", language]);
        let standard = self.request.standard.as_deref();
        let standard = standard.filter(|name| name.contains("++") == (language != "c"));
        // nvcc gives its host compiler the GNU dialect.
        clang.args(standard.map(|name| format!("-std={}", name.replace("c++", "gnu++"))));
        clang.arg("-isystem").arg(&self.installation.headers);
        clang.args(&self.request.source_flags).args(LENIENCE);
        match self.request.dialect {
            Dialect::Nvcc if language != "hip" => clang.args(nvcc_macros()),
            Dialect::Hipcc if language != "hip" => clang.arg("-D__HIP_PLATFORM_AMD__"),
            _ => &mut clang,
        };
        clang
    }

    /// Tells this compilation of `source` from any other in a program. All its passes
    /// must agree on it.
    fn unit_id(&self, source: &Path) -> u64 {
        let mut hasher = DefaultHasher::new();
        let request = self.request;
        let path = std::path::absolute(source).ok();
        (path, &request.output, &request.source_flags).hash(&mut hasher);
        hasher.finish()
    }
}

fn is_openmp(flag: &str) -> bool {
    flag == "-fopenmp" || flag.starts_with("-fopenmp=")
}

fn nvcc_macros() -> [String; 3] {
    let (major, minor) = CUDA_RELEASE;
    [
        "-D__NVCC__".into(),
        format!("-D__CUDACC_VER_MAJOR__={major}"),
        format!("-D__CUDACC_VER_MINOR__={minor}"),
    ]
}

fn offload_flags(target: &Target) -> Vec<String> {
    match target {
        Target::Host => offload_flags(&STAND_IN.parse().expect("it is a known GPU")),
        Target::Amd(id) => vec![format!("--offload-arch={id}")],
        Target::Nvidia { name, .. } => vec![
            format!("--offload={}", target.triple()),
            format!("--offload-arch={name}"),
            format!("--cuda-feature=+ptx{NEWEST_PTX}"),
        ],
    }
}
