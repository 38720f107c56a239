//! The driver's constants, types and function types, from bindgen.
#![allow(missing_docs, non_camel_case_types, non_snake_case)]
#![allow(clippy::undocumented_unsafe_blocks)]

mod constants;
mod functions;
mod types;

pub use constants::*;
pub use functions::*;
pub use types::*;
