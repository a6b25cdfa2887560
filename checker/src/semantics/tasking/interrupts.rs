//! What ends a wait from outside: an abort, a trigger, or the end of its wait limit.

use deadlock_model::{Access, CallMode, MemoryOp, Op, TaskOp, Value, WaitLimit};

use super::state::{Arm, OpenCall, Progress, Stage};
use crate::Bound;
use crate::semantics::local::{Action, Input};
use crate::semantics::state::{State, insert_sorted};
use crate::semantics::transition::{Step, StepLabel, World};

impl World<'_> {
    fn is_interruptible(&self, state: &State, slot: u32) -> bool {
        let is_open = match self.task_op(state, slot) {
            Some(TaskOp::Collect) => {
                // A call that cannot be taken back puts the interrupt off until its end.
                let is_over = |call: OpenCall| matches!(call.progress, Progress::Answered(_));
                (self.can_revoke(state, slot) || self.own_call(state, slot).is_none_or(is_over))
                    && self.wait_limit(state, slot) != WaitLimit::Immediate
            }
            Some(TaskOp::AwaitDependents) => self.operand(state, slot, 1) != Value::TRUE,
            Some(op) => op.is_interruptible(),
            None => {
                matches!(
                    self.action(state, slot),
                    Action::Op(Op::Memory(MemoryOp::Store(Access::Atomic(_))))
                )
            }
        };
        is_open && !self.traits(state, slot).defers_interrupts && !state.tasks().is_holder(slot)
    }

    /// The triggers that could interrupt the process now, outermost first.
    pub(crate) fn live_arms<'s>(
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

    pub(crate) fn raise_interrupt(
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
        let label = fired.map_or(StepLabel::Silent, |_| StepLabel::Abandoned);
        self.advance(state, slot, Input::Raise(exception), label)
    }

    /// Arms the ticket if the operands give a wait limit, and else disarms it.
    pub(super) fn set_arm(&mut self, state: &mut State, slot: u32, operands: &[Value]) {
        let (ticket, arms) = (operands[0], &mut state.tasks_mut().arms);
        arms.retain(|arm| (arm.slot, arm.ticket) != (slot, ticket));
        if let Some(wait_limit) = operands.get(1).map(|operand| self.wait_limit_in(*operand)) {
            self.hazards.killed.insert(slot);
            let position = arms.partition_point(|arm| arm.slot <= slot);
            arms.insert(
                position,
                Arm {
                    slot,
                    ticket,
                    wait_limit,
                    length: self.length_in(operands[1]),
                },
            );
        }
    }

    pub(super) fn abort(&mut self, state: &mut State, process: Value) -> StepLabel {
        let Some(first) = self.machine.heap.as_process(process) else {
            self.machine.hit(Bound::UnknownData);
            state.effort.approximate = true;
            return StepLabel::Silent;
        };
        let cause = self.machine.heap.atom("abort");
        for slot in self.with_descendants(state, vec![first]) {
            let stage = state.tasks().stage(slot);
            if stage != Some(Stage::Dormant) {
                self.hazards.killed.insert(slot);
            }
            let own = state.tasks_mut().dependent_mut(slot);
            let was_aborted =
                own.is_some_and(|dependent| std::mem::replace(&mut dependent.is_aborted, true));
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
        StepLabel::Aborted(first)
    }

    /// The wait limit with which the operation itself can give up.
    pub(crate) fn own_timer(&self, state: &State, slot: u32) -> Option<WaitLimit> {
        let can_give_up = match self.task_op(state, slot)? {
            TaskOp::Collect => self.can_revoke(state, slot),
            TaskOp::Select => {
                let mut calls = self.acceptable(state, slot).into_iter();
                calls.all(|call| call.1.call_mode() == Some(CallMode::Conditional))
            }
            _ => false,
        };
        can_give_up.then(|| self.wait_limit(state, slot))
    }

    pub(crate) fn timers(&self, state: &State, slot: u32) -> impl Iterator<Item = WaitLimit> {
        let arms = self.live_arms(state, slot).map(|arm| arm.wait_limit);
        self.own_timer(state, slot).into_iter().chain(arms)
    }

    /// How long the process sleeps, if it does.
    fn sleep(&self, state: &State, slot: u32) -> Option<WaitLimit> {
        (self.task_op(state, slot) == Some(TaskOp::Sleep)).then(|| self.wait_limit(state, slot))
    }

    /// Whether time alone can end it. A deadline is sure to end a loop that has no other exit.
    fn is_poll(&self, state: &State, slot: u32, timer: WaitLimit) -> bool {
        timer.is_poll()
            || (timer == WaitLimit::Deadline && self.sleep(state, slot) == Some(WaitLimit::Endless))
    }

    pub(crate) fn can_poll(&self, state: &State, slot: u32) -> bool {
        self.timers(state, slot)
            .any(|timer| self.is_poll(state, slot, timer))
    }

    pub(crate) fn poll(&mut self, state: &State, slot: u32) -> Vec<Step> {
        let running: Vec<u32> = state
            .slots()
            .filter(|other| self.can_run(state, *other))
            .collect();
        // A probe must try every way out of a wait, even a long timeout.
        let is_spared = !self.is_probing
            && self
                .scenario
                .tasking
                .is_some_and(|tasking| tasking.spares_long_timeouts);
        let outlasts = |other: &u32, limit| match self.sleep(state, *other) {
            Some(WaitLimit::Long(seconds)) => seconds >= limit,
            sleep => sleep == Some(WaitLimit::Endless),
        };
        let is_due = |timer: &WaitLimit| match *timer {
            WaitLimit::Long(limit) if is_spared => {
                running.iter().all(|other| outlasts(other, limit))
            }
            _ => true,
        };
        let polls = self
            .timers(state, slot)
            .filter(|timer| self.is_poll(state, slot, *timer));
        let (due, spared): (Vec<_>, Vec<_>) = polls.partition(is_due);
        if !spared.is_empty() {
            self.machine.hit(Bound::Polls);
        }
        let mut state = state.clone();
        state.effort.polls = state
            .effort
            .polls
            .saturating_add(u16::from(!running.is_empty()));
        self.lose_wait_limit(&state, slot, |timer| due.contains(&timer))
    }

    /// The ways in which the timers that expire can end what the process is doing.
    pub(crate) fn lose_wait_limit(
        &mut self,
        state: &State,
        slot: u32,
        expires: impl Fn(WaitLimit) -> bool,
    ) -> Vec<Step> {
        let mut steps = Vec::new();
        if self.own_timer(state, slot).is_some_and(&expires) {
            steps = self.time_out(state.clone(), slot, StepLabel::TimedOut);
        }
        for arm in self
            .live_arms(state, slot)
            .filter(|arm| expires(arm.wait_limit))
        {
            steps.extend(self.raise_interrupt(state.clone(), slot, arm.ticket));
        }
        steps
    }
}
