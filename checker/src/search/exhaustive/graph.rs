//! The edges between the states of one pass.

use crate::search::components;
use crate::space::StateId;

#[derive(Clone, Copy)]
struct Node {
    first_edge: u32,
    edges: u32,
    is_full: bool,
}

#[derive(Default)]
pub(super) struct Graph {
    /// States are expanded in the order of their numbers, and only those are here.
    nodes: Vec<Node>,
    targets: Vec<StateId>,
    /// For each state, the one from which it was first reached. An initial one is its own.
    parents: Vec<StateId>,
    /// Where loads decline, [`crate::space::Expansion::active`] for each state.
    active: Vec<u64>,
}

impl Graph {
    pub fn new(initial_states: usize) -> Self {
        Self {
            parents: (0..initial_states as StateId).collect(),
            ..Self::default()
        }
    }

    pub fn expanded(&self) -> usize {
        self.nodes.len()
    }

    /// With what finding its components takes.
    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&self.nodes[..])
            + size_of_val(&self.targets[..])
            + 2 * size_of_val(&self.active[..])
            + 12 * self.parents.len()
    }

    /// The state is the next in order, or has had fewer edges before.
    pub fn set_edges(
        &mut self,
        id: StateId,
        targets: impl Iterator<Item = StateId>,
        is_full: bool,
    ) {
        let first_edge = self.targets.len();
        for target in targets {
            if target as usize == self.parents.len() {
                self.parents.push(id);
            }
            self.targets.push(target);
        }
        let node = Node {
            first_edge: first_edge as u32,
            edges: (self.targets.len() - first_edge) as u32,
            is_full,
        };
        match self.nodes.get_mut(id as usize) {
            Some(part) => *part = node,
            None => self.nodes.push(node),
        }
    }

    fn successors(&self, id: StateId) -> &[StateId] {
        let node = self.nodes[id as usize];
        &self.targets[node.first_edge as usize..][..node.edges as usize]
    }

    pub fn set_active(&mut self, id: StateId, active: u64) {
        self.active.resize(self.nodes.len(), 0);
        self.active[id as usize] = active;
    }

    pub fn is_terminal(&self, id: StateId) -> bool {
        self.successors(id).is_empty()
    }

    /// The parts in which a run can go round, among the expanded states from `first` on. Each begins
    /// with its earliest state, and comes with the processes that are active in it or after it.
    pub fn cycles(&self, first: StateId) -> Vec<(Vec<StateId>, u64)> {
        let (mut active, mut cycles) = (self.active.clone(), Vec::new());
        let successors = |id| self.successors(id).iter().copied();
        components::for_each(first..self.expanded() as StateId, successors, |part| {
            let reached = part.iter().flat_map(|id| successors(*id).chain([*id]));
            let all = reached.fold(0, |all, id| all | active.get(id as usize).unwrap_or(&0));
            part.iter().for_each(|id| active[*id as usize] = all);
            if part.len() > 1 || self.successors(part[0]).contains(&part[0]) {
                let mut cycle = part.to_vec();
                cycle.sort_unstable();
                cycles.push((cycle, all));
            }
        });
        cycles
    }

    pub fn is_full(&self, id: StateId) -> bool {
        self.nodes[id as usize].is_full
    }

    /// Whether a run goes on in one of the [`Self::ends`].
    pub fn is_cycle(&self, end: &[StateId]) -> bool {
        !self.successors(end[0]).is_empty()
    }

    /// From an initial state to this one.
    pub fn path_to(&self, id: StateId) -> Vec<StateId> {
        let parent = |id: &StateId| Some(self.parents[*id as usize]).filter(|number| number != id);
        let mut path: Vec<StateId> = std::iter::successors(Some(id), parent).collect();
        path.reverse();
        path
    }

    /// The parts that a run never leaves, among the expanded states from `first` on. Each begins with
    /// its earliest state, and they come in the order of those.
    pub fn ends(&self, first: StateId) -> Vec<Vec<StateId>> {
        let states = first..self.expanded() as StateId;
        let (mut is_seen, mut ends) = (vec![false; states.len()], Vec::new());
        let successors = |id| self.successors(id).iter().copied();
        components::for_each(states.clone(), successors, |part| {
            // All other parts that it reaches have been seen.
            let is_inside = |id: StateId| states.contains(&id) && !is_seen[(id - first) as usize];
            if part.iter().flat_map(|id| successors(*id)).all(is_inside) {
                let mut end = part.to_vec();
                end.sort_unstable();
                ends.push(end);
            }
            (part.iter()).for_each(|id| is_seen[(id - first) as usize] = true);
        });
        ends.sort_unstable();
        ends
    }
}
