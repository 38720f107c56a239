//! The accuracy of NVIDIA's short series, as far as a machine without a GPU can check it.

use std::path::Path;
use std::process::Command;

use googletest::prelude::*;
use offload_test_support::run;

use crate::support::Folder;

#[gtest]
fn each_stays_within_its_bound_on_models_of_the_instructions() {
    let (folder, own) = (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let mut clang = Command::new("clang++-22");
    clang.args([
        "-std=gnu++20",
        "-O1",
        "-fno-builtin",
        "-ffp-contract=off",
        "-I",
    ]);
    clang.args([
        own.join("device/library"),
        own.join("tests/sources/series.cpp"),
    ]);
    run(clang.arg("-o").arg(folder.path("series")));
    let report = run(&mut Command::new(folder.path("series")));
    expect_eq!(report.lines().count(), 26);
    for line in report.lines() {
        let (name, errors) = line.split_once(' ').unwrap();
        let bound = match name {
            "fmod" => 0.,
            "cbrt" | "log1p" | "pow" => 2.,
            "tan" => 4.,
            "erfc" => 8.,
            _ => 3.,
        };
        for error in errors.split(' ') {
            expect_le!(error.parse::<f64>().unwrap(), bound, "{name}");
        }
    }
}
