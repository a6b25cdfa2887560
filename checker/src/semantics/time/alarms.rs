//! The delays, timeouts, triggers and timers of a state, and how long each has left.

use deadlock_model::{Heap, TaskOp, Term, TimeoutKind, Timeouts, Value, WaitLimit};

use super::clock::Source;
use crate::scenario::MILLISECOND;
use crate::semantics::local::Action;
use crate::semantics::mailbox::Timer;
use crate::semantics::state::State;
use crate::semantics::transition::World;

/// The length of a wait until a time that the search has not followed.
pub(super) const LOST: &str = "lost";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Left {
    Known(i64),
    /// An input decides it.
    Any,
    /// It has one length, which the search could not compute.
    Lost,
}

#[derive(Clone, Copy)]
pub(super) struct Alarm {
    pub source: Source,
    pub slot: u32,
    pub left: Left,
    /// To go off would move the process. Time passes for any other too, and does not wait for it.
    pub is_live: bool,
    pub is_deadline: bool,
}

impl Alarm {
    pub fn known(&self) -> Option<i64> {
        match self.left {
            Left::Known(left) => Some(left),
            _ => None,
        }
    }
}

pub(super) fn microseconds(heap: &Heap, seconds: Value) -> Option<i64> {
    match *heap.term(seconds) {
        Term::Float(bits) => Some((f64::from_bits(bits) * 1e6).round() as i64),
        _ => Some(heap.as_int(seconds)?.saturating_mul(1000 * MILLISECOND)),
    }
}

impl World<'_> {
    /// The second half of a wait limit that has a length.
    pub(crate) fn length_in(&self, wait_limit: Value) -> Option<Value> {
        self.machine.heap.as_tuple(wait_limit)?.get(1).copied()
    }

    fn last_operand(&self, state: &State, slot: u32) -> Option<Value> {
        let local = self.machine.local(state.living(slot).local);
        local.operands.last().copied()
    }

    /// Whether it is at a sleep that only its alarm or an interrupt ends.
    pub(crate) fn is_asleep(&self, state: &State, slot: u32) -> bool {
        self.task_op(state, slot) == Some(TaskOp::Sleep)
            && (self.last_operand(state, slot)).is_some_and(|value| self.length_in(value).is_some())
    }

    pub(super) fn loops_until_trigger(&self, state: &State, slot: u32) -> bool {
        self.task_op(state, slot) == Some(TaskOp::Sleep)
            && self.wait_limit(state, slot) == WaitLimit::Endless
            && self.interrupt(state, slot).is_none()
            && self.live_arms(state, slot).any(|arm| arm.length.is_some())
    }

    fn left(&self, state: &State, source: Source, length: Option<Value>, unit: i64) -> Left {
        let heap = &self.machine.heap;
        let passed = state.core.shared.clock.elapsed(source);
        match length.map(|value| (value, heap.as_int(value))) {
            None => Left::Known(0),
            Some((_, Some(length))) => Left::Known(length.saturating_mul(unit).max(0) - passed),
            Some((value, _)) if heap.is_lost(value) || !heap.has_unknown(value) => Left::Lost,
            Some(_) => Left::Any,
        }
    }

    fn timer_alarm(state: &State, slot: u32, timer: &Timer, is_live: bool) -> Alarm {
        let source = Source::Timer(timer.key);
        let passed = state.core.shared.clock.elapsed(source);
        let left = |delay: i64| Left::Known((delay.saturating_mul(MILLISECOND) - passed).max(0));
        Alarm {
            source,
            slot,
            left: timer.delay.map_or(Left::Any, left),
            is_live,
            is_deadline: false,
        }
    }

    /// Whether the timer with this key can have sent its message.
    pub(crate) fn may_be_due(&self, state: &State, timer: &Timer) -> bool {
        let alarm = Self::timer_alarm(state, 0, timer, false);
        !self.scenario.is_timed || alarm.known().is_none_or(|number| number == 0)
    }

    pub(super) fn alarms_of(&mut self, state: &State, slot: u32) -> Vec<Alarm> {
        match self.policies().timeouts {
            Timeouts::OnTaskOps => self.alarms_of_task(state, slot),
            Timeouts::OnReceives => self.alarms_of_process(state, slot),
        }
    }

    fn alarms_of_task(&self, state: &State, slot: u32) -> Vec<Alarm> {
        let alarm = |source, length, wait_limit: WaitLimit, is_live| {
            let is_deadline = wait_limit == WaitLimit::Deadline;
            let left = self.left(state, source, length, 1);
            (is_deadline || wait_limit.is_poll()).then_some(Alarm {
                source,
                slot,
                left,
                is_live,
                is_deadline,
            })
        };
        let mut alarms = Vec::new();
        let is_asleep = self.is_asleep(state, slot);
        if is_asleep
            || matches!(
                self.task_op(state, slot),
                Some(TaskOp::Collect | TaskOp::Select)
            )
        {
            let length = self
                .last_operand(state, slot)
                .and_then(|value| self.length_in(value));
            let is_live = is_asleep || self.own_timer(state, slot).is_some();
            alarms.extend(alarm(
                Source::Wait(slot),
                length,
                self.wait_limit(state, slot),
                is_live,
            ));
        }
        for arm in state.tasks().arms.iter().filter(|arm| arm.slot == slot) {
            let is_live = self.live_arms(state, slot).any(|other| other == arm);
            let source = Source::Trigger(slot, arm.ticket);
            // The loop keeps the state from being quiescent, so nothing else would end it.
            let wait_limit = match self.loops_until_trigger(state, slot) && arm.length.is_some() {
                true => WaitLimit::Poll,
                false => arm.wait_limit,
            };
            alarms.extend(alarm(source, arm.length, wait_limit, is_live));
        }
        alarms
    }

    fn alarms_of_process(&mut self, state: &State, slot: u32) -> Vec<Alarm> {
        let (process, mut alarms) = (state.living(slot), Vec::new());
        let receives = matches!(self.action(state, slot), Action::Receive(_));
        if let Some(kind) = self.wait(state, slot).and_then(|wait| wait.timeout)
            && !self.expires_at_once(state, slot)
        {
            let source = Source::Wait(slot);
            let is_deadline = kind == TimeoutKind::Deadline;
            alarms.push(Alarm {
                source,
                slot,
                left: self.left(state, source, self.last_operand(state, slot), MILLISECOND),
                is_live: !is_deadline || !self.can_run(state, slot),
                is_deadline,
            });
        }
        for timer in &process.mailbox.timers {
            let is_live = receives && self.accepts(state, slot, process.local, timer.message);
            alarms.push(Self::timer_alarm(state, slot, timer, is_live));
        }
        alarms
    }

    pub(super) fn alarms(&mut self, state: &State) -> Vec<Alarm> {
        let mut all = Vec::from_iter(state.slots().flat_map(|slot| self.alarms_of(state, slot)));
        let unaddressed = state.core.shared.unaddressed.iter();
        all.extend(unaddressed.map(|pair| Self::timer_alarm(state, 0, &pair.1, false)));
        all
    }

    pub(super) fn live_alarms(&mut self, state: &State) -> Vec<Alarm> {
        let mut all = self.alarms(state);
        all.retain(|alarm| alarm.is_live);
        all
    }
}
