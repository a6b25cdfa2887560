//! Turns a run of message passing into a plan for a test.

mod roles;
mod samples;
mod turns;

pub(super) use roles::write;
pub(super) use samples::Inputs;
