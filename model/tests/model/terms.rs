//! Primitives on known values give what Erlang's operators and built-in functions do.

use deadlock_model::Expr;
use deadlock_model::Prim::*;

use crate::code::{NIL, atom, bytes, float, int, list, map, prim, text, tuple};
use crate::runs::gives;

#[test]
fn division_truncates_and_the_two_remainders_differ_in_their_sign() {
    // Erlang's `div` and `rem`, and Ada's `mod`.
    for (a, b, quotient, remainder, modulo) in [
        (7, 2, "3", "1", "1"),
        (-7, 2, "-3", "-1", "1"),
        (7, -2, "-3", "1", "-1"),
        (-7, -2, "3", "-1", "-1"),
        (-6, 3, "-2", "0", "0"),
        (7, 0, "fault", "fault", "fault"),
    ] {
        gives(prim(Quotient, &[int(a), int(b)]), quotient);
        gives(prim(Remainder, &[int(a), int(b)]), remainder);
        gives(prim(Modulo, &[int(a), int(b)]), modulo);
    }
}

#[test]
fn a_float_operand_or_a_slash_makes_a_float() {
    gives(prim(Add, &[int(1), int(2)]), "3");
    gives(prim(Add, &[int(1), float(2.0)]), "3.0");
    gives(prim(Multiply, &[float(0.5), int(-3)]), "-1.5");
    gives(prim(Divide, &[int(6), int(3)]), "2.0");
    gives(prim(Divide, &[int(1), float(0.0)]), "fault");
    gives(prim(Add, &[atom("a"), int(1)]), "fault");
}

#[test]
fn bits_are_those_of_twos_complement() {
    gives(prim(BitAnd, &[int(-2), int(7)]), "6");
    gives(prim(BitOr, &[int(-8), int(3)]), "-5");
    gives(prim(BitXor, &[int(-1), int(5)]), "-6");
    gives(prim(ShiftLeft, &[int(-3), int(4)]), "-48");
    gives(prim(ShiftRight, &[int(-7), int(1)]), "-4");
}

#[test]
fn an_integer_past_64_bits_is_unknown_and_never_wraps() {
    for (operator, a, b) in [
        (Add, i64::MAX, 1),
        (Subtract, i64::MIN, 1),
        (Multiply, 1 << 32, 1 << 31),
        (Quotient, i64::MIN, -1),
        (ShiftLeft, 1, 63),
        (Power, 2, 63),
    ] {
        gives(prim(operator, &[int(a), int(b)]), "unknown");
    }
}

#[test]
fn only_equivalence_takes_1_for_1_point_0() {
    let wraps: [fn(Expr) -> Expr; 3] = [|expr| expr, |expr| tuple(&[expr]), |expr| list(&[expr])];
    for wrap in wraps {
        let pair = [wrap(int(1)), wrap(float(1.0))];
        gives(prim(Equal, &pair), "false");
        gives(prim(Equivalent, &pair), "true");
        gives(prim(Less, &pair), "false");
        gives(prim(Equivalent, &[wrap(int(1)), wrap(float(1.5))]), "false");
    }
}

#[test]
fn values_sort_in_the_order_of_terms() {
    let ascending = [
        int(-1),
        float(0.5),
        int(1),
        atom("a"),
        atom("ab"),
        atom("b"),
        prim(FunctionNamed, &[atom("m"), atom("f")]),
        prim(Myself, &[]),
        // Tuples and maps go by their size first, lists and bytes by their first difference.
        tuple(&[int(9)]),
        tuple(&[int(1), int(1)]),
        tuple(&[int(1), int(2)]),
        map(&[atom("z"), int(9)]),
        map(&[atom("a"), int(1), atom("b"), int(1)]),
        NIL,
        list(&[int(1)]),
        list(&[int(1), int(9)]),
        list(&[int(2)]),
        bytes(&[1, 9]),
        bytes(&[2]),
    ];
    for (i, a) in ascending.iter().enumerate() {
        for (j, b) in ascending.iter().enumerate() {
            gives(prim(Less, &[a.clone(), b.clone()]), &(i < j).to_string());
        }
    }
}

#[test]
fn an_operand_that_is_not_needed_cannot_fail() {
    let (yes, no, bad) = (|| atom("true"), || atom("false"), || prim(Head, &[NIL]));
    gives(prim(And, &[no(), bad()]), "false");
    gives(prim(And, &[yes(), bad()]), "fault");
    gives(prim(Or, &[yes(), bad()]), "true");
    gives(prim(Or, &[no(), int(5)]), "5");
    gives(prim(Choose, &[no(), bad(), int(2)]), "2");
    gives(prim(Choose, &[yes(), int(1), bad()]), "1");
}

#[test]
fn the_elements_of_a_tuple_count_from_1() {
    let pair = || tuple(&[atom("a"), atom("b")]);
    for (position, read, changed) in [
        (0, "fault", "fault"),
        (1, "a", "{x, b}"),
        (2, "b", "{a, x}"),
        (3, "fault", "fault"),
    ] {
        gives(prim(Element, &[int(position), pair()]), read);
        gives(
            prim(SetElement, &[int(position), pair(), atom("x")]),
            changed,
        );
    }
    gives(prim(TupleToList, &[pair()]), "[a, b]");
    gives(prim(TupleSize, &[NIL]), "fault");
}

#[test]
fn a_record_needs_its_tag_and_its_size() {
    for (record, is_record, field) in [
        (tuple(&[atom("r"), int(7)]), "true", "7"),
        (tuple(&[atom("s"), int(7)]), "false", "fault"),
        (tuple(&[atom("r"), int(7), int(8)]), "false", "fault"),
    ] {
        gives(
            prim(IsRecord, &[record.clone(), atom("r"), int(2)]),
            is_record,
        );
        gives(prim(Field, &[record, atom("r"), int(2), int(2)]), field);
    }
}

#[test]
fn an_improper_list_has_no_length_and_comes_only_last_in_an_append() {
    let improper = || Expr::List([int(1), int(2)].into());
    gives(prim(Length, &[text("añb")]), "3");
    gives(prim(Length, &[improper()]), "fault");
    gives(prim(Tail, &[improper()]), "2");
    gives(prim(Append, &[list(&[int(0)]), improper()]), "[0, 1 | 2]");
    gives(prim(Append, &[improper(), NIL]), "fault");
    gives(prim(Append, &[NIL, atom("a")]), "a");
}

#[test]
fn a_map_has_each_exact_key_once_and_the_last_value_wins() {
    let (a, b) = (|| atom("a"), || atom("b"));
    let both = || map(&[b(), int(0), a(), int(1), b(), int(2)]);
    gives(
        prim(Equal, &[both(), map(&[a(), int(1), b(), int(2)])]),
        "true",
    );
    gives(prim(MapSize, &[map(&[int(1), a(), float(1.0), b()])]), "2");
    gives(prim(MapGet, &[b(), both()]), "2");
    gives(prim(MapGet, &[atom("c"), both()]), "fault");
    gives(prim(MapHas, &[a(), NIL]), "fault");
    gives(prim(MapRemove, &[a(), both()]), "#{b => 2}");
    gives(
        prim(MapMerge, &[both(), map(&[a(), int(9)])]),
        "#{a => 9, b => 2}",
    );
    // As `Map#{Key := 5}`.
    let update = |key| prim(MapPut, &[key, int(5), NIL, both()]);
    gives(update(a()), "#{a => 5, b => 2}");
    gives(update(atom("c")), "fault");
}

#[test]
fn text_and_bytes_convert_as_in_erlang() {
    let nested = list(&[int(1), list(&[bytes(&[2, 3]), NIL]), int(4)]);
    gives(prim(TextToBytes, &[nested]), "<<1, 2, 3, 4>>");
    gives(prim(ToText, &[int(-12)]), "[45, 49, 50]");
    gives(prim(TextToAtom, &[text("ok")]), "ok");
    gives(prim(TextToInteger, &[text("+07")]), "7");
    gives(prim(TextToInteger, &[text(" 7")]), "fault");
    gives(prim(IntToBytes, &[int(0x01_0203), int(16)]), "<<2, 3>>");
    gives(prim(IntToBytes, &[int(-2), int(16)]), "<<255, 254>>");
    gives(prim(BytesConcat, &[bytes(&[1]), bytes(&[2])]), "<<1, 2>>");
    gives(prim(ByteSize, &[text("a")]), "fault");
}
