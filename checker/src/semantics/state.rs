//! A global state.

use std::rc::Rc;

use deadlock_model::{Facts, Value};

use crate::semantics::assumption::Assumed;
use crate::semantics::local::LocalId;
use crate::semantics::mailbox::{Mailbox, Timer};
use crate::semantics::memory::Pool;
use crate::semantics::tasking::Tasks;
use crate::semantics::time::Clock;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Process {
    pub slot: u32,
    pub local: LocalId,
    pub mailbox: Rc<Mailbox>,
    /// The request that it is at has gone out.
    pub sent: bool,
    /// As a client, it has asked something of another process in its current call.
    pub spoke: bool,
    /// It was there before any client came.
    pub predates_clients: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Monitor {
    pub watcher: u32,
    pub target: u32,
    pub key: Value,
    pub prefix: Value,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Store {
    pub space: Value,
    /// This run made it, so a key that is not here does not exist.
    pub complete: bool,
    /// Keys and values, alternating.
    pub entries: Vec<Value>,
}

/// What belongs to no single process. Every list but `published` is sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Shared {
    pub names: Vec<(Value, u32)>,
    /// Each link is here in both directions.
    pub links: Vec<(u32, u32)>,
    pub monitors: Vec<Monitor>,
    pub traps: Vec<(u32, Value)>,
    pub stores: Vec<Store>,
    /// The timers for names that no process has yet.
    pub unaddressed: Vec<(Value, Timer)>,
    /// Why processes ended, for as long as someone holds them.
    pub fates: Vec<(u32, Value)>,
    /// The processes that clients have been given, oldest first.
    pub published: Vec<u32>,
    pub tasks: Tasks,
    pub clock: Clock,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Core {
    /// Sorted by slot. A process that has ended is not here.
    pub processes: Vec<Process>,
    pub shared: Rc<Shared>,
    pub memory: Value,
    pub pool: Rc<Pool>,
    /// What a watch has seen. Empty until it has seen anything.
    pub readings: Rc<[Value]>,
    /// The view switches or the context switches so far, if there is a bound on them.
    pub switches: u16,
    /// The process that moved last, if there is a bound on context switches.
    pub current: Option<u32>,
    /// How many start-up calls have begun.
    pub booted: u32,
    /// Start-up failed or a client stopped a service, so a wait may hang through no fault of the code.
    pub degraded: bool,
    /// A client has called something that is not meant for outsiders.
    pub misused: bool,
}

impl Core {
    /// Whether they differ only in what processes know of earlier writes, and in what bounds count.
    pub fn is_like(&self, other: &Self) -> bool {
        self.processes == other.processes
            && self.memory == other.memory
            && self.shared == other.shared
            && self.pool.has_same_accesses(&other.pool)
    }
}

/// What it took to reach a state. This is no part of the state's identity.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Effort {
    pub calls: u16,
    pub polls: u16,
    pub approximate: bool,
    pub assumed: Assumed,
    /// One bit for each process that has got past a receive. Those past the last bit share it.
    pub fed: u64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    pub core: Core,
    pub facts: Facts,
    pub effort: Effort,
    /// The processes, references and symbols that the state holds, sorted.
    pub leaves: Rc<[Value]>,
}

pub(crate) fn insert_sorted<T: Ord>(items: &mut Vec<T>, item: T) {
    if let Err(position) = items.binary_search(&item) {
        items.insert(position, item);
    }
}

impl Shared {
    pub fn trap(&self, slot: u32) -> Option<Value> {
        self.traps
            .iter()
            .find(|trap| trap.0 == slot)
            .map(|trap| trap.1)
    }

    pub fn link(&mut self, a: u32, b: u32) {
        insert_sorted(&mut self.links, (a, b));
        insert_sorted(&mut self.links, (b, a));
    }

    /// Whether the process has a name, a link, a monitor or a trap.
    pub fn mentions(&self, slot: u32) -> bool {
        self.names.iter().any(|name| name.1 == slot)
            || self.links.iter().any(|link| link.0 == slot)
            || (self.monitors.iter())
                .any(|monitor| monitor.watcher == slot || monitor.target == slot)
            || self.trap(slot).is_some()
    }

    /// Removes all that only a living process has.
    pub fn forget(&mut self, slot: u32) {
        self.names.retain(|name| name.1 != slot);
        self.links.retain(|link| link.0 != slot && link.1 != slot);
        self.monitors
            .retain(|m| m.watcher != slot && m.target != slot);
        self.traps.retain(|trap| trap.0 != slot);
        self.tasks.forget(slot);
    }

    pub fn stored(&self) -> impl Iterator<Item = Value> + '_ {
        self.stores.iter().flat_map(|store| &store.entries).copied()
    }

    pub fn values(&self) -> impl Iterator<Item = Value> + '_ {
        let names = self.names.iter().map(|name| name.0);
        let monitors = self.monitors.iter().flat_map(|m| [m.key, m.prefix]);
        let spaces = self.stores.iter().map(|store| store.space);
        let reasons = self.fates.iter().map(|fate| fate.1);
        let timers = self.unaddressed.iter();
        names
            .chain(timers.flat_map(|timer| [timer.0, timer.1.key, timer.1.message]))
            .chain(monitors)
            .chain(spaces)
            .chain(reasons)
            .chain(self.stored())
            .chain(self.tasks.values())
    }
}

impl State {
    fn index(&self, slot: u32) -> Result<usize, usize> {
        // Slots are mostly consecutive from one end of the list, which saves the binary search.
        let processes = &self.core.processes;
        let from_end = processes
            .last()
            .and_then(|last| (processes.len() + slot as usize).checked_sub(last.slot as usize + 1));
        let mut guesses = from_end.into_iter().chain([slot as usize]);
        match guesses.find(|index| {
            processes
                .get(*index)
                .is_some_and(|process| process.slot == slot)
        }) {
            Some(index) => Ok(index),
            None => processes.binary_search_by_key(&slot, |process| process.slot),
        }
    }

    pub fn process(&self, slot: u32) -> Option<&Process> {
        Some(&self.core.processes[self.index(slot).ok()?])
    }

    /// A process that is known to be alive.
    pub fn living(&self, slot: u32) -> &Process {
        self.process(slot).expect("the process is alive")
    }

    pub fn living_mut(&mut self, slot: u32) -> &mut Process {
        let index = self.index(slot).expect("the process is alive");
        &mut self.core.processes[index]
    }

    pub fn slots(&self) -> impl DoubleEndedIterator<Item = u32> + '_ {
        self.core.processes.iter().map(|process| process.slot)
    }

    pub fn add(&mut self, slot: u32, local: LocalId) {
        let process = Process {
            slot,
            local,
            mailbox: Rc::default(),
            sent: false,
            spoke: false,
            predates_clients: self.effort.calls == 0,
        };
        let index = self.index(slot).expect_err("the slot is free");
        self.core.processes.insert(index, process);
    }

    pub fn remove(&mut self, slot: u32) -> Option<Process> {
        let index = self.index(slot).ok()?;
        Some(self.core.processes.remove(index))
    }

    pub fn shared_mut(&mut self) -> &mut Shared {
        Rc::make_mut(&mut self.core.shared)
    }

    pub fn mailbox_mut(&mut self, slot: u32) -> &mut Mailbox {
        Rc::make_mut(&mut self.living_mut(slot).mailbox)
    }

    /// Sends a message, which is lost if the receiver has ended.
    pub fn post(&mut self, from: u32, to: u32, message: Value) {
        if self.process(to).is_some() {
            let mailbox = self.mailbox_mut(to);
            mailbox.post(from, message);
            if from == to {
                mailbox.deliver_from(from);
            }
        }
    }

    pub fn holds(&self, leaf: Value) -> bool {
        self.leaves.binary_search(&leaf).is_ok()
    }
}
