//! Runs a routine on the values of a few variables. A component stands for that of every object.

use deadlock_model::locking::{
    Action, Call, Callee, Failure, Locking, Path, RoutineId, Selector, Term, VariableId,
    VariableKind,
};
use deadlock_model::{Label, Name, Span};

use super::bounds::MAX_EXECUTION_DEPTH;
use super::facts::Facts;
use super::simulation::{Property, Successors, catches, simulate};

/// What differs between the uses of an execution.
pub(super) trait Setting {
    /// The variables whose values keep paths apart.
    fn watched(&self) -> &[VariableId];
    /// Whether the variable changes as the code says, and not at all.
    fn is_assignable(&self, _: VariableId) -> bool {
        true
    }
    /// Whether all elements of an array are taken to be alike. Otherwise each is unknown.
    fn merges_elements(&self) -> bool;
    /// Whether a second turn of a loop counts as a wait, which ends the path.
    fn waits_in_loops(&self) -> bool;
    fn follows(&self, caller: RoutineId, callee: RoutineId, call: &Call) -> bool;
    /// The exceptions of a call that is not followed.
    fn raises(&self, _: &Call) -> Vec<Option<Name>> {
        Vec::new()
    }
}

#[derive(Clone, Default)]
pub(super) struct Run {
    pub facts: Facts,
    /// The values of the watched variables.
    pub values: Vec<Option<i64>>,
    /// The exception that is on its way or being handled.
    pub raised: Option<Option<Name>>,
    /// Where it last raised or handled one.
    pub mishap: Option<(RoutineId, Span)>,
}

#[derive(Default)]
pub(super) struct Ends {
    pub returned: Vec<Run>,
    pub failed: Vec<Run>,
    pub may_wait: bool,
    /// For each step of the routine, whether a path gets there.
    pub reached: Vec<bool>,
}

impl Property for Run {
    fn is_like(&self, other: &Self) -> bool {
        self.values == other.values
            && self.raised == other.raised
            && self.mishap.is_some() == other.mishap.is_some()
    }

    fn join(&mut self, other: &Self) -> bool {
        self.facts.join(&other.facts)
    }
}

pub(super) fn cell(variable: VariableId) -> Term {
    Term::Read(Path::of(variable))
}

pub(super) struct Execution<'a, S> {
    pub locking: &'a Locking,
    pub setting: S,
}

impl<S: Setting> Execution<'_, S> {
    pub fn run(&self, routine: RoutineId, facts: Facts) -> Ends {
        let run = Run {
            facts,
            ..Run::default()
        };
        self.run_at(routine, self.settled(run), 0)
    }

    fn settled(&self, run: Run) -> Run {
        let watched = self.setting.watched().iter();
        Run {
            values: watched
                .map(|variable| run.facts.value(&cell(*variable)))
                .collect(),
            ..run
        }
    }

    fn variable(&self, path: &Path) -> Option<VariableId> {
        let is_plain =
            (path.selectors.iter()).all(|selector| matches!(selector, Selector::Field(_)));
        (is_plain || self.setting.merges_elements()).then(|| path.variable())
    }

    fn cells(&self, term: &Term) -> Term {
        term.map_paths(&|path| self.variable(path).map_or(Term::Unknown, cell))
    }

    fn store(&self, run: &mut Run, target: &Path, value: Option<i64>) {
        if let Some(variable) = self.variable(target)
            && self.setting.is_assignable(variable)
        {
            run.facts.assign(&Path::of(variable), value);
        }
    }

    fn run_at(&self, id: RoutineId, start: Run, depth: u32) -> Ends {
        let mut ends = Ends::default();
        let states = simulate(self.locking.routine(id), start, |label, run, next| {
            self.step((id, label), run.clone(), depth, next, &mut ends);
        });
        ends.reached = states.iter().map(|state| !state.is_empty()).collect();
        ends
    }

    fn step(
        &self,
        (id, label): (RoutineId, Label),
        mut run: Run,
        depth: u32,
        next: &mut Successors<Run>,
        ends: &mut Ends,
    ) {
        let steps = &self.locking.routine(id).steps;
        let step = &steps[label as usize];
        let (mut goes_on, mut failed) = (Vec::new(), Vec::new());
        match &step.action {
            Action::Assign(target, value) => {
                let value = run.facts.value(&self.cells(value));
                self.store(&mut run, target, value);
                goes_on.push(run);
            }
            // A test teaches nothing here, since a cell may stand for several objects.
            Action::Unless(test, target) => {
                let value = run.facts.value(&self.cells(test));
                next.extend(
                    value
                        .is_none_or(|number| number == 0)
                        .then(|| (*target, run.clone())),
                );
                goes_on.extend((value != Some(0)).then_some(run));
            }
            Action::Await(barrier) => {
                let value = run.facts.value(&self.cells(barrier));
                ends.may_wait |= value.is_none_or(|number| number == 0);
                goes_on.extend((value != Some(0)).then_some(run));
            }
            Action::Jump(target) => {
                let is_turn = *target < label
                    && matches!(steps[*target as usize].action, Action::Loop(_))
                    && self.setting.waits_in_loops();
                ends.may_wait |= is_turn;
                next.extend((!is_turn).then_some((*target, run)));
            }
            Action::Loop(_) | Action::Accepted(_) => goes_on.push(run),
            Action::Call(call) => {
                let own = self.call((id, step.span), call, run, depth);
                ends.may_wait |= own.may_wait;
                (goes_on, failed) = (own.returned, own.failed);
            }
            Action::Raise(name) => {
                if name.is_some() {
                    (run.raised, run.mishap) = (Some(*name), Some((id, step.span)));
                }
                failed.push(run);
            }
            Action::Catch(handled, otherwise) => {
                let (takes, passes) = catches(handled, run.raised.flatten());
                next.extend(passes.then(|| (*otherwise, run.clone())));
                run.mishap = Some((id, step.span));
                goes_on.extend(takes.then_some(run));
            }
            Action::Handled => {
                run.raised = None;
                goes_on.push(run);
            }
            Action::Return => keep(&mut ends.returned, run),
        }
        next.extend(
            goes_on
                .into_iter()
                .map(|run| (label + 1, self.settled(run))),
        );
        for run in failed {
            match step.handler {
                Some(handler) => next.push((handler, self.settled(run))),
                None => keep(&mut ends.failed, run),
            }
        }
    }

    fn call(&self, at: (RoutineId, Span), call: &Call, mut run: Run, depth: u32) -> Ends {
        let callee = match call.callee {
            Callee::Foreign(Failure::Exits) => return Ends::default(),
            Callee::Direct(id) | Callee::Protected(_, id) => Some(id),
            _ => None,
        };
        let routine = callee.map(|id| self.locking.routine(id));
        let parameters = routine.iter().flat_map(|routine| &routine.parameters);
        let pairs = Vec::from_iter(parameters.zip(&call.arguments));
        let followed = callee.filter(|id| {
            depth < MAX_EXECUTION_DEPTH && !call.is_debug && self.setting.follows(at.0, *id, call)
        });
        let mut ends = Ends::default();
        if let Some(callee) = followed {
            for (parameter, argument) in &pairs {
                let value = run.facts.value(&self.cells(argument));
                run.facts.assign(&Path::of(**parameter), value);
            }
            let raised = run.raised.take();
            ends = self.run_at(callee, run, depth + 1);
            (ends.returned.iter_mut()).for_each(|run| run.raised = raised);
        } else {
            let fail = |name| Run {
                raised: Some(name),
                mishap: Some(at),
                ..run.clone()
            };
            ends.failed = self.setting.raises(call).into_iter().map(fail).collect();
            ends.returned.push(run);
        }
        for run in &mut ends.returned {
            let given =
                |run: &Run, variable: VariableId| followed.and(run.facts.value(&cell(variable)));
            for (parameter, argument) in &pairs {
                let kind = self.locking.variable(**parameter).kind;
                if let (VariableKind::Parameter { is_written: true }, Some(target)) =
                    (kind, argument.path())
                {
                    self.store(run, target, given(run, **parameter));
                }
            }
            if let Some(target) = call.result {
                let value = routine.and_then(|routine| given(run, routine.result?));
                self.store(run, &Path::of(target), value);
            }
        }
        ends
    }
}

fn keep(runs: &mut Vec<Run>, run: Run) {
    match runs.iter_mut().find(|own| own.is_like(&run)) {
        Some(own) => _ = own.join(&run),
        None => runs.push(run),
    }
}
