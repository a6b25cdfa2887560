//! The memory models as axioms, by brute force. Shares no code and no idea with the checker.
//!
//! Each thread guesses the values that it reads. Then every choice of reads-from (`rf`), of the order
//! of each variable's writes (`co`) and of the order of the fences (`chain`) is put to the axioms.

use std::collections::{BTreeMap, BTreeSet};

use crate::checks::Model;
use crate::program::{Operand, Outcome, Program, Read, Statement, VALUES};

#[derive(Default)]
pub struct Allowed {
    /// Each with the fewest view switches that it takes under Release-Acquire.
    switches: BTreeMap<Outcome, usize>,
    pub executions: u64,
    /// Some thread can be left waiting, with the last write of its variable read in vain.
    pub can_hang: bool,
}

impl Allowed {
    pub fn outcomes(&self) -> BTreeSet<Outcome> {
        self.within(usize::MAX)
    }

    pub fn within(&self, view_bound: usize) -> BTreeSet<Outcome> {
        let cheap = self.switches.iter().filter(|own| *own.1 <= view_bound);
        cheap.map(|own| own.0.clone()).collect()
    }
}

/// A fence has no variable. A read-modify-write is one event.
#[derive(Clone, Copy, Default)]
struct Event {
    variable: Option<usize>,
    read: Option<u8>,
    written: Option<u8>,
    /// Its thread repeats it for ever.
    is_stuck: bool,
}

/// One way through a thread.
#[derive(Clone)]
struct Path {
    events: Vec<Event>,
    registers: Vec<u8>,
}

impl Path {
    fn is_stuck(&self) -> bool {
        self.events.last().is_some_and(|event| event.is_stuck)
    }

    fn with(mut self, event: Event) -> Self {
        if !self.is_stuck() {
            self.events.push(event);
        }
        self
    }

    fn reading(&self, read: Read, value: u8, is_stuck: bool) -> Self {
        let mut path = self.clone();
        path.registers[read.register] = value;
        path.with(Event {
            variable: Some(read.variable),
            read: Some(value),
            written: read.access.written(value).filter(|_| !is_stuck),
            is_stuck,
        })
    }

    /// The mutex is one more variable, which a lock changes from 0 to 1 and an unlock sets to 0.
    fn through(self, code: &[Statement], mutex: usize) -> Vec<Self> {
        code.iter().fold(vec![self], |paths, statement| {
            let step = |path: Self| path.step(statement, mutex);
            paths.into_iter().flat_map(step).collect()
        })
    }

    fn step(self, statement: &Statement, mutex: usize) -> Vec<Self> {
        match statement {
            _ if self.is_stuck() => vec![self],
            Statement::Read(read) => (0..VALUES)
                .map(|value| self.reading(*read, value, false))
                .collect(),
            Statement::Await(read, test) => (0..VALUES)
                .map(|value| self.reading(*read, value, !test.holds(value)))
                .collect(),
            Statement::Store(variable, operand) => {
                let value = match *operand {
                    Operand::Constant(value) => value,
                    Operand::Successor(register) => (self.registers[register] + 1) % VALUES,
                };
                vec![self.with(write(*variable, value))]
            }
            Statement::Fence => vec![self.with(Event::default())],
            Statement::If(test, then, otherwise) => {
                let holds = test.holds(self.registers[test.register]);
                self.through(if holds { then } else { otherwise }, mutex)
            }
            Statement::Locked(code) => {
                let lock = Event {
                    read: Some(0),
                    ..write(mutex, 1)
                };
                let paths = self.with(lock).through(code, mutex).into_iter();
                paths.map(|path| path.with(write(mutex, 0))).collect()
            }
            Statement::Forbid(_) => unreachable!("the axioms judge only final states"),
        }
    }
}

fn write(variable: usize, value: u8) -> Event {
    Event {
        variable: Some(variable),
        written: Some(value),
        ..Event::default()
    }
}

/// For each event, the set of those that it is related to.
#[derive(Clone)]
struct Relation(Vec<u64>);

impl Relation {
    fn new(size: usize, pairs: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut rows = vec![0; size];
        for (from, to) in pairs {
            rows[from] |= 1 << to;
        }
        Self(rows)
    }

    fn of_orders<'a>(size: usize, orders: impl IntoIterator<Item = &'a Vec<usize>>) -> Self {
        let steps = orders.into_iter().flat_map(|order| order.windows(2));
        Self::new(size, steps.map(|pair| (pair[0], pair[1]))).closure()
    }

    fn has(&self, from: usize, to: usize) -> bool {
        self.0[from] >> to & 1 == 1
    }

    fn union(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a | b).collect())
    }

    fn then(&self, other: &Self) -> Self {
        let events = 0..self.0.len();
        let row = |from| {
            let middles = events.clone().filter(|middle| self.has(from, *middle));
            middles.fold(0, |row, middle| row | other.0[middle])
        };
        Self(events.clone().map(row).collect())
    }

    fn closure(mut self) -> Self {
        for middle in 0..self.0.len() {
            for from in 0..self.0.len() {
                if self.has(from, middle) {
                    self.0[from] |= self.0[middle];
                }
            }
        }
        self
    }

    fn without_identity(self) -> Self {
        let rows = self.0.iter().enumerate();
        Self(rows.map(|(event, row)| row & !(1 << event)).collect())
    }

    fn is_irreflexive(&self) -> bool {
        (0..self.0.len()).all(|event| !self.has(event, event))
    }
}

/// Every way to take one item of each list.
fn product<T>(lists: &[Vec<T>]) -> Vec<Vec<&T>> {
    lists.iter().fold(vec![Vec::new()], |choices, list| {
        let longer = choices.iter().flat_map(|choice| {
            let with = move |item| [&choice[..], &[item]].concat();
            list.iter().map(with)
        });
        longer.collect()
    })
}

/// The orders of these events that agree with the relation.
fn linearisations(events: &[usize], before: &Relation) -> Vec<Vec<usize>> {
    if events.is_empty() {
        return vec![Vec::new()];
    }
    let mut orders = Vec::new();
    for (index, first) in events.iter().enumerate() {
        let rest = [&events[..index], &events[index + 1..]].concat();
        if rest.iter().all(|other| !before.has(*other, *first)) {
            let tails = linearisations(&rest, before).into_iter();
            orders.extend(tails.map(|tail| [vec![*first], tail].concat()));
        }
    }
    orders
}

pub fn allowed(program: &Program, model: Model) -> Allowed {
    let mutex = program.variables.len();
    let paths = program.threads.iter().map(|thread| {
        let start = Path {
            events: Vec::new(),
            registers: vec![0; thread.registers],
        };
        start.through(&thread.code, mutex)
    });
    let mut allowed = Allowed::default();
    for paths in product(&paths.collect::<Vec<_>>()) {
        judge(program, &paths, model, &mut allowed);
    }
    allowed
}

/// Adds the consistent executions in which the threads take these paths.
fn judge(program: &Program, paths: &[&Path], model: Model, allowed: &mut Allowed) {
    let initial = program.variables.iter().map(|own| own.initial).chain([0]);
    let mut events: Vec<Event> = (initial.enumerate())
        .map(|(variable, value)| write(variable, value))
        .collect();
    let (variables, mut threads) = (events.len(), Vec::new());
    for path in paths {
        let own = events.len()..events.len() + path.events.len();
        threads.push((0..variables).chain(own).collect());
        events.extend(&path.events);
    }
    let size = events.len();
    let those = |test: &dyn Fn(&Event) -> bool| -> Vec<usize> {
        (0..size).filter(|own| test(&events[*own])).collect()
    };
    let reads = those(&|event| event.read.is_some());
    let sources = reads.iter().map(|read| {
        let Event { variable, read, .. } = events[*read];
        those(&|event| (event.variable, event.written) == (variable, read))
    });
    let sources: Vec<_> = sources.collect();
    if sources.iter().any(Vec::is_empty) {
        return;
    }
    let po = Relation::of_orders(size, &threads);
    let orders = (0..variables).map(|variable| {
        let writes = those(&|event| event.variable == Some(variable) && event.written.is_some());
        linearisations(&writes, &po)
    });
    let orders: Vec<_> = orders.collect();
    let fences = those(&|event| event.variable.is_none());
    for sources in product(&sources) {
        let edges = || (sources.iter().map(|own| **own)).zip(reads.iter().copied());
        let porf = po.union(&Relation::new(size, edges())).closure();
        if !porf.is_irreflexive() {
            continue;
        }
        let read_from = Relation::new(size, edges().map(|(write, read)| (read, write)));
        let chains = match model {
            Model::Sc => vec![Vec::new()],
            Model::Ra => linearisations(&fences, &porf),
        };
        for chain in chains {
            let hb = porf.union(&Relation::of_orders(size, [&chain])).closure();
            // A read switches views unless its thread knew of the write already.
            let known = hb.then(&po).union(&po);
            let switches = edges()
                .chain(chain.windows(2).map(|pair| (pair[0], pair[1])))
                .filter(|(write, read)| !known.has(*write, *read))
                .count();
            for orders in product(&orders) {
                let co = Relation::of_orders(size, orders.iter().copied());
                let fr = read_from.then(&co).without_identity();
                let is_consistent = match model {
                    Model::Sc => porf.union(&co).union(&fr).closure().is_irreflexive(),
                    Model::Ra => [&hb, &co.then(&hb), &fr.then(&hb), &fr.then(&co)]
                        .iter()
                        .all(|relation| relation.is_irreflexive()),
                };
                if !is_consistent {
                    continue;
                }
                if paths.iter().any(|path| path.is_stuck()) {
                    let mut stuck = reads.iter().filter(|read| events[**read].is_stuck);
                    allowed.can_hang |= stuck.all(|read| fr.0[*read] == 0);
                    continue;
                }
                let registers = paths.iter().flat_map(|path| path.registers.iter().copied());
                let memory = orders[..variables - 1].iter();
                let memory = memory.filter_map(|order| events[*order.last()?].written);
                let outcome = registers.chain(memory).collect();
                let fewest = allowed.switches.entry(outcome).or_insert(switches);
                *fewest = switches.min(*fewest);
                allowed.executions += 1;
            }
        }
    }
}
