//! Clauses are chosen as by Erlang's `case`.

use deadlock_model::Prim::*;
use deadlock_model::{Expr, Pattern, Segment, SegmentKind};

use crate::code::{NIL, atom, bind, bytes, clause, float, int, list, map, prim, tuple, var};
use crate::runs::case;

const NO_MATCH: &str = "case_clause";

/// What a match leaves in the first variable.
#[track_caller]
fn binds(pattern: &Pattern, subject: Expr, expected: &str) {
    let found = case(&subject, &[clause(pattern.clone(), &[], 0)], &[var(0)]);
    assert_eq!(found, [expected], "{subject:?}");
}

#[test]
fn the_first_clause_that_matches_wins() {
    let clauses = [
        clause(Pattern::Equal(int(1)), &[], 0),
        clause(bind(0), &[prim(IsNumber, &[var(0)])], 1),
    ];
    let chosen = |subject| case(&subject, &clauses, &[atom("one"), atom("number")]);
    assert_eq!(chosen(int(1)), ["one"]);
    assert_eq!(chosen(float(1.0)), ["number"]);
    assert_eq!(chosen(atom("a")), [NO_MATCH]);
}

#[test]
fn a_guard_that_fails_or_is_no_boolean_is_false_and_the_next_is_tried() {
    let chosen = |guards: &[Expr]| case(&NIL, &[clause(bind(0), guards, 0)], &[atom("taken")]);
    let (failing, true_one) = (prim(Head, &[var(0)]), prim(IsList, &[var(0)]));
    assert_eq!(chosen(&[failing.clone(), int(1)]), [NO_MATCH]);
    assert_eq!(chosen(&[failing.clone(), true_one.clone()]), ["taken"]);
    // Unlike `;`, `orelse` does not get past an error.
    assert_eq!(chosen(&[prim(Or, &[failing, true_one])]), [NO_MATCH]);
}

#[test]
fn a_variable_that_occurs_twice_needs_exactly_equal_parts() {
    let twice = Pattern::Tuple([bind(0), Pattern::Equal(var(0))].into());
    binds(&twice, tuple(&[int(1), int(1)]), "1");
    binds(&twice, tuple(&[int(1), float(1.0)]), NO_MATCH);
    binds(&twice, tuple(&[int(1), int(1), int(1)]), NO_MATCH);
}

#[test]
fn a_list_pattern_takes_its_heads_and_binds_the_rest() {
    let rest = Pattern::List([Pattern::Any, Pattern::Any, bind(0)].into());
    binds(&rest, list(&[int(1), int(2), int(3)]), "[3]");
    binds(&rest, list(&[int(1), int(2)]), "[]");
    binds(&rest, list(&[int(1)]), NO_MATCH);
    let whole = Pattern::All([rest, bind(0)].into());
    binds(&whole, list(&[int(1), int(2)]), "[1, 2]");
}

#[test]
fn a_map_pattern_ignores_other_keys() {
    let pattern = Pattern::Map([(atom("k"), bind(0))].into());
    binds(&pattern, map(&[atom("j"), int(1), atom("k"), int(2)]), "2");
    binds(&pattern, map(&[atom("j"), int(1)]), NO_MATCH);
    binds(&Pattern::Map([].into()), NIL, NO_MATCH);
}

#[test]
fn segments_are_unsigned_big_endian_and_cover_all_bytes() {
    let segment = |kind, bits, pattern| Segment {
        kind,
        bits: Some(bits),
        pattern,
    };
    let word = Pattern::Bytes([segment(SegmentKind::Int, int(16), bind(0))].into());
    binds(&word, bytes(&[255, 1]), "65281");
    binds(&word, bytes(&[255]), NO_MATCH);
    binds(&word, bytes(&[255, 1, 0]), NO_MATCH);
    // As `<<Size, Data:Size/binary>>`.
    let size = segment(SegmentKind::Int, int(8), bind(1));
    let data = segment(
        SegmentKind::Bytes,
        prim(Multiply, &[var(1), int(8)]),
        bind(0),
    );
    let sized = Pattern::Bytes([size, data].into());
    binds(&sized, bytes(&[2, 7, 8]), "<<7, 8>>");
    binds(&sized, bytes(&[3, 7, 8]), NO_MATCH);
}
