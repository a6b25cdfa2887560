//! Names, and the processes that unknown targets may be.

use deadlock_model::{Op, Origin, Term, Value};
use rustc_hash::FxHashMap;

use super::{Birth, Deed, Step, World};
use crate::local::Action;
use crate::state::{State, insert_sorted};

impl World<'_> {
    pub fn owner_of(&self, state: &State, name: Value) -> Option<u32> {
        let names = &state.core.shared.names;
        names
            .iter()
            .find(|entry| entry.0 == name)
            .map(|entry| entry.1)
    }

    /// Registers a name for a process, or with no process gives the name up.
    pub(super) fn rename(&mut self, mut state: State, slot: u32, operands: &[Value]) -> Vec<Step> {
        let name = operands[0];
        let is_taken = self.owner_of(&state, name).is_some();
        let Some(owner) = operands
            .get(1)
            .and_then(|pid| self.machine.heap.as_process(*pid))
        else {
            self.hazards.released_names.insert(name);
            state.shared_mut().names.retain(|entry| entry.0 != name);
            let existed = is_taken || self.machine.is_outside_name(name);
            return self.give(state, slot, existed.into(), Deed::Silent);
        };
        self.hazards.observed.insert(owner);
        let heap = &self.machine.heap;
        let kind = |name: Value| match heap.term(name) {
            Term::Atom(_) => Some(Value::NIL),
            Term::Tuple(parts) => parts.first().copied(),
            _ => None,
        };
        let is_alike = |own: &(Value, u32)| {
            own.1 == owner && kind(name).is_some() && kind(own.0) == kind(name)
        };
        let is_second = operands.len() > 2 && state.core.shared.names.iter().any(is_alike);
        if is_taken || is_second || state.process(owner).is_none() {
            return self.give(state, slot, Value::FALSE, Deed::Silent);
        }
        insert_sorted(&mut state.shared_mut().names, (name, owner));
        let timers = state
            .shared_mut()
            .unaddressed
            .extract_if(.., |own| own.0 == name);
        for (_, timer) in Vec::from_iter(timers) {
            state.mailbox_mut(owner).set_timer(timer);
        }
        self.give(state, slot, Value::TRUE, Deed::Registered { name, owner })
    }

    pub(super) fn locate(&mut self, state: &State, slot: u32, target: Value) -> Vec<Step> {
        let target = state.facts.resolve(&mut self.machine.heap, target);
        let known = self
            .machine
            .heap
            .as_process(target)
            .or(self.owner_of(state, target));
        if let Some(owner) = known {
            let pid = self.machine.pid(owner);
            return self.give(state.clone(), slot, pid, Deed::Silent);
        }
        if self.machine.heap.is_unknown(target) {
            return self.guess(state, slot, target);
        }
        let mut steps = self.locate_alike(state, slot, target);
        let missing = if self.machine.is_outside_name(target) {
            self.machine.outside_process(target)
        } else {
            self.machine.heap.atom("undefined")
        };
        steps.extend(self.give(state.clone(), slot, missing, Deed::Silent));
        steps
    }

    /// Takes a partly unknown name for each other process's name that it can equal.
    fn locate_alike(&mut self, state: &State, slot: u32, target: Value) -> Vec<Step> {
        let mut steps = Vec::new();
        for &(name, owner) in &state.core.shared.names {
            let heap = &self.machine.heap;
            let is_compound = |value| matches!(heap.term(value), Term::Tuple(_));
            if !is_compound(name)
                || !is_compound(target)
                || !(heap.has_unknown(name) || heap.has_unknown(target))
            {
                continue;
            }
            let supply = self.input_supply(state, slot);
            let answers = self
                .machine
                .branch(supply, &state.facts, |e| e.equal(name, target));
            let is_certain = answers.len() == 1;
            for (facts, _) in answers
                .into_iter()
                .filter(|answer| answer.1 && (is_certain || owner != slot))
            {
                let pid = self.machine.pid(owner);
                steps.extend(self.give(
                    State {
                        facts,
                        ..state.clone()
                    },
                    slot,
                    pid,
                    Deed::Silent,
                ));
            }
        }
        steps
    }

    /// Takes an unknown for each process that value flow allows here, but for the caller only if
    /// it is the owner of something that the caller holds.
    fn guess(&mut self, state: &State, slot: u32, target: Value) -> Vec<Step> {
        let pids: FxHashMap<u32, Value> = state
            .slots()
            .map(|own| (own, self.machine.pid(own)))
            .collect();
        let blame = self.traits(state, slot).blame;
        let slice = self.scenario.slice.as_ref();
        let sites = slice
            .zip(blame)
            .and_then(|(slice, site)| slice.targets.get(&site));
        let fits = |other: &u32| {
            self.origin(*other)
                .zip(sites)
                .is_some_and(|(site, sites)| sites.contains(&(self.origin(slot), site)))
        };
        let is_client = matches!(self.birth(slot), Birth::Client(_));
        let shared = &state.core.shared;
        let origin = self.machine.heap.origin(target);
        let is_given = |other: u32| match origin {
            Origin::Client { handles } => {
                shared
                    .published
                    .iter()
                    .take(handles as usize)
                    .any(|given| *given == other)
                    || shared.names.iter().any(|name| name.1 == other)
            }
            _ => false,
        };
        let is_outside_name = matches!(
            self.machine.heap.term(target),
            Term::Unknown(deadlock_model::Symbol::Applied(
                deadlock_model::Prim::Opaque,
                _
            ))
        );
        let is_possible = |other: &u32| match origin {
            Origin::Client { .. } => is_client || is_given(*other),
            Origin::Stranger => false,
            Origin::Owner => *other == slot || self.origin(*other) != self.origin(slot),
            _ => !is_outside_name && self.origin(*other) != self.origin(slot),
        };
        // A process that is still starting is known only where it has put itself.
        let is_private = |other: u32| {
            let is_starter = |own: u32| {
                self.action(state, own) == Action::Op(Op::Await)
                    && self
                        .wait(state, own)
                        .is_some_and(|wait| wait.target == Some(other))
            };
            other != slot
                && state.slots().any(is_starter)
                && shared.names.iter().all(|name| name.1 != other)
                && !state.facts.has_escaped(&self.machine.heap, pids[&other])
        };
        let others = state
            .slots()
            .filter(|other| *other != slot || origin == Origin::Owner)
            .filter(fits)
            .filter(|other| !is_private(*other))
            .filter(is_possible);
        let others: Vec<(u32, bool)> = others.map(|other| (other, is_given(other))).collect();
        let mut steps = Vec::new();
        for &(other, is_given) in &others {
            let mut state = state.clone();
            let pid = self.machine.pid(other);
            if state
                .facts
                .bind(&mut self.machine.heap, target, pid)
                .is_ok()
            {
                state.core.misused |= !is_given;
                let deed = if is_client {
                    Deed::Silent
                } else {
                    Deed::Guessed(other)
                };
                steps.extend(self.give(state, slot, pid, deed));
            }
        }
        if steps.is_empty() || !is_client {
            steps.extend(self.give(state.clone(), slot, target, Deed::Silent));
        }
        steps
    }
}
