//! Joins what the lock summaries show with what the searches have found.

use deadlock_checker::Scenario;
use deadlock_model::FileId;
use deadlock_synch_graph::locks::{self, Cause, LockDefect};
use rustc_hash::FxHashSet;

use super::verdicts::Searched;
use crate::results::sources::{Sources, order};
use crate::results::{self, coverage};
use crate::{Finding, Location};

fn line(location: &Location) -> (std::path::PathBuf, usize) {
    (location.source.path.clone(), location.start().line)
}

pub(super) fn add_findings<'a>(
    sources: &Sources,
    searches: impl Iterator<Item = (&'a Option<Scenario>, &'a Searched)>,
    findings: &mut Vec<Finding>,
) {
    let locking = &sources.program.locking;
    let mut defects = locks::defects(locking);
    if defects.is_empty() {
        return;
    }
    let settled = settled_mains(sources, searches);
    defects.retain(|own| {
        let routine = locking.routine(own.origin().routine);
        !routine.is_in_main
            || !settled.contains(&routine.span.file)
            || is_beyond_search(sources, own)
    });
    let confirmed = findings.iter().filter(|own| own.undecided.is_none());
    let passed = FxHashSet::from_iter(confirmed.clone().flat_map(Finding::locations).map(line));
    let chains = confirmed
        .flat_map(Finding::waits)
        .flat_map(|own| &own.1.chain);
    let awaited = FxHashSet::from_iter(chains.map(|own| line(&own.location)));
    let (mut causes, mut places) = (FxHashSet::default(), FxHashSet::default());
    let mut added = Vec::new();
    for defect in defects {
        let origin = defect.origin().span;
        let is_known = sources
            .span(origin)
            .is_some_and(|own| passed.contains(&line(&own)));
        if !is_known
            && let Some(finding) = results::locks::finding(sources, &defect)
            && !awaited.contains(&line(finding.location()))
            && causes.insert((origin, matches!(defect, LockDefect::Leak { .. })))
            && places.insert(order(finding.location()))
        {
            added.push(finding);
        }
    }
    findings.retain(|own| own.undecided.is_none() || !places.contains(&order(own.location())));
    findings.extend(added);
}

/// The files of the main programs whose searches have seen all that the summaries can.
fn settled_mains<'a>(
    sources: &Sources,
    searches: impl Iterator<Item = (&'a Option<Scenario>, &'a Searched)>,
) -> FxHashSet<FileId> {
    let mut settled = FxHashSet::default();
    for (scenario, searched) in searches {
        for (scenario, outcome) in scenario.iter().zip(&searched.outcomes) {
            if !outcome.spent
                && !outcome.has_lost_process
                && coverage::lapses(sources, outcome).is_empty()
            {
                let start = sources.program.function(scenario.boot[0].function);
                settled.extend(start.spans.first().map(|own| own.file));
            }
        }
    }
    settled
}

/// Whether it rests on what a search leaves out: a failure of input, or debug code that is turned on.
fn is_beyond_search(sources: &Sources, defect: &LockDefect) -> bool {
    let has_gap = |file| sources.program.gaps.iter().any(|own| own.span.file == file);
    matches!(
        defect,
        LockDefect::Leak {
            cause: Cause::Input(_),
            ..
        }
    ) || (defect.frames()).any(|own| own.is_debug && has_gap(own.span.file))
}
