//! A client's subprogram that runs under a lock which the library's visible operations take.

use deadlock_model::FileId;
use deadlock_model::locking::{RoutineId, VariableKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::LockDefect;
use super::holds::{Hold, Key};
use super::summaries::{Event, Kind, Summary};
use super::trail::{Chain, Frame};
use super::usage::Usage;

/// Those whose call a reentry already shows with a scanned callback are left out.
pub(super) fn find(usage: &Usage, reentries: &[LockDefect]) -> Vec<LockDefect> {
    let locking = usage.locking;
    let shown = reentries.iter().flat_map(|defect| match defect {
        LockDefect::Reentry { again, .. } => &again[..],
        _ => &[],
    });
    let shown = FxHashSet::from_iter(shown.map(|frame| frame.span));
    let visible = (usage.roots.iter()).filter(|root| locking.routine(root.0).is_visible);
    let mut by_file: FxHashMap<FileId, Vec<(RoutineId, &Summary)>> = FxHashMap::default();
    for (id, summary) in visible.clone() {
        let own = by_file.entry(locking.routine(*id).span.file).or_default();
        own.push((*id, summary));
    }
    let mut defects = Vec::new();
    for (id, summary) in visible {
        let file = locking.routine(*id).span.file;
        for event in summary
            .events
            .iter()
            .filter(|event| is_clients(usage, event))
        {
            if event.trail.guesses > 0
                || !is_given_to(usage, *id, event)
                || shown.contains(&event.trail.last().span)
            {
                continue;
            }
            let is_own = |hold: &&Hold| {
                hold.trail
                    .chain()
                    .iter()
                    .all(|frame| frame.span.file == file)
                    || hold.trail.depth == 1
            };
            for hold in event.holds.held().filter(is_own) {
                let operations = operations(usage, &by_file[&file], event, hold);
                if !operations.is_empty() && usage.is_lock(hold) {
                    defects.push(LockDefect::Callback {
                        held: hold.acquisition(locking),
                        callback: locking.describe(&event.target),
                        call: event.trail.chain(),
                        operations,
                    });
                }
            }
        }
    }
    defects
}

/// Whether clients hand the callback to the unit of this operation, and not to one that it uses.
fn is_given_to(usage: &Usage, id: RoutineId, event: &Event) -> bool {
    let (routine, chain) = (usage.locking.routine(id), event.trail.chain());
    let is_here = |frame: &Frame| frame.span.file == routine.span.file;
    (routine.parameters.contains(&event.target.variable()) || is_here(&chain[chain.len() - 1]))
        && chain.iter().all(|frame| !frame.is_debug)
}

fn is_clients(usage: &Usage, event: &Event) -> bool {
    let variable = event.target.variable();
    matches!(event.kind, Kind::Callback(_))
        && (usage.locking.variable(variable).kind == VariableKind::Discriminant
            || (usage.summaries.hooks.contents(variable)).is_some_and(|contents| contents.is_open))
}

/// Those that would wait. Functions come first, as what a callback most likely calls.
fn operations(
    usage: &Usage,
    visible: &[(RoutineId, &Summary)],
    call: &Event,
    hold: &Hold,
) -> Vec<Chain> {
    let Some(key) = usage.key(hold) else {
        return Vec::new();
    };
    let waits = |event: &&Event| {
        let mut guards = event.facts.iter().filter(|fact| !fact.is_assigned);
        matches!(event.kind, Kind::Take(mode) if mode.waits_for_own(hold.mode))
            && event.trail.guesses == 0
            && Key::of(usage.locking, &event.target).as_ref() == Some(&key)
            && !guards.any(|fact| call.facts.contradicts(&fact.term, fact.value))
    };
    let mut chains = Vec::from_iter(visible.iter().filter_map(|(id, summary)| {
        let event = summary
            .events
            .iter()
            .filter(waits)
            .min_by_key(|event| event.trail.rank())?;
        let routine = usage.locking.routine(*id);
        let rank = (event.trail.rank(), routine.result.is_none(), routine.span);
        Some((rank, event.trail.chain()))
    }));
    chains.sort_by_key(|chain| chain.0);
    let mut seen = FxHashSet::default();
    chains.retain(|chain| seen.insert(chain.1[chain.1.len() - 1].span));
    chains.into_iter().map(|chain| chain.1).collect()
}
