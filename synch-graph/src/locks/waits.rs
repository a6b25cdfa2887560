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
    let events =
        || (usage.roots.iter()).flat_map(|(id, own)| own.events.iter().map(|own| (*id, own)));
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
            .filter(|own| !own.mode.is_shared && usage.is_lock(own))
        {
            let object = locking.describe(&event.target);
            let found = match event.kind {
                Kind::Wait(entry) => {
                    opener(usage, &changes, (root, event), entry, hold).map(|own| {
                        (
                            own,
                            format!("the barrier of {}", locking.routine(entry).name),
                        )
                    })
                }
                Kind::Rendezvous(task, entry) if task != root => acceptor(usage, task, entry, hold)
                    .map(|own| (own, format!("a rendezvous with {object}"))),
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
    defects.sort_by_key(|own| own.holds().map(|own| own.chain.len()).sum::<usize>());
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
    let entries = wait.trail.chain().into_iter().map(|own| own.routine);
    let entries = Vec::from_iter(entries);
    if !entries
        .iter()
        .any(|own| usage.summaries.roles.starts_closed(*own))
        || looks_first(usage, hold)
    {
        return None;
    }
    let components = barrier_components(locking.routine(entry));
    let mut openers = Vec::new();
    for (other, change) in components
        .iter()
        .filter_map(|own| changes.get(own))
        .flatten()
    {
        let is_same = Key::of(locking, &change.target).is_some_and(|own| object.covers(&own));
        if is_same && change.trail.last().routine != entry {
            let mut holds = change.holds.held();
            let own = holds.find(|own| usage.key(own).is_some_and(|own| lock.covers(&own)))?;
            openers.extend((*other != root).then_some(own));
        }
    }
    let opener = openers.into_iter().min_by_key(|own| own.trail.rank())?;
    Some(opener.acquisition(locking))
}

/// Whether the holder asks a protected object for its state, and so may know that it will not wait.
fn looks_first(usage: &Usage, hold: &Hold) -> bool {
    hold.trail.chain().iter().any(|frame| {
        let mut calls = usage.locking.routine(frame.routine).calls();
        calls.any(|own| matches!(own.callee, Callee::Protected(..)) && own.result.is_some())
    })
}

/// How the task takes the lock on a way to the end of a rendezvous at the entry.
fn acceptor(usage: &Usage, task: RoutineId, entry: Name, hold: &Hold) -> Option<Acquisition> {
    let position = usage.records.binary_search_by_key(&task, |own| own.0);
    let (record, lock) = (&usage.records[position.ok()?].1, usage.key(hold)?);
    let takes = Vec::from_iter(record.takes.iter().filter(|(_, own)| {
        matches!(own.kind, Kind::Take(mode) if mode.waits_for(hold.mode))
            && own.trail.guesses == 0
            && Key::of(usage.locking, &own.target).as_ref() == Some(&lock)
    }));
    let routine = usage.locking.routine(task);
    let (_, first) = takes.iter().find(|own| reaches(routine, own.0, entry))?;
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
            Action::Accepted(own) if own == entry => return true,
            Action::Jump(target) => open.push(target),
            Action::Unless(_, target) => open.extend([target, label + 1]),
            Action::Accepted(_) | Action::Return | Action::Raise(_) => {}
            _ => open.push(label + 1),
        }
    }
    false
}
