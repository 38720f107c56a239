//! The `ol` C API as Rust sees it: bindgen's bindings of our headers, one module per generation.
//!
//! Each module has the types and constants, and a table `Api` that calls any `libLLVMOffload.so`
//! of that generation, LLVM's own included. A function that the library lacks is an `Err` in its
//! field, and its method panics. C enums are plain integers. The headers document everything.
//!
//! ```no_run
//! use offload_sys::v23::Api;
//!
//! // SAFETY: the file is a library of this generation, and `olInit` takes NULL.
//! unsafe {
//!     let api = Api::new("libLLVMOffload.so.23.1")?;
//!     assert!(api.olInit(std::ptr::null()).is_null());
//! }
//! # Ok::<(), libloading::Error>(())
//! ```

#![allow(
    missing_docs,
    non_camel_case_types,
    non_snake_case,
    unsafe_op_in_unsafe_fn,
    clippy::missing_safety_doc,
    clippy::too_many_arguments,
    clippy::undocumented_unsafe_blocks
)]

/// LLVM 22. Handles and structs are those of [`v23`].
#[path = "generated/v22.rs"]
pub mod v22;

/// LLVM 23, with the `olx` additions.
#[path = "generated/v23.rs"]
pub mod v23;

/// LLVM 24. Handles, structs and the `olx` additions are those of [`v23`].
#[path = "generated/v24.rs"]
pub mod v24;
