//! The premises of the proof rules of Pnueli and de Roever, on the reachable states.
//!
//! The paper's transitions are statements, and a program has smaller ones. So the helpful process may
//! make steps that no atom can tell, as long as it cannot make them for ever.

use deadlock_ltl::Formula;
use deadlock_model::{TaskOp, Value};

use super::fair::Loops;
use super::lasso::{Lasso, LassoEdge};
use super::product::{Node, Product};
use crate::space::{Demand, Edge};
use crate::{Ending, Fairness, Premise, ProofRule};

/// A node at which φ holds and ψ does not.
#[derive(Clone, Copy, Default)]
struct Pending {
    helpful: Option<u32>,
    /// It has made a call, which may have been accepted.
    is_calling: bool,
    queue: Option<(Value, Value)>,
}

struct Premises<'p, 's, 'a> {
    product: &'p Product<'s, 'a>,
    phi: &'p Formula,
    psi: Option<&'p Formula>,
    pending: Vec<Option<Pending>>,
    readings: Vec<u32>,
}

fn holds(product: &Product, formula: Option<&Formula>, node: Node) -> bool {
    let truth = formula.zip(product.valuation(node));
    truth.is_some_and(|(formula, valuation)| formula.evaluate(valuation) == Some(true))
}

/// The first premise of the rule that fails, in the paper's order.
pub(super) fn failure(
    product: &mut Product,
    rule: ProofRule,
    phi: &Formula,
    psi: Option<&Formula>,
) -> Option<(Lasso, Premise)> {
    let (mut pending, mut readings) = (Vec::new(), Vec::new());
    for node in product.nodes() {
        let is_pending = holds(product, Some(phi), node) && !holds(product, psi, node);
        pending.push(is_pending.then(|| match rule {
            ProofRule::Invariance => Pending::default(),
            _ => Pending::at(product, node),
        }));
        let state = product.point(node).state();
        readings.push(product.system.space.readings_code(state));
    }
    let premises = Premises {
        product,
        phi,
        psi,
        pending,
        readings,
    };
    use Premise::{Accepts, AtEntry, Enabled, Helpful, Initially, Preserved};
    let all: &[Premise] = match rule {
        ProofRule::Invariance => &[Initially, Preserved],
        ProofRule::Justice => &[Preserved, Helpful, Enabled],
        ProofRule::Fairness => &[Preserved, Helpful, AtEntry, Accepts],
    };
    (all.iter()).find_map(|premise| Some((premises.refute(*premise)?, *premise)))
}

impl Pending {
    fn at(product: &mut Product, node: Node) -> Self {
        let state = product.system.space.state(product.point(node).state());
        let world = &mut product.system.space.world;
        let helpful = world.helpful_process(&state);
        let helpful = helpful.filter(|slot| state.process(*slot).is_some());
        Self {
            helpful,
            is_calling: helpful
                .is_some_and(|number| world.task_op(&state, number) == Some(TaskOp::Collect)),
            queue: helpful.and_then(|slot| world.queue(&state, slot)),
        }
    }
}

impl Premises<'_, '_, '_> {
    fn refute(&self, premise: Premise) -> Option<Lasso> {
        let product = self.product;
        let reaches = |formula, edge: &Edge| holds(product, formula, edge.target);
        let stays = |from: Node, edge: &Edge| {
            self.pending[from as usize].is_some() && self.pending[edge.target as usize].is_some()
        };
        match premise {
            Premise::Initially => {
                let is_silent = |node: &Node| product.valuation(*node).is_none();
                let roots = product
                    .nodes()
                    .filter(|node| product.arrival(*node).is_none());
                let edges = product
                    .nodes()
                    .filter(is_silent)
                    .flat_map(|n| product.edges(n));
                let mut firsts = roots.chain(edges.map(|edge| edge.target));
                let node = firsts.find(|n| !is_silent(n) && !holds(product, Some(self.phi), *n))?;
                Some(Lasso::ending_at(node, Ending::State))
            }
            Premise::Preserved => {
                self.step(|_, edge| !reaches(Some(self.phi), edge) && !reaches(self.psi, edge))
            }
            Premise::Helpful => {
                let is_helpful = |from, edge: &Edge| self.is_helpful(from, edge);
                let misses = self.step(|from, edge| {
                    let is_seen =
                        self.readings[from as usize] != self.readings[edge.target as usize];
                    is_helpful(from, edge) && is_seen && !reaches(self.psi, edge)
                });
                misses.or_else(|| Loops::new(product, Fairness::None, &stays, &is_helpful).find())
            }
            Premise::Enabled => self.state(|node, pending| !self.is_enabled(node, pending)),
            Premise::AtEntry => {
                self.state(|node, pending| !pending.is_calling && !self.is_enabled(node, pending))
            }
            Premise::Accepts => {
                let ignores_entry = |from: Node, edge: &Edge| {
                    let queue = self.pending[from as usize].and_then(|pending| pending.queue);
                    let accepted = &product.system.space.obligation(edge.obligation).accepted;
                    stays(from, edge) && queue.is_none_or(|pair| !accepted.contains(&pair))
                };
                Loops::new(product, Fairness::Justice, &ignores_entry, &|_, _| true).find()
            }
        }
    }

    fn is_helpful(&self, from: Node, edge: &Edge) -> bool {
        let granted = &self
            .product
            .system
            .space
            .obligation(edge.obligation)
            .granted;
        let helpful = self.pending[from as usize].and_then(|pending| pending.helpful);
        helpful.is_some_and(|slot| granted.contains(&Demand::Turn(slot)))
    }

    fn is_enabled(&self, node: Node, pending: Pending) -> bool {
        let readiness = (self.product.system).readiness(self.product.readiness_id(node));
        (pending.helpful).is_some_and(|slot| readiness.enabled.contains(&slot))
    }

    fn pending_nodes(&self) -> impl Iterator<Item = (Node, Pending)> {
        let expanded = (self.product.nodes()).filter(|node| self.product.is_expanded(*node));
        expanded.filter_map(|node| Some((node, self.pending[node as usize]?)))
    }

    fn state(&self, is_wrong: impl Fn(Node, Pending) -> bool) -> Option<Lasso> {
        let (node, _) = self.pending_nodes().find(|node| is_wrong(node.0, node.1))?;
        Some(Lasso::ending_at(node, Ending::State))
    }

    fn step(&self, is_wrong: impl Fn(Node, &Edge) -> bool) -> Option<Lasso> {
        self.pending_nodes().find_map(|(from, _)| {
            let mut edges = self.product.edges(from).iter();
            let edge = *edges.find(|edge| is_wrong(from, edge))?;
            Some(Lasso::ending_with(LassoEdge { from, edge }))
        })
    }
}
