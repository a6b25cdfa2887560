//! GitLab's Code Quality report.

use deadlock_analyzer::{Level, Location, ScanReport};
use serde_json::{Value, json};

use crate::fingerprint::{digest, of_scan};
use crate::wording::description;
use crate::{UriBase, printable};

pub fn scan(report: &ScanReport, base: &UriBase) -> String {
    let findings = of_scan(report, base).into_iter();
    let findings = findings.map(|(finding, fingerprint)| {
        json!({
            "description": description(finding, base).join(" "),
            "check_name": finding.rule.name(),
            "fingerprint": fingerprint,
            "severity": match finding.level() {
                Level::Error => "critical",
                Level::Warning => "major",
                Level::Note => "info",
            },
            "location": location(finding.location(), base),
        })
    });
    let comments = report.faulty_suppressions.iter().map(|caution| {
        let location = location(&caution.location, base);
        json!({
            "description": printable(&caution.text),
            "check_name": "suppression",
            "fingerprint": digest(&format!("{location} {}", caution.location.start().column)),
            "severity": "info",
            "location": location,
        })
    });
    format!("{:#}\n", Value::from_iter(findings.chain(comments)))
}

fn location(location: &Location, base: &UriBase) -> Value {
    json!({
        "path": base.path(&location.source.path),
        "lines": {"begin": location.start().line},
    })
}
