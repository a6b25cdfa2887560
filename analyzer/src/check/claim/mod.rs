//! Reads a claim, and finds what its names mean in a program.

mod parse;
mod places;
mod processes;
mod resolve;
mod terms;
mod variables;

pub(crate) use parse::Parsed;
pub(crate) use resolve::{Context, Resolved, resolve};
