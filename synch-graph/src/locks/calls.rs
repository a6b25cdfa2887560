//! What a call does to the locks of its caller: the callee's summary, in the caller's names.

use std::rc::Rc;

use deadlock_model::locking::{
    Action, Call, Callee, Failure, Locking, MonitorId, Path, RoutineId, Selector, Term, VariableId,
    VariableKind,
};

use rustc_hash::FxHashSet;

use super::bounds::MAX_TARGETS;
use super::holds::{Hold, Mode, Release};
use super::roles::{Answer, Effect};
use super::simulation::Successors;
use super::summaries::{Kind, Raised, State, Summary};
use super::trail::{Frame, Trail};

use super::binding::Binding;
use super::events::Context;
use super::walk::{Walk, assign, reports_success};

/// How a call can end.
#[derive(Default)]
struct Outcome {
    exits: Vec<State>,
    may_fail: bool,
    /// The way to a call that the world outside can make fail.
    external: Option<Rc<Trail>>,
}

impl Outcome {
    fn returning(state: State, may_fail: bool) -> Self {
        Self {
            exits: vec![state],
            may_fail,
            external: None,
        }
    }
}

impl<'a> Walk<'_, 'a> {
    pub(super) fn call(&mut self, call: &'a Call, state: State, next: &mut Successors<State>) {
        let frame = Frame {
            is_debug: call.is_debug,
            ..self.frame()
        };
        let mut before = state.clone();
        let pending = before.raised.take();
        let outcome = self.outcome(call, before, frame);
        if call.is_debug {
            return next.push((self.label + 1, state));
        }
        let mut returns = outcome.exits.iter().filter(|state| state.raised.is_none());
        if outcome.may_fail && returns.all(|own| own.holds.is_like(&state.holds)) {
            let raised = Some(Raised {
                name: None,
                is_from_input: outcome.external.is_some(),
                is_foreign: matches!(call.callee, Callee::Foreign(_)),
                trail: outcome.external.unwrap_or_else(|| Trail::at(frame)),
                is_expected: false,
            });
            self.raise(State { raised, ..state }, next);
        }
        for mut exit in outcome.exits {
            if exit.raised.is_some() {
                self.raise(exit, next);
            } else {
                exit.raised = pending.clone();
                next.push((self.label + 1, exit));
            }
        }
    }

    fn outcome(&mut self, call: &'a Call, mut state: State, frame: Frame) -> Outcome {
        let locking = self.all.locking;
        let object = call.arguments.first().and_then(Term::path).cloned();
        let object = object.unwrap_or(Path::of(VariableId::UNKNOWN));
        // Code that asks a lock for its state knows more about it than its path tells.
        for hold in state.holds.0.iter_mut().filter(|_| call.result.is_some()) {
            hold.is_stale |= hold.lock.starts_with(&object)
                && (hold.lock.selectors[object.selectors.len()..].iter())
                    .all(|selector| matches!(selector, Selector::Part(_)));
        }
        match &call.callee {
            Callee::Direct(id) => (self.lock_operation(call, None, *id, &state, frame))
                .unwrap_or_else(|| self.run(call, &[*id], None, state, frame)),
            Callee::Protected(monitor, id) => {
                self.happen(Kind::Take(Mode::ACTION), object.clone(), &state, frame);
                if let Some(outcome) = self.lock_operation(call, Some(*monitor), *id, &state, frame)
                {
                    return outcome;
                }
                state.holds.0.push(hold(object, Mode::ACTION, 1, frame));
                let mut outcome = self.run(call, &[*id], None, state, frame);
                for exit in &mut outcome.exits {
                    exit.holds.0.retain(|hold| !hold.mode.is_action);
                }
                outcome
            }
            Callee::Rendezvous(task, entry) => {
                if !call.is_timed {
                    self.happen(Kind::Rendezvous(*task, *entry), object, &state, frame);
                }
                Outcome::returning(state, true)
            }
            Callee::Dispatch(id) => {
                let own = &locking.dispatches[id.0 as usize];
                self.run(call, &own.targets, Some(own.controlling), state, frame)
            }
            Callee::Stored(path) => {
                let (targets, is_supplied) = self.stored(path);
                if is_supplied {
                    let kind = Kind::Callback(call.arguments.clone());
                    self.happen(kind, path.clone(), &state, frame);
                }
                let mut outcome = self.run(call, &targets, None, state, frame);
                outcome.may_fail |= is_supplied;
                if is_supplied {
                    outcome.external = Some(Trail::at(frame));
                }
                outcome
            }
            Callee::Lock | Callee::Unlock => {
                let takes = matches!(call.callee, Callee::Lock);
                if takes {
                    self.happen(Kind::Take(Mode::MUTEX), object.clone(), &state, frame);
                }
                let change = hold(object, Mode::MUTEX, if takes { 1 } else { -1 }, frame);
                self.change(&mut state, change);
                Outcome::returning(state, false)
            }
            Callee::Foreign(failure) => self.foreign(call, *failure, state, frame),
        }
    }

    fn foreign(
        &mut self,
        call: &Call,
        failure: Failure,
        mut state: State,
        frame: Frame,
    ) -> Outcome {
        let mut may_fail = failure != Failure::Never;
        for argument in &call.arguments {
            if let Term::Routine(_) = argument {
                self.forget_captured(&mut state);
            }
            let is_code = |path: &Path| self.all.locking.variable(path.variable()).is_code;
            let is_called = call.result.is_none() && argument.path().is_some_and(is_code);
            if is_called || matches!(argument, Term::Routine(_)) {
                (may_fail, self.has_events) = (true, true);
                self.call_back(argument, &[], &Context::of(&state), &Trail::at(frame));
            }
        }
        let mut outcome = Outcome::returning(state.clone(), may_fail);
        match failure {
            Failure::Exits => return Outcome::default(),
            Failure::External => outcome.external = Some(Trail::at(frame)),
            Failure::OnInput(name) => {
                outcome.external = Some(Trail::at(frame));
                state.raised = Some(Raised {
                    name: Some(name),
                    trail: Trail::at(frame),
                    is_from_input: true,
                    is_foreign: true,
                    is_expected: false,
                });
                outcome.exits.push(state);
            }
            _ => {}
        }
        outcome
    }

    /// The scanned subprograms that a variable may hold, and whether a caller or a client supplies it.
    pub(super) fn stored(&self, path: &Path) -> (Vec<RoutineId>, bool) {
        match self.all.locking.variable(path.variable()).kind {
            VariableKind::Parameter { .. } | VariableKind::Discriminant => (Vec::new(), true),
            _ => (self.all.hooks.contents(path.variable()))
                .map(|contents| (contents.routines.clone(), contents.is_open))
                .unwrap_or_default(),
        }
    }

    fn change(&mut self, state: &mut State, change: Hold) {
        self.uses_locks = true;
        let unmatched = (change.count < 0).then(|| change.clone());
        let (hold, is_renamed) = match state.holds.change(self.all.locking, change) {
            Release::Of(hold) => (hold, false),
            Release::Guessed(hold) => (hold, true),
            Release::Unmatched if self.is_recording => {
                return self.record.unmatched.extend(unmatched);
            }
            Release::Unmatched => return,
        };
        if !state.released.contains(&hold.lock) {
            state.released.push(hold.lock.clone());
        }
        if self.is_recording {
            (self.record.renamed).extend(is_renamed.then(|| hold.lock.clone()));
            self.record.brackets.push(hold);
        }
    }

    /// `None` if the operation has nothing to do with a lock.
    fn lock_operation(
        &mut self,
        call: &'a Call,
        monitor: Option<MonitorId>,
        id: RoutineId,
        state: &State,
        frame: Frame,
    ) -> Option<Outcome> {
        let role = self.all.roles.of(monitor, id)?;
        let object = call.arguments.first().and_then(Term::path).cloned();
        let lock =
            (object.unwrap_or(Path::of(VariableId::UNKNOWN))).with([Selector::Part(role.part)]);
        if role.mode.waits && role.effect != Effect::Releases && !call.is_timed {
            self.happen(Kind::Take(role.mode), lock.clone(), state, frame);
        }
        let mut exit = |count, answer: &Answer| {
            let mut state = state.clone();
            self.answer(call, id, answer, &mut state);
            self.change(&mut state, hold(lock.clone(), role.mode, count, frame));
            state
        };
        let exits = match &role.effect {
            Effect::Passes => return None,
            Effect::Takes => vec![exit(1, &Vec::new())],
            Effect::Releases => vec![exit(-1, &Vec::new())],
            Effect::Tries(success, failure) => {
                let (taken, mut refused) = (exit(1, success), state.clone());
                self.answer(call, id, failure, &mut refused);
                vec![taken, refused]
            }
        };
        Some(Outcome {
            exits,
            ..Outcome::default()
        })
    }

    /// Gives the written arguments and the result these values, and forgets their old ones.
    fn answer(&self, call: &Call, callee: RoutineId, answer: &Answer, state: &mut State) {
        let (locking, routine) = (self.all.locking, self.all.locking.routine(callee));
        let value = |variable| {
            answer
                .iter()
                .find(|pair| pair.0 == variable)
                .map(|pair| pair.1)
        };
        for (parameter, argument) in routine.parameters.iter().zip(&call.arguments) {
            if let (VariableKind::Parameter { is_written: true }, Some(target)) =
                (locking.variable(*parameter).kind, argument.path())
            {
                state.facts.assign(target, value(*parameter));
            }
        }
        if let Some((target, value)) = call.result.zip(routine.result.and_then(value)) {
            assign(state, &Path::of(target), Some(value));
        }
    }

    fn forget_captured(&self, state: &mut State) {
        let is_captured =
            |leaf: &Term| (leaf.path()).is_some_and(|path| self.all.captured.contains(&path.root));
        (state.facts).retain(|fact| !fact.term.any_leaf(&mut &is_captured));
    }

    /// A call of any one of these.
    fn run(
        &mut self,
        call: &'a Call,
        targets: &[RoutineId],
        controlling: Option<usize>,
        mut state: State,
        frame: Frame,
    ) -> Outcome {
        let summaries = targets
            .iter()
            .filter_map(|id| Some((*id, self.callee(*id)?)));
        let summaries = Vec::from_iter(summaries);
        let (locking, routine) = (self.all.locking, self.routine);
        let bind = |callee, frame| Binding {
            locking,
            callee,
            arguments: &call.arguments,
            aliases: &routine.aliases,
            frame,
            interface: None,
        };
        let only = summaries.first().filter(|_| targets.len() == 1);
        let Some((id, summary)) = lock_implementation(locking, &summaries).or(only) else {
            for (id, summary) in summaries.iter().filter(|_| targets.len() <= MAX_TARGETS) {
                let is_guess = true;
                let binding = bind(*id, Frame { is_guess, ..frame });
                self.events(&binding, summary, &Context::of(&state), call.is_timed);
            }
            (targets.first().into_iter())
                .for_each(|id| self.answer(call, *id, &Vec::new(), &mut state));
            let may_fail =
                summaries.is_empty() || summaries.iter().any(|summary| summary.1.may_fail);
            return Outcome::returning(state, may_fail);
        };
        let object = controlling.and_then(|number| locking.routine(*id).parameters.get(number));
        let mut holds = summary.returns().flat_map(|state| &state.holds.0);
        let interface = holds.find(|hold| Some(&hold.lock.root) == object);
        let binding = Binding {
            interface: interface.map(|hold| hold.lock.clone()),
            ..bind(*id, frame)
        };
        self.events(&binding, summary, &Context::of(&state), call.is_timed);
        self.answer(call, *id, &Vec::new(), &mut state);
        self.forget_written(*id, &mut state);
        let mut exits = self.exits(call, &binding, summary, &state);
        self.finish_callbacks(&binding, summary, &mut exits);
        Outcome {
            exits,
            may_fail: summary.may_fail,
            external: summary
                .external
                .as_ref()
                .map(|trail| Trail::through(frame, trail)),
        }
    }

    /// The variables around it that a nested routine assigns.
    fn forget_written(&self, callee: RoutineId, state: &mut State) {
        let is_captured =
            |leaf: &Term| (leaf.path()).is_some_and(|path| self.all.captured.contains(&path.root));
        if state
            .facts
            .iter()
            .any(|fact| fact.term.any_leaf(&mut &is_captured))
        {
            for step in &self.all.locking.routine(callee).steps {
                if let Action::Assign(target, _) = &step.action {
                    state.facts.assign(target, None);
                }
            }
        }
    }

    fn exits(
        &mut self,
        call: &Call,
        binding: &Binding,
        summary: &Summary,
        state: &State,
    ) -> Vec<State> {
        let result = binding.locking.routine(binding.callee).result;
        let answer = |state: &State| {
            result.and_then(|result| state.facts.value(&Term::Read(Path::of(result))))
        };
        let feasible = (summary.exits.iter())
            .filter_map(|exit| Some((exit, binding.facts(&state.facts, &exit.facts)?)));
        let feasible = Vec::from_iter(feasible);
        let mut exits = Vec::new();
        for (exit, facts) in &feasible {
            // A routine that locks only if locking is on has a twin that unlocks only then.
            let is_idle = exit.raised.is_none()
                && exit.holds.0.is_empty()
                && feasible.iter().any(|(other, _)| {
                    other.raised.is_none()
                        && !other.holds.0.is_empty()
                        && !reports_success(
                            binding.locking,
                            binding.callee,
                            &other.facts,
                            &exit.facts,
                        )
                });
            if is_idle {
                continue;
            }
            let mut own = state.clone();
            own.facts = facts.clone();
            if let Some((target, value)) = call.result.zip(answer(exit)) {
                own.facts.assign(&Path::of(target), Some(value));
            }
            for change in &exit.holds.0 {
                let mut lifted = binding.hold(change);
                if binding.argument(change.lock.root).is_some()
                    && change.lock.variable() == change.lock.root
                    || binding.interface.is_some()
                {
                    lifted.trail = Trail::at(binding.frame);
                }
                if lifted.lock.root != VariableId::UNKNOWN || lifted.count < 0 {
                    self.change(&mut own, lifted);
                }
            }
            own.raised = exit.raised.as_ref().map(|raised| Raised {
                trail: Trail::through(binding.frame, &raised.trail),
                ..raised.clone()
            });
            exits.push(own);
        }
        // Facts can be out of date, so they do not end a path here.
        if summary.returns().next().is_some() && exits.is_empty() {
            exits.push(state.clone());
        }
        exits
    }

    /// What a subprogram releases that the callee was given and has called, as a scope guard does.
    fn finish_callbacks(&mut self, binding: &Binding, summary: &Summary, exits: &mut [State]) {
        for event in &summary.events {
            if let Kind::Callback(_) = event.kind
                && let Term::Routine(callee) = binding.term(&event.target)
                && let Some(summary) = self
                    .callee(callee)
                    .filter(|summary| summary.changes_holds())
            {
                let inner = Binding {
                    callee,
                    arguments: &[],
                    interface: None,
                    ..*binding
                };
                let changes = summary.returns().max_by_key(|state| state.holds.0.len());
                for exit in exits.iter_mut() {
                    for change in changes.iter().flat_map(|state| &state.holds.0) {
                        self.change(exit, inner.hold(change));
                    }
                }
            }
        }
    }
}

fn hold(lock: Path, mode: Mode, count: i8, frame: Frame) -> Hold {
    Hold {
        lock,
        mode,
        count,
        trail: Trail::at(frame),
        is_stale: false,
    }
}

/// Of the targets of a call that is there to lock or unlock, the simplest that does. The others
/// are for a program without tasks, or do the same in another way.
fn lock_implementation<'t>(
    locking: &Locking,
    targets: &'t [(RoutineId, Rc<Summary>)],
) -> Option<&'t (RoutineId, Rc<Summary>)> {
    // The instances of a generic unit are one implementation.
    let count = |counts: fn(&Summary) -> bool| {
        let all = targets.iter().filter(|target| counts(&target.1));
        FxHashSet::from_iter(all.map(|pair| locking.routine(pair.0).span)).len()
    };
    let simplest = (targets.iter().filter(|target| target.1.changes_holds()))
        .min_by_key(|target| target.1.events.len())?;
    let busy = count(|summary| summary.changes_holds() || !summary.events.is_empty());
    (3 * count(Summary::changes_holds) >= busy).then_some(simplest)
}
