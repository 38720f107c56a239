//! Kernels compiled as HIP, whose barriers come from ROCm's device libraries.

use crate::amd_gpus;
use offload_conformance::prelude::*;
use offload_conformance::support::assert_same;
use offload_hsa_double::images;
use std::process::Command;

pub const CASES: &[Case] = &[
    Case::per_device(
        "gpu.hip_this_grid",
        &[Need::Execution, Need::Cooperative],
        this_grid,
    ),
    Case::once(
        "gpu.hip_this_multi_grid",
        &[Need::Execution, Need::MultiDevice, Need::HostAtomics],
        this_multi_grid,
    ),
];

const SOURCE: &str = "groups.hip";
const GROUP: u32 = 64;
/// Odd, so that the values end up mirrored.
const ROUNDS: u32 = 3;

/// The path of a file of this folder.
pub fn source(file: &str) -> String {
    format!("{}/tests/devices/{file}", env!("CARGO_MANIFEST_DIR"))
}

pub fn load(gpu: Device, file: &str, flags: &[&str]) -> Program {
    gpu.load(&compile(gpu, file, flags))
}

/// Compiles a file of this folder.
pub fn compile(gpu: Device, file: &str, flags: &[&str]) -> Vec<u8> {
    let clang = |path: &str| {
        let mut clang = Command::new("clang-22");
        clang.args([
            "-x",
            "hip",
            "--cuda-device-only",
            "--no-gpu-bundle-output",
            "-O2",
            path,
        ]);
        clang.arg(format!("--offload-arch={}", gpu.target().unwrap()));
        // The headers of HIP 5 need this macro, which clang no longer defines.
        clang.arg(format!("-D__AMDGCN_WAVEFRONT_SIZE={}", gpu.lanes()));
        clang
    };
    let probe = clang("/dev/null")
        .args(["-fsyntax-only", "-include", "hip/hip_version.h"])
        .output()
        .unwrap();
    if !probe.status.success() {
        skip(format!(
            "needs HIP's headers and device libraries (set ROCM_PATH or HIP_DEVICE_LIB_PATH): {}",
            String::from_utf8_lossy(&probe.stderr)
                .lines()
                .next()
                .unwrap_or_default()
        ));
    }
    images::output_of(clang(&source(file)).args(flags))
}

fn assert_mirrored(cells: &Buffer<u32>) {
    let expected: Vec<u32> = (0..cells.len() as u32)
        .rev()
        .map(|rank| rank + ROUNDS)
        .collect();
    assert_same(&cells.read(), &expected, "the cells");
}

/// Twice, since each launch needs a fresh counter.
fn this_grid(gpu: Device) {
    let program = load(gpu, SOURCE, &[]);
    let kernel = program.kernel("grid");
    for groups in [kernel.max_cooperative_groups(GROUP, 0), 3] {
        let cells = gpu.alloc::<u32>(Kind::Device, (groups * GROUP) as usize);
        kernel
            .launch(groups, GROUP, args![cells.ptr(), ROUNDS])
            .cooperative()
            .blocking()
            .ok();
        assert_mirrored(&cells);
    }
}

fn this_multi_grid(_: Device) {
    let gpus = amd_gpus();
    let programs: Vec<_> = gpus.iter().map(|&gpu| load(gpu, SOURCE, &[])).collect();
    let kernels: Vec<_> = programs
        .iter()
        .map(|program| program.kernel("multi_grid"))
        .collect();
    let queues: Vec<_> = gpus.iter().map(|gpu| gpu.queue()).collect();
    let full: Vec<u32> = kernels
        .iter()
        .map(|kernel| kernel.max_cooperative_groups(GROUP, 0))
        .collect();
    for counts in [full, (1..).take(gpus.len()).collect()] {
        let cells =
            gpus[0].alloc::<u32>(Kind::Pinned, (counts.iter().sum::<u32>() * GROUP) as usize);
        let ranks = gpus[0].alloc::<u32>(Kind::Pinned, gpus.len());
        let launch = |(kernel, &groups): (&Kernel, &u32)| {
            kernel.launch(groups, GROUP, args![cells.ptr(), ROUNDS, ranks.ptr()])
        };
        let launches: Vec<_> = kernels.iter().zip(&counts).map(launch).collect();
        let grids: Vec<_> = queues.iter().zip(&launches).collect();
        launch_multi_device(&grids, OLX_MULTI_DEVICE_UNEQUAL_GRIDS).ok();
        queues[0].sync();
        assert_mirrored(&cells);
        assert_that!(ranks.read(), each(eq(&(gpus.len() as u32))));
    }
    note(format!("{} GPUs", gpus.len()));
}
