//! The results of `check` as JSON Lines: one object for each program.

use deadlock_analyzer::{CheckReport, CheckVerdict, Finding};
use serde_json::{Value, json};

use crate::wording::{headline, level_name, wait_label};

pub fn check(reports: &[CheckReport]) -> String {
    let line = |report| format!("{}\n", program(report));
    reports.iter().map(line).collect()
}

fn program(report: &CheckReport) -> Value {
    let (verdict, reason) = match &report.verdict {
        CheckVerdict::Safe => ("safe", None),
        CheckVerdict::Hang => ("hang", None),
        CheckVerdict::Incomplete(reason) => ("incomplete", Some(reason)),
        _ => ("violated", None),
    };
    json!({
        "file": report.location.source.path.to_string_lossy(),
        "entry": report.entry,
        "states": report.states,
        "verdict": verdict,
        "reason": reason,
        "results": report.results,
        "findings": Value::from_iter(report.findings.iter().map(finding)),
        "gaps": report.gaps.len(),
    })
}

fn finding(finding: &Finding) -> Value {
    let waits = finding.waits().map(|(process, wait)| {
        json!({
            "file": wait.location.source.path.to_string_lossy(),
            "line": wait.location.start().line,
            "message": wait_label(finding, process, wait),
        })
    });
    json!({
        "rule": finding.rule.name(),
        "level": level_name(finding.level()),
        "message": headline(finding),
        "waits": Value::from_iter(waits),
    })
}
