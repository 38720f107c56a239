//! `liboffload_host.so`: the host plugin, for the runtime to load.

offload_plugin_sdk::export_plugin!(offload_host_plugin::HostPlugin);
