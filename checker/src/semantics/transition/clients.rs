//! Start-up calls and the calls of clients.

use deadlock_model::{Origin, Term, Value};

use super::{Birth, Step, StepLabel, World};
use crate::Call;
use crate::semantics::local::Action;
use crate::semantics::state::State;

impl World<'_> {
    /// Whether the latest start-up call is over.
    pub fn boot_is_done(&mut self, state: &State) -> bool {
        let Some(latest) = state.core.booted.checked_sub(1) else {
            return true;
        };
        let slot = self.slot(Birth::Boot(latest));
        state.process(slot).is_none() || self.action(state, slot) == Action::Idle
    }

    pub fn is_booting(&mut self, state: &State) -> bool {
        (state.core.booted as usize) < self.scenario.boot_steps() || !self.boot_is_done(state)
    }

    /// Those that can make a call: each idle client that some process knows, and one newcomer.
    pub fn free_clients(&mut self, state: &State, most: u32) -> Vec<u32> {
        let slots: Vec<u32> = (0..most)
            .map(|index| self.slot(Birth::Client(index)))
            .collect();
        let newcomer = slots
            .iter()
            .copied()
            .find(|slot| state.process(*slot).is_none() && !state.holds(self.machine.pid(*slot)));
        let is_idle = |slot: &u32| {
            state.process(*slot).is_some() && self.action(state, *slot) == Action::Idle
        };
        newcomer
            .into_iter()
            .chain(slots.into_iter().filter(is_idle))
            .collect()
    }

    /// Notes that a client has asked something of another process.
    pub fn speak(&self, state: &mut State, slot: u32) {
        if matches!(self.birth(slot), Birth::Client(_)) {
            state.living_mut(slot).spoke = true;
        }
    }

    pub(super) fn boot(&mut self, state: &State) -> Vec<Step> {
        if let Some(modular) = self.scenario.modular() {
            return self.settle_residents(state, &modular.residents);
        }
        let mut state = state.clone();
        let index = state.core.booted;
        state.core.booted += 1;
        let slot = self.slot(Birth::Boot(index));
        self.launch(state, slot, &self.scenario.boot[index as usize])
    }

    pub(super) fn begin_call(
        &mut self,
        state: &State,
        client: u32,
        operation: usize,
        rescue: bool,
    ) -> Vec<Step> {
        let calls = match &self.scenario.rescues {
            Some(rescues) if rescue => rescues,
            _ => &self.scenario.operations,
        };
        let mut state = state.clone();
        state.effort.calls += 1;
        state.core.misused |= !calls[operation].is_public;
        self.launch(state, client, &calls[operation])
    }

    fn launch(&mut self, state: State, slot: u32, call: &Call) -> Vec<Step> {
        let mut supply = self.input_supply(&state, slot);
        // The program's own callers may pass a process that this search happens to start later.
        let is_stand_in = !call.is_public && matches!(self.birth(slot), Birth::Boot(_));
        let handles = if is_stand_in {
            u32::MAX
        } else {
            state.core.shared.published.len() as u32
        };
        let origin = Origin::Client { handles };
        let unknowns: Vec<Value> = (0..call.unknowns)
            .map(|_| supply.unknown(&mut self.machine.heap, origin))
            .collect();
        let function = self
            .machine
            .heap
            .make(Term::Closure(call.function, [].into()));
        let dictionary = state
            .process(slot)
            .map(|process| self.machine.local(process.local).dictionary);
        let choices = self
            .machine
            .branch(supply, &state.facts, |e| e.eval_all(&call.args, &unknowns));
        let begin = |(facts, args): (_, deadlock_model::Values)| {
            let mut state = State {
                facts,
                ..state.clone()
            };
            let local = self.starting(function, &args, dictionary);
            match dictionary {
                Some(_) => state.living_mut(slot).local = local,
                None => state.add(slot, local),
            }
            let label = StepLabel::Called(call.function, self.machine.heap.tuple(&args));
            Step { state, slot, label }
        };
        choices.into_iter().map(begin).collect()
    }

    /// The process's own function has returned or raised.
    pub(super) fn finish(&mut self, mut state: State, slot: u32, raised: bool) -> Step {
        let value = self.operand(&state, slot, 0);
        let heap = &self.machine.heap;
        let handed_over = heap
            .leaves(value)
            .iter()
            .filter_map(|leaf| heap.as_process(*leaf));
        let handed_over: Vec<u32> = handed_over
            .filter(|other| *other != slot && !raised)
            .collect();
        let stays = match self.birth(slot) {
            Birth::Spawned { .. } => false,
            Birth::Client(_) => true,
            Birth::Boot(_) => {
                let is_open = !self.scenario.operations.is_empty() || self.scenario.boot.len() > 1;
                state.core.degraded |= raised && is_open;
                match raised {
                    true => self.exceptions.insert(value),
                    false => self.results.insert(value),
                };
                is_open || !handed_over.is_empty()
            }
        };
        if !stays {
            // A root that raises has no library code around it to turn that into an exit.
            let reason = match self.birth(slot) {
                Birth::Boot(_) if !raised => self.machine.heap.atom("normal"),
                _ => value,
            };
            self.end(&mut state, slot, reason, raised);
            return Step {
                state,
                slot,
                label: StepLabel::Ended {
                    reason,
                    abnormal: raised,
                },
            };
        }
        for other in handed_over {
            if self.origin(other).is_some() && !state.core.shared.published.contains(&other) {
                state.shared_mut().published.push(other);
            }
        }
        let dictionary = self.machine.local(state.living(slot).local).dictionary;
        let process = state.living_mut(slot);
        (process.local, process.spoke) = (
            self.machine.outside_code(Action::Idle, &[], dictionary),
            false,
        );
        Step {
            state,
            slot,
            label: StepLabel::Silent,
        }
    }
}
