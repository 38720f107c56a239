//! Rebuilds the compiler when a header that it embeds changes.

fn main() {
    println!("cargo::rerun-if-changed=device");
    println!("cargo::rerun-if-changed=../../offload-api/include/offload");
}
