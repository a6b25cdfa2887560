//! Properties of the analysis, on random small programs and random edits.
//!
//! The seeds are fixed. `PROPERTY_CASES` sets the number of programs for each property, and
//! `PROPERTY_SEED` the seed of the first.

#[path = "../support/mod.rs"]
pub mod support;

mod axioms;
mod checks;
mod generator;
mod paths;
mod program;
mod rc11;
mod relation;
mod source;

mod bounds;
mod c11;
mod declarative;
mod inclusion;
mod locality;
mod modular;
mod pruning;
mod queues;
mod reduction;
mod rewriting;
mod skeleton;
mod symmetry;
mod time;
mod translation;
mod unbounded;
