//! Chooses which moves to try, and runs on through the steps whose order cannot matter.
//!
//! A stored state is expanded in full, and each move is followed by a bounded run of eager steps.
//! No process can be put off for ever, so the reduction needs no further cycle condition.

use std::hash::BuildHasher;

use deadlock_model::{Op, TaskOp};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::bounds::{EAGER_ARRIVALS, EAGER_LENGTH, EAGER_STEPS, EAGER_WORK};
use crate::semantics::local::Action;
use crate::semantics::state::State;
use crate::semantics::transition::{Birth, Move, ReadEvent, StepLabel, World};
use crate::{Bound, Interleaving};

/// One of the steps of a move.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    pub action: Move,
    pub index: u32,
    pub slot: u32,
    pub label: StepLabel,
}

pub(crate) struct Run {
    pub state: State,
    pub choices: Vec<Choice>,
}

/// How much the world around the processes may still do.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub calls: u16,
    pub polls: u16,
    pub clients: u32,
    pub rescue: bool,
}

impl World<'_> {
    /// Whether nothing happens unless a timer, a client or outside code starts it.
    pub fn is_quiescent(&mut self, state: &State) -> bool {
        !state.slots().any(|slot| self.can_run(state, slot))
    }

    pub fn moves(&mut self, state: &State, allowance: Budget) -> Vec<Move> {
        if let Some(slot) = self.urgent(state) {
            return vec![Move::Run(slot)];
        }
        let running = state.slots().filter(|slot| self.can_run(state, *slot));
        let mut moves: Vec<Move> = running.map(Move::Run).collect();
        let is_quiescent = moves.is_empty();
        let is_booting = self.is_booting(state);
        // A program that sleeps or polls on its way must get to its end.
        let polls = match (is_quiescent, is_booting) {
            (true, true) if self.scenario.interleaving != Interleaving::Messages => u16::MAX,
            (true, _) => allowance.polls.saturating_mul(2),
            _ => allowance.polls,
        };
        let (may_poll, may_call) = (
            state.effort.polls < polls,
            state.effort.calls < allowance.calls,
        );
        for slot in state.slots() {
            if self.can_tick(state, slot) {
                self.offer(&mut moves, Move::Tick(slot), may_poll, Bound::Polls);
            }
            if self.is_open_to_outside(state, slot) {
                let is_allowed = if self.traits(state, slot).idles {
                    may_call
                } else {
                    may_poll
                };
                self.offer(&mut moves, Move::Outside(slot), is_allowed, Bound::Calls);
            }
        }
        let is_ready = (is_quiescent && moves.is_empty()) || self.boot_is_done(state);
        if (state.core.booted as usize) < self.scenario.boot_steps() {
            moves.extend(is_ready.then_some(Move::Boot));
        } else if is_ready || (is_quiescent && (allowance.rescue || self.root_serves(state))) {
            let rescue = allowance.rescue;
            let calls = if rescue {
                self.scenario.rescues.as_ref()
            } else {
                Some(&self.scenario.operations)
            };
            let count = calls.map_or(0, Vec::len);
            let clients = if count > 0 {
                self.free_clients(state, allowance.clients)
            } else {
                Vec::new()
            };
            for client in clients {
                for operation in 0..count {
                    self.offer(
                        &mut moves,
                        Move::Call {
                            client,
                            operation,
                            rescue,
                        },
                        may_call,
                        Bound::Calls,
                    );
                }
            }
        }
        moves
    }

    fn root_serves(&self, state: &State) -> bool {
        state.slots().any(|slot| {
            matches!(self.birth(slot), Birth::Boot(_)) && self.traits(state, slot).idles
        })
    }

    fn offer(&mut self, moves: &mut Vec<Move>, action: Move, is_allowed: bool, bound: Bound) {
        if is_allowed {
            moves.push(action);
        } else {
            self.machine.hit(bound);
        }
    }

    /// A process that must move before any other does.
    fn urgent(&mut self, state: &State) -> Option<u32> {
        let atomic = state.slots().find(|slot| self.is_mid_atomic(state, *slot));
        match self.scenario.interleaving {
            Interleaving::Messages => atomic.or_else(|| self.next_eager(state, None)),
            _ => atomic,
        }
    }

    pub fn is_mid_atomic(&mut self, state: &State, slot: u32) -> bool {
        self.traits(state, slot).in_atomic
            && self.action(state, slot) != Action::Op(Op::Yield)
            && (self.wait(state, slot).is_none()
                || (self.task_op(state, slot).is_some() && self.can_run(state, slot)))
    }

    /// A process that sleeps twice in a row may do so for ever.
    pub fn may_sleep_on(&self, run: &Run, slot: u32) -> bool {
        let own = run.choices.iter().filter(|choice| choice.slot == slot);
        let mut sleeps = own.filter(|choice| matches!(choice.label, StepLabel::Slept));
        match self.task_op(&run.state, slot) {
            Some(TaskOp::Sleep) => sleeps.next().is_some(),
            // Leaving one loop and entering two more is no sign of that.
            Some(TaskOp::Spin) => sleeps.nth(2).is_some(),
            _ => false,
        }
    }

    fn next_eager(&mut self, state: &State, latest: Option<u32>) -> Option<u32> {
        let latest = latest.filter(|slot| state.process(*slot).is_some());
        latest
            .into_iter()
            .chain(state.slots().rev())
            .find(|slot| self.is_eager(state, *slot))
    }

    /// The states that a move leads to once the eager steps after it are done.
    pub fn runs(&mut self, state: &State, action: Move) -> Vec<Run> {
        let start = Run {
            state: state.clone(),
            choices: Vec::new(),
        };
        let mut open = self.extend(&start, action);
        let mut is_focused = matches!(action, Move::Call { .. })
            && self.scenario.interleaving == Interleaving::Messages;
        let mut budget = EAGER_STEPS;
        loop {
            let mut settled = self.settle(state, open, &mut budget);
            if let (Move::Run(slot), Interleaving::Reduced) = (action, self.scenario.interleaving) {
                settled.retain(|run| !self.is_idle_turn(state, slot, run));
            }
            if !std::mem::take(&mut is_focused) {
                return settled;
            }
            open = Vec::new();
            for run in settled {
                open.extend(self.deliver_first_envelope(state, run));
            }
        }
    }

    /// Whether the run is a turn that has only read old messages in vain. Not to have made it leaves
    /// the process able to do all the same, except that it could have covered later view switches.
    pub fn is_idle_turn(&self, start: &State, slot: u32, run: &Run) -> bool {
        let labels = || run.choices.iter().map(|choice| choice.label);
        // Only a hang needs the latest message to be read, and beside a replica set none is looked for.
        let is_spare = |seen: ReadEvent| seen.newer > 0 || self.scenario.has_replica_set();
        self.task_op(start, slot) == Some(TaskOp::Spin)
            && self.scenario.limits.view_switches.is_none()
            && labels().any(|label| matches!(label, StepLabel::Read(seen) if is_spare(seen)))
            && labels().all(|label| match label {
                StepLabel::Read(seen) => !seen.changes(),
                _ => matches!(label, StepLabel::Slept),
            })
            && run.state.core.is_like(&start.core)
    }

    fn settle(&mut self, state: &State, mut open: Vec<Run>, budget: &mut usize) -> Vec<Run> {
        let stops_at_forks = self.is_directed && !self.is_probing;
        if stops_at_forks && open.len() > 1 {
            return open;
        }
        let (mut settled, last_work) = (Vec::new(), self.machine.work + EAGER_WORK);
        let mut met: FxHashMap<u64, usize> = FxHashMap::default();
        open.reverse();
        while let Some(run) = open.pop() {
            let latest = run.choices.last().map(|choice| choice.slot);
            let is_atomic = |slot: &u32| {
                run.state.process(*slot).is_some() && self.traits(&run.state, *slot).in_atomic
            };
            let next = match latest.filter(is_atomic) {
                _ if *budget == 0
                    || self.machine.is_overdrawn()
                    || (self.scenario.interleaving == Interleaving::Messages
                        && self.machine.work > last_work)
                    || run.choices.len() >= EAGER_LENGTH =>
                {
                    None
                }
                Some(_) if self.scenario.interleaving != Interleaving::Messages => {
                    self.urgent(&run.state)
                }
                _ if self.goes_on(state, &run) => latest,
                _ => self.next_eager(&run.state, latest),
            };
            let Some(slot) = next.filter(|slot| !self.may_sleep_on(&run, *slot)) else {
                settled.push(run);
                continue;
            };
            // Paths that have parted often meet again, and would each go all the way.
            if !open.is_empty() && self.scenario.interleaving == Interleaving::Messages {
                let arrivals = met
                    .entry(FxBuildHasher.hash_one(&run.state.core))
                    .or_default();
                *arrivals += 1;
                if *arrivals > EAGER_ARRIVALS {
                    self.machine.hit(Bound::UnknownData);
                    continue;
                }
            }
            *budget -= 1;
            let longer = self.extend(&run, Move::Run(slot));
            // With no step, the run rests on an assumption that has failed, or has met a bound.
            if longer.is_empty() && self.scenario.interleaving != Interleaving::Messages {
                settled.push(run);
            }
            if stops_at_forks && longer.len() > 1 {
                return longer;
            }
            open.extend(longer.into_iter().rev());
        }
        settled
    }

    /// Whether all steps of the run could as well be put off until the next one of their process, as
    /// the start of a turn and a weak load can (Lipton's right movers).
    pub fn goes_on(&mut self, start: &State, run: &Run) -> bool {
        let slot = run.choices[0].slot;
        let can_wait = |(index, choice): (usize, &Choice)| {
            choice.action == Move::Run(slot)
                && match choice.label {
                    StepLabel::Read(seen) => {
                        seen.written.is_none() && self.scenario.is_weak() && !self.is_declining
                    }
                    _ => index == 0 && self.task_op(start, slot) == Some(TaskOp::Spin),
                }
        };
        self.scenario.interleaving == Interleaving::Reduced
            && run.choices.iter().enumerate().all(can_wait)
            && !self.hazards.killed.contains(&slot)
            && run.state.process(slot).is_some()
            && matches!(
                self.action(&run.state, slot),
                Action::Op(Op::Memory(_) | Op::Task(TaskOp::Fence(_)))
            )
    }

    /// A call whose first message has to wait might as well be made later.
    fn deliver_first_envelope(&mut self, before: &State, run: Run) -> Vec<Run> {
        // What the client has stored on the way, such as a lock, can matter before its message does.
        if run
            .choices
            .iter()
            .any(|choice| matches!(choice.label, StepLabel::Stored { .. }))
        {
            return vec![run];
        }
        let client = run.choices[0].slot;
        let mut envelopes = run.choices.iter().filter_map(|choice| match choice.label {
            StepLabel::Sent { to, message } | StepLabel::Requested { to, message } => {
                Some((choice.slot, to, message))
            }
            _ => None,
        });
        let (Some((sender, to, message)), None) = (envelopes.next(), envelopes.next()) else {
            return vec![run];
        };
        let Some(receiver) = run.state.process(to).filter(|_| sender == client) else {
            return vec![run];
        };
        let receives = matches!(self.action(&run.state, to), Action::Receive(_));
        if receives && self.accepts(&run.state, to, receiver.local, message) {
            let mut taken = self.extend(&run, Move::Run(to));
            let takes_it =
                |last: &Choice| matches!(last.label, StepLabel::Received(got) if got == message);
            taken.retain(|run| run.choices.last().is_some_and(takes_it));
            return taken;
        }
        if self.is_quiescent(before) {
            vec![run]
        } else {
            Vec::new()
        }
    }

    pub fn extend(&mut self, run: &Run, action: Move) -> Vec<Run> {
        let steps = (0..).zip(self.steps(&run.state, action));
        let longer = steps.map(|(index, step)| {
            let choice = Choice {
                action,
                index,
                slot: step.slot,
                label: step.label,
            };
            Run {
                state: step.state,
                choices: [&run.choices[..], &[choice]].concat(),
            }
        });
        longer.collect()
    }
}
