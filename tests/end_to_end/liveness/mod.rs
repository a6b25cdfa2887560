//! `check` with a formula or a proof rule.

mod bounds;
mod formats;
mod mistakes;
mod proofs;
mod verdicts;

use crate::support::corpus;
use crate::support::project::{Project, Run};

/// A copy of one program of `corpus/liveness`.
fn project(file: &str) -> Project {
    let text = std::fs::read_to_string(corpus::root().join("liveness").join(file)).unwrap();
    Project::new(&[(file, &text)])
}

fn check(file: &str, options: &[&str]) -> Run {
    project(file).run(&[&["check", file], options].concat())
}
