//! What a case is, and what it can ask of a device.

use serde::{Deserialize, Serialize};

use crate::fixture::Device;

/// Something without which a case is skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Need {
    /// Kernels really run. A driver's test double accepts them and runs nothing.
    Execution,
    /// A kernel may trap or fault without ending the process.
    Traps,
    /// The run is not limited to small sizes.
    FullSize,
    /// The run asks for the long soak.
    Soak,
    /// Cooperative launch.
    Cooperative,
    /// Multi-device cooperative launch.
    MultiDevice,
    /// Kernels of different queues run at the same time.
    ConcurrentKernels,
    /// System-scope atomics work on host memory.
    HostAtomics,
    /// Managed allocations.
    Managed,
    /// Pinned host allocations.
    Pinned,
    /// Registration of the process's own memory.
    Register,
    /// Global variables in programs.
    Variables,
    /// At least this many devices, of any platforms.
    Devices(usize),
    /// The device is a GPU.
    Gpu,
    /// The device belongs to the host back end.
    HostBackend,
    /// The device belongs to the CUDA back end.
    CudaBackend,
}

impl Need {
    /// Why a case is skipped where this is lacking.
    pub fn reason(self) -> String {
        match self {
            Self::Execution => "needs kernel results (--no-execution)".into(),
            Self::Traps => "makes a kernel trap or fault (--no-traps)".into(),
            Self::FullSize => "needs full sizes (--small)".into(),
            Self::Soak => "takes minutes; give --soak".into(),
            Self::Cooperative => "the device has no cooperative launch".into(),
            Self::MultiDevice => "the device has no multi-device launch".into(),
            Self::ConcurrentKernels => "the device runs one kernel at a time".into(),
            Self::HostAtomics => "the device has no atomics on host memory".into(),
            Self::Managed => "the device has no managed memory".into(),
            Self::Pinned => "the device has no pinned memory".into(),
            Self::Register => "the device cannot register memory".into(),
            Self::Variables => "the device has no global variables".into(),
            Self::Devices(count) => format!("needs {count} devices"),
            Self::Gpu => "applies to GPUs only".into(),
            Self::HostBackend => "applies to the host back end only".into(),
            Self::CudaBackend => "applies to the CUDA back end only".into(),
        }
    }
}

/// How often a case runs, and in what state it finds the runtime.
#[derive(Clone, Copy)]
pub(crate) enum Body {
    PerDevice(fn(Device)),
    PerPlatform(fn(Device)),
    Once(fn(Device)),
    Cold(fn()),
}

/// One test. It runs in a process of its own and fails by panicking.
#[derive(Clone, Copy)]
pub struct Case {
    pub(crate) name: &'static str,
    pub(crate) needs: &'static [Need],
    pub(crate) body: Body,
}

impl Case {
    /// A case that runs on each device under test.
    pub const fn per_device(name: &'static str, needs: &'static [Need], run: fn(Device)) -> Self {
        Self {
            name,
            needs,
            body: Body::PerDevice(run),
        }
    }

    /// A case that runs on one device of each platform under test.
    pub const fn per_platform(name: &'static str, needs: &'static [Need], run: fn(Device)) -> Self {
        Self {
            name,
            needs,
            body: Body::PerPlatform(run),
        }
    }

    /// A case that runs once, given the first device under test that meets its needs.
    pub const fn once(name: &'static str, needs: &'static [Need], run: fn(Device)) -> Self {
        Self {
            name,
            needs,
            body: Body::Once(run),
        }
    }

    /// A case that runs once, in a process that has not called `olInit`.
    pub const fn cold(name: &'static str, run: fn()) -> Self {
        Self {
            name,
            needs: &[],
            body: Body::Cold(run),
        }
    }
}
