//! Entry queues: calls, selects and answers.

use deadlock_model::{CallMode, Origin, TaskOp, Term, Value, WaitLimit};

use super::state::{OpenCall, Progress, Stage};
use crate::semantics::state::State;
use crate::semantics::transition::{Step, StepLabel, World};
use crate::{Bound, Queues};

impl World<'_> {
    /// The call whose answer the process is collecting.
    pub(crate) fn own_call(&self, state: &State, slot: u32) -> Option<OpenCall> {
        let ticket = self.operand(state, slot, 1);
        state.tasks().call(slot, ticket).copied()
    }

    /// The process of a call or a master.
    pub(crate) fn process_in(&self, value: Value) -> Option<u32> {
        let heap = &self.machine.heap;
        heap.as_process(*heap.as_tuple(value)?.first()?)
    }

    pub(super) fn enqueue(
        &mut self,
        state: &mut State,
        slot: u32,
        operands: &[Value],
    ) -> StepLabel {
        let (owner, entry, call) = (operands[1], operands[2], operands[3]);
        let Some(caller) = self.process_in(call) else {
            return StepLabel::Silent;
        };
        let parts = self.machine.heap.term(call).children();
        let call_mode = self.machine.word(parts[2]).unwrap_or(CallMode::Revocable);
        let progress = match *self.machine.heap.term(owner) {
            Term::Process(server) => {
                if self.takes_calls(state, server) {
                    Progress::Queued { call, call_mode }
                } else {
                    Progress::Answered(self.machine.heap.atom("down"))
                }
            }
            Term::Address(..) if call_mode == CallMode::Conditional => {
                Progress::Answered(self.machine.heap.atom("timeout"))
            }
            Term::Address(..) => Progress::Queued { call, call_mode },
            _ => {
                // Unless a client has passed it in, a process of the search may miss this call.
                if self.scenario.operations.is_empty() || self.machine.heap.is_lost(owner) {
                    self.machine.hit(Bound::UnknownData);
                    state.effort.approximate = true;
                }
                Progress::Answered(self.some_answer(state, slot))
            }
        };
        state.effort.approximate |= self.machine.heap.has_unknown(entry);
        if self.machine.heap.as_process(entry).is_some() {
            self.hazards.tried.insert(owner);
        }
        self.speak(state, slot);
        state.tasks_mut().put_call(OpenCall {
            caller,
            ticket: parts[1],
            owner,
            entry,
            progress,
        });
        if self.scenario.queues == Queues::Any {
            state.tasks_mut().sort_queues();
        }
        StepLabel::Queued {
            caller,
            owner,
            entry,
        }
    }

    pub(super) fn flush_one(&mut self, state: &State, slot: u32, owner: Value) -> Vec<Step> {
        let progress = Progress::Answered(self.machine.heap.atom("gone"));
        let calls = state.tasks().calls.iter();
        let mut states: Vec<State> = Vec::new();
        for call in calls.filter(|call| call.owner == owner && call.call_mode().is_some()) {
            let mut state = state.clone();
            state.tasks_mut().put_call(OpenCall { progress, ..*call });
            states.push(state);
        }
        if states.is_empty() {
            states.push(state.clone());
        }
        let give = |state| self.give(state, slot, Value::OK, StepLabel::Woke(owner));
        states.into_iter().flat_map(give).collect()
    }

    fn some_answer(&mut self, state: &State, slot: u32) -> Value {
        let mut supply = self.input_supply(state, slot);
        let results = supply.unknown(&mut self.machine.heap, Origin::Plain);
        self.machine.heap.tagged("ok", results)
    }

    pub(super) fn takes_calls(&self, state: &State, slot: u32) -> bool {
        let dependent = state.tasks().dependent(slot);
        state.process(slot).is_some()
            && dependent.is_none_or(|dependent| {
                dependent.stage != Stage::Completed && !dependent.is_aborted
            })
    }

    pub(super) fn answer(&mut self, state: &mut State, slot: u32, operands: &[Value]) -> StepLabel {
        let Some(caller) = self.process_in(operands[0]) else {
            return StepLabel::Silent;
        };
        let ticket = self.machine.heap.term(operands[0]).children()[1];
        let earlier = state.tasks().call(caller, ticket).copied();
        state.tasks_mut().put_call(OpenCall {
            caller,
            ticket,
            owner: Value::NIL,
            entry: Value::NIL,
            progress: Progress::Answered(operands[1]),
        });
        match earlier {
            Some(call) if caller != slot => StepLabel::Answered {
                caller,
                entry: call.entry,
            },
            _ => StepLabel::Silent,
        }
    }

    /// An unknown index may be any index.
    fn is_same_entry(&self, a: Value, b: Value) -> bool {
        let heap = &self.machine.heap;
        let family = |entry| heap.as_tuple(entry).map(|parts| (parts[0], parts[1]));
        a == b || ((heap.has_unknown(a) || heap.has_unknown(b)) && family(a) == family(b))
    }

    /// The entries that a select lists, each with its position.
    pub(crate) fn open_entries(&self, state: &State, slot: u32) -> Vec<(i64, Value)> {
        let heap = &self.machine.heap;
        let cell = |list: Value| match *heap.term(list) {
            Term::Cons(head, tail) => Some((head, tail)),
            _ => None,
        };
        let cells =
            std::iter::successors(cell(self.operand(state, slot, 2)), |(_, tail)| cell(*tail));
        let entries = (0..).zip(cells.map(|(head, _)| head));
        entries.filter(|entry| entry.1 != Value::FALSE).collect()
    }

    /// The calls that a select can take, each with the position of its entry.
    pub(crate) fn acceptable(&self, state: &State, slot: u32) -> Vec<(i64, OpenCall)> {
        let owner = self.operand(state, slot, 1);
        if state.tasks().calls.iter().all(|call| call.owner != owner) {
            return Vec::new();
        }
        let is_waiting = self.wait_limit(state, slot) != WaitLimit::Immediate;
        let most = match self.scenario.queues {
            Queues::Fifo => 1,
            Queues::Any => usize::MAX,
        };
        let queue = |(position, entry)| {
            let calls = state.tasks().calls.iter().filter(move |call| {
                call.owner == owner
                    && (call.call_mode())
                        .is_some_and(|call_mode| is_waiting || call_mode != CallMode::Conditional)
                    && self.is_same_entry(call.entry, entry)
            });
            calls.take(most).map(move |call| (position, *call))
        };
        let entries = self.open_entries(state, slot).into_iter();
        entries.flat_map(queue).collect()
    }

    /// Whether a select can only take one call, which nothing can take back.
    pub(super) fn has_one_sure_caller(&self, state: &State, slot: u32) -> bool {
        let stays = |caller: u32| {
            self.task_op(state, caller) == Some(TaskOp::Collect)
                && self.wait_limit(state, caller) == WaitLimit::Endless
                && !self.hazards.killed.contains(&caller)
        };
        matches!(self.acceptable(state, slot)[..], [(_, call)] if stays(call.caller))
            && self.scenario.queues == Queues::Fifo
            && self.open_entries(state, slot).len() == 1
            && matches!(
                self.wait_limit(state, slot),
                WaitLimit::Endless | WaitLimit::Terminable
            )
    }

    pub(super) fn select(&mut self, state: &State, slot: u32) -> Vec<Step> {
        let calls = self.acceptable(state, slot);
        if calls.is_empty() {
            return self.time_out(state.clone(), slot, StepLabel::Silent);
        }
        let mut steps = Vec::new();
        for (position, open) in calls {
            let Progress::Queued { call, .. } = open.progress else {
                continue;
            };
            let mut state = state.clone();
            state.effort.approximate |=
                self.machine.heap.has_unknown(self.operand(&state, slot, 2));
            state.tasks_mut().put_call(OpenCall {
                progress: Progress::Taken { by: slot },
                ..open
            });
            let label = match self.machine.heap.as_process(open.owner) {
                Some(_) => StepLabel::Accepted {
                    caller: open.caller,
                    entry: open.entry,
                },
                None => StepLabel::Silent,
            };
            let position = self.machine.heap.int(position);
            let result = self.machine.heap.tuple(&[position, open.entry, call]);
            steps.extend(self.give(state, slot, result, label));
        }
        steps
    }

    pub(super) fn can_revoke(&self, state: &State, slot: u32) -> bool {
        (self.own_call(state, slot)).is_some_and(|call| {
            call.is_revocable()
                && state.tasks().holder(call.owner).is_none()
                && !self.is_awaited(state, &call)
        })
    }

    /// Whether the process is queued at an object that no longer exists.
    pub(crate) fn is_orphaned(&self, state: &State, slot: u32) -> bool {
        (self.queue(state, slot))
            .is_some_and(|(owner, _)| self.machine.is_freed(state.core.memory, owner))
    }

    pub(super) fn collect_answer(&mut self, mut state: State, slot: u32) -> Vec<Step> {
        match self.own_call(&state, slot) {
            Some(OpenCall {
                progress: Progress::Answered(answer),
                ticket,
                owner,
                ..
            }) => {
                // Giving up and finding the server gone are different ends of the call.
                if self.wait_limit(&state, slot) != WaitLimit::Endless
                    || self.hazards.killed.contains(&slot)
                {
                    self.hazards
                        .observed
                        .extend(self.machine.heap.as_process(owner));
                }
                state.tasks_mut().drop_call(slot, ticket);
                self.give(state, slot, answer, StepLabel::Silent)
            }
            Some(call) if self.is_orphaned(&state, slot) => {
                state.tasks_mut().drop_call(slot, call.ticket);
                let answer = self.machine.heap.atom("gone");
                self.give(state, slot, answer, StepLabel::Silent)
            }
            Some(_) => self.time_out(state, slot, StepLabel::TimedOut),
            None => self.time_out(state, slot, StepLabel::Silent),
        }
    }

    pub(crate) fn time_out(&mut self, mut state: State, slot: u32, label: StepLabel) -> Vec<Step> {
        if self.task_op(&state, slot) == Some(TaskOp::Collect) {
            let call = self.own_call(&state, slot);
            let server = call.and_then(|call| call.server(&self.machine.heap));
            self.hazards.observed.extend(server);
            let ticket = self.operand(&state, slot, 1);
            state.tasks_mut().drop_call(slot, ticket);
        }
        let result = self.machine.heap.atom("timeout");
        self.give(state, slot, result, label)
    }

    /// The length of one queue of an owner, or else the entries that have calls.
    pub(super) fn queue_of(&mut self, state: &State, operands: &[Value]) -> Value {
        let queued = state.tasks().calls.iter().filter(|call| {
            call.owner == operands[0]
                && call
                    .call_mode()
                    .is_some_and(|call_mode| call_mode != CallMode::Conditional)
        });
        let mut entries: Vec<Value> = queued.map(|call| call.entry).collect();
        if let Some(entry) = operands.get(1) {
            entries.retain(|other| self.is_same_entry(*other, *entry));
            return self.machine.heap.int(entries.len() as i64);
        }
        entries.dedup();
        self.machine.heap.list(&entries, Value::NIL)
    }

    /// Ends a wait as if it had got what it waits for. This is no step of a real run.
    pub(crate) fn force_task(&mut self, state: &State, slot: u32, op: TaskOp) -> Vec<Step> {
        let mut state = state.clone();
        let results = match op {
            TaskOp::Collect => {
                let ticket = self.operand(&state, slot, 1);
                state.tasks_mut().drop_call(slot, ticket);
                vec![self.some_answer(&state, slot)]
            }
            TaskOp::Select => {
                let mut supply = self.input_supply(&state, slot);
                let call = supply.unknown(&mut self.machine.heap, Origin::Plain);
                let entries = self.open_entries(&state, slot).into_iter();
                let heap = &mut self.machine.heap;
                let taken = |(position, entry)| {
                    let position = heap.int(position);
                    heap.tuple(&[position, entry, call])
                };
                entries.map(taken).collect()
            }
            TaskOp::Spin => return self.force_spin(&state, slot),
            TaskOp::Dormant => Vec::new(),
            _ => vec![Value::TRUE],
        };
        let steps = results.into_iter();
        steps
            .flat_map(|result| self.give(state.clone(), slot, result, StepLabel::Silent))
            .collect()
    }
}
