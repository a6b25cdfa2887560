//! The transitions of [`TaskOp`]: when each can happen, and what it does.

mod causes;
mod entries;
mod interrupts;
mod lives;
mod spin;
mod state;

use deadlock_model::{JOINED, MemoryOp, Op, TaskOp, TimeoutKind, Value, Values, WaitLimit};

pub(crate) use spin::Turns;
use state::Stage;
pub(crate) use state::{OpenCall, Progress, Tasks};

use crate::Bound;
use crate::semantics::local::Action;
use crate::semantics::state::{State, insert_sorted};
use crate::semantics::transition::{Step, StepLabel, Wait, World};

impl World<'_> {
    /// The tasking operation that the process is at.
    pub fn task_op(&self, state: &State, slot: u32) -> Option<TaskOp> {
        match self.action(state, slot) {
            Action::Op(Op::Task(op)) => Some(op),
            _ => None,
        }
    }

    fn operands(&self, state: &State, slot: u32) -> Values {
        let local = self.machine.local(state.living(slot).local);
        local.operands.clone()
    }

    /// The wait limit of a select, a collect or a sleep, which is its last operand.
    pub(crate) fn wait_limit(&self, state: &State, slot: u32) -> WaitLimit {
        let operands = &self.machine.local(state.living(slot).local).operands;
        operands
            .last()
            .map_or(WaitLimit::Endless, |last| self.wait_limit_in(*last))
    }

    fn wait_limit_in(&self, operand: Value) -> WaitLimit {
        let operand = (self.machine.heap.as_tuple(operand))
            .and_then(|items| items.first().copied())
            .unwrap_or(operand);
        let long = self.machine.heap.as_int(operand).map(WaitLimit::Long);
        long.or(self.machine.word(operand))
            .unwrap_or(WaitLimit::Endless)
    }

    pub fn task_wait(&self, state: &State, slot: u32, op: TaskOp) -> Option<Wait> {
        let tasks = state.tasks();
        let (target, wait_limit) = match op {
            TaskOp::Collect => {
                let call = self.own_call(state, slot);
                let is_revocable = call.is_some_and(|call| call.is_revocable());
                (
                    call.and_then(|call| call.server(&self.machine.heap)),
                    is_revocable.then(|| self.wait_limit(state, slot)),
                )
            }
            TaskOp::Select => (None, Some(self.wait_limit(state, slot))),
            TaskOp::Lock => (tasks.holder(self.operand(state, slot, 1)), None),
            TaskOp::Activate if !state.living(slot).sent => return None,
            TaskOp::Activate | TaskOp::AwaitDependents | TaskOp::Dormant | TaskOp::Spin => {
                (None, None)
            }
            _ => return None,
        };
        let arms = self.live_arms(state, slot).map(|arm| arm.wait_limit);
        let limits: Vec<WaitLimit> = arms.chain(wait_limit).collect();
        let timeout = if limits.iter().any(|limit| limit.is_poll()) {
            Some(TimeoutKind::Poll)
        } else {
            (limits.contains(&WaitLimit::Deadline)).then_some(TimeoutKind::Deadline)
        };
        Some(Wait {
            target,
            handle: None,
            timeout,
        })
    }

    pub fn can_run_task(&mut self, state: &State, slot: u32, op: TaskOp) -> bool {
        let tasks = state.tasks();
        self.interrupt(state, slot).is_some()
            || match op {
                TaskOp::Dormant => tasks.stage(slot) != Some(Stage::Dormant),
                TaskOp::Activate => {
                    !state.living(slot).sent || self.activating(state, slot).is_empty()
                }
                TaskOp::AwaitDependents => self.can_leave_master(state, slot),
                TaskOp::Select => {
                    self.wait_limit(state, slot) == WaitLimit::Immediate
                        || !self.acceptable(state, slot).is_empty()
                }
                TaskOp::Collect => {
                    let call = self.own_call(state, slot);
                    call.is_none_or(|call| matches!(call.progress, Progress::Answered(_)))
                        || self.is_orphaned(state, slot)
                        || (self.wait_limit(state, slot) == WaitLimit::Immediate
                            && self.can_revoke(state, slot))
                }
                TaskOp::Lock => tasks.holder(self.operand(state, slot, 1)).is_none(),
                TaskOp::Spin => !self.spins(state, slot),
                TaskOp::Sleep => !self.is_asleep(state, slot),
                TaskOp::Fail | TaskOp::Halt => false,
                _ => true,
            }
    }

    pub fn run_task(&mut self, state: &State, slot: u32, op: TaskOp) -> Vec<Step> {
        if let Some(cause) = self.interrupt(state, slot) {
            return self.raise_interrupt(state.clone(), slot, cause);
        }
        let (mut state, operands) = (state.clone(), self.operands(state, slot));
        let (result, label) = match op {
            TaskOp::Create => return self.create(state, slot, &operands),
            TaskOp::Activate => return self.activate(state, slot, operands[0]),
            TaskOp::AwaitDependents => return self.await_dependents(state, slot),
            TaskOp::Select => return self.select(&state, slot),
            TaskOp::Collect => return self.collect_answer(state, slot),
            TaskOp::Enqueue => (Value::OK, self.enqueue(&mut state, slot, &operands)),
            TaskOp::Reply => (Value::OK, self.answer(&mut state, slot, &operands)),
            TaskOp::Count | TaskOp::Queued => (self.queue_of(&state, &operands), StepLabel::Silent),
            TaskOp::Complete => (Value::OK, self.complete(&mut state, slot, operands[0])),
            TaskOp::Abort => (Value::OK, self.abort(&mut state, operands[0])),
            TaskOp::IsCallable => (
                self.is_callable(&state, slot, operands[0]),
                StepLabel::Silent,
            ),
            TaskOp::Activated => {
                state.tasks_mut().end_activation(slot, true);
                (Value::OK, StepLabel::Silent)
            }
            TaskOp::Lock => self.lock(&mut state, slot, &operands),
            TaskOp::TryLock => {
                self.hazards.tried.insert(operands[1]);
                self.lock(&mut state, slot, &operands)
            }
            TaskOp::Holds => {
                let holder = state.tasks().holder(operands[0]);
                ((holder == Some(slot)).into(), StepLabel::Silent)
            }
            TaskOp::Flush => {
                self.answer_all(&mut state, operands[0], "gone");
                (Value::OK, StepLabel::Woke(operands[0]))
            }
            TaskOp::FlushOne => return self.flush_one(&state, slot, operands[0]),
            TaskOp::Unlock => {
                let locks = &mut state.tasks_mut().locks;
                locks.retain(|lock| *lock != (operands[0], slot));
                (Value::OK, StepLabel::Unlocked(operands[0]))
            }
            TaskOp::Choose => {
                let choices = self.choices(operands[0]).into_iter();
                let give = |choice| self.give(state.clone(), slot, choice, StepLabel::Silent);
                return choices.flat_map(give).collect();
            }
            TaskOp::SpawnReplicaSet => return self.spawn_replica_set(state, slot, operands[0]),
            TaskOp::Fail | TaskOp::Halt => return Vec::new(),
            TaskOp::Fence(_) => (Value::OK, StepLabel::Fenced),
            TaskOp::Detach => {
                let thread = self.machine.heap.as_process(operands[0]);
                self.mark_joined(&mut state, thread);
                if let Some(thread) = thread.filter(|number| state.process(*number).is_some()) {
                    insert_sorted(&mut state.tasks_mut().detached, thread);
                }
                (Value::OK, StepLabel::Silent)
            }
            TaskOp::Shutdown => {
                state.tasks_mut().is_shutting_down = true;
                (Value::OK, StepLabel::Silent)
            }
            TaskOp::TimeUntil => (self.time_until(&state, &operands), StepLabel::Silent),
            TaskOp::SetTimePoint => {
                self.set_time_point(&mut state, &operands);
                (Value::OK, StepLabel::Silent)
            }
            TaskOp::Arm | TaskOp::Disarm => {
                self.set_arm(&mut state, slot, &operands);
                (Value::OK, StepLabel::Silent)
            }
            TaskOp::Sleep | TaskOp::Spin => (Value::OK, StepLabel::Slept),
            TaskOp::Dormant | TaskOp::Unfollowed => (Value::OK, StepLabel::Silent),
        };
        self.give(state, slot, result, label)
    }

    /// A later join of a thread that has ended gives `joined`.
    pub(crate) fn mark_joined(&mut self, state: &mut State, thread: Option<u32>) {
        let joined = self.machine.heap.atom(JOINED);
        let mut fates = state.shared_mut().fates.iter_mut();
        if let Some(fate) = fates.find(|fate| Some(fate.0) == thread) {
            fate.1 = joined;
        }
    }

    /// Whether it got the lock, and what it did.
    fn lock(&mut self, state: &mut State, slot: u32, operands: &[Value]) -> (Value, StepLabel) {
        let (address, purpose) = (operands[1], operands[2]);
        if self.machine.heap.is_unknown(address) {
            self.machine.hit(Bound::UnknownData);
            return (Value::TRUE, StepLabel::Silent);
        }
        if state.tasks().holder(address).is_some() {
            return (Value::FALSE, StepLabel::Silent);
        }
        self.speak(state, slot);
        insert_sorted(&mut state.tasks_mut().locks, (address, slot));
        (Value::TRUE, StepLabel::Locked { address, purpose })
    }

    pub(crate) fn choices(&mut self, count: Value) -> Vec<Value> {
        let count = self.machine.heap.as_int(count).unwrap_or_default();
        (0..count)
            .map(|number| self.machine.heap.int(number))
            .collect()
    }

    /// Whether some process has failed or halted, after which no wait is a hang.
    pub fn has_stopped(&self, state: &State) -> bool {
        (state.slots())
            .any(|slot| matches!(self.task_op(state, slot), Some(TaskOp::Fail | TaskOp::Halt)))
    }

    /// Whether no step of another process can come before this one and make a difference.
    pub fn task_commutes(&mut self, state: &State, slot: u32, op: Op) -> bool {
        let operands = self.operands(state, slot);
        let is_guarded = |index: usize| self.holds_around(state, slot, operands[index]);
        let op = match op {
            Op::Task(op) => op,
            Op::Memory(op) if self.is_checked_for_races(state, slot, op) => return true,
            Op::Memory(MemoryOp::Free) if self.scenario.is_weak() => return true,
            // A weak store can be put anywhere among the writes that are still to come.
            Op::Memory(MemoryOp::Store(_)) if self.scenario.is_weak() => {
                let block = self.machine.heap.path_of(operands[0]).first().copied();
                return !block
                    .is_some_and(|value| self.machine.memory.is_freed_while_shared(value));
            }
            // To load a mutex shows whether it has been freed, which holding it does not prevent.
            _ => return is_guarded(0) && state.tasks().holder(operands[0]).is_none(),
        };
        let is_independent = match op {
            TaskOp::Lock | TaskOp::Abort | TaskOp::IsCallable => false,
            // To rest here would keep every message alive that the process has not seen.
            TaskOp::Spin => self.scenario.is_weak() && self.starts_without_polling(state, slot),
            // Under RC11 the fences get their order later.
            TaskOp::Fence(_) => self.scenario.memory().orders().is_some(),
            TaskOp::TryLock | TaskOp::FlushOne => false,
            TaskOp::Flush | TaskOp::Unlock => !self.hazards.tried.contains(&operands[0]),
            // A guided search has no cycle proviso, and spares long timeouts by who is asleep.
            TaskOp::Sleep => {
                self.scenario.is_exhaustive || self.wait_limit(state, slot) == WaitLimit::Poll
            }
            TaskOp::Enqueue => is_guarded(1),
            TaskOp::Count | TaskOp::Queued => is_guarded(0),
            TaskOp::Select => is_guarded(1) || self.has_one_sure_caller(state, slot),
            TaskOp::Collect => (self.own_call(state, slot))
                .is_none_or(|call| matches!(call.progress, Progress::Answered(_))),
            TaskOp::Reply => {
                let caller = self.process_in(operands[0]);
                caller.is_none_or(|caller| !self.hazards.killed.contains(&caller))
            }
            TaskOp::Complete => !self.hazards.observed.contains(&slot),
            TaskOp::AwaitDependents => self.dependents(state, slot).is_empty(),
            _ => true,
        };
        is_independent && self.can_run_task(state, slot, op)
    }

    /// Whether the process holds the lock of the address, or of a composite around it.
    fn holds_around(&self, state: &State, slot: u32, address: Value) -> bool {
        let heap = &self.machine.heap;
        let mut own = state.tasks().locks.iter().filter(|lock| lock.1 == slot);
        own.any(|lock| heap.path_of(address).starts_with(&heap.path_of(lock.0)))
    }
}
