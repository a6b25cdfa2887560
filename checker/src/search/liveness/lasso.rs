//! A run through the product that refutes a claim, and its steps in the program.

use super::product::{Node, Product};
use crate::semantics::transition::Move;
use crate::space::{Edge, NO_OBLIGATION};
use crate::{Counterexample, Ending, witness};

#[derive(Clone, Copy)]
pub(super) struct LassoEdge {
    pub from: Node,
    pub edge: Edge,
}

/// A shortest run to a node, and the edges after it.
pub(super) struct Lasso {
    node: Node,
    rest: Vec<LassoEdge>,
    /// The position in it is filled in once the steps are known.
    ending: Ending,
}

impl Lasso {
    pub fn ending_at(node: Node, ending: Ending) -> Self {
        let rest = Vec::new();
        Self { node, rest, ending }
    }

    pub fn ending_with(lasso_edge: LassoEdge) -> Self {
        Self {
            node: lasso_edge.from,
            rest: vec![lasso_edge],
            ending: Ending::Step(0),
        }
    }

    pub fn round(cycle: Vec<LassoEdge>) -> Self {
        Self {
            node: cycle[0].from,
            rest: cycle,
            ending: Ending::Loop(0),
        }
    }

    /// `None` if the steps cannot be retraced.
    pub fn tell(&self, product: &mut Product) -> Option<Counterexample> {
        let (mut stem, mut target) = (Vec::new(), self.node);
        while let Some(Edge {
            target: from,
            obligation,
        }) = product.arrival(target)
        {
            let edge = Edge { target, obligation };
            stem.push(LassoEdge { from, edge });
            target = from;
        }
        stem.reverse();
        let start = product.point(target).state();
        let mut path = product.system.space.steps_to_start(start)?;
        follow(product, &stem, &mut path)?;
        let ending = match self.ending {
            Ending::Loop(_) => Ending::Loop(path.len()),
            Ending::Step(_) => Ending::Step(path.len()),
            other => other,
        };
        follow(product, &self.rest, &mut path)?;
        witness::counterexample(&mut product.system.space.world, &path, ending)
    }
}

fn follow(
    product: &mut Product,
    lasso_edges: &[LassoEdge],
    path: &mut Vec<(Move, u32)>,
) -> Option<()> {
    for LassoEdge { from, edge } in lasso_edges
        .iter()
        .filter(|lasso_edge| lasso_edge.edge.obligation != NO_OBLIGATION)
    {
        let [from, to] = [*from, edge.target].map(|node| product.point(node).state());
        path.extend((product.system.space).steps_between(from, to, Some(edge.obligation))?);
    }
    Some(())
}
