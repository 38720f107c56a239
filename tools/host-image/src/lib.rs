//! For build scripts: compiles kernels written with `<offload/host_kernel.h>`, without LLVM.

use anyhow::{Context, Result, ensure};
use offload_image::{Entry, pack};
use std::path::{Path, PathBuf};

const HEADERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../offload-api/include");

/// Beyond the baseline: AVX2 and AVX-512. Compilers for other processors know neither.
const VECTOR_LEVELS: [&str; 2] = ["x86-64-v3", "x86-64-v4"];

/// AVX-512's masks help, but its full width streams from memory more slowly.
const VECTOR_WIDTH: &str = "-mprefer-vector-width=256";

/// An architecture's name, and the code for it.
pub type Image = (String, Vec<u8>);

fn output_path(name: &str) -> Result<PathBuf> {
    let folder = std::env::var_os("OUT_DIR").context("not in a build script")?;
    Ok(Path::new(&folder).join(name))
}

/// Compiles `source`, optimized in every profile, to the shared object `name` among the outputs.
pub fn shared_object(source: &str, name: &str, flags: &[&str]) -> Result<PathBuf> {
    println!("cargo::rerun-if-changed={source}");
    println!("cargo::rerun-if-changed={HEADERS}");
    let output = output_path(name)?;
    let mut build = cc::Build::new();
    build.opt_level(3).debug(false).pic(true).include(HEADERS);
    let mut command = build.try_get_compiler()?.to_command();
    command
        .args(flags)
        .args(["-shared", source, "-o"])
        .arg(&output);
    let status = command.status().context("cannot run the C compiler")?;
    ensure!(status.success(), "{command:?} failed");
    Ok(output)
}

/// Compiles `source` once for each level of the instruction set, so that the builder's processor
/// decides nothing. The most demanding comes first.
pub fn images(source: &str) -> Result<Vec<Image>> {
    let image = |flags: &[&str]| -> Result<Vec<u8>> {
        Ok(std::fs::read(shared_object(source, "level.so", flags)?)?)
    };
    let mut images = vec![("generic".to_owned(), image(&[])?)];
    for level in VECTOR_LEVELS {
        let flag = format!("-march={level}");
        if cc::Build::new().is_flag_supported(&flag)? {
            images.push((level.to_owned(), image(&[&flag, VECTOR_WIDTH])?));
        }
    }
    images.reverse();
    Ok(images)
}

/// Packs images into the container `name` among the outputs. The runtime picks the best match.
pub fn write_container(name: &str, images: &[Image]) -> Result<()> {
    let entries = images
        .iter()
        .map(|(architecture, bytes)| Entry::new(bytes, "", architecture));
    Ok(std::fs::write(
        output_path(name)?,
        pack(&entries.collect::<Vec<_>>()),
    )?)
}
