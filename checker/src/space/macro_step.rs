//! A macro step is one move of a process, with those of its next steps that no other process can come
//! before to any effect.

use std::rc::Rc;

use deadlock_model::{MemoryOp, Op, TaskOp, Value};
use smallvec::SmallVec;

use super::cells::changed_cells;
use crate::bounds::{EAGER_LENGTH, EAGER_STEPS};
use crate::reduction::eager::Run;
use crate::semantics::independence::cell::{Cell, Token};
use crate::semantics::independence::touch::{Concern, Touch};
use crate::semantics::local::{Action, LocalId};
use crate::semantics::state::State;
use crate::semantics::transition::{Move, StepLabel, World};
use crate::{Bound, Interleaving};

pub(crate) struct MacroStep {
    pub run: Run,
    /// Where loads may decline, it has done more than a polling loop does.
    pub is_active: bool,
    /// The heads of the polling loops that it has passed.
    heads: SmallVec<[LocalId; 8]>,
    /// The state at the last of them, unless the turn has changed something.
    turn: Option<State>,
    /// It has just left that head, and so has chosen to read.
    is_committed: bool,
}

impl World<'_> {
    /// The moves of one process, apart from giving up at a deadline.
    pub(crate) fn own_moves(&mut self, state: &State, slot: u32) -> Vec<Move> {
        let mut moves = Vec::new();
        if let Some(address) = self.declinable(state, slot) {
            if !self.is_asleep_on(state, slot, address) {
                moves.extend([Move::Run(slot), Move::Decline(slot)]);
            }
            return moves;
        }
        moves.extend(self.can_run(state, slot).then_some(Move::Run(slot)));
        moves.extend(self.can_tick(state, slot).then_some(Move::Tick(slot)));
        if self.is_open_to_outside(state, slot) {
            self.record(|footprint| footprint.mind([Concern::Anything]));
            if self.traits(state, slot).idles && state.effort.calls >= self.scenario.limits.calls {
                self.machine.hit(Bound::Calls);
            } else {
                moves.push(Move::Outside(slot));
            }
        }
        moves
    }

    pub(crate) fn macro_steps(&mut self, state: &State, slot: u32, action: Move) -> Vec<MacroStep> {
        let start = MacroStep {
            run: Run {
                state: state.clone(),
                choices: Vec::new(),
            },
            is_active: false,
            heads: SmallVec::new(),
            turn: None,
            is_committed: false,
        };
        let (mut open, mut macro_steps) = (self.lengthen(&start, slot, action), Vec::new());
        let mut budget = EAGER_STEPS;
        open.reverse();
        while let Some(macro_step) = open.pop() {
            let now = &macro_step.run.state;
            // To decline at the head leaves the process able to do all the same.
            if (macro_step.turn.as_ref()).is_some_and(|head| now.core.is_like(&head.core)) {
                continue;
            }
            if !self.goes_further(state, &macro_step, slot, &mut budget) {
                macro_steps.push(macro_step);
                continue;
            }
            self.note(now, slot);
            let mut longer = self.lengthen(&macro_step, slot, Move::Run(slot));
            if !macro_step.is_committed && self.declinable(now, slot).is_some() {
                longer.extend(self.lengthen(&macro_step, slot, Move::Decline(slot)));
            }
            // With no step, the run rests on an assumption that has failed, or has met a bound.
            if longer.is_empty() && !macro_step.is_committed {
                macro_steps.push(macro_step);
            }
            open.extend(longer.into_iter().rev());
        }
        if self.scenario.interleaving == Interleaving::Reduced && self.scenario.watch.is_none() {
            macro_steps.retain(|macro_step| !self.is_idle_turn(state, slot, &macro_step.run));
        }
        macro_steps
    }

    fn goes_further(
        &mut self,
        start: &State,
        macro_step: &MacroStep,
        slot: u32,
        budget: &mut usize,
    ) -> bool {
        let (run, state) = (&macro_step.run, &macro_step.run.state);
        if macro_step.is_committed {
            return true;
        }
        // Those whom a write wakes choose at once, so that they keep no message alive.
        let last = run.choices[run.choices.len() - 1];
        let wakes = matches!(last.label, StepLabel::Wrote { address, .. } if self.has_sleeper_on(state, address));
        if last.action == Move::Decline(slot) || wakes {
            return false;
        }
        if state.process(slot).is_none() {
            return false;
        }
        let is_atomic = self.traits(state, slot).in_atomic;
        if is_atomic && self.is_mid_atomic(state, slot) {
            // Nobody else may move here, so the macro step cannot be cut short.
            let is_endless = run.choices.len() >= self.scenario.limits.mailbox.max(EAGER_LENGTH);
            if is_endless {
                self.machine.hit(Bound::Computation);
            }
            return !is_endless;
        }
        if is_atomic || *budget == 0 || run.choices.len() >= EAGER_LENGTH {
            return false;
        }
        *budget -= 1;
        if self.declinable(state, slot).is_some() {
            return !macro_step.heads.contains(&state.living(slot).local);
        }
        if self.may_sleep_on(run, slot) {
            return false;
        }
        // A formula could tell the states between the steps, and justice who is enabled in them.
        if self.scenario.watch.is_some() && !self.is_in_protected_action(start, run, slot) {
            return false;
        }
        self.note_eagerness(state, slot);
        self.goes_on(start, run) || self.is_eager(state, slot)
    }

    /// Whether the macro step began by locking an object for one operation, and is still at that.
    fn is_in_protected_action(&self, start: &State, run: &Run, slot: u32) -> bool {
        let StepLabel::Locked { address, purpose } = run.choices[0].label else {
            return false;
        };
        purpose != Value::TRUE
            && start.tasks().holder(address).is_none()
            && run.state.tasks().holder(address) == Some(slot)
    }

    fn lengthen(&mut self, macro_step: &MacroStep, slot: u32, action: Move) -> Vec<MacroStep> {
        let (before, mut heads) = (&macro_step.run.state, macro_step.heads.clone());
        let (mut turn, mut is_committed, mut looks) = (None, false, true);
        if self.is_declining && action == Move::Run(slot) {
            if self.task_op(before, slot) != Some(TaskOp::Spin) {
                looks = self.only_looks(macro_step.turn.as_ref().unwrap_or(before), before, slot);
                // A sleeper would not store again once another process has changed that variable.
                let stores = matches!(
                    self.action(before, slot),
                    Action::Op(Op::Memory(MemoryOp::Store(_)))
                );
                turn = macro_step.turn.clone().filter(|_| looks && !stores);
            } else if self.declinable(before, slot).is_some() {
                heads.push(before.living(slot).local);
                (turn, is_committed) = (Some(before.clone()), true);
            }
        }
        let mut longer = Vec::new();
        for run in self.extend(&macro_step.run, action) {
            if self.footprint.is_some() {
                self.note_changes(before, &run.state, slot);
            }
            let label = run.choices[run.choices.len() - 1].label;
            let changes = matches!(label, StepLabel::Read(seen) if seen.changes());
            longer.push(MacroStep {
                run,
                is_active: macro_step.is_active || !looks || changes,
                heads: heads.clone(),
                turn: turn.clone().filter(|_| !changes),
                is_committed,
            });
        }
        longer
    }

    fn note_changes(&mut self, before: &State, after: &State, slot: u32) {
        // Threads that only compute with memory change nothing else, and their steps are not cached.
        if self.is_declining
            && Rc::ptr_eq(&before.core.shared, &after.core.shared)
            && before.core.processes.len() == after.core.processes.len()
        {
            return;
        }
        let (mut touches, mut tokens) = (Vec::new(), Vec::new());
        for cell in changed_cells(self, before, after) {
            match cell {
                Cell::Calls(caller) if caller != slot => touches.push(Touch::Answer(caller)),
                Cell::Mailbox(to) if to != slot => touches.push(Touch::Mail { to, from: slot }),
                Cell::Stores if after.process(slot).is_none() => touches.push(Touch::Anything),
                Cell::Registry => self.touched_lives(before, after, slot, &mut touches),
                _ => {}
            }
        }
        // What a step makes is numbered after all that the state still holds of its maker's.
        for leaf in after.leaves.iter().filter(|leaf| !before.holds(**leaf)) {
            if let Some(Token::Epoch { owner, epoch }) = Token::of(&self.machine.heap, *leaf) {
                tokens.extend((0..=epoch).map(|epoch| Token::Epoch { owner, epoch }));
            }
        }
        let has_facts = !after.facts.is_empty();
        self.record(|footprint| {
            footprint.touch(touches);
            footprint.count(tokens);
            footprint.is_global |= has_facts;
        });
    }

    fn touched_lives(&self, before: &State, after: &State, slot: u32, touches: &mut Vec<Touch>) {
        let standing = |state: &State, other: u32| {
            let tasks = state.tasks();
            let interrupts = tasks
                .interrupts
                .iter()
                .filter(|interrupt| interrupt.0 == other);
            (
                state.process(other).is_some(),
                tasks.stage(other),
                interrupts.count(),
            )
        };
        for other in before.slots() {
            if standing(before, other) != standing(after, other) {
                touches.push(Touch::Life(other));
            }
            let is_gone = other != slot && after.process(other).is_none();
            if is_gone && self.action(before, other) != Action::Idle {
                touches.push(Touch::Anything);
            }
        }
        // Code outside may now hold a process, and send to it.
        if self.policies().is_open && before.facts != after.facts {
            touches.push(Touch::Anything);
        }
    }
}
