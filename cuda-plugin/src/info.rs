//! Describes a device from the driver's attributes.

use crate::driver::raw::*;
use crate::driver::{Device, DriverResult};
use crate::image::Target;
use crate::settings::Settings;
use offload_plugin_sdk::{DeviceInfo, DeviceType, Features};

const NVIDIA_PCI_ID: u32 = 0x10de;
/// Every `ol_device_fp_capability_flag_t` but software emulation.
const IEEE_754: u32 = 0x7f;

pub(crate) fn target(device: Device) -> DriverResult<Target> {
    let major = device.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
    let minor = device.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    Ok(Target {
        sm: 10 * major + minor,
        driver_version: device.driver_version,
    })
}

pub(crate) fn describe(device: Device, sm: u32, settings: Settings) -> DriverResult<DeviceInfo> {
    let get = |attribute| device.attribute(attribute);
    let has = |attribute| get(attribute).map(|value| value != 0);
    // The attributes for y and z follow that for x.
    let dimensions = |x| -> DriverResult<_> { Ok([get(x)?, get(x + 1)?, get(x + 2)?]) };

    let name = device.name()?;
    let memory_size = device.memory_size()? as u64;
    let compute_units = get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
    let lanes = get(CU_DEVICE_ATTRIBUTE_WARP_SIZE)?;
    let resident_items = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?;
    let cooperative = has(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH)?;
    let shared_memory_size = get(if settings.large_shared_memory {
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN
    } else {
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK
    })?;
    Ok(DeviceInfo {
        product_name: name.clone(),
        name,
        uid: format!("CUDA-{:032x}", device.uuid()?),
        vendor: "NVIDIA".into(),
        driver_version: device.driver_version.to_string(),
        architecture: format!("sm_{sm}"),
        compiler_target: format!("sm_{sm}"),
        native_handle: device.handle.unsigned_abs().into(),
        features: Features {
            pageable_copies: true,
            cooperative,
            multi_grid: cooperative && has(CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY)?,
            concurrent_kernels: has(CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS)?,
            host_atomics: has(CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED)?,
            ..Default::default()
        },
        memory_size,
        max_allocation_size: memory_size,
        shared_memory_size: shared_memory_size.into(),
        // %globaltimer counts nanoseconds.
        timestamp_frequency: 1_000_000_000,
        resident_waves: (compute_units * resident_items / lanes.max(1)).into(),
        device_type: DeviceType::Gpu,
        vendor_id: NVIDIA_PCI_ID,
        compute_units,
        lanes,
        clock_mhz: get(CU_DEVICE_ATTRIBUTE_CLOCK_RATE)? / 1000,
        memory_clock_mhz: get(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE)? / 1000,
        address_bits: 64,
        max_group_size: get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
        max_group_dims: dimensions(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?,
        max_group_count: dimensions(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
        // These two and the answers on half precision are LLVM's, which callers size by.
        default_group_size: 128,
        default_group_count: 3200,
        float_config: [0, IEEE_754, IEEE_754],
        vector_widths: [1, 1, 1, 1, 1, 1, 0],
        ..Default::default()
    })
}
