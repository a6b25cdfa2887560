//! The results of `check` as JSON Lines: one object for each program.

use deadlock_analyzer::{
    CheckReport, CheckVerdict, Claim, ClaimResult, Counterexample, Ending, Finding, Step, UnderSc,
};
use serde_json::{Value, json};

use crate::wording::{headline, level_name, step_sentence, wait_label};
use crate::{claims, herd};

pub fn check(reports: &[CheckReport]) -> String {
    let line = |report| format!("{}\n", program(report));
    reports.iter().map(line).collect()
}

fn program(report: &CheckReport) -> Value {
    let (verdict, reason) = match &report.verdict {
        CheckVerdict::Safe => ("safe", None),
        CheckVerdict::Hang => ("hang", None),
        CheckVerdict::Assertion => ("assertion", None),
        CheckVerdict::DataRace => ("data-race", None),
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
        line["memory_model"] = json!(model.name());
    }
    if !report.exceptions.is_empty() {
        line["exceptions"] = json!(report.exceptions);
    }
    if report.is_endless {
        line["endless"] = json!(true);
    }
    if let Some(count) = report.threads {
        line["threads"] = json!(count);
    }
    if let Some(result) = &report.litmus {
        line["observation"] = json!(herd::observation(result));
        line["results"] = json!(herd::state_lines(result));
    }
    if let Some(result) = &report.claim {
        line["claim"] = claim(result);
        line["counterexample"] = json!(
            result
                .counterexample
                .as_ref()
                .map(|run| counterexample(result, run))
        );
    }
    line
}

fn claim(result: &ClaimResult) -> Value {
    let mut object = match &result.claim {
        Claim::Ltl { formula, fairness } => {
            json!({"ltl": formula, "fairness": claims::fairness_name(*fairness)})
        }
        Claim::Proof {
            rule,
            phi,
            psi,
            helpful,
        } => {
            json!({"proof_rule": claims::rule_name(*rule), "phi": phi, "psi": psi, "helpful": helpful})
        }
    };
    object["queues"] = json!(claims::queues_name(result.queues));
    object
}

fn counterexample(result: &ClaimResult, run: &Counterexample) -> Value {
    let step = |step: &Step| {
        let location = step.location.as_ref();
        json!({
            "process": run.participants[step.participant].name,
            "action": step.action,
            "file": location.map(|location| location.source.path.to_string_lossy()),
            "line": location.map(|location| location.start().line),
        })
    };
    let waits = claims::waits(run).map(|(process, wait)| {
        json!({
            "process": process.name,
            "file": wait.location.source.path.to_string_lossy(),
            "line": wait.location.start().line,
            "message": claims::wait_label(run, process, wait),
        })
    });
    let truths = run
        .truths
        .iter()
        .map(|(atom, truth)| (atom.clone(), *truth));
    let (prefix, rest) = run.parts();
    let mut object = json!({
        "message": claims::headline(result, run),
        "prefix": Value::from_iter(prefix.iter().map(step)),
        "waits": Value::from_iter(waits),
        "atoms": Value::from_iter(truths),
    });
    match run.ending {
        Ending::Loop(_) => object["loop"] = rest.iter().map(step).collect(),
        Ending::Step(_) => object["transition"] = rest.iter().map(step).collect(),
        Ending::Prefix | Ending::State => {}
    }
    if let Some(premise) = run.premise {
        object["premise"] = json!(claims::premise_number(&result.claim, premise));
    }
    object
}

pub(super) fn finding(finding: &Finding) -> Value {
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
