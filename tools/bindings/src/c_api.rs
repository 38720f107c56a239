//! The `ol` API of each generation, from our own headers.

use crate::Output;
use std::path::Path;

/// The types that are the same in every generation, and so are defined only for LLVM 23.
const SHARED_TYPES: &str = "ol_.*_(impl|handle)_t|ol_(result|error_struct|code_location|dimensions|\
                            init_args|kernel_launch_(size_args|prop))_t";

pub(crate) const OUTPUTS: &[Output] = &[
    Output {
        path: "offload-api/faces/sys/src/generated/v22.rs",
        configure: |builder, root| Ok(sharing(api(builder, root, "offload-22/OffloadAPI.h"))),
    },
    Output {
        path: "offload-api/faces/sys/src/generated/v23.rs",
        configure: |builder, root| Ok(api(builder, root, "offload/OffloadExt.h")),
    },
    Output {
        path: "offload-api/faces/sys/src/generated/v24.rs",
        configure: |builder, root| Ok(sharing(api(builder, root, "offload-24/OffloadAPI.h"))),
    },
];

fn api(builder: bindgen::Builder, root: &Path, header: &str) -> bindgen::Builder {
    let header = root.join("offload-api/include").join(header);
    builder
        .header(header.to_string_lossy())
        .allowlist_item("olx?[A-Z_].*|OLX?_.*")
        .blocklist_type(".*_params_t")
        .generate_comments(false)
        .dynamic_library_name("Api")
}

fn sharing(builder: bindgen::Builder) -> bindgen::Builder {
    builder
        .blocklist_type(SHARED_TYPES)
        .raw_line("use super::v23::*;")
}
