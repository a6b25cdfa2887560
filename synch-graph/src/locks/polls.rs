//! Loops that poll a flag which a task sets when it is done, but not when an exception ends it.

use std::collections::BTreeSet;

use deadlock_model::locking::{
    Action, Call, Callee, Failure, Locking, Path, RoutineId, RoutineKind, Term, VariableId,
    VariableKind,
};
use deadlock_model::{Name, Span};

use rustc_hash::FxHashMap;

use super::bounds::{MAX_FLAG_DEPTH, MAX_FLAGS, MAX_GETTER};
use super::execution::{Ends, Execution, Run, Setting};
use super::facts::Facts;
use super::summaries::Summaries;
use super::{Frame, LockDefect};

type Users = FxHashMap<VariableId, BTreeSet<RoutineId>>;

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

    fn follows(&self, _: RoutineId, callee: RoutineId, call: &Call) -> bool {
        self.users.contains(&callee) && (!self.is_over || call.result.is_some())
    }

    fn raises(&self, call: &Call) -> Vec<Option<Name>> {
        let has_callback = (call.arguments.iter()).any(|term| matches!(term, Term::Routine(_)));
        match call.callee {
            _ if self.is_over || call.is_debug => Vec::new(),
            Callee::Foreign(Failure::Never) if !has_callback => Vec::new(),
            Callee::Foreign(Failure::OnInput(name)) => vec![Some(name), None],
            Callee::Direct(id) | Callee::Protected(_, id) => {
                let summary = self.summaries.get(id).unwrap_or_default();
                let named = summary
                    .exits
                    .iter()
                    .filter_map(|state| state.raised.as_ref());
                (named
                    .map(|raised| raised.name)
                    .chain(summary.may_fail.then_some(None)))
                .collect()
            }
            _ => vec![None],
        }
    }
}

pub(super) fn find(summaries: &Summaries) -> Vec<LockDefect> {
    let locking = summaries.locking;
    let mut index = Index::default();
    locking.routine_ids().for_each(|id| index.add(locking, id));
    let is_task = |id: &RoutineId| matches!(locking.routine(*id).kind, RoutineKind::Task { .. });
    let tasks = locking.routine_ids().filter(is_task);
    tasks
        .flat_map(|task| awaiting(summaries, &index, task))
        .collect()
}

fn awaiting(summaries: &Summaries, index: &Index, task: RoutineId) -> Vec<LockDefect> {
    let locking = summaries.locking;
    let flags = own_flags(locking, index, task);
    let users_of = |all: &Users| {
        Vec::from_iter(
            flags
                .iter()
                .filter_map(|variable| all.get(variable))
                .flatten()
                .copied(),
        )
    };
    let pollers = BTreeSet::from_iter(
        users_of(&index.pollers)
            .into_iter()
            .filter(|routine| *routine != task),
    );
    if pollers.is_empty() {
        return Vec::new();
    }
    let mut users = closure(users_of(&index.writers), |id| {
        index.callers.get(&id).cloned().unwrap_or_default()
    });
    users.extend(
        users_of(&index.readers)
            .into_iter()
            .filter(|routine| locking.routine(*routine).result.is_some()),
    );
    let run = |routine, values: &[Option<i64>], is_over| {
        let mut facts = Facts::default();
        (flags.iter().zip(values))
            .for_each(|(variable, value)| facts.assign(&Path::of(*variable), *value));
        let setting = Flags {
            summaries,
            flags: &flags,
            users: &users,
            is_over,
        };
        Execution { locking, setting }.run(routine, facts)
    };
    let initial = Vec::from_iter(
        flags
            .iter()
            .map(|variable| locking.variable(*variable).initial),
    );
    let ends = run(task, &initial, false);
    let Some(done) = ends.returned.iter().find(|run| run.mishap.is_none()) else {
        return Vec::new();
    };
    // An exception without a name counts only where a handler provides for it.
    let named = ends.failed.iter().filter(|run| {
        run.raised
            .flatten()
            .is_some_and(|name| name != "program_error")
    });
    let frame = |routine, span| Frame {
        routine,
        span,
        is_debug: false,
        is_guess: false,
    };
    let mut defects = Vec::new();
    for failure in ends.returned.iter().chain(named) {
        let Some((flag, (routine, span))) =
            unset_flag(&flags, &initial, done, failure).zip(failure.mishap)
        else {
            continue;
        };
        for poller in &pollers {
            let after = [done, failure].map(|own| run(*poller, &own.values, true));
            defects.extend(
                endless_loop(locking, *poller, &after).map(|own| LockDefect::Poll {
                    flag: locking.variable(flag).name.to_string(),
                    poll: frame(*poller, own),
                    end: frame(routine, span),
                }),
            );
        }
    }
    defects
}

/// Who uses the variables that have a known first value.
#[derive(Default)]
struct Index {
    readers: Users,
    /// Those that read it in a loop, or call a function there that does.
    pollers: Users,
    /// Those that give it another value.
    writers: Users,
    callers: FxHashMap<RoutineId, Vec<RoutineId>>,
}

impl Index {
    fn add(&mut self, locking: &Locking, id: RoutineId) {
        let note = |users: &mut Users, variable| _ = users.entry(variable).or_default().insert(id);
        let mut loop_end = 0;
        for (label, step) in (0..).zip(&locking.routine(id).steps) {
            for variable in reads(locking, &step.action) {
                note(&mut self.readers, variable);
                if label < loop_end {
                    note(&mut self.pollers, variable);
                }
            }
            match &step.action {
                Action::Loop(end) => loop_end = loop_end.max(*end),
                Action::Assign(target, value) => {
                    let initial = locking.variable(target.variable()).initial;
                    if initial.is_some_and(|number| *value != Term::Int(number)) {
                        note(&mut self.writers, target.variable());
                    }
                }
                Action::Call(call) => {
                    if let Callee::Direct(callee) | Callee::Protected(_, callee) = call.callee {
                        self.callers.entry(callee).or_default().push(id);
                        let steps = &locking.routine(callee).steps;
                        if label < loop_end && call.result.is_some() && steps.len() <= MAX_GETTER {
                            let read = steps.iter().flat_map(|step| reads(locking, &step.action));
                            read.for_each(|variable| note(&mut self.pollers, variable));
                        }
                    }
                }
                _ => {}
            }
        }
    }
}

fn reads(locking: &Locking, action: &Action) -> Vec<VariableId> {
    let mut variables = Vec::new();
    if let Action::Assign(_, value) | Action::Unless(value, _) = action {
        value.any_leaf(&mut |leaf| {
            let own = leaf.path().map(Path::variable);
            variables.extend(own.filter(|variable| locking.variable(*variable).initial.is_some()));
            false
        });
    }
    variables
}

fn callees(locking: &Locking, id: RoutineId) -> Vec<RoutineId> {
    let calls = locking.routine(id).calls();
    let direct = calls.filter_map(|call| match call.callee {
        Callee::Direct(routine) | Callee::Protected(_, routine) => Some(routine),
        _ => None,
    });
    direct.collect()
}

fn closure(
    start: impl IntoIterator<Item = RoutineId>,
    next: impl Fn(RoutineId) -> Vec<RoutineId>,
) -> BTreeSet<RoutineId> {
    let mut all = BTreeSet::from_iter(start);
    for _ in 0..MAX_FLAG_DEPTH {
        all.extend(Vec::from_iter(
            all.iter().flat_map(|routine| next(*routine)),
        ));
    }
    all
}

/// The shared variables that only the task changes, by itself or in routines that only it calls.
fn own_flags(locking: &Locking, index: &Index, task: RoutineId) -> Vec<VariableId> {
    let reached = closure([task], |id| callees(locking, id));
    let is_tasks = |id: &RoutineId| {
        reached.contains(id)
            && index
                .callers
                .get(id)
                .into_iter()
                .flatten()
                .all(|routine| reached.contains(routine))
    };
    let steps = reached
        .iter()
        .flat_map(|routine| &locking.routine(*routine).steps);
    let assigned = steps.filter_map(|step| match &step.action {
        Action::Assign(target, Term::Int(_)) => Some(target.variable()),
        _ => None,
    });
    let is_flag = |id: &VariableId| {
        let own = locking.variable(*id);
        own.owner
            .is_none_or(|owner| owner != task && !reached.contains(&owner))
            && matches!(own.kind, VariableKind::Object | VariableKind::Component)
            && index
                .writers
                .get(id)
                .is_some_and(|all| all.iter().all(is_tasks))
    };
    let flags = BTreeSet::from_iter(assigned.filter(is_flag)).into_iter();
    flags
        .filter(|variable| index.pollers.contains_key(variable))
        .take(MAX_FLAGS)
        .collect()
}

fn unset_flag(
    flags: &[VariableId],
    initial: &[Option<i64>],
    done: &Run,
    failure: &Run,
) -> Option<VariableId> {
    let is_unset = |index: &usize| {
        done.values[*index] != initial[*index] && failure.values[*index] == initial[*index]
    };
    (0..flags.len()).find(is_unset).map(|index| flags[index])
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
                || (head..end as usize).any(|index| {
                    ends.reached[index]
                        && match &steps[index].action {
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
