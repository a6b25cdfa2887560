//! Waits under a lock that whoever could end them needs first.

use deadlock_model::locking::{Action, Callee, Routine, RoutineId, VariableId};
use deadlock_model::{Label, Name};
use rustc_hash::FxHashMap;

use super::holds::{Hold, Key};
use super::summaries::{Event, Kind, barrier_components};
use super::usage::Usage;
use super::{Acquisition, LockDefect};

type Changes<'a> = FxHashMap<VariableId, Vec<(RoutineId, &'a Event)>>;

pub(super) fn find(usage: &Usage) -> Vec<LockDefect> {
    let locking = usage.locking;
    let events = || {
        (usage.roots.iter())
            .flat_map(|(id, summary)| summary.events.iter().map(|event| (*id, event)))
    };
    let mut changes = Changes::default();
    for (root, event) in events() {
        if let Kind::Change(component) = event.kind {
            changes.entry(component).or_default().push((root, event));
        }
    }
    let mut defects = Vec::new();
    for (root, event) in events() {
        for hold in event
            .holds
            .held()
            .filter(|hold| !hold.mode.is_shared && usage.is_lock(hold))
        {
            let object = locking.describe(&event.target);
            let found = match event.kind {
                Kind::Wait(entry) => {
                    opener(usage, &changes, (root, event), entry, hold).map(|acquisition| {
                        (
                            acquisition,
                            format!("the barrier of {}", locking.routine(entry).name),
                        )
                    })
                }
                Kind::Rendezvous(task, entry) if task != root => acceptor(usage, task, entry, hold)
                    .map(|acquisition| (acquisition, format!("a rendezvous with {object}"))),
                _ => None,
            };
            defects.extend(found.map(|(enabler, awaited)| LockDefect::Wait {
                held: hold.acquisition(locking),
                awaited,
                wait: event.trail.chain(),
                enabler,
            }));
        }
    }
    defects.sort_by_key(|defect| {
        defect
            .holds()
            .map(|acquisition| acquisition.chain.len())
            .sum::<usize>()
    });
    defects
}

/// How a task that could open the barrier takes the lock, if all such tasks do.
fn opener(
    usage: &Usage,
    changes: &Changes,
    (root, wait): (RoutineId, &Event),
    entry: RoutineId,
    hold: &Hold,
) -> Option<Acquisition> {
    let locking = usage.locking;
    let (object, lock) = (Key::of(locking, &wait.target)?, usage.key(hold)?);
    if hold.lock.starts_with(&wait.target) {
        return None;
    }
    let entries = wait.trail.chain().into_iter().map(|frame| frame.routine);
    let entries = Vec::from_iter(entries);
    if !entries
        .iter()
        .any(|routine| usage.summaries.roles.starts_closed(*routine))
        || looks_first(usage, hold)
    {
        return None;
    }
    let components = barrier_components(locking.routine(entry));
    let mut openers = Vec::new();
    for (other, change) in components
        .iter()
        .filter_map(|variable| changes.get(variable))
        .flatten()
    {
        let is_same = Key::of(locking, &change.target).is_some_and(|key| object.covers(&key));
        if is_same && change.trail.last().routine != entry {
            let mut holds = change.holds.held();
            let own = holds.find(|hold| usage.key(hold).is_some_and(|key| lock.covers(&key)))?;
            openers.extend((*other != root).then_some(own));
        }
    }
    let opener = openers.into_iter().min_by_key(|hold| hold.trail.rank())?;
    Some(opener.acquisition(locking))
}

/// Whether the holder asks a protected object for its state, and so may know that it will not wait.
fn looks_first(usage: &Usage, hold: &Hold) -> bool {
    hold.trail.chain().iter().any(|frame| {
        let mut calls = usage.locking.routine(frame.routine).calls();
        calls.any(|call| matches!(call.callee, Callee::Protected(..)) && call.result.is_some())
    })
}

/// How the task takes the lock on a way to the end of a rendezvous at the entry.
fn acceptor(usage: &Usage, task: RoutineId, entry: Name, hold: &Hold) -> Option<Acquisition> {
    let position = usage.records.binary_search_by_key(&task, |record| record.0);
    let (record, lock) = (&usage.records[position.ok()?].1, usage.key(hold)?);
    let takes = Vec::from_iter(record.takes.iter().filter(|(_, event)| {
        matches!(event.kind, Kind::Take(mode) if mode.waits_for(hold.mode))
            && event.trail.guesses == 0
            && Key::of(usage.locking, &event.target).as_ref() == Some(&lock)
    }));
    let routine = usage.locking.routine(task);
    let (_, first) = takes.iter().find(|take| reaches(routine, take.0, entry))?;
    Some(Acquisition {
        lock: usage.locking.describe(&first.target),
        chain: first.trail.chain(),
        is_action: hold.mode.is_action,
    })
}

/// Whether the next rendezvous to end after a step can be one at the entry.
fn reaches(routine: &Routine, from: Label, entry: Name) -> bool {
    let (mut open, mut seen) = (vec![from], vec![false; routine.steps.len()]);
    while let Some(label) = open.pop() {
        if std::mem::replace(&mut seen[label as usize], true) {
            continue;
        }
        match routine.steps[label as usize].action {
            Action::Accepted(name) if name == entry => return true,
            Action::Jump(target) => open.push(target),
            Action::Unless(_, target) => open.extend([target, label + 1]),
            Action::Accepted(_) | Action::Return | Action::Raise(_) => {}
            _ => open.push(label + 1),
        }
    }
    false
}
