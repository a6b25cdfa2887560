//! Strongly connected components of a graph that is given by a function, and may be too large to copy
//! or to recurse into (Pearce's variant of Tarjan's algorithm, with one number for each node).

use std::ops::Range;

const UNSEEN: u32 = 0;
const DONE: u32 = u32::MAX;

struct Visit<I> {
    node: u32,
    successors: I,
    is_root: bool,
}

/// Gives each component among `nodes` to `found`, after all that it can reach. Edges to other nodes
/// do not count.
pub(crate) fn for_each<I: Iterator<Item = u32>>(
    nodes: Range<u32>,
    successors: impl Fn(u32) -> I,
    mut found: impl FnMut(&[u32]),
) {
    let at = |node: u32| (node - nodes.start) as usize;
    let (mut ranks, mut count) = (vec![UNSEEN; nodes.len()], 0);
    let (mut visits, mut waiting): (Vec<Visit<I>>, Vec<u32>) = Default::default();
    for start in nodes.clone() {
        let mut entered = (ranks[at(start)] == UNSEEN).then_some(start);
        loop {
            if let Some(node) = entered.take() {
                count += 1;
                ranks[at(node)] = count;
                visits.push(Visit {
                    node,
                    successors: successors(node),
                    is_root: true,
                });
            }
            let Some(visit) = visits.last_mut() else {
                break;
            };
            let reached = match visit.successors.find(|next| nodes.contains(next)) {
                Some(next) if ranks[at(next)] == UNSEEN => {
                    entered = Some(next);
                    continue;
                }
                Some(next) => next,
                None => {
                    let (node, is_root) = (visit.node, visit.is_root);
                    visits.pop();
                    waiting.push(node);
                    if is_root {
                        let is_older = |other: &u32| ranks[at(*other)] < ranks[at(node)];
                        let first = waiting.iter().rposition(is_older).map_or(0, |i| i + 1);
                        found(&waiting[first..]);
                        waiting
                            .drain(first..)
                            .for_each(|number| ranks[at(number)] = DONE);
                    }
                    node
                }
            };
            if let Some(visit) = visits.last_mut()
                && ranks[at(reached)] < ranks[at(visit.node)]
            {
                ranks[at(visit.node)] = ranks[at(reached)];
                visit.is_root = false;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::hash::BuildHasher;

    use petgraph::graph::DiGraph;
    use rustc_hash::FxBuildHasher;

    fn sorted(mut parts: Vec<Vec<u32>>) -> Vec<Vec<u32>> {
        parts.iter_mut().for_each(|part| part.sort_unstable());
        parts.sort_unstable();
        parts
    }

    #[test]
    fn random_graphs_have_the_components_that_petgraph_finds() {
        const NODES: u32 = 12;
        for seed in 0..500 {
            let node =
                |index, end| (FxBuildHasher.hash_one((seed, index, end)) >> 20) as u32 % NODES;
            let edges = (0..seed % 30).map(|index| (node(index, 0), node(index, 1)));
            let graph = DiGraph::<(), ()>::from_edges(edges.chain([(NODES - 1, NODES - 1)]));
            let mut ours = Vec::new();
            super::for_each(
                0..NODES,
                |node| graph.neighbors(node.into()).map(|next| next.index() as u32),
                |part| ours.push(part.to_vec()),
            );
            let theirs = petgraph::algo::kosaraju_scc(&graph).into_iter();
            let theirs = theirs.map(|part| part.iter().map(|node| node.index() as u32).collect());
            assert_eq!(sorted(ours), sorted(theirs.collect()), "{graph:?}");
        }
    }
}
