//! What a program keeps between launches: variables, constructors and destructors.

use super::support::{assert_holds, assert_same, usual_group};
use crate::prelude::*;

const RUNS: &[Need] = &[Need::Execution];
const VARIABLES: &[Need] = &[Need::Execution, Need::Variables];
const PINNED: &[Need] = &[Need::Execution, Need::Pinned];

pub const CASES: &[Case] = &[
    Case::per_device("launch.variables_persist", VARIABLES, variables_persist),
    Case::per_device(
        "launch.variables_are_per_program",
        VARIABLES,
        variables_are_per_program,
    ),
    Case::per_device("launch.one_byte_argument", VARIABLES, one_byte_argument),
    Case::per_device(
        "launch.one_name_in_two_programs",
        RUNS,
        one_name_in_two_programs,
    ),
    Case::per_device(
        "launch.constructors_ran_in_order",
        RUNS,
        constructors_ran_in_order,
    ),
    Case::per_device(
        "launch.destructors_run_in_order",
        PINNED,
        destructors_run_in_order,
    ),
];

/// The output of a kernel that stores a word for each work-item of one group.
fn output_of(program: &Program, name: &str) -> Buffer<u32> {
    let size = usual_group(program.device);
    let out = program.device.alloc::<u32>(Kind::Device, size as usize);
    program
        .kernel(name)
        .launch(1, size, args![out.ptr()])
        .blocking()
        .ok();
    out
}

fn variables_persist(device: Device) {
    let (program, size) = (device.program("basic"), usual_group(device));
    let table = program.variable("table");
    program
        .kernel("write_table")
        .launch(1, size, args![])
        .blocking()
        .ok();
    assert_holds(
        &output_of(&program, "read_table"),
        |item| 2 * item,
        "the table as a kernel reads it",
    );
    let written: Vec<u32> = (0..64)
        .map(|item| if item < size { 2 * item } else { 0 })
        .collect();
    assert_same(&table.read(), &written, "the table as a copy reads it");

    table.write(&(500..564u32).collect::<Vec<_>>());
    assert_holds(
        &output_of(&program, "read_table"),
        |item| 500 + item,
        "the table after a copy to it",
    );
}

fn variables_are_per_program(device: Device) {
    let (first, second) = (device.program("basic"), device.program("basic"));
    first.variable("table").write(&[9u32; 64]);
    assert_holds(
        &output_of(&second, "read_table"),
        |_| 0,
        "the other program's table",
    );
    drop(first);
    assert_holds(
        &output_of(&device.program("basic"), "read_table"),
        |_| 0,
        "a new program's table",
    );
}

fn one_byte_argument(device: Device) {
    let program = device.program("basic");
    program
        .kernel("one_byte")
        .launch(1, 1, args![0xa5u8])
        .blocking()
        .ok();
    assert_that!(program.variable("last_byte").read::<u32>(), eq(&[0xa5]));
}

fn one_name_in_two_programs(device: Device) {
    let (basic, lifetime) = (device.program("basic"), device.program("lifetime"));
    assert_holds(
        &output_of(&lifetime, "iota"),
        |item| item + 1,
        "the second program's output",
    );
    assert_holds(
        &output_of(&basic, "iota"),
        |item| item,
        "the first program's output",
    );
}

fn constructors_ran_in_order(device: Device) {
    let program = device.program("lifetime");
    assert_holds(
        &output_of(&program, "read_constructed"),
        |item| 100 + item,
        "the output",
    );
}

fn destructors_run_in_order(device: Device) {
    let (program, word) = (
        device.program("lifetime"),
        device.alloc::<u32>(Kind::Pinned, 1),
    );
    program
        .kernel("set_farewell")
        .launch(1, 1, args![word.ptr()])
        .blocking()
        .ok();
    assert_that!(word.read(), eq(&[0]), "while the program is loaded");
    drop(program);
    assert_that!(word.read(), eq(&[12]));
}
