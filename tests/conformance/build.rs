//! Makes cargo notice changes to the embedded kernel sources.

fn main() {
    println!("cargo::rerun-if-changed=kernels");
}
