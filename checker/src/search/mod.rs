//! The ways to go through the runs of a program.

mod components;
pub(crate) mod exhaustive;
pub(crate) mod guided;
pub(crate) mod litmus;
pub(crate) mod liveness;
mod sampling;
pub(crate) mod script;
mod system;
