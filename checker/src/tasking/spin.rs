//! Polling loops. A process waits at the end of a turn for as long as the next would change nothing.
//!
//! That loses no state: a turn that fails has no effect, so the one that succeeds could have been
//! the first, which is never held back.

use std::hash::BuildHasher;

use deadlock_model::{MemoryOp, Op, Origin, TaskOp};
use rustc_hash::FxBuildHasher;

use crate::local::{Action, Input};
use crate::state::State;
use crate::transition::{Deed, Move, Step, World};

/// The most operations in one turn that still counts as polling.
const TURN_STEPS: usize = 48;

impl World<'_> {
    pub(super) fn spins(&mut self, state: &State, slot: u32) -> bool {
        let key = FxBuildHasher.hash_one((&state.core, &state.facts, slot));
        if let Some(known) = self.spinning.get(&key) {
            return *known;
        }
        let spins = self.turn_changes_nothing(state, slot);
        self.spinning.insert(key, spins);
        spins
    }

    fn turn_changes_nothing(&mut self, start: &State, slot: u32) -> bool {
        let mut open = self.steps(start, Move::Run(slot));
        let mut has_come_back = false;
        for _ in 0..TURN_STEPS {
            let Some(Step { state, .. }) = open.pop() else {
                return has_come_back;
            };
            if state.core == start.core {
                has_come_back = true;
                continue;
            }
            let only_looks = matches!(
                self.action(&state, slot),
                Action::Op(
                    Op::Memory(_)
                        | Op::IsAlive
                        | Op::Task(
                            TaskOp::Lock
                                | TaskOp::Unlock
                                | TaskOp::Count
                                | TaskOp::Queued
                                | TaskOp::IsCallable
                                | TaskOp::Sleep
                        )
                )
            );
            if !only_looks || self.shows_change(start, &state, slot) || !self.can_run(&state, slot)
            {
                return false;
            }
            open.extend(self.steps(&state, Move::Run(slot)));
        }
        false
    }

    /// Whether the process is about to let others see something new, if only for a moment.
    fn shows_change(&self, start: &State, now: &State, slot: u32) -> bool {
        let at = |state: &State| {
            self.machine
                .contents_at(state.core.memory, self.operand(now, slot, 0))
        };
        match self.action(now, slot) {
            Action::Op(Op::Memory(MemoryOp::Store(_))) => {
                at(now) != Some(self.operand(now, slot, 1))
            }
            Action::Op(Op::Task(TaskOp::Unlock)) => at(now) != at(start),
            _ => false,
        }
    }

    /// Lets the next turn read anything from the first variable that it looks at.
    pub(super) fn force_spin(&mut self, state: &State, slot: u32) -> Vec<Step> {
        let (mut open, mut forced) = (self.steps(state, Move::Run(slot)), Vec::new());
        for _ in 0..TURN_STEPS {
            let Some(Step { state, .. }) = open.pop() else {
                break;
            };
            match self.action(&state, slot) {
                Action::Op(
                    Op::Memory(MemoryOp::Load(_)) | Op::IsAlive | Op::Task(TaskOp::IsCallable),
                ) => {
                    let mut supply = self.input_supply(&state, slot);
                    let value = supply.unknown(&mut self.machine.heap, Origin::Plain);
                    forced.extend(self.advance(state, slot, Input::Result(value), Deed::Silent));
                }
                Action::Op(Op::Task(TaskOp::Sleep)) => {
                    open.extend(self.steps(&state, Move::Run(slot)))
                }
                _ => {}
            }
        }
        forced
    }
}
