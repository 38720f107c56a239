//! The AMDGPU plugin as a loadable library.

offload_plugin_sdk::export_plugin!(offload_amdgpu_plugin::AmdgpuPlugin);
