//! Polling loops. A process waits between two turns for as long as the next would change nothing.
//!
//! That loses no state: a turn that fails has no effect, so the one that succeeds could have been
//! the first. With weak memory the process goes on if any turn could succeed, and hangs only once it
//! has read the latest messages in vain.

use std::hash::BuildHasher;

use deadlock_model::{MemoryOp, Op, Origin, TaskOp, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::bounds::MAX_POLL_STEPS;
use crate::semantics::local::{Action, Input, LocalId};
use crate::semantics::state::State;
use crate::semantics::transition::{Move, Step, StepLabel, World};

/// What is known about the turns of loops.
#[derive(Default)]
pub(crate) struct Turns {
    /// By the hash of a state and a process, whether another turn would change nothing.
    verdicts: FxHashMap<u64, bool>,
    /// For the head of a loop and a process, the operation with which a turn starts.
    firsts: FxHashMap<(LocalId, u32), Option<LocalId>>,
    /// Whether that leads straight back to the head when it reads this value.
    futile: FxHashMap<(LocalId, u32, Value), bool>,
}

impl World<'_> {
    pub(super) fn spins(&mut self, state: &State, slot: u32) -> bool {
        if let Some(poll) = self.poll_at(state, slot)
            && !self.may_race(state, poll)
        {
            let (head, address) = (
                state.living(slot).local,
                self.machine.local(poll).operands[0],
            );
            let values = self.visible_values(state, slot, address);
            let mut is_futile = |value: &Value| self.is_futile(state, slot, head, poll, *value);
            if !values.is_empty() && values.iter().all(&mut is_futile) {
                // The load is not made, but the process is one of the variable's readers all the same.
                self.note_poll(address, self.machine.local(poll).action);
                if self.scenario.is_weak() {
                    self.location_for(slot, address);
                }
                (values.iter())
                    .for_each(|value| self.machine.memory.note_load(&self.machine.heap, *value));
                return true;
            }
        }
        // What the verdict depends on shows only as the turn is made.
        if let Some(concerns) = self
            .footprint
            .as_ref()
            .map(|footprint| footprint.concerns.len())
        {
            let spins = self.supposing(|world| world.turn_changes_nothing(state, slot));
            // A turn that is made at once is a real one, whatever others could have made of it.
            if !spins && self.is_declining && self.starts_without_polling(state, slot) {
                self.record(|footprint| footprint.concerns.truncate(concerns));
            }
            return spins;
        }
        let key = FxBuildHasher.hash_one((&state.core, &state.facts, slot));
        if let Some(known) = self.turns.verdicts.get(&key) {
            return *known;
        }
        let spins = self.supposing(|world| world.turn_changes_nothing(state, slot));
        self.turns.verdicts.insert(key, spins);
        spins
    }

    /// The operation with which the process, at the head of a loop, starts every turn.
    pub(crate) fn first_of_turn(&mut self, state: &State, slot: u32) -> Option<LocalId> {
        let head = state.living(slot).local;
        if let Some(known) = self.turns.firsts.get(&(head, slot)) {
            return *known;
        }
        let first = self.only_successor(state, slot, head, Value::OK);
        self.turns.firsts.insert((head, slot), first);
        first
    }

    /// The same, if it is a load or an update.
    pub(crate) fn poll_at(&mut self, state: &State, slot: u32) -> Option<LocalId> {
        self.first_of_turn(state, slot).filter(|poll| {
            matches!(
                self.machine.local(*poll).action,
                Action::Op(Op::Memory(MemoryOp::Load(_) | MemoryOp::Update(..)))
            )
        })
    }

    /// Whether the process, at the head of a loop, starts every turn with a store or an inner loop.
    pub(super) fn starts_without_polling(&mut self, state: &State, slot: u32) -> bool {
        self.first_of_turn(state, slot).is_some_and(|first| {
            matches!(
                self.machine.local(first).action,
                Action::Op(Op::Memory(MemoryOp::Store(_)) | Op::Task(TaskOp::Spin))
            )
        })
    }

    /// A master frees its variables once its tasks have ended, which is no way to end their loops.
    pub(crate) fn polls_freed_memory(&mut self, state: &State, slot: u32) -> bool {
        self.task_op(state, slot) == Some(TaskOp::Spin)
            && self.poll_at(state, slot).is_some_and(|poll| {
                let address = self.machine.local(poll).operands[0];
                self.machine.is_freed(state.core.memory, address)
            })
    }

    pub(crate) fn is_futile(
        &mut self,
        state: &State,
        slot: u32,
        head: LocalId,
        poll: LocalId,
        value: Value,
    ) -> bool {
        if let Some(known) = self.turns.futile.get(&(head, slot, value)) {
            return *known;
        }
        let written = self.machine.written(poll, value);
        let is_futile = written.is_some_and(|written| written.is_none_or(|new| new == value))
            && self.only_successor(state, slot, poll, value) == Some(head);
        self.turns.futile.insert((head, slot, value), is_futile);
        is_futile
    }

    /// Where an operation with this result leads, if that depends on nothing else.
    fn only_successor(
        &mut self,
        state: &State,
        slot: u32,
        local: LocalId,
        result: Value,
    ) -> Option<LocalId> {
        let (heap, supply) = (&self.machine.heap, self.supply(state, slot));
        let mut leaves = self.machine.traits(local).leaves.iter();
        if heap.has_unknown(result) || leaves.any(|leaf| heap.is_unknown(*leaf)) {
            return None;
        }
        let stepped = (self.machine).step(local, Input::Result(result), supply, state);
        match &stepped.successors[..] {
            [only] if only.memory.is_none() && !only.approximate => Some(only.local),
            _ => None,
        }
    }

    fn turn_changes_nothing(&mut self, start: &State, slot: u32) -> bool {
        let mut open = self.steps(start, Move::Run(slot));
        let mut has_come_back = false;
        for _ in 0..MAX_POLL_STEPS {
            let Some(Step { state, label, .. }) = open.pop() else {
                return has_come_back;
            };
            if matches!(label, StepLabel::Read(seen) if seen.changes())
                || state.core.readings != start.core.readings
            {
                return false;
            }
            if state.core.is_like(&start.core) {
                has_come_back = true;
                continue;
            }
            self.note(&state, slot);
            if !self.only_looks(start, &state, slot) || !self.can_run(&state, slot) {
                return false;
            }
            open.extend(self.steps(&state, Move::Run(slot)));
        }
        false
    }

    /// Whether the process's next step can be a part of a turn that changes nothing.
    pub(crate) fn only_looks(&mut self, start: &State, now: &State, slot: u32) -> bool {
        use TaskOp::{
            Choose, Count, Fence, Holds, IsCallable, Lock, Queued, Sleep, TryLock, Unlock,
        };
        let can_look = match self.action(now, slot) {
            Action::Op(Op::Task(op)) => matches!(
                op,
                Lock | TryLock
                    | Holds
                    | Unlock
                    | Count
                    | Queued
                    | IsCallable
                    | Sleep
                    | Fence(_)
                    | Choose
            ),
            action => matches!(action, Action::Op(Op::Memory(_) | Op::IsAlive)),
        };
        can_look && !self.shows_change(start, now, slot)
    }

    /// Whether the process is about to let others see something new, if only for a moment.
    fn shows_change(&mut self, start: &State, now: &State, slot: u32) -> bool {
        match self.action(now, slot) {
            // Even a store of the same value is a change, since reading it no longer synchronizes.
            Action::Op(Op::Memory(op @ MemoryOp::Store(_)))
                if !self.is_checked_for_races(now, slot, op)
                    && !self.scenario.memory().order_of(op, true).releases() =>
            {
                true
            }
            Action::Op(Op::Memory(MemoryOp::Store(_))) => {
                let values = self.visible_values(now, slot, self.operand(now, slot, 0));
                values.is_empty() || values.iter().any(|old| *old != self.operand(now, slot, 1))
            }
            // For a claim it matters that others can find the lock taken each time they try.
            Action::Op(Op::Task(TaskOp::Unlock)) if self.scenario.watch.is_some() => true,
            Action::Op(Op::Task(TaskOp::Unlock)) => {
                let lock = self.operand(now, slot, 0);
                let at = |state: &State| self.machine.contents_at(state.core.memory, lock);
                at(now) != at(start) || start.tasks().holder(lock) == Some(slot)
            }
            _ => false,
        }
    }

    /// Lets the next turn read anything from the first variable that it looks at.
    pub(super) fn force_spin(&mut self, state: &State, slot: u32) -> Vec<Step> {
        let (mut open, mut forced) = (self.steps(state, Move::Run(slot)), Vec::new());
        for _ in 0..MAX_POLL_STEPS {
            let Some(Step { state, .. }) = open.pop() else {
                break;
            };
            match self.action(&state, slot) {
                Action::Op(
                    Op::Memory(MemoryOp::Load(_) | MemoryOp::Update(..))
                    | Op::IsAlive
                    | Op::Task(TaskOp::IsCallable | TaskOp::TryLock),
                ) => {
                    let mut supply = self.input_supply(&state, slot);
                    let value = supply.unknown(&mut self.machine.heap, Origin::Plain);
                    forced.extend(self.advance(
                        state,
                        slot,
                        Input::Result(value),
                        StepLabel::Silent,
                    ));
                }
                Action::Op(Op::Task(TaskOp::Sleep | TaskOp::Fence(_))) => {
                    open.extend(self.steps(&state, Move::Run(slot)))
                }
                _ => {}
            }
        }
        forced
    }
}
