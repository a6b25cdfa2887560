//! Explores one C file, with the threads that it creates or with any number of some.

use std::path::Path;

use deadlock_c::{Copies, Unit};

use super::{Subject, litmus};
use crate::scan::programs;
use crate::{CheckReport, CheckVerdict, Gap, Rule, Settings};

/// The numbers of threads with which a failure of any number is tried.
const COPIES: [u32; 8] = [1, 2, 3, 4, 6, 8, 12, 16];

pub(super) fn check(
    path: &Path,
    entry: Option<&str>,
    settings: &Settings,
    progress: &(dyn Fn(usize) + Sync),
) -> Option<CheckReport> {
    let run = |copies| match programs::load_c(path, &programs::c_options(settings, entry, copies)) {
        Ok(unit) => explore(&unit, settings, copies, progress),
        Err(gap) => Some(refused(gap)),
    };
    let mut report = run(settings.unbounded.as_ref().map(|_| Copies::Any))?;
    let Some(function) = &settings.unbounded else {
        return Some(report);
    };
    // Only explicit threads give a schedule. They can also fail where a bound has cut the crowd short.
    let has_failed = !report.findings.is_empty();
    if has_failed || (report.verdict != CheckVerdict::Safe && report.states > 0) {
        for count in COPIES.into_iter().filter(|count| has_failed || *count <= 4) {
            let mut explicit = run(Some(Copies::Exactly(count)))?;
            report.states += explicit.states;
            match explicit.verdict {
                CheckVerdict::Assertion => {
                    explicit.findings.retain(|own| own.rule == Rule::Assertion);
                    explicit.threads = Some(count);
                    explicit.states = report.states;
                    return Some(explicit);
                }
                CheckVerdict::Incomplete(_) => break,
                _ => {}
            }
        }
    }
    if has_failed {
        report.findings.clear();
        report.verdict = CheckVerdict::Incomplete(format!(
            "some number of threads in {function} may fail, but no run with a few of them does"
        ));
    }
    Some(report)
}

fn explore(
    unit: &Unit,
    settings: &Settings,
    copies: Option<Copies>,
    progress: &(dyn Fn(usize) + Sync),
) -> Option<CheckReport> {
    let model = settings.memory_model_of(unit);
    let subject = Subject::new(&unit.program, progress);
    let mut scenario =
        crate::scan::closed_system(&unit.program, 0, settings, (model, !settings.skips_races));
    scenario.finds_all |= unit.litmus.is_some();
    if let Some(tasking) = &mut scenario.tasking {
        tasking.has_crowd = copies == Some(Copies::Any);
    }
    let mut report = match &unit.litmus {
        Some(test) => litmus::check(&subject, test, &scenario),
        None => subject.check(&scenario),
    }?;
    report.cautions = programs::cautions(unit, &subject.sources, model);
    report.memory_model = Some(model);
    report.is_unbounded = copies.is_some();
    Some(report)
}

pub(super) fn refused(gap: Gap) -> CheckReport {
    let reason = format!("line {}: {}", gap.location.start().line, gap.detail);
    let entry = gap.location.source.path.to_string_lossy().into_owned();
    CheckReport {
        gaps: vec![gap.clone()],
        ..CheckReport::new(entry, gap.location, CheckVerdict::Incomplete(reason))
    }
}
