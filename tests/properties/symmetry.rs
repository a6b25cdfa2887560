//! To move only one of several identical threads changes no verdict.

use deadlock_analyzer::CheckVerdict;
use proptest::prelude::*;
use proptest::test_runner::TestRng;

use crate::c11;
use crate::checks::{Model, Options};
use crate::generator::{Shape, shrinking};
use crate::program::{Program, Statement, Test, VALUES};
use crate::source::Claim;
use crate::support::random::{for_all, require};

/// The second thread is the one with copies, and may end in an assertion about what it has read.
fn twins(rng: &mut TestRng) -> Program {
    let shape = Shape {
        accesses: 4,
        loops: rng.random_ratio(3, 4),
        ..Shape::C
    };
    let mut program = c11::program(rng, shape, 0);
    program.threads.truncate(2);
    let twin = &mut program.threads[1];
    let test = |register| Test {
        register,
        // Every location starts at 0, so a test of that is the likeliest to hold.
        value: if rng.random() {
            0
        } else {
            rng.random_range(0..VALUES)
        },
        is_equal: true,
    };
    let tests = Vec::from_iter((0..twin.registers).map(test));
    let asserts = !tests.is_empty() && rng.random_ratio(2, 3);
    twin.code
        .extend(asserts.then_some(Statement::Forbid(tests)));
    program
}

#[test]
fn identical_threads_get_the_verdict_of_the_full_search() {
    let wanted = [("fails", 10), ("safe", 10), ("hangs", 5)];
    for_all(150, &wanted, shrinking(twins), |program, kinds| {
        let last = program.threads[1].code.last();
        let skips_hangs = matches!(last, Some(Statement::Forbid(_)));
        let source = program.c_with_copies(Claim::Nothing, 3);
        let options = Options {
            skips_hangs,
            ..Options::new(Model::C11)
        };
        let full = options.clone().reduction(false).check(&source).verdict;
        kinds.note("fails", full == CheckVerdict::Assertion);
        kinds.note("hangs", full == CheckVerdict::Hang);
        kinds.note("safe", full == CheckVerdict::Safe);
        require(!matches!(full, CheckVerdict::Incomplete(_)), || {
            format!("{full:?}\n{source}")
        })?;
        options.expect(&source, full)
    });
}
