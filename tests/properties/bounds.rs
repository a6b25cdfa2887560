//! Outcomes grow with a bound up to those without one, and a search that is cut short says so.

use std::collections::BTreeSet;

use deadlock_analyzer::CheckVerdict;

use crate::axioms::allowed;
use crate::checks::{Model, Options, finds_nothing};
use crate::generator::{Shape, programs};
use crate::source::Claim;
use crate::support::random::{Sampler, for_all, require};

/// More switches than any run of these programs can make.
const AMPLE: u16 = 64;

#[test]
fn a_view_bound_leaves_the_executions_with_so_many_switches() {
    for_all(
        120,
        &[("needs 1", 50), ("needs 2", 30), ("needs 3", 5)],
        programs(Shape::LITMUS),
        |program, kinds| {
            let allowed = allowed(&program, Model::Ra);
            for (bound, kind) in ["needs 1", "needs 2", "needs 3"].into_iter().enumerate() {
                kinds.note(kind, allowed.within(bound) != allowed.within(bound + 1));
            }
            for bound in [0, 1, 2, 3, AMPLE] {
                let wanted = allowed.within(bound.into());
                for reduction in [true, false] {
                    let options = Options::new(Model::Ra).bound(bound).reduction(reduction);
                    let verdict = options.expect_outcomes(&program, &wanted)?.verdict;
                    let is_honest = match verdict {
                        CheckVerdict::Safe => wanted == allowed.outcomes(),
                        _ => bound < AMPLE && finds_nothing(&verdict, "--view-bound"),
                    };
                    require(is_honest, || {
                        format!("{verdict:?} with {options:?}\n{}", program.litmus())
                    })?;
                }
            }
            Ok(())
        },
    );
}

#[test]
fn a_failure_beyond_the_view_bound_leaves_a_c_program_incomplete() {
    let inputs = (programs(Shape::C), 0..4u16, Sampler::any());
    for_all(
        120,
        &[("cut", 50), ("found", 50)],
        inputs,
        |(program, bound, sampler), kinds| {
            let allowed = allowed(&program, Model::Ra);
            let (options, within) = (
                Options::new(Model::Ra).bound(bound),
                allowed.within(bound.into()),
            );
            let is_cut = within != allowed.outcomes();
            kinds.note("cut", is_cut);
            kinds.note("found", !within.is_empty());
            let source = program.c(Claim::Among(&within));
            let verdict = options.check(&source).verdict;
            let is_honest = !is_cut || verdict != CheckVerdict::Safe;
            require(is_honest && finds_nothing(&verdict, "--view-bound"), || {
                format!("{verdict:?} with {options:?}\n{source}")
            })?;
            for outcome in sampler.sample(within, 4) {
                options.expect(&program.c(Claim::Not(&outcome)), CheckVerdict::Assertion)?;
            }
            Ok(())
        },
    );
}

#[test]
fn outcomes_grow_with_the_context_bound() {
    let shape = Shape {
        accesses: 5,
        ..Shape::LITMUS
    };
    for_all(
        40,
        &[("grows twice", 50)],
        programs(shape),
        |program, kinds| {
            let all = allowed(&program, Model::Sc).outcomes();
            let (mut before, mut growths) = (BTreeSet::new(), 0);
            for bound in (1..8).chain([AMPLE]) {
                let options = Options::new(Model::Sc).bound(bound);
                let found = options.litmus(&program);
                // The reduction must not spend a switch, nor save one.
                (options.clone().reduction(false)).expect_outcomes(&program, &found.outcomes)?;
                let is_honest = match found.verdict {
                    CheckVerdict::Safe => found.outcomes == all,
                    _ => bound < AMPLE && finds_nothing(&found.verdict, "--context-bound"),
                };
                let is_between =
                    before.is_subset(&found.outcomes) && found.outcomes.is_subset(&all);
                require(is_honest && is_between, || {
                    let (verdict, outcomes, source) =
                        (&found.verdict, &found.outcomes, program.litmus());
                    format!(
                        "{verdict:?} and {outcomes:?} after {before:?}, with {options:?}\n{source}"
                    )
                })?;
                growths += usize::from(found.outcomes != before);
                before = found.outcomes;
            }
            kinds.note("grows twice", growths >= 2);
            Ok(())
        },
    );
}
