//! `ol-cc` as its users run it, and its host images on the real host device.
//!
//! Images for GPUs are only inspected here; the conformance suite runs them.

mod access_order;
mod address_spaces;
mod barriers;
mod build_flags;
mod command_line;
mod generator;
mod gpu_code;
mod in_a_process;
mod language;
mod objects;
mod processors;
mod random;
mod restrict;
mod series;
mod support;
mod types;
mod vectors;
mod waits;
mod waves;
