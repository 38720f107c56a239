//! `OFFLOAD_TIMELINE`. It has one test, since that test sets the process's environment.

mod common;

use common::{IMAGE, runtime};
use googletest::prelude::*;
use offload::LaunchConfig;
use offload_test_support::staged_library;
use serde_json::Value;
use std::path::Path;
use std::sync::LazyLock;

const MARKUP: &str = "say <b>{hi}<b>, é";

fn set_timeline(path: &Path) {
    // SAFETY: this test is the only one in its process, and no runtime is running.
    unsafe { std::env::set_var("OFFLOAD_TIMELINE", path) }
}

/// The name, start and end of each span on the rows whose name starts with `row`.
fn spans(file: &Path, row: &str) -> Vec<(String, f64, f64)> {
    let records: Vec<Value> = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    let names_row = |record: &&Value| {
        record["args"]["name"]
            .as_str()
            .is_some_and(|name| name.starts_with(row))
    };
    let rows: Vec<&Value> = records
        .iter()
        .filter(names_row)
        .map(|record| &record["tid"])
        .collect();
    let spans = records
        .iter()
        .filter(|record| record["ph"] == "X" && rows.contains(&&record["tid"]));
    let mut spans: Vec<_> = spans
        .map(|span| {
            let [start, length] = ["ts", "dur"].map(|key| span[key].as_f64().unwrap());
            (
                span["name"].as_str().unwrap().to_owned(),
                start,
                start + length,
            )
        })
        .collect();
    spans.sort_by(|a, b| a.1.total_cmp(&b.1));
    spans
}

fn names(spans: &[(String, f64, f64)]) -> Vec<&str> {
    spans.iter().map(|(name, ..)| name.as_str()).collect()
}

#[gtest]
fn calls_and_device_work_appear_by_name() -> Result<()> {
    let folder = tempfile::tempdir()?;
    LazyLock::force(&IMAGE);
    set_timeline(&folder.path().join("work %p.json"));
    let file = folder
        .path()
        .join(format!("work {}.json", std::process::id()));
    {
        let device = runtime().current_device()?;
        let (program, queue) = (device.load_program(&IMAGE)?, device.create_queue()?);
        let values = device.buffer::<f32>(64)?;
        queue.fill(&values, 1.0)?;
        // SAFETY: `scale` has a float for each work-item, and the other kernel does nothing.
        unsafe {
            queue.launch(
                &program.kernel("scale")?,
                LaunchConfig::new(1, 64),
                &[&values, &2f32],
            )?;
            queue.launch(&program.kernel(MARKUP)?, LaunchConfig::new(1, 1), &[])?;
        }
        queue.sync()?;
        let work = spans(&file, "queue");
        expect_eq!(names(&work), ["fill 256 bytes", "scale", MARKUP]);
        expect_true!(work.is_sorted_by(|a, b| a.2 <= b.1 + 0.01), "{work:?}");
        queue.call(|| {})?;
    }
    expect_that!(
        names(&spans(&file, "queue")),
        contains(eq(&"host function"))
    );

    // SAFETY: the library is the staged face 23, and its calls take these arguments.
    unsafe {
        let api = offload_sys::v23::Api::new(staged_library(23))?;
        let file = folder.path().join("calls.json");
        set_timeline(&file);
        assert!(api.olInit(std::ptr::null()).is_null());
        assert!(!api.olSyncQueue(std::ptr::null_mut()).is_null());
        assert!(api.olShutDown().is_null());
        expect_that!(names(&spans(&file, "calls")), contains(eq(&"olSyncQueue")));
    }

    set_timeline(&folder.path().join("missing/file.json"));
    let refusal = offload::Runtime::new().unwrap_err();
    verify_that!(
        refusal.details(),
        all![
            contains_substring("OFFLOAD_TIMELINE"),
            contains_substring("missing/file.json")
        ]
    )
}
