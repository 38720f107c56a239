//! What a plugin tells about itself and its devices.

use crate::abi;
use crate::slots::c_text;
use std::ffi::{CString, c_char};

/// The backend that the `ol` API reports for a plugin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Backend {
    /// Any outside plugin.
    Unknown = abi::OLP_BACKEND_UNKNOWN,
    /// NVIDIA GPUs.
    Cuda = abi::OLP_BACKEND_CUDA,
    /// AMD GPUs.
    Amdgpu = abi::OLP_BACKEND_AMDGPU,
    /// Intel GPUs.
    LevelZero = abi::OLP_BACKEND_LEVEL_ZERO,
    /// The CPU that runs the process.
    Host = abi::OLP_BACKEND_HOST,
}

/// The sort of processor that a device is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum DeviceType {
    /// None of the others.
    #[default]
    Other = abi::OLP_DEVICE_OTHER,
    /// A GPU.
    Gpu = abi::OLP_DEVICE_GPU,
    /// A CPU used as an accelerator.
    Cpu = abi::OLP_DEVICE_CPU,
    /// The CPU that runs the process.
    Host = abi::OLP_DEVICE_HOST,
}

/// What a device can do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    /// It and the CPU can use any of each other's addresses.
    pub host_memory: bool,
    /// [`Plugin::copy`](crate::Plugin::copy) accepts pageable memory.
    pub pageable_copies: bool,
    /// It takes cooperative launches.
    pub cooperative: bool,
    /// It takes part in multi-device launches.
    pub multi_grid: bool,
    /// Kernels of different queues can run at the same time.
    pub concurrent_kernels: bool,
    /// System-scope compare-and-swap on host memory is atomic against the CPU.
    pub host_atomics: bool,
}

impl Features {
    fn bits(self) -> u64 {
        [
            (self.host_memory, abi::OLP_FEATURE_HOST_MEMORY),
            (self.pageable_copies, abi::OLP_FEATURE_PAGEABLE_COPIES),
            (self.cooperative, abi::OLP_FEATURE_COOPERATIVE),
            (self.multi_grid, abi::OLP_FEATURE_MULTI_GRID),
            (self.concurrent_kernels, abi::OLP_FEATURE_CONCURRENT_KERNELS),
            (self.host_atomics, abi::OLP_FEATURE_HOST_ATOMICS),
        ]
        .into_iter()
        .filter(|&(present, _)| present)
        .fold(0, |bits, (_, bit)| bits | u64::from(bit))
    }
}

/// Facts about a device. An empty or zero field means "no answer", or for a limit "none".
///
/// End the literal with `..Default::default()`: later versions add fields.
#[derive(Clone, Debug, Default)]
pub struct DeviceInfo {
    /// Name to show. Required.
    pub name: String,
    /// Marketing name.
    pub product_name: String,
    /// Identifier that is unique on this machine.
    pub uid: String,
    /// The maker's name.
    pub vendor: String,
    /// The driver's version.
    pub driver_version: String,
    /// Instruction set, such as `sm_90`.
    pub architecture: String,
    /// The `ol cc --target` that compiles LLVM bitcode for it.
    pub compiler_target: String,
    /// The driver's own handle for the device.
    pub native_handle: u64,
    /// What it can do.
    pub features: Features,
    /// Bytes of device memory.
    pub memory_size: u64,
    /// Bytes in the largest allocation.
    pub max_allocation_size: u64,
    /// Bytes of static plus dynamic shared memory that a group may use.
    pub shared_memory_size: u64,
    /// Hz of the timer that kernels read.
    pub timestamp_frequency: u64,
    /// Waves (warps) that can be resident at once.
    pub resident_waves: u64,
    /// The sort of processor.
    pub device_type: DeviceType,
    /// PCI vendor identifier.
    pub vendor_id: u32,
    /// Devices with equal values may share a context.
    pub driver_id: u32,
    /// Compute units (multiprocessors, cores).
    pub compute_units: u32,
    /// Work-items in a wave.
    pub lanes: u32,
    /// Highest core clock in MHz.
    pub clock_mhz: u32,
    /// Memory clock in MHz.
    pub memory_clock_mhz: u32,
    /// Bits in an address.
    pub address_bits: u32,
    /// Most work-items in a group.
    pub max_group_size: u32,
    /// Most work-items in a group along x, y and z.
    pub max_group_dims: [u32; 3],
    /// Most groups along x, y and z.
    pub max_group_count: [u32; 3],
    /// Most work-items in a grid along x, y and z.
    pub max_grid_dims: [u32; 3],
    /// A good group size when nothing is known of the kernel.
    pub default_group_size: u32,
    /// A good number of such groups.
    pub default_group_count: u32,
    /// `ol_device_fp_capability_flags_t` of half, float and double; zero where unsupported.
    pub float_config: [u32; 3],
    /// Native vector widths of char, short, int, long, float, double and half.
    pub vector_widths: [u32; 7],
}

impl DeviceInfo {
    /// The C form, whose strings point into `strings`.
    pub(crate) fn to_abi(&self, strings: &mut Vec<CString>) -> abi::olp_device_info_t {
        let mut keep = |text: &str| -> *const c_char {
            strings.push(c_text(text));
            strings[strings.len() - 1].as_ptr()
        };
        abi::olp_device_info_t {
            StructSize: size_of::<abi::olp_device_info_t>(),
            Name: keep(&self.name),
            ProductName: keep(&self.product_name),
            Uid: keep(&self.uid),
            Vendor: keep(&self.vendor),
            DriverVersion: keep(&self.driver_version),
            Architecture: keep(&self.architecture),
            CompilerTarget: keep(&self.compiler_target),
            NativeHandle: self.native_handle,
            Features: self.features.bits(),
            MemorySize: self.memory_size,
            MaxAllocationSize: self.max_allocation_size,
            SharedMemorySize: self.shared_memory_size,
            TimestampFrequency: self.timestamp_frequency,
            ResidentWaves: self.resident_waves,
            Type: self.device_type as u32,
            VendorId: self.vendor_id,
            DriverId: self.driver_id,
            ComputeUnits: self.compute_units,
            Lanes: self.lanes,
            ClockMHz: self.clock_mhz,
            MemoryClockMHz: self.memory_clock_mhz,
            AddressBits: self.address_bits,
            MaxGroupSize: self.max_group_size,
            MaxGroupDims: self.max_group_dims,
            MaxGroupCount: self.max_group_count,
            MaxGridDims: self.max_grid_dims,
            DefaultGroupSize: self.default_group_size,
            DefaultGroupCount: self.default_group_count,
            FloatConfig: self.float_config,
            VectorWidths: self.vector_widths,
        }
    }
}
