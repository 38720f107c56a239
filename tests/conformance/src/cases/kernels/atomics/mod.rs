//! `<offload/atomic.h>`: every operation and type, on every kind of memory.

mod number;
mod special;
mod trial;

use number::{Number, Operation};
use trial::{Plan, Scope, Trial};

use super::team::Team;
use crate::prelude::*;

/// Expands to the list of cases, with one of each sort for each kind of memory in global space.
macro_rules! with_each_kind {
    ([$($fixed:expr,)*], $($name:literal: $kind:ident $(needs $need:ident)?,)*) => {&[
        $($fixed,)*
        $(
            Case::per_platform(concat!("atomics.min_max_", $name), &[Need::Execution, $(Need::$need)?], |device| one_kernel(device, Kind::$kind, MIN_MAX)),
            Case::per_platform(concat!("atomics.others_", $name), &[Need::Execution, $(Need::$need)?], |device| one_kernel(device, Kind::$kind, OTHERS)),
            Case::per_platform(concat!("atomics.concurrent_kernels_", $name), &[Need::Execution, Need::ConcurrentKernels, $(Need::$need)?], |device| concurrent_kernels(device, Kind::$kind)),
        )*
    ]};
}

const RUNS: &[Need] = &[Need::Execution];
const SYSTEM: &[Need] = &[Need::Execution, Need::HostAtomics];

pub const CASES: &[Case] = with_each_kind!(
    [
        Case::per_platform("atomics.min_max_shared", RUNS, |device| shared_memory(device, MIN_MAX)),
        Case::per_platform("atomics.others_shared", RUNS, |device| shared_memory(device, OTHERS)),
        Case::per_platform("atomics.nans_and_zeros", RUNS, special::nans_and_zeros),
        Case::per_platform("atomics.integer_extremes", RUNS, special::integer_extremes),
        Case::per_platform("atomics.against_the_cpu", SYSTEM, special::against_the_cpu),
        Case::per_platform("atomics.several_devices_pinned", SYSTEM, |device| several_devices(device, Kind::Pinned)),
        Case::per_platform("atomics.several_devices_managed", SYSTEM, |device| several_devices(device, Kind::Managed)),
        Case::per_platform("atomics.several_devices_registered", SYSTEM, |device| several_devices(device, Kind::Registered)),
    ],
    "device": Device,
    "pinned": Pinned needs Pinned,
    "managed": Managed needs Managed,
    "registered": Registered needs Register,
);

const MIN_MAX: &[Operation] = &[Operation::Min, Operation::Max];
const OTHERS: &[Operation] = &[
    Operation::Add,
    Operation::Exchange,
    Operation::CompareAndSwap,
    Operation::Increment,
];
const BOTH_SCOPES: &[Scope] = &[Scope::Device, Scope::System];

/// The number of cells and their distance in elements: one address, adjacent ones, and ones that
/// are each in another cache line.
const LAYOUTS: [(u32, u32); 3] = [(1, 1), (32, 1), (32, 33)];

/// The trials of one case, apart from their types, layouts and operands.
struct Matrix<'case> {
    operations: &'case [Operation],
    scopes: &'case [Scope],
    kind: Kind,
    in_shared: bool,
}

impl Matrix<'_> {
    fn check(&self, team: &Team) {
        self.check_type::<i32>(team);
        self.check_type::<u32>(team);
        self.check_type::<i64>(team);
        self.check_type::<u64>(team);
        self.check_type::<f32>(team);
        self.check_type::<f64>(team);
    }

    fn check_type<T: Number>(&self, team: &Team) {
        for &what in self.operations {
            // The other operations may be loops in which all but one contender must try again, which
            // takes quadratic time.
            let (group_size, layouts) = match MIN_MAX.contains(&what) {
                true => (scaled(1023, 65), &LAYOUTS[..]),
                false => (scaled(65, 11), &LAYOUTS[..1]),
            };
            let has_unsafe_form = T::IS_FLOAT && what.commutes() && self.kind == Kind::Device;
            for is_unsafe in 0..=u32::from(has_unsafe_form) {
                for &scope in self.scopes {
                    for &(width, pitch) in layouts {
                        let plan = Plan {
                            what,
                            is_unsafe,
                            scope,
                            width,
                            pitch,
                            in_shared: self.in_shared.into(),
                        };
                        for uniform in [true, false] {
                            Trial {
                                plan,
                                kind: self.kind,
                                group_size,
                                uniform,
                            }
                            .check::<T>(team);
                        }
                    }
                }
            }
        }
    }
}

/// The scopes that are promised to work on that memory, among the kernels of one device.
fn scopes(device: Device, kind: Kind) -> &'static [Scope] {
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
    let matrix = Matrix {
        operations: MIN_MAX,
        scopes: &scopes(device, kind)[..1],
        kind,
        in_shared: false,
    };
    matrix.check(&Team::new(&[device, device], "atomics"));
}

fn several_devices(device: Device, kind: Kind) {
    if !device.kinds().contains(&kind) {
        skip(format!("the device has no {kind:?} memory"));
    }
    let operations = &[Operation::Min, Operation::Max, Operation::Add];
    for team in Team::all(device, Need::HostAtomics, "atomics") {
        Matrix {
            operations,
            scopes: &[Scope::System],
            kind,
            in_shared: false,
        }
        .check(&team);
    }
}
