//! The JUnit XML report.

use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{Job, Outcome, Verdict};

/// Spells out the characters that XML cannot hold and that a terminal would obey.
pub(super) fn printable(text: &str) -> String {
    let mut result = String::new();
    for character in text.chars() {
        match character {
            '\n' | '\t' => result.push(character),
            '\u{fffe}' | '\u{ffff}' => result.extend(character.escape_default()),
            _ if character.is_control() => result.extend(character.escape_default()),
            _ => result.push(character),
        }
    }
    result
}

pub(super) fn write(sink: impl Write, results: &[(&Job, Outcome)]) -> io::Result<()> {
    let count = |wanted: fn(&Verdict) -> bool| {
        results
            .iter()
            .filter(|(_, outcome)| wanted(&outcome.verdict))
            .count()
            .to_string()
    };
    let mut writer = Writer::new_with_indent(sink, b' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    writer
        .create_element("testsuite")
        .with_attributes([
            ("name", "offload-conformance"),
            ("tests", &count(|_| true)),
            (
                "failures",
                &count(|verdict| matches!(verdict, Verdict::Failed(_))),
            ),
            (
                "skipped",
                &count(|verdict| matches!(verdict, Verdict::Skipped(_))),
            ),
        ])
        .write_inner_content(|writer| {
            results
                .iter()
                .try_for_each(|(job, outcome)| write_case(writer, job, outcome))
        })?;
    writer.into_inner().flush()
}

fn write_case(writer: &mut Writer<impl Write>, job: &Job, outcome: &Outcome) -> io::Result<()> {
    writer
        .create_element("testcase")
        .with_attributes([
            ("classname", printable(&job.place).as_str()),
            ("name", job.case.name),
            ("time", &format!("{:.3}", outcome.time.as_secs_f64())),
        ])
        .write_inner_content(|writer| {
            let note = match &outcome.verdict {
                Verdict::Passed(_) => None,
                Verdict::Skipped(reason) => Some(("skipped", printable(reason))),
                Verdict::Failed(cause) => Some(("failure", printable(cause))),
            };
            if let Some((element, text)) = note {
                writer
                    .create_element(element)
                    .with_attribute(("message", text.lines().next().unwrap_or_default()))
                    .write_text_content(BytesText::new(&text))?;
            }
            if !outcome.output.is_empty() {
                let output = printable(&outcome.output);
                writer
                    .create_element("system-out")
                    .write_text_content(BytesText::new(&output))?;
            }
            Ok(())
        })?;
    Ok(())
}
