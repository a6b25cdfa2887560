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
    defects.retain(|defect| {
        let routine = locking.routine(defect.origin().routine);
        !routine.is_in_main
            || !settled.contains(&routine.span.file)
            || is_beyond_search(sources, defect)
    });
    let confirmed = findings
        .iter()
        .filter(|finding| finding.undecided.is_none());
    let mut passed = FxHashMap::default();
    for (index, finding) in findings
        .iter()
        .enumerate()
        .filter(|pair| pair.1.undecided.is_none())
    {
        passed.extend(finding.locations().map(|location| (line(location), index)));
    }
    let chains = confirmed
        .flat_map(Finding::waits)
        .flat_map(|pair| &pair.1.chain);
    let awaited = FxHashSet::from_iter(chains.map(|frame| line(&frame.location)));
    let (mut causes, mut places) = (FxHashSet::default(), FxHashSet::default());
    let mut added = Vec::new();
    for defect in defects {
        let origin = defect.origin().span;
        let is_leak = matches!(defect, LockDefect::Leak { .. });
        let finding = results::locks::finding(sources, &defect);
        let Some(finding) = finding.filter(|_| causes.insert((origin, is_leak))) else {
            continue;
        };
        match sources
            .span(origin)
            .and_then(|location| passed.get(&line(&location)))
        {
            Some(index) if is_leak => add_cause(&mut findings[*index], finding),
            Some(_) => {}
            None if awaited.contains(&line(finding.location())) => {}
            None => added.extend(places.insert(order(finding.location())).then_some(finding)),
        }
    }
    findings.retain(|finding| {
        finding.undecided.is_none() || !places.contains(&order(finding.location()))
    });
    findings.extend(added);
}

/// A search shows only who waits behind a leak, so its finding gets the leak's own wait too.
fn add_cause(finding: &mut Finding, leak: Finding) {
    let place = line(leak.location());
    if finding.rule == Rule::Starvation
        && finding.waits().all(|wait| line(&wait.1.location) != place)
    {
        let participant = finding.participants.len();
        let stuck = leak
            .schedule
            .into_iter()
            .find(|step| step.is_stuck && step.participant == 0);
        finding.schedule.extend(stuck.map(|step| Step {
            participant,
            ..step
        }));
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
                settled.extend(start.spans.first().map(|span| span.file));
            }
        }
    }
    settled
}

/// Whether it rests on what a search leaves out: a failure of input, or debug code that is turned on.
fn is_beyond_search(sources: &Sources, defect: &LockDefect) -> bool {
    let has_gap = |file| sources.program.gaps.iter().any(|gap| gap.span.file == file);
    matches!(
        defect,
        LockDefect::Leak {
            cause: Cause::Input(_),
            ..
        }
    ) || (defect.frames()).any(|frame| frame.is_debug && has_gap(frame.span.file))
}
