//! SARIF 2.1.0, within what GitHub code scanning reads.

mod claim;
mod limits;

use deadlock_analyzer::{
    Caution, CheckReport, CheckVerdict, Finding, Gap, GapKind, Level, Location, Rule, ScanReport,
};
use serde_sarif::sarif::{
    self, ArtifactLocation, CodeFlow, Invocation, Message, MultiformatMessageString, Notification,
    PhysicalLocation, Region, ReportingConfiguration, ReportingDescriptor, ResultLevel, Run, Sarif,
    ThreadFlow, ThreadFlowLocation, ToolComponent,
};

use crate::fingerprint::{fingerprinted, of_scan};
use crate::rules::{RuleText, rule_text};
use crate::wording::{headline, level_name, model_sentence, printable, step_sentence, wait_label};
use crate::{UriBase, explain};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// Not `primaryLocationLineHash`: GitHub computes that one, and warns if ours differs.
const FINGERPRINT_KEY: &str = "deadlockScanIdentity/v1";
/// The level of a notification that makes the run fail.
const ERROR: &str = "error";

pub fn scan(report: &ScanReport, base: &UriBase) -> String {
    let notifications = file_gaps(&report.gaps, base);
    let notifications = notifications
        .chain(cautions(&report.cautions, base))
        .chain(cautions(&report.faulty_suppressions, base))
        .collect();
    // GitHub would show a suppressed or baselined result as an open alert, so those are left out.
    log(of_scan(report, base), &[], notifications, base)
}

pub fn check(reports: &[CheckReport], base: &UriBase) -> String {
    let mut notifications = Vec::new();
    for report in reports {
        // Programs that share a file share its gaps.
        for gap in file_gaps(&report.gaps, base) {
            if !notifications.contains(&gap) {
                notifications.push(gap);
            }
        }
        notifications.extend(cautions(&report.cautions, base));
        if let CheckVerdict::Incomplete(reason) = &report.verdict {
            let text = format!("{} was not fully explored: {reason}", report.entry);
            notifications.push(notification(&text, &report.location, base));
        }
    }
    let findings = reports.iter().flat_map(|report| &report.findings);
    log(
        fingerprinted(findings, [], base),
        reports,
        notifications,
        base,
    )
}

fn cautions(cautions: &[Caution], base: &UriBase) -> impl Iterator<Item = Notification> {
    (cautions.iter()).map(|caution| notification(&caution.text, &caution.location, base))
}

fn log(
    findings: Vec<(&Finding, String)>,
    checks: &[CheckReport],
    mut notifications: Vec<Notification>,
    base: &UriBase,
) -> String {
    let mut results = Vec::new();
    for (finding, fingerprint) in findings {
        results.push(result(finding, fingerprint, base));
        if let Some(reason) = &finding.undecided {
            let text = format!("Undecided: {reason}");
            notifications.push(notification(&text, finding.location(), base));
        }
    }
    results.extend(
        checks
            .iter()
            .filter_map(|report| claim::result(report, base)),
    );
    let rules = Rule::ALL
        .iter()
        .map(|rule| described(rule.name(), rule_text(*rule), rule.level()));
    let has_claim = checks.iter().any(|report| report.claim.is_some());
    let driver = ToolComponent::builder()
        .name("deadlock-scan")
        .semantic_version(env!("CARGO_PKG_VERSION"))
        .rules(Vec::from_iter(
            rules.chain(has_claim.then(claim::descriptor)),
        ))
        .build();
    let is_error = |notification: &Notification| notification.level == Some(ERROR.into());
    let invocation = Invocation::builder()
        .execution_successful(!notifications.iter().any(is_error))
        .tool_execution_notifications(notifications)
        .build();
    let run = Run::builder()
        .tool(driver)
        .column_kind("unicodeCodePoints")
        .invocations([invocation])
        .results(results)
        .build();
    limits::write_within(&run, |run| {
        let log = Sarif::builder()
            .schema(SCHEMA)
            .version("2.1.0")
            .runs([run.clone()])
            .build();
        serde_json::to_string_pretty(&log).expect("a SARIF log has only string keys") + "\n"
    })
}

fn described(name: &str, text: &RuleText, level: Level) -> ReportingDescriptor {
    let plain = |text: &str| MultiformatMessageString::builder().text(text).build();
    let help = explain::help(text, str::to_owned);
    let configuration = ReportingConfiguration::builder()
        .level(level_name(level))
        .build();
    ReportingDescriptor::builder()
        .id(name)
        .short_description(plain(text.summary))
        .full_description(plain(&format!("{} {}", text.finds, text.hurts)))
        .help(MultiformatMessageString {
            markdown: Some(help.clone()),
            ..plain(&help)
        })
        .default_configuration(configuration)
        .build()
}

fn result(finding: &Finding, fingerprint: String, base: &UriBase) -> sarif::Result {
    let mut text = format!("{}.", escaped(&headline(finding)));
    let mut waits = Vec::new();
    for ((process, wait), id) in finding.waits().zip(1..) {
        let label = wait_label(finding, process, wait);
        text += &format!("\n[{}]({id}).", escaped(&label));
        waits.push(sarif::Location {
            id: Some(id),
            ..labelled(&wait.location, &label, base)
        });
    }
    for assumption in &finding.assumptions {
        text += &format!("\nThis assumes: {}", escaped(assumption));
    }
    if let Some(sentence) = model_sentence(finding) {
        text += &format!("\n{}", escaped(sentence));
    }
    if let Some(reason) = &finding.undecided {
        text += &format!("\nNeither confirmed nor ruled out: {}", escaped(reason));
    }
    let threads = (0..finding.participants.len())
        .map(|participant| thread_flow(finding, participant, base))
        .filter(|thread| !thread.locations.is_empty());
    let flow = CodeFlow::builder()
        .thread_flows(Vec::from_iter(threads))
        .build();
    sarif::Result::builder()
        .rule_id(finding.rule.name())
        .level(match finding.level() {
            Level::Error => ResultLevel::Error,
            Level::Warning => ResultLevel::Warning,
            Level::Note => ResultLevel::Note,
        })
        .message(Message::builder().text(text).build())
        .locations([location(finding.location(), base)])
        .related_locations(waits)
        .code_flows([flow])
        .partial_fingerprints([(FINGERPRINT_KEY.to_owned(), fingerprint)])
        .build()
}

/// A process's steps, with the calls that lead to its wait just before the wait.
fn thread_flow(finding: &Finding, participant: usize, base: &UriBase) -> ThreadFlow {
    let process = &finding.participants[participant];
    let entry = |location, text: &str| {
        let location = labelled(location, text, base);
        ThreadFlowLocation::builder().location(location).build()
    };
    let steps = || {
        let numbered = finding.schedule.iter().zip(1..);
        numbered.filter(|(step, _)| step.participant == participant)
    };
    // Viewers need a place for every step, so one in library code borrows that of its neighbour.
    let mut nearby = steps()
        .find_map(|(step, _)| step.location.as_ref())
        .or(process.wait.as_ref().map(|wait| &wait.location))
        .unwrap_or(finding.location());
    let mut entries = Vec::new();
    for (step, order) in steps() {
        let mut sentence = step_sentence(finding, step);
        match &step.location {
            Some(location) => nearby = location,
            None => sentence += " (in library code)",
        }
        entries.push(ThreadFlowLocation {
            execution_order: Some(order),
            ..entry(nearby, &sentence)
        });
    }
    if let Some(wait) = &process.wait {
        let label = wait_label(finding, process, wait);
        let waiting = entries.pop();
        let waiting = waiting.unwrap_or_else(|| entry(&wait.location, &label));
        for (frame, depth) in wait.chain.iter().zip(0..) {
            let text = format!("{} is in {}", process.name, frame.function);
            entries.push(ThreadFlowLocation {
                nesting_level: Some(depth),
                ..entry(&frame.location, &text)
            });
        }
        entries.push(waiting);
    }
    ThreadFlow::builder()
        .id(printable(&process.name))
        .message(message(&process.name))
        .locations(entries)
        .build()
}

/// The gaps that can hide any part of a file. The others are too many to help here.
fn file_gaps(gaps: &[Gap], base: &UriBase) -> impl Iterator<Item = Notification> {
    use GapKind::{MissingHeader, Refused, Syntax, UnreadableFile};
    gaps.iter()
        .filter(|gap| matches!(gap.kind, UnreadableFile | Syntax | MissingHeader | Refused))
        .map(|gap| {
            let mut own = notification(&gap.detail, &gap.location, base);
            if gap.kind == Refused {
                own.level = Some(ERROR.into());
            }
            own
        })
}

fn notification(text: &str, place: &Location, base: &UriBase) -> Notification {
    Notification::builder()
        .level("warning")
        .message(message(text))
        .locations([location(place, base)])
        .build()
}

fn labelled(place: &Location, label: &str, base: &UriBase) -> sarif::Location {
    sarif::Location {
        message: Some(message(label)),
        ..location(place, base)
    }
}

fn location(place: &Location, base: &UriBase) -> sarif::Location {
    let (start, end) = (place.start(), place.end());
    let region = Region::builder()
        .start_line(start.line as i64)
        .start_column(start.column as i64)
        .end_line(end.line as i64)
        .end_column(end.column as i64)
        .build();
    let file = ArtifactLocation::builder()
        .uri(base.uri(&place.source.path))
        .build();
    let physical = PhysicalLocation::builder()
        .artifact_location(file)
        .region(region)
        .build();
    sarif::Location::builder()
        .physical_location(physical)
        .build()
}

fn message(text: &str) -> Message {
    Message::builder().text(escaped(text)).build()
}

/// In a message, braces would start a placeholder and brackets a link.
fn escaped(text: &str) -> String {
    printable(text)
        .replace('\\', r"\\")
        .replace('[', r"\[")
        .replace(']', r"\]")
        .replace('{', "{{")
        .replace('}', "}}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_are_neither_placeholders_nor_links() {
        assert_eq!(escaped(r"{0} [a](1) \]"), r"{{0}} \[a\](1) \\\]");
    }
}
