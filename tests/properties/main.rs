//! Properties of the checker, on random small programs.
//!
//! The seeds are fixed. `PROPERTY_CASES` sets the number of programs for each property, and
//! `PROPERTY_SEED` the seed of the first.

mod axioms;
mod cases;
mod checks;
mod generator;
mod program;
mod source;
mod systems;

mod bounds;
mod declarative;
mod inclusion;
mod queues;
mod reduction;
mod translation;
mod unbounded;
