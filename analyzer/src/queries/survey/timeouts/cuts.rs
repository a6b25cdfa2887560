//! The cycles of all programs, in terms of the places at which a timeout could be written.

use std::collections::BTreeMap;

use deadlock_synch_graph::{Limit, Link, PointId, PointKind, WaitEdge, cover};

use super::{Cut, CutWait};
use crate::queries::survey::cast::cast;
use crate::queries::survey::part::FileOffset;
use crate::queries::survey::wait_graph::circle;
use crate::queries::survey::{Part, numbered};
use crate::results::sources::order;
use crate::{Finding, Location, Rule, ScanReport};

/// A wait as one process runs it.
struct Member {
    location: Option<Location>,
    limit: Limit,
}

pub(super) struct Cycles {
    /// Each with the nodes that it joins.
    arcs: Vec<(usize, usize, Member)>,
    /// The confirmed findings by number. The graph may lack their edges.
    found: Vec<(usize, Vec<Member>)>,
}

impl Member {
    fn of(part: &Part, id: PointId) -> Self {
        let (location, point) = (part.location(id), part.graph.point(id));
        let start = || part.process(point.class).start;
        // A timeout of a library's own can be neither added nor removed.
        let limit = match part.graph.limit(id) {
            limit if location.is_some() => limit,
            Limit::Deadline | Limit::Poll => Limit::Poll,
            Limit::Absent | Limit::Impossible => Limit::Impossible,
        };
        Self {
            location: location.or_else(start),
            limit,
        }
    }

    fn place(&self) -> Option<FileOffset> {
        let location = self.location.as_ref();
        location
            .filter(|_| self.limit != Limit::Impossible)
            .map(order)
    }
}

/// A request to the caller itself fails at once, with or without a timeout.
fn is_self_call(part: &Part, edge: &WaitEdge) -> bool {
    let (point, class) = (part.graph.point(edge.point), part.graph.class(edge.on));
    point.class == edge.on
        && class.has_one_instance()
        && class.system.is_none()
        && point.kind != PointKind::Receive
}

fn members(parts: &[Part], finding: &Finding) -> Vec<Member> {
    let (index, actors) = cast(parts, finding).unwrap_or_default();
    let member = |position: usize| {
        let wait = finding.participants[position].wait.as_ref()?;
        let point = actors.get(position).and_then(|actor| (*actor)?.wait);
        let mut member = point
            .map(|id| Member::of(&parts[index], id))
            .unwrap_or_else(|| Member {
                location: Some(
                    wait.chain
                        .last()
                        .map_or(&wait.location, |frame| &frame.location)
                        .clone(),
                ),
                limit: Limit::Absent,
            });
        // The search knows the timeout of this very run.
        member.limit = match member.limit {
            _ if finding.rule == Rule::SelfCall => Limit::Impossible,
            Limit::Impossible => Limit::Impossible,
            Limit::Poll if wait.deadline => Limit::Poll,
            _ if wait.deadline => Limit::Deadline,
            _ => Limit::Absent,
        };
        Some(member)
    };
    circle(finding).into_iter().filter_map(member).collect()
}

impl Cycles {
    pub fn new(parts: &[Part], report: &ScanReport) -> Self {
        let mut arcs = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            let node = |number: usize| number * parts.len() + index;
            let edges = part.edges.iter();
            for edge in edges.filter(|edge| part.is_suspected(edge) && !is_self_call(part, edge)) {
                let arc = |(from, to)| (node(from), node(to), Member::of(part, edge.point));
                arcs.extend(part.graph.arcs(*edge).map(arc));
            }
        }
        let confirmed = numbered(report).filter(|pair| pair.1.undecided.is_none());
        let found = confirmed.map(|(number, finding)| (number, members(parts, finding)));
        Self {
            arcs,
            found: found.collect(),
        }
    }

    /// Also gives the waits of the cycles that cannot be cut. A poll is never taken away, so it always counts.
    pub fn cut(&self, keeps_deadlines: bool) -> (Cut, Vec<Location>) {
        let blocks = |member: &Member| match member.limit {
            Limit::Poll => false,
            Limit::Deadline => !keeps_deadlines,
            Limit::Absent | Limit::Impossible => true,
        };
        let arcs = Vec::from_iter(self.arcs.iter().filter(|arc| blocks(&arc.2)));
        let found =
            || (self.found.iter().map(|pair| &pair.1)).filter(|list| list.iter().all(blocks));
        let waits = self.waits();
        let numbers = BTreeMap::from_iter(waits.iter().map(|wait| order(&wait.location)).zip(0..));
        let number = |member: &Member| Some(numbers[&member.place()?]);
        let links = arcs.iter().map(|arc| Link {
            from: arc.0,
            to: arc.1,
            place: number(&arc.2),
        });
        let known = found().map(|list| list.iter().filter_map(number).collect());
        let cover = cover(&Vec::from_iter(links), &Vec::from_iter(known));

        let mut waits = Vec::from_iter(cover.places.iter().map(|place| waits[*place].clone()));
        waits.sort_by_key(|wait| order(&wait.location));
        let placeless = found().filter(|list| list.iter().all(|member| member.place().is_none()));
        let uncut = (cover.uncut.iter().map(|index| &arcs[*index].2)).chain(placeless.flatten());
        let uncut = uncut.filter_map(|member| member.location.clone());
        let uncut = BTreeMap::from_iter(uncut.map(|location| (order(&location), location)));
        (
            Cut {
                waits,
                at_least: cover.at_least,
            },
            uncut.into_values().collect(),
        )
    }

    /// One for each place. Among equals a cut takes the first, so those with a timeout or a finding lead.
    fn waits(&self) -> Vec<CutWait> {
        let found = (self.found.iter())
            .flat_map(|(number, all)| all.iter().map(|member| (Some(*number), member)));
        let mut waits = BTreeMap::new();
        for (number, member) in self.arcs.iter().map(|arc| (None, &arc.2)).chain(found) {
            if let Some((place, location)) = member.place().zip(member.location.clone()) {
                let wait = waits.entry(place).or_insert(CutWait {
                    location,
                    has_timeout: true,
                    findings: Vec::new(),
                });
                wait.has_timeout &= member.limit != Limit::Absent;
                wait.findings.extend(number);
                wait.findings.dedup();
            }
        }
        let mut waits = Vec::from_iter(waits.into_values());
        waits.sort_by_key(|wait| (!wait.has_timeout, wait.findings.is_empty()));
        waits
    }
}
