//! `<offload/atomic.h>`: every operation and type, on every kind of memory.

mod matrix;
mod number;
mod special;
mod trial;

use matrix::Matrix;
use number::Operation;
use trial::Scope;

use super::team::Team;
use crate::prelude::*;

const fn case(name: &'static str, run: fn(Device)) -> Case {
    Case::per_platform(name, &[Need::Execution], run)
}

pub const CASES: &[Case] = &[
    case("atomics.min_max_shared", |device| {
        shared_memory(device, MIN_MAX)
    }),
    case("atomics.min_max_device", |device| {
        one_kernel(device, Kind::Device, MIN_MAX)
    }),
    case("atomics.min_max_pinned", |device| {
        one_kernel(device, Kind::Pinned, MIN_MAX)
    }),
    case("atomics.min_max_managed", |device| {
        one_kernel(device, Kind::Managed, MIN_MAX)
    }),
    case("atomics.min_max_registered", |device| {
        one_kernel(device, Kind::Registered, MIN_MAX)
    }),
    case("atomics.others_shared", |device| {
        shared_memory(device, OTHERS)
    }),
    case("atomics.others_device", |device| {
        one_kernel(device, Kind::Device, OTHERS)
    }),
    case("atomics.others_pinned", |device| {
        one_kernel(device, Kind::Pinned, OTHERS)
    }),
    case("atomics.others_managed", |device| {
        one_kernel(device, Kind::Managed, OTHERS)
    }),
    case("atomics.others_registered", |device| {
        one_kernel(device, Kind::Registered, OTHERS)
    }),
    case("atomics.concurrent_kernels_device", |device| {
        concurrent_kernels(device, Kind::Device)
    }),
    case("atomics.concurrent_kernels_pinned", |device| {
        concurrent_kernels(device, Kind::Pinned)
    }),
    case("atomics.concurrent_kernels_managed", |device| {
        concurrent_kernels(device, Kind::Managed)
    }),
    case("atomics.concurrent_kernels_registered", |device| {
        concurrent_kernels(device, Kind::Registered)
    }),
    case("atomics.several_devices_pinned", |device| {
        several_devices(device, Kind::Pinned)
    }),
    case("atomics.several_devices_managed", |device| {
        several_devices(device, Kind::Managed)
    }),
    case("atomics.several_devices_registered", |device| {
        several_devices(device, Kind::Registered)
    }),
    case("atomics.nans_and_zeros", special::nans_and_zeros),
    case("atomics.integer_extremes", special::integer_extremes),
    Case::per_platform(
        "atomics.against_the_cpu",
        &[Need::Execution, Need::HostAtomics, Need::FullSize],
        special::against_the_cpu,
    ),
];

const MIN_MAX: &[Operation] = &[Operation::Min, Operation::Max];
const OTHERS: &[Operation] = &[
    Operation::Add,
    Operation::Exchange,
    Operation::CompareAndSwap,
    Operation::Increment,
];
const BOTH_SCOPES: &[Scope] = &[Scope::Device, Scope::System];

fn require(device: Device, need: Need) {
    if !device.has(need) {
        skip(need.reason());
    }
}

/// The scopes that are promised to work on that memory. Skips the case if there is none.
fn scopes(device: Device, kind: Kind) -> &'static [Scope] {
    if !device.kinds().contains(&kind) {
        skip(format!("the device has no {kind:?} memory"));
    }
    if kind == Kind::Device || device.has(Need::HostAtomics) {
        BOTH_SCOPES
    } else if device.backend() == OL_PLATFORM_BACKEND_CUDA {
        &[Scope::Device]
    } else {
        skip(Need::HostAtomics.reason())
    }
}

fn one_kernel(device: Device, kind: Kind, operations: &[Operation]) {
    let matrix = Matrix {
        operations,
        scopes: scopes(device, kind),
        kind,
        in_shared: false,
    };
    matrix.check(&Team::new(&[device], "atomics"));
}

fn shared_memory(device: Device, operations: &[Operation]) {
    let matrix = Matrix {
        operations,
        scopes: BOTH_SCOPES,
        kind: Kind::Device,
        in_shared: true,
    };
    matrix.check(&Team::new(&[device], "atomics"));
}

fn concurrent_kernels(device: Device, kind: Kind) {
    require(device, Need::ConcurrentKernels);
    let matrix = Matrix {
        operations: MIN_MAX,
        scopes: &scopes(device, kind)[..1],
        kind,
        in_shared: false,
    };
    matrix.check(&Team::new(&[device, device], "atomics"));
}

fn several_devices(device: Device, kind: Kind) {
    require(device, Need::HostAtomics);
    let operations = &[Operation::Min, Operation::Max, Operation::Add];
    let matrix = Matrix {
        operations,
        scopes: &scopes(device, kind)[1..],
        kind,
        in_shared: false,
    };
    let mut teams = Team::all(device, Need::HostAtomics, "atomics");
    if small() && teams.iter().any(Team::spans_platforms) {
        let reason = "the CPU is left out (--small): an emulated GPU is not atomic against it";
        teams.retain(|team| !team.spans_platforms());
        if teams.is_empty() {
            skip(reason);
        }
        note(reason.to_owned());
    }
    teams.iter().for_each(|team| matrix.check(team));
}
