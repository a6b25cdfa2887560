//! Explores one C file, with the threads that it creates or with any number of some.

use std::path::Path;

use deadlock_c::Copies;
use deadlock_checker::{Interleaving, Script};

use super::{Subject, litmus};
use crate::scan::{closed_system, programs};
use crate::{CheckReport, CheckVerdict, Gap, Settings, discovery};

/// The numbers of threads that are searched where a replica set gives no run that they can follow.
const COPIES: [u32; 4] = [1, 2, 3, 4];

struct File<'a> {
    path: &'a Path,
    entry: Option<&'a str>,
    settings: &'a Settings,
    progress: &'a (dyn Fn(usize) + Sync),
}

pub(super) fn check(
    path: &Path,
    entry: Option<&str>,
    settings: &Settings,
    progress: &(dyn Fn(usize) + Sync),
) -> Option<CheckReport> {
    let file = File {
        path,
        entry,
        settings,
        progress,
    };
    let (mut report, scripts) =
        file.explore(settings.unbounded.as_ref().map(|_| Copies::Any), None)?;
    let is_open = report.verdict != CheckVerdict::Safe && report.states > 0;
    let Some(function) = settings.unbounded.as_ref().filter(|_| is_open) else {
        return Some(report);
    };
    // Only explicit threads give a schedule. They can also fail where a bound has cut the
    // replica set short.
    let scripted = scripts.iter().map(|script| (script.copies, Some(script)));
    for (count, script) in scripted.chain(COPIES.map(|copy| (copy, None))) {
        let (explicit, _) = file.explore(Some(Copies::Exactly(count)), script)?;
        report.states += explicit.states;
        match explicit.verdict {
            CheckVerdict::Assertion => {
                return Some(CheckReport {
                    threads: Some(count),
                    states: report.states,
                    ..explicit
                });
            }
            CheckVerdict::Incomplete(_) if script.is_none() => break,
            _ => {}
        }
    }
    if !report.findings.is_empty() {
        report.findings.clear();
        report.has_stopped_early = false;
        report.verdict = CheckVerdict::Incomplete(format!(
            "some number of threads in {function} may fail, but no run that does was found"
        ));
    }
    Some(report)
}

impl File<'_> {
    fn explore(
        &self,
        copies: Option<Copies>,
        script: Option<&Script>,
    ) -> Option<(CheckReport, Vec<Script>)> {
        let settings = self.settings;
        let unit = match programs::load_c(
            self.path,
            &programs::c_options(settings, self.entry, copies),
        ) {
            Ok(unit) => unit,
            Err(gap) => return Some((refused(gap), Vec::new())),
        };
        let (model, subject) = (
            settings.memory_model_of(&unit),
            Subject::new(&unit.program, self.progress),
        );
        let mut scenario =
            closed_system(&unit.program, 0, settings, (model, !settings.skips_races));
        scenario.finds_all |= unit.litmus.is_some();
        scenario.skips_hangs |= copies.is_some();
        if let Some(tasking) = &mut scenario.tasking {
            tasking.has_replica_set = copies == Some(Copies::Any);
        }
        let mut scripts = Vec::new();
        let report = match (&unit.litmus, script) {
            (Some(test), _) => litmus::check(&subject, test, &scenario),
            (_, Some(script)) => {
                // A replica set's run has each access as a step of its own.
                let mut full = scenario.clone();
                full.interleaving = Interleaving::Full;
                subject.report(&scenario, subject.checker.follow(&full, script))
            }
            _ => {
                let mut outcome = subject.checker.run(&scenario);
                scripts = std::mem::take(&mut outcome.scripts);
                subject.report(&scenario, outcome)
            }
        }?;
        let report = CheckReport {
            cautions: programs::cautions(&unit, &subject.sources, model),
            memory_model: Some(model),
            path: Some(discovery::shown(self.path)),
            is_unbounded: copies.is_some(),
            ..report
        };
        Some((report, scripts))
    }
}

pub(super) fn refused(gap: Gap) -> CheckReport {
    let reason = format!("line {}: {}", gap.location.start().line, gap.detail);
    let entry = gap.location.source.path.to_string_lossy().into_owned();
    CheckReport {
        gaps: vec![gap.clone()],
        ..CheckReport::new(entry, gap.location, CheckVerdict::Incomplete(reason))
    }
}
