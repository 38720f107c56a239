//! The headers compile without a warning, alone and in use.

use std::path::Path;
use std::process::Command;

use googletest::prelude::*;
use offload_test_support::{run, workspace_root};

use crate::target::{AMD_GPUS, compiler, plain, source};

const LANGUAGES: [[&str; 2]; 2] = [["-xc", "-std=c11"], ["-xc++", "-std=c++11"]];

fn targets() -> impl Iterator<Item = &'static str> {
    ["gcc", "clang", "sm_60", "sm_90"]
        .into_iter()
        .chain(AMD_GPUS)
}

fn generate_code(command: &mut Command, source: &Path) {
    run(command.args(["-S", "-o", "-"]).arg(source));
}

#[test]
fn each_header_compiles_alone() {
    for target in targets() {
        for language in LANGUAGES {
            for header in ["offload/atomic.h", "offload/cooperative.h"] {
                run(plain(target).args(language).args([
                    "-fsyntax-only",
                    "-include",
                    header,
                    "/dev/null",
                ]));
            }
        }
    }
}

#[test]
fn each_function_compiles() {
    for target in targets() {
        for language in LANGUAGES {
            generate_code(plain(target).args(language), &source("each_function.c"));
        }
    }
}

#[test]
fn each_function_compiles_unoptimized() {
    for target in ["gcc", "sm_90", "gfx942"] {
        generate_code(
            plain(target).args(["-xc++", "-O0"]),
            &source("each_function.c"),
        );
    }
}

#[test]
fn each_function_compiles_as_cuda_and_hip() {
    let cuda = ["-xcuda", "--offload-arch=sm_90", "--cuda-feature=+ptx80"];
    let hip = ["-xhip", "--offload-arch=gfx942"];
    for language in [&cuda[..], &hip] {
        for pass in ["--offload-device-only", "--offload-host-only"] {
            let mut clang = compiler("clang-22");
            clang.args(language).args([
                pass,
                "-nogpuinc",
                "-nogpulib",
                "-Wno-unused-command-line-argument",
            ]);
            generate_code(&mut clang, &source("each_function.c"));
        }
    }
}

#[test]
fn the_examples_in_the_manual_compile() {
    let page = std::fs::read_to_string(workspace_root().join("docs/kernels.md")).unwrap();
    let blocks = page
        .split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.split_once('\n'));
    let examples: Vec<_> = blocks
        .filter(|(language, _)| ["c", "cpp"].contains(language))
        .collect();
    assert_that!(examples, not(is_empty()));
    let folder = tempfile::tempdir().unwrap();
    for (language, code) in examples {
        let file = folder.path().join("example").with_extension(language);
        std::fs::write(&file, code).unwrap();
        let targets: &[_] = if code.contains("host_kernel.h") {
            &["gcc", "clang"]
        } else {
            &["sm_90", "gfx942"]
        };
        for target in targets {
            generate_code(&mut plain(target), &file);
        }
    }
}

#[test]
fn atomics_give_their_results_on_the_cpu() {
    let expected = [
        "min 1 -1",
        "max 1 4000000000",
        "min 1 -5000000000",
        "max 1 9223372036854775808",
        "inc -1 0",
        "inc 7 0",
        "add 1.5 3.5",
        "unsafe_min 1.5 -2",
        "cas 4 9",
        "exchange 0.25 8",
        "min nan 3",
        "max 3 3",
        "min 0 -0",
    ];
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("atomics");
    for target in ["gcc", "clang"] {
        for option in ["-xc", "-xc++", "-ffast-math"] {
            run(plain(target)
                .arg(option)
                .arg(source("on_the_cpu.c"))
                .arg("-o")
                .arg(&program));
            let output = run(&mut Command::new(&program));
            assert_that!(
                output.lines().collect::<Vec<_>>(),
                container_eq(expected.to_vec()),
                "{target} {option}"
            );
        }
    }
}
