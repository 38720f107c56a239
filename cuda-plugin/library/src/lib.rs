//! The CUDA plugin as a shared library.

offload_plugin_sdk::export_plugin!(offload_cuda_plugin::CudaPlugin);
