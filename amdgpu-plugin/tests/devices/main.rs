//! The cases that only this back end has, through the C API and the plugin's file.
//!
//! Started as `devices conform ...`, this program is `ol conform` with those cases; `check.sh` runs
//! the `gpu.` ones that way. Under `cargo test` it runs all the others on the double.

mod faults;
mod gpu;
mod heap;
mod hip;
mod managed;
mod packets;
mod printing;
mod sharing;
mod start;
mod sweep;

use clap::Parser;
use libtest_mimic::{Arguments, Trial};
use offload_conformance::prelude::*;
use offload_hsa_double::{GPUS_VARIABLE, QUIRKS_VARIABLE, images};
use offload_test_support::{run, staged_library, staged_prefix};
use std::process::{Command, ExitCode};

/// The double's processors; the plugin has no figures for the last.
const PROCESSORS: &[&str] = &[
    "gfx908:sramecc+:xnack-",
    "gfx90a:sramecc+:xnack-",
    "gfx942:sramecc+:xnack-",
    "gfx950:sramecc+:xnack+",
    "gfx1030",
    "gfx1100",
    "gfx1201",
    "gfx1250",
];

#[derive(Parser)]
enum Cli {
    Conform(offload_conformance::Args),
}

fn load() -> anyhow::Result<Api> {
    // SAFETY: the file is this project's library for LLVM 23.
    Ok(unsafe { Api::new(staged_library(23)) }?)
}

fn amd_gpus() -> Vec<Device> {
    let is_amd = |device: &Device| device.backend() == OL_PLATFORM_BACKEND_AMDGPU;
    Device::all().into_iter().filter(is_amd).collect()
}

fn image(device: Device, flags: &[&str]) -> Vec<u8> {
    images::models(&device.target().unwrap(), flags)
}

/// Loads an image, and leaves the program to the shutdown.
fn try_load(gpu: Device, image: &[u8]) -> Status {
    let mut program = null_mut();
    ol!(olCreateProgram(
        gpu.handle,
        image.as_ptr().cast(),
        image.len(),
        &mut program
    ))
}

/// The test kernels on each GPU. All have the same target.
fn programs() -> Vec<Program> {
    let gpus = amd_gpus();
    let image = image(gpus[0], &[]);
    gpus.iter().map(|gpu| gpu.load(&image)).collect()
}

/// Runs the cases whose names contain `filter`, on the double.
fn on_double(name: String, filter: &'static str, variables: Vec<(&'static str, String)>) -> Trial {
    Trial::test(name, move || {
        let mut command = Command::new(std::env::current_exe()?);
        command.args([
            "conform",
            "--device",
            "0",
            "--require",
            "amdgpu",
            "--time-limit",
            "600",
            filter,
        ]);
        command
            .env("OFFLOAD_TEST_PREFIX", staged_prefix())
            .env_remove("OFFLOAD_CACHE_MIB");
        let report = run(command
            .envs(offload_hsa_double::environment())
            .envs(variables));
        assert_that!(report, contains_substring(" 0 skipped"));
        Ok(())
    })
}

fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for &processor in PROCESSORS {
        let variables = vec![(GPUS_VARIABLE, format!("{processor},{processor}"))];
        trials.push(on_double(format!("each::{processor}"), "each.", variables));
    }
    let old = vec![(QUIRKS_VARIABLE, "rocm-5 no-peer".into())];
    trials.push(on_double("each::rocm-5-no-peer".into(), "each.", old));
    for filter in ["queue.", "sharing.", "fault.", "sweep.", "start."] {
        trials.push(on_double(format!("double::{filter}"), filter, Vec::new()));
    }
    trials.push(
        Trial::test(
            "real_library_without_a_gpu",
            start::real_library_without_a_gpu,
        )
        .with_ignored_flag(start::has_driver()),
    );
    trials
}

fn main() -> anyhow::Result<ExitCode> {
    offload_conformance::use_cases(&[
        faults::CASES,
        gpu::CASES,
        heap::CASES,
        hip::CASES,
        managed::CASES,
        packets::CASES,
        printing::CASES,
        sharing::CASES,
        start::CASES,
        sweep::CASES,
    ]);
    if std::env::args().nth(1).as_deref() != Some("conform") {
        return Ok(libtest_mimic::run(&Arguments::from_args(), trials()).exit_code());
    }
    let Cli::Conform(arguments) = Cli::parse();
    offload_conformance::run(arguments, load)
}
