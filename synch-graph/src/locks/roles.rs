//! Learns from its behaviour which operations of a monitor take and release a lock: after the first
//! has run, a call by another task that would have gone through waits until the second has run.

use deadlock_model::locking::{
    Action, Call, Locking, Monitor, MonitorId, Path, RoutineId, Term, VariableId, VariableKind,
};
use rustc_hash::FxHashMap;

use super::bounds::MAX_CAPACITY;
use super::execution::{Execution, Setting, cell};
use super::facts::Facts;
use super::holds::Mode;

const HOLDER: i64 = 1;
const OTHER: i64 = 2;

/// The values that a call leaves in its parameters and its result.
pub(super) type Answer = Vec<(VariableId, i64)>;

#[derive(Clone)]
pub(super) struct Role {
    /// Which of the monitor's locks it concerns.
    pub part: u32,
    pub mode: Mode,
    pub effect: Effect,
}

#[derive(Clone, PartialEq)]
pub(super) enum Effect {
    Takes,
    /// It answers one way if it has got the lock, and the other way if not.
    Tries(Answer, Answer),
    Releases,
    /// It waits while the lock is held, and keeps nothing.
    Passes,
}

#[derive(Default)]
pub(super) struct Roles {
    protected: FxHashMap<(MonitorId, RoutineId), Role>,
    plain: FxHashMap<RoutineId, Role>,
    /// The entries whose barriers are closed in a new object.
    closed: Vec<RoutineId>,
}

impl Roles {
    pub fn learn(locking: &Locking) -> Self {
        let mut roles = Self::default();
        for (id, monitor) in (0..).map(MonitorId).zip(&locking.monitors) {
            let trial = Trial::new(locking, monitor);
            for (operation, role) in trial.roles() {
                match monitor.is_protected {
                    true => roles.protected.insert((id, operation), role),
                    false => roles.plain.insert(operation, role),
                };
            }
            roles.closed.extend(trial.closed);
        }
        roles
    }

    pub fn of(&self, monitor: Option<MonitorId>, operation: RoutineId) -> Option<&Role> {
        match monitor {
            Some(monitor) => self.protected.get(&(monitor, operation)),
            None => self.plain.get(&operation),
        }
    }

    pub fn starts_closed(&self, entry: RoutineId) -> bool {
        self.closed.contains(&entry)
    }
}

struct Alone<'a> {
    locking: &'a Locking,
    components: Vec<VariableId>,
    is_protected: bool,
}

impl Setting for Alone<'_> {
    fn watched(&self) -> &[VariableId] {
        &self.components
    }

    fn merges_elements(&self) -> bool {
        false
    }

    fn waits_in_loops(&self) -> bool {
        !self.is_protected
    }

    fn follows(&self, caller: RoutineId, _: RoutineId, call: &Call) -> bool {
        let object = self.locking.routine(caller).parameters.first();
        object.is_some_and(|variable| call.arguments.first() == Some(&cell(*variable)))
    }
}

/// What one call does to an object on which no other call is under way.
#[derive(Clone)]
struct Attempt {
    may_wait: bool,
    /// The object afterwards, if the call can return.
    after: Option<Facts>,
    answer: Answer,
}

impl Attempt {
    fn passes(&self) -> bool {
        !self.may_wait && self.after.is_some()
    }
}

/// An operation that takes a lock, with those that it makes wait and those that undo it.
struct Taker {
    operation: RoutineId,
    held: Facts,
    excluded: Vec<RoutineId>,
    releases: Vec<RoutineId>,
}

struct Trial<'a> {
    execution: Execution<'a, Alone<'a>>,
    monitor: &'a Monitor,
    start: Facts,
    /// The operations that go through on a new object, and those that cannot.
    free: Vec<RoutineId>,
    closed: Vec<RoutineId>,
}

impl<'a> Trial<'a> {
    fn new(locking: &'a Locking, monitor: &'a Monitor) -> Self {
        let setting = Alone {
            locking,
            components: monitor.initial.iter().map(|pair| pair.0).collect(),
            is_protected: monitor.is_protected,
        };
        let mut trial = Self {
            execution: Execution { locking, setting },
            monitor,
            start: Facts::default(),
            free: Vec::new(),
            closed: Vec::new(),
        };
        for (component, value) in &monitor.initial {
            trial.start.add(cell(*component), *value, true);
        }
        for operation in &monitor.operations {
            match trial.attempt(*operation, &trial.start, OTHER) {
                attempt if attempt.passes() => trial.free.push(*operation),
                attempt if attempt.may_wait && attempt.after.is_none() => {
                    trial.closed.push(*operation)
                }
                _ => {}
            }
        }
        trial
    }

    fn attempt(&self, operation: RoutineId, object: &Facts, caller: i64) -> Attempt {
        let (locking, mut facts) = (self.execution.locking, object.clone());
        facts.add(Term::Caller, caller, true);
        let (ends, routine) = (
            self.execution.run(operation, facts),
            locking.routine(operation),
        );
        let before = self.values(object);
        // Where an unknown decides, the path that does something tells more.
        let end = ends.returned.iter().min_by_key(|run| run.values == before);
        let mut after = end.map(|run| run.facts.clone());
        let outputs = routine.parameters.iter().chain(&routine.result);
        let answer = outputs
            .filter_map(|variable| Some((*variable, after.as_ref()?.value(&cell(*variable))?)));
        let answer = answer.collect();
        let is_component = |path: &Path| {
            let kind = locking.variable(path.root).kind;
            matches!(kind, VariableKind::Component | VariableKind::Discriminant)
        };
        (after.iter_mut())
            .for_each(|facts| _ = facts.retain(|fact| fact.term.path().is_some_and(is_component)));
        Attempt {
            may_wait: ends.may_wait,
            after,
            answer,
        }
    }

    fn values(&self, object: &Facts) -> Vec<Option<i64>> {
        let components = self.monitor.initial.iter();
        components
            .map(|component| object.value(&cell(component.0)))
            .collect()
    }

    fn carries_data(&self, operation: RoutineId) -> bool {
        self.execution.locking.routine(operation).parameters.len() > 1
    }

    /// Whether it may answer that it has not taken the lock, in a way that no trial has shown.
    fn may_decline(&self, operation: RoutineId) -> bool {
        let (locking, routine) = (
            self.execution.locking,
            self.execution.locking.routine(operation),
        );
        let is_written = |variable: &VariableId| {
            locking.variable(*variable).kind == VariableKind::Parameter { is_written: true }
        };
        routine.parameters.iter().skip(1).any(is_written)
            && (routine.steps.iter()).any(|step| matches!(step.action, Action::Unless(..)))
    }

    /// Whether it gives its first parameter a new object.
    fn constructs(&self, operation: RoutineId) -> bool {
        let routine = self.execution.locking.routine(operation);
        routine.steps.iter().any(|step| {
            matches!(&step.action, Action::Assign(target, _)
                if routine.parameters.first() == Some(&target.root) && target.selectors.is_empty())
        })
    }

    /// Whether some number of callers get through, and then one waits.
    fn is_counted(&self, operation: RoutineId, held: &Facts) -> bool {
        let mut object = held.clone();
        for caller in OTHER..OTHER + MAX_CAPACITY {
            match self.attempt(operation, &object, caller) {
                Attempt {
                    after: None,
                    may_wait,
                    ..
                } => return may_wait,
                Attempt {
                    after: Some(next), ..
                } if self.values(&next) != self.values(&object) => object = next,
                _ => return false,
            }
        }
        false
    }

    fn taker(&self, operation: RoutineId) -> Option<Taker> {
        let held = self.attempt(operation, &self.start, HOLDER).after?;
        let (before, during) = (self.values(&self.start), self.values(&held));
        let changed = (0..before.len())
            .filter(|index| during[*index].is_some_and(|value| Some(value) != before[*index]));
        let changed = Vec::from_iter(changed);
        if changed.is_empty() {
            return None;
        }
        let mut excluded = self.free.clone();
        excluded.retain(|routine| self.attempt(*routine, &held, OTHER).may_wait);
        if excluded.is_empty() && !self.carries_data(operation) && self.is_counted(operation, &held)
        {
            excluded.push(operation);
        }
        let mut releases = self.monitor.operations.clone();
        releases.retain(|routine| {
            let is_other =
                *routine != operation && !excluded.is_empty() && !self.constructs(*routine);
            let after = is_other.then(|| self.attempt(*routine, &held, HOLDER).after);
            after.flatten().is_some_and(|after| {
                let values = self.values(&after);
                changed.iter().any(|index| values[*index] == before[*index])
                    && (excluded.iter()).all(|id| self.attempt(*id, &after, OTHER).passes())
            })
        });
        // One that waits for data which the first has brought makes the object a buffer.
        let consumes =
            |routine: &RoutineId| self.carries_data(*routine) && self.closed.contains(routine);
        (!releases.is_empty() && !releases.iter().any(consumes)).then_some(Taker {
            operation,
            held,
            excluded,
            releases,
        })
    }

    fn roles(&self) -> Vec<(RoutineId, Role)> {
        let waits = |routine: &RoutineId| {
            (self.execution.locking.routine(*routine).steps.iter())
                .any(|step| matches!(step.action, Action::Await(_) | Action::Loop(_)))
        };
        if !self.free.iter().any(waits) {
            return Vec::new();
        }
        let mut takers =
            Vec::from_iter(self.free.iter().filter_map(|routine| self.taker(*routine)));
        // On a new object, a release takes a count below zero, and looks like a lock that the taker undoes.
        let is_negative = |taker: &Taker| {
            self.values(&taker.held)
                .iter()
                .flatten()
                .any(|number| *number < 0)
        };
        let proper = takers.iter().filter(|taker| !is_negative(taker));
        let releases = Vec::from_iter(proper.flat_map(|taker| taker.releases.clone()));
        takers.retain(|taker| !is_negative(taker) || !releases.contains(&taker.operation));
        takers.retain(|taker| {
            self.effect(taker) != Effect::Takes || !self.may_decline(taker.operation)
        });
        let mut roles: Vec<(RoutineId, Role)> = Vec::new();
        let mut others = Vec::new();
        for taker in &takers {
            let overlaps = |other: &Taker| {
                other
                    .excluded
                    .iter()
                    .any(|routine| taker.excluded.contains(routine))
            };
            let part = takers.iter().position(overlaps).unwrap_or_default() as u32;
            let role = |operation, effect| {
                let mode = self.mode(operation, &takers);
                (operation, Role { part, mode, effect })
            };
            roles.push(role(taker.operation, self.effect(taker)));
            others.extend(
                taker
                    .releases
                    .iter()
                    .map(|routine| role(*routine, Effect::Releases)),
            );
            others.extend(
                taker
                    .excluded
                    .iter()
                    .map(|routine| role(*routine, Effect::Passes)),
            );
        }
        for (operation, role) in others {
            if roles.iter().all(|role| role.0 != operation) {
                roles.push((operation, role));
            }
        }
        roles
    }

    fn effect(&self, taker: &Taker) -> Effect {
        let first = self.attempt(taker.operation, &self.start, HOLDER);
        let second = self.attempt(taker.operation, &taker.held, OTHER);
        match second.passes() && !self.nests(taker, OTHER) && second.answer != first.answer {
            true => Effect::Tries(first.answer, second.answer),
            false => Effect::Takes,
        }
    }

    /// Whether a second call adds to the first.
    fn nests(&self, taker: &Taker, caller: i64) -> bool {
        let after = self.attempt(taker.operation, &taker.held, caller).after;
        after.is_none_or(|facts| self.values(&facts) != self.values(&taker.held))
    }

    fn mode(&self, operation: RoutineId, takers: &[Taker]) -> Mode {
        let waits_for = |taker: &Taker| self.attempt(operation, &taker.held, OTHER).may_wait;
        let is_shared = |taker: &&Taker| {
            self.attempt(taker.operation, &taker.held, OTHER).passes() && self.nests(taker, OTHER)
        };
        let own = takers.iter().find(|taker| taker.operation == operation);
        let mut blockers = takers.iter().filter(|taker| waits_for(taker));
        Mode {
            family: Some(self.monitor.operations[0]),
            is_shared: match own {
                Some(taker) => is_shared(&taker),
                None => !takers.iter().filter(is_shared).any(waits_for),
            },
            waits: takers
                .iter()
                .any(|taker| taker.excluded.contains(&operation)),
            is_reentrant: blockers
                .all(|taker| self.attempt(operation, &taker.held, HOLDER).after.is_some()),
            nests: own.is_some_and(|taker| self.nests(taker, HOLDER)),
            is_action: false,
        }
    }
}
