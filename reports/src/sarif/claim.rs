//! A counterexample as a result. Its steps are one flow, so that the loop stays in one piece.

use deadlock_analyzer::{CheckReport, ClaimResult, Counterexample, Ending, Level};
use serde_sarif::sarif::{
    self, CodeFlow, Message, ReportingDescriptor, ResultLevel, ThreadFlow, ThreadFlowLocation,
};

use super::{FINGERPRINT_KEY, described, escaped, labelled, location};
use crate::fingerprint::digest;
use crate::rules::VIOLATED;
use crate::{UriBase, claims};

pub(super) fn descriptor() -> ReportingDescriptor {
    described(claims::RULE, &VIOLATED, Level::Error)
}

pub(super) fn result(report: &CheckReport, base: &UriBase) -> Option<sarif::Result> {
    let own: &ClaimResult = report.claim.as_ref()?;
    let run = own.counterexample.as_ref()?;
    let headline = claims::headline(own, run);
    let mut text = format!("{}.", escaped(&headline));
    let mut waits = Vec::new();
    for ((process, wait), id) in claims::waits(run).zip(1..) {
        let label = claims::wait_label(run, process, wait);
        text += &format!("\n[{}]({id}).", escaped(&label));
        waits.push(sarif::Location {
            id: Some(id),
            ..labelled(&wait.location, &label, base)
        });
    }
    text += &match run.parts() {
        (_, []) => format!("\n{}.", claims::sequel(run)),
        (prefix, _) => format!(
            "\n{}: the steps from {} on.",
            claims::sequel(run),
            prefix.len() + 1
        ),
    };
    let main = claims::turning_point(run).and_then(|(step, _)| step.location.as_ref());
    let file = base.uri(&report.location.source.path);
    let fingerprint = digest(&format!("{file} {}\n{headline}", report.entry)) + ":1";
    let mut result = sarif::Result::builder()
        .rule_id(claims::RULE)
        .level(ResultLevel::Error)
        .message(Message::builder().text(text).build())
        .locations([location(main.unwrap_or(&report.location), base)])
        .related_locations(waits)
        .partial_fingerprints([(FINGERPRINT_KEY.to_owned(), fingerprint)])
        .build();
    // A flow must have a step.
    result.code_flows = (!run.schedule.is_empty()).then(|| vec![flow(report, run, base)]);
    Some(result)
}

fn flow(report: &CheckReport, run: &Counterexample, base: &UriBase) -> CodeFlow {
    let (mut nearby, mut entries) = (&report.location, Vec::new());
    for (index, step) in run.schedule.iter().enumerate() {
        let mut sentence = claims::step_sentence(run, step);
        match &step.location {
            Some(location) => nearby = location,
            None => sentence += " (in library code)",
        }
        let kind = match run.ending {
            Ending::Loop(start) if index >= start => "loop",
            Ending::Step(start) if index >= start => "transition",
            _ => "prefix",
        };
        let entry = ThreadFlowLocation::builder()
            .location(labelled(nearby, &sentence, base))
            .execution_order(index as i64 + 1)
            .nesting_level(i64::from(kind != "prefix"))
            .kinds([kind.to_owned()]);
        entries.push(entry.build());
    }
    let thread = ThreadFlow::builder().locations(entries).build();
    CodeFlow::builder().thread_flows([thread]).build()
}
