//! Follows the paths of one routine, and makes its summary.

use std::rc::Rc;

use deadlock_model::Label;
use deadlock_model::locking::{
    Action, Locking, Path, Routine, RoutineId, RoutineKind, Selector, Term, VariableId,
    VariableKind,
};
use rustc_hash::FxHashMap;

use super::bounds::{MAX_EVENTS, MAX_EXCEPTIONS};
use super::facts::{Fact, Facts};
use super::holds::{Hold, Holds};
use super::simulation::{Property, Successors, catches, simulate};
use super::trail::{Frame, Trail};

use super::summaries::{Event, Kind, Raised, Record, State, Summaries, Summary};

/// What makes two events one: their kind, their target and the counts of the locks.
type Identity = (Kind, Path, Vec<(Path, i8)>);

/// The summarizing of one routine.
pub(super) struct Walk<'s, 'a> {
    pub all: &'s Summaries<'a>,
    pub id: RoutineId,
    pub routine: &'a Routine,
    pub label: Label,
    /// The states no longer change, so what happens in them is noted.
    pub is_recording: bool,
    pub record: Record,
    pub summary: Summary,
    pub uses_locks: bool,
    /// Some step has an event.
    pub has_events: bool,
    pub is_tentative: bool,
    pub callees: Vec<RoutineId>,
    positions: FxHashMap<Identity, usize>,
}

impl<'s, 'a> Walk<'s, 'a> {
    pub fn new(all: &'s Summaries<'a>, id: RoutineId) -> Self {
        Self {
            all,
            id,
            routine: all.locking.routine(id),
            label: 0,
            is_recording: false,
            record: Record::default(),
            summary: Summary::default(),
            uses_locks: false,
            has_events: false,
            is_tentative: false,
            callees: Vec::new(),
            positions: FxHashMap::default(),
        }
    }

    pub fn callee(&mut self, id: RoutineId) -> Option<Rc<Summary>> {
        let summary = self.all.get(id);
        self.callees.push(id);
        self.is_tentative |= !self.all.is_done(id);
        summary
    }

    pub fn summarize(&mut self) -> Summary {
        let states = simulate(self.routine, State::default(), |label, state, next| {
            self.step(label, state.clone(), next)
        });
        if self.has_events || self.uses_locks {
            self.is_recording = true;
            self.record.exits.clear();
            for (label, states) in (0..).zip(states) {
                (states.into_iter()).for_each(|state| self.step(label, state, &mut Vec::new()));
            }
        }
        self.summary.exits = self.exits_for_callers();
        std::mem::take(&mut self.summary)
    }

    pub fn frame(&self) -> Frame {
        Frame {
            routine: self.id,
            span: self.routine.steps[self.label as usize].span,
            is_debug: false,
            is_guess: false,
        }
    }

    fn step(&mut self, label: Label, mut state: State, next: &mut Successors<State>) {
        self.label = label;
        match &self.routine.steps[label as usize].action {
            Action::Assign(target, value) => {
                let value = state.facts.value(value);
                assign(&mut state, target, value);
                if self.all.in_barriers.contains(&target.variable()) {
                    let change = Kind::Change(target.variable());
                    self.happen(change, Path::of(target.root), &state, self.frame());
                }
            }
            Action::Unless(test, target) => {
                let mut other = state.clone();
                if other.facts.assume(test, false) {
                    self.jump(*target, other, next);
                }
                if !state.facts.assume(test, true) {
                    return;
                }
            }
            Action::Jump(target) => return self.jump(*target, state, next),
            Action::Loop(_) | Action::Accepted(_) => {}
            Action::Await(barrier) => {
                if let Some(object) = self.routine.parameters.first()
                    && state.facts.value(barrier).is_none()
                {
                    self.happen(Kind::Wait(self.id), Path::of(*object), &state, self.frame());
                }
            }
            Action::Call(call) => return self.call(call, state, next),
            Action::Raise(name) => {
                if name.is_some() || state.raised.is_none() {
                    state.raised = Some(Raised {
                        name: *name,
                        trail: Trail::at(self.frame()),
                        is_expected: false,
                        is_from_input: false,
                        is_foreign: false,
                    });
                }
                return self.raise(state, next);
            }
            Action::Catch(handled, otherwise) => {
                let Some(raised) = &state.raised else { return };
                let (takes, passes) = catches(handled, raised.name);
                next.extend(passes.then(|| (*otherwise, state.clone())));
                if !takes {
                    return;
                }
                (state.raised.iter_mut()).for_each(|raised| raised.is_expected = true);
            }
            // No finding should rest on a lock that only such a path keeps.
            Action::Handled | Action::Return
                if state.raised.as_ref().is_some_and(Raised::is_far_fetched)
                    && state.holds.held().any(|hold| !hold.mode.is_action) =>
            {
                return;
            }
            Action::Handled => state.handled = state.raised.take(),
            Action::Return => {
                state.handled = state.raised.take().or(state.handled);
                return self.record.exits.push((label, state));
            }
        }
        next.push((label + 1, state));
    }

    /// A loop may wait for another task, or for a callee, to undo what was assigned before it.
    fn jump(&self, target: Label, mut state: State, next: &mut Successors<State>) {
        if target <= self.label {
            let is_shared = |leaf: &Term| {
                leaf.path().is_some_and(|path| {
                    self.all.captured.contains(&path.root) || !self.is_local(path.root)
                })
            };
            (state.facts).retain(|fact| !fact.is_assigned || !fact.term.any_leaf(&mut &is_shared));
        }
        next.push((target, state));
    }

    pub fn raise(&mut self, state: State, next: &mut Successors<State>) {
        match self.routine.steps[self.label as usize].handler {
            Some(handler) => next.push((handler, state)),
            None => {
                self.summary.may_fail = true;
                if let Some(raised) = state.raised.as_ref().filter(|raised| raised.is_from_input)
                    && (self.summary.external.as_ref())
                        .is_none_or(|trail| raised.trail.depth < trail.depth)
                {
                    self.summary.external = Some(raised.trail.clone());
                }
                if (state.raised.as_ref())
                    .is_some_and(|raised| raised.name.is_some() || raised.is_expected)
                {
                    self.record.exits.push((self.label, state));
                }
            }
        }
    }

    pub fn is_local(&self, variable: VariableId) -> bool {
        let own = self.all.locking.variable(variable);
        own.owner == Some(self.id) && !matches!(own.kind, VariableKind::Parameter { .. })
    }

    /// Whether a caller can make sense of it.
    fn is_for_callers(&self, fact: &Fact) -> bool {
        let is_private =
            |variable: VariableId| self.is_local(variable) && Some(variable) != self.routine.result;
        !fact.term.any_leaf(&mut |leaf| {
            leaf.path().is_some_and(|path| {
                let is_index =
                    |selector: &Selector| matches!(selector, Selector::By(selector) if is_private(*selector));
                is_private(path.root) || path.selectors.iter().any(is_index)
            })
        })
    }

    /// An event of this routine's own step.
    pub fn happen(&mut self, kind: Kind, target: Path, state: &State, frame: Frame) {
        self.has_events = true;
        if self.is_recording {
            self.note(Event {
                kind,
                target,
                holds: state.holds.clone(),
                facts: state.facts.clone(),
                trail: Trail::at(frame),
            });
        }
    }

    pub fn note(&mut self, mut event: Event) {
        if let Kind::Take(mode) = event.kind {
            let is_own = |hold: &&Hold| {
                hold.lock == event.target
                    && hold.is_exact()
                    && hold.trail.frame.routine == self.id
                    && mode.waits_for_own(hold.mode)
            };
            if let Some(hold) = event.holds.held().find(is_own) {
                return self.record.reentries.push((hold.clone(), event.trail));
            }
            if matches!(self.routine.kind, RoutineKind::Task { .. }) {
                self.record.takes.push((self.label, event.clone()));
            }
        }
        event.facts.retain(|fact| self.is_for_callers(fact));
        let holds = event
            .holds
            .0
            .iter()
            .map(|hold| (hold.lock.clone(), hold.count));
        let key = (event.kind.clone(), event.target.clone(), holds.collect());
        let events = &mut self.summary.events;
        let room = MAX_EVENTS * if event.holds.0.is_empty() { 1 } else { 2 };
        let count = events.len();
        match self
            .positions
            .get(&key)
            .map(|position| &mut events[*position])
        {
            Some(known) if event.trail.rank() < known.trail.rank() => {
                event.facts.join(&known.facts);
                *known = event;
            }
            Some(known) => _ = known.facts.join(&event.facts),
            None if count < room => {
                self.positions.insert(key, count);
                events.push(event);
            }
            None => {}
        }
    }

    /// A leak is this routine's defect, so callers see the exits as they were meant.
    fn exits_for_callers(&self) -> Vec<State> {
        let all = &self.record.exits;
        let mut exits: Vec<State> = Vec::new();
        for (_, exit) in all {
            let mut exit = exit.clone();
            let is_plain = exit.raised.is_none() && exit.handled.is_none();
            let has_holds = exit.holds.clone();
            exit.holds.0.retain(|hold| match hold.count > 0 {
                true if exit.raised.is_some() => false,
                true => !self.is_leak(&exit.facts, &has_holds, hold),
                // A handler may release what it only assumes to be held.
                false => is_plain || self.always_releases(&hold.lock),
            });
            if exit
                .raised
                .as_ref()
                .is_some_and(|raised| raised.name.is_none())
            {
                continue;
            }
            exit.facts.retain(|fact| self.is_for_callers(fact));
            (exit.released, exit.handled) = (Vec::new(), None);
            (exit.raised.iter_mut()).for_each(|raised| raised.is_expected = false);
            let raising = exits.iter().filter(|state| state.raised.is_some()).count();
            match exits.iter_mut().find(|state| state.is_like(&exit)) {
                Some(known) => _ = known.join(&exit),
                None if exit.raised.is_none() || raising < MAX_EXCEPTIONS => exits.push(exit),
                None => {}
            }
        }
        exits
    }

    fn always_releases(&self, lock: &Path) -> bool {
        let returns = self.record.exits.iter().map(|exit| &exit.1);
        let mut plain = returns.filter(|state| state.raised.is_none() && state.handled.is_none());
        plain.any(|state| state.holds.count(lock) < 0)
    }

    /// Whether a return that releases the lock looks the same to callers.
    fn is_leak(&self, facts: &Facts, holds: &Holds, hold: &Hold) -> bool {
        (self.record.releasing_exits(holds, hold))
            .any(|(_, other)| !reports_success(self.all.locking, self.id, facts, &other.facts))
    }
}

/// Whether a routine answers true on the path that keeps a lock, and false on the one that does not.
pub(super) fn reports_success(
    locking: &Locking,
    id: RoutineId,
    keeping: &Facts,
    releasing: &Facts,
) -> bool {
    let routine = locking.routine(id);
    let is_written = |variable: &&VariableId| {
        locking.variable(**variable).kind == VariableKind::Parameter { is_written: true }
    };
    let outputs = routine
        .parameters
        .iter()
        .filter(is_written)
        .chain(&routine.result);
    (outputs.map(|variable| Term::Read(Path::of(*variable))))
        .any(|term| releasing.value(&term) == Some(0) && keeping.contradicts(&term, 0))
}

pub(super) fn assign(state: &mut State, target: &Path, value: Option<i64>) {
    state.facts.assign(target, value);
    for hold in &mut state.holds.0 {
        hold.is_stale |=
            hold.lock.depends_on(target) && target.selectors.len() <= hold.lock.selectors.len();
    }
}
