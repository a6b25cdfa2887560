//! What each step depends on, and which steps commute. The reductions build on it.

pub(crate) mod cell;
mod commuting;
pub(crate) mod footprint;
pub(crate) mod touch;
