//! The host takes the conversions between address spaces that GPUs take.

use googletest::prelude::*;
use offload::LaunchConfig;

use crate::support::{Folder, Loaded, MODES, messages, source};

fn four_items() -> LaunchConfig {
    LaunchConfig::new(1, 4).with_dynamic_shared(16)
}

#[gtest]
fn pointers_into_any_memory_convert_to_plain_ones() {
    let (folder, in_c) = (Folder::new(), source("address_spaces.c"));
    let in_cxx = folder.write("same.cpp", std::fs::read(&in_c).unwrap());
    for file in [&in_c, &in_cxx] {
        folder.compile("sm_90,gfx942", file, &[]);
        for mode in MODES {
            let image = Loaded::new(file, &[mode, "-Wall", "-Wextra", "-Werror"]);
            let got = image.run("through_helpers", four_items(), 4, &[]);
            expect_that!(got, ok(eq(&[4213, 4212, 4211, 4210])));
            let got = image.run("classify", four_items(), 3, &[]);
            expect_that!(got, ok(eq(&[1, 1, 0])));
            if mode == "-O2" {
                expect_that!(image.verdict("through_helpers"), starts_with("split"));
            }
            if *file == in_cxx {
                let got = image.run("objects", four_items(), 4, &[]);
                expect_that!(got, ok(eq(&[1321; 4])));
            }
        }
    }
}

#[gtest]
fn a_variable_that_would_not_be_shared_is_refused() {
    let common = "#include <gpuintrin.h>
        #define LOCAL __gpu_local
        void put(int *cells) { *cells = 1; }";
    for (declaration, message) in [
        ("__gpu_local int tile[4]", "automatic variable"),
        (
            "typedef __gpu_local int tile_t[4]; static tile_t tile",
            "the type tile_t has",
        ),
        (
            "typedef LOCAL int cell_t; static cell_t tile[4]",
            "the type cell_t has",
        ),
        (
            "using row = LOCAL int[4]; static row tile",
            "the type row has",
        ),
        (
            "extern LOCAL int other[4];
             [[clang::loader_uninitialized]] static __typeof__(other) tile",
            "not through a type's name",
        ),
    ] {
        let folder = Folder::new();
        let kernel = format!("__gpu_kernel void k() {{ {declaration}; put(tile); }}");
        folder.write("k.cpp", format!("{common} {kernel}"));
        let mut command = folder.compiler(["--target", "host", "k.cpp", "-o", "image"]);
        let output = command.output().unwrap();
        expect_that!(output.status.code(), some(eq(1)));
        expect_that!(messages(&output), contains_substring(message));
    }
}
