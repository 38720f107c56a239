//! The plugin table, from our own header, comments included.

use crate::Output;

pub(crate) const OUTPUTS: &[Output] = &[Output {
    path: "plugins/abi/src/generated.rs",
    configure: |builder, root| {
        let header = root.join("offload-api/include/offload/OffloadPlugin.h");
        Ok(builder
            .header(header.to_string_lossy())
            .allowlist_type("ol[px]_.*")
            .allowlist_var("OL[PX]_.*"))
    },
}];
