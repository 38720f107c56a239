//! What a command line asks for.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::target::Target;

/// Whose command line this is.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Dialect {
    #[default]
    OlCc,
    Nvcc,
    Hipcc,
}

/// A language whose sources hold both host and device code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Cuda,
    Hip,
}

/// What an input file holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    SingleSource(Language),
    /// Host code alone, by clang's name for its language.
    HostSource(&'static str),
    /// An object or a library.
    Compiled,
}

impl Content {
    /// The meaning of `-x NAME`. For `none`, file names decide again.
    pub fn named(name: &str) -> Result<Option<Self>> {
        Ok(Some(match name {
            "cu" | "cuda" => Self::SingleSource(Language::Cuda),
            "hip" => Self::SingleSource(Language::Hip),
            "c" => Self::HostSource("c"),
            "c++" => Self::HostSource("c++"),
            "none" => return Ok(None),
            _ => {
                return Err(Error::Usage(format!(
                    "-x {name}: expected cu, hip, c, c++ or none"
                )));
            }
        }))
    }

    /// What `dialect` takes a file to hold, by its name.
    pub fn of(path: &Path, dialect: Dialect) -> Self {
        let is_hipcc = dialect == Dialect::Hipcc;
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("hip") => Self::SingleSource(Language::Hip),
            Some("cu" | "cpp" | "cc" | "cxx") if is_hipcc => Self::SingleSource(Language::Hip),
            Some("cu") => Self::SingleSource(Language::Cuda),
            Some("cpp" | "cc" | "cxx" | "c++" | "C") => Self::HostSource("c++"),
            Some("c") => Self::HostSource("c"),
            _ => Self::Compiled,
        }
    }
}

/// An operand of the link. Their order matters to the linker.
pub enum Input {
    File(PathBuf, Content),
    /// `-lNAME`
    Library(String),
    /// `-Wl,...` and the like.
    LinkerFlag(String),
}

/// The kind of output.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Product {
    /// An executable, or with `-shared` a library.
    #[default]
    Linked,
    Objects,
    StaticLibrary,
    /// The object that holds the device code of all `-rdc` inputs.
    DeviceLink,
    Image,
    /// The text of the first NVIDIA target's image.
    Ptx,
    /// The output of the host's preprocessor, for `-E`, `-M` and `-MM`.
    Preprocessed,
}

/// A command line, sorted by the step that each flag is for.
#[derive(Default)]
pub struct Request {
    pub dialect: Dialect,
    pub product: Product,
    pub inputs: Vec<Input>,
    pub output: Option<PathBuf>,
    /// Where outputs go that are named after their sources.
    pub output_folder: PathBuf,
    /// Empty if `ol cc` was given none, which suits a link.
    pub targets: Vec<Target>,
    /// `__CUDA_ARCH__` on the targets that have none of their own.
    pub cuda_arch: u32,
    /// Lanes in a wave of the CPU, if given.
    pub host_lanes: Option<u32>,
    /// For each work-item on an NVIDIA GPU; 0 for no limit.
    pub max_registers: u32,
    pub is_relocatable: bool,
    pub standard: Option<String>,
    pub library_folders: Vec<PathBuf>,
    /// For every reading of a source.
    pub source_flags: Vec<String>,
    /// For the host's code, and the link.
    pub host_flags: Vec<String>,
    /// For the reading of a source for a target.
    pub device_flags: Vec<String>,
    /// `-MD` and its kin.
    pub dependency_flags: Vec<String>,
    /// Options of plain `ol cc`, for the lowering of device code.
    pub lowering_flags: Vec<String>,
}

impl Request {
    /// The input files, in order.
    pub fn files(&self) -> impl Iterator<Item = (&Path, Content)> {
        self.inputs.iter().filter_map(|input| match input {
            Input::File(path, content) => Some((&**path, *content)),
            _ => None,
        })
    }

    /// Lanes in a wave of the CPU, for sources in `language`.
    pub fn host_lanes(&self, language: Language) -> u32 {
        match language {
            Language::Cuda => 32,
            Language::Hip => self.host_lanes.unwrap_or(32),
        }
    }
}
