//! What a global state holds for tasking.

use deadlock_model::{CallMode, Heap, Value, WaitLimit};

use crate::semantics::state::{State, insert_sorted};

/// Every list is sorted, and the calls of one queue are in the order of their arrival.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Tasks {
    /// The threads that end with the program.
    pub detached: Vec<u32>,
    pub is_shutting_down: bool,
    /// Where races are looked for, a second process has been started.
    pub has_spawned: bool,
    pub dependents: Vec<Dependent>,
    pub calls: Vec<OpenCall>,
    /// Each address with its holder.
    pub locks: Vec<(Value, u32)>,
    pub arms: Vec<Arm>,
    /// The causes of interrupts that have not been raised yet.
    pub interrupts: Vec<(u32, Value)>,
    /// The groups in which an activation has failed.
    pub failures: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Dependent {
    pub slot: u32,
    pub master: Value,
    /// The process that runs the master, unless that is the whole program.
    pub parent: Option<u32>,
    pub group: Value,
    pub stage: Stage,
    pub is_aborted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Stage {
    Dormant,
    Activating,
    Running,
    Completed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct OpenCall {
    pub caller: u32,
    pub ticket: Value,
    /// Where it is queued, or was last.
    pub owner: Value,
    pub entry: Value,
    pub progress: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Progress {
    Queued { call: Value, call_mode: CallMode },
    Taken { by: u32 },
    Answered(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Arm {
    pub slot: u32,
    pub ticket: Value,
    pub wait_limit: WaitLimit,
    /// Where time counts.
    pub length: Option<Value>,
}

impl OpenCall {
    pub fn call_mode(&self) -> Option<CallMode> {
        match self.progress {
            Progress::Queued { call_mode, .. } => Some(call_mode),
            _ => None,
        }
    }

    pub fn is_revocable(&self) -> bool {
        self.call_mode()
            .is_some_and(|call_mode| call_mode != CallMode::Firm)
    }

    /// The one process that can answer it.
    pub fn server(&self, heap: &Heap) -> Option<u32> {
        match self.progress {
            Progress::Queued { .. } => heap.as_process(self.owner),
            Progress::Taken { by } => Some(by),
            Progress::Answered(_) => None,
        }
    }

    pub fn values(&self) -> [Value; 3] {
        let content = match self.progress {
            Progress::Queued { call: value, .. } | Progress::Answered(value) => value,
            Progress::Taken { .. } => Value::NIL,
        };
        [self.owner, self.entry, content]
    }

    /// Only the order within one queue says anything.
    fn rank(&self) -> (bool, Value, Value, Option<(u32, Value)>) {
        let is_queued = self.call_mode().is_some();
        let identity = (!is_queued).then_some((self.caller, self.ticket));
        (is_queued, self.owner, self.entry, identity)
    }
}

impl Tasks {
    pub fn dependent(&self, slot: u32) -> Option<&Dependent> {
        self.dependents.iter().find(|other| other.slot == slot)
    }

    pub fn dependent_mut(&mut self, slot: u32) -> Option<&mut Dependent> {
        self.dependents.iter_mut().find(|other| other.slot == slot)
    }

    pub fn stage(&self, slot: u32) -> Option<Stage> {
        self.dependent(slot).map(|dependent| dependent.stage)
    }

    pub fn holder(&self, address: Value) -> Option<u32> {
        let lock = self.locks.iter().find(|lock| lock.0 == address);
        lock.map(|lock| lock.1)
    }

    pub fn is_holder(&self, slot: u32) -> bool {
        self.locks.iter().any(|lock| lock.1 == slot)
    }

    pub fn call(&self, caller: u32, ticket: Value) -> Option<&OpenCall> {
        let mut calls = self.calls.iter();
        calls.find(|call| (call.caller, call.ticket) == (caller, ticket))
    }

    pub fn drop_call(&mut self, caller: u32, ticket: Value) {
        self.calls
            .retain(|call| (call.caller, call.ticket) != (caller, ticket));
    }

    pub fn put_call(&mut self, call: OpenCall) {
        self.drop_call(call.caller, call.ticket);
        let position = (self.calls).partition_point(|other| other.rank() <= call.rank());
        self.calls.insert(position, call);
    }

    /// Forgets the order in which the calls of each queue have come.
    pub fn sort_queues(&mut self) {
        (self.calls).sort_unstable_by_key(|call| (call.rank(), call.caller, call.ticket));
    }

    pub fn end_activation(&mut self, slot: u32, has_succeeded: bool) {
        if let Some(dependent) = self.dependent_mut(slot)
            && dependent.stage == Stage::Activating
        {
            dependent.stage = Stage::Running;
            let group = std::mem::take(&mut dependent.group);
            if !has_succeeded {
                insert_sorted(&mut self.failures, group);
            }
        }
    }

    pub fn forget(&mut self, slot: u32) {
        self.detached.retain(|number| *number != slot);
        self.dependents.retain(|other| other.slot != slot);
        self.calls.retain(|call| call.caller != slot);
        self.arms.retain(|arm| arm.slot != slot);
        self.interrupts.retain(|interrupt| interrupt.0 != slot);
    }

    pub fn values(&self) -> impl Iterator<Item = Value> + '_ {
        self.calls.iter().flat_map(OpenCall::values)
    }
}

impl State {
    pub fn tasks(&self) -> &Tasks {
        &self.core.shared.tasks
    }

    pub fn tasks_mut(&mut self) -> &mut Tasks {
        &mut self.shared_mut().tasks
    }
}
