//! The host plugin's check of ELF files and kernel descriptors.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(error) = offload_host_plugin::check_image(bytes) {
        assert_eq!(error.code(), offload_plugin_sdk::ErrorCode::InvalidBinary);
    }
});
