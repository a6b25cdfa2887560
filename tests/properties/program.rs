//! The programs that the properties are about.

/// Every value is below this.
pub const VALUES: u8 = 4;

#[derive(Clone, Debug)]
pub struct Program {
    pub variables: Vec<Variable>,
    pub threads: Vec<Thread>,
    /// In C, `main` runs the first thread's code itself, once it has created the others.
    pub main_takes_part: bool,
    /// That with which `main` reads the variables in the end.
    pub last_order: Order,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub initial: u8,
    /// It is no atomic, and is only loaded and stored.
    pub is_plain: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Thread {
    pub registers: usize,
    pub code: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Read(Read),
    /// Repeats the read until the test holds. A read after which it does not changes no value.
    Await(Read, Test),
    Store(usize, Operand, Order),
    Fence(Order),
    If(Test, Vec<Statement>, Vec<Statement>),
    /// Runs with the program's one mutex held.
    Locked(Vec<Statement>),
    /// Fails if all the tests hold.
    Forbid(Vec<Test>),
}

/// Puts the variable's old value into the register.
#[derive(Clone, Copy, Debug)]
pub struct Read {
    pub register: usize,
    pub variable: usize,
    pub access: Access,
    pub order: Order,
    /// That of a compare-exchange that fails.
    pub failure: Order,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Plain,
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    SeqCst,
}

impl Read {
    /// With the orders of Release-Acquire.
    pub fn new(register: usize, variable: usize, access: Access) -> Self {
        Self {
            register,
            variable,
            access,
            order: match access {
                Access::Load => Order::Acquire,
                _ => Order::AcquireRelease,
            },
            failure: Order::Acquire,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Access {
    Load,
    Exchange(u8),
    Xor(u8),
    CompareExchange { expected: u8, new: u8 },
}

#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Constant(u8),
    /// The register's value and one, modulo `VALUES`.
    Successor(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub register: usize,
    pub value: u8,
    pub is_equal: bool,
}

/// The final value of each register of each thread, and then of each variable.
pub type Outcome = Vec<u8>;

impl Access {
    pub fn written(self, old: u8) -> Option<u8> {
        match self {
            Self::Load => None,
            Self::Exchange(new) => Some(new),
            Self::Xor(mask) => Some(old ^ mask),
            Self::CompareExchange { expected, new } => (old == expected).then_some(new),
        }
    }
}

impl Test {
    pub fn holds(self, value: u8) -> bool {
        (value == self.value) == self.is_equal
    }
}
