//! The atomic instructions that the headers give. An instruction that the bus drops passes every
//! test on an emulator, so only the assembly can show that the safe forms avoid it.

use std::collections::BTreeSet;

use googletest::prelude::*;
use offload_test_support::run;

use crate::target::{AMD_GPUS, plain, source};

const CAS: &str = "cas";

/// An atomic instruction, without what differs between targets.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Atomic {
    operation: &'static str,
    is_system: bool,
}

impl Atomic {
    fn parse(line: &str) -> Option<Self> {
        let mnemonic = line.split_whitespace().next()?;
        let (_, name) = mnemonic
            .split_once("_atomic_")
            .or(mnemonic.split_once("atom."))?;
        let spellings = [
            ("cmpswap", CAS),
            ("cas", CAS),
            ("swap", "exchange"),
            ("exch", "exchange"),
            ("add", "add"),
            ("min", "min"),
            ("max", "max"),
            ("inc", "inc"),
        ];
        let known = spellings
            .into_iter()
            .find(|(spelling, _)| name.contains(spelling));
        Some(Self {
            operation: known
                .unwrap_or_else(|| panic!("an unknown atomic: {line}"))
                .1,
            is_system: [".sys.", " sc1", "SCOPE_SYS"]
                .iter()
                .any(|mark| line.contains(mark)),
        })
    }
}

/// Each kernel of a source, with its atomic instructions.
fn kernels(target: &str, name: &str, options: &[&str]) -> Vec<(String, BTreeSet<Atomic>)> {
    let assembly = run(plain(target)
        .args(options)
        .args(["-S", "-o", "-"])
        .arg(source(name)));
    let kernel = |text: &str| {
        let (name, body) = text.split_once('\n').unwrap();
        (
            name.to_owned(),
            body.lines().filter_map(Atomic::parse).collect(),
        )
    };
    assembly
        .split("-- Begin function ")
        .skip(1)
        .map(kernel)
        .collect()
}

/// Whether an instruction that PCIe does not carry still works on host memory at device scope.
fn works_at_device_scope(target: &str) -> bool {
    ["gfx942", "gfx950", "gfx1201", "sm_90"].contains(&target)
}

/// Whether the target has a float instruction that returns the old value.
fn has_native(target: &str, operation: &str, suffix: &str) -> bool {
    let targets: &[&str] = match (operation, suffix) {
        ("add", "f32") => &["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201", "sm_90"],
        ("add", _) => &["gfx90a", "gfx942", "gfx950", "sm_90"],
        (_, "f32") => &["gfx1030", "gfx1100", "gfx1201", "sm_90"],
        _ => &["gfx90a", "gfx942", "gfx950", "gfx1030", "sm_90"],
    };
    targets.contains(&target)
}

/// The operations that a kernel of `each_atomic.c` must use.
fn expected(target: &str, kernel: &str) -> Vec<String> {
    let is_unsafe = kernel.starts_with("unsafe_");
    let parts: Vec<_> = kernel.trim_start_matches("unsafe_").split('_').collect();
    let [operation, suffix, scope] = parts[..] else {
        panic!("an unknown kernel: {kernel}")
    };
    let is_float = suffix.starts_with('f');
    let is_safe_natively = scope == "device" && works_at_device_scope(target);
    let is_native = match operation {
        "exchange" => true,
        "min" | "max" if is_unsafe && target == "sm_90" => return vec!["max".into(), "min".into()],
        _ if is_unsafe => has_native(target, operation, suffix),
        "add" => !is_float || (is_safe_natively && has_native(target, operation, suffix)),
        "inc" => is_safe_natively && suffix == "u32",
        _ => is_safe_natively && !is_float,
    };
    vec![if is_native { operation } else { CAS }.into()]
}

fn check_atomics(target: &str, options: &[&str]) {
    let kernels = kernels(target, "each_atomic.c", options);
    assert_that!(kernels, len(eq(2 * (6 * 5 + 2 * 3))));
    for (name, atomics) in kernels {
        let operations: Vec<_> = atomics
            .iter()
            .map(|atomic| atomic.operation.to_owned())
            .collect();
        expect_that!(
            operations,
            container_eq(expected(target, &name)),
            "{name} on {target}"
        );
        // The other targets do not mark an instruction with its scope.
        if works_at_device_scope(target) {
            let scopes: Vec<_> = atomics.iter().map(|atomic| atomic.is_system).collect();
            expect_that!(
                scopes,
                each(eq(&name.ends_with("system"))),
                "the scope of {name} on {target}"
            );
        }
    }
}

#[gtest]
fn only_unsafe_forms_use_instructions_that_can_be_dropped() {
    for target in AMD_GPUS.into_iter().chain(["sm_90"]) {
        check_atomics(target, &[]);
    }
}

#[gtest]
fn the_command_line_changes_neither_form() {
    let reckless = [
        "-munsafe-fp-atomics",
        "-fno-atomic-fine-grained-memory",
        "-fno-atomic-remote-memory",
    ];
    let careful = ["-fatomic-fine-grained-memory", "-fatomic-remote-memory"];
    for target in ["gfx90a", "gfx1100"] {
        check_atomics(target, &reckless);
        check_atomics(target, &careful);
    }
}

#[test]
fn the_multi_grid_barrier_has_no_system_scope_atomic() {
    for target in ["gfx942", "gfx1201", "sm_90"] {
        let grid_arrival = Atomic {
            operation: "add",
            is_system: false,
        };
        let expected = vec![("multi_grid_sync".to_owned(), BTreeSet::from([grid_arrival]))];
        assert_that!(
            kernels(target, "multi_grid_sync.c", &[]),
            eq(&expected),
            "{target}"
        );
    }
}
