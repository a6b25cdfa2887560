//! Timers, and the little that the model knows of time: which of two waits is the longer.

use deadlock_model::{TimeoutKind, Timeouts, Value};

use super::{Move, Step, StepLabel, World};
use crate::bounds::{MAX_SLEEPS, STEPS_BETWEEN_SLEEPS};
use crate::semantics::local::Action;
use crate::semantics::mailbox::Timer;
use crate::semantics::state::{State, insert_sorted};
use crate::{Bound, Interleaving};

impl World<'_> {
    /// Those that wait with a deadline.
    pub fn timed_waiters(&self, state: &State) -> Vec<u32> {
        let has_deadline = |slot: &u32| {
            self.wait(state, *slot)
                .is_some_and(|w| w.timeout == Some(TimeoutKind::Deadline))
        };
        state.slots().filter(has_deadline).collect()
    }

    /// The operands are those of `SendLater`, or of `SendWhenNamed` if there is no `process`.
    pub(super) fn set_timer(
        &mut self,
        state: &mut State,
        process: Option<u32>,
        operands: &[Value],
    ) -> bool {
        let delay = self.machine.heap.as_int(operands[3]);
        let timer = Timer {
            key: operands[2],
            message: operands[1],
            delay,
            repeats: operands.get(4) == Some(&Value::TRUE),
            name: Some(*operands.get(4).unwrap_or(&operands[0]))
                .filter(|value| self.machine.heap.as_atom(*value).is_some())
                .filter(|value| ![Value::TRUE, Value::FALSE].contains(value)),
        };
        let to = process.or_else(|| self.owner_of(state, operands[0]));
        let count = match to {
            Some(to) => state.living(to).mailbox.timers.len(),
            None => state.core.shared.unaddressed.len(),
        };
        if count >= self.scenario.limits.mailbox {
            self.machine.hit(Bound::Mailbox);
            return false;
        }
        match to {
            Some(to) => state.mailbox_mut(to).set_timer(timer),
            None => insert_sorted(&mut state.shared_mut().unaddressed, (operands[0], timer)),
        }
        true
    }

    pub(super) fn cancel_timer(
        &mut self,
        state: State,
        slot: u32,
        operands: &[Value],
    ) -> Vec<Step> {
        let (is_it, stops) = (
            |timer: &Timer| timer.key == operands[0],
            operands.len() == 1,
        );
        let unaddressed = &state.core.shared.unaddressed;
        let mut without = state.clone();
        let owner = (state.core.processes.iter()).find_map(|process| {
            Some((process.slot, process.mailbox.timers.iter().position(is_it)?))
        });
        let fired = match (owner, unaddressed.iter().position(|pair| is_it(&pair.1))) {
            (Some((owner, position)), _) => {
                Some((owner, without.mailbox_mut(owner).timers.remove(position)))
            }
            (None, Some(position)) => {
                without.shared_mut().unaddressed.remove(position);
                None
            }
            (None, None) => return self.give(state, slot, Value::FALSE, StepLabel::Silent),
        };
        let due = fired.is_some_and(|pair| self.may_be_due(&state, &pair.1));
        let after = if stops { without.clone() } else { state };
        let mut steps = self.give(after, slot, Value::TRUE, StepLabel::Silent);
        if let Some((owner, timer)) =
            fired.filter(|_| self.scenario.interleaving != Interleaving::Messages && due)
        {
            without.post(owner, owner, timer.message);
            let mut late = self.give(without, slot, Value::FALSE, StepLabel::Silent);
            // Code that only looks takes its timer to be far from due, and is mostly right.
            (late.iter_mut()).for_each(|step| step.state.effort.approximate |= !stops);
            steps.extend(late);
        }
        steps
    }

    /// The time limit of the process's wait, if that is a known number.
    fn time_limit(&self, state: &State, slot: u32) -> Option<i64> {
        let local = self.machine.local(state.living(slot).local);
        self.machine.heap.as_int(*local.operands.last()?)
    }

    /// The poll of this process expires, so the shorter timers for names that nobody has are lost.
    pub(super) fn pass_time(&self, state: &mut State, slot: u32) {
        let passed = self.time_limit(state, slot);
        if passed.is_some() && !self.scenario.is_timed && !state.core.shared.unaddressed.is_empty()
        {
            let is_pending =
                |pair: &(Value, Timer)| pair.1.delay.is_none() || pair.1.delay >= passed;
            state.shared_mut().unaddressed.retain(is_pending);
        }
    }

    /// In a state in which none can run, those whose deadline is no longer than any sleep or timer
    /// that could end their wait.
    pub fn overdue(&mut self, state: &State) -> Vec<u32> {
        let mut waiters = self.timed_waiters(state);
        waiters.retain(|slot| {
            let limit = self
                .time_limit(state, *slot)
                .filter(|_| self.policies().timeouts == Timeouts::OnReceives);
            limit.is_some_and(|limit| {
                let delays = self.delays_ahead(state, *slot);
                let outlast = |least| {
                    !delays.is_empty()
                        && delays
                            .iter()
                            .all(|delay| delay.is_some_and(|number| number >= least))
                };
                outlast(limit)
                    || (outlast(limit / MAX_SLEEPS)
                        && self.supposing(|world| world.sleeps_add_up(state, *slot, limit)))
            })
        });
        waiters
    }

    /// Whether the wait lasts this long in the one run that there is while one thing sleeps at a time.
    fn sleeps_add_up(&mut self, start: &State, waiter: u32, limit: i64) -> bool {
        let (mut state, mut total) = (start.clone(), 0_i64);
        let bound = self.machine.bound;
        let is_waiting = |state: &State| {
            state.process(waiter).map(|process| process.local) == Some(start.living(waiter).local)
        };
        for _ in 0..MAX_SLEEPS {
            let slots = Vec::from_iter(state.slots());
            let delays = slots.iter().flat_map(|slot| {
                self.delays_of(&state, *slot)
                    .into_iter()
                    .map(move |number| (*slot, number))
            });
            let [(sleeper, Some(delay))] = Vec::from_iter(delays)[..] else {
                break;
            };
            total = total.saturating_add(delay);
            match (total < limit)
                .then(|| self.only_run(&state, sleeper, waiter))
                .flatten()
            {
                Some(next) if is_waiting(&next) => state = next,
                _ => break,
            }
        }
        self.machine.bound = bound;
        total >= limit
    }

    /// The next state in which none can run, unless the run forks or frees the waiter.
    fn only_run(&mut self, state: &State, sleeper: u32, waiter: u32) -> Option<State> {
        let mut steps = self.steps(state, Move::Tick(sleeper));
        for _ in 0..STEPS_BETWEEN_SLEEPS {
            let state = steps.pop().filter(|_| steps.is_empty())?.state;
            let running = Vec::from_iter(state.slots().filter(|slot| self.can_run(&state, *slot)));
            match running[..] {
                [] => return Some(state),
                _ if running.contains(&waiter) => return None,
                [slot, ..] => steps = self.steps(&state, Move::Run(slot)),
            }
        }
        None
    }

    /// Those of the process that holds this one up, or of all if no single one does.
    fn delays_ahead(&mut self, state: &State, waiter: u32) -> Vec<Option<i64>> {
        let (mut chain, mut delays) = (vec![waiter], Vec::new());
        while let Some(next) = self
            .wait(state, chain[chain.len() - 1])
            .and_then(|wait| wait.target)
        {
            if chain.contains(&next) || state.process(next).is_none() {
                return Vec::new();
            }
            chain.push(next);
        }
        let last = chain[chain.len() - 1];
        let is_busy = last != waiter && !self.traits(state, last).idles;
        if is_busy {
            delays = self.delays_of(state, last);
        }
        if delays.is_empty() {
            delays.extend(state.slots().flat_map(|slot| self.delays_of(state, slot)));
        }
        // A shorter deadline on the way comes first.
        let is_timed = |slot: &&u32| {
            (self.wait(state, **slot))
                .is_some_and(|wait| wait.timeout == Some(TimeoutKind::Deadline))
        };
        if !delays.is_empty() {
            delays.extend(
                chain[1..]
                    .iter()
                    .filter(is_timed)
                    .map(|slot| self.time_limit(state, *slot)),
            );
        }
        delays
    }

    /// Of the poll and the timers that can end the process's receive.
    fn delays_of(&mut self, state: &State, slot: u32) -> Vec<Option<i64>> {
        let Action::Receive(timeout) = self.action(state, slot) else {
            return Vec::new();
        };
        let process = state.living(slot);
        let poll = (timeout == Some(TimeoutKind::Poll)).then(|| self.time_limit(state, slot));
        let timers = process.mailbox.timers.iter();
        let timers = timers.filter(|timer| self.accepts(state, slot, process.local, timer.message));
        timers.map(|timer| timer.delay).chain(poll).collect()
    }

    /// A deadline waits for those that are overdue.
    pub(super) fn expire_in_turn(&mut self, state: &State, slot: u32) -> Vec<Step> {
        let overdue = self.overdue(state);
        match overdue.is_empty() || overdue.contains(&slot) {
            true => self.expire(state, slot),
            false => Vec::new(),
        }
    }
}
