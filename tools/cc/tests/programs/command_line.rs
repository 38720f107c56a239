//! The choice of targets and outputs, and what is refused.

use std::process::Command;

use googletest::prelude::*;
use offload_test_support::{run, workspace_root};

use crate::Folder;

const KERNEL: &str = "extern \"C\" __global__ void fill(int *out) { out[threadIdx.x] = 7; }\n";

fn with_source(text: &str) -> Folder {
    let folder = Folder::new();
    folder.write("a.cu", text);
    folder
}

#[track_caller]
fn assert_refused(command: &mut Command, status: i32, message: &str) {
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_that!(printed, contains_substring(message));
    assert_eq!(output.status.code(), Some(status), "{printed}");
}

#[test]
fn a_vendors_command_adds_the_cpu_unless_the_variable_is_set() {
    let folder = with_source(KERNEL);
    folder.write("flags", "\u{feff}-c\r\n\"a.cu\"\r\n");
    run(&mut folder.tool("ol-nvcc --options-file flags"));
    assert_eq!(folder.targets_in("a.o"), ["host", "sm_75"]);
    run(&mut folder.tool("ol-hipcc --offload-arch=gfx942 @flags"));
    assert_eq!(folder.targets_in("a.o"), ["host", "gfx942"]);
    run(folder
        .tool("ol-nvcc -arch=sm_60 @flags")
        .env("OFFLOAD_TARGETS", "sm_90"));
    assert_eq!(folder.targets_in("a.o"), ["sm_90"]);
}

#[test]
fn a_limit_on_registers_is_for_kernels_without_launch_bounds() {
    let bounded = "__global__ void __launch_bounds__(128) bounded() {}";
    let folder = with_source(&format!("{KERNEL}{bounded}"));
    run(&mut folder.tool("ol-nvcc -ptx -maxrregcount=40 a.cu -o a.ptx"));
    let code = std::fs::read_to_string(folder.path("a.ptx")).unwrap();
    assert_that!(code, contains_regex(r"entry fill\([^{]*\.maxnreg 40"));
    assert_eq!(code.matches(".maxnreg").count(), 1);
    let mut bad = folder.tool("ol-nvcc -c -maxrregcount few a.cu");
    assert_refused(&mut bad, 2, "a limit of few registers");
}

#[test]
fn a_cpp_file_has_hips_names_only_if_it_includes_them() {
    let folder = Folder::new();
    folder.write(
        "plain.cpp",
        "struct float4 { double value; }; enum { hipSuccess = 5, threadIdx };
         __device__ float root(float x) { return min(rsqrtf(x), __expf(x)); }
         int plain() { return max(float4{2}.value, 1.) * threadIdx; }",
    );
    folder.write(
        "main.cpp",
        r#"#include <complex>
           #include <hip/hip_runtime.h>
           __global__ void show(int x) { printf("%d %g\n", x, make_float4(1, 2, 3, 4).z); }
           int plain();
           int main() { show<<<1, 1>>>(plain()); return hipDeviceSynchronize(); }"#,
    );
    run(&mut folder.tool("ol-hipcc --offload-arch=gfx942 plain.cpp main.cpp -o program"));
    assert_eq!(folder.output_of("program"), "12 3\n");
}

#[test]
fn an_installed_rocm_changes_nothing() {
    let folder = with_source(KERNEL);
    std::fs::create_dir_all(folder.path("rocm/bin")).unwrap();
    let version = "HIP_VERSION_MAJOR=6\nHIP_VERSION_MINOR=4\nHIP_VERSION_PATCH=0\n";
    folder.write("rocm/bin/.hipVersion", version);
    let mut compiler = folder.tool("ol-hipcc --offload-arch=gfx942 -c a.cu");
    run(compiler.env("ROCM_PATH", folder.path("rocm")));
    assert_eq!(folder.targets_in("a.o"), ["host", "gfx942"]);
}

#[test]
fn host_code_can_use_openmp_with_gccs_link_line() {
    let folder = with_source(
        "#ifdef _OPENMP\n#include <omp.h>\n#endif
         int main() {
           int sum = 0;
           #pragma omp parallel num_threads(3) reduction(+ : sum)
           sum += omp_get_thread_num();
           printf(\"%d\\n\", sum);
         }",
    );
    std::fs::create_dir(folder.path("objects")).unwrap();
    run(&mut folder.tool("ol-nvcc --save-temps -c -Xcompiler -fopenmp -odir objects a.cu"));
    run(&mut folder.tool("ol-nvcc objects/a.o -lgomp -o program"));
    assert_eq!(folder.output_of("program"), "3\n");
}

#[test]
fn an_image_holds_the_device_code_alone() {
    let folder = with_source(KERNEL);
    run(&mut folder.tool("ol cc --target host --image a.cu -o a.img"));
    let printed = run(&mut folder.tool("ol run a.img fill --group-size 3 print:i32:3"));
    assert_eq!(printed, "7\n7\n7\n");
}

#[test]
fn what_is_unsupported_is_named() {
    let texture = with_source("__global__ void k(float *p) { *p = tex2D<float>(0, 1, 1); }");
    let mut compiler = texture.tool("ol cc --target host -c a.cu");
    assert_refused(&mut compiler, 1, "textures and surfaces are not supported");
    assert!(!texture.path("a.o").exists());

    let ptx = with_source("\n__global__ void k() { asm(\"exit;\"); }");
    for message in ["a.cu:2", "inline PTX", "OFFLOAD_TARGETS=sm_90"] {
        assert_refused(&mut ptx.tool("ol-nvcc -arch=sm_90 -c a.cu"), 1, message);
    }
}

#[test]
fn a_wrong_command_line_is_explained() {
    let folder = with_source(KERNEL);
    folder.write("loop", "-optf loop");
    for (line, message) in [
        ("ol cc -c a.cu", "--target is required"),
        (
            "ol cc --target host -c a.cu a.cu -o a.o",
            "-o names one file",
        ),
        ("ol cc --target host --lanes 8 a.cu", "expected 32 or 64"),
        ("ol-nvcc a.cu -o a.cu", "would overwrite the input"),
        ("ol-nvcc a.cu -lcublas", "-lcublas: vendor libraries"),
        ("ol-nvcc a.cu -arch=volta", "architecture 'volta'"),
        ("ol-nvcc a.cu -rdc=yes", "expected true or false"),
        ("ol-nvcc a.cu -Xcompiler", "-Xcompiler needs a value"),
        ("ol-nvcc -optf loop", "files of options"),
        ("ol-hipcc -O2", "there is no input"),
    ] {
        assert_refused(&mut folder.tool(line), 2, message);
    }
    assert_refused(&mut folder.tool("ol-nvcc b.cu"), 1, "b.cu: No such file");
}

#[test]
fn relocatable_objects_must_agree_on_their_targets() {
    let folder = with_source("__device__ void helper() {}");
    run(&mut folder.tool("ol cc --target host -rdc -c a.cu -o cpu.o"));
    run(&mut folder.tool("ol cc --target sm_90 -rdc -c a.cu -o gpu.o"));
    let mut link = folder.tool("ol cc -shared cpu.o gpu.o");
    assert_refused(
        &mut link,
        1,
        "cpu.o and gpu.o were compiled with -rdc for different",
    );
}

#[test]
#[cfg(target_arch = "x86_64")]
fn relocatable_device_code_of_the_first_format_still_links() {
    let folder = with_source(
        "extern __device__ int sum_over_warp(int);
         __managed__ int sum;
         __global__ void add() { sum = sum_over_warp(1); }
         int main() { add<<<1, 32>>>(); cudaDeviceSynchronize(); printf(\"%d\\n\", sum); }",
    );
    let stored = workspace_root().join("tests/frozen/device-object-1/unit.bin");
    std::fs::copy(stored, folder.path("unit.o")).unwrap();
    run(&mut folder.tool("ol cc --target host,sm_60,gfx942 -rdc a.cu unit.o -o program"));
    assert_eq!(folder.output_of("program"), "42\n");
}
