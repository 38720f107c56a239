//! The AMDGPU plugin's readers of code objects and their metadata.

#![no_main]

use offload_amdgpu_plugin::code_object::{CodeObject, DeviceTarget};
use offload_plugin_sdk::ErrorCode;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let device = DeviceTarget::from_isa_names(&["amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-"]);
    let device = device.expect("a well-formed name");
    if let Err(error) = CodeObject::parse(bytes).and_then(|object| device.rank(&object.target)) {
        assert_eq!(error.code(), ErrorCode::InvalidBinary);
    }
});
