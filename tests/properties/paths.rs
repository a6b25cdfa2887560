//! The ways through the threads of a program, each of which guesses the values that it reads.

use crate::program::{Access, Operand, Order, Program, Read, Statement, VALUES};

/// A fence has no variable. A read-modify-write is one event.
#[derive(Clone, Copy)]
pub struct Event {
    pub variable: Option<usize>,
    pub read: Option<u8>,
    pub written: Option<u8>,
    pub order: Order,
    /// Its thread repeats it for ever.
    pub is_stuck: bool,
}

/// One way through a thread.
#[derive(Clone)]
pub struct Path {
    pub events: Vec<Event>,
    pub registers: Vec<u8>,
}

impl Path {
    pub fn is_stuck(&self) -> bool {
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
        let written = read.access.written(value);
        let has_failed = matches!(read.access, Access::CompareExchange { .. }) && written.is_none();
        path.with(Event {
            order: if has_failed { read.failure } else { read.order },
            variable: Some(read.variable),
            read: Some(value),
            written: written.filter(|_| !is_stuck),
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
            Statement::Store(variable, operand, order) => {
                let value = match *operand {
                    Operand::Constant(value) => value,
                    Operand::Successor(register) => (self.registers[register] + 1) % VALUES,
                };
                vec![self.with(write(*variable, value, *order))]
            }
            Statement::Fence(order) => vec![self.with(Event {
                variable: None,
                written: None,
                ..write(0, 0, *order)
            })],
            Statement::If(test, then, otherwise) => {
                let holds = test.holds(self.registers[test.register]);
                self.through(if holds { then } else { otherwise }, mutex)
            }
            Statement::Locked(code) => {
                let lock = Event {
                    read: Some(0),
                    ..write(mutex, 1, Order::Acquire)
                };
                let paths = self.with(lock).through(code, mutex).into_iter();
                paths
                    .map(|path| path.with(write(mutex, 0, Order::Release)))
                    .collect()
            }
            Statement::Forbid(_) => unreachable!("the axioms judge only final states"),
        }
    }
}

pub fn write(variable: usize, value: u8, order: Order) -> Event {
    Event {
        variable: Some(variable),
        written: Some(value),
        read: None,
        order,
        is_stuck: false,
    }
}

/// For each thread. The mutex comes after the variables.
pub fn paths(program: &Program) -> Vec<Vec<Path>> {
    let paths = program.threads.iter().map(|thread| {
        let start = Path {
            events: Vec::new(),
            registers: vec![0; thread.registers],
        };
        start.through(&thread.code, program.variables.len())
    });
    paths.collect()
}
