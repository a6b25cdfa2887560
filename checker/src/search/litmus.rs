//! Enumerates the executions of a litmus test, each exactly once, and so can count them as herd does.
//!
//! An execution is a choice of the write that each read sees and of the order of the writes. The
//! threads take turns, and one that has been passed over sleeps: it may only do what it could not
//! have done then. No state is stored.

use std::collections::BTreeMap;

use deadlock_model::{MemoryOp, Op, Race, Supply, TaskOp, Term, Value};

use crate::semantics::local::{Action, Input, LocalId, Machine};
use crate::semantics::memory::{Holder, Location, MAX_MESSAGES, Pool, stamp_of};
use crate::semantics::state::State;
use crate::witness::plain_word;
use crate::{Bound, Executions};

#[derive(Clone)]
struct Node {
    threads: Vec<Thread>,
    pool: Pool,
    /// For each location, when each of its messages was written, and when it was last read.
    births: Vec<Vec<u16>>,
    read_at: Vec<u16>,
    clock: u16,
    switches: u16,
}

#[derive(Clone, Copy)]
struct Thread {
    local: LocalId,
    /// When it was last passed over at its operation.
    asleep_since: Option<u16>,
}

/// What an operation does to its location.
#[derive(Clone, Copy)]
struct Effect {
    location: Location,
    /// The message that it reads, or after which it writes.
    index: usize,
    reads: bool,
    written: Option<Value>,
}

struct Enumeration<'a> {
    machine: Machine<'a>,
    race: &'a Race,
    /// The last location is that of the fences, and has no address.
    addresses: Vec<Value>,
    outcomes: BTreeMap<Vec<Value>, u64>,
    nodes: usize,
    /// Threads have no memory of their own, and no unknowns.
    blank: State,
}

/// `None` if the test has a loop, or anything else that needs a search with stored states.
pub(crate) fn executions<'a>(mut machine: Machine<'a>, race: &'a Race) -> Option<Executions> {
    machine.origins = vec![None; race.threads.len()];
    let (mut addresses, mut pool) = (Vec::new(), Pool::default());
    for (address, value) in &race.variables {
        pool.open(addresses.len(), machine.compute(|e| e.eval(value, &[]))?);
        addresses.push(machine.compute(|e| e.eval(address, &[]))?);
    }
    pool.open(addresses.len(), Value::OK);
    let mut root = Node {
        threads: Vec::new(),
        pool,
        births: vec![vec![0]; addresses.len() + 1],
        read_at: vec![0; addresses.len() + 1],
        clock: 0,
        switches: 0,
    };
    let mut search = Enumeration {
        machine,
        race,
        addresses,
        outcomes: BTreeMap::new(),
        nodes: 0,
        blank: State::default(),
    };
    for (thread, function) in race.threads.iter().enumerate() {
        let machine = &mut search.machine;
        let closure = machine.heap.make(Term::Closure(*function, [].into()));
        let dictionary = machine.empty_dictionary();
        let start = machine.outside_code(Action::Start, &[closure], dictionary);
        root.threads
            .push(search.resume(thread, start, Input::Begin)?);
    }
    search.explore(root)?;
    let heap = &search.machine.heap;
    let words = |values: &[Value]| {
        values
            .iter()
            .map(|value| plain_word(heap, *value))
            .collect()
    };
    Some(Executions {
        outcomes: (search.outcomes.iter())
            .map(|(values, count)| (words(values), *count))
            .collect(),
        states: search.nodes,
        bound: search.machine.bound,
        defects: Vec::new(),
    })
}

impl Enumeration<'_> {
    fn resume(&mut self, thread: usize, local: LocalId, input: Input) -> Option<Thread> {
        let supply = Supply {
            owner: thread as u32,
            next: 0,
        };
        match &self
            .machine
            .step(local, input, supply, &self.blank)
            .successors[..]
        {
            [only] if only.memory.is_none() => Some(Thread {
                local: only.local,
                asleep_since: None,
            }),
            _ => None,
        }
    }

    fn explore(&mut self, mut node: Node) -> Option<()> {
        self.nodes += 1;
        if self.nodes > self.machine.scenario.limits.states
            || usize::from(node.clock) >= MAX_MESSAGES - 1
        {
            return None;
        }
        let mut has_ended = true;
        for thread in 0..node.threads.len() {
            let action = self.machine.local(node.threads[thread].local).action;
            if action == (Action::Finish { raised: false }) {
                continue;
            }
            has_ended = false;
            for effect in self.effects(&node, thread)? {
                self.follow(node.clone(), thread, effect)?;
            }
            // A weak store can be put anywhere among the writes that are still to come.
            let is_store = matches!(action, Action::Op(Op::Memory(MemoryOp::Store(_))));
            if is_store && self.machine.scenario.is_weak() {
                break;
            }
            node.threads[thread].asleep_since = Some(node.clock);
        }
        if has_ended {
            let locals = node
                .threads
                .iter()
                .map(|thread| self.machine.local(thread.local));
            let registers =
                locals.flat_map(|local| self.machine.heap.term(local.operands[0]).children());
            let last = |location: &usize| Some(node.pool.history(*location).last()?.value);
            let memory = self.race.observed.iter().filter_map(last);
            *self
                .outcomes
                .entry(registers.chain(memory).collect())
                .or_default() += 1;
        }
        Some(())
    }

    fn effects(&mut self, node: &Node, thread: usize) -> Option<Vec<Effect>> {
        let Thread {
            local,
            asleep_since,
        } = node.threads[thread];
        let (action, operands) = (
            self.machine.local(local).action,
            &self.machine.local(local).operands,
        );
        let (location, stored) = match action {
            Action::Op(Op::Task(TaskOp::Fence(_))) => (self.addresses.len(), None),
            Action::Op(Op::Memory(op)) => (
                self.addresses
                    .iter()
                    .position(|address| *address == operands[0])?,
                matches!(op, MemoryOp::Store(_)).then(|| operands[1]),
            ),
            _ => return None,
        };
        let (view, is_weak) = (
            node.pool.view(Holder::Process(thread as u32)),
            self.machine.scenario.is_weak(),
        );
        let history = node.pool.history(location);
        let mut effects = Vec::new();
        for index in node.pool.readable(&view, location) {
            let written = match action {
                _ if !is_weak && index + 1 < history.len() => continue,
                Action::Op(Op::Task(_)) => Some(Value::OK),
                _ if stored.is_some() => stored,
                _ => self.machine.written(local, history[index].value)?,
            };
            let is_new = asleep_since.is_none_or(|since| {
                node.births[location][index] > since
                    || (!is_weak && written.is_some() && node.read_at[location] > since)
            });
            if is_new && (written.is_none() || node.pool.has_room(location, index)) {
                effects.push(Effect {
                    location,
                    index,
                    reads: stored.is_none(),
                    written,
                });
            }
        }
        Some(effects)
    }

    fn follow(&mut self, mut node: Node, thread: usize, effect: Effect) -> Option<()> {
        let Effect {
            location,
            index,
            reads,
            written,
        } = effect;
        let holder = Holder::Process(thread as u32);
        let mut result = Value::OK;
        node.clock += 1;
        if reads {
            node.switches += u16::from(stamp_of(index) > node.pool.view(holder).get(location));
            let bound = self.machine.scenario.limits.view_switches;
            if bound.is_some_and(|bound| node.switches > bound) {
                self.machine.hit(Bound::ViewSwitches);
                return Some(());
            }
            result = node.pool.history(location)[index].value;
            node.pool.read(holder, location, index);
            node.read_at[location] = node.clock;
        }
        if let Some(value) = written {
            node.pool.write(holder, (location, index), value, reads);
            node.births[location].insert(index + 1, node.clock);
        }
        node.threads[thread] =
            self.resume(thread, node.threads[thread].local, Input::Result(result))?;
        self.explore(node)
    }
}
