//! PTX text as editors and build tools really save it.

use offload_image::{Entry, pack};

use super::programs::{assert_refused, assert_runs, load_error};
use crate::prelude::*;

pub const CASES: &[Case] = &[Case::per_platform(
    "program.ptx_text",
    &[Need::CudaBackend],
    text,
)];

/// A kernel like `api.c`'s `iota` that starts at `first` more, which tells the variants apart.
fn source(target: &str, first: u32) -> String {
    format!(
        "// A comment comes first, as in compilers' output.
.version 6.3
.target {target}
.address_size 64
.visible .entry iota(.param .u64 data, .param .u32 value)
{{
  .reg .u32 %r<4>;
  .reg .u64 %a<2>;
  mov.u32 %r0, %ctaid.x;
  mov.u32 %r1, %ntid.x;
  mov.u32 %r2, %tid.x;
  mad.lo.u32 %r3, %r0, %r1, %r2;
  ld.param.u64 %a0, [data];
  mad.wide.u32 %a1, %r3, 4, %a0;
  add.u32 %r3, %r3, {first};
  st.u32 [%a1], %r3;
  ret;
}}"
    )
}

fn text(device: Device) {
    let plain = source("sm_60", 1);
    let variants = [
        ("no final NUL", plain.clone()),
        ("a final NUL", format!("{plain}\n\0")),
        ("CRLF", plain.replace('\n', "\r\n")),
        ("a byte-order mark", format!("\u{feff}{plain}")),
        (
            "all of them",
            format!("\u{feff}{}\r\n\0\0", plain.replace('\n', "\r\n")),
        ),
    ];
    for (what, text) in variants {
        assert_runs(device, text.as_bytes(), 1, what);
    }

    let wide: Vec<u8> = format!("\u{feff}{plain}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_that!(
        assert_refused(device, &wide, "UTF-16"),
        contains_substring("UTF-16")
    );
    let future = source("sm_990", 3);
    assert_that!(
        assert_refused(device, future.as_bytes(), "a later architecture"),
        contains_substring("sm_990")
    );
    assert_refused(Device::host(), plain.as_bytes(), "PTX for the host");
    if device.has(Need::Execution) {
        assert_that!(
            load_error(device, &plain.as_bytes()[..plain.len() - 20]),
            fails_with(OL_ERRC_INVALID_BINARY)
        );
    }

    let newer = source("sm_70", 2);
    let labelled = [(&plain, "sm_60"), (&newer, "sm_70"), (&future, "sm_990")];
    let entries =
        labelled.map(|(text, target)| Entry::new(text.as_bytes(), "nvptx64-nvidia-cuda", target));
    assert_runs(device, &pack(&entries), 2, "the best of three entries");
}
