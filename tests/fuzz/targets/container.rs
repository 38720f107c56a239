//! Offload binaries and bundles. What opens must also survive being packed and opened again.

#![no_main]

use offload_image::{Container, Entry, pack};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(container) = Container::open(bytes) else {
        return;
    };
    let Ok(entries) = container.entries() else {
        return;
    };
    // Entries may all share one range, which packing would multiply.
    let entries: Vec<Entry> = entries.into_iter().take(8).collect();
    let packed = pack(&entries);
    let reopened = Container::open(&packed).expect("a packed container");
    assert_eq!(reopened.entries().expect("its entries"), entries);
});
