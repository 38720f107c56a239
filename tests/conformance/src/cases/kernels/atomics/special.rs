//! Atomics on values that have rules of their own, and against the CPU.

use std::sync::atomic::{AtomicU64, Ordering};

use super::super::support::assert_same;
use super::number::{Number, Operation};
use super::trial::{Plan, Scope};
use crate::prelude::*;

/// Applies an operation to each row's cell and operand, and expects the row's result, bit for bit.
fn check_rows<T: Number>(program: &Program, what: Operation, expected: T, rows: &[[T; 3]]) {
    let column = |index: usize| rows.iter().map(|row| row[index]).collect::<Vec<_>>();
    let bits = |values: Vec<T>| values.into_iter().map(T::bits).collect::<Vec<_>>();
    let width = rows.len() as u32;
    for scope in [Scope::Device, Scope::System] {
        let [cells, values] =
            [0, 1].map(|index| program.device.upload(Kind::Device, &column(index)));
        let plan = Plan {
            what,
            is_unsafe: 0,
            scope,
            width,
            pitch: 1,
            in_shared: 0,
        };
        program
            .kernel(T::KERNEL)
            .launch(width, 1, args![plan, expected, cells.ptr(), values.ptr()])
            .blocking()
            .ok();
        assert_same(
            &bits(cells.read()),
            &bits(column(2)),
            format_args!("the cells of {plan:?} on {rows:?}"),
        );
        assert_same(
            &bits(values.read()),
            &bits(column(0)),
            format_args!("the results of {plan:?} on {rows:?}"),
        );
    }
}

fn check_floats<T: Number + From<f32>>(program: &Program, tiny: T) {
    let [
        nan,
        minus_nan,
        zero,
        minus_zero,
        one,
        infinity,
        minus_infinity,
    ] = [
        f32::NAN,
        -f32::NAN,
        0.0,
        -0.0,
        1.0,
        f32::INFINITY,
        f32::NEG_INFINITY,
    ]
    .map(T::from);
    let ordered = [
        (minus_zero, zero),
        (zero, tiny),
        (minus_infinity, minus_zero),
        (one, infinity),
    ];
    let nans = [
        [one, nan, one],
        [nan, one, one],
        [one, minus_nan, one],
        [minus_nan, one, one],
        [nan, minus_nan, nan],
    ];
    for what in [Operation::Min, Operation::Max] {
        let both_ways = ordered.into_iter().flat_map(|(low, high)| {
            let winner = if what == Operation::Min { low } else { high };
            [[low, high, winner], [high, low, winner]]
        });
        check_rows(
            program,
            what,
            zero,
            &both_ways.chain(nans).collect::<Vec<_>>(),
        );
    }
    check_rows(
        program,
        Operation::CompareAndSwap,
        zero,
        &[[zero, one, one], [minus_zero, one, minus_zero]],
    );
    check_rows(
        program,
        Operation::CompareAndSwap,
        nan,
        &[[nan, one, one], [minus_nan, one, minus_nan]],
    );
}

pub fn nans_and_zeros(device: Device) {
    let program = device.program("atomics");
    check_floats(&program, f32::from_bits(1));
    check_floats(&program, f64::from_bits(1));
}

fn check_integers<T: Number>(program: &Program, least: T, most: T) {
    let [zero, one, five] = [0, 1, 5].map(T::whole);
    check_rows(program, Operation::Add, zero, &[[most, one, least]]);
    check_rows(
        program,
        Operation::Min,
        zero,
        &[[most, least, least], [least, most, least]],
    );
    check_rows(
        program,
        Operation::Max,
        zero,
        &[[most, least, most], [least, most, most]],
    );
    let increments = [
        [most, most, zero],
        [most, five, zero],
        [least, five, least.plus(one)],
        [zero, zero, zero],
    ];
    check_rows(program, Operation::Increment, zero, &increments);
}

pub fn integer_extremes(device: Device) {
    let program = device.program("atomics");
    check_integers(&program, i32::MIN, i32::MAX);
    check_integers(&program, u32::MIN, u32::MAX);
    check_integers(&program, i64::MIN, i64::MAX);
    check_integers(&program, u64::MIN, u64::MAX);
}

/// The CPU counts on the same words while a kernel does.
pub fn against_the_cpu(device: Device) {
    let (program, queue) = (device.program("atomics"), device.queue());
    let repeats = 2000u32;
    for kind in device.kinds() {
        if matches!(kind, Kind::Device | Kind::Pageable) {
            continue;
        }
        let words = device.alloc::<u64>(kind, 3);
        // SAFETY: there are three aligned words, and the kernel too uses them only atomically.
        let shared =
            [0, 1, 2].map(|index| unsafe { AtomicU64::from_ptr(words.host_ptr().add(index)) });
        program
            .kernel("count_up")
            .launch(2, 1, args![repeats, words.ptr()])
            .on(&queue)
            .ok();
        while shared[0].load(Ordering::Relaxed) == 0 && !queue.is_done() {
            std::thread::yield_now();
        }
        let mut total = 2 * u64::from(repeats);
        // The bound keeps the CPU from starving a kernel whose every attempt takes longer.
        for _ in (0..100 * repeats).take_while(|_| !queue.is_done()) {
            shared
                .iter()
                .for_each(|word| _ = word.fetch_add(1, Ordering::Relaxed));
            total += 1;
        }
        queue.sync();
        assert_that!(words.read(), eq(&[total; 3]), "{kind:?} memory");
    }
}
