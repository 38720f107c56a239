//! Where `ol` finds the runtime.

use anyhow::{Context, Result};
use offload_sys::v23::Api;

/// The C API, from the library that is installed with `ol`.
pub fn c_api() -> Result<Api> {
    let library = std::env::current_exe()?.with_file_name("../lib/libLLVMOffload.so.23.1");
    // SAFETY: the file is our own library of that generation.
    unsafe { Api::new(&library) }.with_context(|| format!("cannot load {}", library.display()))
}
