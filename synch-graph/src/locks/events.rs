//! What a callee does, as events of its caller under the caller's locks.

use std::rc::Rc;

use deadlock_model::locking::{Path, Term, VariableId, VariableKind};

use super::bounds::{MAX_CALLBACK_NESTING, MAX_EVENT_DEPTH, MAX_GUESSES, MAX_TARGETS};
use super::facts::Facts;
use super::holds::{Hold, Holds, Mode};
use super::summaries::{Event, Kind, State, Summary};
use super::trail::{Frame, Trail};

use super::binding::Binding;
use super::walk::Walk;

/// Where in the caller a callee's events happen.
pub(super) struct Context<'c> {
    holds: &'c Holds,
    facts: &'c Facts,
    /// The way from the caller to a callback's call.
    way: Option<&'c Rc<Trail>>,
    nesting: u8,
}

impl<'c> Context<'c> {
    pub fn of(state: &'c State) -> Self {
        Self {
            holds: &state.holds,
            facts: &state.facts,
            way: None,
            nesting: 0,
        }
    }
}

impl Walk<'_, '_> {
    pub(super) fn events(
        &mut self,
        binding: &Binding,
        summary: &Summary,
        context: &Context,
        is_timed: bool,
    ) {
        self.has_events |= !summary.events.is_empty();
        if !self.is_recording {
            return;
        }
        for event in &summary.events {
            let guesses = event.trail.guesses + context.way.map_or(0, |trail| trail.guesses);
            if guesses + u8::from(binding.frame.is_guess) > MAX_GUESSES
                || (is_timed && matches!(event.kind, Kind::Wait(_)))
            {
                continue;
            }
            let is_remote =
                event.trail.depth >= MAX_EVENT_DEPTH || self.is_another_units_hook(event, binding);
            if is_remote && context.holds.0.is_empty() {
                continue;
            }
            let Some(facts) = binding.facts(context.facts, &event.facts) else {
                continue;
            };
            let mut holds = context.holds.clone();
            // A visible routine is judged by itself, unless callers give its locks their names.
            let is_judged = |hold: &&Hold| {
                hold.count > 0
                    && matches!(event.kind, Kind::Take(_))
                    && binding.locking.routine(binding.callee).is_visible
                    && binding.argument(hold.lock.root).is_none()
            };
            for change in event.holds.0.iter().filter(|hold| !is_judged(hold)) {
                // The callee took this lock, so the caller must not count it as one that it took itself.
                let mut lifted = binding.hold(change);
                lifted.is_stale |= lifted.count > 0;
                holds.change(binding.locking, lifted);
            }
            let is_interface = binding.interface.as_ref() == Some(&event.target);
            let trail = match context.way {
                Some(way) => way.followed_by(&event.trail),
                None if is_interface => Trail::at(binding.frame),
                None => Trail::through(binding.frame, &event.trail),
            };
            if let Kind::Callback(arguments) = &event.kind {
                let lift = |term: &Term| term.map_paths(&|path| binding.term(path));
                let inner = Context {
                    holds: &holds,
                    facts: &facts,
                    way: None,
                    nesting: context.nesting,
                };
                let arguments = Vec::from_iter(arguments.iter().map(lift));
                let is_bound = self.stored(&event.target).0.is_empty();
                match binding.term(&event.target) {
                    callee if is_bound => self.call_back(&callee, &arguments, &inner, &trail),
                    Term::Read(target) => self.supplied(target, arguments, &inner, trail),
                    _ => {}
                }
                continue;
            }
            let target = binding.path(&event.target);
            // A protected action ends before its caller waits.
            holds
                .0
                .retain(|hold| !(hold.mode.is_action && matches!(event.kind, Kind::Wait(_))));
            let is_named = target.root != VariableId::UNKNOWN
                || (target.variable() != target.root && event.kind != Kind::Take(Mode::ACTION));
            if is_named {
                self.note(Event {
                    kind: event.kind.clone(),
                    target,
                    holds,
                    facts,
                    trail,
                });
            }
        }
    }

    /// Whether it calls what the clients of another file have registered there.
    fn is_another_units_hook(&self, event: &Event, binding: &Binding) -> bool {
        let kind = self.all.locking.variable(event.target.variable()).kind;
        matches!(event.kind, Kind::Callback(_))
            && matches!(kind, VariableKind::Object | VariableKind::Component)
            && binding.locking.routine(binding.callee).is_visible
            && event.trail.last().span.file != binding.frame.span.file
    }

    fn supplied(
        &mut self,
        target: Path,
        arguments: Vec<Term>,
        context: &Context,
        trail: Rc<Trail>,
    ) {
        self.note(Event {
            kind: Kind::Callback(arguments),
            target,
            holds: context.holds.clone(),
            facts: context.facts.clone(),
            trail,
        });
    }

    /// The events of a subprogram that is called at the end of a trail.
    pub(super) fn call_back(
        &mut self,
        callee: &Term,
        arguments: &[Term],
        context: &Context,
        trail: &Rc<Trail>,
    ) {
        if !self.is_recording || context.nesting == MAX_CALLBACK_NESTING {
            return;
        }
        let (targets, is_supplied) = match callee {
            Term::Routine(id) => (vec![*id], false),
            Term::Read(path) => self.stored(path),
            _ => return,
        };
        if let Some(path) = callee.path().filter(|_| is_supplied) {
            self.supplied(path.clone(), arguments.to_vec(), context, trail.clone());
        }
        for id in targets.iter().filter(|_| targets.len() <= MAX_TARGETS) {
            let binding = Binding {
                locking: self.all.locking,
                callee: *id,
                arguments,
                aliases: &[],
                frame: Frame {
                    is_guess: targets.len() > 1,
                    ..trail.frame
                },
                interface: None,
            };
            let inner = Context {
                way: Some(trail),
                nesting: context.nesting + 1,
                ..*context
            };
            if let Some(summary) = self.callee(*id) {
                self.events(&binding, &summary, &inner, false);
            }
        }
    }
}
