//! Starting the runtime, also where `cargo install` has put `ol` with no library beside it.

use anyhow::{Context, Result, ensure};
use offload::{Device, Runtime, RuntimeBuilder};
use offload_plugin_sdk::abi::olp_plugin_t;
use offload_plugin_sdk::table;
use offload_sys::v23::Api;

/// Each is used only if no plugin file has its name.
fn built_in_plugins() -> [&'static olp_plugin_t; 3] {
    [
        table::<offload_amdgpu_plugin::AmdgpuPlugin>(),
        table::<offload_cuda_plugin::CudaPlugin>(),
        table::<offload_host_plugin::HostPlugin>(),
    ]
}

fn builder() -> offload::Result<RuntimeBuilder> {
    let mut builder = Runtime::builder();
    for plugin in built_in_plugins() {
        // SAFETY: the table comes from the SDK.
        builder = unsafe { builder.built_in(plugin) }?;
    }
    Ok(builder)
}

pub fn start() -> Result<Runtime> {
    offload_face_23::start_logging();
    Ok(builder()?.build()?)
}

/// The C API: of the library that is installed with `ol`, or else of the copy that is linked in.
pub fn c_api() -> Result<Api> {
    let installed =
        offload::library_directory().map(|folder| folder.join("libLLVMOffload.so.23.1"));
    match installed.filter(|library| library.exists()) {
        // SAFETY: a library of that name has that generation's functions.
        Some(library) => unsafe { Api::new(&library) }
            .with_context(|| format!("cannot load {}", library.display())),
        None => Ok(offload_face_23::linked(builder)),
    }
}

/// All devices, at least one, in the order in which `ol info` numbers them.
pub fn devices(runtime: &Runtime) -> Result<Vec<Device>> {
    let devices = runtime.devices();
    ensure!(
        !devices.is_empty(),
        "there is no device; `ol info` tells why"
    );
    Ok(devices)
}

pub fn device(runtime: &Runtime, number: usize) -> Result<Device> {
    let devices = devices(runtime)?;
    let last = devices.len() - 1;
    let found = devices.into_iter().nth(number);
    found.with_context(|| format!("there is no device {number}; the last in `ol info` is {last}"))
}
