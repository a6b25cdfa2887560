//! Random programs, biased towards those that tell the memory models apart.

use fastrand::Rng;

use crate::program::{
    Access, Operand, Order, Program, Read, Statement, Test, Thread, VALUES, Variable,
};

/// What a program may have besides loads, stores and branches.
#[derive(Clone, Copy)]
pub struct Shape {
    /// About how many accesses all threads make together.
    pub accesses: usize,
    /// Read-modify-writes and fences.
    pub updates: bool,
    pub loops: bool,
    pub mutex: bool,
}

impl Shape {
    pub const LITMUS: Self = Self {
        accesses: 7,
        updates: true,
        loops: false,
        mutex: false,
    };
    pub const C: Self = Self {
        mutex: true,
        ..Self::LITMUS
    };
}

pub fn program(rng: &mut Rng, shape: Shape) -> Program {
    let count = [2, 2, 2, 3, 3, 4][rng.usize(..6)].min(shape.accesses / 2 + 1);
    let variable = |rng: &mut Rng| Variable {
        initial: u8::from(rng.u8(..8) == 0),
        is_plain: rng.u8(..5) == 0,
    };
    let variables = 2 + usize::from(count > 2 && rng.u8(..3) == 0);
    let variables: Vec<_> = (0..variables).map(|_| variable(rng)).collect();
    let threads = (0..count).map(|number| {
        let length = (shape.accesses + number) / count;
        thread(
            rng,
            &variables,
            Shape {
                accesses: length,
                ..shape
            },
            number,
        )
    });
    Program {
        threads: threads.collect(),
        variables,
        main_takes_part: rng.u8(..4) == 0,
        last_order: Order::Acquire,
    }
}

/// Threads with different numbers start at different variables.
pub fn thread(rng: &mut Rng, variables: &[Variable], shape: Shape, number: usize) -> Thread {
    let mut builder = Builder {
        rng,
        variables,
        shape,
        next_variable: number,
        registers: 0,
        made: 0,
    };
    let code = builder.block(shape.accesses);
    Thread {
        registers: builder.registers,
        code,
    }
}

struct Builder<'a> {
    rng: &'a mut Rng,
    variables: &'a [Variable],
    shape: Shape,
    next_variable: usize,
    registers: usize,
    made: usize,
}

impl Builder<'_> {
    fn percent(&mut self, chance: u8) -> bool {
        self.rng.u8(..100) < chance
    }

    fn block(&mut self, length: usize) -> Vec<Statement> {
        let (end, mut code) = (self.made + length, Vec::new());
        while self.made < end {
            if self.shape.updates && self.made > 0 && self.percent(22) {
                code.push(Statement::Fence(Order::SeqCst));
            }
            code.push(self.statement(end - self.made));
        }
        code
    }

    fn statement(&mut self, room: usize) -> Statement {
        if self.registers > 0 && self.percent(20) {
            let test = Test {
                register: self.rng.usize(..self.registers),
                value: self.rng.u8(..2),
                is_equal: self.rng.bool(),
            };
            let other_length = self.rng.usize(..2);
            return Statement::If(test, self.block(1), self.block(other_length));
        }
        if self.shape.mutex && self.percent(15) {
            let (outer, length) = (self.shape, self.rng.usize(1..=room.min(2)));
            (self.shape.mutex, self.shape.loops) = (false, false);
            let code = self.block(length);
            self.shape.loops = outer.loops;
            return Statement::Locked(code);
        }
        self.access()
    }

    fn access(&mut self) -> Statement {
        // Weak behaviour takes a write, and then an access to another variable.
        let variable = self.next_variable % self.variables.len();
        self.next_variable += usize::from(self.percent(80));
        let stores = self.percent(if self.made == 0 { 70 } else { 35 });
        self.made += 1;
        let new = self.rng.u8(1..VALUES);
        if stores {
            let operand = if self.registers > 0 && self.percent(40) {
                Operand::Successor(self.rng.usize(..self.registers))
            } else {
                Operand::Constant(new)
            };
            return Statement::Store(variable, operand, Order::Release);
        }
        let expected = self.rng.u8(..VALUES).saturating_sub(1);
        let access = match self.rng.u8(..9) {
            _ if !self.shape.updates || self.variables[variable].is_plain => Access::Load,
            0 => Access::Exchange(new),
            1 => Access::Xor(new),
            2..=4 => Access::CompareExchange { expected, new },
            _ => Access::Load,
        };
        let register = self.registers;
        self.registers += 1;
        let read = Read::new(register, variable, access);
        let (value, is_equal) = match access {
            _ if !self.shape.loops || self.percent(50) => return Statement::Read(read),
            Access::Xor(_) => return Statement::Read(read),
            Access::Load => (expected, self.percent(25)),
            Access::Exchange(new) => (new, false),
            Access::CompareExchange { expected, .. } => (expected, true),
        };
        let until = Test {
            register,
            value,
            is_equal,
        };
        Statement::Await(read, until)
    }
}

/// Adds a plain variable that the first thread writes at its start. Another uses it at its end, if its
/// last read has seen some write.
pub fn add_handover(rng: &mut Rng, program: &mut Program) {
    let data = program.variables.len();
    program.variables.push(Variable {
        initial: 0,
        is_plain: true,
    });
    let store = Statement::Store(data, Operand::Constant(1), Order::Plain);
    program.threads[0].code.insert(0, store.clone());
    let user = rng.usize(1..program.threads.len());
    let thread = &mut program.threads[user];
    let Some(register) = thread.registers.checked_sub(1) else {
        return;
    };
    let test = Test {
        register,
        value: rng.u8(1..VALUES),
        is_equal: true,
    };
    if rng.bool() {
        thread.code.push(Statement::Fence(Order::Acquire));
    }
    let read = Statement::Read(Read::new(register, data, Access::Load));
    let access = if rng.bool() { store } else { read };
    thread
        .code
        .push(Statement::If(test, vec![access], Vec::new()));
}
