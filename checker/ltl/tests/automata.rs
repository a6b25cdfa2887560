//! The size and shape of automata. Each state multiplies the states of a search.

use deadlock_ltl::{Automaton, Formula};

#[track_caller]
fn automaton(text: &str) -> Automaton {
    Formula::parse(text, &[]).unwrap().automaton().unwrap()
}

#[test]
fn states_and_edges_of_common_formulas() {
    let pinned = [
        ("true", 1, 1),
        ("false", 1, 0),
        ("p", 2, 2),
        ("X p", 3, 3),
        ("G p", 1, 1),
        ("F p", 2, 3),
        ("p U q", 2, 3),
        ("p W q", 2, 3),
        ("p R q", 2, 3),
        ("p M q", 2, 3),
        ("GF p", 2, 4),
        ("FG p", 2, 3),
        ("GFGF p", 2, 4),
        ("G p && F !p", 1, 0),
        ("F p && F q", 4, 9),
        ("GF p && GF q", 3, 8),
        ("GF p || GF q", 2, 6),
        ("G (p -> F q)", 2, 5),
        ("!G !(p && q)", 2, 3),
        ("!G (p -> F q)", 2, 3),
        ("!G (p -> q U r)", 3, 6),
        ("!(GF p -> GF q)", 3, 6),
        ("!(GF p && GF q -> G (r -> F s))", 4, 10),
    ];
    let measured = pinned.map(|(text, ..)| {
        let automaton = automaton(text);
        let edges = automaton.states().iter().map(|state| state.edges.len());
        (text, automaton.states().len(), edges.sum::<usize>())
    });
    assert_eq!(measured, pinned);
}

#[test]
fn each_fairness_assumption_adds_one_state() {
    for count in 1..=8 {
        let fair = Vec::from_iter((0..count).map(|number| format!("GF p{number}")));
        let text = format!("!({} -> G (request -> F grant))", fair.join(" && "));
        assert_eq!(automaton(&text).states().len(), count + 2, "{text}");
    }
}

#[test]
fn a_finite_prefix_can_refute_safety_but_not_liveness() {
    let has_bad_prefix = |text: &str| {
        let violations = automaton(&format!("!({text})"));
        let mut states = violations.states().iter();
        states.any(|state| state.accepts_everything)
    };
    for text in ["G p", "p W q", "G (p -> X q)"] {
        assert!(has_bad_prefix(text), "{text}");
    }
    for text in ["F p", "GF p", "G (p -> F q)"] {
        assert!(!has_bad_prefix(text), "{text}");
    }
}

#[test]
fn hoa() {
    let expected = r#"HOA: v1
States: 1
Start: 0
AP: 2 "n > 0" "'a\"b'"
acc-name: Buchi
Acceptance: 1 Inf(0)
properties: trans-labels explicit-labels state-acc
--BODY--
State: 0 {0}
[0&!1] 0
--END--
"#;
    assert_eq!(automaton(r#"G (n>0 && !'a"b')"#).to_hoa(), expected);
}
