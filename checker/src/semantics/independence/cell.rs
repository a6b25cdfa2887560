//! The parts of a state that a step can depend on.

use deadlock_model::{Heap, Symbol, Term, Value};

use crate::semantics::local::EPOCH_SHIFT;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cell {
    /// Who is alive, and all else that seldom changes. Every step reads it.
    Registry,
    Readings,
    Memory,
    Pool,
    Stores,
    Own(u32),
    Mailbox(u32),
    /// The open calls of a caller. Those that are queued are in [`Cell::Queues`] as well.
    Calls(u32),
    Queues(Value),
    Lock(Value),
}

/// What a step can depend on wherever in the state it is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Token {
    Process(u32),
    /// The references and unknowns that one step of a process has made.
    Epoch {
        owner: u32,
        epoch: u32,
    },
}

impl Token {
    pub fn of(heap: &Heap, leaf: Value) -> Option<Self> {
        match *heap.term(leaf) {
            Term::Process(slot) => Some(Self::Process(slot)),
            Term::Reference { owner, serial }
            | Term::Unknown(Symbol::Fresh { owner, serial, .. }) => Some(Self::Epoch {
                owner,
                epoch: serial >> EPOCH_SHIFT,
            }),
            _ => None,
        }
    }
}
