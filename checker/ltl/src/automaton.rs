//! The Büchi automaton that a search runs beside a program, and the order of the stages that make it.

use crate::degeneralize::{Entry, degeneralize};
use crate::graph::{Graph, Transition};
use crate::normal_form::NormalForm;
use crate::reduce::reduce;
use crate::{Atom, Cube, Formula, TooLarge, tableau};

/// Accepts a word if some run on it visits accepting states infinitely often.
///
/// Every state reaches an accepting cycle, except that the empty language has one state and no edge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Automaton {
    states: Vec<State>,
    pub(crate) atom_names: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    pub accepting: bool,
    /// Accepting, with a loop on every letter: a prefix that gets here is accepted however it goes on.
    pub accepts_everything: bool,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    /// What the letter being read must satisfy.
    pub label: Cube,
    pub target: usize,
}

impl Automaton {
    /// The state before any letter is read.
    pub const INITIAL: usize = 0;

    pub fn states(&self) -> &[State] {
        &self.states
    }

    pub(crate) fn translate(formula: &Formula) -> Result<Self, TooLarge> {
        let (form, root) = NormalForm::of(&formula.root);
        let generalized = reduce(tableau::build(&form, root)?);
        let smallest = [Entry::Lowest, Entry::Accepting]
            .into_iter()
            .filter_map(|entry| degeneralize(&generalized, entry).ok())
            .map(reduce)
            .min_by_key(Graph::size)
            .ok_or(TooLarge)?;
        let states = smallest.states.iter().enumerate();
        Ok(Self {
            states: states
                .map(|(number, transitions)| State::new(number, transitions))
                .collect(),
            atom_names: formula.atoms.iter().map(Atom::to_string).collect(),
        })
    }
}

impl State {
    fn new(number: usize, transitions: &[Transition]) -> Self {
        let edge = |transition: &Transition| Edge {
            label: transition.cube,
            target: transition.target,
        };
        let edges: Vec<_> = transitions.iter().map(edge).collect();
        let accepting = transitions
            .first()
            .is_some_and(|transition| transition.postponed == 0);
        let true_loop = Edge {
            label: Cube::TRUE,
            target: number,
        };
        Self {
            accepting,
            accepts_everything: accepting && edges.contains(&true_loop),
            edges,
        }
    }
}
