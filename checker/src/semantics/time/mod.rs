//! The time step of Pnueli and de Roever ("Rendezvous with ADA: A Proof Theoretical View", 1982).
//!
//! Time passes only while no process can run, and then until the first alarm is due. A state keeps
//! only how long each alarm has been set, so a periodic process comes back to the same state.

mod alarms;
mod clock;

use deadlock_model::{TaskOp, Value};

pub(crate) use clock::Clock;

use crate::Bound;
use crate::scenario::MILLISECOND;
use crate::semantics::local::Action;
use crate::semantics::state::State;
use crate::semantics::tasking::OpenCall;
use crate::semantics::transition::{Step, StepLabel, World};
use alarms::{Alarm, Left};
use clock::Source;

impl World<'_> {
    /// Whether one of its alarms can go off, or it is the one to make the time step.
    pub(crate) fn can_ring(&mut self, state: &State, slot: u32) -> bool {
        !self.ringing(state, slot).is_empty()
            || self.time_step(state).is_some_and(|pair| pair.0 == slot)
    }

    pub(crate) fn ring(&mut self, state: &State, slot: u32) -> Vec<Step> {
        let mut steps = Vec::new();
        for alarm in self.ringing(state, slot) {
            steps.extend(self.go_off(state.clone(), alarm));
        }
        if let Some((_, span)) = self.time_step(state).filter(|pair| pair.0 == slot) {
            steps.push(Step {
                state: self.later(state, span),
                slot,
                label: StepLabel::Waited(span),
            });
        }
        steps
    }

    /// Where only deadlines are left, the search decides whether to go on. The nearest is then due.
    pub(crate) fn reach_deadline(&mut self, state: &State, slot: u32) -> Vec<Step> {
        let alarms = self.live_alarms(state);
        let span = alarms.iter().filter_map(Alarm::known).min().unwrap_or(0);
        let mut steps = Vec::new();
        for alarm in alarms
            .iter()
            .filter(|_| alarms.iter().all(|alarm| alarm.is_deadline))
        {
            if alarm.slot == slot && alarm.known().is_none_or(|number| number == span) {
                let state = self.later(state, alarm.known().unwrap_or(0));
                steps.extend(self.go_off(state, *alarm));
            }
        }
        steps
    }

    /// Those that are due, and those of unknown length.
    fn ringing(&mut self, state: &State, slot: u32) -> Vec<Alarm> {
        let mut own = self.alarms_of(state, slot);
        own.retain(|alarm| alarm.is_live && alarm.known().is_none_or(|left| left == 0));
        if own.iter().any(|alarm| alarm.is_deadline)
            && self
                .live_alarms(state)
                .iter()
                .all(|alarm| alarm.is_deadline)
            && self.stands_still(state)
        {
            own.clear();
        }
        own
    }

    /// The process whose alarm is next, and how long that is from now, if time can pass.
    fn time_step(&mut self, state: &State) -> Option<(u32, i64)> {
        if !self.stands_still(state) {
            return None;
        }
        let alarms = self.live_alarms(state);
        let known = alarms
            .iter()
            .filter_map(|alarm| Some((alarm.known()?, alarm.slot)));
        let (span, slot) = known.min()?;
        (span > 0 && alarms.iter().any(|alarm| !alarm.is_deadline)).then_some((slot, span))
    }

    /// Whether an alarm is waiting for time to pass, while some process can run.
    pub(crate) fn holds_time_up(&mut self, state: &State) -> bool {
        self.scenario.is_timed && !self.stands_still(state) && !self.live_alarms(state).is_empty()
    }

    /// A loop without an exit takes time too, if only a trigger can end it.
    fn stands_still(&mut self, state: &State) -> bool {
        state
            .slots()
            .all(|slot| !self.can_run(state, slot) || self.loops_until_trigger(state, slot))
    }

    fn go_off(&mut self, mut state: State, alarm: Alarm) -> Vec<Step> {
        let slot = alarm.slot;
        if alarm.known().is_none() {
            // It may go off between two time steps, and what it sets then is out of phase.
            let is_watched = self.scenario.horizon().is_some();
            if is_watched
                || self
                    .live_alarms(&state)
                    .iter()
                    .any(|alarm| alarm.known().is_some())
            {
                self.machine.hit(Bound::UnknownTime);
            }
            state.effort.approximate |= alarm.left == Left::Lost;
        }
        state.shared_mut().clock.reset(alarm.source);
        match (alarm.source, self.task_op(&state, slot)) {
            (Source::Trigger(_, ticket), _) => self.raise_interrupt(state, slot, ticket),
            (Source::Timer(key), _) => self.tick(&state, slot, |timer| {
                timer.is_some_and(|other| other.key == key)
            }),
            (_, Some(TaskOp::Sleep)) => self.give(state, slot, Value::OK, StepLabel::Slept),
            (_, Some(_)) => self.time_out(state, slot, StepLabel::TimedOut),
            _ if matches!(self.action(&state, slot), Action::Receive(_)) && !alarm.is_deadline => {
                self.tick(&state, slot, |timer| timer.is_none())
            }
            _ => self.expire(&state, slot),
        }
    }

    fn later(&mut self, state: &State, span: i64) -> State {
        let alarms = self.alarms(state);
        let ready = state
            .slots()
            .filter(|slot| self.task_op(state, *slot) == Some(TaskOp::Select));
        let ready = ready.collect();
        let mut state = state.clone();
        let (horizon, shared) = (self.scenario.horizon(), state.shared_mut());
        let running = alarms
            .iter()
            .filter_map(|alarm| Some((alarm.source, alarm.known()?)));
        shared.clock.advance(span, running, horizon);
        shared.clock.ready = ready;
        // A timer for a name that no process has is lost when it is due.
        let clock = &shared.clock;
        (shared.unaddressed).retain(|(_, timer)| {
            let passed = clock.elapsed(Source::Timer(timer.key));
            timer.repeats
                || timer
                    .delay
                    .is_none_or(|number| number.saturating_mul(MILLISECOND) > passed)
        });
        state
    }

    /// Whether a call goes to a task that was waiting for it, and so is taken at once. One that gets
    /// to its select in the same instant may still be late.
    pub(crate) fn is_awaited(&self, state: &State, call: &OpenCall) -> bool {
        call.server(&self.machine.heap).is_some_and(|server| {
            state.core.shared.clock.ready.contains(&server)
                && state.process(server).is_some()
                && self.task_op(state, server) == Some(TaskOp::Select)
                && self
                    .acceptable(state, server)
                    .iter()
                    .any(|pair| pair.1 == *call)
        })
    }

    /// Forgets the alarms that a step has ended.
    pub(crate) fn tidy_clock(&mut self, step: &mut Step) {
        if step.state.core.shared.clock.is_idle() || matches!(step.label, StepLabel::Waited(_)) {
            return;
        }
        let mut sources = Vec::from_iter(self.alarms(&step.state).iter().map(|alarm| alarm.source));
        sources.retain(|source| *source != Source::Wait(step.slot));
        let living = Vec::from_iter(step.state.slots());
        let clock = &mut step.state.shared_mut().clock;
        clock.retain(&sources, &living);
        clock
            .ready
            .retain(|number| *number != step.slot && living.contains(number));
    }

    /// The operands are those of [`TaskOp::TimeUntil`].
    pub(crate) fn time_until(&mut self, state: &State, operands: &[Value]) -> Value {
        let heap = &mut self.machine.heap;
        let base = match operands[0] {
            Value::NIL => Some(0),
            time_point => state.core.shared.clock.ahead(time_point),
        };
        match (base, alarms::microseconds(heap, operands[1])) {
            (Some(base), Some(offset)) => heap.int(base.saturating_add(offset)),
            (Some(_), None) => operands[1],
            (None, _) => heap.atom(alarms::LOST),
        }
    }

    pub(crate) fn set_time_point(&mut self, state: &mut State, operands: &[Value]) {
        let owner = self.machine.heap.as_tuple(operands[0]);
        let owner = owner.and_then(|items| self.machine.heap.as_process(*items.last()?));
        let ahead = self.machine.heap.as_int(operands[1]);
        state
            .shared_mut()
            .clock
            .set_time_point(operands[0], owner, ahead);
    }
}
