//! The chart and the means of `docs/cuda-hip-programs.md` come from the measurements beside it.

use offload_test_support::workspace_root;
use std::fs;
use std::path::PathBuf;

const LEFT: f64 = 50.0;
const STEP: f64 = 6.5;
const PIXELS_PER_DOUBLING: f64 = 70.0;
const PANEL_HEIGHT: f64 = 170.0;

/// What is timed, with the columns of our time and of nvcc's.
const KERNELS: (&str, [usize; 2]) = ("Kernels", [2, 3]);
const WHOLE: (&str, [usize; 2]) = ("Whole program", [4, 5]);
const FIRST_RUN: (&str, [usize; 2]) = ("Whole program, first run", [6, 5]);

fn file(extension: &str) -> PathBuf {
    workspace_root().join(format!("docs/cuda-hip-programs.{extension}"))
}

/// Each program's name and ratio, from the lowest.
fn ratios(columns: [usize; 2]) -> Vec<(String, f64)> {
    let text = fs::read_to_string(file("csv")).unwrap();
    let ratio = |row: &str| {
        let cells: Vec<&str> = row.split(',').collect();
        let [ours, theirs] = columns.map(|column| cells[column].parse::<f64>().unwrap());
        (cells[0].to_owned(), ours / theirs)
    };
    let mut ratios: Vec<_> = text.lines().skip(1).map(ratio).collect();
    ratios.sort_by(|a, b| a.1.total_cmp(&b.1));
    ratios
}

fn panel(top: f64, (title, columns): (&str, [usize; 2])) -> Vec<String> {
    let height_of = |ratio: f64| top + 95.0 - ratio.log2() * PIXELS_PER_DOUBLING;
    let mut lines = vec![format!(
        r#"<text x="{LEFT}" y="{}" font-size="13">{title}</text>"#,
        top + 18.0
    )];
    for mark in [0.5, 1.0, 2.0] {
        let y = height_of(mark);
        lines.extend([
            format!(r#"<path d="M{LEFT} {y}H640" stroke="silver"/>"#),
            format!(r#"<text x="{LEFT}" dx="-6" y="{y}" dy="4" text-anchor="end">{mark}</text>"#),
        ]);
    }
    for (place, (name, ratio)) in ratios(columns).into_iter().enumerate() {
        let x = LEFT + STEP * (place + 1) as f64;
        let (from, to) = (height_of(1.0), height_of(ratio));
        lines.push(format!(
            r#"<path d="M{x} {from}V{to:.1}" stroke="steelblue" stroke-width="5"><title>{name} {ratio:.2}</title></path>"#
        ));
    }
    lines
}

#[test]
fn the_chart_shows_the_measurements() {
    let head = [
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="660" height="380" font-family="sans-serif" font-size="11">"#,
        r#"<rect width="100%" height="100%" fill="white"/>"#,
        r#"<text x="10" y="18" font-size="13">Our time over that of nvcc's build on an H200, a bar for each program (lower is better)</text>"#,
    ];
    let panels = [panel(24.0, KERNELS), panel(30.0 + PANEL_HEIGHT, WHOLE)].concat();
    let chart = format!("{}\n{}\n</svg>\n", head.join("\n"), panels.join("\n"));
    if std::env::var_os("OFFLOAD_TEST_UPDATE_CHART").is_some() {
        fs::write(file("svg"), &chart).unwrap();
    }
    assert!(
        fs::read_to_string(file("svg")).unwrap() == chart,
        "run this test with OFFLOAD_TEST_UPDATE_CHART=1 to draw the chart again"
    );
}

#[test]
fn the_page_gives_their_means_and_ranges() {
    let page = fs::read_to_string(file("md")).unwrap();
    for (title, columns) in [KERNELS, WHOLE, FIRST_RUN] {
        let all = ratios(columns);
        let mean = (all.iter().map(|(_, it)| it.ln()).sum::<f64>() / all.len() as f64).exp();
        let [(best, least), .., (worst, most)] = &all[..] else {
            panic!("too few programs");
        };
        let row = format!("| {title} | {mean:.2} | {least:.2} ({best}) | {most:.2} ({worst}) |");
        assert!(page.contains(&row), "the page lacks {row}");
    }
}
