//! To move only one of several identical threads changes no verdict.

use deadlock_analyzer::CheckVerdict;

use crate::c11;
use crate::checks::{Model, Options};
use crate::generator::Shape;
use crate::program::{Statement, Test, VALUES};
use crate::source::Claim;
use crate::support::seeds::{for_all, require};

#[test]
fn identical_threads_get_the_verdict_of_the_full_search() {
    for_all(150, &[("fails", 10), ("safe", 10), ("hangs", 5)], |case| {
        let shape = Shape {
            accesses: 4,
            loops: case.rng.u8(..4) > 0,
            ..Shape::C
        };
        let mut program = c11::program(&mut case.rng, shape, 0);
        program.threads.truncate(2);
        let twin = &mut program.threads[1];
        let test = |register| Test {
            register,
            value: case.rng.u8(..VALUES),
            is_equal: true,
        };
        let tests = Vec::from_iter((0..twin.registers).map(test));
        let skips_hangs = !tests.is_empty() && case.rng.u8(..3) > 0;
        twin.code
            .extend(skips_hangs.then_some(Statement::Forbid(tests)));
        let source = program.c_with_copies(Claim::Nothing, 3);
        let options = Options {
            skips_hangs,
            ..Options::new(Model::C11)
        };
        let full = options.clone().reduction(false).check(&source).verdict;
        case.note("fails", full == CheckVerdict::Assertion);
        case.note("hangs", full == CheckVerdict::Hang);
        case.note("safe", full == CheckVerdict::Safe);
        require(!matches!(full, CheckVerdict::Incomplete(_)), || {
            format!("{full:?}\n{source}")
        })?;
        options.expect(&source, full)
    });
}
