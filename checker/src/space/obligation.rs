//! What a macro step means for fairness: whom it passes over, and whom it serves.

use deadlock_model::{Interner, MemoryOp, Op, Value};

use crate::reduction::eager::Run;
use crate::semantics::local::Action;
use crate::semantics::state::State;
use crate::semantics::tasking::Progress;
use crate::semantics::transition::{Step, StepLabel, World};

/// A fair run that raises it again and again also grants it again and again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Demand {
    /// The process moves, or its call is accepted.
    Turn(u32),
    /// A message in transit arrives.
    Mail { to: u32, from: u32 },
    /// One of the process's timers fires.
    Timer(u32),
    /// The process reads a write to this address that is new to it.
    News(u32, Value),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Obligation {
    pub raised: Vec<Demand>,
    pub granted: Vec<Demand>,
    /// The owner and the entry of each call that it accepts.
    pub accepted: Vec<(Value, Value)>,
}

pub(crate) type ObligationId = u32;

pub(crate) const NO_OBLIGATION: ObligationId = 0;

pub(crate) struct Obligations(Interner<Obligation>);

impl Obligations {
    pub fn new() -> Self {
        Self(Interner::from_iter([Obligation::default()]))
    }

    pub fn get(&self, id: ObligationId) -> &Obligation {
        &self.0[id as usize]
    }

    /// Only a search with a formula tells obligations apart.
    pub fn of(&mut self, world: &mut World, start: &State, macro_step: &Run) -> ObligationId {
        if world.scenario.watch.is_none() {
            return NO_OBLIGATION;
        }
        let slot = macro_step.choices[0].slot;
        let mut obligation = Obligation {
            granted: vec![Demand::Turn(slot)],
            ..Obligation::default()
        };
        let mut state = start.clone();
        for (index, choice) in macro_step.choices.iter().enumerate() {
            let after = match index + 1 == macro_step.choices.len() {
                true => macro_step.state.clone(),
                false => {
                    (world.steps(&state, choice.action))
                        .swap_remove(choice.index as usize)
                        .state
                }
            };
            let step = Step {
                state: after,
                slot,
                label: choice.label,
            };
            obligation.note_calls(&state, &step);
            obligation.note_mail(world, &state, &step);
            obligation.note_read(world, &state, &step);
            state = step.state;
        }
        self.0.insert_full(obligation).0 as ObligationId
    }
}

impl Obligation {
    fn note_calls(&mut self, before: &State, step: &Step) {
        let waiting = || (before.tasks().calls.iter()).filter(|call| call.call_mode().is_some());
        for call in waiting() {
            let now = step.state.tasks().call(call.caller, call.ticket);
            if now.is_some_and(|now| matches!(now.progress, Progress::Taken { .. })) {
                let queue = (call.owner, call.entry);
                let others = waiting().filter(|open_call| {
                    (open_call.owner, open_call.entry) == queue && *open_call != call
                });
                self.raised
                    .extend(others.map(|open_call| Demand::Turn(open_call.caller)));
                self.granted.push(Demand::Turn(call.caller));
                self.accepted.push(queue);
            }
        }
    }

    fn note_mail(&mut self, world: &mut World, before: &State, step: &Step) {
        let to = step.slot;
        if !matches!(world.action(before, to), Action::Receive(_)) {
            return;
        }
        let process = before.living(to);
        let Some(now) = step.state.process(to) else {
            return;
        };
        let passed = world.senders_with_match(before, to).into_iter();
        self.raised
            .extend(passed.map(|from| Demand::Mail { to, from }));
        let senders = process.mailbox.queues.iter().map(|queue| queue.sender);
        let served =
            senders.filter(|sender| now.mailbox.len_of(*sender) < process.mailbox.len_of(*sender));
        self.granted
            .extend(served.map(|from| Demand::Mail { to, from }));
        let mut timers = process.mailbox.timers.iter();
        if matches!(step.label, StepLabel::Fired(_)) {
            self.granted.push(Demand::Timer(to));
        } else if timers.any(|timer| world.accepts(before, to, process.local, timer.message)) {
            self.raised.push(Demand::Timer(to));
        }
    }

    fn note_read(&mut self, world: &mut World, before: &State, step: &Step) {
        let (
            StepLabel::Read(seen),
            Action::Op(Op::Memory(MemoryOp::Load(_) | MemoryOp::Update(..))),
        ) = (step.label, world.action(before, step.slot))
        else {
            return;
        };
        if world.scenario.is_weak() {
            let unseen = world.visible_values(before, step.slot, seen.address).len() - 1;
            let demand = Demand::News(step.slot, seen.address);
            match usize::from(seen.newer) {
                0 => self.granted.push(demand),
                newer if newer < unseen => self.granted.push(demand),
                _ => self.raised.push(demand),
            }
        }
    }
}
