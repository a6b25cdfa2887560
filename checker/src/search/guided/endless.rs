//! The parts of the state graph that a run never leaves. A process that keeps running there keeps
//! every state from being quiescent, so each part is probed once for a wait that it never ends.

use deadlock_model::WaitLimit;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::Search;
use crate::bounds::LOOP_LENGTH;
use crate::semantics::state::State;
use crate::semantics::transition::Move;

impl Search<'_, '_> {
    pub(super) fn probe_endless_parts(&mut self) {
        let graph: DiGraph<(), ()> = DiGraph::from_edges(std::mem::take(&mut self.edges));
        let parts = kosaraju_scc(&graph);
        let mut part_of = vec![0; graph.node_count()];
        for (number, part) in parts.iter().enumerate() {
            part.iter().for_each(|node| part_of[node.index()] = number);
        }
        for (number, part) in parts.iter().enumerate() {
            let mut next = part
                .iter()
                .flat_map(|node| graph.neighbors(*node))
                .peekable();
            let is_endless =
                next.peek().is_some() && next.all(|node| part_of[node.index()] == number);
            let first = part
                .iter()
                .map(|node| node.index())
                .min()
                .filter(|_| is_endless);
            if let Some(index) = first.filter(|_| !self.world.machine.is_overdrawn())
                && let Some(state) = self.state_of(index)
            {
                let suspects = self.world.suspects(&state);
                let violations = self.world.hopeless_violations(&state, suspects);
                if violations.is_empty() {
                    self.world.note_endless(&state, &mut self.outcome);
                }
                self.report(index, &state, violations);
            }
        }
    }

    /// A timeout expires, however long it is, if the node has just been seen to close a loop.
    pub(super) fn outlast_loop(&mut self, index: usize, state: &State) {
        let ancestors =
            std::iter::successors(Some(index), |node| self.nodes[*node].parent).take(LOOP_LENGTH);
        let mut own_edges = self
            .edges
            .iter()
            .rev()
            .take_while(|edge| edge.0 as usize == index);
        let slots: Vec<u32> = state
            .slots()
            .filter(|slot| {
                self.world
                    .timers(state, *slot)
                    .any(|timer| matches!(timer, WaitLimit::Long(_)))
            })
            .collect();
        if !slots.is_empty()
            && own_edges.any(|edge| ancestors.clone().any(|node| node == edge.1 as usize))
        {
            slots
                .into_iter()
                .for_each(|slot| _ = self.make(index, state, Move::Expire(slot)));
        }
    }

    fn state_of(&mut self, index: usize) -> Option<State> {
        let mut path = self.path_to(index).into_iter();
        path.try_fold(State::default(), |state, (action, choice)| {
            let step = self
                .world
                .steps(&state, action)
                .into_iter()
                .nth(choice as usize)?;
            Some(step.state)
        })
    }
}
