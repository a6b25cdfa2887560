//! Fair loops, by refining strongly connected components (Emerson and Lei).
//!
//! A component that is unjust has no just loop. One that raises a demand and never grants it may
//! still have a fair loop, among the edges that do not raise it.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use super::lasso::{Lasso, LassoEdge};
use super::product::{Node, Product};
use crate::Fairness;
use crate::search::components;
use crate::space::{Demand, Edge, ObligationId};

type Test<'t> = &'t dyn Fn(Node, &Edge) -> bool;

pub(super) struct Loops<'t, 's, 'a> {
    product: &'t Product<'s, 'a>,
    fairness: Fairness,
    /// A loop has only such edges.
    is_allowed: Test<'t>,
    /// A loop has at least one such edge.
    is_goal: Test<'t>,
    /// The position of each node in the part that is being looked at, if it is in there.
    positions: Vec<u32>,
}

struct Part {
    /// In ascending order.
    nodes: Vec<Node>,
    /// No edge that raises one of these counts.
    banned: Vec<Demand>,
}

/// What keeps the run that repeats some edges from being wanted.
#[derive(Clone, Copy)]
enum Unfairness {
    Goal,
    /// The process is always enabled and never moves.
    Justice(u32),
    Grant(Demand),
}

impl<'t, 's, 'a> Loops<'t, 's, 'a> {
    pub fn new(
        product: &'t Product<'s, 'a>,
        fairness: Fairness,
        is_allowed: Test<'t>,
        is_goal: Test<'t>,
    ) -> Self {
        Self {
            product,
            fairness,
            is_allowed,
            is_goal,
            positions: vec![0; product.nodes().len()],
        }
    }

    /// A short loop, in the part that is nearest to the start.
    pub fn find(mut self) -> Option<Lasso> {
        let mut open = vec![Part {
            nodes: self.product.nodes().collect(),
            banned: Vec::new(),
        }];
        let mut best: Option<Part> = None;
        while let Some(whole) = open.pop() {
            for mut part in self.components(&whole) {
                if best
                    .as_ref()
                    .is_some_and(|own| own.nodes[0] < part.nodes[0])
                {
                    continue;
                }
                self.focus(&part);
                let lasso_edges = part
                    .nodes
                    .iter()
                    .flat_map(|node| self.lasso_edges(&part, *node));
                let lacks = self.lacks(lasso_edges).into_iter().map(|lack| match lack {
                    Unfairness::Grant(demand) => Some(demand),
                    Unfairness::Goal | Unfairness::Justice(_) => None,
                });
                match lacks.collect::<Option<Vec<Demand>>>() {
                    Some(demands) if demands.is_empty() => best = Some(part),
                    Some(demands) => {
                        part.banned.extend(demands);
                        open.push(part);
                    }
                    None => {}
                }
            }
        }
        let part = best?;
        self.focus(&part);
        self.tour(&part).map(Lasso::round)
    }

    fn focus(&mut self, part: &Part) {
        for (position, node) in (0..).zip(&part.nodes) {
            self.positions[*node as usize] = position;
        }
    }

    fn raised(&self, readiness: u32, obligation: ObligationId) -> impl Iterator<Item = Demand> {
        let system = &self.product.system;
        let strongly_fair = system.readiness(readiness).strongly_fair.iter();
        let passed = system.space.obligation(obligation).raised.iter();
        // That a write is seen in the end is a law of the memory, and no choice of a scheduler.
        let counts = |demand: &Demand| match self.fairness {
            Fairness::None => false,
            Fairness::Justice => matches!(demand, Demand::News(..)),
            Fairness::Full => true,
        };
        (strongly_fair.filter(|_| self.fairness != Fairness::None))
            .map(|slot| Demand::Turn(*slot))
            .chain(passed.copied().filter(counts))
    }

    /// The edges from the node that stay in the part, which must be in focus.
    fn lasso_edges(&self, part: &Part, from: Node) -> impl Iterator<Item = LassoEdge> {
        let is_banned = move |edge: &Edge| {
            let mut raised = self.raised(self.product.readiness_id(from), edge.obligation);
            raised.any(|demand| part.banned.contains(&demand))
        };
        let counts = move |edge: &&Edge| {
            part.nodes
                .get(self.positions[edge.target as usize] as usize)
                == Some(&edge.target)
                && (self.is_allowed)(from, edge)
                && (part.banned.is_empty() || !is_banned(edge))
        };
        (self.product.edges(from).iter().filter(counts))
            .map(move |edge| LassoEdge { from, edge: *edge })
    }

    /// Those that have a cycle.
    fn components(&mut self, whole: &Part) -> Vec<Part> {
        self.focus(whole);
        let successors = |position: u32| {
            let lasso_edges = self.lasso_edges(whole, whole.nodes[position as usize]);
            lasso_edges.map(|lasso_edge| self.positions[lasso_edge.edge.target as usize])
        };
        let mut parts = Vec::new();
        components::for_each(0..whole.nodes.len() as u32, successors, |part| {
            if part.len() > 1 || successors(part[0]).any(|next| next == part[0]) {
                let mut nodes: Vec<Node> = part.iter().map(|i| whole.nodes[*i as usize]).collect();
                nodes.sort_unstable();
                let banned = whole.banned.clone();
                parts.push(Part { nodes, banned });
            }
        });
        parts
    }

    fn lacks(&self, lasso_edges: impl Iterator<Item = LassoEdge>) -> Vec<Unfairness> {
        let (mut has_goal, mut kinds) = (false, FxHashSet::default());
        for LassoEdge { from, edge } in lasso_edges {
            has_goal = has_goal || (self.is_goal)(from, &edge);
            kinds.insert((self.product.readiness_id(from), edge.obligation));
        }
        if !has_goal {
            return vec![Unfairness::Goal];
        }
        let system = &self.product.system;
        let (mut raised, mut granted) = (BTreeSet::new(), BTreeSet::new());
        let mut waiting = (self.fairness == Fairness::None).then(Vec::new);
        for (readiness, obligation) in kinds {
            let enabled = &system.readiness(readiness).enabled;
            (waiting.get_or_insert_with(|| enabled.clone())).retain(|slot| enabled.contains(slot));
            raised.extend(self.raised(readiness, obligation));
            granted.extend(&system.space.obligation(obligation).granted);
        }
        let waiting = waiting.into_iter().flatten();
        let unjust = waiting.filter(|slot| !granted.contains(&Demand::Turn(*slot)));
        let unfair = raised.difference(&granted).copied().map(Unfairness::Grant);
        unjust.map(Unfairness::Justice).chain(unfair).collect()
    }

    fn makes_up_for(&self, lack: Unfairness, LassoEdge { from, edge }: LassoEdge) -> bool {
        let system = &self.product.system;
        let grants = |demand| {
            system
                .space
                .obligation(edge.obligation)
                .granted
                .contains(&demand)
        };
        match lack {
            Unfairness::Goal => (self.is_goal)(from, &edge),
            Unfairness::Justice(slot) => {
                let readiness = system.readiness(self.product.readiness_id(from));
                grants(Demand::Turn(slot)) || !readiness.enabled.contains(&slot)
            }
            Unfairness::Grant(demand) => grants(demand),
        }
    }

    /// Goes to the nearest edge that makes up for a lack, until the way back would leave none.
    fn tour(&self, part: &Part) -> Option<Vec<LassoEdge>> {
        let (start, mut walk, mut lacks) = (part.nodes[0], Vec::new(), vec![Unfairness::Goal]);
        let end = |walk: &[LassoEdge]| {
            walk.last()
                .map_or(start, |lasso_edge| lasso_edge.edge.target)
        };
        loop {
            let helps = |lasso_edge| {
                lacks
                    .iter()
                    .any(|lack| self.makes_up_for(*lack, lasso_edge))
            };
            walk.extend(self.way(part, end(&walk), helps)?);
            let mut round = walk.clone();
            if end(&walk) != start {
                round.extend(self.way(part, end(&walk), |lasso_edge| {
                    lasso_edge.edge.target == start
                })?);
            }
            lacks = self.lacks(round.iter().copied());
            if lacks.is_empty() {
                return Some(round);
            }
        }
    }

    /// A shortest way whose last edge is wanted.
    fn way(
        &self,
        part: &Part,
        start: Node,
        is_wanted: impl Fn(LassoEdge) -> bool,
    ) -> Option<Vec<LassoEdge>> {
        let mut arrivals: FxHashMap<Node, Option<LassoEdge>> =
            FxHashMap::from_iter([(start, None)]);
        let mut queue = VecDeque::from([start]);
        while let Some(node) = queue.pop_front() {
            for lasso_edge in self.lasso_edges(part, node) {
                if is_wanted(lasso_edge) {
                    let back = std::iter::successors(Some(lasso_edge), |lasso_edge| {
                        arrivals[&lasso_edge.from]
                    });
                    let mut way: Vec<LassoEdge> = back.collect();
                    way.reverse();
                    return Some(way);
                }
                arrivals.entry(lasso_edge.edge.target).or_insert_with(|| {
                    queue.push_back(lasso_edge.edge.target);
                    Some(lasso_edge)
                });
            }
        }
        None
    }
}
