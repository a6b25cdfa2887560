//! The runs on an unknown give what some value would, and no run contradicts itself.

use deadlock_model::Prim::*;
use deadlock_model::{Expr, Pattern};

use crate::code::{NIL, atom, bind, clause, int, prim, tuple, var};
use crate::runs::{case, gives, values};

const X: Expr = Expr::Var(deadlock_model::Var(0));
const Y: Expr = Expr::Var(deadlock_model::Var(1));

#[test]
fn a_test_goes_both_ways_but_only_one_way_in_a_run() {
    for test in [
        prim(Equal, &[X, atom("a")]),
        prim(Equal, &[X, Y]),
        prim(Equal, &[X, tuple(&[atom("ok"), int(1)])]),
        prim(IsTuple, &[X]),
        prim(Less, &[X, int(3)]),
        prim(Less, &[X, Y]),
        prim(MapHas, &[atom("key"), X]),
    ] {
        let twice = tuple(&[test.clone(), test]);
        assert_eq!(
            values(&twice),
            ["{false, false}", "{true, true}"],
            "{twice:?}"
        );
    }
}

#[test]
fn tests_that_exclude_each_other_never_both_hold() {
    let at_most_one = ["{false, false}", "{false, true}", "{true, false}"];
    for pair in [
        [prim(Equal, &[X, atom("a")]), prim(Equal, &[X, atom("b")])],
        [prim(IsAtom, &[X]), prim(IsList, &[X])],
        [prim(IsTuple, &[X]), prim(Equal, &[X, NIL])],
        [prim(Less, &[X, int(3)]), prim(Less, &[int(5), X])],
    ] {
        assert_eq!(values(&tuple(&pair)), at_most_one, "{pair:?}");
    }
}

#[test]
fn separate_unknowns_are_independent() {
    let pair = tuple(&[prim(IsAtom, &[X]), prim(IsAtom, &[Y])]);
    let all = [
        "{false, false}",
        "{false, true}",
        "{true, false}",
        "{true, true}",
    ];
    assert_eq!(values(&pair), all);
}

#[test]
fn what_a_run_has_found_out_settles_the_value() {
    let value_if = |test| values(&prim(And, &[test, X]));
    let next = prim(Add, &[X, int(1)]);
    assert_eq!(value_if(prim(Equal, &[next, int(5)])), ["4", "false"]);
    let between = prim(And, &[prim(Less, &[int(6), X]), prim(Less, &[X, int(8)])]);
    let integer_between = prim(And, &[prim(IsInteger, &[X]), between]);
    assert_eq!(value_if(integer_between), ["7", "false"]);
}

#[test]
fn what_holds_of_every_value_needs_no_branch() {
    let next = || prim(Add, &[X, int(1)]);
    gives(prim(Equal, &[X, X]), "true");
    gives(prim(Less, &[X, next()]), "true");
    gives(prim(Equal, &[X, next()]), "false");
    gives(
        prim(Equal, &[tuple(&[X, int(1)]), tuple(&[Y, int(2)])]),
        "false",
    );
    gives(prim(MapGet, &[NIL, prim(MapPut, &[NIL, int(1), X])]), "1");
    gives(prim(Quotient, &[X, int(0)]), "fault");
}

#[test]
fn an_unknown_list_has_up_to_two_elements_or_is_no_list() {
    assert_eq!(values(&prim(Length, &[X])), ["0", "1", "2", "fault"]);
}

#[test]
fn an_unknown_takes_each_clause_that_no_earlier_one_covers() {
    let tagged = |second| Pattern::Tuple([Pattern::Equal(atom("ok")), second].into());
    let clauses = [
        clause(tagged(bind(1)), &[prim(IsAtom, &[var(1)])], 0),
        clause(tagged(Pattern::Equal(atom("done"))), &[], 1),
        clause(tagged(Pattern::Any), &[], 2),
    ];
    let bodies = ["first", "covered", "third"].map(atom);
    assert_eq!(
        case(&X, &clauses, &bodies),
        ["case_clause", "first", "third"]
    );
}
