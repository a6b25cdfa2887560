//! Workflow commands, which GitHub Actions turns into annotations.

use deadlock_analyzer::{Level, Location, ScanReport};

use crate::UriBase;
use crate::wording::{description, printable_char};

pub fn scan(report: &ScanReport, base: &UriBase) -> String {
    let findings = report.findings.iter().map(|finding| {
        let (title, text) = (finding.rule.name(), description(finding, base).join("\n"));
        command(finding.level(), finding.location(), title, &text, base)
    });
    let comments = report.faulty_suppressions.iter();
    let comments = comments.map(|caution| {
        command(
            Level::Note,
            &caution.location,
            "suppression",
            &caution.text,
            base,
        )
    });
    findings.chain(comments).collect()
}

fn command(level: Level, location: &Location, title: &str, text: &str, base: &UriBase) -> String {
    let level = match level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    };
    let file = escaped(&base.path(&location.source.path));
    let file = file.replace(':', "%3A").replace(',', "%2C");
    let (start, end) = (location.start(), location.end());
    // GitHub takes columns only within one line.
    let extent = match start.line == end.line {
        true => format!("col={},endColumn={}", start.column, end.column),
        false => format!("endLine={}", end.line),
    };
    let (line, text) = (start.line, escaped(text));
    format!("::{level} file={file},line={line},{extent},title={title}::{text}\n")
}

fn escaped(text: &str) -> String {
    let text = text.replace('%', "%25");
    let text = text.replace('\r', "%0D").replace('\n', "%0A");
    text.chars().map(printable_char).collect()
}
