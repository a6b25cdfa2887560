//! Random programs, biased towards those that tell the memory models apart.

use proptest::prelude::*;
use proptest::test_runner::TestRng;

use crate::program::{
    Access, Operand, Order, Program, Read, Statement, Test, Thread, VALUES, Variable,
};
use crate::support::random::chance;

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

/// Shrinking can take out the first so many statements of a program.
const STATEMENTS: usize = 48;

/// Which registers a statement can use depends on those before it, so a program is drawn whole.
/// It shrinks by losing statements, since a register that nothing sets holds 0.
pub fn shrinking(draw: impl Fn(&mut TestRng) -> Program) -> impl Strategy<Value = Program> {
    let whole = Just(()).prop_perturb(move |(), mut rng| draw(&mut rng));
    (whole, vec![chance(100); STATEMENTS]).prop_map(|(mut program, kept)| {
        let mut kept = kept.into_iter();
        for thread in &mut program.threads {
            thread.code = thinned(&thread.code, &mut kept);
        }
        program
    })
}

/// A branch or a lock that is not kept leaves the statements inside it.
fn thinned(code: &[Statement], kept: &mut impl Iterator<Item = bool>) -> Vec<Statement> {
    let thin = |statement: &Statement| match (kept.next() != Some(false), statement) {
        (true, Statement::If(test, then, otherwise)) => {
            vec![Statement::If(
                *test,
                thinned(then, kept),
                thinned(otherwise, kept),
            )]
        }
        (true, Statement::Locked(code)) => vec![Statement::Locked(thinned(code, kept))],
        (true, _) => vec![statement.clone()],
        (false, Statement::If(_, then, otherwise)) => {
            [thinned(then, kept), thinned(otherwise, kept)].concat()
        }
        (false, Statement::Locked(code)) => thinned(code, kept),
        (false, _) => Vec::new(),
    };
    code.iter().flat_map(thin).collect()
}

pub fn programs(shape: Shape) -> impl Strategy<Value = Program> {
    shrinking(move |rng| program(rng, shape))
}

pub fn program(rng: &mut TestRng, shape: Shape) -> Program {
    let count = [2, 2, 2, 3, 3, 4][rng.random_range(0..6)].min(shape.accesses / 2 + 1);
    let variable = |rng: &mut TestRng| Variable {
        initial: u8::from(rng.random_ratio(1, 8)),
        is_plain: rng.random_ratio(1, 5),
    };
    let variables = 2 + usize::from(count > 2 && rng.random_ratio(1, 3));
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
        main_takes_part: rng.random_ratio(1, 4),
        last_order: Order::Acquire,
    }
}

/// Threads with different numbers start at different variables.
pub fn thread(rng: &mut TestRng, variables: &[Variable], shape: Shape, number: usize) -> Thread {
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
    rng: &'a mut TestRng,
    variables: &'a [Variable],
    shape: Shape,
    next_variable: usize,
    registers: usize,
    made: usize,
}

impl Builder<'_> {
    fn percent(&mut self, chance: u8) -> bool {
        self.rng.random_range(0..100) < chance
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
                register: self.rng.random_range(0..self.registers),
                value: self.rng.random_range(0..2),
                is_equal: self.rng.random_bool(0.5),
            };
            let other_length = self.rng.random_range(0..2);
            return Statement::If(test, self.block(1), self.block(other_length));
        }
        if self.shape.mutex && self.percent(15) {
            let (outer, length) = (self.shape, self.rng.random_range(1..=room.min(2)));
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
        let new = self.rng.random_range(1..VALUES);
        if stores {
            let operand = if self.registers > 0 && self.percent(40) {
                Operand::Successor(self.rng.random_range(0..self.registers))
            } else {
                Operand::Constant(new)
            };
            return Statement::Store(variable, operand, Order::Release);
        }
        let expected = self.rng.random_range(0..VALUES).saturating_sub(1);
        let access = match self.rng.random_range(0..9) {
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
pub fn add_handover(rng: &mut TestRng, program: &mut Program) {
    let data = program.variables.len();
    program.variables.push(Variable {
        initial: 0,
        is_plain: true,
    });
    let store = Statement::Store(data, Operand::Constant(1), Order::Plain);
    program.threads[0].code.insert(0, store.clone());
    let user = rng.random_range(1..program.threads.len());
    let thread = &mut program.threads[user];
    let Some(register) = thread.registers.checked_sub(1) else {
        return;
    };
    let test = Test {
        register,
        value: rng.random_range(1..VALUES),
        is_equal: true,
    };
    if rng.random_bool(0.5) {
        thread.code.push(Statement::Fence(Order::Acquire));
    }
    let read = Statement::Read(Read::new(register, data, Access::Load));
    let access = if rng.random_bool(0.5) { store } else { read };
    thread
        .code
        .push(Statement::If(test, vec![access], Vec::new()));
}
