//! Integers of a fixed width, pointers and arrays behave as in C and Ada.

use deadlock_model::Prim::*;
use deadlock_model::{Expr, Update, Value, WordOp, array};

use crate::code::{NIL, atom, float, int, map, prim};
use crate::runs::{gives, results};

#[test]
fn a_conversion_keeps_the_low_bits_as_a_cast_does() {
    let edges = [0, 1, 127, 128, 255, 256, 1 << 31, 1 << 32, i64::MAX];
    for number in edges.into_iter().flat_map(|edge| [edge, -edge, -edge - 1]) {
        let casts: [(i64, &str, i64); 5] = [
            (8, "true", (number as i8).into()),
            (8, "false", (number as u8).into()),
            (32, "true", (number as i32).into()),
            (32, "false", (number as u32).into()),
            (64, "true", number),
        ];
        for (bits, signed, expected) in casts {
            let cast = prim(Wrap, &[int(number), int(bits), atom(signed)]);
            gives(cast, &expected.to_string());
        }
    }
}

/// -1 has the bits of `UINT64_MAX`.
#[test]
fn unsigned_words_compute_modulo_2_to_the_64() {
    for (operator, a, b, expected) in [
        (WordOp::Add, -1, 2, "1"),
        (WordOp::Subtract, 0, 1, "-1"),
        (WordOp::Multiply, 1 << 32, (1 << 32) + 3, "12884901888"),
        (WordOp::ShiftLeft, 3, 63, "-9223372036854775808"),
        (WordOp::UnsignedShiftRight, -1, 60, "15"),
        (WordOp::UnsignedQuotient, -1, 10, "1844674407370955161"),
        (WordOp::UnsignedRemainder, -1, 10, "5"),
        (WordOp::UnsignedCompare, -1, 1, "1"),
        (WordOp::UnsignedCompare, 1, -1, "-1"),
        // C leaves these undefined.
        (WordOp::UnsignedQuotient, 1, 0, "fault"),
        (WordOp::ShiftLeft, 1, 64, "fault"),
        (WordOp::UnsignedShiftRight, 1, -1, "fault"),
    ] {
        gives(prim(Word(operator), &[int(a), int(b)]), expected);
    }
}

#[test]
fn a_read_modify_write_wraps_and_a_failed_compare_exchange_writes_nothing() {
    let written = |update, old, operands: &[Expr]| {
        results(|evaluator| {
            let operands = evaluator.eval_all(operands, &[])?;
            let old = evaluator.heap.int(old);
            Ok((evaluator.updated(update, old, &operands)?).unwrap_or(Value::NIL))
        })
    };
    let add_one = |signed| [NIL, int(1), int(8), atom(signed)];
    assert_eq!(written(Update::Apply(Add), 127, &add_one("true")), ["-128"]);
    assert_eq!(written(Update::Apply(Add), 255, &add_one("false")), ["0"]);
    assert_eq!(written(Update::Exchange, 3, &[NIL, int(9)]), ["9"]);
    let three_to_nine = [NIL, int(9), int(3)];
    assert_eq!(written(Update::CompareExchange, 3, &three_to_nine), ["9"]);
    assert_eq!(written(Update::CompareExchange, 4, &three_to_nine), ["[]"]);
}

#[test]
fn a_pointer_moves_by_elements() {
    let part = |whole, key| prim(Address, &[whole, key]);
    let element = |name, index| part(part(part(NIL, atom("block")), atom(name)), int(index));
    let moved = || prim(Advance, &[element("a", 1), int(2)]);
    gives(prim(Equal, &[moved(), element("a", 3)]), "true");
    gives(prim(Equal, &[moved(), element("b", 3)]), "false");
    gives(prim(Distance, &[element("a", 0), moved()]), "-3");
    gives(prim(Advance, &[NIL, int(1)]), "fault");
}

#[test]
fn a_range_includes_its_bounds_and_an_overflow_fails_its_check() {
    for (number, expected) in [(0, "fault"), (1, "1"), (3, "3"), (4, "fault")] {
        gives(prim(Within, &[int(number), int(1), int(3)]), expected);
    }
    let doubled = |number| prim(Fitting, &[prim(Multiply, &[int(number), int(2)])]);
    gives(doubled(21), "42");
    gives(doubled(1 << 62), "fault");
}

#[test]
fn a_half_rounds_away_from_zero() {
    for (number, expected) in [(0.4, "0"), (0.5, "1"), (2.5, "3"), (-2.5, "-3")] {
        gives(prim(Round, &[float(number)]), expected);
    }
}

fn array_from(first: i64, elements: &[i64]) -> Expr {
    let last = first + elements.len() as i64 - 1;
    let mut parts = vec![atom(array::FIRST), int(first), atom(array::LAST), int(last)];
    parts.extend(
        (first..)
            .zip(elements)
            .flat_map(|(at, number)| [int(at), int(*number)]),
    );
    map(&parts)
}

#[test]
fn an_array_is_indexed_within_its_own_bounds() {
    let changed = || {
        prim(
            WithComponent,
            &[int(6), int(0), array_from(5, &[50, 60, 70])],
        )
    };
    for (index, expected) in [(4, "fault"), (5, "50"), (6, "0"), (7, "70"), (8, "fault")] {
        gives(prim(Component, &[int(index), changed()]), expected);
    }
    gives(prim(WithComponent, &[int(8), int(0), changed()]), "fault");
}

#[test]
fn arrays_are_equal_by_their_elements_and_a_slice_keeps_its_indexes() {
    let slice = || prim(Slice, &[int(6), int(7), array_from(5, &[50, 60, 70])]);
    gives(prim(Component, &[int(6), slice()]), "60");
    gives(prim(Alike, &[slice(), array_from(1, &[60, 70])]), "true");
    gives(prim(Alike, &[slice(), array_from(6, &[60, 71])]), "false");
    gives(prim(Alike, &[slice(), array_from(6, &[60])]), "false");
    let joined = prim(Concatenate, &[slice(), array_from(1, &[80])]);
    gives(prim(Elements, &[joined]), "[60, 70, 80]");
}
