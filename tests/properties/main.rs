//! Properties of the analysis, on random small programs and random edits.
//!
//! proptest draws the cases and shrinks one that fails. `support/random.rs` says how to choose others.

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
