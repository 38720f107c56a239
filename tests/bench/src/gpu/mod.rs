//! An NVIDIA GPU: our library beside LLVM 22's and beside the bare driver.
//!
//! All three work in the device's primary context, so the driver can check any of their results.

mod allocation;
mod barrier;
mod contestant;
mod driver;
mod launch;
mod library;
mod transfer;

use crate::Group;
use crate::harness::{Absent, Bench, Comparison, Target, Unit};
use crate::ours::{Device, Runtime, sys};
use anyhow::Result;
use contestant::Contestant;
use driver::Driver;
use library::Library;
use offload_sys::v22;

pub(crate) const GROUP: Group = Group {
    name: "gpu",
    summary: "Launches, copies, fills and allocation on an NVIDIA GPU, beside LLVM and the driver",
    run,
};

/// With the final NUL that the driver needs.
const IMAGE: &str = concat!(include_str!("../../native/gpu_kernels.ptx"), "\0");

const LLVM: &str = "LLVM 22";
const DRIVER: &str = "driver";

struct Contestants<'a> {
    device: Device<'a>,
    ours: Library<'a, sys::Api>,
    llvm: Result<Library<'a, v22::Api>, Absent>,
    driver: Driver,
}

impl Contestants<'_> {
    /// Starts a comparison of the same work by all three, with its targets beside LLVM and
    /// beside the driver.
    fn comparison<'a>(
        &'a self,
        work: &str,
        [beside_llvm, beside_driver]: [Target; 2],
        sample: impl Fn(&dyn Contestant) -> Result<f64> + Copy + 'a,
    ) -> Comparison<'a> {
        let by = move |contestant: &'a dyn Contestant| move || sample(contestant);
        Comparison::new(work, Unit::Seconds, by(&self.ours))
            .optional_peer(LLVM, beside_llvm, self.llvm.as_ref().map(|it| by(it)))
            .peer(DRIVER, beside_driver, by(&self.driver))
    }
}

fn run(bench: &mut Bench) -> Result<()> {
    let runtime = Runtime::start(bench.api()?, sys::OL_PLATFORM_BACKEND_CUDA)?;
    let device = runtime.device()?;
    bench.fact("Card", device.text(sys::OL_DEVICE_INFO_NAME)?);
    let release = std::fs::read_to_string("/sys/module/nvidia/version");
    let release = release.as_deref().map_or("unknown release", str::trim);
    let version = device.text(sys::OL_DEVICE_INFO_DRIVER_VERSION)?;
    bench.fact("CUDA driver", format!("{release}, API {version}"));

    let contestants = &Contestants {
        device,
        ours: Library::ours(device)?,
        llvm: Library::llvm()?,
        driver: Driver::open()?,
    };
    launch::compare(bench, contestants)?;
    transfer::compare_copies(bench, contestants)?;
    transfer::compare_fills(bench, contestants)?;
    allocation::compare(bench, contestants)?;
    launch::compare_replay(bench, contestants)?;
    barrier::compare(bench, contestants)
}
