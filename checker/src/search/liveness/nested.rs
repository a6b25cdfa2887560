//! Nested depth-first search for a cycle through an accepting node, with the colours of Schwoon and
//! Esparza.

use super::product::{Node, Product};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Colour {
    New,
    /// On the stack of the outer search.
    Open,
    Closed,
    /// An inner search has been here in vain.
    Spent,
}

/// An accepting node that lies on a cycle.
pub(super) fn accepting_cycle(product: &Product) -> Option<Node> {
    let mut colours = vec![Colour::New; product.nodes().len()];
    let mut stack = Vec::new();
    for root in product.nodes() {
        if colours[root as usize] == Colour::New {
            colours[root as usize] = Colour::Open;
            stack.push((root, product.edges(root).iter()));
        }
        while let Some((node, edges)) = stack.last_mut() {
            let node = *node;
            let Some(next) = edges.next().map(|edge| edge.target) else {
                stack.pop();
                let is_seed = product.is_accepting(node);
                if is_seed && leads_to_stack(product, node, &mut colours) {
                    return Some(node);
                }
                colours[node as usize] = if is_seed {
                    Colour::Spent
                } else {
                    Colour::Closed
                };
                continue;
            };
            match colours[next as usize] {
                Colour::New => {
                    colours[next as usize] = Colour::Open;
                    stack.push((next, product.edges(next).iter()));
                }
                Colour::Open if product.is_accepting(next) => return Some(next),
                _ => {}
            }
        }
    }
    None
}

fn leads_to_stack(product: &Product, seed: Node, colours: &mut [Colour]) -> bool {
    let mut open = vec![seed];
    while let Some(node) = open.pop() {
        for edge in product.edges(node) {
            match &mut colours[edge.target as usize] {
                Colour::Open => return true,
                colour @ Colour::Closed => {
                    *colour = Colour::Spent;
                    open.push(edge.target);
                }
                _ => {}
            }
        }
    }
    false
}
