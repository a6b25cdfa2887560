//! Routines that end with a lock which nothing will release.

use deadlock_model::locking::{Call, Callee, Locking, RoutineId, RoutineKind, VariableKind};
use deadlock_model::{Label, Span};
use rustc_hash::FxHashSet;

use super::bounds::{MAX_RAISE_DEPTH, MAX_WAITERS};
use super::holds::Hold;
use super::summaries::{Event, Kind, Raised, Record, State};
use super::trail::{Chain, Frame};
use super::usage::Usage;
use super::walk::reports_success;
use super::{Cause, LockDefect};

/// What code raises where it thinks that it cannot get to.
const ASSERTIONS: [&str; 3] = ["program_error", "assertion_error", "storage_error"];

pub(super) fn find(usage: &Usage) -> Vec<LockDefect> {
    let mut leaks = Vec::new();
    for (id, record) in &usage.records {
        let mut own: Vec<(Cause, &Hold, Chain)> = Vec::new();
        for (label, exit) in &record.exits {
            for hold in exit.holds.held().filter(|hold| hold.is_exact()) {
                if is_leak(usage, (*id, record), (*label, exit), hold) {
                    let (cause, chain) = cause(usage, *id, *label, exit);
                    own.push((cause, hold, chain));
                }
            }
        }
        own.sort_by_key(|entry| (entry.2.len(), entry.0));
        leaks.extend(own.into_iter().map(|(cause, hold, exit)| LockDefect::Leak {
            held: hold.acquisition(usage.locking),
            exit,
            cause,
            waiters: waiters(usage, hold),
        }));
    }
    let sites = sites(&leaks);
    leaks.retain(|defect| !defect.holds().any(|hold| hold.is_kept_by(&sites)));
    leaks
}

/// Where the locks are taken that are left held.
pub(super) fn sites(leaks: &[LockDefect]) -> FxHashSet<Span> {
    let holds = leaks.iter().flat_map(LockDefect::holds);
    holds.map(|acquisition| acquisition.chain[0].span).collect()
}

fn is_plausible(locking: &Locking, raised: &Raised) -> bool {
    match raised.name {
        Some(name) if ASSERTIONS.contains(&name.as_str()) => false,
        Some(_) if raised.trail.depth > MAX_RAISE_DEPTH && !raised.is_expected => false,
        Some(name) if raised.is_from_input => {
            let chain = raised.trail.chain();
            let callers = &chain[..chain.len() - 1];
            callers
                .iter()
                .all(|frame| !locking.routine(frame.routine).rules_out.contains(&name))
        }
        Some(_) => {
            let chain = raised.trail.chain();
            let is_foreign = |frame: &Frame| frame.span.file != chain[0].span.file;
            (raised.is_expected || chain.iter().filter(|frame| is_foreign(frame)).count() < 2)
                && !is_precondition(locking, &chain)
        }
        None => raised.is_expected && !raised.is_far_fetched(),
    }
}

/// Whether a caller on the way also asks the unit that raises, as for a length before an element.
fn is_precondition(locking: &Locking, chain: &[Frame]) -> bool {
    let file = chain[chain.len() - 1].span.file;
    let is_query = |call: &Call| {
        call.result.is_some()
            && !call.is_debug
            && matches!(call.callee, Callee::Direct(id)
    if locking.routine(id).span.file == file && chain.iter().all(|frame| frame.routine != id))
    };
    let mut outside = chain.iter().filter(|frame| frame.span.file != file);
    outside.any(|frame| locking.routine(frame.routine).calls().any(is_query))
}

fn is_leak(
    usage: &Usage,
    (id, record): (RoutineId, &Record),
    (label, exit): (Label, &State),
    hold: &Hold,
) -> bool {
    if record.renamed.contains(&hold.lock)
        || exit.handled.as_ref().is_some_and(|raised| {
            raised
                .name
                .is_some_and(|name| ASSERTIONS.contains(&name.as_str()))
        })
        || !exit
            .raised
            .as_ref()
            .is_none_or(|raised| is_plausible(usage.locking, raised))
        || !usage.is_lock(hold)
        || ends_unwanted(usage, id, hold)
    {
        return false;
    }
    let mut siblings = record.releasing_exits(&exit.holds, hold).peekable();
    let is_handed_over = usage.has_counterpart(id, hold);
    let is_faulty = if siblings.peek().is_none() {
        let root = usage.locking.variable(hold.lock.root);
        let outlives = root.owner.is_none() || matches!(root.kind, VariableKind::Parameter { .. });
        exit.raised.is_none() && !is_handed_over && outlives && usage.key(hold).is_some()
// The scope guard that has the lock as its discriminant releases it.
&& usage.locking.variable(hold.lock.variable()).kind != VariableKind::Discriminant
    } else if exit.raised.is_some() {
        // A routine that is there to take the lock releases it only if it fails.
        !is_handed_over || siblings.any(|sibling| sibling.1.handled.is_none())
    } else {
        siblings.any(|(other, sibling)| {
            let is_early = *other > label || (*other == label && exit.handled.is_some());
            let may_be_meant = is_handed_over || usage.key(hold).is_none();
            !may_be_meant
                || (is_early && !reports_success(usage.locking, id, &exit.facts, &sibling.facts))
        })
    };
    is_faulty && !usage.is_released_by_caller(id, hold)
}

/// A lock that the routine declares ends with it, so only a task that surely exists can wait for it.
fn ends_unwanted(usage: &Usage, id: RoutineId, hold: &Hold) -> bool {
    let root = usage.locking.variable(hold.lock.root);
    let is_own = root.owner == Some(id)
        && root.kind == VariableKind::Object
        && hold.lock.selectors.len() == 1
        && hold.lock.variable() == hold.lock.root;
    let is_single = |event: &Event| {
        usage.locking.routine(event.trail.frame.routine).kind
            == RoutineKind::Task { is_single: true }
    };
    is_own && !usage.takes(hold).any(is_single)
}

fn cause(usage: &Usage, id: RoutineId, label: Label, exit: &State) -> (Cause, Chain) {
    match exit.raised.as_ref().or(exit.handled.as_ref()) {
        Some(raised) => {
            let cause = if raised.is_from_input {
                Cause::Input
            } else {
                Cause::Raise
            };
            (
                raised.name.map_or(Cause::Expected, cause),
                raised.trail.chain(),
            )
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

fn waiters(usage: &Usage, hold: &Hold) -> Vec<Chain> {
    let file = hold.trail.frame.span.file;
    let mut events = Vec::from_iter(usage.takes(hold).filter(|event| {
        matches!(event.kind, Kind::Take(mode) if mode.waits_for(hold.mode))
            && event.trail.guesses == 0
    }));
    events.sort_by_key(|event| (event.trail.frame.span.file != file, event.trail.rank()));
    let own = hold.mode.waits_for(hold.mode).then_some(&hold.trail);
    let mut seen = FxHashSet::default();
    let trails = own
        .into_iter()
        .chain(events.into_iter().map(|event| &event.trail));
    let trails = trails.filter(|trail| seen.insert(trail.last().span));
    trails
        .take(MAX_WAITERS)
        .map(|trail| trail.chain())
        .collect()
}
