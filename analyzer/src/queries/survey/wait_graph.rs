//! Who waits on whom.

use std::collections::BTreeMap;
use std::path::PathBuf;

use deadlock_synch_graph::{ClassId, PointId};

use super::cast::cast;
use super::part::FileOffset;
use super::{Part, Process, SynchKind, SynchPoint, numbered, survey};
use crate::results::sources::order;
use crate::{Error, Finding, Progress, Rule, ScanReport, Settings};

#[derive(Clone, Debug, Default)]
pub struct WaitGraph {
    /// Those that wait or are awaited.
    pub processes: Vec<Process>,
    pub waits: Vec<Dependency>,
}

/// One place at which one process waits on another.
#[derive(Clone, Debug)]
pub struct Dependency {
    pub point: SynchPoint,
    /// An index into [`WaitGraph::processes`]. `None` if a finding shows that nobody can end the wait.
    pub on: Option<usize>,
    pub cycle: Cycle,
    /// The numbers of the findings that have it, counted from 1. The suppressed come last.
    pub findings: Vec<usize>,
}

/// The worst that is known of the cycles through a wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cycle {
    None,
    /// The graph has one, but a complete search found that no run closes it.
    Refuted,
    Suspected,
    /// A finding has a schedule for it.
    Confirmed,
}

/// Scans the code under these paths, and gives every wait of its processes on each other.
pub fn wait_graph(
    paths: &[PathBuf],
    settings: &Settings,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<(WaitGraph, ScanReport), Error> {
    survey(paths, settings, progress, |report, parts| {
        let mut builder = Builder {
            parts,
            graph: WaitGraph::default(),
            processes: BTreeMap::new(),
            waits: BTreeMap::new(),
        };
        (0..parts.len()).for_each(|index| builder.add_edges(index));
        numbered(report).for_each(|(number, finding)| builder.add_finding(number, finding));
        builder.graph.waits = builder.waits.into_values().collect();
        Ok(builder.graph)
    })
}

/// The participants on the cycle of a finding.
pub(super) fn circle(finding: &Finding) -> Vec<usize> {
    let all = &finding.participants;
    let next = |index: &usize| all[*index].wait.as_ref()?.on.filter(|on| *on != 0);
    let is_cycle = matches!(
        finding.rule,
        Rule::Deadlock | Rule::TimeoutDeadlock | Rule::SelfCall
    );
    let members = std::iter::successors(is_cycle.then_some(0), next);
    members.take(all.len()).collect()
}

struct Builder<'a> {
    parts: &'a [Part<'a>],
    graph: WaitGraph,
    /// By program and class.
    processes: BTreeMap<(usize, ClassId), usize>,
    waits: BTreeMap<(usize, Option<usize>, Option<FileOffset>, SynchKind), Dependency>,
}

impl Builder<'_> {
    fn process(&mut self, part: usize, class: ClassId) -> usize {
        *self.processes.entry((part, class)).or_insert_with(|| {
            self.graph.processes.push(self.parts[part].process(class));
            self.graph.processes.len() - 1
        })
    }

    fn point(&mut self, part: usize, id: PointId) -> Option<SynchPoint> {
        let process = self.process(part, self.parts[part].graph.point(id).class);
        self.parts[part].synch_point(process, &[id])
    }

    fn add(&mut self, point: SynchPoint, on: Option<usize>, cycle: Cycle) -> &mut Dependency {
        let key = (
            point.process,
            on,
            point.location.as_ref().map(order),
            point.kind,
        );
        let own = self.waits.entry(key).or_insert_with(|| Dependency {
            point: point.clone(),
            on,
            cycle,
            findings: Vec::new(),
        });
        own.cycle = own.cycle.max(cycle);
        own.point.has_timeout &= point.has_timeout;
        own.point.tags.extend(point.tags);
        own.point.tags.sort_unstable();
        own.point.tags.dedup();
        own
    }

    fn add_edges(&mut self, index: usize) {
        let part = &self.parts[index];
        for edge in &part.edges {
            let cycle = match edge.component {
                None => Cycle::None,
                Some(_) if part.is_suspected(edge) => Cycle::Suspected,
                Some(_) => Cycle::Refuted,
            };
            if let Some(point) = self.point(index, edge.point) {
                let on = self.process(index, edge.on);
                self.add(point, Some(on), cycle);
            }
        }
    }

    /// A search may have got further than value flow, so this adds what the graph lacks.
    fn add_finding(&mut self, number: usize, finding: &Finding) {
        let (part, actors) = cast(self.parts, finding).unwrap_or_default();
        let actor = |index: usize| actors.get(index).copied().flatten();
        let process = |builder: &mut Self, index: usize| match actor(index) {
            Some(actor) => builder.process(part, actor.class),
            None => builder.process_named(&finding.participants[index].name),
        };
        let circle = circle(finding);
        for (index, participant) in finding.participants.iter().enumerate() {
            let Some(wait) = &participant.wait else {
                continue;
            };
            let known = actor(index).and_then(|actor| self.point(part, actor.wait?));
            let point = known.unwrap_or_else(|| SynchPoint {
                process: process(self, index),
                kind: wait.on.map_or(SynchKind::Receive, |_| SynchKind::Call),
                tags: Vec::new(),
                location: Some(wait.location.clone()),
                has_timeout: wait.deadline,
            });
            let cycle = match finding.undecided {
                _ if !circle.contains(&index) => Cycle::None,
                Some(_) => Cycle::Suspected,
                None => Cycle::Confirmed,
            };
            let on = wait.on.map(|on| process(self, on));
            let findings = &mut self.add(point, on, cycle).findings;
            findings.push(number);
            findings.dedup();
        }
    }

    fn process_named(&mut self, name: &str) -> usize {
        let all = &mut self.graph.processes;
        all.iter()
            .position(|process| process.name == name)
            .unwrap_or_else(|| {
                all.push(Process {
                    name: name.into(),
                    start: None,
                });
                all.len() - 1
            })
    }
}
