//! What each operation reads, touches and is concerned with. The cache and the reduction are only as
//! right as this table, so an operation that it does not list depends on everything.

use deadlock_model::{MemoryOp, Op, TaskOp, TimeoutKind, Value, Values, WaitLimit};

use super::cell::{Cell, Token};
use super::touch::{Concern, Server, Touch};
use crate::Queues;
use crate::semantics::local::Action;
use crate::semantics::memory::FENCES;
use crate::semantics::state::State;
use crate::semantics::transition::World;

/// What the steps of one process from one state have depended on and done.
#[derive(Default)]
pub(crate) struct Footprint {
    /// The steps are the same in any state that agrees in these cells, the registry and the tokens.
    pub cells: Vec<Cell>,
    pub tokens: Vec<Token>,
    /// They depend on more than that.
    pub is_global: bool,
    pub touches: Vec<Touch>,
    pub concerns: Vec<Concern>,
}

fn add<T: PartialEq>(items: &mut Vec<T>, new: impl IntoIterator<Item = T>) {
    for item in new {
        if !items.contains(&item) {
            items.push(item);
        }
    }
}

impl Footprint {
    pub fn read(&mut self, cells: impl IntoIterator<Item = Cell>) {
        add(&mut self.cells, cells);
    }

    pub fn count(&mut self, tokens: impl IntoIterator<Item = Token>) {
        add(&mut self.tokens, tokens);
    }

    pub fn touch(&mut self, touches: impl IntoIterator<Item = Touch>) {
        add(&mut self.touches, touches);
    }

    pub fn mind(&mut self, concerns: impl IntoIterator<Item = Concern>) {
        add(&mut self.concerns, concerns);
    }
}

/// Whether the wait ends only when it gets what it waits for, as long as any process can run.
fn is_patient(wait_limit: WaitLimit) -> bool {
    matches!(
        wait_limit,
        WaitLimit::Endless | WaitLimit::Terminable | WaitLimit::Deadline
    )
}

impl World<'_> {
    /// Adds to the footprint, if one is being taken.
    pub fn record(&mut self, add: impl FnOnce(&mut Footprint)) {
        self.footprint.as_mut().map(add);
    }

    /// Adds the process's next operation to the footprint.
    pub fn note(&mut self, state: &State, slot: u32) {
        let Some(mut footprint) = self.footprint.take() else {
            return;
        };
        match self.cells_used(state, slot) {
            Some(cells) => footprint.read(cells),
            None => footprint.is_global = true,
        }
        footprint.read(self.scenario.finds_races().then_some(Cell::Pool));
        footprint.touch(self.touches(state, slot));
        if let Some(address) = self.declinable(state, slot) {
            let path = self.machine.heap.path_of(address);
            footprint.touch([Touch::Read(path.clone())]);
            let is_asleep = self.is_asleep_on(state, slot, address);
            footprint.mind(is_asleep.then_some(Concern::Writes(path)));
        } else if !self.is_eager(state, slot) {
            let concerns = self.concerns(state, slot);
            footprint.mind(concerns.unwrap_or_else(|| vec![Concern::Anything]));
        }
        self.footprint = Some(footprint);
    }

    /// Adds that a process waits for this variable to change.
    pub fn note_poll(&mut self, address: Value, poll: Action) {
        if let Some(footprint) = &mut self.footprint {
            let path = self.machine.heap.path_of(address);
            // An update that fails here may write in a run where it comes earlier.
            if matches!(poll, Action::Op(Op::Memory(MemoryOp::Update(..)))) {
                footprint.touch([Touch::Write(path.clone())]);
            }
            footprint.touch([Touch::Read(path.clone())]);
            footprint.mind([Concern::Writes(path)]);
        }
    }

    /// Adds what decides whether the process's next operation is eager.
    pub(crate) fn note_eagerness(&mut self, state: &State, slot: u32) {
        let depends = match self.action(state, slot) {
            Action::Op(Op::Task(op)) => matches!(op, TaskOp::Select | TaskOp::Collect),
            _ => (self.wait(state, slot)).is_some_and(|wait| wait.handle.is_some()),
        };
        if depends {
            let cells = self.cells_used(state, slot);
            self.record(|footprint| match cells {
                Some(cells) => footprint.read(cells),
                None => footprint.is_global = true,
            });
        }
    }

    /// Whether it is at an urgent send, or ends the monitor of another process.
    pub fn has_extra_operand(&self, state: &State, slot: u32) -> bool {
        let local = self.machine.local(state.living(slot).local);
        matches!(
            (local.action, local.operands.len()),
            (Action::Op(Op::Send), 3) | (Action::Op(Op::Demonitor), 2)
        )
    }

    fn process_operand(&self, state: &State, slot: u32, index: usize) -> Option<u32> {
        (self.machine.heap).as_process(self.operand(state, slot, index))
    }

    /// Besides the process's own, the registry, and the memory that the code after it uses.
    fn cells_used(&mut self, state: &State, slot: u32) -> Option<Vec<Cell>> {
        if self.scenario.is_weak()
            || self.scenario.is_timed
            || !state.facts.is_empty()
            || self.hazards.killed.contains(&slot)
        {
            return None;
        }
        let own = Cell::Mailbox(slot);
        Some(match self.action(state, slot) {
            Action::Op(Op::Register) if !state.core.shared.unaddressed.is_empty() => return None,
            Action::Op(Op::DropStack) => Vec::new(),
            Action::Start | Action::Idle | Action::Lost => Vec::new(),
            Action::Receive(_) => vec![own],
            Action::Finish { .. } => {
                let shared = &state.core.shared;
                let is_watched = shared.links.iter().any(|link| link.0 == slot)
                    || shared.monitors.iter().any(|other| other.target == slot);
                (!is_watched).then(|| vec![own, Cell::Calls(slot)])?
            }
            Action::Op(Op::Task(op)) => self.cells_of_task(state, slot, op)?,
            Action::Op(Op::Memory(_)) => vec![Cell::Memory],
            Action::Op(Op::Send | Op::SendLater | Op::Request) => {
                let peer = self.process_operand(state, slot, 0)?;
                match self.wait(state, slot) {
                    Some(_) => vec![own],
                    None => vec![Cell::Mailbox(peer)],
                }
            }
            Action::Op(Op::Await | Op::Join | Op::Monitor | Op::Demonitor) => vec![own],
            Action::Op(Op::Link | Op::Unlink) => vec![own],
            Action::Op(Op::Locate | Op::Register | Op::Unregister | Op::Trap | Op::IsAlive) => {
                Vec::new()
            }
            Action::Op(op) if op.uses_store() => vec![Cell::Stores],
            Action::Op(_) | Action::ReplicaSet => return None,
        })
    }

    fn cells_of_task(&mut self, state: &State, slot: u32, op: TaskOp) -> Option<Vec<Cell>> {
        let operand = |index| self.operand(state, slot, index);
        let queues = |owner: Value| {
            let queued = state.tasks().calls.iter();
            let queued = queued.filter(|call| call.owner == owner && call.call_mode().is_some());
            let callers = queued.map(|call| Cell::Calls(call.caller));
            callers.chain([Cell::Queues(owner)]).collect()
        };
        Some(match op {
            TaskOp::Enqueue => vec![
                Cell::Queues(operand(1)),
                Cell::Calls(self.process_in(operand(3))?),
            ],
            TaskOp::Select => {
                let mut cells = vec![Cell::Queues(operand(1))];
                let calls = self.acceptable(state, slot);
                cells.extend(calls.iter().map(|call| Cell::Calls(call.1.caller)));
                if let [(_, only)] = calls[..] {
                    cells.push(Cell::Own(only.caller));
                }
                cells
            }
            TaskOp::Reply => vec![Cell::Calls(self.process_in(operand(0))?)],
            TaskOp::Collect => {
                let mut cells = vec![Cell::Calls(slot)];
                if let Some((owner, _)) = self.queue(state, slot) {
                    if self.machine.heap.as_process(owner).is_none() {
                        cells.push(Cell::Memory);
                    }
                    if !is_patient(self.wait_limit(state, slot)) {
                        cells.extend([Cell::Queues(owner), Cell::Lock(owner)]);
                    }
                }
                cells
            }
            TaskOp::Count | TaskOp::Queued => vec![Cell::Queues(operand(0))],
            TaskOp::Flush | TaskOp::FlushOne => queues(operand(0)),
            TaskOp::Complete => queues(self.machine.pid(slot)),
            TaskOp::Lock | TaskOp::TryLock => vec![Cell::Lock(operand(1))],
            TaskOp::Holds | TaskOp::Unlock => vec![Cell::Lock(operand(0))],
            TaskOp::Spin => vec![Cell::Memory],
            TaskOp::AwaitDependents if self.dependents(state, slot).is_empty() => Vec::new(),
            TaskOp::AwaitDependents if !self.can_run(state, slot) => {
                vec![Cell::Own(*self.blockers(state, slot).first()?)]
            }
            TaskOp::Dormant | TaskOp::Activate | TaskOp::Activated | TaskOp::IsCallable => {
                Vec::new()
            }
            TaskOp::Detach | TaskOp::Shutdown => Vec::new(),
            TaskOp::Sleep | TaskOp::Choose | TaskOp::Fence(_) | TaskOp::Fail | TaskOp::Halt => {
                Vec::new()
            }
            _ => return None,
        })
    }

    /// The path of the memory that the next operation uses. To free it uses the whole block.
    fn accessed(&self, state: &State, slot: u32) -> Values {
        let mut path = self.machine.heap.path_of(self.operand(state, slot, 0));
        if self.action(state, slot) == Action::Op(Op::Memory(MemoryOp::Free)) {
            path.truncate(1);
        }
        path
    }

    /// Besides what the changes to the state show.
    fn touches(&mut self, state: &State, slot: u32) -> Vec<Touch> {
        let operand = |index| self.operand(state, slot, index);
        let path = || self.accessed(state, slot);
        let Action::Op(op) = self.action(state, slot) else {
            return Vec::new();
        };
        // Inside an atomic function, accesses to memory are no operations.
        if self.policies().shares_memory && self.traits(state, slot).in_atomic {
            return vec![Touch::Anything];
        }
        vec![match op {
            Op::Memory(MemoryOp::Load(_)) => Touch::Read(path()),
            Op::Memory(_) => Touch::Write(path()),
            Op::StoreGet | Op::StoreAll | Op::Yield => Touch::Get(operand(0)),
            _ if op.uses_store() => Touch::Put(operand(0)),
            // These change what another process's receive can take, and not by a plain message.
            Op::Send | Op::Demonitor if self.has_extra_operand(state, slot) => Touch::Anything,
            Op::Register if !state.core.shared.unaddressed.is_empty() => Touch::Anything,
            // It counts even if the addressee has ended, since it could have come before that.
            Op::Send | Op::Request => {
                let to = self.process_operand(state, slot, 0);
                return Vec::from_iter(to.map(|to| Touch::Mail { to, from: slot }));
            }
            Op::SendLater if self.process_operand(state, slot, 0) == Some(slot) => {
                return Vec::new();
            }
            Op::SendLater | Op::SendWhenNamed | Op::CancelTimer | Op::Signal | Op::Halt => {
                Touch::Anything
            }
            Op::Task(TaskOp::Abort | TaskOp::SpawnReplicaSet) => Touch::Anything,
            Op::Task(TaskOp::Enqueue) if self.machine.heap.has_unknown(operand(2)) => {
                Touch::Anything
            }
            Op::Task(TaskOp::Enqueue) => Touch::Join(operand(1), operand(2)),
            Op::Task(TaskOp::Select)
                if !is_patient(self.wait_limit(state, slot))
                    || self.hazards.killed.contains(&slot) =>
            {
                Touch::Look(operand(1))
            }
            Op::Task(TaskOp::Collect)
                if !is_patient(self.wait_limit(state, slot))
                    || self.hazards.killed.contains(&slot) =>
            {
                let queue = self.queue(state, slot);
                return Vec::from_iter(queue.map(|(owner, _)| Touch::Leave(owner)));
            }
            Op::Task(TaskOp::Count | TaskOp::Queued | TaskOp::Flush | TaskOp::FlushOne) => {
                Touch::Look(operand(0))
            }
            Op::Task(TaskOp::Lock | TaskOp::TryLock) => Touch::Lock(operand(1)),
            Op::Task(TaskOp::Unlock) => Touch::Lock(operand(0)),
            Op::Task(TaskOp::Fence(_)) if self.scenario.memory().orders().is_none() => {
                Touch::Lock(FENCES)
            }
            _ => return Vec::new(),
        }]
    }

    /// `None` if anything may matter to it.
    fn concerns(&mut self, state: &State, slot: u32) -> Option<Vec<Concern>> {
        let (limits, shares_memory) = (self.scenario.limits, self.policies().shares_memory);
        // Those bounds count the very orders that a reduction takes to be alike.
        let counts_switches = limits.view_switches.or(limits.context_switches).is_some();
        if counts_switches
            || self.scenario.has_replica_set()
            || self.hazards.killed.contains(&slot)
            || (shares_memory && self.traits(state, slot).in_atomic)
        {
            return None;
        }
        let operand = |index| self.operand(state, slot, index);
        let path = || self.accessed(state, slot);
        let touches = match self.action(state, slot) {
            Action::Op(Op::Memory(op)) => {
                let mut concerns = vec![Concern::Writes(path())];
                // A weak load can still read the message that it could have read before.
                if !matches!(op, MemoryOp::Load(_)) && !self.scenario.is_weak() {
                    concerns.push(Concern::Reads(path()));
                }
                return Some(concerns);
            }
            Action::Op(Op::StoreGet | Op::StoreAll | Op::Yield) => vec![Touch::Put(operand(0))],
            Action::Op(op) if op.uses_store() => {
                vec![Touch::Put(operand(0)), Touch::Get(operand(0))]
            }
            Action::Op(Op::Task(op)) => self.rival_touches(state, slot, op)?,
            Action::Idle => Vec::new(),
            _ => return self.concerns_of_wait(state, slot),
        };
        Some(touches.into_iter().map(Concern::Exactly).collect())
    }

    fn concerns_of_wait(&mut self, state: &State, slot: u32) -> Option<Vec<Concern>> {
        let wait = self.wait(state, slot)?;
        if wait.timeout == Some(TimeoutKind::Poll) || !state.living(slot).mailbox.timers.is_empty()
        {
            return None;
        }
        let except = match wait.target {
            None => self.settled_senders(state, slot),
            Some(_) => Some(Vec::new()),
        };
        let mail = except.map(|except| Concern::Mail { to: slot, except });
        let shared = &state.core.shared;
        let monitors = shared
            .monitors
            .iter()
            .filter(|monitor| monitor.watcher == slot);
        let links = shared.links.iter().filter(|link| link.0 == slot);
        let watched = (monitors.map(|monitor| monitor.target)).chain(links.map(|link| link.1));
        let ends = watched.filter(|_| mail.is_some()).chain(wait.target);
        let ends: Vec<Concern> = ends.map(|end| Concern::Exactly(Touch::Life(end))).collect();
        Some(mail.into_iter().chain(ends).collect())
    }

    fn rival_touches(&mut self, state: &State, slot: u32, op: TaskOp) -> Option<Vec<Touch>> {
        let operand = |index| self.operand(state, slot, index);
        Some(match op {
            TaskOp::Enqueue if !self.machine.heap.has_unknown(operand(2)) => {
                let owner = operand(1);
                let mut touches = vec![
                    Touch::Join(owner, operand(2)),
                    Touch::Look(owner),
                    Touch::Leave(owner),
                ];
                if let Some(server) = self.process_operand(state, slot, 1) {
                    touches.extend([Touch::Life(server), Touch::After(server)]);
                }
                touches
            }
            TaskOp::Select
                if is_patient(self.wait_limit(state, slot))
                    && self.process_operand(state, slot, 1) == Some(slot)
                    && !self.machine.heap.has_unknown(operand(2)) =>
            {
                let (owner, heads) = (operand(1), self.acceptable(state, slot));
                let is_settled = |position: i64| {
                    self.scenario.queues == Queues::Fifo
                        && heads.iter().any(|head| head.0 == position)
                };
                let open = self.open_entries(state, slot).into_iter();
                let joins = open.filter(|entry| !is_settled(entry.0));
                (joins.map(|entry| Touch::Join(owner, entry.1)))
                    .chain([Touch::Leave(owner), Touch::Life(slot)])
                    .collect()
            }
            TaskOp::Collect if is_patient(self.wait_limit(state, slot)) => {
                vec![Touch::Answer(slot)]
            }
            TaskOp::Lock | TaskOp::TryLock => {
                vec![Touch::Lock(operand(1)), Touch::Leave(operand(1))]
            }
            TaskOp::Fence(_) => vec![Touch::Lock(FENCES)],
            TaskOp::Dormant => vec![Touch::Life(slot)],
            // The operations of a turn are noted as the turn is tried.
            TaskOp::Spin | TaskOp::Fail | TaskOp::Halt => Vec::new(),
            _ => return None,
        })
    }

    /// The task that the process is about to call.
    pub(crate) fn server_to_call(&self, state: &State, slot: u32) -> Option<u32> {
        let calls = self.task_op(state, slot) == Some(TaskOp::Enqueue);
        calls
            .then(|| self.process_operand(state, slot, 1))
            .flatten()
    }

    /// The task at whose entry a macro step has left the process queued for good.
    pub(crate) fn server_called(
        &mut self,
        before: &State,
        after: &State,
        slot: u32,
    ) -> Option<Server> {
        let server = self.server_to_call(before, slot)?;
        let (pid, _) = self.queue(after, slot)?;
        let is_held = self.machine.heap.as_process(pid) == Some(server)
            && self.wait_limit(after, slot) == WaitLimit::Endless
            && !self.hazards.killed.contains(&slot);
        is_held.then_some(Server { slot: server, pid })
    }

    /// For a blocked process, those of which each must move before it can. All but the first may
    /// have come to offer to terminate in a state that shares this footprint.
    pub(crate) fn blockers(&mut self, state: &State, slot: u32) -> Vec<u32> {
        if self.hazards.killed.contains(&slot)
            || self.declinable(state, slot).is_some()
            || self.can_run(state, slot)
        {
            return Vec::new();
        }
        match self.task_op(state, slot) {
            Some(TaskOp::AwaitDependents) => {
                let mut all = self.with_descendants(state, self.dependents(state, slot));
                let is_busy = |other: &u32| !self.traits(state, *other).idles;
                let Some(first) = all.iter().position(is_busy) else {
                    return Vec::new();
                };
                all.swap(0, first);
                all
            }
            Some(TaskOp::Collect) if is_patient(self.wait_limit(state, slot)) => {
                let call = self.own_call(state, slot);
                Vec::from_iter(call.and_then(|call| call.server(&self.machine.heap)))
            }
            Some(op @ (TaskOp::Activate | TaskOp::Lock)) => {
                self.task_enablers(state, slot, op).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }
}
