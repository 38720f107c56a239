//! Variables, constructors, destructors and plain functions.

use crate::support::*;
use googletest::prelude::*;
use offload::{Arguments, ErrorCode, LaunchConfig, Location, SymbolKind};

fn report(rig: &Rig) -> Vec<u32> {
    let out = rig.device.buffer::<u32>(4).unwrap();
    rig.run("report", single(), &[&out, &4u32]).unwrap();
    out.to_vec().unwrap()
}

fn set_variable<T>(rig: &Rig, name: &str, value: &T) {
    let target = Location::on(&rig.device, rig.program.variable(name).unwrap().address());
    // SAFETY: the value outlives the sync, and each test passes one that fits.
    unsafe {
        rig.queue
            .copy_raw(target, Location::host(value), size_of::<T>())
    }
    .unwrap();
    rig.queue.sync().unwrap();
}

#[test]
fn each_load_is_constructed_and_has_variables_of_its_own() {
    for compiler in ["g++", "clang++-22", "g++ -Wl,-z,nodelete"] {
        let first = Rig::built_by(compiler, "program.cpp");
        assert_that!(report(&first), eq(&[100, 1, 1000, 5]));
        for _ in 0..3 {
            let second = Rig::on(first.device.clone(), &image(compiler, "program.cpp"));
            assert_that!(report(&second), eq(&[100, 1, 1000, 5]), "{compiler}");
            set_variable(&second, "Value", &1u32);
        }
        assert_that!(report(&first), eq(&[100, 2, 1001, 5]));
    }
}

#[test]
fn variables_have_true_sizes_and_constants_can_be_written() {
    let rig = Rig::built_by("g++", "program.cpp");
    assert_that!(rig.program.variable("Table").unwrap().size(), eq(10));
    set_variable(&rig, "Table", &[9u16; 5]);
    assert_that!(report(&rig)[3], eq(9));
}

#[test]
fn symbols_are_listed_and_found_only_in_the_image_and_by_kind() {
    let program = Rig::built_by("clang++-22", "program.cpp").program;
    assert_that!(
        program.symbols(SymbolKind::Kernel).unwrap(),
        elements_are![eq("report")]
    );
    let variables = program.symbols(SymbolKind::Variable).unwrap();
    assert_that!(
        variables,
        all![contains(eq("Table")), each(not(starts_with("__olx")))]
    );
    for name in ["Value", "__cxa_atexit", ""] {
        assert_that!(
            program.kernel(name).unwrap_err().code(),
            eq(ErrorCode::NotFound)
        );
    }
    assert_that!(
        failure(program.variable("report")),
        contains_substring("'report'")
    );
}

#[test]
fn destructors_run_in_order_at_unload() {
    let farewell = Word::default();
    let rig = Rig::built_by("g++", "program.cpp");
    set_variable(&rig, "Farewell", &farewell.address());
    drop(rig);
    assert_that!(farewell.get(), eq(123));
}

#[test]
fn a_constructor_that_traps_fails_the_load() {
    let loaded = device().load_program(&image("g++ -DTRAP_IN_CONSTRUCTOR", "program.cpp"));
    assert_that!(
        failure(loaded),
        contains_substring("a constructor of the image trapped")
    );
}

#[test]
fn a_plain_function_is_called_once_with_its_words() {
    let rig = Rig::new("plain.c");
    let kernel = rig.program.kernel("weigh").unwrap();
    let out = rig.device.buffer_from(&[0usize]).unwrap();
    let values: Values = &[
        &out, &1u8, &2u16, &3u32, &4u64, &5u64, &6u64, &7u64, &8u64, &9u8, &1u64,
    ];
    rig.run("weigh", shape(4, 64), values).unwrap();
    assert_that!(out.to_vec().unwrap(), eq(&[1_234_567_891]));

    out.write(&[0]).unwrap();
    let words = [
        out.as_ptr().expose_provenance(),
        9,
        8,
        7,
        6,
        5,
        4,
        3,
        2,
        1,
        9,
    ];
    // SAFETY: eleven words, as the function takes.
    unsafe { kernel.run_with(&single(), Arguments::packed(bytemuck::bytes_of(&words))) }.unwrap();
    assert_that!(out.to_vec().unwrap(), eq(&[9_876_543_219]));

    // SAFETY: it is refused.
    let oversized = unsafe { kernel.run(single(), &[&out, &[0u8; 9]]) };
    assert_that!(
        failure(oversized),
        contains_substring("argument 1 may have 8 bytes, not 9")
    );
    assert_that!(
        failure(rig.run("traps", single(), &[])),
        contains_substring("'traps' trapped")
    );
}

#[test]
fn a_plain_function_can_take_an_array_of_pointers() {
    let rig = Rig::new("plain.c");
    let out = rig.device.buffer::<f64>(1).unwrap();
    let mut config: LaunchConfig = single();
    config.pointer_array = true;
    rig.run("from_array", config, &[&out, &1u8, &[20f64, 300.0, 4000.0]])
        .unwrap();
    assert_that!(out.to_vec().unwrap(), eq(&[4321.0]));
}
