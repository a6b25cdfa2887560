//! What the atoms of a claim read from a run.
//!
//! A state has one *reading* for each atom and then one for each group, and the truth of every atom
//! follows from these alone. A reading is the empty list for as long as it is as it was at the start.

mod cells;
mod conduct;
mod groups;
mod messages;
mod observe;

pub(crate) use observe::Valuation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Truth {
    Known(bool),
    /// A variable has had no value yet.
    NotYet,
    Unknown,
}
