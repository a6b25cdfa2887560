//! Names, and the processes that unknown targets may be.

use deadlock_model::{Op, Origin, Term, Value};
use rustc_hash::FxHashMap;

use super::{Birth, Step, StepLabel, World};
use crate::Assumption;
use crate::semantics::local::Action;
use crate::semantics::state::{State, insert_sorted};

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
            return self.give(state, slot, existed.into(), StepLabel::Silent);
        };
        self.hazards.observed.insert(owner);
        let heap = &self.machine.heap;
        let kind = |name: Value| match heap.term(name) {
            Term::Atom(_) => Some(Value::NIL),
            Term::Tuple(parts) => parts.first().copied(),
            _ => None,
        };
        let is_alike = |pair: &(Value, u32)| {
            pair.1 == owner && kind(name).is_some() && kind(pair.0) == kind(name)
        };
        let is_second = operands.len() > 2 && state.core.shared.names.iter().any(is_alike);
        if is_taken || is_second || state.process(owner).is_none() {
            return self.give(state, slot, Value::FALSE, StepLabel::Silent);
        }
        insert_sorted(&mut state.shared_mut().names, (name, owner));
        let timers = state
            .shared_mut()
            .unaddressed
            .extract_if(.., |pair| pair.0 == name);
        for (_, timer) in Vec::from_iter(timers) {
            state.mailbox_mut(owner).set_timer(timer);
        }
        self.give(
            state,
            slot,
            Value::TRUE,
            StepLabel::Registered { name, owner },
        )
    }

    pub(super) fn locate(
        &mut self,
        state: &State,
        slot: u32,
        target: Value,
        is_remote: bool,
    ) -> Vec<Step> {
        let target = state.facts.resolve(&mut self.machine.heap, target);
        let known = self
            .machine
            .heap
            .as_process(target)
            .or(self.owner_of(state, target));
        if let Some(owner) = known {
            let pid = self.machine.pid(owner);
            return self.give(state.clone(), slot, pid, StepLabel::Silent);
        }
        if self.machine.heap.is_unknown(target) {
            let mut steps = self.locate_by_hash(state, slot, target, is_remote);
            steps.extend(self.guess(state, slot, target, is_remote));
            return steps;
        }
        let mut steps = self.locate_alike(state, slot, target);
        let missing = if self.machine.is_outside_name(target) {
            self.machine.outside_process(target)
        } else {
            self.machine.heap.atom("undefined")
        };
        steps.extend(self.give(state.clone(), slot, missing, StepLabel::Silent));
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
                    StepLabel::Silent,
                ));
            }
        }
        steps
    }

    /// Takes a name that is spelled from a hash for that of the caller, and of one other process,
    /// if they begin alike. On another node it is that of the caller's counterpart.
    fn locate_by_hash(
        &mut self,
        state: &State,
        slot: u32,
        target: Value,
        is_remote: bool,
    ) -> Vec<Step> {
        let (heap, foreign) = (&self.machine.heap, &self.machine.program.foreign);
        let (Some(site), Some(start)) = (self.traits(state, slot).blame, heap.spelling(target))
        else {
            return Vec::new();
        };
        if start.is_empty() || !heap.is_hashed(target, foreign) {
            return Vec::new();
        }
        let is_alike = |pair: &&(Value, u32)| {
            heap.spelling(pair.0)
                .is_some_and(|text| text.starts_with(&start))
        };
        let owners = state
            .core
            .shared
            .names
            .iter()
            .filter(is_alike)
            .map(|name| name.1);
        let (own, others): (Vec<_>, Vec<_>) = owners.partition(|owner| *owner == slot);
        // A search that skips start-up knows no computed name, and asks value flow.
        let targets = self
            .scenario
            .slice
            .as_ref()
            .filter(|slice| slice.modular.is_some())
            .and_then(|slice| slice.targets.get(&site));
        let is_suspected = targets
            .zip(self.origin(slot))
            .is_some_and(|(all, site)| all.contains(&(Some(site), site)));
        if is_remote {
            let is_twin = |number: &u32| {
                self.origin(*number) == self.origin(slot)
                    && self.is_away(*number) != self.is_away(slot)
            };
            let Some(twin) = state.slots().find(is_twin).filter(|_| is_suspected) else {
                return Vec::new();
            };
            let pid = self.machine.pid(twin);
            return self.give(state.clone(), slot, pid, StepLabel::Guessed(twin));
        }
        let own = (!own.is_empty() || is_suspected).then_some(slot);
        let mut steps = Vec::new();
        for owner in own.into_iter().chain(others.first().copied()) {
            let mut state = state.clone();
            if owner == slot {
                (self.machine.assumptions)
                    .add(Assumption::SameName(site), &mut state.effort.assumed);
            }
            let pid = self.machine.pid(owner);
            steps.extend(self.give(state, slot, pid, StepLabel::Silent));
        }
        steps
    }

    /// Takes an unknown for each process that value flow allows here, but for the caller only if
    /// it is the owner of something that the caller holds.
    fn guess(&mut self, state: &State, slot: u32, target: Value, is_remote: bool) -> Vec<Step> {
        let pids: FxHashMap<u32, Value> = state
            .slots()
            .map(|slot| (slot, self.machine.pid(slot)))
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
        let is_outside_name = self.machine.is_outside_process(target);
        let is_across = |other: u32| self.is_away(other) != self.is_away(slot);
        let is_possible = |other: &u32| match origin {
            Origin::Stranger => false,
            // A stored pid was not taken for the parent in the parent itself, so it is not in its child.
            Origin::Stored if matches!(self.birth(slot), Birth::Spawned { parent, .. } if parent == *other) => {
                false
            }
            _ if is_remote => is_across(*other),
            Origin::Outside if is_across(*other) => self
                .scenario
                .modular()
                .is_some_and(|modular| modular.hears_from_peer),
            _ if is_across(*other) => false,
            Origin::Client { .. } => is_client || is_given(*other),
            Origin::Owner => *other == slot || self.origin(*other) != self.origin(slot),
            _ => !is_outside_name && self.origin(*other) != self.origin(slot),
        };
        // A process that is spelled differently cannot have this name.
        let spelling = self.machine.heap.spelling(target);
        let may_have_name = |other: &u32| {
            let mut names = shared
                .names
                .iter()
                .filter(|name| name.1 == *other)
                .peekable();
            let fits = |entry: &(Value, u32)| {
                let pair = spelling.as_ref().zip(self.machine.heap.spelling(entry.0));
                pair.is_none_or(|(a, b)| a.starts_with(&b) || b.starts_with(a))
            };
            names.peek().is_none() || names.any(fits)
        };
        // A process that is still starting is known only where it has put itself.
        let is_private = |other: u32| {
            let is_starter = |number: u32| {
                self.action(state, number) == Action::Op(Op::Await)
                    && self
                        .wait(state, number)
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
            .filter(|other| !is_private(*other) && !self.is_hidden(*other))
            .filter(is_possible)
            .filter(may_have_name);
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
                let label = if is_client {
                    StepLabel::Silent
                } else {
                    StepLabel::Guessed(other)
                };
                steps.extend(self.give(state, slot, pid, label));
            }
        }
        if steps.is_empty() || !is_client {
            let mut state = state.clone();
            // It is a process of scanned code after all, whose answer no message from outside stands for.
            state.core.misused |=
                sites.is_some() && !is_client && matches!(origin, Origin::Client { .. });
            steps.extend(self.give(state, slot, target, StepLabel::Silent));
        }
        steps
    }
}
