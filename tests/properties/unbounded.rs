//! Any number of threads fail if a few do, and only if some number does.

use deadlock_analyzer::CheckVerdict;
use proptest::prelude::*;
use proptest::test_runner::TestRng;

use crate::checks::{Model, Options};
use crate::generator::{self, Shape, shrinking};
use crate::program::{Access, Operand, Order, Program, Read, Statement, Test, VALUES, Variable};
use crate::source::Claim;
use crate::support::random::{for_all, require};

/// For a search with explicit copies that is expected to find nothing.
const STATES: usize = 2_000;

/// The last thread is the one with copies. One thread ends in an assertion about what it has read.
fn program(rng: &mut TestRng) -> Program {
    let variable = |_| Variable {
        initial: 0,
        is_plain: rng.random_ratio(1, 8),
    };
    let variables: Vec<_> = (0..2).map(variable).collect();
    let count = rng.random_range(2..=3);
    let thread = |number| {
        let is_crowd = number + 1 == count;
        let shape = Shape {
            accesses: rng
                .random_range(2..=if count == 2 { 4 } else { 2 })
                .min(if is_crowd { 3 } else { 4 }),
            updates: !is_crowd,
            loops: rng.random_ratio(1, 4),
            mutex: !is_crowd,
        };
        generator::thread(rng, &variables, shape, number)
    };
    let mut threads: Vec<_> = (0..count).map(thread).collect();
    // Counting is what makes the number of copies matter.
    if rng.random_bool(0.5) {
        let (crowd, variable) = (&mut threads[count - 1], rng.random_range(0..2));
        let read = Read::new(crowd.registers, variable, Access::Load);
        let store = Statement::Store(variable, Operand::Successor(read.register), Order::Release);
        crowd.code.truncate(1);
        crowd.code.extend([Statement::Read(read), store]);
        crowd.registers += 1;
    }
    let mut readers: Vec<_> = threads
        .iter_mut()
        .filter(|thread| thread.registers > 0)
        .collect();
    if !readers.is_empty() {
        let judge = readers.swap_remove(rng.random_range(0..readers.len()));
        let test = |register| Test {
            register,
            value: rng.random_range(0..VALUES),
            is_equal: true,
        };
        let tests = (0..judge.registers).map(test).collect();
        judge.code.push(Statement::Forbid(tests));
    }
    Program {
        variables,
        threads,
        main_takes_part: rng.random_ratio(1, 4),
        last_order: Order::Acquire,
    }
}

#[test]
fn a_crowd_fails_exactly_where_explicit_copies_do() {
    let wanted = [
        ("safe", 20),
        ("one copy fails", 15),
        ("only more copies fail", 5),
        ("four copies searched in full", 5),
    ];
    for_all(100, &wanted, shrinking(program), |program, kinds| {
        let source = |copies| program.c_with_copies(Claim::Nothing, copies);
        let crowd = Options {
            max_states: Some(10 * STATES),
            unbounded: Some(format!("thread{}", program.threads.len() - 1)),
            ..Options::new(Model::Ra)
        };
        let report = crowd.check(&source(1));
        if let Some(copies) = report.threads {
            kinds.note("one copy fails", copies == 1);
            kinds.note("only more copies fail", copies > 1);
            let replay = Options {
                skips_hangs: true,
                ..Options::new(Model::Ra)
            };
            let verdict = replay.check(&source(copies as usize)).verdict;
            return require(verdict == CheckVerdict::Assertion, || {
                format!("{verdict:?} with {copies} copies\n{}", source(1))
            });
        }
        kinds.note("safe", true);
        require(report.verdict == CheckVerdict::Safe, || {
            format!("{:?} with {crowd:?}\n{}", report.verdict, source(1))
        })?;
        let explicit = Options {
            max_states: Some(STATES),
            ..Options::new(Model::Ra)
        };
        for copies in 1..=4 {
            let report = explicit.check(&source(copies));
            require(report.verdict != CheckVerdict::Assertion, || {
                format!("a crowd is safe, but this fails\n{}", source(copies))
            })?;
            kinds.note(
                "four copies searched in full",
                copies == 4 && report.states < STATES,
            );
        }
        Ok(())
    });
}
