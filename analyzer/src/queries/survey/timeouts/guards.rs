//! What each timeout guards against. It guards no cycle only if all that could close one is understood.

use std::collections::{BTreeMap, BTreeSet};

use deadlock_model::Span;
use deadlock_synch_graph::{ClassId, Doubt, Doubts, Limit, PointId};

use super::{Guard, TimedWait};
use crate::queries::survey::wait_graph::circle;
use crate::queries::survey::{Part, numbered};
use crate::results::sources::order;
use crate::scan::services::is_service;
use crate::{Location, ScanReport};

pub(super) fn judge(parts: &[Part], report: &ScanReport) -> Vec<TimedWait> {
    let mut all: BTreeMap<_, TimedWait> = BTreeMap::new();
    for part in parts {
        let mut judge = Judge::new(part, report);
        for (place, ids) in &part.waits {
            let own = || {
                ids.iter()
                    .copied()
                    .filter(|id| part.location(*id).is_some())
            };
            let is_timed = |id: &PointId| match part.graph.point(*id) {
                // Libraries look into the mailbox for their own ends.
                point if point.limit == Limit::Poll => {
                    !part.graph.is_in_library(point.context) || point.waits()
                }
                point => point.limit == Limit::Deadline,
            };
            let Some(location) = own().find(is_timed).and_then(|id| part.location(id)) else {
                continue;
            };
            // Where the timeout is a parameter, value flow may not see it for every process.
            for id in own().filter(|id| is_timed(id) || part.graph.point(*id).waits()) {
                let (guard, reason) = judge.guard(id);
                if all.get(place).is_none_or(|known| guard < known.guard) {
                    let location = location.clone();
                    all.insert(
                        place.clone(),
                        TimedWait {
                            location,
                            guard,
                            reason,
                        },
                    );
                }
            }
        }
    }
    // A finding outranks a suspicion, and a search may have got further than value flow.
    for (number, finding) in numbered(report).filter(|pair| pair.1.undecided.is_none()) {
        let waits = circle(finding)
            .into_iter()
            .filter_map(|index| finding.participants[index].wait.as_ref());
        for wait in waits {
            let known = parts
                .iter()
                .find_map(|part| part.location(*part.points_at(wait).first()?));
            let Some(location) = known.or_else(|| Some(wait.chain.last()?.location.clone())) else {
                continue;
            };
            if wait.deadline || all.contains_key(&order(&location)) {
                let reason = format!(
                    "It is on the cycle of finding {number} ({}).",
                    finding.rule.name()
                );
                all.insert(
                    order(&location),
                    TimedWait {
                        location,
                        guard: Guard::OnCycle,
                        reason,
                    },
                );
            }
        }
    }
    all.into_values().collect()
}

struct Judge<'a> {
    part: &'a Part<'a>,
    doubts: Doubts<'a>,
    /// For each class that can be held up for good, one that is on a cycle or in a finding.
    blockers: BTreeMap<ClassId, ClassId>,
}

impl<'a> Judge<'a> {
    fn new(part: &'a Part<'a>, report: &ScanReport) -> Self {
        let class = |id: &PointId| part.graph.point(*id).class;
        let suspected = part.edges.iter().filter(|edge| part.is_suspected(edge));
        let found = numbered(report).flat_map(|pair| pair.1.waits());
        let found = found.flat_map(|pair| part.points_at(pair.1)).map(class);
        let mut open = Vec::from_iter(suspected.map(|edge| edge.on).chain(found));
        let mut blockers = BTreeMap::from_iter(open.iter().map(|class| (*class, *class)));
        let mut waiters: BTreeMap<ClassId, BTreeSet<ClassId>> = BTreeMap::new();
        for edge in &part.edges {
            waiters
                .entry(edge.on)
                .or_default()
                .insert(class(&edge.point));
        }
        while let Some(stuck) = open.pop() {
            let blocker = blockers[&stuck];
            for waiter in waiters.remove(&stuck).unwrap_or_default() {
                blockers.entry(waiter).or_insert(blocker);
                open.push(waiter);
            }
        }
        Self {
            part,
            doubts: Doubts::new(&part.graph, is_service),
            blockers,
        }
    }

    fn guard(&mut self, id: PointId) -> (Guard, String) {
        let (part, point) = (self.part, self.part.graph.point(id));
        if let Some(edge) = part
            .edges_of(id)
            .iter()
            .find(|edge| part.is_suspected(edge))
        {
            let (waiter, other) = (part.name(point.class), part.name(edge.on));
            let reason = match edge.on == point.class {
                true => format!("{waiter} may wait here for itself, or for another of its kind."),
                false => {
                    format!("{waiter} waits here for {other}, whose waits may lead back to it.")
                }
            };
            return (Guard::OnCycle, reason);
        }
        if point.limit == Limit::Poll {
            return (
                Guard::NormalWork,
                "When it expires, the code goes on with its work.".into(),
            );
        }
        let awaited = || part.edges_of(id).iter().map(|edge| edge.on);
        if let Some(blocker) = awaited().find_map(|class| self.blockers.get(&class)) {
            let reason = format!(
                "It can be held up by {}, which may be stuck.",
                part.name(*blocker)
            );
            return (Guard::BehindCycle, reason);
        }
        // The graph of a declared system knows no guards or barriers, so only a search can clear it.
        if let Some(system) = part.graph.class(point.class).system {
            return match part.refutation.systems.contains(&system) {
                true => (Guard::NoCycle, "A complete search of its program found no cycle.".into()),
                false => (Guard::Unknown, "No search of its program was complete, free of findings and on fully understood code.".into()),
            };
        }
        if let Some(server) = self.doubts.deferrer(id) {
            let reason = format!(
                "{} can keep this request and answer it later, so only the timeout bounds the wait.",
                part.name(server)
            );
            return (Guard::LateAnswer, reason);
        }
        if let Some(doubt) = self.doubts.about(id) {
            return (Guard::Unknown, self.explain(id, doubt));
        }
        let names = Vec::from_iter(BTreeSet::from_iter(awaited().map(|class| part.name(class))));
        let reason = match names.is_empty() {
            true => "The process that it waits for ends at once.".into(),
            false => format!(
                "It waits for {}, whose waits never lead back.",
                names.join(" or ")
            ),
        };
        (Guard::NoCycle, reason)
    }

    fn explain(&self, id: PointId, doubt: Doubt) -> String {
        let part = self.part;
        let at = |location: Option<Location>| {
            let place = |location: Location| {
                format!(
                    " at {}:{}",
                    location.source.path.display(),
                    location.start().line
                )
            };
            location.map(place).unwrap_or_default()
        };
        let in_code = |span: Option<Span>| at(span.and_then(|span| part.sources.span(span)));
        match doubt {
            Doubt::Target(point) if point == id => {
                "It is not known for sure who answers it.".into()
            }
            Doubt::Target(point) => format!(
                "It can be held up by {}, and it is not known for sure who answers that one's wait{}.",
                part.name(part.graph.point(point).class),
                at(part.location(point)),
            ),
            Doubt::Code(class, span) => format!(
                "It can be held up by {}, which runs code that was not understood{}.",
                part.name(class),
                in_code(span),
            ),
            Doubt::Wait(class, span) => format!(
                "It can be held up by {}, which may sleep or wait{} in a way that was not followed.",
                part.name(class),
                in_code(Some(span)),
            ),
            Doubt::Delay(class) => format!(
                "It can be held up by {}, which may put off its answer until others have acted.",
                part.name(class),
            ),
            Doubt::Return(class) => format!(
                "It could not be ruled out that it leads back to {}.",
                part.name(class)
            ),
        }
    }
}
