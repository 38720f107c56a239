//! Runs the C clients in `clients/`: what faces 22 and 24 do differently from 23, which the
//! conformance suite covers, and the parts of the faces that only a whole process shows.
//!
//! They run on two host devices, with the example plugin as a second platform.

use googletest::prelude::*;
use offload_test_support::*;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// A built client, with its image and plugin.
struct Client {
    folder: TempDir,
}

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("clients")
        .join(name)
}

impl Client {
    fn new(generation: u32, name: &str) -> Self {
        Self::built_by(|program| client_compiler(generation, &source(name), program))
    }

    fn built_by(compile: impl FnOnce(&Path) -> Command) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        let plugin = workspace_root().join("plugins/example/plugin.c");
        std::fs::create_dir(path("plugins")).unwrap();
        run(&mut shared_object_compiler(
            &plugin,
            &path("plugins/libtoy.so"),
        ));
        run(&mut shared_object_compiler(
            &source("kernels.c"),
            &path("kernels.so"),
        ));
        run(&mut compile(&path("client")));
        Self { folder }
    }

    fn command(&self) -> Command {
        let mut command = with_time_limit("./client", 120);
        command.current_dir(&self.folder);
        command.env("OFFLOAD_PLUGIN_PATH", self.folder.path().join("plugins"));
        command.env("OFFLOAD_HOST_DEVICES", "2");
        command.env("LD_LIBRARY_PATH", staged_prefix().join("lib"));
        command
            .env_remove("OFFLOAD_TRACE")
            .env_remove("OFFLOAD_LOG");
        command
    }

    /// Runs each case in a process of its own.
    fn expect_all_cases_to_pass(&self) {
        let cases = run(&mut self.command());
        expect_that!(cases, not(eq("")));
        for case in cases.lines() {
            let output = self.command().arg(case).output().unwrap();
            let messages = String::from_utf8_lossy(&output.stderr);
            expect_that!(output.status.code(), some(eq(0)), "{case}: {messages}");
        }
    }

    fn stderr_of(&self, case: &str, variable: &str, value: &str) -> String {
        let output = run_for_output(self.command().arg(case).env(variable, value));
        String::from_utf8(output.stderr).unwrap()
    }
}

macro_rules! clients {
    ($($test:ident: $generation:literal, $file:literal;)*) => {$(
        #[gtest]
        fn $test() {
            Client::new($generation, $file).expect_all_cases_to_pass();
        }
    )*};
}

clients! {
    llvm_22: 22, "llvm22.c";
    llvm_24_platforms: 24, "llvm24_platforms.c";
    llvm_24_contexts: 24, "llvm24_contexts.c";
    llvm_24_memory: 24, "llvm24_memory.c";
    llvm_24_programs: 24, "llvm24_programs.c";
    llvm_24_exit_and_fork: 24, "llvm24_process.c";
    handles_in_use_while_they_end: 23, "handles.c";
}

#[gtest]
fn three_faces_in_one_process() {
    Client::built_by(|program| compiler(23, &source("three_faces.c"), program))
        .expect_all_cases_to_pass();
}

#[gtest]
fn a_program_built_with_liboffload_22_dev_runs_on_our_library() {
    let client = Client::built_by(|program| {
        let mut cc = Command::new("cc");
        cc.args(["-I/usr/lib/llvm-22/include", "-L/usr/lib/llvm-22/lib", "-o"]);
        cc.arg(program).arg(source("llvm22.c")).arg("-lLLVMOffload");
        cc
    });
    client.expect_all_cases_to_pass();
}

#[gtest]
fn llvms_own_device_lister_runs_on_our_library() {
    let mut lister = with_time_limit("llvm-offload-device-info-22", 120);
    lister.env("LD_LIBRARY_PATH", staged_prefix().join("lib"));
    let listing = run(lister.env("OFFLOAD_HOST_DEVICES", "3"));
    // LLVM's own library has one host device, whatever that variable says.
    expect_that!(listing.matches("Platform Backend: HOST").count(), eq(3));
    expect_that!(listing, contains_substring("Max Work Group Size: 1024\n"));
    expect_that!(listing, contains_substring("Native Vector Width For Half"));
}

#[gtest]
fn a_trace_has_one_line_for_each_call_and_keeps_text_as_text() {
    let trace = Client::new(23, "reports.c").stderr_of("some_calls", "OFFLOAD_TRACE", "0");
    let address = "0x[0-9a-f]+";
    let line = |pattern: &str| matches_regex(pattern.replace("ADDRESS", address));
    let lines: Vec<&str> = trace.lines().collect();
    expect_that!(
        lines.first(),
        some(eq(&"---> olInit(.InitArgs = nullptr)-> OL_SUCCESS"))
    );
    expect_that!(
        lines[lines.len() - 5..].to_vec(),
        elements_are![
            line(
                r"---> olMemAlloc\(.Device = ADDRESS, .Type = OL_ALLOC_TYPE_MANAGED, .Size = 64, .AllocationOut = ADDRESS \(ADDRESS\)\)-> OL_SUCCESS"
            ),
            line(r#"---> olMemFree\(.Address = ADDRESS\)-> OL_SUCCESS in "main" at "a.c":7:3"#),
            line(
                r#"---> olGetSymbol\(.Program = nullptr, .Name = ADDRESS \("a\\n---> b"\), .Kind = OL_SYMBOL_KIND_KERNEL, .Symbol = ADDRESS\)-> OL_ERRC_INVALID_NULL_HANDLE"#
            ),
            line(r#" +\*Error Details\* "olGetSymbol: Program is NULL""#),
            line(r"---> olShutDown\(\)-> OL_SUCCESS"),
        ]
    );
}

#[gtest]
fn the_log_is_quiet_unless_asked_and_names_a_bad_level() {
    let client = Client::new(23, "reports.c");
    let log = |level| client.stderr_of("some_calls", "OFFLOAD_LOG", level);
    expect_that!(log(""), eq(""));
    expect_that!(
        log(" Info\r"),
        contains_substring("info: olGetSymbol: Program is NULL\n")
    );
    expect_that!(
        log("loud"),
        starts_with("offload: warn: OFFLOAD_LOG is \"loud\", not one of")
    );
}

#[gtest]
fn errors_past_the_cap_share_an_object_and_are_logged_in_full() {
    let log = Client::new(23, "reports.c").stderr_of("many_errors", "OFFLOAD_LOG", "info");
    expect_that!(
        log,
        contains_substring("olMemAllocAligned: Alignment is 20001;")
    );
}

#[gtest]
fn the_example_of_the_additions_runs() {
    let example = workspace_root().join("examples/additions");
    let client = Client::built_by(|program| client_compiler(23, &example.join("main.c"), program));
    let mut compiler = Command::new(staged_prefix().join("bin/ol-cc"));
    compiler.args(["--target", "host", "-o", "rotate.img"]);
    run(compiler
        .arg(example.join("rotate.c"))
        .current_dir(&client.folder));
    let report = run(&mut client.command());
    expect_that!(report, eq("rotated 128 values across 2 devices\n"));
}
