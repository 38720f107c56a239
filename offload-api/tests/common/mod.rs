//! The staged host plugin, and the tests' kernels.

use offload::Runtime;
use offload_test_support::{run, shared_object_compiler, staged_prefix, workspace_root};
use std::sync::LazyLock;

pub fn runtime() -> Runtime {
    let plugin = staged_prefix().join("lib/offload/liboffload_host.so");
    Runtime::builder()
        .without_search()
        .plugin_file(plugin)
        .build()
        .unwrap()
}

pub static IMAGE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let image = folder.path().join("image");
    let source = workspace_root().join("offload-api/tests/kernels/rust_api.c");
    run(&mut shared_object_compiler(&source, &image));
    std::fs::read(image).unwrap()
});
