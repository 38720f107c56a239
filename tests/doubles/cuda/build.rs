//! Gives the double the driver's soname, so that once it is loaded it answers to that name.

fn main() {
    println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libcuda.so.1");
    println!("cargo::rerun-if-changed=build.rs");
}
