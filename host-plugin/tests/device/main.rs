//! The host device through the core's Rust API, with kernels built by GCC and clang.

#![cfg(not(loom))]

mod cooperative;
mod faults;
mod floats;
mod header;
mod images;
mod memory;
mod process;
mod programs;
mod queues;
mod support;
