//! The host kernel ABI, from our own header.

use crate::Output;

pub(crate) const OUTPUTS: &[Output] = &[Output {
    path: "host-plugin/src/abi/generated.rs",
    configure: |builder, root| {
        let header = root.join("offload-api/include/offload/host_kernel_abi.h");
        Ok(builder
            .header(header.to_string_lossy())
            .generate_comments(false)
            .allowlist_type("olx_host_.*")
            .allowlist_var("OLX_HOST_.*")
            .blocklist_type("olx_multi_grid_t")
            .raw_line("use offload_plugin_sdk::abi::olx_multi_grid_t;"))
    },
}];
