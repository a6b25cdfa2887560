//! The waits that might never end, and the shortest cycle through each.

use std::collections::VecDeque;

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::prune::{Reason, cannot_happen_together};
use crate::{ClassId, PointId, PointKind, SynchGraph};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CandidateKind {
    /// With one class, a self-call or a cycle between its instances.
    Cycle,
    Starvation,
}

#[derive(Debug)]
pub struct Candidate {
    pub kind: CandidateKind,
    /// In the order of the cycle. For starvation, the waiter and then those that it waits for.
    pub classes: Vec<ClassId>,
    /// For each class that waits, its waits on the next.
    pub waits: Vec<Vec<PointId>>,
}

#[derive(Debug)]
pub struct Pruned {
    pub wait: PointId,
    pub reason: Reason,
}

#[derive(Debug, Default)]
pub struct Candidates {
    pub open: Vec<Candidate>,
    pub pruned: Vec<Pruned>,
}

/// The waits of one class on another.
type WaitGraph = DiGraphMap<ClassId, Vec<PointId>, FxBuildHasher>;

impl SynchGraph<'_> {
    pub fn candidates(&self, prunes: bool) -> Candidates {
        let mut candidates = Candidates::default();
        let graph = self.wait_graph();
        let mut seen = FxHashSet::default();
        for mut component in kosaraju_scc(&graph) {
            component.sort_unstable();
            for &from in &component {
                for (_, to, waits) in graph
                    .edges(from)
                    .filter(|edge| component.binary_search(&edge.1).is_ok())
                {
                    match self.cycle_through(&graph, &component, from, to, prunes) {
                        Ok(Some(cycle)) => {
                            let mut classes = cycle.classes.clone();
                            classes.sort_unstable();
                            if seen.insert((classes, cycle.waits.iter().flatten().min().copied())) {
                                candidates.open.push(cycle);
                            }
                        }
                        Ok(None) => {}
                        Err(reason) => candidates.pruned.push(Pruned {
                            wait: waits[0],
                            reason,
                        }),
                    }
                }
            }
        }
        candidates.open.extend(self.starvation());
        candidates
    }

    fn wait_graph(&self) -> WaitGraph {
        let mut graph = WaitGraph::default();
        let repliers = self.all_repliers();
        for (id, point) in self
            .points()
            .filter(|(_, point)| point.class != ClassId::CLIENT)
        {
            let awaited = self.awaited(id, &repliers);
            for other in awaited
                .into_iter()
                .filter(|other| *other != ClassId::CLIENT)
            {
                match graph.edge_weight_mut(point.class, other) {
                    Some(waits) => waits.push(id),
                    None => drop(graph.add_edge(point.class, other, vec![id])),
                }
            }
        }
        graph
    }

    /// The classes that could end a wait.
    pub(crate) fn awaited(&self, id: PointId, repliers: &[Vec<ClassId>]) -> Vec<ClassId> {
        let point = self.point(id);
        let mut awaited: Vec<ClassId> = match point.kind {
            PointKind::Start | PointKind::Join => point.targets.clone(),
            PointKind::Request { .. } => point
                .targets
                .iter()
                .flat_map(|target| &repliers[target.0 as usize])
                .copied()
                .collect(),
            PointKind::Receive => self.enablers(id),
            _ => Vec::new(),
        };
        awaited.sort_unstable();
        awaited.dedup();
        // A receive is a wait on the process itself only where nobody else could end it.
        if point.kind == PointKind::Receive
            && awaited
                .iter()
                .any(|other| *other != point.class && *other != ClassId::CLIENT)
            && self.class(point.class).has_one_instance()
        {
            awaited.retain(|other| *other != point.class);
        }
        awaited
    }

    pub(crate) fn all_repliers(&self) -> Vec<Vec<ClassId>> {
        (0..self.classes.len() as u32)
            .map(|class| self.repliers(ClassId(class)).collect())
            .collect()
    }

    /// A server, and those to which it hands its callers.
    fn repliers(&self, server: ClassId) -> impl Iterator<Item = ClassId> {
        let replies = self
            .points_at(server)
            .filter(|(_, point)| point.kind == PointKind::Reply);
        replies.map(|(_, point)| point.class).chain([server])
    }

    /// The shortest cycle through an edge, or why there can be none.
    fn cycle_through(
        &self,
        graph: &WaitGraph,
        component: &[ClassId],
        from: ClassId,
        to: ClassId,
        prunes: bool,
    ) -> Result<Option<Candidate>, Reason> {
        let mut reason = None;
        let mut usable = |from: ClassId, to: ClassId, before: &[PointId]| -> Vec<PointId> {
            let is_usable = |id: &PointId| {
                let wait = self.point(*id);
                let excluded = !before.is_empty()
                    && before
                        .iter()
                        .all(|other| cannot_happen_together(self.point(*other), wait));
                let against = self
                    .cannot_block(wait, to)
                    .or(excluded.then_some(Reason::CompletedBefore));
                reason = reason.or(against);
                !prunes || against.is_none()
            };
            graph[(from, to)]
                .iter()
                .copied()
                .filter(is_usable)
                .collect()
        };
        let first = Candidate {
            kind: CandidateKind::Cycle,
            classes: vec![from],
            waits: vec![usable(from, to, &[])],
        };
        let mut visited = FxHashSet::default();
        let mut queue = VecDeque::from([(first, to)]);
        while let Some((mut path, last)) = queue.pop_front() {
            let before = path.waits[path.waits.len() - 1].clone();
            if before.is_empty() {
                continue;
            }
            if last == from {
                if path.classes.len() > 1 {
                    path.waits[0] = usable(from, to, &before);
                }
                if !path.waits[0].is_empty() {
                    return Ok(Some(path));
                }
                continue;
            }
            let is_starting = before
                .iter()
                .all(|id| self.point(*id).kind == PointKind::Start);
            if path.classes.contains(&last) || !visited.insert((last, is_starting)) {
                continue;
            }
            for next in graph
                .neighbors(last)
                .filter(|next| *next != last && component.binary_search(next).is_ok())
            {
                let longer = Candidate {
                    kind: CandidateKind::Cycle,
                    classes: [&path.classes[..], &[last]].concat(),
                    waits: [&path.waits[..], &[usable(last, next, &before)]].concat(),
                };
                queue.push_back((longer, next));
            }
        }
        reason.filter(|_| prunes).map_or(Ok(None), Err)
    }
}
