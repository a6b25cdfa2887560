//! The evaluator and the slicer, on code that no frontend has made.

mod code;
mod machine_integers;
mod patterns;
mod runs;
mod slicer;
mod terms;
mod unknowns;
