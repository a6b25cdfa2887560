//! Under sequential consistency, a translated program reaches what the original does within K switches.

use deadlock_analyzer::CheckVerdict;

use crate::axioms::allowed;
use crate::checks::{Model, Options, translate};
use crate::generator::{self, Shape};
use crate::source::Claim;
use crate::support::seeds::{for_all, require};

#[test]
fn the_translation_has_the_outcomes_within_the_view_bound() {
    let wanted = [("weak", 10), ("cut", 25), ("switches", 40)];
    for_all(40, &wanted, |case| {
        let shape = Shape {
            accesses: case.rng.usize(4..=6),
            ..Shape::C
        };
        let program = generator::program(&mut case.rng, shape);
        let (weak, bound) = (
            allowed(&program, Model::Ra),
            [0, 1, 1, 2, 2, 3][case.rng.usize(..6)],
        );
        let within = weak.within(bound.into());
        let only_weak = &within - &allowed(&program, Model::Sc).outcomes();
        let switching = &within - &weak.within(0);
        case.note("weak", !only_weak.is_empty());
        case.note("cut", within != weak.outcomes());
        case.note("switches", !switching.is_empty());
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
            case.sample(&only_weak, 1),
            case.sample(&switching, 2),
            case.sample(&within, 1),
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
