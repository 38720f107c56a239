//! Builds the native code that the core and host groups embed.

use offload_host_image::{images, output_path, shared_object};

fn main() -> anyhow::Result<()> {
    shared_object("native/null_plugin.c", "null_plugin.so", &[])?;
    shared_object("native/count_allocations.c", "count_allocations.so", &[])?;
    let levels = images("native/host_kernels.c")?;
    std::fs::write(
        output_path("host_kernels.image")?,
        &levels[levels.len() - 1].1,
    )?;
    Ok(())
}
