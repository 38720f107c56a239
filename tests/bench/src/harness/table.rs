//! The report as a Markdown table that also reads well in a terminal.

use super::{Report, Row, Summary, Target, Unit, Verdict};
use std::fmt::{self, Display, Formatter};

const HEADINGS: [&str; 8] = [
    "Group", "Work", "Ours", "Peer", "Theirs", "Ratio", "Target", "Result",
];

fn three_digits(value: f64) -> String {
    let decimals = match value {
        0.0 => 0,
        _ => (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize,
    };
    format!("{value:.decimals$}")
}

impl Unit {
    /// A figure in this unit as people read it, such as `1.25 ms`.
    pub fn show(self, value: f64) -> String {
        let (scale, suffix) = match self {
            Self::Seconds if value < 1e-6 => (1e-9, " ns"),
            Self::Seconds if value < 1e-3 => (1e-6, " us"),
            Self::Seconds if value < 1.0 => (1e-3, " ms"),
            Self::Seconds => (1.0, " s"),
            Self::Bytes => (f64::from(1 << 20), " MiB"),
            Self::Count => (1.0, ""),
        };
        three_digits(value / scale) + suffix
    }
}

impl Row {
    fn figure(&self, summary: Option<&Summary>) -> String {
        summary.map_or_else(String::new, |summary| {
            let percent = summary.spread * 100.0;
            format!("{} ±{percent:.0}%", self.unit.show(summary.median))
        })
    }

    fn cells(&self) -> [String; 8] {
        let ratio = self.ratio.map(|ratio| match self.target {
            Target::TimesFaster(_) => format!("{} x faster", three_digits(ratio.recip())),
            _ => format!("{} x", three_digits(ratio)),
        });
        let target = match (self.target, &self.peer) {
            (Target::None, _) => String::new(),
            (Target::AtMost(limit), None) => format!("<= {}", self.unit.show(limit)),
            (Target::AtMost(limit), Some(_)) => format!("<= {limit} x"),
            (Target::TimesFaster(factor), _) => format!(">= {factor} x faster"),
        };
        let verdict = match self.verdict {
            Verdict::Measured => "",
            Verdict::Met => "met",
            Verdict::Lost => "LOST",
            Verdict::Skipped => "skipped",
            Verdict::Failed => "FAILED",
        };
        [
            self.group.clone(),
            self.work.clone(),
            self.figure(self.ours.as_ref()),
            self.peer.clone().unwrap_or_default(),
            self.figure(self.theirs.as_ref()),
            ratio.unwrap_or_default(),
            target,
            verdict.to_owned(),
        ]
    }
}

fn write_table(out: &mut Formatter, rows: &[Row]) -> fmt::Result {
    let mut lines = vec![HEADINGS.map(String::from)];
    lines.extend(rows.iter().map(Row::cells));
    let widths: [usize; 8] = std::array::from_fn(|column| {
        let lengths = lines.iter().map(|cells| cells[column].chars().count());
        lengths.max().unwrap_or(0)
    });
    lines.insert(1, widths.map(|width| "-".repeat(width)));
    for cells in lines {
        for (cell, width) in cells.iter().zip(widths) {
            write!(out, "| {cell:width$} ")?;
        }
        writeln!(out, "|")?;
    }
    Ok(())
}

impl Display for Report {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for (name, value) in &self.facts {
            writeln!(out, "{name}: {value}")?;
        }
        writeln!(
            out,
            "Medians of {} interleaved samples, ± half the distance between the quartiles.",
            self.rounds
        )?;
        if self.quick {
            writeln!(
                out,
                "A quick run: its sizes are too small for the figures to count."
            )?;
        }
        writeln!(out)?;
        write_table(out, &self.rows)?;
        writeln!(out)?;
        for row in &self.rows {
            let [group, work, _, peer, _, _, target, verdict] = row.cells();
            let beside = if peer.is_empty() {
                peer
            } else {
                format!(" beside {peer}")
            };
            match &row.reason {
                Some(reason) => writeln!(out, "{verdict}: {group}, {work}{beside}: {reason}")?,
                None if row.verdict == Verdict::Lost => {
                    writeln!(out, "{verdict}: {group}, {work}{beside}: not {target}")?;
                }
                None => {}
            }
        }
        let [met, lost, skipped, failed] = [
            Verdict::Met,
            Verdict::Lost,
            Verdict::Skipped,
            Verdict::Failed,
        ]
        .map(|verdict| self.count(verdict));
        writeln!(
            out,
            "{met} met, {lost} lost, {skipped} skipped, {failed} failed"
        )
    }
}
