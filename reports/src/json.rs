//! The results of `check` as JSON Lines: one object for each program.

use deadlock_analyzer::{CheckReport, CheckVerdict, Finding, MemoryModel, UnderSc};
use serde_json::{Value, json};

use crate::herd;
use crate::wording::{headline, level_name, step_sentence, wait_label};

pub fn check(reports: &[CheckReport]) -> String {
    let line = |report| format!("{}\n", program(report));
    reports.iter().map(line).collect()
}

fn program(report: &CheckReport) -> Value {
    let (verdict, reason) = match &report.verdict {
        CheckVerdict::Safe => ("safe", None),
        CheckVerdict::Hang => ("hang", None),
        CheckVerdict::Assertion => ("assertion", None),
        CheckVerdict::Incomplete(reason) => ("incomplete", Some(reason)),
        _ => ("violated", None),
    };
    let mut line = json!({
        "file": report.location.source.path.to_string_lossy(),
        "entry": report.entry,
        "states": report.states,
        "verdict": verdict,
        "reason": reason,
        "results": report.results,
        "findings": Value::from_iter(report.findings.iter().map(finding)),
        "gaps": report.gaps.len(),
    });
    if let Some(model) = report.memory_model {
        let is_weak = model == MemoryModel::ReleaseAcquire;
        line["memory_model"] = json!(if is_weak { "ra" } else { "sc" });
    }
    if let Some(count) = report.threads {
        line["threads"] = json!(count);
    }
    if let Some(result) = &report.litmus {
        line["observation"] = json!(herd::observation(result));
        line["results"] = json!(herd::state_lines(result));
    }
    line
}

fn finding(finding: &Finding) -> Value {
    let waits = finding.waits().map(|(process, wait)| {
        json!({
            "file": wait.location.source.path.to_string_lossy(),
            "line": wait.location.start().line,
            "message": wait_label(finding, process, wait),
        })
    });
    let mut object = json!({
        "rule": finding.rule.name(),
        "level": level_name(finding.level()),
        "message": headline(finding),
        "waits": Value::from_iter(waits),
        "schedule": Value::from_iter(finding.schedule.iter().map(|step| step_sentence(finding, step))),
    });
    if let Some(under_sc) = finding.under_sc {
        object["under_sc"] = json!(match under_sc {
            UnderSc::Possible => "possible",
            UnderSc::Impossible => "impossible",
            UnderSc::Unknown => "unknown",
        });
    }
    object
}
