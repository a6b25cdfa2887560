//! The synch graph of one program, and its classes and points in the user's terms.

use std::collections::BTreeMap;
use std::path::PathBuf;

use deadlock_model::{Program, Site, is_library_tag};
use deadlock_synch_graph::{ClassId, Limit, PointId, PointKind, Role, SynchGraph, WaitEdge};

use super::refutation::Refutation;
use crate::results::names::process_name;
use crate::results::sources::{Sources, order};
use crate::{Location, ScanReport};

/// All processes that start at one place with the same code.
#[derive(Clone, Debug)]
pub struct Process {
    /// Several may have the same.
    pub name: String,
    pub start: Option<Location>,
}

/// A place at which a process synchronizes.
#[derive(Clone, Debug)]
pub struct SynchPoint {
    /// An index into the processes of its graph.
    pub process: usize,
    pub kind: SynchKind,
    /// The atoms that its messages start with.
    pub tags: Vec<String>,
    /// `None` inside library code.
    pub location: Option<Location>,
    pub has_timeout: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SynchKind {
    Call,
    AwaitStart,
    AwaitEnd,
    Receive,
    Spawn,
    Send,
    Reply,
    Signal,
    /// Where the process begins.
    Begin,
    /// The main loop of a library server.
    Serve,
}

impl SynchKind {
    /// `None` if it neither waits nor gives another process anything.
    pub(super) fn of(kind: PointKind) -> Option<Self> {
        Some(match kind {
            PointKind::Request { .. } => Self::Call,
            PointKind::Start => Self::AwaitStart,
            PointKind::Join => Self::AwaitEnd,
            PointKind::Receive | PointKind::Idle | PointKind::Poll => Self::Receive,
            PointKind::Spawn => Self::Spawn,
            PointKind::Send => Self::Send,
            PointKind::Reply => Self::Reply,
            PointKind::Signal => Self::Signal,
            PointKind::Serve => Self::Serve,
            PointKind::Watch | PointKind::Locate | PointKind::Register | PointKind::Other => {
                return None;
            }
        })
    }
}

/// A file and an offset. Programs that share code agree on it, and so do the findings of the cache.
pub(super) type FileOffset = (PathBuf, usize);

pub(super) struct Part<'a> {
    pub graph: SynchGraph<'a>,
    pub sources: Sources<'a>,
    pub edges: Vec<WaitEdge>,
    /// The points at which a process can stand.
    pub waits: BTreeMap<FileOffset, Vec<PointId>>,
    pub refutation: Refutation,
}

impl<'a> Part<'a> {
    pub fn new(program: &'a Program, report: &ScanReport) -> Self {
        let graph = SynchGraph::new(program);
        let mut part = Self {
            edges: graph.wait_edges(),
            graph,
            sources: Sources::new(program),
            waits: BTreeMap::new(),
            refutation: Refutation::default(),
        };
        for (id, point) in part.graph.points() {
            if SynchKind::of(point.kind).is_some_and(|kind| kind <= SynchKind::Receive)
                && let Some(place) = part.place(id)
            {
                part.waits.entry(place).or_default().push(id);
            }
        }
        part.refutation = Refutation::of(&part, report);
        part
    }

    /// As in a finding, a wait in library code counts as one where its process is started.
    pub fn place(&self, id: PointId) -> Option<FileOffset> {
        let point = self.graph.point(id);
        let site = point.blame.or(self.graph.class(point.class).site())?;
        Some(order(&self.sources.site(site)?))
    }

    /// `None` if no user code leads there.
    pub fn location(&self, id: PointId) -> Option<Location> {
        self.sources.site(self.graph.point(id).blame?)
    }

    pub fn edges_of(&self, id: PointId) -> &[WaitEdge] {
        let start = self.edges.partition_point(|edge| edge.point < id);
        &self.edges[start..self.edges.partition_point(|edge| edge.point <= id)]
    }

    /// Whether the edge is on a cycle that no search has ruled out.
    pub fn is_suspected(&self, edge: &WaitEdge) -> bool {
        (edge.component).is_some_and(|number| !self.refutation.components.contains(&number))
    }

    pub fn name(&self, id: ClassId) -> String {
        process_name(&self.graph, &self.sources, id)
    }

    pub fn process(&self, id: ClassId) -> Process {
        let start = match self.graph.class(id).role {
            Role::Spawned(site) => Some(site),
            Role::Root(function) => Some(Site { function, label: 0 }),
            Role::Client => None,
        };
        Process {
            name: self.name(id),
            start: start.and_then(|site| self.sources.site(site)),
        }
    }

    /// What these points of one place are together. One call of a library may have several.
    pub fn synch_point(&self, process: usize, ids: &[PointId]) -> Option<SynchPoint> {
        let kind_of = |id: &PointId| SynchKind::of(self.graph.point(*id).kind);
        let kind = ids.iter().filter_map(kind_of).min()?;
        let own = ids.iter().filter(|id| kind_of(id) == Some(kind));
        let mut points = own.map(|id| self.graph.point(*id));
        // The channels of a declared system and the envelopes of a library mean nothing to a user.
        let tags = points
            .clone()
            .filter(|point| self.graph.class(point.class).system.is_none());
        let tags = tags
            .flat_map(|point| &point.tags)
            .filter(|name| !is_library_tag(name));
        let mut tags = Vec::from_iter(tags.map(|tag| tag.to_string()));
        tags.sort_unstable();
        tags.dedup();
        Some(SynchPoint {
            process,
            kind,
            tags,
            location: self.location(ids[0]),
            has_timeout: points.all(|point| matches!(point.limit, Limit::Deadline | Limit::Poll)),
        })
    }
}
