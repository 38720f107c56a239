//! Loading images, refusing bad ones, and finding symbols.

use super::support::{BAD_ENUM, assert_same, noise, over, partners, set_variable};
use crate::prelude::*;

pub const CASES: &[Case] = &[
    Case::per_device("program.symbols", &[], symbols),
    Case::per_device("program.variables", &[Need::Variables], variables),
    Case::per_device("program.bad_images", &[], bad_images),
    Case::per_platform("program.bitcode", &[], bitcode),
];

pub const ELF_MAGIC: &[u8] = b"\x7fELF";

fn is_valid(device: Device, image: &[u8]) -> bool {
    output(|valid| {
        ol!(olIsValidBinary(
            device.handle,
            image.as_ptr().cast(),
            image.len(),
            valid
        ))
    })
}

/// The error of a load that must fail and leave its output alone.
#[track_caller]
pub fn load_error(device: Device, image: &[u8]) -> Status {
    let mut program = 0x1234 as ol_program_handle_t;
    let status = ol!(olCreateProgram(
        device.handle,
        image.as_ptr().cast(),
        image.len(),
        &mut program
    ));
    assert_that!(
        program as usize,
        eq(0x1234),
        "{} bytes of a bad image: {status:?}",
        image.len()
    );
    status
}

/// Checks that an image is called invalid and does not load. Gives the details.
#[track_caller]
pub fn assert_refused(device: Device, image: &[u8], what: &str) -> &'static str {
    let status = load_error(device, image);
    assert_that!(status, fails_with(OL_ERRC_INVALID_BINARY), "{what}");
    assert_that!(is_valid(device, image), is_false(), "{what}");
    status.details()
}

/// Checks that an image is called valid and that its `iota` counts from `first`.
#[track_caller]
pub fn assert_runs(device: Device, image: &[u8], first: u32, what: &str) {
    // At an odd address, and gone before the program is used.
    let mut shifted = [&[0], image].concat();
    assert_that!(
        is_valid(device, &shifted[1..]),
        is_true(),
        "{what}: {:?}",
        load_error(device, image)
    );
    let program = device.load(&shifted[1..]);
    std::hint::black_box(&mut shifted).fill(0);
    let data = device.alloc::<u32>(Kind::Device, 64);
    over(program.kernel("iota"), &data, 0).blocking().ok();
    if device.has(Need::Execution) {
        assert_same(&data.read(), &(first..first + 64).collect::<Vec<_>>(), what);
    }
}

fn symbols(device: Device) {
    assert_runs(device, &device.image("api"), 0, "the plain image");
    let (program, twin) = (device.program("api"), device.program("api"));
    let kernel = program.kernel("iota").handle;
    assert_that!(program.kernel("iota").handle, eq(kernel));
    assert_that!(program.kernel("add").handle, ne(kernel));
    assert_that!(twin.kernel("iota").handle, ne(kernel));
    for name in ["", "iot", "iota ", "IOTA", "printf", "\u{e9}"] {
        assert_that!(
            program.symbol(name, OL_SYMBOL_KIND_KERNEL),
            err(all![fails_with(OL_ERRC_NOT_FOUND), mentions(name)])
        );
    }
    assert_that!(
        program.symbol("iota", BAD_ENUM),
        err(fails_with(OL_ERRC_INVALID_ENUMERATION))
    );
    let kind: u32 = query(|size, out| ol!(olGetSymbolInfo(kernel, OL_SYMBOL_INFO_KIND, size, out)));
    assert_that!(kind, eq(OL_SYMBOL_KIND_KERNEL));
    let mut word = 0usize;
    for name in [
        OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS,
        OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE,
    ] {
        assert_that!(
            ol!(olGetSymbolInfo(kernel, name, 8, (&raw mut word).cast())),
            fails_with(OL_ERRC_SYMBOL_KIND)
        );
        assert_that!(
            ol!(olGetSymbolInfoSize(kernel, name, &mut word)),
            fails_with(OL_ERRC_SYMBOL_KIND)
        );
    }
}

fn variables(device: Device) {
    let (program, twin) = (device.program("api"), device.program("api"));
    let table = program.variable("table");
    assert_that!(program.variable("table").handle, eq(table.handle));
    assert_that!(table.size(), eq(256));
    let kind: u32 = query(|size, out| {
        ol!(olGetSymbolInfo(
            table.handle,
            OL_SYMBOL_INFO_KIND,
            size,
            out
        ))
    });
    assert_that!(kind, eq(OL_SYMBOL_KIND_GLOBAL_VARIABLE));
    assert_that!(
        program.symbol("absent", OL_SYMBOL_KIND_GLOBAL_VARIABLE),
        err(fails_with(OL_ERRC_NOT_FOUND))
    );
    let wrong_kind = || {
        any![
            fails_with(OL_ERRC_NOT_FOUND),
            fails_with(OL_ERRC_SYMBOL_KIND)
        ]
    };
    assert_that!(
        program.symbol("iota", OL_SYMBOL_KIND_GLOBAL_VARIABLE),
        err(wrong_kind())
    );
    assert_that!(
        program.symbol("table", OL_SYMBOL_KIND_KERNEL),
        err(wrong_kind())
    );
    assert_that!(
        ol!(olxGetKernelInfoSize(
            table.handle,
            OLX_KERNEL_INFO_NUM_ARGS,
            &mut 0
        )),
        fails_with(OL_ERRC_SYMBOL_KIND)
    );

    let mut values: Vec<u32> = (0..64).collect();
    table.write(&values);
    let (queue, data) = (device.queue(), device.alloc::<u32>(Kind::Device, 128));
    ol!(olMemFill(
        queue.handle,
        table.address().wrapping_byte_add(8),
        4,
        [99u32].as_ptr().cast(),
        12
    ))
    .ok();
    values[2..5].fill(99);
    over(program.kernel("add_table"), &data, 0).on(&queue).ok();
    queue.sync();
    assert_same(&table.read(), &values, "the variable");
    assert_same(
        &twin.variable("table").read(),
        &[0u32; 64],
        "the variable of a second load",
    );
    if device.has(Need::Execution) {
        assert_same(
            &data.read(),
            &values.repeat(2),
            "the variable as a kernel sees it",
        );
    }
    let overrun = ol!(olMemcpy(
        null_mut(),
        table.address(),
        device.handle,
        data.at(0),
        device.handle,
        257
    ));
    assert_that!(
        overrun,
        all![fails_with(OL_ERRC_INVALID_SIZE), mentions(257)]
    );
}

fn bad_images(device: Device) {
    assert_refused(device, &[], "an empty image");
    assert_refused(device, &noise(5000, 1), "noise");
    assert_refused(device, b"int main() {}\n", "source text");
    assert_refused(
        device,
        &[ELF_MAGIC, &noise(5000, 2)].concat(),
        "noise after an ELF magic",
    );
    assert_refused(
        device,
        &[b"\x50\xed\x55\xba\x01\x00\x10\x00", &[0xff; 64][..]].concat(),
        "a fat binary that claims too much",
    );

    let image = device.image("api");
    if image.starts_with(ELF_MAGIC) {
        for len in [4, 20, 63, 64, 200, image.len() / 2, image.len() - 1] {
            assert_refused(
                device,
                &image[..len],
                &format!("the first {len} bytes of {}", image.len()),
            );
        }
        let patches: [(&str, usize, &[u8]); 4] = [
            ("a 32-bit class", 4, &[1]),
            ("the machine SPARC", 18, &[43, 0]),
            ("program headers far outside", 32, &[0xff; 7]),
            ("section headers far outside", 40, &[0xff; 7]),
        ];
        for (what, offset, bytes) in patches {
            let mut corrupt = image.clone();
            corrupt[offset..][..bytes.len()].copy_from_slice(bytes);
            assert_refused(device, &corrupt, what);
        }
    }
    for other in partners(device)
        .into_iter()
        .filter(|other| other.platform() != device.platform())
    {
        if device.backend() != OL_PLATFORM_BACKEND_UNKNOWN
            && other.backend() != OL_PLATFORM_BACKEND_UNKNOWN
        {
            assert_refused(other, &image, "another platform's image");
        }
    }
    assert_runs(device, &image, 0, "a good image after the bad ones");
}

fn bitcode(device: Device) {
    let image = crate::images::bitcode("api", device);
    assert_runs(device, &image, 0, "bitcode");
    assert_refused(device, &image[..image.len() / 2], "half of the bitcode");
    let device = device.restart(|| set_variable("OFFLOAD_CC", Some("/absent/ol-cc")));
    assert_that!(
        load_error(device, &image),
        all![fails_with(OL_ERRC_HOST_TOOL_NOT_FOUND), mentions("ol-cc")]
    );
}
