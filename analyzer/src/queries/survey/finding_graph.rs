//! The synch graph of the processes of one finding.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use deadlock_model::Span;
use deadlock_synch_graph::{ClassId, Point, PointId, PointKind, Stop};

use super::cast::{Actor, cast};
use super::{Part, Process, SynchKind, SynchPoint, survey};
use crate::{Error, Finding, Progress, ScanReport, Selector, Settings};

/// The places shown of one process. A real server has hundreds.
const MOST_PLACES: usize = 8;

#[derive(Clone, Debug)]
pub struct FindingGraph {
    pub number: usize,
    pub finding: Finding,
    pub processes: Vec<Process>,
    pub points: Vec<SynchPoint>,
    /// The indexes of the points at which the finding's processes stay.
    pub stuck: BTreeSet<usize>,
    pub edges: BTreeSet<Edge>,
    /// The points that are left out, since they have less to do with the finding.
    pub omitted: usize,
}

/// Its ends are indexes into [`FindingGraph::points`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub kind: EdgeKind,
    pub from: usize,
    pub to: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EdgeKind {
    /// A process can get from one point to the other.
    Control,
    /// One point can let another process go on from the other.
    Synch,
    /// In the finding, the process at one point waits for the one at the other.
    Wait,
}

/// Scans the code under these paths, and gives the synch graph of one finding.
pub fn finding_graph(
    paths: &[PathBuf],
    settings: &Settings,
    selector: &Selector,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<(FindingGraph, ScanReport), Error> {
    survey(paths, settings, progress, |report, parts| {
        let (number, finding) = selector.select(report)?;
        let (index, actors) = cast(parts, finding).ok_or_else(|| {
            Error::Finding(format!(
                "the synch graph has no wait of finding {number}; give fewer paths"
            ))
        })?;
        let mut builder = Builder {
            part: &parts[index],
            classes: Vec::new(),
            members: Vec::new(),
            graph: FindingGraph {
                number,
                finding: finding.clone(),
                processes: Vec::new(),
                points: Vec::new(),
                stuck: BTreeSet::new(),
                edges: BTreeSet::new(),
                omitted: 0,
            },
        };
        builder.build(&actors);
        Ok(builder.graph)
    })
}

struct Builder<'a> {
    part: &'a Part<'a>,
    classes: Vec<ClassId>,
    /// For each point of the result, those of the synch graph that it stands for.
    members: Vec<Vec<PointId>>,
    graph: FindingGraph,
}

impl Builder<'_> {
    fn build(&mut self, actors: &[Option<Actor>]) {
        for actor in actors.iter().flatten() {
            if !self.classes.contains(&actor.class) {
                self.classes.push(actor.class);
                self.graph.processes.push(self.part.process(actor.class));
            }
        }
        let stuck = Vec::from_iter(actors.iter().flatten().filter_map(|actor| actor.wait));
        let beginnings =
            Vec::from_iter((0..self.classes.len()).map(|index| self.add_process(index, &stuck)));
        self.add_synch_edges(&beginnings);
        let node = |actor: Actor| match actor.wait {
            Some(id) => self.members.iter().position(|member| member.contains(&id)),
            None => Some(
                beginnings[self
                    .classes
                    .iter()
                    .position(|class| *class == actor.class)?],
            ),
        };
        for (participant, actor) in self.graph.finding.participants.iter().zip(actors) {
            if let Some((wait, from)) = participant.wait.as_ref().zip(actor.and_then(node)) {
                let to = wait.on.and_then(|on| node(actors[on]?));
                self.graph.stuck.insert(from);
                self.graph.edges.extend(to.map(|to| Edge {
                    kind: EdgeKind::Wait,
                    from,
                    to,
                }));
            }
        }
    }

    /// Gives the point at which it begins.
    fn add_process(&mut self, process: usize, stuck: &[PointId]) -> usize {
        let (graph, class) = (&self.part.graph, self.classes[process]);
        let begin = self.add_landmark(process, SynchKind::Begin, Vec::new());
        let mut nodes = BTreeMap::from([(Stop::Start, begin)]);
        let loops = graph
            .points_of(class)
            .filter(|pair| pair.1.kind == PointKind::Serve);
        let loops = Vec::from_iter(loops.map(|pair| pair.0));
        if !loops.is_empty() {
            nodes.insert(
                Stop::Serve,
                self.add_landmark(process, SynchKind::Serve, loops),
            );
        }
        for ids in self.places(class, stuck) {
            let node = self.members.len();
            self.graph
                .points
                .extend(self.part.synch_point(process, &ids));
            let sites = ids.iter().filter_map(|id| graph.point(*id).blame);
            nodes.extend(sites.map(|site| (Stop::At(site), node)));
            // A wait that only library code leads to is part of start-up, or of the main loop.
            if graph.point(ids[0]).blame.is_none() {
                let serve = nodes
                    .get(&Stop::Serve)
                    .filter(|_| !graph.point(ids[0]).is_early);
                self.link(EdgeKind::Control, *serve.unwrap_or(&begin), node);
            }
            self.members.push(ids);
        }
        let sites = nodes.keys().filter_map(|stop| match stop {
            Stop::At(site) => Some(*site),
            _ => None,
        });
        for (from, to) in graph.control_edges(class, &sites.collect()) {
            if let Some((&a, &b)) = nodes.get(&from).zip(nodes.get(&to))
                && (a != b || from == to)
            {
                self.link(EdgeKind::Control, a, b);
            }
        }
        begin
    }

    /// The points of a class by place, as far as they are shown.
    fn places(&mut self, class: ClassId, stuck: &[PointId]) -> Vec<Vec<PointId>> {
        let graph = &self.part.graph;
        let mut places: BTreeMap<Option<Span>, Vec<PointId>> = BTreeMap::new();
        for (id, point) in graph.points_of(class) {
            let is_own = self.part.location(id).is_some() && point.kind != PointKind::Serve;
            if stuck.contains(&id) || (is_own && SynchKind::of(point.kind).is_some()) {
                let span = point.blame.map(|site| graph.program.span(site));
                places.entry(span).or_default().push(id);
            }
        }
        let remoteness = |id: &PointId| match graph.point(*id) {
            _ if stuck.contains(id) => 0,
            point
                if stuck
                    .iter()
                    .any(|wait| graph.enables(point, graph.point(*wait))) =>
            {
                1
            }
            point if point.kind.is_receive() => 2,
            point
                if point
                    .targets
                    .iter()
                    .any(|target| self.classes.contains(target)) =>
            {
                3
            }
            point if point.waits() => 4,
            _ => 5,
        };
        let mut places = Vec::from_iter(places.into_values());
        places.sort_by_cached_key(|ids| ids.iter().map(remoteness).min());
        self.graph.omitted += places.len().saturating_sub(MOST_PLACES.max(stuck.len()));
        places.truncate(MOST_PLACES.max(stuck.len()));
        places.sort_by_key(|ids| graph.point(ids[0]).blame);
        places
    }

    fn add_landmark(&mut self, process: usize, kind: SynchKind, members: Vec<PointId>) -> usize {
        let start = self.graph.processes[process].start.clone();
        self.graph.points.push(SynchPoint {
            process,
            kind,
            tags: Vec::new(),
            location: start.filter(|_| kind == SynchKind::Begin),
            has_timeout: false,
        });
        self.members.push(members);
        self.members.len() - 1
    }

    fn add_synch_edges(&mut self, beginnings: &[usize]) {
        let graph = &self.part.graph;
        let resolved = |ids: &Vec<PointId>| Vec::from_iter(ids.iter().map(|id| graph.point(*id)));
        let nodes: Vec<Vec<&Point>> = self.members.iter().map(resolved).collect();
        let mut links = Vec::new();
        for (from, points) in nodes.iter().enumerate() {
            let enables = |other: &&Point| points.iter().any(|point| graph.enables(point, other));
            let enabled =
                (0..nodes.len()).filter(|to| *to != from && nodes[*to].iter().any(enables));
            let spawns = || points.iter().filter(|point| point.kind == PointKind::Spawn);
            let started = (self.classes.iter().zip(beginnings))
                .filter(|(class, _)| spawns().any(|point| point.targets.contains(class)));
            links.extend(
                enabled
                    .chain(started.map(|pair| *pair.1))
                    .map(|to| (from, to)),
            );
        }
        for (from, to) in links {
            self.link(EdgeKind::Synch, from, to);
        }
    }

    fn link(&mut self, kind: EdgeKind, from: usize, to: usize) {
        self.graph.edges.insert(Edge { kind, from, to });
    }
}
