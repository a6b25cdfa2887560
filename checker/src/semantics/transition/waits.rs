//! Receives, requests and joins: when they block, and how they end.

use deadlock_model::{Expr, Heap, Instr, Literal, Op, Term, TimeoutKind, Value};

use super::residents::SENT_FROM_OUTSIDE;
use super::{Step, StepLabel, World};
use crate::semantics::local::{Action, Input, LocalId};
use crate::semantics::mailbox::{Address, Timer};
use crate::semantics::state::State;

/// What a process is waiting for, whether or not it has come.
#[derive(Clone, Copy)]
pub(crate) struct Wait {
    /// The process that was asked, or whose end is awaited. A receive has none.
    pub target: Option<u32>,
    pub handle: Option<Value>,
    pub timeout: Option<TimeoutKind>,
}

/// The envelopes that a receive may take, and of those each sender's first that it cannot refuse.
#[derive(Default)]
struct Matches {
    possible: Vec<(Address, Value)>,
    certain: Vec<Address>,
}

impl World<'_> {
    pub fn wait(&self, state: &State, slot: u32) -> Option<Wait> {
        let process = state.living(slot);
        let local = self.machine.local(process.local);
        let op = match local.action {
            Action::Receive(timeout) => {
                return Some(Wait {
                    target: None,
                    handle: None,
                    timeout,
                });
            }
            Action::Op(Op::Task(op)) => return self.task_wait(state, slot, op),
            Action::Op(op) if op.waits() => op,
            _ => return None,
        };
        let target = self.machine.heap.as_process(local.operands[0]);
        (op != Op::Request || process.sent || target == Some(slot)).then(|| Wait {
            target,
            handle: (op != Op::Join).then(|| local.operands[1]),
            timeout: self.machine.timeout(
                local.operands[local.operands.len() - 1],
                TimeoutKind::Deadline,
            ),
        })
    }

    /// Whether the process can take a step without a timer, a client or outside code.
    pub fn can_run(&mut self, state: &State, slot: u32) -> bool {
        if let Some(op) = self.task_op(state, slot) {
            return self.can_run_task(state, slot, op);
        }
        match self.wait(state, slot) {
            None => !matches!(self.action(state, slot), Action::Idle | Action::ReplicaSet),
            Some(Wait {
                target: Some(replica_set),
                ..
            }) if self.is_replica_set(state, replica_set) => {
                !self.endings(state, replica_set).is_empty()
            }
            Some(Wait {
                target: Some(target),
                handle,
                timeout,
            }) => {
                target != slot
                    && ((timeout == Some(TimeoutKind::Poll) && !self.scenario.is_timed)
                        || state.process(target).is_none()
                        || self.reply(state, slot, handle).is_some())
            }
            Some(_) => self.expires_at_once(state, slot) || self.has_mail(state, slot),
        }
    }

    pub fn has_mail(&mut self, state: &State, slot: u32) -> bool {
        !self.matches(state, slot).possible.is_empty()
    }

    pub fn can_tick(&mut self, state: &State, slot: u32) -> bool {
        if self.scenario.is_timed {
            return self.can_ring(state, slot);
        }
        let timeout = match self.action(state, slot) {
            Action::Receive(timeout) => timeout,
            Action::Op(Op::Task(_)) => return self.can_poll(state, slot),
            _ => return false,
        };
        let process = state.living(slot);
        (timeout == Some(TimeoutKind::Poll) && !self.expires_at_once(state, slot))
            || process
                .mailbox
                .timers
                .iter()
                .any(|timer| self.accepts(state, slot, process.local, timer.message))
    }

    pub fn expires_at_once(&self, state: &State, slot: u32) -> bool {
        let frames = &self.machine.local(state.living(slot).local).frames;
        let Some(Instr::Receive(receive)) = frames
            .first()
            .map(|frame| self.machine.program.instr(frame.site))
        else {
            return false;
        };
        receive
            .timeout
            .as_ref()
            .is_some_and(|timeout| timeout.after == Expr::Literal(Literal::Int(0)))
    }

    pub fn accepts(&mut self, state: &State, slot: u32, local: LocalId, message: Value) -> bool {
        let supply = self.supply(state, slot);
        self.machine
            .step(local, Input::Message(message), supply, state)
            .accepts
    }

    /// Whether it answers a request that the process, being at a receive, has given up.
    fn is_late_answer(&self, slot: u32, message: Value) -> bool {
        let heap = &self.machine.heap;
        matches!(heap.term(message), Term::Tuple(parts) if parts.len() == 2
            && matches!(*heap.term(parts[0]), Term::Reference { owner, serial } if owner == slot && serial & Heap::HANDLE != 0))
    }

    /// The runtime would have dropped them, and they would fill the mailbox.
    fn drop_late_answers(&self, state: &mut State, slot: u32) {
        let late = |state: &State| {
            let mut envelopes = state.living(slot).mailbox.envelopes();
            envelopes.find(|envelope| self.is_late_answer(slot, envelope.1))
        };
        while let Some((address, _)) = late(state) {
            state.mailbox_mut(slot).take(address, &[]);
        }
    }

    fn matches(&mut self, state: &State, slot: u32) -> Matches {
        let process = state.living(slot);
        let mut matches = Matches::default();
        if process.mailbox.queues.is_empty() {
            return matches;
        }
        let supply = self.supply(state, slot);
        for (address, message) in process.mailbox.envelopes() {
            let is_behind =
                (matches.certain.last()).is_some_and(|first| first.sender == address.sender);
            if is_behind || self.is_late_answer(slot, message) {
                continue;
            }
            let stepped = self
                .machine
                .step(process.local, Input::Message(message), supply, state);
            if stepped.accepts {
                matches.possible.push((address, message));
                if !stepped.refuses {
                    matches.certain.push(address);
                }
            }
        }
        matches
    }

    /// The senders of the envelopes that the process's receive may take.
    pub fn senders_with_match(&mut self, state: &State, slot: u32) -> Vec<u32> {
        let possible = self.matches(state, slot).possible.into_iter();
        let mut senders: Vec<u32> = possible.map(|envelope| envelope.0.sender).collect();
        senders.dedup();
        senders
    }

    /// The senders whose further envelopes can make no difference to the process's receive. `None`
    /// means all, since what it can take has arrived.
    pub fn settled_senders(&mut self, state: &State, slot: u32) -> Option<Vec<u32>> {
        let Matches { possible, certain } = self.matches(state, slot);
        let mailbox = &state.living(slot).mailbox;
        if !certain.is_empty()
            && possible
                .iter()
                .all(|envelope| mailbox.has_arrived(envelope.0))
        {
            return None;
        }
        // To skip an envelope shows that it has arrived, which puts it ahead of all that is sent later.
        let skips = possible.iter().any(|envelope| envelope.0.index > 0);
        if skips || !mailbox.is_all_in_transit() {
            return Some(Vec::new());
        }
        Some(certain.iter().map(|envelope| envelope.sender).collect())
    }

    pub(super) fn receive(&mut self, state: &State, slot: u32) -> Vec<Step> {
        let matches = self.matches(state, slot);
        let mut steps = Vec::new();
        for &(address, message) in &matches.possible {
            if state
                .living(slot)
                .mailbox
                .can_be_first(address, &matches.certain)
            {
                let mut state = state.clone();
                state.mailbox_mut(slot).take(address, &matches.certain);
                self.drop_late_answers(&mut state, slot);
                steps.extend(self.advance(
                    state,
                    slot,
                    Input::Message(message),
                    StepLabel::Received(message),
                ));
            }
        }
        if self.expires_at_once(state, slot)
            && let Some(state) = without_match(state, slot, &matches)
        {
            steps.extend(self.advance(state, slot, Input::Timeout, StepLabel::Silent));
        }
        steps
    }

    /// Of the timers and the poll, which is `None`, only those that `expires` can.
    pub(crate) fn tick(
        &mut self,
        state: &State,
        slot: u32,
        expires: impl Fn(Option<&Timer>) -> bool,
    ) -> Vec<Step> {
        let matches = self.matches(state, slot);
        let Some(mut state) = without_match(state, slot, &matches) else {
            return Vec::new();
        };
        state.effort.polls += 1;
        self.drop_late_answers(&mut state, slot);
        let mut steps = Vec::new();
        let timers = state.living(slot).mailbox.timers.iter().enumerate();
        for (position, timer) in timers.filter(|timer| expires(Some(timer.1))) {
            let mut state = state.clone();
            if !timer.repeats {
                state.mailbox_mut(slot).timers.remove(position);
            }
            let label = match self.machine.heap.as_atom(timer.key) {
                Some(key) if key == SENT_FROM_OUTSIDE => {
                    StepLabel::ReceivedFromOutside(timer.message)
                }
                _ => StepLabel::Fired(timer.message),
            };
            steps.extend(self.advance(state, slot, Input::Message(timer.message), label));
        }
        if self.action(&state, slot) == Action::Receive(Some(TimeoutKind::Poll)) && expires(None) {
            self.pass_time(&mut state, slot);
            steps.extend(self.advance(state, slot, Input::Timeout, StepLabel::TimedOut));
        }
        steps
    }

    pub(super) fn request(&mut self, mut state: State, slot: u32, operands: &[Value]) -> Vec<Step> {
        let (to, message) = (self.machine.heap.as_process(operands[0]), operands[2]);
        let Some(to) = to.filter(|to| *to != slot) else {
            return Vec::new();
        };
        if state.process(to).is_none() {
            let reason = self.machine.heap.atom("noproc");
            let result = self.machine.heap.tagged("down", reason);
            return self.give(state, slot, result, StepLabel::SawEnd(to));
        }
        if !self.send(&mut state, slot, to, message) {
            return Vec::new();
        }
        state.living_mut(slot).sent = true;
        vec![Step {
            state,
            slot,
            label: StepLabel::Requested { to, message },
        }]
    }

    pub fn reply(
        &self,
        state: &State,
        slot: u32,
        handle: Option<Value>,
    ) -> Option<(Address, Value)> {
        let handle = handle?;
        state
            .living(slot)
            .mailbox
            .envelopes()
            .find_map(|(address, message)| match self.machine.heap.term(message) {
                Term::Tuple(parts) => match parts[..] {
                    [part, value] | [_, part, value] if part == handle => Some((address, value)),
                    _ => None,
                },
                _ => None,
            })
    }

    /// Ends a request or a join.
    pub(super) fn collect(&mut self, state: &State, slot: u32) -> Vec<Step> {
        let Some(Wait {
            target: Some(target),
            handle,
            timeout,
        }) = self.wait(state, slot)
        else {
            return Vec::new();
        };
        if self.is_replica_set(state, target) {
            return self.join_replica_set(state, slot, target);
        }
        let mut steps = Vec::new();
        let reply = self.reply(state, slot, handle);
        if let Some((address, value)) = reply {
            let mut state = state.clone();
            state.mailbox_mut(slot).take(address, &[]);
            let result = self.machine.heap.tagged("reply", value);
            steps = self.give(state, slot, result, StepLabel::Silent);
        } else if state.process(target).is_none() {
            let fate = state.core.shared.fates.iter().find(|fate| fate.0 == target);
            let reason = fate.map_or_else(|| self.machine.heap.atom("noproc"), |fate| fate.1);
            let mut state = state.clone();
            state.mailbox_mut(slot).deliver_from(target);
            if self.scenario.has_only_threads() {
                self.mark_joined(&mut state, Some(target));
            }
            let result = self.machine.heap.tagged("down", reason);
            steps = self.give(state, slot, result, StepLabel::SawEnd(target));
        }
        if timeout == Some(TimeoutKind::Poll) && !self.scenario.is_timed {
            steps.extend(self.expire(state, slot));
        }
        steps
    }

    pub(crate) fn expire(&mut self, state: &State, slot: u32) -> Vec<Step> {
        let input = match self.action(state, slot) {
            Action::Receive(_) => Input::Timeout,
            _ => Input::Result(self.machine.heap.atom("timeout")),
        };
        self.advance(state.clone(), slot, input, StepLabel::TimedOut)
    }
}

/// The state in which the receive has found nothing, unless an envelope for it has surely arrived.
fn without_match(state: &State, slot: u32, matches: &Matches) -> Option<State> {
    let mailbox = &state.living(slot).mailbox;
    if matches
        .certain
        .iter()
        .any(|envelope| mailbox.has_arrived(*envelope))
    {
        return None;
    }
    let mut state = state.clone();
    if !matches.certain.is_empty() {
        state.mailbox_mut(slot).miss(&matches.certain);
    }
    Some(state)
}
