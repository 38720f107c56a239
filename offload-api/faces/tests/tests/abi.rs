//! The headers and libraries have exactly LLVM's ABI, as `abi.txt` records it.

use googletest::prelude::*;
use offload_test_support::{compiler, run, staged_library, staged_prefix};
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

const GENERATIONS: [u32; 3] = [22, 23, 24];

/// What follows the word `kind` in the facts of a generation.
fn facts(generation: u32, kind: &str) -> Vec<&'static str> {
    let lines = include_str!("../abi.txt").lines();
    let lines = lines.filter_map(|line| line.split_once(' '));
    let lines = lines.filter(|(generations, _)| generations.contains(&generation.to_string()));
    let facts = lines.filter_map(|(_, fact)| fact.trim_start().strip_prefix(kind));
    facts.map(str::trim_start).collect()
}

/// Each function's name and parameter types.
fn functions(generation: u32) -> Vec<(&'static str, Vec<&'static str>)> {
    let parse = |fact: &'static str| {
        let (name, types) = fact.trim_end_matches(')').split_once('(').unwrap();
        (name, types.split_terminator(", ").collect())
    };
    facts(generation, "function")
        .into_iter()
        .map(parse)
        .collect()
}

fn snake_case(name: &str) -> String {
    let word_start = |c: char| format!("{}{c}", if c.is_uppercase() { "_" } else { "" });
    let name: String = name.replace("RPC", "Rpc").chars().map(word_start).collect();
    name.to_lowercase()
}

/// C++ that compiles only if the header has every fact of a generation.
fn assertions(generation: u32) -> String {
    let mut lines = vec!["#include <offload/OffloadAPI.h>\n#include <type_traits>".to_string()];
    let same = |a: String, b: String| format!("static_assert(std::is_same_v<decltype({a}), {b}>);");
    for constant in facts(generation, "constant") {
        let (name, value) = constant.split_once(" = ").unwrap();
        lines.push(format!(
            "static_assert({name} == {value} && sizeof({name}) == 4);"
        ));
    }
    for (name, types) in functions(generation) {
        let twin = [&types[..], &["ol_code_location_t *"]].concat().join(", ");
        lines.push(same(
            name.into(),
            format!("ol_result_t({})", types.join(", ")),
        ));
        lines.push(same(
            format!("{name}WithCodeLoc"),
            format!("ol_result_t({twin})"),
        ));
        if !types.is_empty() {
            let pointers: Vec<_> = types.iter().map(|t| format!("({t} *)nullptr")).collect();
            let (params, pointers) = (snake_case(name), pointers.join(", "));
            lines.push(format!("{params}_params_t {params} = {{{pointers}}};"));
        }
    }
    for definition in facts(generation, "struct") {
        let (name, body) = definition.split_once(' ').unwrap();
        lines.push(format!("struct expected_{name} {body};"));
        lines.push(format!(
            "static_assert(sizeof({name}) == sizeof(expected_{name}));"
        ));
        for field in body.trim_matches(['{', '}', ' ']).split_terminator(';') {
            let (field_type, field) = field.rsplit_once(' ').unwrap();
            lines.push(same(format!("{name}::{field}"), field_type.into()));
            lines.push(format!(
                "static_assert(offsetof({name}, {field}) == offsetof(expected_{name}, {field}));"
            ));
        }
    }
    lines.join("\n")
}

/// Compiles some text, and gives the compiler's output.
fn compile(generation: u32, file_name: &str, text: &str, options: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join(file_name);
    std::fs::write(&source, text).unwrap();
    run(compiler(generation, &source, Path::new("-")).args(options))
}

fn identifiers(text: &str, keep: impl Fn(&str) -> bool) -> BTreeSet<String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| keep(word)).map(Into::into).collect()
}

fn preprocess(generation: u32, header: &str) -> String {
    let include = format!("#include <offload/{header}>\n");
    compile(generation, "a.c", &include, &["-E", "-P"])
}

#[gtest]
fn headers_declare_each_fact_and_no_other_name() {
    for generation in GENERATIONS {
        let options = ["-std=c++17", "-fsyntax-only"];
        compile(generation, "a.cpp", &assertions(generation), &options);

        let is_public = |word: &str| {
            let is_function = word
                .strip_prefix("ol")
                .is_some_and(|r| r.starts_with(char::is_uppercase));
            is_function || word.starts_with("OL_")
        };
        let declared = identifiers(&preprocess(generation, "OffloadAPI.h"), is_public);
        expect_that!(
            declared,
            container_eq(identifiers(&assertions(generation), is_public))
        );
    }
}

#[gtest]
fn the_record_agrees_with_the_header_of_liboffload_22_dev() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("a.cpp");
    std::fs::write(&source, assertions(22)).unwrap();
    let options = ["-std=c++17", "-fsyntax-only", "-I/usr/lib/llvm-22/include"];
    run(Command::new("c++").args(options).arg(source));
}

#[gtest]
fn headers_compile_alone_in_old_and_new_c_and_cxx() {
    let include = staged_prefix().join("include");
    for (header, generation) in [
        ("offload/OffloadAPI.h", 23),
        ("offload/OffloadExt.h", 23),
        ("offload-22/OffloadAPI.h", 22),
        ("offload-22/offload/OffloadAPI.h", 22),
        ("offload-24/OffloadAPI.h", 24),
        ("offload-24/OffloadExt.h", 24),
        ("offload-24/offload/OffloadAPI.h", 24),
        ("offload-24/offload/OffloadExt.h", 24),
    ] {
        for (language, standard) in [
            ("c", "c99"),
            ("c", "c2x"),
            ("c++", "c++11"),
            ("c++", "c++20"),
        ] {
            let mut cc = Command::new("cc");
            cc.args(["-Wall", "-Wextra", "-Werror", "-pedantic", "-fsyntax-only"]);
            cc.args([format!("-std={standard}"), format!("-x{language}")]);
            run(cc.arg(include.join(header)));
        }
        let macros = run(Command::new("cc")
            .args(["-E", "-dM"])
            .arg(include.join(header)));
        expect_that!(
            macros,
            contains_substring(format!("OLX_API_GENERATION {generation}\n"))
        );
    }
}

#[gtest]
fn libraries_export_their_functions_with_versions_and_nothing_else() {
    for (generation, count) in GENERATIONS.into_iter().zip([35, 41, 51]) {
        let names = functions(generation).into_iter().map(|(name, _)| name);
        expect_that!(names.len(), eq(count));
        let twins = |name| ["", "WithCodeLoc"].map(|twin| format!("{name}{twin}@@VERS1.0"));
        let mut expected: BTreeSet<String> = names.flat_map(twins).collect();
        if generation >= 23 {
            let is_addition = |word: &str| word.starts_with("olx") && !word.contains('_');
            let additions = identifiers(&preprocess(generation, "OffloadExt.h"), is_addition);
            expected.extend(additions.iter().map(|name| format!("{name}@@OLX_1.0")));
        }
        let options = ["--dynamic", "--defined-only", "--format=just-symbols"];
        let listing = run(Command::new("nm")
            .args(options)
            .arg(staged_library(generation)));
        let symbols = listing
            .lines()
            .filter(|name| !["VERS1.0", "OLX_1.0"].contains(name));
        expect_that!(
            symbols.map(String::from).collect::<BTreeSet<_>>(),
            container_eq(expected)
        );
    }
}

#[gtest]
fn libraries_have_their_sonames_stay_loaded_and_need_no_llvm() {
    for (generation, version) in GENERATIONS.into_iter().zip(["22.1", "23.1", "24.0"]) {
        let mut readelf = Command::new("readelf");
        let listing = run(readelf.arg("--dynamic").arg(staged_library(generation)));
        let with_tag =
            |tag: &str| -> Vec<&str> { listing.lines().filter(|l| l.contains(tag)).collect() };
        let soname = format!("[libLLVMOffload.so.{version}]");
        expect_that!(with_tag("(SONAME)"), elements_are![ends_with(soname)]);
        expect_that!(
            with_tag("(FLAGS_1)"),
            elements_are![contains_substring("NODELETE")]
        );
        expect_that!(with_tag("(NEEDED)"), each(not(contains_substring("LLVM"))));
    }
    let link = std::fs::read_link(staged_prefix().join("lib/libLLVMOffload.so"));
    expect_that!(link, ok(eq(Path::new("libLLVMOffload.so.23.1"))));
}
