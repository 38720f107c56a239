//! Builds the native code that the core and host groups embed.

use offload_host_image::{images, shared_object, write_container};

fn main() -> anyhow::Result<()> {
    shared_object("native/null_plugin.c", "null_plugin.so", &[])?;
    shared_object("native/count_allocations.c", "count_allocations.so", &[])?;
    write_container("host_kernels.image", &images("native/host_kernels.c")?)
}
