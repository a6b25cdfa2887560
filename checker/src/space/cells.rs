//! A state as a row of small numbers: it is cut into cells, and each cell numbers its own contents.

use std::collections::BTreeSet;
use std::rc::Rc;

use deadlock_model::{Facts, Interner, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::symmetry::Anonymous;
use crate::semantics::independence::cell::{Cell, Token};
use crate::semantics::local::{Action, LocalId};
use crate::semantics::mailbox::Mailbox;
use crate::semantics::memory::Pool;
use crate::semantics::state::{Core, Effort, Process, Shared, State, Store, insert_sorted};
use crate::semantics::tasking::{OpenCall, Tasks};
use crate::semantics::transition::World;

/// The position of a cell in a row.
pub(crate) type Column = u32;
/// The number of a cell's content in its column. 0 is empty, as is all beyond the end of a row.
pub(crate) type Code = u32;
pub(crate) type Writes = SmallVec<[(Column, Code); 4]>;

pub(crate) const REGISTRY: Column = 0;
pub(crate) const READINGS: Column = 1;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Content {
    Registry(Box<Registry>),
    Readings(Rc<[Value]>),
    Memory(Value),
    Pool(Rc<Pool>),
    Stores(Vec<Store>),
    Own(Own),
    Mailbox(Rc<Mailbox>),
    Calls(Vec<OpenCall>),
    Holder(u32),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Registry {
    /// Each process, and whether it is idle.
    living: Vec<(u32, bool)>,
    /// Without its stores, calls and locks.
    shared: Shared,
    facts: Facts,
    counters: Counters,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Counters {
    switches: u16,
    current: Option<u32>,
    booted: u32,
    degraded: bool,
    misused: bool,
    calls: u16,
    approximate: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Own {
    local: LocalId,
    sent: bool,
    predates_clients: bool,
    locks: SmallVec<[Value; 2]>,
}

/// What any thread may know about the codes, without their contents.
#[derive(Default)]
pub(crate) struct Legend {
    /// For each code of the registry but 0, the slots of the processes.
    living: Vec<Box<[u32]>>,
    /// For each column and each of its codes but 0.
    tokens: Vec<Vec<Box<[Token]>>>,
    /// Where symmetry is used, each column of a process with the digest of the local of each of its codes but 0.
    locals: Option<Vec<(Column, Vec<u64>)>>,
    /// The locals at which processes have been found to be told apart.
    pub distinct: FxHashSet<u64>,
}

pub(crate) fn code_at(row: &[Code], column: Column) -> Code {
    row.get(column as usize).copied().unwrap_or(0)
}

impl Legend {
    pub fn living(&self, row: &[Code]) -> &[u32] {
        let index = code_at(row, REGISTRY).checked_sub(1);
        index.map_or(&[], |index| &self.living[index as usize])
    }

    /// Whether two processes are at the same local, and may be interchangeable.
    pub fn may_have_twins(&self, row: &[Code]) -> bool {
        let mut seen = SmallVec::<[u64; 32]>::new();
        for (column, locals) in self.locals.iter().flatten() {
            if let Some(index) = code_at(row, *column).checked_sub(1)
                && let local = locals[index as usize]
            {
                if seen.contains(&local) && !self.distinct.contains(&local) {
                    return true;
                }
                seen.push(local);
            }
        }
        false
    }

    pub fn holds(&self, column: Column, code: Code, token: Token) -> bool {
        code > 0
            && self.tokens[column as usize][code as usize - 1]
                .binary_search(&token)
                .is_ok()
    }

    pub fn holders(&self, row: &[Code], token: Token) -> u32 {
        let cells = (0..).zip(row);
        cells
            .filter(|(column, code)| self.holds(*column, **code, token))
            .count() as u32
    }
}

pub(crate) struct Cells {
    columns: Interner<Cell>,
    contents: Vec<Interner<Content>>,
    /// Roughly, what the contents take.
    pub bytes: usize,
    pub legend: Legend,
}

impl Cells {
    pub fn new(uses_symmetry: bool) -> Self {
        let mut cells = Self {
            columns: Interner::default(),
            contents: Vec::new(),
            bytes: 0,
            legend: Legend {
                locals: uses_symmetry.then(Vec::new),
                ..Legend::default()
            },
        };
        cells.column(Cell::Registry);
        cells.column(Cell::Readings);
        cells
    }

    pub fn column(&mut self, cell: Cell) -> Column {
        let (column, is_new) = self.columns.insert_full(cell);
        if is_new {
            self.contents.push(Interner::default());
            self.legend.tokens.push(Vec::new());
        }
        column as Column
    }

    pub fn cell(&self, column: Column) -> Cell {
        self.columns[column as usize]
    }

    pub fn readings(&self, code: Code) -> Rc<[Value]> {
        match self.content(READINGS, code) {
            Some(Content::Readings(readings)) => readings.clone(),
            _ => Rc::default(),
        }
    }

    fn content(&self, column: Column, code: Code) -> Option<&Content> {
        Some(&self.contents[column as usize][code.checked_sub(1)? as usize])
    }

    pub fn state(&self, world: &mut World, row: &[Code]) -> State {
        let (mut state, mut shared) = (State::default(), Shared::default());
        let mut mailboxes = Vec::new();
        for (column, code) in (0..).zip(row) {
            let Some(content) = self.content(column, *code) else {
                continue;
            };
            match (self.cell(column), content) {
                // It is the first column, so nothing is overwritten.
                (_, Content::Registry(registry)) => {
                    shared = registry.shared.clone();
                    state.facts = registry.facts.clone();
                    registry.counters.restore(&mut state);
                }
                (_, Content::Readings(readings)) => state.core.readings = readings.clone(),
                (_, Content::Memory(memory)) => state.core.memory = *memory,
                (_, Content::Pool(pool)) => state.core.pool = pool.clone(),
                (_, Content::Stores(stores)) => shared.stores.clone_from(stores),
                (Cell::Own(slot), Content::Own(own)) => state.core.processes.push(Process {
                    slot,
                    local: own.local,
                    mailbox: Rc::default(),
                    sent: own.sent,
                    spoke: false,
                    predates_clients: own.predates_clients,
                }),
                (Cell::Mailbox(slot), Content::Mailbox(mailbox)) => mailboxes.push((slot, mailbox)),
                (Cell::Lock(address), Content::Holder(slot)) => {
                    insert_sorted(&mut shared.tasks.locks, (address, *slot));
                }
                (cell, Content::Calls(calls)) => {
                    let is_queue = matches!(cell, Cell::Queues(_));
                    let own = calls.iter().filter(|c| c.call_mode().is_some() == is_queue);
                    own.for_each(|call| shared.tasks.put_call(*call));
                }
                _ => unreachable!("each cell has one kind of content"),
            }
        }
        state.core.shared = Rc::new(shared);
        (state.core.processes).sort_unstable_by_key(|process| process.slot);
        for (slot, mailbox) in mailboxes {
            state.living_mut(slot).mailbox = mailbox.clone();
        }
        world.gather_leaves(&mut state);
        state
    }

    /// What turns the row of one state into that of the other.
    pub fn changes(&mut self, world: &World, before: &State, after: &State) -> Writes {
        let mut writes = Writes::new();
        for cell in changed_cells(world, before, after) {
            let column = self.column(cell);
            let code = content_of(world, after, cell)
                .map_or(0, |content| self.intern(world, column, content));
            writes.push((column, code));
        }
        writes
    }

    fn intern(&mut self, world: &World, column: Column, content: Content) -> Code {
        let contents = &mut self.contents[column as usize];
        let (index, is_new) = contents.insert_full(content);
        if is_new {
            let content = &contents[index];
            if let Content::Registry(registry) = content {
                let slots = registry.living.iter().map(|process| process.0);
                self.legend.living.push(slots.collect());
            }
            if let (Content::Own(own), Some(locals)) = (content, &mut self.legend.locals)
                && let Cell::Own(slot) = self.columns[column as usize]
            {
                let digest = Anonymous::of(world, slot, own.local).digest();
                match locals.iter_mut().find(|other| other.0 == column) {
                    Some(known) => known.1.push(digest),
                    None => locals.push((column, vec![digest])),
                }
            }
            self.legend.tokens[column as usize].push(content.tokens(world));
            self.bytes += content.bytes();
        }
        index as Code + 1
    }
}

impl Counters {
    fn of(state: &State) -> Self {
        let (core, effort) = (&state.core, state.effort);
        Self {
            switches: core.switches,
            current: core.current,
            booted: core.booted,
            degraded: core.degraded,
            misused: core.misused,
            calls: effort.calls,
            approximate: effort.approximate,
        }
    }

    fn restore(self, state: &mut State) {
        let core = &mut state.core;
        (core.switches, core.current, core.booted) = (self.switches, self.current, self.booted);
        (core.degraded, core.misused) = (self.degraded, self.misused);
        state.effort = Effort {
            assumed: Default::default(),
            calls: self.calls,
            polls: 0,
            approximate: self.approximate,
            // A row does not store this, so every process counts as having had a message.
            fed: u64::MAX,
        };
    }
}

impl Content {
    fn tokens(&self, world: &World) -> Box<[Token]> {
        let values: Vec<Value> = match self {
            Self::Registry(registry) => registry.shared.values().collect(),
            Self::Memory(memory) => vec![*memory],
            Self::Stores(stores) => {
                let values = |store: &Store| [&[store.space], &store.entries[..]].concat();
                stores.iter().flat_map(values).collect()
            }
            Self::Own(own) => world.machine.traits(own.local).leaves.clone(),
            Self::Mailbox(mailbox) => mailbox.values().collect(),
            Self::Calls(calls) => calls.iter().flat_map(OpenCall::values).collect(),
            // No step is cached while the pool has messages, and the others hold nothing alive.
            Self::Pool(_) | Self::Readings(_) | Self::Holder(_) => Vec::new(),
        };
        let heap = &world.machine.heap;
        let leaves = values.iter().flat_map(|value| heap.leaves(*value));
        let tokens = BTreeSet::from_iter(leaves.filter_map(|leaf| Token::of(heap, *leaf)));
        tokens.into_iter().collect()
    }

    fn bytes(&self) -> usize {
        let own = match self {
            Self::Registry(registry) => 500 + 40 * registry.living.len(),
            Self::Pool(pool) => 200 + 100 * (pool.locations().count() + pool.holders().count()),
            Self::Stores(stores) => stores
                .iter()
                .map(|store| 48 + 4 * store.entries.len())
                .sum(),
            Self::Mailbox(mailbox) => 200 + 32 * mailbox.len(),
            Self::Calls(calls) => size_of_val(&calls[..]),
            _ => 0,
        };
        2 * size_of::<Self>() + own
    }
}

fn living<'a>(world: &'a World, state: &'a State) -> impl Iterator<Item = (u32, bool)> + 'a {
    let is_idle = |process: &Process| world.machine.local(process.local).action == Action::Idle;
    (state.core.processes.iter()).map(move |process| (process.slot, is_idle(process)))
}

fn calls_in(tasks: &Tasks, cell: Cell) -> impl Iterator<Item = &OpenCall> {
    tasks.calls.iter().filter(move |call| match cell {
        Cell::Queues(owner) => call.owner == owner && call.call_mode().is_some(),
        _ => cell == Cell::Calls(call.caller),
    })
}

fn content_of(world: &World, state: &State, cell: Cell) -> Option<Content> {
    let (core, tasks) = (&state.core, state.tasks());
    Some(match cell {
        Cell::Registry => {
            let mut shared = Shared::clone(&core.shared);
            (shared.stores, shared.tasks.calls, shared.tasks.locks) = Default::default();
            Content::Registry(Box::new(Registry {
                living: living(world, state).collect(),
                shared,
                facts: state.facts.clone(),
                counters: Counters::of(state),
            }))
        }
        Cell::Readings if !core.readings.is_empty() => Content::Readings(core.readings.clone()),
        Cell::Memory if core.memory != Value::default() => Content::Memory(core.memory),
        Cell::Pool if *core.pool != Pool::default() => Content::Pool(core.pool.clone()),
        Cell::Stores if !core.shared.stores.is_empty() => {
            Content::Stores(core.shared.stores.clone())
        }
        Cell::Own(slot) => {
            let process = state.process(slot)?;
            let locks = tasks.locks.iter().filter(|lock| lock.1 == slot);
            Content::Own(Own {
                local: process.local,
                sent: process.sent,
                predates_clients: process.predates_clients,
                locks: locks.map(|lock| lock.0).collect(),
            })
        }
        Cell::Mailbox(slot) if *state.process(slot)?.mailbox != Mailbox::default() => {
            Content::Mailbox(state.living(slot).mailbox.clone())
        }
        Cell::Calls(_) | Cell::Queues(_) if calls_in(tasks, cell).next().is_some() => {
            Content::Calls(calls_in(tasks, cell).copied().collect())
        }
        Cell::Lock(address) => Content::Holder(tasks.holder(address)?),
        _ => return None,
    })
}

pub(crate) fn changed_cells(world: &World, before: &State, after: &State) -> SmallVec<[Cell; 8]> {
    let (old, new): (&Core, &Core) = (&before.core, &after.core);
    let mut cells = SmallVec::new();
    let mut note = |cell, has_changed: bool| {
        if has_changed && !cells.contains(&cell) {
            cells.push(cell);
        }
    };
    note(
        Cell::Registry,
        !living(world, before).eq(living(world, after))
            || before.facts != after.facts
            || Counters::of(before) != Counters::of(after),
    );
    note(Cell::Readings, old.readings != new.readings);
    note(Cell::Memory, old.memory != new.memory);
    note(Cell::Pool, old.pool != new.pool);
    for (process, other) in (old.processes.iter().map(|process| (process, after)))
        .chain((new.processes.iter()).map(|process| (process, before)))
    {
        let twin = other.process(process.slot);
        let own = |process: &Process| (process.local, process.sent, process.predates_clients);
        note(Cell::Own(process.slot), twin.map(own) != Some(own(process)));
        let has_same_mail = match twin {
            Some(twin) => twin.mailbox == process.mailbox,
            None => *process.mailbox == Mailbox::default(),
        };
        note(Cell::Mailbox(process.slot), !has_same_mail);
    }
    if Rc::ptr_eq(&old.shared, &new.shared) {
        return cells;
    }
    note(Cell::Registry, !old.shared.has_same_registry(&new.shared));
    note(Cell::Stores, old.shared.stores != new.shared.stores);
    for (tasks, other) in [
        (before.tasks(), after.tasks()),
        (after.tasks(), before.tasks()),
    ] {
        for lock in tasks
            .locks
            .iter()
            .filter(|lock| !other.locks.contains(lock))
        {
            note(Cell::Lock(lock.0), true);
            note(Cell::Own(lock.1), true);
        }
        for call in &tasks.calls {
            note(Cell::Calls(call.caller), !other.calls.contains(call));
            let queues = Cell::Queues(call.owner);
            note(
                queues,
                call.call_mode().is_some() && !calls_in(tasks, queues).eq(calls_in(other, queues)),
            );
        }
    }
    cells
}

impl Shared {
    fn has_same_registry(&self, other: &Self) -> bool {
        let Self {
            names,
            links,
            monitors,
            traps,
            stores: _,
            unaddressed,
            fates,
            published,
            clock,
            tasks:
                Tasks {
                    dependents,
                    calls: _,
                    locks: _,
                    arms,
                    interrupts,
                    failures,
                    detached,
                    is_shutting_down,
                    has_spawned,
                },
        } = self;
        let tasks = &other.tasks;
        (names, links, monitors) == (&other.names, &other.links, &other.monitors)
            && (unaddressed, clock) == (&other.unaddressed, &other.clock)
            && (traps, fates, published) == (&other.traps, &other.fates, &other.published)
            && (dependents, arms) == (&tasks.dependents, &tasks.arms)
            && (detached, is_shutting_down) == (&tasks.detached, &tasks.is_shutting_down)
            && *has_spawned == tasks.has_spawned
            && (interrupts, failures) == (&tasks.interrupts, &tasks.failures)
    }
}
