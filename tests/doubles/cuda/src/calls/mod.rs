//! The driver's entry points.

mod copies;
mod devices;
mod graphs;
mod memory;
mod modules;
mod streams;
