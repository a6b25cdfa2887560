//! Finds out whether anything can still end a wait, by searching on from a state.

use std::collections::VecDeque;

use deadlock_model::{TaskOp, Value};
use rustc_hash::FxHashSet;

use crate::bounds::{PROBE_CALLS, PROBE_STATES};
use crate::diagnosis::violations::Violation;
use crate::reduction::eager::{Budget, Run};
use crate::semantics::local::Action;
use crate::semantics::state::State;
use crate::semantics::transition::{Birth, Move, StepLabel, World};
use crate::{Bound, Interleaving};

impl World<'_> {
    /// Whether the process waits, with nothing at hand that could end the wait.
    pub fn is_blocked(&mut self, state: &State, slot: u32) -> bool {
        self.wait(state, slot).is_some()
            && !self.can_run(state, slot)
            && !self.can_tick(state, slot)
    }

    /// Whether it is a defect for the process to hang: somebody needs it to get on.
    pub fn is_victim(&self, state: &State, slot: u32) -> bool {
        let traits = self.traits(state, slot);
        match self.birth(slot) {
            Birth::Client(_) => state.living(slot).spoke && !traits.serves,
            Birth::Boot(index) => self.scenario.boot[index as usize].is_public && !traits.serves,
            // Nobody need await a thread, which is never idle in a spin loop or at a lock.
            Birth::Spawned { .. } => {
                traits.mid_request
                    || (self.waits_for_turn(state, slot) && state.tasks().dependent(slot).is_none())
            }
        }
    }

    /// A library marks the waits of its own locks and barriers with the ticket `true`.
    fn waits_for_turn(&self, state: &State, slot: u32) -> bool {
        match self.task_op(state, slot) {
            Some(TaskOp::Collect) => self.operand(state, slot, 1) == Value::TRUE,
            op => matches!(op, Some(TaskOp::Spin | TaskOp::Lock)),
        }
    }

    /// Whether it idles at a receive of its own, has never had a message, and no client holds it.
    /// Such processes on one cycle were started for work that none of them can begin.
    pub fn is_unstarted(&self, state: &State, slot: u32) -> bool {
        let traits = self.traits(state, slot);
        self.policies().has_mailboxes
            && matches!(self.birth(slot), Birth::Spawned { .. })
            && traits.idles
            && !traits.serves
            && state.effort.fed & 1 << slot.min(63) == 0
            && !state.core.shared.published.contains(&slot)
    }

    /// The blocked processes that a defect could involve. Servers between requests are not.
    pub fn suspects(&mut self, state: &State) -> Vec<u32> {
        let waiting = state
            .slots()
            .filter(|slot| !self.traits(state, *slot).serves);
        let mut blocked: Vec<u32> = waiting.collect();
        let ends_anyway =
            |number| state.tasks().is_shutting_down && state.tasks().detached.contains(&number);
        blocked.retain(|slot| !ends_anyway(*slot) && self.is_blocked(state, *slot));
        if !self.could_be_defect(state, &blocked)
            || self.has_stopped(state)
            || !self.scenario.finds_hangs()
        {
            blocked.clear();
        }
        blocked
    }

    pub fn has_lost_process(&self, state: &State) -> bool {
        (state.slots()).any(|slot| self.action(state, slot) == Action::Lost)
    }

    /// As [`Self::suspects`], but none where a hang would be no fault of the code, or cannot be told.
    pub fn fair_suspects(&mut self, state: &State) -> Vec<u32> {
        let is_lost = self.has_lost_process(state);
        let is_unfinished =
            (state.core.booted as usize) < self.scenario.boot_steps() && self.boot_is_done(state);
        if state.core.degraded
            || is_lost
            || is_unfinished
            || self.scenario.rescues.is_none()
            || self.holds_time_up(state)
        {
            return Vec::new();
        }
        self.suspects(state)
    }

    pub fn hopeless_violations(&mut self, state: &State, suspects: Vec<u32>) -> Vec<Violation> {
        if suspects.is_empty() {
            return Vec::new();
        }
        let stuck = self.hopeless(state, suspects);
        if stuck.is_empty() {
            Vec::new()
        } else {
            self.violations(state, &stuck)
        }
    }

    /// Whether only a deadline can get the waits that have one any further.
    pub fn is_left_to_deadlines(&mut self, state: &State) -> bool {
        !self.timed_waiters(state).is_empty()
            && self.plain_violations(state).is_empty()
            && self.needs_deadlines(state)
    }

    /// The same for a state in which no process can run, even if its waits are a defect.
    pub fn needs_deadlines(&mut self, state: &State) -> bool {
        let timed = self.timed_waiters(state);
        !state.slots().any(|slot| self.can_tick(state, slot))
            || !self.overdue(state).is_empty()
            || !self.hopeless(state, timed).is_empty()
    }

    pub fn could_be_defect(&self, state: &State, blocked: &[u32]) -> bool {
        let is_own_fault =
            |slot: u32| state.core.misused && matches!(self.birth(slot), Birth::Client(_));
        let is_busy = |slot: &u32| {
            let traits = self.traits(state, *slot);
            !traits.idles
                && !traits.in_loop
                && !is_own_fault(*slot)
                && !self.is_master(state, *slot)
        };
        let suffers =
            |slot: &u32| self.is_victim(state, *slot) && self.is_held_up(state, *slot, blocked);
        let unstarted = || {
            blocked
                .iter()
                .filter(|slot| self.is_unstarted(state, **slot))
        };
        blocked.iter().any(is_busy)
            || (!state.core.misused && (blocked.iter().any(suffers) || unstarted().count() > 1))
    }

    /// Those of the suspects that no run from here frees. Where a bound leaves that open, none.
    pub fn hopeless(&mut self, start: &State, suspects: Vec<u32>) -> Vec<u32> {
        let matters = |world: &Self, left: &[u32]| world.could_be_defect(start, left);
        // Each call that is queued at a barrier may need a call of its own.
        let queued = suspects
            .iter()
            .filter(|suspect| self.queue(start, **suspect).is_some());
        let calls = PROBE_CALLS.max(queued.count() as u16);
        self.supposing(|world| world.never_freed(start, suspects, calls, matters))
    }

    /// The same for one process, whoever's fault that is.
    pub fn stays_blocked(&mut self, start: &State, slot: u32, with_calls: bool) -> bool {
        let (calls, matters) = (
            u16::from(with_calls) * PROBE_CALLS,
            |_: &Self, left: &[u32]| !left.is_empty(),
        );
        !(self.supposing(|world| world.never_freed(start, vec![slot], calls, matters))).is_empty()
    }

    fn never_freed(
        &mut self,
        start: &State,
        mut suspects: Vec<u32>,
        further_calls: u16,
        matters: impl Fn(&Self, &[u32]) -> bool,
    ) -> Vec<u32> {
        // A server that answers in turn needs a message for each caller in its queue.
        let has_asked = |number: &u32| {
            self.wait(start, *number)
                .is_some_and(|wait| wait.handle.is_some())
        };
        let callers = start.slots().filter(has_asked).count() as u16;
        let allowance = Budget {
            calls: start.effort.calls
                + if further_calls > 0 {
                    further_calls.max(callers)
                } else {
                    0
                },
            polls: u16::MAX,
            clients: self.scenario.limits.clients + u32::from(PROBE_CALLS),
            rescue: true,
        };
        let mut earlier_bound = self.machine.bound;
        let mut seen = FxHashSet::from_iter([start.core.clone()]);
        let mut queue = VecDeque::from([start.clone()]);
        let waiting = self.is_quiescent(start).then(|| self.busy_waiters(start));
        while let Some(state) = queue.pop_front() {
            // What holds a wait up shows only once the others have got as far as they can.
            if state.effort.calls == start.effort.calls
                && self.is_quiescent(&state)
                && Some(self.busy_waiters(&state)) > waiting
            {
                self.machine.bound = earlier_bound;
                return Vec::new();
            }
            let mut moves = self.moves(&state, allowance);
            // Calls that overlap seldom do what the same calls in turn do not.
            if self.scenario.interleaving == Interleaving::Messages && !self.is_quiescent(&state) {
                moves.retain(|action| matches!(action, Move::Run(_)));
            } else if !self.scenario.operations.is_empty() && self.has_busy_client(&state) {
                moves.retain(|action| !matches!(action, Move::Call { .. }));
            }
            for action in moves {
                self.machine.bound = None;
                let runs = self.runs(&state, action);
                let is_cut = matches!(
                    self.machine.bound,
                    Some(Bound::Processes | Bound::Mailbox | Bound::Messages)
                );
                let is_unprompted = state.effort.calls == start.effort.calls;
                // A process that could move but has no step was not followed to its end.
                let is_dead_end = match action {
                    Move::Run(_) => is_unprompted || is_cut || self.is_lost(&state, action),
                    Move::Tick(_) => is_unprompted && self.is_quiescent(&state),
                    Move::Outside(slot) => {
                        runs.is_empty()
                            && (!self.traits(&state, slot).idles || self.is_victim(&state, slot))
                            && self.hears_without_a_step(&state, slot)
                    }
                    _ => false,
                };
                if runs.is_empty() && is_dead_end {
                    earlier_bound = earlier_bound.or(self.machine.bound);
                    suspects.clear();
                }
                // What code outside makes of a process at a receive of its own is not known, so it may still answer.
                if let Move::Outside(helper) = action
                    && !runs.is_empty()
                    && !self.traits(&state, helper).serves
                {
                    suspects.retain(|slot| !self.waits_behind(&state, *slot, helper));
                }
                for mut run in runs {
                    // Stopping a service ends every wait, and is no answer to any.
                    let is_degraded =
                        run.state.core.degraded && run.state.effort.calls > start.effort.calls;
                    let taker = run
                        .choices
                        .iter()
                        .find(|choice| matches!(choice.label, StepLabel::Received(_)));
                    let is_answer = taker.is_some_and(|taker| {
                        suspects.contains(&taker.slot) && !self.traits(start, taker.slot).idles
                    });
                    if !is_degraded || is_answer {
                        suspects.retain(|slot| self.is_still_blocked(&run, *slot));
                    }
                    if self.has_stopped(&run.state) {
                        suspects.clear();
                    }
                    if is_degraded {
                        continue;
                    }
                    if !self.keeps_only_latest {
                        self.widen_loops(start, &mut run);
                    }
                    if seen.insert(run.state.core.clone()) {
                        queue.push_back(run.state);
                    }
                }
                let is_spent = seen.len() > PROBE_STATES || self.machine.is_overdrawn();
                if is_spent || !matters(self, &suspects) {
                    self.machine.bound = earlier_bound.or(is_spent.then_some(Bound::States));
                    return Vec::new();
                }
            }
        }
        self.machine.bound = earlier_bound;
        suspects
    }

    /// Whether a chain of requests, starts and joins leads from one process to the other.
    fn waits_behind(&self, state: &State, slot: u32, other: u32) -> bool {
        let target = |number: &u32| {
            state
                .process(*number)
                .and_then(|_| self.wait(state, *number)?.target)
        };
        let mut chain =
            std::iter::successors(target(&slot), target).take(state.core.processes.len());
        chain.any(|number| number == other)
    }

    fn has_busy_client(&mut self, state: &State) -> bool {
        (state.slots())
            .any(|slot| matches!(self.birth(slot), Birth::Client(_)) && self.can_run(state, slot))
    }

    fn busy_waiters(&mut self, state: &State) -> usize {
        let blocked: Vec<u32> = state
            .slots()
            .filter(|slot| self.is_blocked(state, *slot))
            .collect();
        blocked
            .into_iter()
            .filter(|slot| !self.traits(state, *slot).idles)
            .count()
    }

    fn is_lost(&self, state: &State, action: Move) -> bool {
        matches!(action, Move::Run(slot) if self.action(state, slot) == Action::Lost)
    }

    fn is_still_blocked(&mut self, run: &Run, slot: u32) -> bool {
        run.choices.iter().all(|choice| choice.slot != slot)
            && run.state.process(slot).is_some()
            && self.is_blocked(&run.state, slot)
    }

    /// Forgets what a process that runs on its own has counted or collected since the start.
    fn widen_loops(&mut self, start: &State, run: &mut Run) {
        if run.state.effort.calls > start.effort.calls
            && run.state.effort.polls == start.effort.polls
        {
            return;
        }
        let mut moved: Vec<u32> = run.choices.iter().map(|choice| choice.slot).collect();
        moved.sort_unstable();
        moved.dedup();
        for slot in moved {
            let (Some(before), Some(now)) = (start.process(slot), run.state.process(slot)) else {
                continue;
            };
            let position = |local| self.machine.traits(local).position;
            if before.local != now.local && position(before.local) == position(now.local) {
                let supply = self.input_supply(&run.state, slot);
                if let Some(local) = self.machine.widen(before.local, now.local, supply) {
                    run.state.living_mut(slot).local = local;
                    self.tidy(&mut run.state);
                }
            }
        }
    }
}
