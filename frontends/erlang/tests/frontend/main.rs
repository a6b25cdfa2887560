//! The frontend, tested through `load`.

mod bad_input;
mod interpreter;
mod invariants;
mod language;
mod library;
mod projects;
mod roles;
mod support;
