//! The ways to go through the runs of a program.

pub(crate) mod checker;
mod components;
mod conclusion;
pub(crate) mod exhaustive;
pub(crate) mod guided;
pub(crate) mod litmus;
pub(crate) mod liveness;
mod sampling;
pub(crate) mod script;
mod system;
