//! The results of a scan as one JSON object.

use deadlock_analyzer::{
    Caution, Dismissal, Finding, Frame, GapKind, Location, ScanReport, Step, Suppressed,
};
use serde_json::{Value, json};

use crate::UriBase;
use crate::fingerprint::of_scan;
use crate::wording::wait_label;

/// It rises only when a key goes away or changes its meaning.
const VERSION: u32 = 1;

pub fn scan(report: &ScanReport, base: &UriBase) -> String {
    let findings = of_scan(report, base).into_iter().map(|(own, fingerprint)| {
        let mut object = finding(own);
        object["fingerprint"] = json!(fingerprint);
        object
    });
    let suppressed = |suppressed: &Suppressed| {
        let mut object = finding(&suppressed.finding);
        object["suppression"] = located(&suppressed.comment, json!({"reason": suppressed.reason}));
        object
    };
    let caution = |caution: &Caution| located(&caution.location, json!({"message": caution.text}));
    let dismissed = report.dismissed.iter().map(|dismissed| {
        let outcome = match dismissed.dismissal {
            Dismissal::Refuted => "refuted",
            Dismissal::NotFoundWithinBounds => "not-found-within-bounds",
        };
        located(
            &dismissed.location,
            json!({"outcome": outcome, "message": dismissed.reason}),
        )
    });
    let gaps = report.gaps.iter().map(|gap| {
        let kind = gap_name(gap.kind);
        located(&gap.location, json!({"kind": kind, "message": gap.detail}))
    });
    let object = json!({
        "version": VERSION,
        "files": report.totals.files,
        "findings": Value::from_iter(findings),
        "suppressed": Value::from_iter(report.suppressed.iter().map(suppressed)),
        "baselined": Value::from_iter(report.baselined.iter().map(finding)),
        "inherited": Value::from_iter(report.inherited.iter().map(finding)),
        "faulty_suppressions": Value::from_iter(report.faulty_suppressions.iter().map(caution)),
        "cautions": Value::from_iter(report.cautions.iter().map(caution)),
        "dismissed": Value::from_iter(dismissed),
        "gaps": Value::from_iter(gaps),
    });
    format!("{object:#}\n")
}

/// The keys of a check's finding, and more.
fn finding(finding: &Finding) -> Value {
    let frame = |frame: &Frame| located(&frame.location, json!({"function": frame.function}));
    let waits = finding.waits().map(|(process, wait)| {
        let object = json!({
            "process": process.name,
            "on": wait.on.map(|index| &finding.participants[index].name),
            "timeout": wait.deadline,
            "message": wait_label(finding, process, wait),
            "calls": Value::from_iter(wait.chain.iter().map(frame)),
        });
        located(&wait.location, object)
    });
    let step = |step: &Step| {
        let process = &finding.participants[step.participant].name;
        let object = json!({"process": process, "action": step.action});
        match &step.location {
            Some(location) => located(location, object),
            None => object,
        }
    };
    let mut object = located(finding.location(), super::check::finding(finding));
    object["waits"] = waits.collect();
    object["steps"] = finding.schedule.iter().map(step).collect();
    object["assumptions"] = json!(finding.assumptions);
    object["undecided"] = json!(finding.undecided);
    object
}

pub(crate) fn located(location: &Location, mut object: Value) -> Value {
    let (start, end) = (location.start(), location.end());
    object["file"] = json!(location.source.path.to_string_lossy());
    object["line"] = json!(start.line);
    object["column"] = json!(start.column);
    object["end_line"] = json!(end.line);
    object["end_column"] = json!(end.column);
    object
}

fn gap_name(kind: GapKind) -> &'static str {
    match kind {
        GapKind::UnreadableFile => "unreadable-file",
        GapKind::Syntax => "syntax",
        GapKind::MissingHeader => "missing-header",
        GapKind::Target => "target",
        GapKind::Refused => "refused",
        GapKind::Construct => "construct",
    }
}
