//! What device code can use. Each program checks its own results.

use googletest::prelude::*;
use offload_test_support::run;

use crate::{Folder, source};

/// Builds for all three kinds of device, and gives the lines of a run on the CPU.
fn lines_of(name: &str) -> Vec<String> {
    let targets = ["host", "sm_90", "gfx942"];
    let folder = Folder::new();
    let mut compiler = folder.tool("ol cc -o program --target");
    run(compiler.arg(targets.join(",")).arg(source(name)));
    assert_eq!(folder.targets_in("program"), targets);
    let output = folder.output_of("program");
    output.lines().map(str::to_owned).collect()
}

#[track_caller]
fn assert_all_pass(name: &str, count: usize) {
    let lines = lines_of(name);
    assert_that!(lines, each(ends_with(" ok")));
    assert_eq!(lines.len(), count);
}

#[test]
fn launches_variables_and_objects_work() {
    assert_all_pass("language.cu", 8);
}

#[test]
fn warps_groups_and_atomics_work() {
    assert_all_pass("warps.cu", 8);
}

#[test]
fn tiles_of_several_warps_work() {
    assert_all_pass("large_tiles.cu", 5);
}

#[test]
fn a_block_that_ends_within_a_large_tile_fails_and_does_not_hang() {
    let folder = Folder::new();
    folder.write(
        "a.cu",
        r#"#include <cooperative_groups.h>
           using namespace cooperative_groups;
           __global__ void wait() { tiled_partition<64>(this_thread_block()).sync(); }
           int main() {
             for (int threads : {128, 96}) {
               wait<<<1, threads>>>();
               puts(cudaGetErrorName(cudaDeviceSynchronize()));
             }
           }"#,
    );
    run(&mut folder.tool("ol cc --target host a.cu -o program"));
    let errors = folder.output_of("program");
    assert_eq!(errors, "cudaSuccess\ncudaErrorLaunchFailure\n");
}

#[test]
fn intrinsics_and_rounding_are_right() {
    assert_all_pass("numbers.cu", 11);
}

#[test]
fn hip_sees_the_devices_own_warps() {
    let others = "-63.5 254 10 -6 1";
    assert_eq!(
        lines_of("widths.hip"),
        ["32 32 lanes, last 31, odd aaaaaaaa", others]
    );

    let folder = Folder::new();
    run(folder
        .tool("ol-hipcc --lanes 64 -o program")
        .arg(source("widths.hip")));
    let wide = format!("64 64 lanes, last 63, odd aaaaaaaaaaaaaaaa\n{others}\n");
    assert_eq!(folder.output_of("program"), wide);
}

#[test]
fn the_sanitizer_and_the_debugger_find_a_kernels_line() {
    let folder = Folder::new();
    let mut compiler = folder.tool("ol cc --target host -g -fsanitize=address -o program");
    run(compiler.arg(source("overrun.cu")));
    let report = folder.command("./program").output().unwrap().stderr;
    let report = String::from_utf8_lossy(&report).into_owned();
    assert_that!(report, contains_substring("heap-buffer-overflow"));
    assert_that!(report, contains_substring("overrun.cu:5"));

    let mut gdb = folder.command("gdb");
    gdb.args(["-batch", "-ex", "set breakpoint pending on"]);
    gdb.args([
        "-ex",
        "break overrun.cu:5 -force-condition if item == 7",
        "-ex",
        "run",
    ]);
    let session = run(gdb.args(["-ex", "print item + count", "./program"]));
    assert_that!(session, contains_substring("$1 = 17"));
}

#[test]
fn global_objects_can_use_their_files_kernels_and_variables() {
    let folder = Folder::new();
    folder.write(
        "a.cu",
        r#"__managed__ int number = 1;
           __global__ void append(int digit) { number = 10 * number + digit; }
           void show(int digit) {
             append<<<1, 1>>>(digit);
             cudaDeviceSynchronize();
             printf("%d\n", number);
           }
           struct Object { Object() { ++number, show(3); } ~Object() { show(5); } } object;
           int main() { show(4); }"#,
    );
    for flags in ["-O2", "-O0 -rdc -ffunction-sections"] {
        run(&mut folder.tool(&format!("ol cc --target host a.cu -o program {flags}")));
        assert_eq!(folder.output_of("program"), "23\n234\n2345\n", "{flags}");
    }
}

#[test]
fn the_hosts_random_numbers_are_gccs_and_take_no_long_logarithm() {
    let folder = Folder::new();
    folder.write(
        "a.cu",
        r#"#include <cstdio>
           #include <random>
           template <class Generator> void show() {
             Generator generator(1);
             std::normal_distribution<double> normal;
             for (int i = 0; i < 4; ++i) printf("%a\n", normal(generator));
           }
           int main() {
             show<std::mt19937>(), show<std::mt19937_64>();
             show<std::minstd_rand>(), show<std::ranlux24>();
           }"#,
    );
    run(&mut folder.tool("ol cc --target host -O2 a.cu -o ours"));
    let mut gcc = folder.command("g++");
    run(gcc.args(["-O2", "-xc++", "a.cu", "-o", "theirs"]));
    assert_eq!(folder.output_of("ours"), folder.output_of("theirs"));
    let imports = run(folder.command("nm").args(["-u", "ours"]));
    assert_that!(imports, not(contains_substring("logl")));
}
