//! The transition function, which `scan` and `check` share.

mod clients;
mod names;
mod outside;
mod processes;
mod residents;
mod stores;
mod timers;
mod waits;

use deadlock_model::{
    FunctionId, Interner, Op, Policies, Site, Supply, Symbol, Term, Value, WaitLimit,
};
use rustc_hash::FxHashSet;

pub(crate) use waits::Wait;

use crate::semantics::independence::cell::Cell;
use crate::semantics::independence::footprint::Footprint;
use crate::semantics::local::{Action, EPOCH_SHIFT, Input, LocalId, Machine, Successor, Traits};
use crate::semantics::memory::{Derivation, Locations, Races};
use crate::semantics::prepared::PreparedProgram;
use crate::semantics::state::{State, insert_sorted};
use crate::semantics::tasking::Turns;
use crate::{Bound, Interleaving, Scenario};

/// Who a process is, by how it came to be, so that its number does not depend on the schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Birth {
    Boot(u32),
    Client(u32),
    Spawned {
        parent: u32,
        site: Site,
        ordinal: u32,
        is_away: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Move {
    /// The process's next operation.
    Run(u32),
    /// One of its timers fires, or its poll expires.
    Tick(u32),
    /// Code outside the search sends to it or answers it.
    Outside(u32),
    Expire(u32),
    /// Its load takes none of the messages that are there.
    Decline(u32),
    /// It gets whatever it waits for. This is no step of a real run.
    Force(u32),
    Boot,
    Call {
        client: u32,
        operation: usize,
        rescue: bool,
    },
}

/// What a step did, as far as a reader of the schedule cares.
#[derive(Clone, Copy, Debug)]
pub(crate) enum StepLabel {
    Silent,
    Called(FunctionId, Value),

    Sent {
        to: u32,
        message: Value,
    },
    Requested {
        to: u32,
        message: Value,
    },
    Received(Value),
    Fired(Value),
    ReceivedFromOutside(Value),
    SawEnd(u32),
    TimedOut,
    Spawned(u32),
    Ended {
        reason: Value,
        abnormal: bool,
    },
    Signalled {
        to: u32,
        reason: Value,
    },
    Registered {
        name: Value,
        owner: u32,
    },
    Guessed(u32),
    Stored {
        space: Value,
        key: Value,
    },

    Created {
        child: u32,
        name: Value,
    },
    Queued {
        caller: u32,
        owner: Value,
        entry: Value,
    },
    Accepted {
        caller: u32,
        entry: Value,
    },
    Answered {
        caller: u32,
        entry: Value,
    },
    Locked {
        address: Value,
        purpose: Value,
    },
    Wrote {
        address: Value,
        value: Value,
        /// How many writes come after it in modification order.
        newer: u8,
    },
    Read(ReadEvent),
    Unlocked(Value),
    Woke(Value),
    Fenced,
    Aborted(u32),
    /// A trigger has interrupted it.
    Abandoned,
    /// An exception has ended its work.
    Failed(Value),
    Slept,
    /// This many microseconds have passed.
    Waited(i64),
}

impl StepLabel {
    pub fn writes(self) -> bool {
        match self {
            Self::Read(seen) => seen.written.is_some(),
            _ => matches!(self, Self::Wrote { .. }),
        }
    }

    fn feeds_replica_sets(self) -> bool {
        self.writes() || matches!(self, Self::Spawned(_))
    }
}

/// What a load or an update has read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ReadEvent {
    pub address: Value,
    pub value: Value,
    pub written: Option<Value>,
    /// How many writes came after the one that it read, in modification order.
    pub newer: u8,
    /// The derivation of the offer that it read, if it read one.
    pub offer: Option<usize>,
}

impl ReadEvent {
    pub fn changes(&self) -> bool {
        self.written.is_some_and(|new| new != self.value)
    }
}

pub(crate) struct Step {
    pub state: State,
    pub slot: u32,
    pub label: StepLabel,
}

/// What the search has seen that makes otherwise harmless steps depend on their order.
#[derive(Clone, Default)]
pub(crate) struct Hazards {
    pub killed: FxHashSet<u32>,
    /// The processes of which another has asked whether they are alive.
    pub observed: FxHashSet<u32>,
    pub released_names: FxHashSet<Value>,
    /// The locks that some process only tries to take, and the condition variables.
    pub tried: FxHashSet<Value>,
}

pub(crate) struct World<'a> {
    pub machine: Machine<'a>,
    pub scenario: &'a Scenario,
    pub hazards: Hazards,
    /// What start-up calls have returned.
    pub results: Interner<Value>,
    /// What the start-up calls have raised.
    pub exceptions: Interner<Value>,
    pub turns: Turns,
    pub locations: Locations,
    pub races: Races,
    /// While the run of a replica set is taken again, how one copy comes to make each offer or to fail.
    pub derivations: Option<Vec<Derivation>>,
    pub steps_made: u64,
    /// Loads may decline.
    pub is_declining: bool,
    pub keeps_only_latest: bool,
    /// The steps are made only to see whether a wait can end, so no switch is counted.
    pub is_probing: bool,
    /// A run ends where it forks, so that the search can choose the branch to go on with.
    pub is_directed: bool,
    /// What the steps depend on, while that is being recorded.
    pub footprint: Option<Footprint>,
    births: Interner<Birth>,
}

impl<'a> World<'a> {
    pub fn new(prepared: &'a PreparedProgram<'a>, scenario: &'a Scenario) -> Self {
        Self {
            machine: Machine::new(prepared, scenario),
            scenario,
            hazards: Hazards::default(),
            results: Interner::default(),
            exceptions: Interner::default(),
            turns: Turns::default(),
            locations: Locations::default(),
            races: Races::default(),
            derivations: None,
            steps_made: 0,
            is_declining: false,
            keeps_only_latest: false,
            is_probing: false,
            is_directed: false,
            footprint: None,
            births: Interner::default(),
        }
    }

    pub fn policies(&self) -> &'a Policies {
        &self.machine.program.policies
    }

    pub fn hazard_count(&self) -> usize {
        let Hazards {
            killed,
            observed,
            released_names,
            tried,
        } = &self.hazards;
        let contended = self.machine.memory.hazard_count();
        killed.len()
            + observed.len()
            + released_names.len()
            + tried.len()
            + contended
            + self.memory_hazard_count()
    }

    /// Those that matter without any reduction too.
    pub fn memory_hazard_count(&self) -> usize {
        self.races.rivalled.len() + self.locations.widely_used.len()
    }

    /// A plain access that is taken for private passes no view, so a run may be no real one.
    pub fn may_be_unreal(&self) -> bool {
        self.scenario.is_weak()
            && self.scenario.interleaving == Interleaving::Reduced
            && !self.scenario.has_replica_set()
            && self.machine.memory.is_behind()
    }

    /// Makes later steps take into account all that has been found to be contended.
    pub fn heed_hazards(&mut self) {
        if self.machine.memory.is_behind() && self.scenario.interleaving == Interleaving::Reduced {
            self.machine.heed_contention();
            if self.scenario.is_weak() {
                self.results.clear();
            }
            self.turns = Turns::default();
        }
    }

    /// Looks at a state in ways that make steps of no real run, and forgets the hazards of those.
    pub fn hypothetically<T>(&mut self, look: impl FnOnce(&mut Self) -> T) -> T {
        let hazards = self.hazards.clone();
        let result = look(self);
        self.hazards = hazards;
        result
    }

    /// Makes steps that are no part of a run.
    pub fn supposing<T>(&mut self, steps: impl FnOnce(&mut Self) -> T) -> T {
        let was_probing = std::mem::replace(&mut self.is_probing, true);
        let result = steps(self);
        self.is_probing = was_probing;
        result
    }

    pub fn birth(&self, slot: u32) -> Birth {
        self.births[slot as usize]
    }

    pub fn origin(&self, slot: u32) -> Option<Site> {
        match self.birth(slot) {
            Birth::Spawned { site, .. } => Some(site),
            _ => None,
        }
    }

    pub fn is_away(&self, slot: u32) -> bool {
        self.machine.heap.away.contains(&slot)
    }

    fn slot(&mut self, birth: Birth) -> u32 {
        let (slot, is_new) = self.births.insert_full(birth);
        if is_new {
            self.machine.origins.push(self.origin(slot as u32));
            if let Birth::Spawned { is_away: true, .. } = birth {
                self.machine.heap.away.push(slot as u32);
            }
        }
        slot as u32
    }

    pub fn action(&self, state: &State, slot: u32) -> Action {
        self.machine.local(state.living(slot).local).action
    }

    pub fn operand(&self, state: &State, slot: u32, index: usize) -> Value {
        self.machine.local(state.living(slot).local).operands[index]
    }

    pub fn traits(&self, state: &State, slot: u32) -> &Traits {
        self.machine.traits(state.living(slot).local)
    }

    pub fn steps(&mut self, state: &State, action: Move) -> Vec<Step> {
        let mut steps = match action {
            Move::Run(slot) => self.run(state, slot),
            Move::Tick(slot) if self.scenario.is_timed => self.ring(state, slot),
            Move::Expire(slot) if self.scenario.is_timed => self.reach_deadline(state, slot),
            Move::Tick(slot) if self.task_op(state, slot).is_some() => self.poll(state, slot),
            Move::Expire(slot) if self.task_op(state, slot).is_some() => {
                self.lose_wait_limit(state, slot, |timer| {
                    matches!(timer, WaitLimit::Deadline | WaitLimit::Long(_))
                })
            }
            Move::Tick(slot) => self.tick(state, slot, |_| true),
            Move::Outside(slot) => self.hear_from_outside(state, slot),
            Move::Expire(slot) => self.expire_in_turn(state, slot),
            Move::Decline(slot) => Vec::from_iter(self.decline(state, slot)),
            Move::Force(slot) => self.force(state, slot),
            Move::Boot => self.boot(state),
            Move::Call {
                client,
                operation,
                rescue,
            } => self.begin_call(state, client, operation, rescue),
        };
        self.steps_made += steps.len().max(1) as u64;
        let cost = 2 + state.core.processes.len() / 2 + state.facts.len() / 8;
        // A move with very many steps copies as many timers or messages for each.
        let cost = cost + steps.len() / 16;
        self.machine.work += (cost * steps.len().max(1)) as u64;
        steps.retain_mut(|step| {
            let is_allowed = self.switch_context(step)
                && (!self.scenario.has_views() || self.synchronize(state, step));
            if is_allowed && self.scenario.has_replica_set() && step.label.feeds_replica_sets() {
                self.saturate(&mut step.state);
            }
            self.tidy_clock(step);
            if self.observe(state, step) {
                self.record(|footprint| footprint.read([Cell::Readings, Cell::Memory]));
            }
            self.tidy(&mut step.state);
            is_allowed
        });
        steps
    }

    /// Counts a context switch if the step is one. Gives whether the bound allows it.
    fn switch_context(&mut self, step: &mut Step) -> bool {
        let bound = self.scenario.limits.context_switches;
        let Some(bound) = bound.filter(|_| !self.is_probing) else {
            return true;
        };
        let core = &mut step.state.core;
        if core
            .current
            .replace(step.slot)
            .is_some_and(|last| last != step.slot)
        {
            if core.switches >= bound {
                self.machine.hit(Bound::ContextSwitches);
                return false;
            }
            core.switches += 1;
        }
        true
    }

    fn run(&mut self, state: &State, slot: u32) -> Vec<Step> {
        let op = match self.action(state, slot) {
            Action::Idle | Action::ReplicaSet | Action::Lost => return Vec::new(),
            Action::Start => {
                return self.advance(state.clone(), slot, Input::Begin, StepLabel::Silent);
            }
            Action::Finish { raised } => return vec![self.finish(state.clone(), slot, raised)],
            Action::Receive(_) => return self.receive(state, slot),
            Action::Op(Op::Task(op)) => return self.run_task(state, slot, op),
            Action::Op(Op::Memory(op)) => return self.use_memory(state, slot, op),
            Action::Op(op) => op,
        };
        let operands = self
            .machine
            .local(state.living(slot).local)
            .operands
            .clone();
        match op {
            Op::Request if !state.living(slot).sent => self.request(state.clone(), slot, &operands),
            Op::Request | Op::Await | Op::Join => self.collect(state, slot),
            Op::Locate => self.locate(state, slot, operands[0], false),
            Op::LocateRemote => self.locate(state, slot, operands[0], true),
            Op::Register | Op::Unregister => self.rename(state.clone(), slot, &operands),
            _ if op.uses_store() => self.use_store(state, slot, op, &operands),
            _ => self.act_on_process(state.clone(), slot, op, &operands),
        }
    }

    /// Serial numbers that nothing in the state has, and the same ones whenever that is possible.
    pub fn supply(&self, state: &State, slot: u32) -> Supply {
        let epochs: Vec<u32> = (state.leaves.iter())
            .filter_map(|leaf| match *self.machine.heap.term(*leaf) {
                Term::Reference { owner, serial }
                | Term::Unknown(Symbol::Fresh { owner, serial, .. }) => {
                    (owner == slot).then_some(serial >> EPOCH_SHIFT)
                }
                _ => None,
            })
            .collect();
        let free = (0..)
            .find(|epoch| !epochs.contains(epoch))
            .unwrap_or_default();
        Supply {
            owner: slot,
            next: free << EPOCH_SHIFT,
        }
    }

    /// For values that go into a step, apart from those that the step itself makes.
    pub fn input_supply(&self, state: &State, slot: u32) -> Supply {
        let supply = self.supply(state, slot);
        Supply {
            next: supply.next + (1 << (EPOCH_SHIFT - 1)),
            ..supply
        }
    }

    pub fn give(&mut self, state: State, slot: u32, result: Value, label: StepLabel) -> Vec<Step> {
        self.advance(state, slot, Input::Result(result), label)
    }

    /// Runs the process up to its next visible operation, if it is still alive.
    pub fn advance(
        &mut self,
        mut state: State,
        slot: u32,
        input: Input,
        label: StepLabel,
    ) -> Vec<Step> {
        let Some(process) = state.process(slot) else {
            return vec![Step { state, slot, label }];
        };
        let supply = self.supply(&state, slot);
        let stepped = self.machine.step(process.local, input, supply, &state);
        let is_private = |next: &Successor| next.memory.is_none();
        if stepped.successors.is_empty() || !stepped.successors.iter().all(is_private) {
            self.record(|footprint| footprint.read([Cell::Memory]));
        }
        if matches!(input, Input::Message(_) | Input::Timeout) {
            state.effort.fed |= 1 << slot.min(63);
        }
        let copies = std::iter::repeat_n(state, stepped.successors.len());
        let steps = copies
            .zip(&stepped.successors)
            .map(|(mut state, successor)| {
                let process = state.living_mut(slot);
                (process.local, process.sent) = (successor.local, false);
                state.core.memory = successor.memory.unwrap_or(state.core.memory);
                state.facts.update(&successor.facts);
                state.effort.approximate |= successor.approximate;
                state.effort.assumed = state.effort.assumed | successor.assumed;
                Step { state, slot, label }
            });
        steps.collect()
    }

    pub fn starting(
        &mut self,
        function: Value,
        args: &[Value],
        dictionary: Option<Value>,
    ) -> LocalId {
        let dictionary = dictionary.unwrap_or_else(|| self.machine.empty_dictionary());
        self.machine
            .outside_code(Action::Start, &[&[function], args].concat(), dictionary)
    }

    /// The processes, references and symbols in messages and in what is shared.
    pub fn leaves_in_transit<'s>(&'s self, state: &'s State) -> impl Iterator<Item = Value> {
        let core = &state.core;
        let mail = core
            .processes
            .iter()
            .flat_map(|process| process.mailbox.values());
        let values = (core.pool.messages().map(|message| message.value))
            .chain(mail)
            .chain(core.shared.values());
        values
            .flat_map(|value| self.machine.heap.leaves(value))
            .copied()
    }

    /// Works out what the state holds, and drops the facts about anything else.
    pub fn gather_leaves(&mut self, state: &mut State) {
        let mut leaves: Vec<Value> = Vec::with_capacity(2 * state.leaves.len());
        leaves.extend(self.machine.heap.leaves(state.core.memory));
        self.leaves_in_transit(state)
            .for_each(|value| leaves.push(value));
        for process in &state.core.processes {
            leaves.extend(&self.machine.traits(process.local).leaves);
        }
        // It consists of sorted runs, which this sort merges.
        leaves.sort();
        leaves.dedup();
        if !state.facts.is_empty() {
            let mut known = Vec::with_capacity(leaves.len() + state.core.processes.len());
            known.extend_from_slice(&leaves);
            (state.slots()).for_each(|slot| insert_sorted(&mut known, self.machine.pid(slot)));
            state.facts = state.facts.restricted(&self.machine.heap, &known);
            let bound = state.facts.bound_leaves(&self.machine.heap);
            bound.for_each(|leaf| insert_sorted(&mut leaves, leaf));
        }
        if *state.leaves != leaves {
            state.leaves = leaves.into();
        }
    }

    /// Drops what nothing can see any more, so that states which behave alike are equal.
    pub fn tidy(&mut self, state: &mut State) {
        loop {
            self.gather_leaves(state);
            let idle = (state.slots()).filter(|slot| self.action(state, *slot) == Action::Idle);
            let gone = state.core.shared.fates.iter().map(|fate| fate.0);
            let mut unseen: Vec<u32> = idle.chain(gone).collect();
            unseen.retain(|slot| !state.holds(self.machine.pid(*slot)));
            if unseen.is_empty() {
                break;
            }
            for slot in unseen {
                state.remove(slot);
                let shared = state.shared_mut();
                shared.forget(slot);
                shared.fates.retain(|fate| fate.0 != slot);
            }
        }
        if self.scenario.has_views() {
            self.forget_dead_messages(state);
        }
    }
}
