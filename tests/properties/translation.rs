//! Under sequential consistency, a translated program reaches what the original does within K switches.

use deadlock_analyzer::CheckVerdict;
use proptest::prelude::*;
use proptest::sample::select;

use crate::axioms::allowed;
use crate::checks::{Model, Options, translate};
use crate::generator::{self, Shape, shrinking};
use crate::source::Claim;
use crate::support::random::{Sampler, for_all, require};

#[test]
fn the_translation_has_the_outcomes_within_the_view_bound() {
    let wanted = [("weak", 10), ("cut", 25), ("switches", 40)];
    let programs = shrinking(|rng| {
        let shape = Shape {
            accesses: rng.random_range(4..=6),
            ..Shape::C
        };
        generator::program(rng, shape)
    });
    let inputs = (programs, select(&[0u16, 1, 1, 2, 2, 3]), Sampler::any());
    for_all(40, &wanted, inputs, |(program, bound, sampler), kinds| {
        let weak = allowed(&program, Model::Ra);
        let within = weak.within(bound.into());
        let only_weak = &within - &allowed(&program, Model::Sc).outcomes();
        let switching = &within - &weak.within(0);
        kinds.note("weak", !only_weak.is_empty());
        kinds.note("cut", within != weak.outcomes());
        kinds.note("switches", !switching.is_empty());
        let expect = |claim, options: Options, wanted| {
            let source = program.c(claim);
            let verdict = options.check(&translate(&source, bound)).verdict;
            require(verdict == wanted, || {
                format!("{verdict:?}, not {wanted:?}, for K = {bound} with {options:?}\n{source}")
            })
        };
        expect(
            Claim::Among(&within),
            Options::new(Model::Sc),
            CheckVerdict::Safe,
        )?;
        // K + n contexts, and one more in which `main` joins the others.
        let threads = program.threads.len() as u16 + u16::from(!program.main_takes_part);
        let options = Options::new(Model::Sc).bound(bound + threads);
        let samples = [
            sampler.sample(&only_weak, 1),
            sampler.sample(&switching, 2),
            sampler.sample(&within, 1),
        ];
        for outcome in samples.concat() {
            expect(
                Claim::Not(outcome),
                options.clone(),
                CheckVerdict::Assertion,
            )?;
        }
        Ok(())
    });
}
