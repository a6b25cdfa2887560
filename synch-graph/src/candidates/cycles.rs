//! The shortest cycle of classes through each wait, and the tuples of wait sites along it.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Candidate, CandidateKind, Candidates, Pruned, Reason, Suspect};
use crate::{ClassId, PointId, PointKind, Step, SynchGraph};

/// A cycle of classes with more tuples of sites gets only so many that each site is in one.
const MAX_TUPLES: usize = 256;
/// The same for a cycle with other waits than requests.
const MAX_MIXED_TUPLES: usize = 4;

/// The waits of one class on another.
type WaitGraph = DiGraphMap<ClassId, Vec<PointId>, FxBuildHasher>;

/// How plainly a wait names its enabler. Plainer waits go first, so that a short cycle of vague
/// ones does not hide a cycle of requests.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Request,
    StartOrJoin,
    Receive,
}

/// Each class with its waits on the next.
type Cycle = Vec<(ClassId, Vec<PointId>)>;

struct Finder<'g> {
    graph: &'g SynchGraph<'g>,
    candidates: &'g mut Candidates,
    prunes: bool,
    /// The waits that are on some cycle, each with the class that it is on there.
    covered: FxHashSet<(PointId, ClassId)>,
    tuples: FxHashSet<Vec<(ClassId, Option<deadlock_model::Site>, PointId)>>,
    /// Why a wait on a class was left out of a cycle, in the order of discovery.
    excluded: Vec<(PointId, ClassId, Reason)>,
}

impl SynchGraph<'_> {
    pub(super) fn add_cycles(&self, candidates: &mut Candidates, prunes: bool) {
        // A declared system is searched whole, whichever of its cycles is named.
        let tiers = match self.skeleton {
            Some(_) => &[Tier::Request, Tier::StartOrJoin, Tier::Receive][..],
            None => &[Tier::Receive],
        };
        self.find_cycles(candidates, prunes, tiers, |_| true)
            .list_excluded();
    }

    /// The cycles of requests that shorter ones have hidden, where no run gets to these steps.
    pub fn longer_cycles(
        &self,
        earlier: &[Candidate],
        unreached: &FxHashSet<Step>,
        prunes: bool,
    ) -> Vec<Candidate> {
        let waits = earlier
            .iter()
            .filter(|candidate| candidate.is_cycle())
            .flat_map(|candidate| &candidate.waits);
        let (missed, reached): (Vec<_>, Vec<_>) =
            waits.partition(|suspect| unreached.contains(&suspect.steps[0]));
        let points = |waits: Vec<&Suspect>| {
            FxHashSet::from_iter(waits.iter().flat_map(|suspect| &suspect.points).copied())
        };
        let left_out = &points(missed) - &points(reached);
        let mut longer = Candidates::default();
        if !left_out.is_empty() {
            self.find_cycles(&mut longer, prunes, &[Tier::Request], |id| {
                !left_out.contains(&id)
            });
        }
        let known = FxHashSet::from_iter(
            earlier
                .iter()
                .filter(|candidate| candidate.is_cycle())
                .map(members),
        );
        longer
            .open
            .retain(|candidate| !known.contains(&members(candidate)));
        longer.open
    }

    fn find_cycles<'g>(
        &'g self,
        candidates: &'g mut Candidates,
        prunes: bool,
        tiers: &[Tier],
        counts: impl Fn(PointId) -> bool,
    ) -> Finder<'g> {
        let mut finder = Finder {
            graph: self,
            candidates,
            prunes,
            covered: FxHashSet::default(),
            tuples: FxHashSet::default(),
            excluded: Vec::new(),
        };
        let repliers = self.all_repliers();
        let waits = self
            .points()
            .filter(|point| point.1.class != ClassId::CLIENT && counts(point.0));
        let edges = waits.flat_map(|(id, _)| {
            self.held_up_by(id, &repliers)
                .into_iter()
                .map(move |on| (id, on))
        });
        let edges = Vec::from_iter(edges.filter(|edge| edge.1 != ClassId::CLIENT));
        for &tier in tiers {
            let mut waits = WaitGraph::default();
            for &(id, on) in edges.iter().filter(|edge| self.tier(edge.0) <= tier) {
                match waits.edge_weight_mut(self.point(id).class, on) {
                    Some(points) => points.push(id),
                    None => drop(waits.add_edge(self.point(id).class, on, vec![id])),
                }
            }
            finder.cover(&waits);
        }
        finder
    }

    /// A receive is on a cycle only as the second half of a request, or as the wait for a helper.
    /// Processes that just exchange messages are left to the candidates for starvation.
    fn held_up_by(&self, id: PointId, repliers: &[Vec<ClassId>]) -> Vec<ClassId> {
        let (point, mut awaited) = (self.point(id), self.awaited(id, repliers));
        if point.kind == PointKind::Receive && self.skeleton.is_some() && !awaited.is_empty() {
            let asking = self.asking_before(point).unwrap_or_default();
            let is_asked = |class: &ClassId| {
                let mut asking = asking.iter().filter(|point| point.targets.contains(class));
                asking.any(|point| {
                    point.kind == PointKind::Spawn
                        || (point.kind == PointKind::Send && self.takes_as_work(*class, point))
                })
            };
            awaited.retain(is_asked);
        }
        awaited
    }

    fn tier(&self, id: PointId) -> Tier {
        match self.point(id).kind {
            PointKind::Request { .. } => Tier::Request,
            PointKind::Start | PointKind::Join => Tier::StartOrJoin,
            _ => Tier::Receive,
        }
    }
}

impl Finder<'_> {
    /// Finds a cycle through each edge that has a wait which is on none yet.
    fn cover(&mut self, waits: &WaitGraph) {
        let earlier = self.covered.clone();
        for mut component in kosaraju_scc(waits) {
            component.sort_unstable();
            for &from in &component {
                for (_, to, points) in waits.edges(from) {
                    let is_new = |id: &PointId| !earlier.contains(&(*id, to));
                    let mut first = Vec::from_iter(points.iter().copied().filter(is_new));
                    if component.binary_search(&to).is_err() {
                        continue;
                    }
                    first = self.usable(&first, to, &[]);
                    if let Some(cycle) = self.shortest(waits, &component, (from, first), to) {
                        self.add(&cycle);
                    }
                }
            }
        }
    }

    /// Those of the waits on a class that can block, while a process waits for theirs at one of `before`.
    fn usable(&mut self, points: &[PointId], on: ClassId, before: &[PointId]) -> Vec<PointId> {
        let graph = self.graph;
        let mut is_usable = |id: &PointId| {
            let wait = graph.point(*id);
            let is_too_late = |other: &PointId| graph.is_past_start(graph.point(*other), wait);
            let is_excluded = !before.is_empty() && before.iter().all(is_too_late);
            let reason =
                (graph.cannot_block(wait, on)).or(is_excluded.then_some(Reason::CompletedBefore));
            self.excluded.extend(reason.map(|reason| (*id, on, reason)));
            reason.is_none()
        };
        let usable = points
            .iter()
            .copied()
            .filter(|id| !self.prunes || is_usable(id));
        usable.collect()
    }

    /// Goes breadth first from the end of one edge back to its start.
    fn shortest(
        &mut self,
        waits: &WaitGraph,
        component: &[ClassId],
        first: (ClassId, Vec<PointId>),
        to: ClassId,
    ) -> Option<Cycle> {
        let from = first.0;
        // Each edge that was taken, with its end and the position of the edge before it.
        let mut taken = vec![(first, to, None)];
        let (mut queue, mut visited) = (VecDeque::from([0]), FxHashSet::default());
        while let Some(index) = queue.pop_front() {
            let ((_, before), last, _) = taken[index].clone();
            let path = || std::iter::successors(Some(index), |index| taken[*index].2);
            if before.is_empty() {
                continue;
            }
            if last == from {
                let mut cycle: Cycle = path().map(|index| taken[index].0.clone()).collect();
                cycle.reverse();
                if cycle.len() > 1 {
                    cycle[0].1 = self.usable(&cycle[0].1, to, &before);
                }
                if !cycle[0].1.is_empty() {
                    return Some(cycle);
                }
                continue;
            }
            let is_starting =
                (before.iter()).all(|id| self.graph.point(*id).kind == PointKind::Start);
            if path().any(|index| taken[index].0.0 == last) || !visited.insert((last, is_starting))
            {
                continue;
            }
            for (_, next, points) in waits.edges(last) {
                if next != last && component.binary_search(&next).is_ok() {
                    let points = self.usable(points, next, &before);
                    // The way back goes first, so that a dense graph is not searched to the end.
                    match next == from {
                        true => queue.push_front(taken.len()),
                        false => queue.push_back(taken.len()),
                    }
                    taken.push(((last, points), next, Some(index)));
                }
            }
        }
        None
    }

    fn add(&mut self, cycle: &Cycle) {
        let graph = self.graph;
        for ((_, points), (next, _)) in cycle.iter().circular_tuple_windows() {
            self.covered.extend(points.iter().map(|id| (*id, *next)));
        }
        let classes = Vec::from_iter(cycle.iter().map(|pair| pair.0));
        let sites = Vec::from_iter(cycle.iter().map(|pair| graph.suspects(&pair.1)));
        let is_vague = |suspect: &Suspect| graph.tier(suspect.points[0]) != Tier::Request;
        let most = match sites.iter().flatten().any(is_vague) {
            true => MAX_MIXED_TUPLES,
            false => MAX_TUPLES,
        };
        for waits in tuples(&sites, most) {
            let members = classes.iter().zip(&waits);
            let key = members.map(|(class, suspect)| (*class, suspect.site, suspect.points[0]));
            if !self.tuples.insert(key.sorted().collect()) {
                continue;
            }
            let candidate = Candidate {
                kind: CandidateKind::Cycle,
                classes: classes.clone(),
                waits: waits.into_iter().cloned().collect(),
            };
            match graph.refute(&candidate).filter(|_| self.prunes) {
                Some(reason) => self.candidates.pruned.push(Pruned {
                    candidate,
                    reason,
                    is_certain: true,
                }),
                None => self.candidates.open.push(candidate),
            }
        }
    }

    /// The waits that are on a cycle of classes, but on none that their processes can be in.
    fn list_excluded(&mut self) {
        let mut reasons = FxHashMap::default();
        for &(id, on, reason) in &self.excluded {
            if !self.covered.contains(&(id, on))
                && let Entry::Vacant(entry) = reasons.entry(id)
            {
                entry.insert(reason);
                let candidate = Candidate {
                    kind: CandidateKind::Cycle,
                    classes: vec![self.graph.point(id).class, on],
                    waits: vec![self.graph.suspect(&[id])],
                };
                self.candidates.pruned.push(Pruned {
                    candidate,
                    reason,
                    is_certain: reason != Reason::EndsAtSignal
                        || self.graph.class(on).is_predictable(),
                });
            }
        }
    }
}

fn members(cycle: &Candidate) -> Vec<ClassId> {
    cycle.classes.iter().copied().sorted().collect()
}

/// One site of each class, in every combination if there are at most `most`.
fn tuples(sites: &[Vec<Suspect>], most: usize) -> Vec<Vec<&Suspect>> {
    let count = sites.iter().map(Vec::len).fold(1, usize::saturating_mul);
    if count <= most {
        return sites.iter().multi_cartesian_product().collect();
    }
    let longest = sites.iter().map(Vec::len).max().unwrap_or(0);
    let tuple = |index: usize| sites.iter().map(|site| &site[index % site.len()]).collect();
    (0..longest).map(tuple).collect()
}
