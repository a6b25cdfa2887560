//! How code that the search does not follow ends a wait.

use deadlock_model::{Facts, Op, Origin, Prim, Term, Value};

use super::waits::Wait;
use super::{Birth, Step, StepLabel, World};
use crate::semantics::local::{Action, Input};
use crate::semantics::state::State;

impl World<'_> {
    /// Whether code outside the search holds what it takes to end the process's wait.
    pub fn is_open_to_outside(&mut self, state: &State, slot: u32) -> bool {
        match self.wait(state, slot) {
            Some(Wait {
                handle: Some(handle),
                ..
            }) => state.facts.has_escaped(&self.machine.heap, handle),
            Some(Wait { target: None, .. }) => {
                let pid = self.machine.pid(slot);
                let slice = self.scenario.slice.as_ref();
                let is_private = slice
                    .zip(self.traits(state, slot).blame)
                    .is_some_and(|(slice, site)| slice.private_receives.contains(&site));
                let is_exposed = slice
                    .zip(self.origin(slot))
                    .is_some_and(|(slice, site)| slice.exposed.contains(&site));
                // A modular search exposes a process only so that something sets it on its way.
                let is_exposed = is_exposed && !(is_private && self.scenario.modular().is_some());
                is_exposed || (!is_private && state.facts.has_escaped(&self.machine.heap, pid))
            }
            _ => false,
        }
    }

    pub(super) fn hear_from_outside(&mut self, state: &State, slot: u32) -> Vec<Step> {
        let mut state = state.clone();
        let is_idle =
            self.traits(&state, slot).idles && !matches!(self.birth(slot), Birth::Client(_));
        state.effort.fed |= 1 << slot.min(63);
        if is_idle {
            state.effort.calls += 1;
        } else {
            state.effort.polls += 1;
        }
        let mut steps = self.satisfy(&state, slot);
        steps.retain(|step| match step.label {
            StepLabel::ReceivedFromOutside(message) => {
                self.can_come_from_outside(message, &step.state.facts)
            }
            _ => true,
        });
        steps
    }

    /// Whether a message from outside can end the wait, and no step shows what comes of it, as where
    /// the program halts or computes for ever.
    pub fn hears_without_a_step(&mut self, state: &State, slot: u32) -> bool {
        let mut supply = self.input_supply(state, slot);
        let message = supply.unknown(&mut self.machine.heap, Origin::Outside);
        let local = state.living(slot).local;
        let ways = (self.machine).ways_to_take(local, message, supply, &state.facts);
        ways.into_iter().any(|facts| {
            let state = State {
                facts,
                ..state.clone()
            };
            self.can_come_from_outside(message, &state.facts)
                && (self.advance(state, slot, Input::Message(message), StepLabel::Silent))
                    .is_empty()
        })
    }

    pub(super) fn force(&mut self, state: &State, slot: u32) -> Vec<Step> {
        if let Some(op) = self.task_op(state, slot) {
            return self.force_task(state, slot, op);
        }
        let mut steps = self.satisfy(state, slot);
        if self
            .wait(state, slot)
            .is_some_and(|wait| wait.timeout.is_some())
        {
            steps.extend(self.expire(state, slot));
        }
        steps
    }

    /// Ends the wait with an unknown message or answer.
    fn satisfy(&mut self, state: &State, slot: u32) -> Vec<Step> {
        let mut supply = self.input_supply(state, slot);
        let tag = match self.action(state, slot) {
            Action::Receive(_) => {
                let message = supply.unknown(&mut self.machine.heap, Origin::Outside);
                return self.advance(
                    state.clone(),
                    slot,
                    Input::Message(message),
                    StepLabel::ReceivedFromOutside(message),
                );
            }
            Action::Op(Op::Join) => "down",
            _ => "reply",
        };
        let value = supply.unknown(&mut self.machine.heap, Origin::Plain);
        let result = self.machine.heap.tagged(tag, value);
        self.give(state.clone(), slot, result, StepLabel::Silent)
    }

    /// The first parts of an unknown message, as far as matching has fixed them.
    pub fn head_of(&mut self, message: Value, facts: &Facts) -> [Value; 3] {
        let heap = &mut self.machine.heap;
        let [first, second] = [1, 2].map(|position| {
            let position = heap.int(position);
            heap.applied(Prim::Element, &[position, message])
        });
        [message, first, second].map(|value| facts.resolve(heap, value))
    }

    fn can_come_from_outside(&mut self, message: Value, facts: &Facts) -> bool {
        let head = self.head_of(message, facts);
        let heap = &self.machine.heap;
        let is_internal = |tag: &Value| {
            heap.as_atom(*tag)
                .is_some_and(|tag| self.scenario.internal_tags.contains(&tag))
        };
        let has_internal_tag = |part: &Value| {
            facts
                .choices(heap, *part)
                .is_some_and(|tags| tags.iter().all(is_internal))
        };
        let is_private = |part: &Value| {
            matches!(heap.term(*part), Term::Reference { .. } | Term::Process(_))
                && !facts.has_escaped(heap, *part)
        };
        !head[..2].iter().any(has_internal_tag) && !head.iter().any(is_private)
    }
}
