//! The harness's arithmetic and verdicts, on given figures rather than timings.

use googletest::prelude::*;
use offload_bench::harness::{Absent, Bench, Comparison, Report, Summary, Target, Unit, Verdict};
use std::cell::RefCell;

fn bench(rounds: usize) -> Bench {
    Bench::new(|| anyhow::bail!("no library is needed"), rounds, false)
}

fn report_of(comparison: Comparison) -> Report {
    let mut bench = bench(1);
    bench.compare(comparison).unwrap();
    bench.into_report()
}

#[gtest]
fn an_outlier_moves_neither_median_nor_spread() {
    let summary = Summary::of(vec![11.0, 1000.0, 9.0, 10.0, 8.0]);
    expect_eq!(summary.median, 10.0);
    expect_that!(summary.spread, approx_eq(0.1));
    expect_eq!(Summary::of(vec![1.0, 2.0]).median, 1.5);
    expect_eq!(Summary::of(vec![0.0]).spread, 0.0);
}

#[gtest]
fn contestants_take_turns_and_the_warm_up_does_not_count() {
    let order = RefCell::new(String::new());
    let turn = |name| {
        order.borrow_mut().push(name);
        Ok(order.borrow().len() as f64)
    };
    let comparison =
        Comparison::new("work", Unit::Count, || turn('o')).peer("peer", Target::None, || turn('p'));
    let mut bench = bench(2);
    let row = bench.compare(comparison).unwrap()[0].clone();
    expect_eq!(*order.borrow(), "oppoop");
    expect_eq!(row.ours.unwrap().samples, [4.0, 5.0]);
    expect_eq!(row.theirs.unwrap().samples, [3.0, 6.0]);
}

#[gtest]
fn each_kind_of_target_is_judged_and_lost_rows_are_named() {
    let report = report_of(
        Comparison::new("copy", Unit::Seconds, || Ok(2e-3))
            .at_most(1e-3)
            .peer("close", Target::AtMost(1.05), || Ok(2e-3))
            .peer("better", Target::AtMost(1.05), || Ok(1e-3))
            .peer("far", Target::TimesFaster(4.0), || Ok(10e-3))
            .peer("near", Target::TimesFaster(4.0), || Ok(6e-3))
            .peer("broken", Target::AtMost(1.0), || Ok(f64::NAN)),
    );
    let verdicts: Vec<_> = report.rows.iter().map(|row| row.verdict).collect();
    use Verdict::{Lost, Met};
    expect_eq!(verdicts, [Lost, Met, Lost, Met, Lost, Lost]);
    let table = report.to_string();
    expect_that!(table, contains_substring("copy: not <= 1.00 ms\n"));
    expect_that!(
        table,
        contains_substring("copy beside better: not <= 1.05 x\n")
    );
    expect_that!(
        table,
        contains_substring("| 3.00 x faster | >= 4 x faster | LOST")
    );
    expect_that!(table, ends_with("2 met, 4 lost, 0 skipped, 0 failed\n"));
}

#[gtest]
fn an_absent_peer_is_skipped_and_the_next_keeps_its_own_figure() {
    let absent = Absent::install("some-package", "not found");
    let report = report_of(
        Comparison::new("work", Unit::Count, || Ok(1.0))
            .optional_peer("gone", Target::AtMost(1.0), Err::<fn() -> _, _>(&absent))
            .peer("here", Target::AtMost(1.0), || Ok(4.0)),
    );
    expect_eq!(report.rows[0].verdict, Verdict::Skipped);
    expect_eq!(report.rows[1].ratio, Some(0.25));
    expect_that!(
        report.to_string(),
        contains_substring("beside gone: install some-package (not found)")
    );
}

#[gtest]
fn a_wrong_result_gives_an_error_and_no_figure() {
    let mut bench = bench(1);
    let comparison =
        Comparison::new("sum", Unit::Count, || Ok(1.0))
            .peer("peer", Target::None, || anyhow::bail!("wrong"));
    let error = bench.compare(comparison).unwrap_err();
    expect_eq!(format!("{error:#}"), "sum (peer): wrong");
    expect_that!(bench.into_report().rows, is_empty());
}
