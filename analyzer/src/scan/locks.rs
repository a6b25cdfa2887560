//! Joins what the lock summaries show with what the searches have found.

use deadlock_checker::Scenario;
use deadlock_model::FileId;
use deadlock_synch_graph::locks::{self, Cause, LockDefect};
use rustc_hash::{FxHashMap, FxHashSet};

use super::verdicts::Searched;
use crate::results::sources::{Sources, order};
use crate::results::{self, coverage};
use crate::{Finding, Location, Rule, Step};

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
    let mut passed = FxHashMap::default();
    for (index, finding) in findings
        .iter()
        .enumerate()
        .filter(|own| own.1.undecided.is_none())
    {
        passed.extend(finding.locations().map(|own| (line(own), index)));
    }
    let chains = confirmed
        .flat_map(Finding::waits)
        .flat_map(|own| &own.1.chain);
    let awaited = FxHashSet::from_iter(chains.map(|own| line(&own.location)));
    let (mut causes, mut places) = (FxHashSet::default(), FxHashSet::default());
    let mut added = Vec::new();
    for defect in defects {
        let origin = defect.origin().span;
        let is_leak = matches!(defect, LockDefect::Leak { .. });
        let finding = results::locks::finding(sources, &defect);
        let Some(finding) = finding.filter(|_| causes.insert((origin, is_leak))) else {
            continue;
        };
        match sources.span(origin).and_then(|own| passed.get(&line(&own))) {
            Some(index) if is_leak => add_cause(&mut findings[*index], finding),
            Some(_) => {}
            None if awaited.contains(&line(finding.location())) => {}
            None => added.extend(places.insert(order(finding.location())).then_some(finding)),
        }
    }
    findings.retain(|own| own.undecided.is_none() || !places.contains(&order(own.location())));
    findings.extend(added);
}

/// A search shows only who waits behind a leak, so its finding gets the leak's own wait too.
fn add_cause(finding: &mut Finding, leak: Finding) {
    let place = line(leak.location());
    if finding.rule == Rule::Starvation && finding.waits().all(|own| line(&own.1.location) != place)
    {
        let participant = finding.participants.len();
        let stuck = leak
            .schedule
            .into_iter()
            .find(|own| own.is_stuck && own.participant == 0);
        finding
            .schedule
            .extend(stuck.map(|own| Step { participant, ..own }));
        finding
            .participants
            .extend(leak.participants.into_iter().take(1));
    }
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
                && coverage::imprecisions(sources, outcome).is_empty()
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
