//! Loops that poll a flag which a task sets when it is done, but not when an exception ends it.

use std::collections::{BTreeMap, BTreeSet};

use deadlock_model::locking::{
    Action, Call, Callee, Failure, Locking, Path, RoutineId, RoutineKind, Term, VariableId,
    VariableKind,
};
use deadlock_model::{Name, Span};

use super::execution::{Ends, Execution, Run, Setting};
use super::facts::Facts;
use super::summaries::Summaries;
use super::{Frame, LockDefect};

/// How many calls may lie between a task or a loop and its flag.
const MAX_DEPTH: u32 = 2;

type Users = BTreeMap<VariableId, BTreeSet<RoutineId>>;

struct Flags<'a> {
    summaries: &'a Summaries<'a>,
    flags: &'a [VariableId],
    /// The routines that use a flag, or call one that does.
    users: &'a BTreeSet<RoutineId>,
    /// The task has ended, so its flags no longer change.
    is_over: bool,
}

impl Setting for Flags<'_> {
    fn watched(&self) -> &[VariableId] {
        self.flags
    }

    fn is_assignable(&self, variable: VariableId) -> bool {
        !self.is_over || !self.flags.contains(&variable)
    }

    fn merges_elements(&self) -> bool {
        true
    }

    fn waits_in_loops(&self) -> bool {
        false
    }

    fn follows(&self, _: RoutineId, callee: RoutineId, _: &Call) -> bool {
        self.users.contains(&callee)
    }

    fn raises(&self, call: &Call) -> Vec<Option<Name>> {
        let has_callback = (call.arguments.iter()).any(|own| matches!(own, Term::Routine(_)));
        match call.callee {
            _ if self.is_over || call.is_debug => Vec::new(),
            Callee::Foreign(Failure::Never) if !has_callback => Vec::new(),
            Callee::Foreign(Failure::OnInput(name)) => vec![Some(name), None],
            Callee::Direct(id) | Callee::Protected(_, id) => {
                let summary = self.summaries.get(id).unwrap_or_default();
                let named = summary.exits.iter().filter_map(|own| own.raised.as_ref());
                (named
                    .map(|own| own.name)
                    .chain(summary.may_fail.then_some(None)))
                .collect()
            }
            _ => vec![None],
        }
    }
}

pub(super) fn find(summaries: &Summaries) -> Vec<LockDefect> {
    let locking = summaries.locking;
    let is_task = |id: &RoutineId| matches!(locking.routine(*id).kind, RoutineKind::Task { .. });
    let (readers, writers) = users(locking);
    let mut callers: BTreeMap<RoutineId, Vec<RoutineId>> = BTreeMap::new();
    for id in locking.routine_ids() {
        (callees(locking, id).into_iter()).for_each(|own| callers.entry(own).or_default().push(id));
    }
    let mut defects = Vec::new();
    for task in locking.routine_ids().filter(is_task) {
        let own = closure([task], |id| callees(locking, id));
        let flags = own_flags(locking, task, &own, &writers, &callers);
        let direct = flags
            .iter()
            .flat_map(|own| readers.get(own).into_iter().chain(writers.get(own)));
        let users = closure(direct.flatten().copied(), |id| {
            callers.get(&id).cloned().unwrap_or_default()
        });
        let run = |routine, values: &[Option<i64>], is_over| {
            let mut facts = Facts::default();
            (flags.iter().zip(values))
                .for_each(|(own, value)| facts.assign(&Path::of(*own), *value));
            let setting = Flags {
                summaries,
                flags: &flags,
                users: &users,
                is_over,
            };
            Execution { locking, setting }.run(routine, facts)
        };
        let pollers = Vec::from_iter(
            users
                .iter()
                .filter(|id| **id != task && has_loop(locking, **id)),
        );
        if pollers.is_empty() {
            continue;
        }
        let initial = Vec::from_iter(flags.iter().map(|own| locking.variable(*own).initial));
        let ends = run(task, &initial, false);
        let Some(done) = ends.returned.iter().find(|own| own.mishap.is_none()) else {
            continue;
        };
        // An exception without a name counts only where a handler provides for it.
        let named = ends.failed.iter().filter(|own| {
            own.raised
                .flatten()
                .is_some_and(|own| own != "program_error")
        });
        for failure in ends.returned.iter().chain(named) {
            let Some((flag, (routine, span))) =
                unset_flag(&flags, &initial, done, failure).zip(failure.mishap)
            else {
                continue;
            };
            for poller in &pollers {
                let after = [done, failure].map(|own| run(**poller, &own.values, true));
                let frame = |routine, span| Frame {
                    routine,
                    span,
                    is_debug: false,
                    is_guess: false,
                };
                defects.extend(endless_loop(locking, **poller, &after).map(|own| {
                    LockDefect::Poll {
                        flag: locking.variable(flag).name.to_string(),
                        poll: frame(**poller, own),
                        end: frame(routine, span),
                    }
                }));
            }
        }
    }
    defects
}

/// For each variable with a known first value, the routines that test it and those that change it.
fn users(locking: &Locking) -> (Users, Users) {
    let (mut readers, mut writers) = (Users::new(), Users::new());
    for id in locking.routine_ids() {
        for step in &locking.routine(id).steps {
            let (Action::Assign(_, value) | Action::Unless(value, _)) = &step.action else {
                continue;
            };
            value.any_leaf(&mut |leaf| {
                let own = leaf.path().map(|own| own.variable());
                if let Some(own) = own.filter(|own| locking.variable(*own).initial.is_some()) {
                    readers.entry(own).or_default().insert(id);
                }
                false
            });
            if let Action::Assign(target, _) = &step.action
                && let variable = locking.variable(target.variable())
                && variable.initial.is_some_and(|own| *value != Term::Int(own))
            {
                writers.entry(target.variable()).or_default().insert(id);
            }
        }
    }
    (readers, writers)
}

fn callees(locking: &Locking, id: RoutineId) -> Vec<RoutineId> {
    let calls = locking.routine(id).calls();
    let direct = calls.filter_map(|call| match call.callee {
        Callee::Direct(own) | Callee::Protected(_, own) => Some(own),
        _ => None,
    });
    direct.collect()
}

fn closure(
    start: impl IntoIterator<Item = RoutineId>,
    next: impl Fn(RoutineId) -> Vec<RoutineId>,
) -> BTreeSet<RoutineId> {
    let mut all = BTreeSet::from_iter(start);
    for _ in 0..MAX_DEPTH {
        all.extend(Vec::from_iter(all.iter().flat_map(|own| next(*own))));
    }
    all
}

/// The shared variables that only the task changes, by itself or in routines that only it calls.
fn own_flags(
    locking: &Locking,
    task: RoutineId,
    reached: &BTreeSet<RoutineId>,
    writers: &Users,
    callers: &BTreeMap<RoutineId, Vec<RoutineId>>,
) -> Vec<VariableId> {
    let is_tasks = |id: &RoutineId| {
        reached.contains(id)
            && callers
                .get(id)
                .into_iter()
                .flatten()
                .all(|own| reached.contains(own))
    };
    let steps = reached.iter().flat_map(|own| &locking.routine(*own).steps);
    let assigned = steps.filter_map(|step| match &step.action {
        Action::Assign(target, Term::Int(_)) => Some(target.variable()),
        _ => None,
    });
    let is_flag = |id: &VariableId| {
        let own = locking.variable(*id);
        own.owner
            .is_none_or(|owner| owner != task && !reached.contains(&owner))
            && matches!(own.kind, VariableKind::Object | VariableKind::Component)
            && writers.get(id).is_some_and(|all| all.iter().all(is_tasks))
    };
    Vec::from_iter(BTreeSet::from_iter(assigned.filter(is_flag)))
}

fn has_loop(locking: &Locking, id: RoutineId) -> bool {
    (locking.routine(id).steps.iter()).any(|own| matches!(own.action, Action::Loop(_)))
}

fn unset_flag(
    flags: &[VariableId],
    initial: &[Option<i64>],
    done: &Run,
    failure: &Run,
) -> Option<VariableId> {
    let is_unset =
        |own: &usize| done.values[*own] != initial[*own] && failure.values[*own] == initial[*own];
    (0..flags.len()).find(is_unset).map(|own| flags[own])
}

/// A loop that is left after the task is done, and never after it has failed.
fn endless_loop(locking: &Locking, id: RoutineId, [done, failed]: &[Ends; 2]) -> Option<Span> {
    let steps = &locking.routine(id).steps;
    steps.iter().enumerate().find_map(|(head, step)| {
        let Action::Loop(end) = step.action else {
            return None;
        };
        let leaves = |ends: &Ends| {
            ends.reached[end as usize]
                || (head..end as usize).any(|own| {
                    ends.reached[own]
                        && match &steps[own].action {
                            Action::Return | Action::Raise(_) => true,
                            Action::Jump(target) => {
                                !(head..end as usize).contains(&(*target as usize))
                            }
                            Action::Call(call) => {
                                matches!(call.callee, Callee::Foreign(Failure::Exits))
                            }
                            _ => false,
                        }
                })
        };
        (failed.reached[head] && leaves(done) && !leaves(failed)).then_some(step.span)
    })
}
