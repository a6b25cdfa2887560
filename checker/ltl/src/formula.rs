//! A formula as it was written.

use crate::{Atom, Automaton, SyntaxError, TooLarge, syntax};

#[derive(Clone, Debug)]
pub struct Formula {
    pub(crate) root: Tree,
    pub(crate) atoms: Vec<Atom>,
}

#[derive(Clone, Debug)]
pub(crate) enum Tree {
    Constant(bool),
    Atom(usize),
    Unary(Unary, Box<Tree>),
    Binary(Box<Tree>, Binary, Box<Tree>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Not,
    Next,
    Eventually,
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    And,
    Or,
    Xor,
    Implies,
    Equivalent,
    Until,
    WeakUntil,
    Release,
    StrongRelease,
}

impl Formula {
    /// `predicates` are the names whose applications are [`Atom::Call`]s rather than indexed paths.
    pub fn parse(text: &str, predicates: &[&str]) -> Result<Self, SyntaxError> {
        syntax::parse(text, predicates, &[])
    }

    /// Another formula, whose atoms are those of this one and then its own new ones.
    pub fn parse_beside(&self, text: &str, predicates: &[&str]) -> Result<Self, SyntaxError> {
        syntax::parse(text, predicates, &self.atoms)
    }

    /// The distinct atoms, each as it first occurs. Bit `i` of a valuation is the truth of atom `i`.
    pub fn atoms(&self) -> &[Atom] {
        &self.atoms
    }

    /// The negation, with the same atoms in the same order.
    #[must_use]
    pub fn negated(&self) -> Self {
        let root = match &self.root {
            Tree::Unary(Unary::Not, operand) => (**operand).clone(),
            root => Tree::Unary(Unary::Not, Box::new(root.clone())),
        };
        let atoms = self.atoms.clone();
        Self { root, atoms }
    }

    /// Whether `X` is written in the formula. If not, the formula cannot tell a word from its stutterings.
    pub fn has_next(&self) -> bool {
        self.root.has_next()
    }

    /// Whether no temporal operator is written in the formula.
    pub fn is_propositional(&self) -> bool {
        self.evaluate(0).is_some()
    }

    /// The truth of the formula in one state, or `None` unless it is propositional.
    pub fn evaluate(&self, valuation: u64) -> Option<bool> {
        self.root.evaluate(valuation)
    }

    /// An automaton that accepts exactly the words that satisfy the formula.
    pub fn automaton(&self) -> Result<Automaton, TooLarge> {
        Automaton::translate(self)
    }
}

impl Tree {
    pub(crate) fn height(&self) -> usize {
        1 + match self {
            Self::Constant(_) | Self::Atom(_) => 0,
            Self::Unary(_, operand) => operand.height(),
            Self::Binary(left, _, right) => left.height().max(right.height()),
        }
    }

    fn has_next(&self) -> bool {
        match self {
            Self::Constant(_) | Self::Atom(_) => false,
            Self::Unary(operator, operand) => *operator == Unary::Next || operand.has_next(),
            Self::Binary(left, _, right) => left.has_next() || right.has_next(),
        }
    }

    fn evaluate(&self, valuation: u64) -> Option<bool> {
        match self {
            Self::Constant(value) => Some(*value),
            Self::Atom(index) => Some(valuation >> index & 1 == 1),
            Self::Unary(Unary::Not, operand) => Some(!operand.evaluate(valuation)?),
            Self::Unary(..) => None,
            Self::Binary(left, operator, right) => {
                let (left, right) = (left.evaluate(valuation)?, right.evaluate(valuation)?);
                match operator {
                    Binary::And => Some(left && right),
                    Binary::Or => Some(left || right),
                    Binary::Xor => Some(left != right),
                    Binary::Implies => Some(!left || right),
                    Binary::Equivalent => Some(left == right),
                    Binary::Until | Binary::WeakUntil | Binary::Release | Binary::StrongRelease => {
                        None
                    }
                }
            }
        }
    }
}
