//! Runs jobs in parallel and shows each result as it comes.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

use super::junit::printable;
use super::{Job, Outcome, Suite, Verdict};

/// Runs every job and returns the outcomes in the order of the jobs.
pub(super) fn run_all<'a>(
    suite: &Suite,
    jobs: &'a [Job],
    parallel: usize,
) -> Vec<(&'a Job, Outcome)> {
    let start = Instant::now();
    let next = AtomicUsize::new(0);
    let (sender, receiver) = mpsc::channel();
    let mut finished = Vec::new();
    thread::scope(|scope| {
        for sender in vec![sender; parallel.min(jobs.len())] {
            let next = &next;
            scope.spawn(move || {
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    let Some(job) = jobs.get(index) else { return };
                    if sender.send((index, suite.run(job))).is_err() {
                        return;
                    }
                }
            });
        }
        for (index, outcome) in receiver {
            let line = describe(&jobs[index], &outcome);
            println!(
                "[{:>3}/{}] {}",
                finished.len() + 1,
                jobs.len(),
                printable(&line)
            );
            finished.push((index, outcome));
        }
    });
    finished.sort_by_key(|(index, _)| *index);
    let results: Vec<_> = finished
        .into_iter()
        .map(|(index, outcome)| (&jobs[index], outcome))
        .collect();
    summarize(&results, start);
    results
}

fn describe(job: &Job, outcome: &Outcome) -> String {
    let seconds = outcome.time.as_secs_f64();
    match &outcome.verdict {
        Verdict::Passed(note) => format!("ok    {job} ({seconds:.1} s) {note}")
            .trim_end()
            .into(),
        Verdict::Skipped(reason) => format!("skip  {job}: {reason}"),
        Verdict::Failed(cause) => {
            let lines = cause.lines().chain(outcome.output.lines());
            let details: String = lines.flat_map(|line| ["\n    ", line]).collect();
            format!("FAIL  {job} ({seconds:.1} s){details}")
        }
    }
}

fn summarize(results: &[(&Job, Outcome)], start: Instant) {
    let (mut passed, mut skipped, mut failed) = (0, 0, 0);
    println!();
    for (job, outcome) in results {
        match outcome.verdict {
            Verdict::Passed(_) => passed += 1,
            Verdict::Skipped(_) => skipped += 1,
            Verdict::Failed(_) => {
                failed += 1;
                println!("failed: {}", printable(&job.to_string()));
            }
        }
    }
    let seconds = start.elapsed().as_secs_f64();
    println!("{passed} passed, {failed} failed, {skipped} skipped in {seconds:.1} s");
}
