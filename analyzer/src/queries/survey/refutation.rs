//! The cycles of the graph that the complete searches of a scan have ruled out.

use std::collections::{BTreeMap, BTreeSet};

use deadlock_synch_graph::ClassId;

use super::{Part, numbered};
use crate::results::sources::order;
use crate::{Dismissal, ScanReport};

#[derive(Default)]
pub(super) struct Refutation {
    pub components: BTreeSet<usize>,
    /// The declared systems in which no run hangs.
    pub systems: BTreeSet<usize>,
}

impl Refutation {
    pub fn of(part: &Part, report: &ScanReport) -> Self {
        let graph = &part.graph;
        if !graph.program.gaps.is_empty() {
            return Self::default();
        }
        let dismissed = |how| {
            report
                .dismissed
                .iter()
                .filter(move |dismissed| dismissed.dismissal == how)
        };
        let refuted = BTreeSet::from_iter(
            dismissed(Dismissal::Refuted).map(|dismissed| order(&dismissed.location)),
        );
        let unsettled = unsettled(part, report);
        // Only a candidate shows that there was a search at all.
        let (mut components, mut systems) = (BTreeMap::new(), BTreeMap::new());
        for candidate in graph.candidates(true).open {
            let first = candidate.waits[0].points[0];
            let is_refuted = part
                .place(first)
                .is_some_and(|pair| refuted.contains(&pair));
            if let Some(system) = graph.class(candidate.classes[0]).system {
                *systems.entry(system).or_insert(true) &= is_refuted;
            }
            let edges = part.edges_of(first).iter();
            let edges = edges.filter(|_| candidate.is_cycle());
            for component in edges.filter_map(|edge| edge.component) {
                *components.entry(component).or_insert(true) &= is_refuted;
            }
        }
        for edge in part
            .edges
            .iter()
            .filter(|edge| unsettled.contains(&edge.on))
        {
            components.extend(edge.component.map(|number| (number, false)));
        }
        let spoilt = unsettled
            .iter()
            .filter_map(|class| graph.class(*class).system);
        systems.extend(spoilt.map(|number| (number, false)));
        let kept =
            |all: BTreeMap<usize, bool>| all.into_iter().filter(|pair| pair.1).map(|pair| pair.0);
        Self {
            components: kept(components).collect(),
            systems: kept(systems).collect(),
        }
    }
}

/// The classes with a wait that is in a finding, or that no complete search has examined.
fn unsettled(part: &Part, report: &ScanReport) -> BTreeSet<ClassId> {
    let bounded = report
        .dismissed
        .iter()
        .filter(|dismissed| dismissed.dismissal != Dismissal::Refuted);
    let doubted = bounded
        .filter_map(|candidate| part.waits.get(&order(&candidate.location)))
        .flatten();
    let found = numbered(report).flat_map(|pair| pair.1.waits());
    let points = doubted.chain(found.flat_map(|pair| part.points_at(pair.1)));
    points.map(|id| part.graph.point(*id).class).collect()
}
