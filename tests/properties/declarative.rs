//! The operational searches reach exactly what the axioms allow.

use deadlock_analyzer::{CheckVerdict, UnderSc};

use crate::axioms::allowed;
use crate::checks::{Model, Options};
use crate::generator::{Shape, programs};
use crate::program::Program;
use crate::source::Claim;
use crate::support::random::{Finding, Kinds, Sampler, for_all, require};

#[test]
fn both_searches_give_a_litmus_test_the_outcomes_of_the_axioms() {
    for_all(
        400,
        &[("weak", 15), ("not weak", 15)],
        programs(Shape::LITMUS),
        |program, kinds| {
            let mut sets = Vec::new();
            for model in [Model::Sc, Model::Ra] {
                let allowed = allowed(&program, model);
                for reduction in [true, false] {
                    let options = Options::new(model).reduction(reduction);
                    let found = options.expect_outcomes(&program, &allowed.outcomes())?;
                    // Only the enumeration counts executions.
                    let is_counted = !reduction || found.executions == allowed.executions;
                    require(is_counted && found.verdict == CheckVerdict::Safe, || {
                        format!(
                            "{:?} with {} executions of {}, with {options:?}\n{}",
                            found.verdict,
                            found.executions,
                            allowed.executions,
                            program.litmus()
                        )
                    })?;
                }
                sets.push(allowed.outcomes());
            }
            kinds.note("weak", sets[0] != sets[1]);
            kinds.note("not weak", sets[0] == sets[1]);
            Ok(())
        },
    );
}

#[test]
fn a_c_program_fails_the_assertions_that_the_axioms_let_it_fail() {
    for_all(
        150,
        &[("weak", 10), ("not weak", 15)],
        (programs(Shape::C), Sampler::any()),
        agrees_with_axioms,
    );
}

#[test]
fn a_spin_loop_ends_or_hangs_as_the_axioms_have_it() {
    let shape = Shape {
        loops: true,
        ..Shape::C
    };
    for_all(
        200,
        &[("weak", 5), ("hangs", 15), ("ends", 15)],
        (programs(shape), Sampler::any()),
        agrees_with_axioms,
    );
}

fn agrees_with_axioms((program, sampler): (Program, Sampler), kinds: &mut Kinds) -> Finding {
    let (strong, weak) = (allowed(&program, Model::Sc), allowed(&program, Model::Ra));
    let only_weak = &weak.outcomes() - &strong.outcomes();
    kinds.note("weak", !only_weak.is_empty());
    kinds.note("not weak", only_weak.is_empty());
    kinds.note("hangs", weak.can_hang);
    kinds.note("hangs only if weak", weak.can_hang && !strong.can_hang);
    kinds.note("ends", !weak.can_hang);
    for (model, allowed) in [(Model::Sc, &strong), (Model::Ra, &weak)] {
        let verdict = match allowed.can_hang {
            true => CheckVerdict::Hang,
            false => CheckVerdict::Safe,
        };
        let source = program.c(Claim::Among(&allowed.outcomes()));
        Options::new(model).expect(&source, verdict)?;
        for outcome in sampler.sample(allowed.outcomes(), 3) {
            let source = program.c(Claim::Not(&outcome));
            Options::new(model).expect(&source, CheckVerdict::Assertion)?;
        }
    }
    for outcome in sampler.sample(only_weak, 3) {
        let source = program.c(Claim::Not(&outcome));
        let options = Options {
            finds_all: true,
            ..Options::new(Model::Ra)
        };
        let report = options.check(&source);
        let mut findings = report.findings.iter();
        let is_explained = findings.any(|finding| finding.under_sc == Some(UnderSc::Impossible));
        require(
            report.verdict == CheckVerdict::Assertion && is_explained,
            || {
                format!(
                    "{:?}, and no failure that needs weak memory\n{source}",
                    report.verdict
                )
            },
        )?;
    }
    Ok(())
}
