//! Finds the processes and waits of a finding in the synch graph. A finding may come from the cache
//! or from a scope, so it has only names and places to go by.

use std::cmp::Reverse;

use deadlock_synch_graph::{ClassId, PointId};

use super::Part;
use crate::results::sources::order;
use crate::{Finding, Participant, Wait};

#[derive(Clone, Copy)]
pub(super) struct Actor {
    pub class: ClassId,
    pub wait: Option<PointId>,
}

/// The program that has the finding, and an entry for each participant. Those that neither wait nor
/// are awaited are `None`, and so are those that value flow has not reached.
pub(super) fn cast(parts: &[Part], finding: &Finding) -> Option<(usize, Vec<Option<Actor>>)> {
    let mut casts = parts.iter().map(|part| part.actors(finding)).enumerate();
    casts.find(|(_, actors)| actors.iter().any(Option::is_some))
}

impl Part<'_> {
    /// The points of the innermost call that has any.
    pub(super) fn points_at(&self, wait: &Wait) -> &[PointId] {
        let calls = wait.chain.iter().rev().map(|frame| &frame.location);
        let mut places = calls.chain([&wait.location]).map(order);
        let found = places.find_map(|place| self.waits.get(&place));
        found.map_or(&[], Vec::as_slice)
    }

    fn actors(&self, finding: &Finding) -> Vec<Option<Actor>> {
        let mut actors = vec![None; finding.participants.len()];
        for (index, participant) in finding.participants.iter().enumerate() {
            let points = participant
                .wait
                .iter()
                .flat_map(|wait| self.points_at(wait));
            // Clients reach every API function, so a wait there does not make a server one of them.
            let is_awaited = finding.waits().any(|(_, wait)| wait.on == Some(index));
            let may_be_client = !is_awaited || self.is_named(ClassId::CLIENT, participant);
            let points = points
                .filter(|id| may_be_client || self.graph.point(**id).class != ClassId::CLIENT);
            // A result without a schedule has its names from a graph, so they must agree.
            let points = points.filter(|id| {
                let class = self.graph.point(**id).class;
                !finding.schedule.is_empty()
                    || participant.name.split(" #").next() == Some(&self.name(class))
            });
            let best =
                points.min_by_key(|id| Reverse(self.likeness(finding, &actors, index, **id)));
            actors[index] = best.map(|id| Actor {
                class: self.graph.point(*id).class,
                wait: Some(*id),
            });
        }
        for (index, participant) in finding.participants.iter().enumerate() {
            if let Some(on) = participant.wait.as_ref().and_then(|wait| wait.on)
                && let Some(wait) = actors[index].and_then(|actor| actor.wait)
                && actors[on].is_none()
            {
                let classes = self.edges_of(wait).iter().map(|edge| edge.on);
                let best = classes.min_by_key(|id| !self.is_named(*id, &finding.participants[on]));
                actors[on] = best.map(|class| Actor { class, wait: None });
            }
        }
        actors
    }

    /// The signs that a participant stands at this point, the strongest first.
    fn likeness(
        &self,
        finding: &Finding,
        known: &[Option<Actor>],
        index: usize,
        id: PointId,
    ) -> [bool; 5] {
        let (graph, all) = (&self.graph, &finding.participants);
        let (class, wait) = (graph.point(id).class, all[index].wait.as_ref());
        let awaits = |id: PointId, class| self.edges_of(id).iter().any(|edge| edge.on == class);
        let mut earlier = all.iter().zip(known).filter_map(|(participant, actor)| {
            Some((participant.wait.as_ref()?.on, (*actor)?.wait?))
        });
        let next = wait.and_then(|wait| all[wait.on?].wait.as_ref());
        let mut next = next.into_iter().flat_map(|wait| self.points_at(wait));
        let runs = |name: &str| {
            let mut functions = graph.own_functions(class);
            functions.any(|function| self.sources.function_name(function) == name)
        };
        let system = |class| graph.class(class).system;
        [
            (known.iter().flatten()).all(|actor| system(actor.class) == system(class)),
            self.is_named(class, &all[index]),
            class != ClassId::CLIENT
                && wait
                    .and_then(|wait| wait.chain.first())
                    .is_some_and(|frame| runs(&frame.function)),
            earlier.any(|(on, point)| on == Some(index) && awaits(point, class)),
            next.any(|point| awaits(id, graph.point(*point).class)),
        ]
    }

    fn is_named(&self, class: ClassId, participant: &Participant) -> bool {
        // A finding leaves out arities and enclosing units, and numbers the instances.
        let plain = |name: &str| {
            let name = name.split(['/', '#']).next()?;
            Some(name.rsplit('.').next()?.trim().to_owned())
        };
        plain(&participant.name) == plain(&self.name(class))
    }
}
