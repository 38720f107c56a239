//! The kernel headers under each compiler, with no device and no runtime.

mod compile;
mod instructions;
mod target;
