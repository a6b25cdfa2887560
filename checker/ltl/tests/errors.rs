//! Formulas that are malformed, or too large to read or to translate.

use deadlock_ltl::{Formula, SyntaxError, TooLarge};

fn parse(text: &str) -> Result<Formula, SyntaxError> {
    Formula::parse(text, &["done"])
}

fn joined(count: usize, separator: &str, part: fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(part)).join(separator)
}

#[test]
fn errors_point_at_the_fault() {
    // The fault is between the guillemets.
    for (marked, message) in [
        ("«»", "expected a formula, but the formula ends"),
        ("[] (p -> «»", "expected a formula, but the formula ends"),
        ("[] (p -> q«»", "expected `)`, but the formula ends"),
        ("p && «||» q", "expected a formula, found `||`"),
        ("p «q»", "expected an operator, found `q`"),
        ("p«)»", "expected an operator, found `)`"),
        ("a < b «<» c", "expected an operator, found `<`"),
        ("n > «&&» p", "expected a name or a number, found `&&`"),
        ("T.«1»", "expected a name, found `1`"),
        ("m:«(»", "expected the name of a function, found `(`"),
        ("A[1«)»", "expected `]`, found `)`"),
        ("done(m:f/«x»)", "expected an arity, found `x`"),
        ("p#«4294967296»", "expected the number of an instance"),
        ("<> «n + 1»", "a number is not true or false"),
        ("é «∧» p", "unexpected character `∧`"),
        ("p U «'open\\»", "this quote is never closed"),
        ("n > «0x10»", "is not a decimal number"),
        ("n > «9223372036854775808»", "that fits in 64 bits"),
    ] {
        let error = parse(&marked.replace(['«', '»'], "")).expect_err(marked);
        let span = marked.find('«').unwrap()..marked.find('»').unwrap() - '«'.len_utf8();
        assert_eq!(error.span, span, "{marked}");
        assert!(error.message.contains(message), "{marked}: {error}");
    }
}

/// What comes before and after `p`, once for each level.
const NESTINGS: &[(&str, &str)] = &[
    ("(", ")"),
    ("!", ""),
    ("X", ""),
    ("[] <> ", ""),
    ("q U ", ""),
    ("q -> ", ""),
    ("q && ", ""),
    ("q <-> ", ""),
    ("q W (r xor ", ")"),
    ("A[", "]"),
    ("A(", ")"),
];

fn nested((before, after): (&str, &str), levels: usize) -> String {
    format!("{}p{}", before.repeat(levels), after.repeat(levels))
}

#[test]
fn deep_formulas_are_refused() {
    let terms = [("-", ""), ("(", ")"), ("1 + ", "")];
    let comparisons = terms.map(|nesting| nested(nesting, 100_000) + " > 0");
    let formulas = NESTINGS.iter().map(|&nesting| nested(nesting, 100_000));
    for text in formulas.chain(comparisons) {
        let error = parse(&text).expect_err(&text[..20]);
        assert!(error.message.contains("200 levels deep"), "{error}");
        assert!(text.get(error.span).is_some());
    }
}

#[test]
fn the_deepest_formulas_fit_the_stack_of_a_thread() {
    for &nesting in NESTINGS {
        let deepest = (1..).map_while(|levels| parse(&nested(nesting, levels)).ok());
        match deepest.last().unwrap().negated().automaton() {
            Ok(automaton) => assert!(!automaton.states().is_empty()),
            Err(TooLarge) => assert!(nesting.0.contains(['X', 'W']), "{nesting:?}"),
        }
    }
}

#[test]
fn a_formula_has_at_most_64_atoms() {
    let all = |count| joined(count, " && ", |number| format!("p{number}"));
    let automaton = parse(&all(64)).unwrap().automaton().unwrap();
    assert_eq!(automaton.states()[0].edges[0].label.required, u64::MAX);
    let text = all(65);
    let error = parse(&text).unwrap_err();
    assert!(error.message.contains("at most 64"), "{error}");
    assert_eq!(&text[error.span], "p64");
}

#[test]
fn exponential_automata_are_refused() {
    for text in [
        joined(30, " && ", |number| format!("<> p{number}")),
        joined(40, " xor ", |number| format!("p{number}")),
        format!("[] (p -> {}q)", "X ".repeat(30)),
    ] {
        assert_eq!(parse(&text).unwrap().automaton(), Err(TooLarge), "{text}");
    }
}
