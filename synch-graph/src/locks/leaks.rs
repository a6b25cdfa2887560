//! Routines that end with a lock which nothing will release.

use deadlock_model::locking::{RoutineId, VariableKind};
use deadlock_model::{Label, Span};
use rustc_hash::FxHashSet;

use super::holds::{Hold, Key};
use super::summaries::{Kind, Raised, Record, State, reports_success};
use super::trail::{Chain, Frame};
use super::usage::Usage;
use super::{Cause, LockDefect};

/// An exception from further down mostly needs arguments that this caller never passes.
const MAX_RAISE_DEPTH: u8 = 3;
/// What code raises where it thinks that it cannot get to.
const ASSERTIONS: [&str; 3] = ["program_error", "assertion_error", "storage_error"];

pub(super) fn find(usage: &Usage) -> Vec<LockDefect> {
    let mut leaks = Vec::new();
    for (id, record) in &usage.records {
        let mut own: Vec<(Cause, &Hold, Chain)> = Vec::new();
        for (label, exit) in &record.exits {
            for hold in exit.holds.held().filter(|own| own.is_exact()) {
                if is_leak(usage, (*id, record), (*label, exit), hold) {
                    let (cause, chain) = cause(usage, *id, *label, exit);
                    own.push((cause, hold, chain));
                }
            }
        }
        own.sort_by_key(|own| (own.2.len(), own.0));
        leaks.extend(own.into_iter().map(|(cause, hold, exit)| LockDefect::Leak {
            held: hold.acquisition(usage.locking),
            exit,
            cause,
            waiter: waiter(usage, hold),
        }));
    }
    let sites = sites(&leaks);
    leaks.retain(|own| !own.holds().any(|hold| hold.is_kept_by(&sites)));
    leaks
}

/// Where the locks are taken that are left held.
pub(super) fn sites(leaks: &[LockDefect]) -> FxHashSet<Span> {
    let holds = leaks.iter().flat_map(LockDefect::holds);
    holds.map(|own| own.chain[0].span).collect()
}

fn is_plausible(raised: &Raised) -> bool {
    let is_assertion = raised.name.is_some_and(|own| ASSERTIONS.contains(&own.as_str()));
    raised.is_expected || (!is_assertion && raised.trail.depth <= MAX_RAISE_DEPTH)
}

fn is_leak(
    usage: &Usage,
    (id, record): (RoutineId, &Record),
    (label, exit): (Label, &State),
    hold: &Hold,
) -> bool {
    if record.renamed.contains(&hold.lock)
        || !exit.raised.as_ref().is_none_or(is_plausible)
        || !usage.is_lock(hold)
    {
        return false;
    }
    let mut siblings = record.releasing_exits(&exit.holds, hold).peekable();
    let is_handed_over = usage.has_counterpart(id, hold);
    let is_faulty = if siblings.peek().is_none() {
        let root = usage.locking.variable(hold.lock.root);
        let outlives = root.owner.is_none() || matches!(root.kind, VariableKind::Parameter { .. });
        exit.raised.is_none()
            && !is_handed_over
            && outlives
            && usage.is_root(id)
            && usage.key(hold).is_some()
    } else if exit.raised.is_some() {
        // A routine that is there to take the lock releases it only if it fails.
        !is_handed_over || siblings.any(|own| own.1.handled.is_none())
    } else {
        siblings.any(|(other, sibling)| {
            let is_early = *other > label || (*other == label && exit.handled.is_some());
            let may_be_meant = is_handed_over || usage.key(hold).is_none();
            !may_be_meant || (is_early && !reports_success(usage.locking, id, &exit.facts, &sibling.facts))
        })
    };
    is_faulty && !usage.is_released_by_caller(id, hold)
}

fn cause(usage: &Usage, id: RoutineId, label: Label, exit: &State) -> (Cause, Chain) {
    match exit.raised.as_ref().or(exit.handled.as_ref()) {
        Some(own) => {
            let cause = if own.is_from_input { Cause::Input } else { Cause::Raise };
            (own.name.map_or(Cause::Expected, cause), own.trail.chain())
        }
        None => {
            let frame = Frame {
                routine: id,
                span: usage.locking.routine(id).steps[label as usize].span,
                is_debug: false,
                is_guess: false,
            };
            (Cause::Return, vec![frame])
        }
    }
}

/// A call that the hold keeps out, if it does not keep out its own kind.
fn waiter(usage: &Usage, hold: &Hold) -> Option<Chain> {
    let key = usage.key(hold).filter(|_| !hold.mode.waits_for(hold.mode))?;
    let events = usage.roots.iter().flat_map(|own| &own.1.events);
    let waiting = events.filter(|own| {
        matches!(own.kind, Kind::Take(mode) if mode.waits_for(hold.mode))
            && Key::of(usage.locking, &own.target).as_ref() == Some(&key)
    });
    Some(waiting.min_by_key(|own| own.trail.rank())?.trail.chain())
}
