//! The product of the system with an automaton, as far as it has been needed.

use std::ops::Range;

use deadlock_ltl::Automaton;
use deadlock_model::Interner;

use super::system::{Point, System};
use crate::semantics::watch::Valuation;
use crate::space::{Edge, NO_OBLIGATION, ObligationId};
use crate::{Bound, Checker};

/// Nodes are numbered breadth first.
pub(super) type Node = u32;

/// The state of the automaton once it has read the point. It starts when every variable has a value.
type Phase = Option<u32>;

pub(super) enum Stop {
    Horizon,
    Bound(Bound),
    /// The pass has nothing more to add.
    End,
}

pub(super) struct Product<'s, 'a> {
    pub system: System<'s, 'a>,
    /// Without one, the product is the system itself.
    automaton: Option<&'s Automaton>,
    nodes: Interner<(Point, Phase)>,
    valuations: Vec<u64>,
    /// The edge by which each node was first reached, reversed. An initial node is its own target.
    arrivals: Vec<Edge>,
    /// Where the edges of each expanded node end.
    ends: Vec<u32>,
    edges: Vec<Edge>,
    /// A node after which the automaton accepts whatever comes.
    pub accepting_sink: Option<Node>,
}

impl<'s, 'a> Product<'s, 'a> {
    pub fn new(system: System<'s, 'a>, automaton: Option<&'s Automaton>) -> Self {
        let mut product = Self {
            system,
            automaton,
            nodes: Interner::default(),
            valuations: Vec::new(),
            arrivals: Vec::new(),
            ends: Vec::new(),
            edges: Vec::new(),
            accepting_sink: None,
        };
        for point in product.system.initial_points() {
            product.enter(None, point, NO_OBLIGATION);
        }
        product
    }

    pub fn nodes(&self) -> Range<Node> {
        0..self.nodes.len() as Node
    }

    pub fn is_expanded(&self, node: Node) -> bool {
        (node as usize) < self.ends.len()
    }

    pub fn point(&self, node: Node) -> Point {
        self.nodes[node as usize].0
    }

    fn phase(&self, node: Node) -> Phase {
        self.nodes[node as usize].1
    }

    /// `None` before every variable has a value.
    pub fn valuation(&self, node: Node) -> Option<u64> {
        self.phase(node).map(|_| self.valuations[node as usize])
    }

    pub fn is_accepting(&self, node: Node) -> bool {
        let state = self.automaton.zip(self.phase(node));
        state.is_some_and(|(automaton, phase)| automaton.states()[phase as usize].accepting)
    }

    /// None for a node that is not expanded yet.
    pub fn edges(&self, node: Node) -> &[Edge] {
        let Some(end) = self.ends.get(node as usize) else {
            return &[];
        };
        let start = node
            .checked_sub(1)
            .map_or(0, |index| self.ends[index as usize]);
        &self.edges[start as usize..*end as usize]
    }

    /// The node before this one on a shortest run, with the obligation of the edge.
    pub fn arrival(&self, node: Node) -> Option<Edge> {
        Some(self.arrivals[node as usize]).filter(|edge| edge.target != node)
    }

    pub fn readiness_id(&self, node: Node) -> u32 {
        self.system.readiness_id(self.point(node))
    }

    /// With what a search for loops takes.
    fn size_in_bytes(&self) -> usize {
        self.system.size_in_bytes() + 80 * self.nodes.len() + size_of_val(&self.edges[..])
    }

    /// Expands nodes until that many are.
    pub fn explore(&mut self, checker: &Checker, horizon: usize) -> Stop {
        let mut successors = Vec::new();
        loop {
            let (next, space) = (self.ends.len(), &self.system.space);
            let is_settled = self.accepting_sink.is_some() && !space.has_new_hazard();
            if next == self.nodes.len() || is_settled || space.is_pass_over() {
                return Stop::End;
            }
            let states = space.len();
            if let Some(bound) = space.bound(states, self.size_in_bytes()) {
                return Stop::Bound(bound);
            }
            if next == horizon {
                return Stop::Horizon;
            }
            let node = next as Node;
            self.system.successors(self.point(node), &mut successors);
            for &(point, obligation) in &successors {
                self.enter(Some(node), point, obligation);
            }
            self.ends.push(self.edges.len() as u32);
            checker.report_progress(states, self.system.space.len());
        }
    }

    fn enter(&mut self, from: Option<Node>, point: Point, obligation: ObligationId) {
        let phase = from.and_then(|node| self.phase(node));
        match (self.system.valuation(point), self.automaton) {
            (Valuation::NotYet, _) if phase.is_none() => {
                self.add(from, (point, None), 0, obligation)
            }
            (Valuation::NotYet | Valuation::Unknown, _) => self.system.hit(Bound::NoValue),
            (Valuation::Known(bits), None) => self.add(from, (point, Some(0)), bits, obligation),
            (Valuation::Known(bits), Some(automaton)) => {
                let states = automaton.states();
                let edges =
                    &states[phase.map_or(Automaton::INITIAL, |number| number as usize)].edges;
                for edge in edges.iter().filter(|edge| edge.label.matches(bits)) {
                    let key = (point, Some(edge.target as u32));
                    self.add(from, key, bits, obligation);
                    if states[edge.target].accepts_everything && self.accepting_sink.is_none() {
                        self.accepting_sink =
                            self.nodes.get_index_of(&key).map(|number| number as Node);
                    }
                }
            }
        }
    }

    fn add(
        &mut self,
        from: Option<Node>,
        key: (Point, Phase),
        valuation: u64,
        obligation: ObligationId,
    ) {
        let (index, is_new) = self.nodes.insert_full(key);
        let target = index as Node;
        if is_new {
            self.valuations.push(valuation);
            self.arrivals.push(Edge {
                target: from.unwrap_or(target),
                obligation,
            });
        }
        self.edges.extend(from.map(|_| Edge { target, obligation }));
    }
}
