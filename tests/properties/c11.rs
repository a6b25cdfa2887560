//! Under `c11` the searches reach exactly what the axioms of RC11 allow, and find exactly its races.

use deadlock_analyzer::CheckVerdict;
use proptest::prelude::*;
use proptest::test_runner::TestRng;

use crate::checks::{Model, Options};
use crate::generator::{self, Shape, shrinking};
use crate::program::Order::{self, Acquire, AcquireRelease, Plain, Relaxed, Release, SeqCst};
use crate::program::{Access, Program, Statement};
use crate::rc11::behaviours;
use crate::source::Claim;
use crate::support::random::{Finding, Kinds, Sampler, for_all, require};

/// The orders that the accesses of one program are drawn from. `AcquireRelease` stands for what fits.
const PALETTES: [&[Order]; 8] = [
    &[SeqCst],
    &[AcquireRelease],
    &[Relaxed],
    &[Relaxed, AcquireRelease],
    &[AcquireRelease, SeqCst],
    &[AcquireRelease, SeqCst, SeqCst, SeqCst],
    &[Relaxed, SeqCst, SeqCst],
    &[Relaxed, AcquireRelease, SeqCst],
];
const FENCES: [Order; 7] = [
    Acquire,
    Release,
    AcquireRelease,
    SeqCst,
    SeqCst,
    SeqCst,
    SeqCst,
];

pub fn program(rng: &mut TestRng, shape: Shape, plain_percent: u8) -> Program {
    let mut program = generator::program(rng, shape);
    let palette = PALETTES[rng.random_range(0..PALETTES.len())];
    for variable in &mut program.variables {
        variable.is_plain &= plain_percent > 0;
    }
    for thread in &mut program.threads {
        reorder(rng, &mut thread.code, palette, plain_percent);
    }
    program.last_order = if palette == [SeqCst] { SeqCst } else { Acquire };
    program
}

fn reorder(rng: &mut TestRng, code: &mut [Statement], palette: &[Order], plain_percent: u8) {
    for statement in code {
        let is_plain = rng.random_range(0..100) < plain_percent;
        let mut draw = |fitting| match palette[rng.random_range(0..palette.len())] {
            AcquireRelease => fitting,
            order => order,
        };
        match statement {
            Statement::Read(read) | Statement::Await(read, _) => {
                (read.order, read.failure) = match read.access {
                    Access::Load if is_plain => (Plain, Plain),
                    Access::Load => (draw(Acquire), Acquire),
                    _ => (draw(AcquireRelease), draw(Acquire)),
                };
                if read.order == Relaxed && !matches!(read.access, Access::Load) {
                    read.order = [Relaxed, Acquire, Release][rng.random_range(0..3)];
                }
            }
            Statement::Store(_, _, order) => *order = if is_plain { Plain } else { draw(Release) },
            Statement::Fence(order) => *order = FENCES[rng.random_range(0..FENCES.len())],
            Statement::If(_, then, otherwise) => {
                reorder(rng, then, palette, plain_percent);
                reorder(rng, otherwise, palette, plain_percent);
            }
            Statement::Locked(code) => reorder(rng, code, palette, plain_percent),
            Statement::Forbid(_) => {}
        }
    }
}

#[test]
fn a_litmus_test_has_the_outcomes_of_rc11() {
    let programs = shrinking(|rng| program(rng, Shape::LITMUS, 0));
    for_all(
        600,
        &[("seq_cst matters", 10)],
        programs,
        |program, kinds| {
            let allowed = behaviours(&program);
            kinds.note("seq_cst matters", !allowed.ruled_out.is_empty());
            for reduction in [true, false] {
                let options = Options::new(Model::C11).reduction(reduction);
                let found = options.expect_outcomes(&program, &allowed.outcomes)?;
                require(found.verdict == CheckVerdict::Safe, || {
                    format!("{:?} with {options:?}\n{}", found.verdict, program.litmus())
                })?;
            }
            Ok(())
        },
    );
}

#[test]
fn a_c_program_races_and_fails_as_rc11_has_it() {
    let shape = Shape {
        accesses: 6,
        ..Shape::C
    };
    let programs = shrinking(|rng| program(rng, shape, 10));
    let wanted = [("races", 15), ("plain without a race", 3)];
    for_all(300, &wanted, (programs, Sampler::any()), agrees_with_rc11);
}

#[test]
fn a_spin_loop_ends_or_hangs_as_rc11_has_it() {
    let shape = Shape {
        loops: true,
        accesses: 6,
        ..Shape::C
    };
    let programs = shrinking(|rng| {
        let plain_percent = if rng.random_bool(0.5) { 0 } else { 10 };
        program(rng, shape, plain_percent)
    });
    let wanted = [("hangs", 10), ("ends", 15)];
    for_all(200, &wanted, (programs, Sampler::any()), agrees_with_rc11);
}

/// One thread writes plain data and then sets flags, and the other uses the data if it sees a flag.
#[test]
fn data_is_handed_over_exactly_where_rc11_synchronizes() {
    let shape = Shape {
        accesses: 5,
        ..Shape::LITMUS
    };
    let programs = shrinking(|rng| {
        let mut program = program(rng, shape, 0);
        generator::add_handover(rng, &mut program);
        program
    });
    let wanted = [("races", 15), ("plain without a race", 15)];
    for_all(300, &wanted, (programs, Sampler::any()), agrees_with_rc11);
}

fn agrees_with_rc11((program, sampler): (Program, Sampler), kinds: &mut Kinds) -> Finding {
    let allowed = behaviours(&program);
    let source = program.c(Claim::Among(&allowed.outcomes));
    let is_plain = source.contains("(int *)") || source.contains("\nint v");
    kinds.note("races", allowed.has_race);
    kinds.note("plain without a race", is_plain && !allowed.has_race);
    kinds.note("hangs", allowed.can_hang && !allowed.has_race);
    kinds.note("ends", !allowed.can_hang && !allowed.has_race);
    for reduction in [true, false] {
        let options = Options {
            skips_hangs: allowed.has_race,
            ..Options::new(Model::C11).reduction(reduction)
        };
        match (allowed.has_race, allowed.can_hang) {
            (true, _) => options.expect(&program.c(Claim::Nothing), CheckVerdict::DataRace)?,
            (_, true) => options.expect(&source, CheckVerdict::Hang)?,
            _ => options.expect(&source, CheckVerdict::Safe)?,
        }
    }
    let options = Options {
        skips_hangs: true,
        ..Options::new(Model::C11)
    };
    for outcome in sampler.sample(&allowed.outcomes, if allowed.has_race { 0 } else { 3 }) {
        options.expect(&program.c(Claim::Not(outcome)), CheckVerdict::Assertion)?;
    }
    Ok(())
}
