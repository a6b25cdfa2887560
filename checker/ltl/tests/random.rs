//! Random formulas: the automaton accepts a word just if the definition of LTL says that it holds.

use std::fmt::{self, Display, Formatter};

use deadlock_ltl::{Automaton, Formula};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const ATOMS: [&str; 3] = ["a", "b", "c"];

#[derive(Clone, Debug)]
enum Ltl {
    Constant(bool),
    Atom(usize),
    Unary(&'static str, Box<Ltl>),
    Binary(Box<Ltl>, &'static str, Box<Ltl>),
}

impl Display for Ltl {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Constant(value) => write!(f, "{value}"),
            Self::Atom(atom) => write!(f, "{}", ATOMS[*atom]),
            Self::Unary(operator, operand) => write!(f, "{operator} {operand}"),
            Self::Binary(left, operator, right) => write!(f, "({left} {operator} {right})"),
        }
    }
}

/// After its last letter, the word goes on from `loop_start`. Bit `i` of a letter is `ATOMS[i]`.
#[derive(Clone, Debug)]
struct Lasso {
    letters: Vec<u64>,
    loop_start: usize,
}

impl Lasso {
    fn after(&self, position: usize) -> usize {
        if position + 1 < self.letters.len() {
            position + 1
        } else {
            self.loop_start
        }
    }

    /// Long enough to meet every position that can follow.
    fn future(&self, position: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(position), |&at| Some(self.after(at))).take(self.letters.len())
    }

    /// The truth of the formula at each position.
    fn truths(&self, formula: &Ltl) -> Vec<bool> {
        let everywhere =
            |holds: &dyn Fn(usize) -> bool| (0..self.letters.len()).map(holds).collect();
        match formula {
            Ltl::Constant(value) => everywhere(&|_| *value),
            Ltl::Atom(atom) => everywhere(&|at| self.letters[at] >> atom & 1 == 1),
            Ltl::Unary(operator, operand) => {
                let a = self.truths(operand);
                everywhere(&|at| match *operator {
                    "!" => !a[at],
                    "X" => a[self.after(at)],
                    "F" => self.future(at).any(|later| a[later]),
                    "G" => self.future(at).all(|later| a[later]),
                    _ => unreachable!(),
                })
            }
            Ltl::Binary(left, operator, right) => {
                let (a, b) = (self.truths(left), self.truths(right));
                // The first position that settles the operator, if any does.
                let until = |at| self.future(at).find(|&later| b[later] || !a[later]);
                let release = |at| self.future(at).find(|&later| a[later] || !b[later]);
                everywhere(&|at| match *operator {
                    "&&" => a[at] && b[at],
                    "||" => a[at] || b[at],
                    "xor" => a[at] != b[at],
                    "->" => !a[at] || b[at],
                    "<->" => a[at] == b[at],
                    "U" => until(at).is_some_and(|end| b[end]),
                    "W" => until(at).is_none_or(|end| b[end]),
                    "M" => release(at).is_some_and(|end| b[end]),
                    "R" => release(at).is_none_or(|end| b[end]),
                    _ => unreachable!(),
                })
            }
        }
    }

    /// The same word, with the bits in the order of the formula's atoms.
    fn renumbered(&self, formula: &Formula) -> Self {
        let mut letters = vec![0; self.letters.len()];
        for (bit, atom) in formula.atoms().iter().enumerate() {
            let own = ATOMS.iter().position(|name| *name == atom.to_string());
            for (new, old) in letters.iter_mut().zip(&self.letters) {
                *new |= (old >> own.unwrap() & 1) << bit;
            }
        }
        Self { letters, ..*self }
    }

    /// The pairs of a state and a position that are one step or more from `start`.
    fn reached(&self, automaton: &Automaton, start: (usize, usize)) -> Vec<(usize, usize)> {
        let mut seen = vec![vec![false; self.letters.len()]; automaton.states().len()];
        let (mut pending, mut reached) = (vec![start], Vec::new());
        while let Some((state, at)) = pending.pop() {
            let next = self.after(at);
            for edge in &automaton.states()[state].edges {
                if edge.label.matches(self.letters[at]) && !seen[edge.target][next] {
                    seen[edge.target][next] = true;
                    pending.push((edge.target, next));
                    reached.push((edge.target, next));
                }
            }
        }
        reached
    }

    fn is_accepted_by(&self, automaton: &Automaton) -> bool {
        let reached = self.reached(automaton, (Automaton::INITIAL, 0));
        reached.into_iter().any(|pair| {
            automaton.states()[pair.0].accepting && self.reached(automaton, pair).contains(&pair)
        })
    }
}

fn formulas() -> impl Strategy<Value = Ltl> {
    let leaf = prop_oneof![
        1 => any::<bool>().prop_map(Ltl::Constant),
        9 => (0..ATOMS.len()).prop_map(Ltl::Atom),
    ];
    leaf.prop_recursive(5, 24, 2, |operand| {
        let operand = operand.prop_map(Box::new);
        let unary = select(&["!", "X", "F", "G"][..]);
        let binary = select(&["&&", "||", "xor", "->", "<->", "U", "W", "R", "M"][..]);
        prop_oneof![
            (unary, operand.clone()).prop_map(|(operator, a)| Ltl::Unary(operator, a)),
            (operand.clone(), binary, operand)
                .prop_map(|(a, operator, b)| Ltl::Binary(a, operator, b)),
        ]
    })
}

fn lassos() -> impl Strategy<Value = Lasso> {
    let letters = |lengths| vec(0..1u64 << ATOMS.len(), lengths);
    (letters(0..4), letters(1..5)).prop_map(|(stem, cycle)| Lasso {
        loop_start: stem.len(),
        letters: [stem, cycle].concat(),
    })
}

fn scrambled_text() -> impl Strategy<Value = String> {
    let pieces = "G F X U GF a Fa é 1 done not mod ( ) [ ] [] <> ! && -> - + / > . : # , ' \\";
    let pieces = Vec::from_iter(pieces.split(' ').chain([" "; 6]));
    vec(select(pieces), 0..10).prop_map(|pieces| pieces.concat())
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn automata_accept_the_words_that_satisfy_their_formulas(
        ltl in formulas(),
        words in vec(lassos(), 1..40),
    ) {
        let formula = Formula::parse(&ltl.to_string(), &[])?;
        let (models, violations) = (formula.automaton()?, formula.negated().automaton()?);
        for word in words {
            let holds = word.truths(&ltl)[0];
            let word = word.renumbered(&formula);
            prop_assert_eq!(word.is_accepted_by(&models), holds, "{}", ltl);
            prop_assert_eq!(word.is_accepted_by(&violations), !holds, "!{}", ltl);
        }
    }
}

proptest! {
    #![proptest_config(seeded(50_000))]

    #[test]
    fn any_text_is_read_or_has_an_error_within_it(text in scrambled_text()) {
        match Formula::parse(&text, &["done"]) {
            Ok(formula) => prop_assert!(formula.automaton().is_ok()),
            Err(error) => prop_assert!(text.get(error.span).is_some()),
        }
    }
}
