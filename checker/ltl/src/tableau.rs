//! The tableau of Couvreur, "On-the-fly verification of linear temporal logic" (FM 1999), over lists of
//! cubes. Implied moves are dropped as in Gastin and Oddoux, "Fast LTL to Büchi automata translation"
//! (CAV 2001).
//!
//! A state is a set of obligations: subformulas that the rest of the word must satisfy.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::cube::{Cube, bits};
use crate::graph::{Graph, Transition};
use crate::limits::{Budget, MAX_EDGES, TABLEAU_WORK, TooLarge};
use crate::normal_form::{Node, NodeId, NormalForm};

/// A set of indexes into [`Tableau::obligations`].
type Obligations = u128;

/// One way to satisfy a formula: a condition on this letter, and what is left for later.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Move {
    cube: Cube,
    next: Obligations,
    /// The untils whose right side is put off.
    postponed: Obligations,
}

impl Move {
    const FREE: Self = Self {
        cube: Cube::TRUE,
        next: 0,
        postponed: 0,
    };

    fn and(self, other: Self) -> Option<Self> {
        Some(Self {
            cube: self.cube.and(other.cube)?,
            next: self.next | other.next,
            postponed: self.postponed | other.postponed,
        })
    }

    fn asks_no_more_than(self, other: Self) -> bool {
        other.cube.implies(self.cube)
            && self.next & !other.next == 0
            && self.postponed & !other.postponed == 0
    }

    fn demands(self) -> u32 {
        self.cube.atoms().count_ones() + self.next.count_ones() + self.postponed.count_ones()
    }
}

pub(crate) fn build(form: &NormalForm, root: NodeId) -> Result<Graph, TooLarge> {
    let mut tableau = Tableau {
        form,
        obligations: IndexSet::default(),
        closures: FxHashMap::default(),
        expansions: FxHashMap::default(),
        budget: Budget(TABLEAU_WORK),
    };
    let initial = tableau.closure(root)?;
    Graph::explore(initial, |state| {
        let moves = tableau.expand_state(state)?.into_iter();
        let transition = |Move {
                              cube,
                              next,
                              postponed,
                          }| Transition {
            target: next,
            postponed,
            cube,
        };
        Ok(moves.map(transition).collect())
    })
}

struct Tableau<'a> {
    form: &'a NormalForm,
    obligations: IndexSet<NodeId, FxBuildHasher>,
    closures: FxHashMap<NodeId, Obligations>,
    expansions: FxHashMap<NodeId, Rc<[Move]>>,
    budget: Budget,
}

impl Tableau<'_> {
    fn obligation(&mut self, id: NodeId) -> Result<Obligations, TooLarge> {
        let (index, _) = self.obligations.insert_full(id);
        if index < Obligations::BITS as usize {
            Ok(1 << index)
        } else {
            Err(TooLarge)
        }
    }

    /// The conjuncts of a formula, and those that they unfold to at once: `GF a` holds `F a`.
    /// So a state is the same whether or not `F a` was just put off.
    fn closure(&mut self, id: NodeId) -> Result<Obligations, TooLarge> {
        if let Some(&closure) = self.closures.get(&id) {
            return Ok(closure);
        }
        let closure = match self.form.node(id) {
            Node::Constant(true) => 0,
            Node::And(a, b) => self.closure(a)? | self.closure(b)?,
            Node::Release(_, b) => self.obligation(id)? | self.closure(b)?,
            _ => self.obligation(id)?,
        };
        self.closures.insert(id, closure);
        Ok(closure)
    }

    fn expand_state(&mut self, state: Obligations) -> Result<Vec<Move>, TooLarge> {
        let mut unfolded = 0;
        for index in bits(state) {
            unfolded |= self.closure(self.obligations[index])? & !(1 << index);
        }
        let mut moves = vec![Move::FREE];
        for index in bits(state & !unfolded) {
            let expansion = self.expand(self.obligations[index])?;
            moves = self.both(&moves, &expansion)?;
        }
        Ok(moves)
    }

    fn expand(&mut self, id: NodeId) -> Result<Rc<[Move]>, TooLarge> {
        if let Some(moves) = self.expansions.get(&id) {
            return Ok(moves.clone());
        }
        let moves: Rc<[Move]> = match self.form.node(id) {
            Node::Constant(false) => Vec::new(),
            Node::Constant(true) => vec![Move::FREE],
            Node::Literal(atom, value) => vec![Move {
                cube: Cube::literal(atom, value),
                ..Move::FREE
            }],
            Node::Next(a) => vec![Move {
                next: self.closure(a)?,
                ..Move::FREE
            }],
            Node::And(a, b) => {
                let (a, b) = (self.expand(a)?, self.expand(b)?);
                self.both(&a, &b)?
            }
            Node::Or(a, b) => {
                let (a, b) = (self.expand(a)?, self.expand(b)?);
                self.minimal([a, b].concat())?
            }
            // a U b = b | (a & X(a U b))
            Node::Until(a, b) => {
                let (a, b, itself) = (self.expand(a)?, self.expand(b)?, self.obligation(id)?);
                let later = self.both(
                    &a,
                    &[Move {
                        next: itself,
                        postponed: itself,
                        ..Move::FREE
                    }],
                )?;
                self.minimal([&*b, &later].concat())?
            }
            // a R b = b & (a | X(a R b))
            Node::Release(a, b) => {
                let (a, b, next) = (self.expand(a)?, self.expand(b)?, self.closure(id)?);
                self.both(&b, &[&*a, &[Move { next, ..Move::FREE }]].concat())?
            }
        }
        .into();
        self.expansions.insert(id, moves.clone());
        Ok(moves)
    }

    fn both(&mut self, left: &[Move], right: &[Move]) -> Result<Vec<Move>, TooLarge> {
        if left.len().saturating_mul(right.len()) > MAX_EDGES {
            return Err(TooLarge);
        }
        self.budget.spend(left.len() * right.len())?;
        let pairs = left
            .iter()
            .flat_map(|a| right.iter().filter_map(|b| a.and(*b)));
        self.minimal(pairs.collect())
    }

    fn minimal(&mut self, mut moves: Vec<Move>) -> Result<Vec<Move>, TooLarge> {
        // Sorting costs about as much as this many comparisons of each move.
        self.budget.spend(moves.len() * 32)?;
        moves.sort_by_cached_key(|candidate| (candidate.demands(), *candidate));
        let mut kept: Vec<Move> = Vec::new();
        for candidate in moves {
            self.budget.spend(kept.len())?;
            if !kept
                .iter()
                .any(|easier| easier.asks_no_more_than(candidate))
            {
                kept.push(candidate);
            }
        }
        Ok(kept)
    }
}
