//! Elixir agrees with the frontend and the models, and accepts the corpus.

use std::process::Command;

use crate::output_of;
use crate::support::corpus::{assert_all, cases};
use crate::support::elixir::{COMPARISONS, comparisons};
use crate::support::manual::shell;

/// The end-to-end tests ask the same of `check`.
#[test]
fn no_comparison_fails_on_the_runtime() {
    let project = comparisons();
    output_of(&mut shell(&project, "elixirc *.ex")).unwrap();
    for module in COMPARISONS {
        let line = format!("elixir -e '[] = {module}.main()'");
        output_of(&mut shell(&project, &line)).unwrap_or_else(|why| panic!("{module}: {why}"));
    }
}

#[test]
fn every_program_compiles() {
    let mut cases = cases();
    cases.retain(|case| !case.sources_ending_in("ex").is_empty());
    assert_all(&cases, |case| {
        let (project, mut compiler) = (case.project(), Command::new("elixirc"));
        compiler.current_dir(project.path());
        output_of(compiler.args(case.sources_ending_in("ex"))).map(drop)
    });
}
