//! What ends a wait from outside: an abort, a trigger, or the end of its patience.

use deadlock_model::{Patience, TaskOp, Value};

use super::state::{Arm, OpenCall, Progress, Stage};
use crate::local::Input;
use crate::state::{State, insert_sorted};
use crate::transition::{Deed, Step, World};

impl World<'_> {
    fn is_interruptible(&self, state: &State, slot: u32) -> bool {
        let is_open = match self.task_op(state, slot) {
            Some(TaskOp::Collect) => {
                (self.can_revoke(state, slot) || self.own_call(state, slot).is_none())
                    && self.patience(state, slot) != Patience::Immediate
            }
            Some(TaskOp::AwaitDependents) => self.operand(state, slot, 1) != Value::TRUE,
            op => op.is_some_and(TaskOp::is_interruptible),
        };
        is_open && !self.traits(state, slot).defers_interrupts && !state.tasks().is_holder(slot)
    }

    /// The triggers that could interrupt the process now, outermost first.
    pub(super) fn live_arms<'s>(
        &self,
        state: &'s State,
        slot: u32,
    ) -> impl Iterator<Item = &'s Arm> + use<'s> {
        let arms = &state.tasks().arms;
        let is_live = !arms.is_empty() && self.is_interruptible(state, slot);
        arms.iter().filter(move |arm| is_live && arm.slot == slot)
    }

    /// The cause of the interrupt that takes the place of the process's operation.
    pub(crate) fn interrupt(&self, state: &State, slot: u32) -> Option<Value> {
        let tasks = state.tasks();
        let pending = tasks.interrupts.iter().find(|pending| pending.0 == slot);
        let pending = pending.filter(|_| self.is_interruptible(state, slot));
        let is_answered = |arm: &&Arm| {
            (tasks.call(slot, arm.ticket))
                .is_some_and(|call| matches!(call.progress, Progress::Answered(_)))
        };
        let trigger = || Some(self.live_arms(state, slot).find(is_answered)?.ticket);
        pending.map(|pending| pending.1).or_else(trigger)
    }

    pub(super) fn raise_interrupt(
        &mut self,
        mut state: State,
        slot: u32,
        cause: Value,
    ) -> Vec<Step> {
        if self.task_op(&state, slot) == Some(TaskOp::Collect) {
            let ticket = self.operand(&state, slot, 1);
            state.tasks_mut().drop_call(slot, ticket);
        }
        let tasks = state.tasks_mut();
        tasks.interrupts.retain(|pending| *pending != (slot, cause));
        // The triggers inside the one that has fired must not interrupt the way out.
        let fired = (tasks.arms.iter()).position(|arm| (arm.slot, arm.ticket) == (slot, cause));
        let inner = tasks.arms.split_off(fired.unwrap_or(0));
        tasks
            .arms
            .extend(inner.iter().filter(|arm| arm.slot != slot));
        let exception = self.machine.heap.tagged("interrupt", cause);
        let deed = fired.map_or(Deed::Silent, |_| Deed::Abandoned);
        self.advance(state, slot, Input::Raise(exception), deed)
    }

    /// Arms the ticket if the operands give a patience, and else disarms it.
    pub(super) fn set_arm(&mut self, state: &mut State, slot: u32, operands: &[Value]) {
        let (ticket, arms) = (operands[0], &mut state.tasks_mut().arms);
        arms.retain(|arm| (arm.slot, arm.ticket) != (slot, ticket));
        if let Some(patience) = operands.get(1).and_then(|word| self.machine.word(*word)) {
            self.hazards.killed.insert(slot);
            let position = arms.partition_point(|arm| arm.slot <= slot);
            arms.insert(
                position,
                Arm {
                    slot,
                    ticket,
                    patience,
                },
            );
        }
    }

    pub(super) fn abort(&mut self, state: &mut State, process: Value) -> Deed {
        let Some(first) = self.machine.heap.as_process(process) else {
            state.effort.approximate = true;
            return Deed::Silent;
        };
        let cause = self.machine.heap.atom("abort");
        for slot in self.with_descendants(state, vec![first]) {
            let stage = state.tasks().stage(slot);
            if stage != Some(Stage::Dormant) {
                self.hazards.killed.insert(slot);
            }
            let own = state.tasks_mut().dependent_mut(slot);
            let was_aborted = own.is_some_and(|own| std::mem::replace(&mut own.is_aborted, true));
            self.refuse_calls(state, slot);
            if state.process(slot).is_some() && self.is_interruptible(state, slot) {
                let heap = &self.machine.heap;
                let is_withdrawn = |call: &OpenCall| {
                    call.caller == slot && call.is_revocable() && call.server(heap).is_some()
                };
                state.tasks_mut().calls.retain(|call| !is_withdrawn(call));
            }
            match stage {
                Some(Stage::Dormant) => self.end(state, slot, Value::OK, false),
                _ if was_aborted || state.process(slot).is_none() => {}
                _ => insert_sorted(&mut state.tasks_mut().interrupts, (slot, cause)),
            }
        }
        Deed::Aborted(first)
    }

    /// Whether the operation itself can give up with this patience.
    fn can_give_up(&self, state: &State, slot: u32, patience: Patience) -> bool {
        let has_patience = || self.patience(state, slot) == patience;
        match self.task_op(state, slot) {
            Some(TaskOp::Collect) => has_patience() && self.can_revoke(state, slot),
            Some(TaskOp::Select) => {
                let mut calls = self.acceptable(state, slot).into_iter();
                has_patience()
                    && calls.all(|call| call.1.manner() == Some(deadlock_model::Manner::Brief))
            }
            _ => false,
        }
    }

    /// The kinds of patience that time alone can end here. A deadline is sure to end a loop that
    /// has no other exit.
    fn polls(&self, state: &State, slot: u32) -> &'static [Patience] {
        let is_endless = self.task_op(state, slot) == Some(TaskOp::Sleep)
            && self.patience(state, slot) == Patience::Endless;
        &[Patience::Poll, Patience::Long, Patience::Deadline][..2 + usize::from(is_endless)]
    }

    pub(crate) fn can_poll(&self, state: &State, slot: u32) -> bool {
        self.polls(state, slot).iter().any(|patience| {
            self.can_give_up(state, slot, *patience)
                || self
                    .live_arms(state, slot)
                    .any(|arm| arm.patience == *patience)
        })
    }

    pub(crate) fn poll(&mut self, state: &State, slot: u32) -> Vec<Step> {
        let running: Vec<u32> = state
            .slots()
            .filter(|other| self.can_run(state, *other))
            .collect();
        let sleeps_long = |other: &u32| {
            self.task_op(state, *other) == Some(TaskOp::Sleep)
                && self.patience(state, *other) != Patience::Poll
        };
        // What could end a wait must be taken to, however long that may take.
        let is_late = self.is_probing || running.iter().all(sleeps_long);
        let mut state = state.clone();
        state.effort.polls = state
            .effort
            .polls
            .saturating_add(u16::from(!running.is_empty()));
        let due = self
            .polls(&state, slot)
            .iter()
            .filter(|patience| is_late || **patience != Patience::Long);
        due.flat_map(|patience| self.lose_patience(&state, slot, *patience))
            .collect()
    }

    /// The ways in which a timer of this kind can end what the process is doing.
    pub(crate) fn lose_patience(
        &mut self,
        state: &State,
        slot: u32,
        patience: Patience,
    ) -> Vec<Step> {
        let mut steps = Vec::new();
        if self.can_give_up(state, slot, patience) {
            steps = self.time_out(state.clone(), slot, Deed::TimedOut);
        }
        for arm in self
            .live_arms(state, slot)
            .filter(|arm| arm.patience == patience)
        {
            steps.extend(self.raise_interrupt(state.clone(), slot, arm.ticket));
        }
        steps
    }
}
