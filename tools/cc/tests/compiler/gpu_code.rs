//! What the images for GPUs hold, and what is refused for them. The conformance suite runs them.

use std::process::Command;

use googletest::prelude::*;

use crate::command_line::{HEADER, refusal, text_of};
use crate::support::Folder;

/// The PTX or the disassembly of a source.
fn code(target: &str, text: &str, options: &[&str]) -> String {
    let folder = Folder::new();
    folder.write("k.c", format!("{HEADER}{text}"));
    folder.compile(target, "k.c".as_ref(), options);
    if target.starts_with("sm_") {
        return text_of(&folder);
    }
    offload_test_support::run(
        Command::new("llvm-objdump-22")
            .arg("-d")
            .arg(folder.path("image")),
    )
}

#[gtest]
fn ptx_has_the_oldest_version_with_all_that_it_uses() {
    let cluster = "__gpu_kernel void k(void) { __nvvm_barrier_cluster_arrive_relaxed(); }";
    let large =
        "struct T { int v[2000]; }; __gpu_kernel void k(int *o, struct T t) { *o = t.v[9]; }";
    let tanh = r#"__gpu_kernel void k(float *x) { asm("tanh.approx.f32 %0, %0;" : "+f"(*x)); }"#;
    let plain = "__gpu_kernel void k(void) {}";
    for (target, text, options, version) in [
        ("sm_90", plain, &[][..], "7.8"),
        ("sm_90", plain, &["--ptx", "8.3"], "8.3"),
        ("sm_90", cluster, &[], "8.0"),
        ("sm_70", large, &[], "8.1"),
        ("sm_75", tanh, &[], "7.0"),
    ] {
        expect_that!(
            code(target, text, options),
            contains_substring(format!(".version {version}\n"))
        );
    }
}

#[gtest]
fn only_fast_math_gets_the_approximating_instructions() {
    let text = "#include <math.h>\n__gpu_kernel void k(float *x) { x[0] = sinf(x[0]) + powf(x[1], x[2]); }";
    for (target, instruction) in [("sm_90", "sin.approx"), ("gfx942", "v_sin_f32")] {
        expect_that!(
            code(target, text, &[]),
            not(contains_substring(instruction))
        );
        let fast = code(target, text, &["-ffast-math"]);
        expect_that!(fast, contains_substring(instruction));
        expect_that!(
            fast.lines().filter(|line| !line.contains("s_nop")).count(),
            lt(120)
        );
    }
}

#[gtest]
fn a_structure_is_loaded_whole_and_in_wide_pieces() {
    let text = "struct __attribute__((aligned(16))) T { float v[COUNT]; };
        __gpu_kernel void k(struct T *to, const struct T *from) { *to = *from; }";
    let accesses = |count: &str| {
        let code = code("sm_90", text, &[&format!("-DCOUNT={count}")]);
        let words = code
            .split_whitespace()
            .filter(|it| it.starts_with("ld.global") || it.starts_with("st.global"));
        words
            .map(|it| it[..2].to_owned() + if it.contains(".v") { "16 " } else { " " })
            .collect::<String>()
    };
    expect_eq!(accesses("4"), "ld16 st16 ");
    expect_eq!(accesses("12"), "ld16 ld16 ld16 st16 st16 st16 ");
    expect_eq!(
        accesses("64"),
        ("ld16 ".repeat(8) + &"st16 ".repeat(8)).repeat(2)
    );
}

#[gtest]
fn calls_of_the_library_do_not_hinder_the_optimizer() {
    let twice = "#include <math.h>
        __gpu_kernel void k(float *x) { float a = x[0], b = x[1]; x[2] = powf(a, b); x[x[3] > 0] = powf(a, b); }";
    expect_eq!(code("sm_90", twice, &[]).matches("rcp.approx").count(), 1);
    let array = "#include <math.h>
        __gpu_kernel void k(double *x) {
          double own[8];
          for (int i = 0; i < 8; ++i) own[i] = sin(x[i]) * cos(x[i]);
          for (int i = 0; i < 8; ++i) x[i] = own[7 - i];
        }";
    expect_that!(code("sm_90", array, &[]), not(contains_substring(".local")));
}

#[gtest]
fn loads_in_two_branches_keep_their_address_spaces() {
    let text = "static __gpu_local float tile[64];
        __gpu_kernel void k(float *out, const float *in, int i) {
          tile[__gpu_thread_id(0)] = *in;
          __gpu_sync_threads();
          *out = i < 64 ? tile[i] : ((const float *)in)[i];
        }";
    expect_that!(code("sm_90", text, &[]), contains_substring("ld.shared"));
}

#[gtest]
fn a_constant_table_is_read_where_it_is() {
    let text = r#"__gpu_kernel void k(const uint8_t *restrict in, uint8_t *restrict out, int other) {
        const uint8_t digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        out[0] = digits[in[0] / 4];
        out[1] = other ? digits[in[1] % 64] : digits[in[2] % 64];
    }"#;
    expect_that!(
        code("sm_90", text, &["-O3"]),
        not(contains_substring(".local"))
    );
}

#[gtest]
fn synchronization_keeps_its_ordering() {
    let atomic = "__gpu_kernel void k(int *x) { __atomic_fetch_add(x, 1, __ATOMIC_ACQ_REL); }";
    expect_that!(
        code("sm_80", atomic, &[]),
        contains_regex(r"(?s)fence.*atom.*fence")
    );
    let barrier = "__gpu_kernel void k(int *x) { x[__gpu_thread_id(0)] = 1; __gpu_sync_threads(); x[0] += x[1]; }";
    expect_that!(
        code("gfx1100", barrier, &[]),
        contains_regex(r"(?s)_store.*s_waitcnt_vscnt.*s_barrier")
    );
}

#[gtest]
fn restrict_still_speeds_up_what_a_kernel_with_barriers_only_reads() {
    let text = "__gpu_kernel void k(int *restrict out, const int *restrict in) {
        int before = *out; __gpu_sync_threads(); out[1] = *out - before + in[before]; }";
    let ptx = code("sm_80", text, &[]);
    expect_that!(
        (
            ptx.matches("ld.global.nc").count(),
            ptx.matches("ld.global").count()
        ),
        eq((1, 3))
    );
}

#[gtest]
fn a_missing_construct_is_one_line_with_its_name_and_place() {
    let folder = Folder::new();
    for (target, body, cause) in [
        (
            "sm_90",
            "extern int absent; *x = absent;",
            "undefined for sm_90: absent",
        ),
        (
            "gfx942",
            "int rand(void); *x = rand();",
            "undefined for gfx942: rand",
        ),
        (
            "sm_90",
            "void *to[] = {&&a, &&b, &&c}; goto *to[*x]; a: ++*x; b: x[1] = 2; c:;",
            "a computed goto",
        ),
        (
            "gfx942",
            "static __gpu_local int cell = 1; *x = cell;",
            "k.cell cannot have an initial value",
        ),
        (
            "gfx942",
            "__atomic_fetch_add((__int128 *)x, 1, 0);",
            "atomic",
        ),
        (
            "gfx942",
            "*x = *(int *)__builtin_frame_address(1);",
            "LLVM cannot compile this for gfx942",
        ),
        (
            "gfx942",
            "static thread_local int own; *x = own++;",
            "thread-local variable k.own",
        ),
    ] {
        folder.write(
            "k.c",
            format!("{HEADER}__gpu_kernel void k(int *x) {{\n{body} }}"),
        );
        let (status, said) = refusal(&folder, &format!("--target {target} -w k.c -o image"));
        expect_that!(status, some(eq(1)));
        expect_that!(
            said,
            all![
                contains_regex(r"^ol cc: error: k\.c:3:\d+: .*\n$"),
                contains_substring(cause)
            ]
        );
    }
}

#[gtest]
fn amd_bitcode_with_the_kernel_marks_of_clang_19_compiles() {
    let folder = Folder::new();
    let text = folder.write(
        "k.ll",
        r#"target triple = "amdgcn-amd-amdhsa"
        define amdgpu_kernel void @region() "target-cpu"="gfx942" { ret void }
        !nvvm.annotations = !{!0}
        !0 = !{ptr @region, !"kernel", i32 1}"#,
    );
    let bitcode = folder.path("k.bc");
    let mut assemble = std::process::Command::new("llvm-as-22");
    offload_test_support::run(assemble.arg(text).arg("-o").arg(&bitcode));
    folder.compile("gfx942", &bitcode, &[]);
    expect_that!(text_of(&folder), contains_substring("region.kd"));
}

#[gtest]
fn amd_bitcode_suits_its_family_but_not_the_opposite_of_a_feature() {
    let folder = Folder::new();
    folder.write(
        "k.c",
        format!("{HEADER}__gpu_kernel void k(int *x) {{ *x = 1; }}"),
    );
    for (made_for, fits, misfit) in [
        ("gfx9-4-generic", "gfx950:xnack-", "gfx90a"),
        (
            "gfx942:xnack+",
            "gfx942:sramecc+:xnack+",
            "gfx942:sramecc+:xnack-",
        ),
    ] {
        folder.compile(made_for, "k.c".as_ref(), &["--emit-llvm"]);
        let bitcode = folder.write("k.bc", folder.read("image"));
        folder.compile(fits, &bitcode, &[]);
        expect_that!(
            text_of(&folder),
            contains_substring(format!("amdhsa--{fits}"))
        );
        let cause = format!("is for '{made_for}', not for {misfit}");
        let got = refusal(&folder, &format!("--target {misfit} --check k.bc"));
        expect_that!(got, (some(eq(&3)), contains_substring(cause)));
    }
}

#[gtest]
fn libclc_is_only_needed_by_the_functions_that_it_has() {
    let folder = Folder::new();
    let compile = |call: &str| {
        let text =
            format!("#include <math.h>\n__gpu_kernel void k(double *x) {{ *x = {call}(*x); }}");
        folder.write("k.c", format!("{HEADER}{text}"));
        let mut command = folder.compiler(["--target", "gfx942", "k.c", "-o", "image"]);
        let output = command
            .env("OFFLOAD_LIBCLC", folder.path(""))
            .output()
            .unwrap();
        (output.status.code(), crate::support::messages(&output))
    };
    expect_that!(compile("sqrt"), (some(eq(&0)), eq("")));
    expect_that!(
        compile("erf"),
        (
            some(eq(&127)),
            contains_substring("install the package libclc-22")
        )
    );
}
