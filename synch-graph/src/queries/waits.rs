//! Who waits on whom, wait by wait, for those who need every cycle and not only the shortest.

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{ClassId, Point, PointId, PointKind, SynchGraph};
use deadlock_model::{Expr, Instr, Literal, Timeout};

/// One wait on one class.
#[derive(Clone, Copy, Debug)]
pub struct WaitEdge {
    pub point: PointId,
    pub on: ClassId,
    /// The edges of all cycles that are connected share a number. `None` if it is on no cycle.
    pub component: Option<usize>,
}

impl SynchGraph<'_> {
    /// The waits that can block, by point. Some polls count.
    pub fn wait_edges(&self) -> Vec<WaitEdge> {
        let (repliers, mut edges) = (self.all_repliers(), Vec::new());
        for (id, point) in self.points() {
            let awaited = match point.kind {
                PointKind::Poll if self.holds_up(point) => self.enablers(id),
                _ => self.awaited(id, &repliers),
            };
            let blocks =
                |on: &ClassId| *on != ClassId::CLIENT && self.cannot_block(point, *on).is_none();
            edges.extend(awaited.into_iter().filter(blocks).map(|on| WaitEdge {
                point: id,
                on,
                component: None,
            }));
        }
        let components = components(edges.iter().flat_map(|edge| self.arcs(*edge)));
        for edge in &mut edges {
            let mut arcs = self.arcs(*edge);
            let inner = arcs.find(|(from, to)| components[from] == components[to]);
            edge.component = inner.map(|arc| components[&arc.0]);
        }
        edges
    }

    /// An edge between numbered nodes. A class has a second node for its start-up, so that no cycle
    /// joins a wait for its start with one that can only come later.
    pub fn arcs(&self, edge: WaitEdge) -> impl Iterator<Item = (usize, usize)> + use<> {
        let node = |class: ClassId, is_early: bool| 2 * class.0 as usize + usize::from(is_early);
        let point = self.point(edge.point);
        let to = node(edge.on, point.kind == PointKind::Start);
        let early = point.is_early.then(|| node(point.class, true));
        let from = early.into_iter().chain([node(point.class, false)]);
        from.map(move |from| (from, to))
    }

    /// Whether it is a poll that takes time, in the middle of the process's work.
    pub(super) fn holds_up(&self, point: &Point) -> bool {
        let takes_time = |timeout: &Timeout| timeout.after != Expr::Literal(Literal::Int(0));
        point.kind == PointKind::Poll
            && matches!(self.instr_of(point), Instr::Receive(own) if !own.repeats && own.timeout.as_ref().is_some_and(takes_time))
    }
}

/// For each node, the number of its strongly connected component.
pub(super) fn components(arcs: impl Iterator<Item = (usize, usize)>) -> FxHashMap<usize, usize> {
    let graph = DiGraphMap::<usize, (), FxBuildHasher>::from_edges(arcs);
    let numbered = kosaraju_scc(&graph).into_iter().enumerate();
    numbered
        .flat_map(|(number, nodes)| nodes.into_iter().map(move |node| (node, number)))
        .collect()
}
