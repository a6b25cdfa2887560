//! What the atoms of a claim ask about a run.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use deadlock_model::{Expr, FunctionId, Label, Literal, Name};

#[derive(Clone, Debug, Default)]
pub struct Watch {
    /// Bit `i` of a valuation is the truth of atom `i`.
    pub atoms: Vec<Atom>,
    pub groups: Vec<Group>,
    /// The group of the process that a proof rule calls helpful.
    pub helpful: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Atom {
    /// As a reader of a counterexample sees it.
    pub text: String,
    pub question: Question,
}

/// A number is an index into the groups.
#[derive(Clone, Debug)]
pub enum Question {
    /// In the condition, `Expr::Var(i)` is the value of cell `i`.
    Test {
        condition: Expr,
        cells: Vec<Cell>,
    },
    /// Whether it holds before this time, at it and after it.
    Clock {
        milliseconds: i64,
        truths: [bool; 3],
    },
    /// The group has had a member, and has none that lives.
    Done(usize),
    /// A member is running one of these pieces of code, or something that it has called.
    Within(usize, Vec<CodeRange>),
    /// The latest message action of a member was to send one with this tag.
    Sent(usize, Name),
    Received(usize, Name),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeRange {
    pub function: FunctionId,
    pub labels: Range<Label>,
}

/// A variable in memory, or a part of one. Its value is the latest that was stored.
#[derive(Clone, Debug)]
pub struct Cell {
    /// The name of its block, where the key alone does not tell it from other variables.
    pub block: Option<Name>,
    pub key: Name,
    pub parts: Vec<Literal>,
    /// Only a block that a member of this group has allocated counts.
    pub owner: Option<usize>,
    /// A constant that it holds from the start of the run.
    pub initial: Option<Expr>,
    /// The words for the values from 0 on, if it has any.
    pub literals: Vec<Name>,
    pub is_set: Sighting,
}

/// The processes that go by one name.
#[derive(Clone, Debug)]
pub struct Group {
    pub admission: Admission,
    /// Only the one that is admitted as this number, counted from 1.
    pub instance: Option<u32>,
    pub has_member: Sighting,
}

#[derive(Clone, Debug)]
pub enum Admission {
    /// The process that runs the program.
    Main,
    /// One whose outermost named function is among these.
    StartsIn(Vec<FunctionId>),
    Registered(Name),
    /// One that is stored in this cell, or in a part of it.
    HeldIn(Cell),
}

/// Whether any step of any search has seen something. A claim about what none has seen is void.
#[derive(Clone, Debug, Default)]
pub struct Sighting(Arc<AtomicBool>);

impl Sighting {
    pub fn has_happened(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub(crate) fn note(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Watch {
    pub(crate) fn cells(&self) -> impl Iterator<Item = &Cell> {
        let tested = self.atoms.iter().flat_map(|atom| match &atom.question {
            Question::Test { cells, .. } => &cells[..],
            _ => &[],
        });
        let holders = self
            .groups
            .iter()
            .filter_map(|group| match &group.admission {
                Admission::HeldIn(cell) => Some(cell),
                _ => None,
            });
        tested.chain(holders)
    }
}
