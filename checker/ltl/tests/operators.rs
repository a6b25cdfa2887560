//! How operators are spelled and grouped. Formulas that parse alike have the same automaton.

use deadlock_ltl::{Automaton, Formula};

#[track_caller]
fn parse(text: &str) -> Formula {
    Formula::parse(text, &[]).unwrap_or_else(|error| panic!("{text}: {error}"))
}

#[track_caller]
fn automaton(text: &str) -> Automaton {
    parse(text).automaton().unwrap()
}

#[track_caller]
fn assert_reads_as(text: &str, meant: &str) {
    assert_eq!(automaton(text), automaton(meant), "{text} is not {meant}");
}

#[track_caller]
fn assert_groupings(cases: &[[&str; 3]]) {
    for [text, meant, other] in cases {
        assert_reads_as(text, meant);
        assert_ne!(automaton(text), automaton(other), "{text} is {other}");
    }
}

#[test]
fn precedence() {
    assert_groupings(&[
        ["a <-> b -> c", "a <-> (b -> c)", "(a <-> b) -> c"],
        ["a -> b <-> c", "(a -> b) <-> c", "a -> (b <-> c)"],
        ["a xor b -> c", "(a xor b) -> c", "a xor (b -> c)"],
        ["a xor b || c", "a xor (b || c)", "(a xor b) || c"],
        ["a || b && c", "a || (b && c)", "(a || b) && c"],
        ["a && b || c", "(a && b) || c", "a && (b || c)"],
        ["a && b U c", "a && (b U c)", "(a && b) U c"],
        ["a W b && c", "(a W b) && c", "a W (b && c)"],
        ["!a U b", "(!a) U b", "!(a U b)"],
        ["X a R b", "(X a) R b", "X (a R b)"],
        ["[] a -> <> b", "([] a) -> (<> b)", "[] (a -> <> b)"],
    ]);
}

#[test]
fn implications_and_temporal_operators_group_to_the_right() {
    assert_groupings(&[
        ["a -> b -> c", "a -> (b -> c)", "(a -> b) -> c"],
        ["a U b U c", "a U (b U c)", "(a U b) U c"],
        ["a R b W c", "a R (b W c)", "(a R b) W c"],
        ["a M b V c", "a M (b V c)", "(a M b) V c"],
    ]);
}

#[test]
fn comparisons_bind_tighter_than_prefix_operators() {
    assert_reads_as("! n > 0", "!(n > 0)");
    assert_reads_as("[] n + 1 > 0 && p", "([] (n + 1 > 0)) && p");
}

#[test]
fn spellings_of_prefix_operators() {
    let operators: [&[&str]; 4] = [
        &["!", "~", "not"],
        &["X", "next"],
        &["F", "<>", "eventually"],
        &["G", "[]", "always"],
    ];
    assert_synonyms(&operators, |operator| format!("{operator} a"));
}

#[test]
fn spellings_of_binary_operators() {
    let operators: [&[&str]; 9] = [
        &["&&", "&", "/\\", "and"],
        &["||", "|", "\\/", "or"],
        &["xor", "^"],
        &["->", "=>", "implies"],
        &["<->", "<=>", "equivalent"],
        &["U", "until", "stronguntil"],
        &["W", "weakuntil"],
        &["R", "V", "release"],
        &["M"],
    ];
    assert_synonyms(&operators, |operator| format!("a {operator} b"));
}

/// The spellings in a row mean the same, and differ from those of every other row.
#[track_caller]
fn assert_synonyms(rows: &[&[&str]], formula: fn(&str) -> String) {
    for (number, row) in rows.iter().enumerate() {
        let first = formula(row[0]);
        for spelling in &row[1..] {
            assert_reads_as(&formula(spelling), &first);
        }
        for other in &rows[..number] {
            assert_ne!(automaton(&first), automaton(&formula(other[0])), "{first}");
        }
    }
}

#[test]
fn symbols_need_no_spaces() {
    assert_reads_as("[](a-><>b)", "G (a -> F b)");
    assert_reads_as("[]<>a&&<>[]!b", "(G F a) & (F G ! b)");
    assert_reads_as("(a)U(b)<->c", "(a U b) <-> c");
}

#[test]
fn fused_prefixes() {
    assert_reads_as("GF p", "[] <> p");
    assert_reads_as("FG!p", "<> [] !p");
    assert_reads_as("GFp0", "[] <> p0");
    assert_reads_as("XXa U Gb", "(next next a) U ([] b)");
    assert_reads_as("GF(n > 0)", "[] <> (n > 0)");
    assert_reads_as("FG Ready", "<> [] Ready");
}

#[test]
fn letters_are_variables_where_no_operand_follows() {
    assert_reads_as("G X > 0", "[] ('X' > 0)");
    assert_reads_as("X X", "next 'X'");
    assert_reads_as("G F", "[] 'F'");
    assert_reads_as("F U G", "'F' until 'G'");
    assert_reads_as("U U U", "'U' until 'U'");
    assert_reads_as("G (F -> F G)", "[] ('F' -> <> 'G')");
    assert_reads_as("[] (X + G == F U R)", "[] (('X' + 'G' == 'F') until 'R')");
    assert_reads_as("n > X U M < 1", "(n > 'X') until ('M' < 1)");
    assert_reads_as("G (A + 1) * 2 > B", "[] ((A + 1) * 2 > B)");
}

#[test]
fn constants() {
    for (text, value) in [("true", true), ("1", true), ("false", false), ("0", false)] {
        assert_eq!(parse(text).evaluate(0), Some(value), "{text}");
        assert!(parse(text).atoms().is_empty(), "{text}");
    }
    assert_reads_as("1 U a", "F a");
}

#[test]
fn only_formulas_without_temporal_operators_have_a_value_in_one_state() {
    let table = |text| [0, 1, 2, 3].map(|valuation| parse(text).evaluate(valuation).unwrap());
    assert_eq!(table("a && !b"), [false, true, false, false]);
    assert_eq!(table("a || b"), [false, true, true, true]);
    assert_eq!(table("a xor b"), [false, true, true, false]);
    assert_eq!(table("a -> b"), [true, false, true, true]);
    assert_eq!(table("a <-> b"), [true, false, false, true]);
    assert!(parse("a -> b").is_propositional());
    for text in ["true || F a", "!X a", "a W b"] {
        assert!(!parse(text).is_propositional(), "{text}");
    }
}

#[test]
fn next_is_told_from_a_variable_named_x() {
    assert!(parse("G (a -> X b)").has_next());
    assert!(!parse("G (X > 0 U X)").has_next());
}
