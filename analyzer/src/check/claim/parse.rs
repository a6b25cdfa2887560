//! Reads the texts of a claim, which needs no program.

use deadlock_checker as checker;
use deadlock_ltl::{Atom, Formula, SegmentKind, SyntaxError, Term, TermKind};
use deadlock_model::Name;

use crate::Error;
use crate::input::claim_error::{Mistake, Text};
use crate::{Claim, ClaimError, ProofRule};

const PREDICATES: [&str; 4] = ["at", "done", "sent", "received"];

pub(crate) struct Parsed {
    pub claim: checker::Claim,
    /// Each with the text in which it first occurs.
    pub(super) atoms: Vec<(Atom, Text)>,
    pub(super) helpful: Option<(Term, Text)>,
}

impl Parsed {
    pub fn new(claim: &Claim) -> Result<Self, Error> {
        match claim {
            Claim::Ltl { formula, fairness } => {
                let text = text("--ltl", formula);
                let formula = read(&text, None)?;
                let violations = (formula.negated().automaton())
                    .map_err(|error| about_all_of(&text, error.to_string()))?;
                Ok(Self {
                    claim: checker::Claim::Ltl {
                        violations,
                        has_next: formula.has_next(),
                        fairness: *fairness,
                    },
                    atoms: atoms_of(&formula, &text).collect(),
                    helpful: None,
                })
            }
            Claim::Proof {
                rule,
                phi,
                psi,
                helpful,
            } => Self::proof(*rule, phi, psi.as_deref(), helpful.as_deref()),
        }
    }

    fn proof(
        rule: ProofRule,
        phi: &str,
        psi: Option<&str>,
        helpful: Option<&str>,
    ) -> Result<Self, Error> {
        let is_invariance = rule == ProofRule::Invariance;
        if [psi, helpful]
            .iter()
            .any(|text| text.is_some() == is_invariance)
        {
            return Err(Error::Options(String::from(match is_invariance {
                true => "the rule of invariance takes only --phi, and no --psi or --helpful",
                false => "the rules of justice and fairness need --phi, --psi and --helpful",
            })));
        }
        let first = text("--phi", phi);
        let phi = assertion(&first, None)?;
        let mut atoms: Vec<_> = atoms_of(&phi, &first).collect();
        let second = psi.map(|psi| text("--psi", psi));
        let psi = (second.as_ref().map(|text| assertion(text, Some(&phi)))).transpose()?;
        if let Some((psi, second)) = psi.as_ref().zip(second) {
            atoms.extend(atoms_of(psi, &second).skip(phi.atoms().len()));
        }
        Ok(Self {
            claim: checker::Claim::Proof { rule, phi, psi },
            atoms,
            helpful: helpful.map(process).transpose()?,
        })
    }

    /// The names in it. A frontend keeps what has one of them in sight.
    pub fn words(&self) -> Vec<Name> {
        let mut open: Vec<&Term> = self.helpful.iter().map(|pair| &pair.0).collect();
        for (atom, _) in &self.atoms {
            match atom {
                Atom::Compare(left, _, right) => open.extend([left, right]),
                Atom::Truth(term) => open.push(term),
                Atom::Call { args, .. } => open.extend(args),
            }
        }
        let mut words = Vec::new();
        while let Some(term) = open.pop() {
            match &term.kind {
                TermKind::Int(_) => {}
                TermKind::Negate(operand) => open.push(operand),
                TermKind::Binary(left, _, right) => open.extend([&**left, &**right]),
                TermKind::Path(segments) => {
                    for segment in segments {
                        match &segment.kind {
                            SegmentKind::Name(name) => words.push(name.as_str().into()),
                            SegmentKind::Index(index) => open.push(index),
                            _ => {}
                        }
                    }
                }
            }
        }
        words
    }
}

fn text(option: &'static str, text: &str) -> Text {
    let text = text.to_owned();
    Text { option, text }
}

fn about_all_of(text: &Text, message: impl Into<String>) -> ClaimError {
    text.error(Mistake::new(&(0..text.text.len()), message))
}

fn atoms_of(formula: &Formula, text: &Text) -> impl Iterator<Item = (Atom, Text)> {
    let atoms = formula.atoms().iter();
    atoms.map(|atom| (atom.clone(), text.clone()))
}

fn read(text: &Text, earlier: Option<&Formula>) -> Result<Formula, ClaimError> {
    match earlier {
        Some(earlier) => earlier.parse_beside(&text.text, &PREDICATES),
        None => Formula::parse(&text.text, &PREDICATES),
    }
    .map_err(|SyntaxError { span, message }| text.error(Mistake::new(&span, message)))
}

fn assertion(text: &Text, earlier: Option<&Formula>) -> Result<Formula, ClaimError> {
    let formula = read(text, earlier)?;
    if !formula.is_propositional() {
        let message = "an assertion is about one state, so it can have no temporal operator";
        return Err(about_all_of(text, message));
    }
    Ok(formula)
}

fn process(name: &str) -> Result<(Term, Text), ClaimError> {
    let text = text("--helpful", name);
    match Term::parse(name) {
        Ok(term) => Ok((term, text)),
        Err(SyntaxError { span, message }) => Err(text.error(Mistake::new(&span, message))),
    }
}
