//! Automata with generalized acceptance on transitions: the form that every stage works on.

use std::hash::Hash;

use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxBuildHasher;

use crate::Cube;
use crate::limits::{MAX_EDGES, MAX_STATES, TooLarge};

/// A set of acceptance conditions. A run is accepted unless it postpones one of them for ever.
pub(crate) type Conditions = u128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Transition<Target = usize> {
    pub target: Target,
    pub postponed: Conditions,
    pub cube: Cube,
}

impl<Target> Transition<Target> {
    pub fn to<Other>(self, target: Other) -> Transition<Other> {
        Transition {
            target,
            postponed: self.postponed,
            cube: self.cube,
        }
    }
}

/// The transitions of each state. State 0 is the initial one.
#[derive(Clone)]
pub(crate) struct Graph {
    pub states: Vec<Vec<Transition>>,
}

/// A strongly connected component.
pub(crate) struct Component {
    pub states: Vec<usize>,
    pub has_cycle: bool,
    pub is_accepting: bool,
    /// What some transition within it postpones.
    pub conditions: Conditions,
}

impl Graph {
    /// Numbers the states that are reachable from `initial`, breadth first.
    pub fn explore<Key: Copy + Eq + Hash>(
        initial: Key,
        mut transitions_of: impl FnMut(Key) -> Result<Vec<Transition<Key>>, TooLarge>,
    ) -> Result<Self, TooLarge> {
        let mut keys = IndexSet::<Key, FxBuildHasher>::from_iter([initial]);
        let mut states = Vec::new();
        let mut edges = 0;
        while let Some(&key) = keys.get_index(states.len()) {
            let transitions = transitions_of(key)?;
            edges += transitions.len();
            let number =
                |transition: Transition<Key>| transition.to(keys.insert_full(transition.target).0);
            states.push(transitions.into_iter().map(number).collect());
            if keys.len() > MAX_STATES || edges > MAX_EDGES {
                return Err(TooLarge);
            }
        }
        Ok(Self { states })
    }

    /// Replaces each state by its representative, and drops what is then unreachable.
    pub fn quotient(&self, representative: impl Fn(usize) -> usize) -> Self {
        let redirect = |transition: &Transition| transition.to(representative(transition.target));
        let explored = Self::explore(representative(0), |state| {
            Ok(self.states[state].iter().map(redirect).collect())
        });
        let mut quotient = explored.expect("a quotient is no larger than its graph");
        for transitions in &mut quotient.states {
            transitions.sort_unstable();
            transitions.dedup();
        }
        quotient
    }

    /// States, then transitions.
    pub fn size(&self) -> (usize, usize) {
        (self.states.len(), self.states.iter().map(Vec::len).sum())
    }

    /// The components, each after those that it reaches, and the component of each state.
    pub fn components(&self) -> (Vec<Component>, Vec<usize>) {
        let mut graph = DiGraph::<(), (), usize>::default();
        for _ in &self.states {
            graph.add_node(());
        }
        for (source, transitions) in self.states.iter().enumerate() {
            graph.extend_with_edges(
                transitions
                    .iter()
                    .map(|transition| (source, transition.target)),
            );
        }
        let mut component_of = vec![usize::MAX; self.states.len()];
        let mut components = Vec::new();
        for (number, nodes) in kosaraju_scc(&graph).into_iter().enumerate() {
            let states: Vec<_> = nodes.into_iter().map(NodeIndex::index).collect();
            for &state in &states {
                component_of[state] = number;
            }
            let (mut has_cycle, mut conditions, mut never_met) = (false, 0, Conditions::MAX);
            let transitions = states.iter().flat_map(|&state| &self.states[state]);
            for transition in
                transitions.filter(|transition| component_of[transition.target] == number)
            {
                has_cycle = true;
                conditions |= transition.postponed;
                never_met &= transition.postponed;
            }
            components.push(Component {
                states,
                has_cycle,
                is_accepting: never_met == 0,
                conditions,
            });
        }
        (components, component_of)
    }
}
