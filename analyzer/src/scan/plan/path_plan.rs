//! Chooses for each process of a modular search where it begins, what it is sent, and which way it takes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use deadlock_model::{Op, Sketch};
use deadlock_synch_graph::{ClassId, ContextId, Point, PointId, PointKind, Step, Way};

use itertools::Itertools;

use super::Planner;
use super::approach::Approach;
use crate::scan::bounds::{MAX_DETOURS, MESSAGES_FROM_OUTSIDE, TRIGGER_DEPTH, WAYS};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    Idle(ContextId),
    /// At the entry of its class, with nobody to start it.
    Entry,
    /// Another process of the search starts it.
    Spawned,
}

#[derive(Default)]
pub(super) struct Part {
    pub start: Option<Start>,
    pub mail: Vec<Sketch>,
    pub notices: Vec<Sketch>,
    /// It needs a message that no scanned code was seen to send.
    pub is_exposed: bool,
    /// The wait before its own sets it off.
    pub is_set_off: bool,
    /// Another member sends the kind of message that it acts on.
    pub is_told: bool,
    /// How many searches have failed to take it to its wait.
    round: usize,
}

pub(super) struct PathPlan<'p, 'g> {
    planner: &'p Planner<'g>,
    pub members: Vec<ClassId>,
    /// More is left open than the shortest ways need.
    pub is_wide: bool,
    pub parts: BTreeMap<ClassId, Part>,
    /// The steps on the way to a wait, and those after which a process goes on to the end of its work.
    pub ends: Vec<Step>,
    pub passes: Vec<Step>,
}

impl Part {
    /// Whether it needs something to happen that no other process of the search does.
    pub fn is_independent(&self) -> bool {
        self.start == Some(Start::Entry)
            || self.is_exposed
            || !self.mail.is_empty()
            || !self.notices.is_empty()
    }
}

impl<'p, 'g> PathPlan<'p, 'g> {
    pub fn new(planner: &'p Planner<'g>, members: Vec<ClassId>, is_wide: bool) -> Self {
        Self {
            is_wide,
            planner,
            members,
            parts: BTreeMap::new(),
            ends: Vec::new(),
            passes: Vec::new(),
        }
    }

    pub fn part(&mut self, class: ClassId) -> &mut Part {
        self.parts.entry(class).or_default()
    }

    /// Settles where a waiter begins, before the ways of the others can ask for something else.
    /// `None` if it has no way that earlier rounds have not tried.
    pub fn begin(
        &mut self,
        class: ClassId,
        steps: &[Step],
        before: &[PointId],
        round: usize,
    ) -> Option<()> {
        let approach = self.planner.approach(steps);
        let way = *self.choices(&approach, steps, before, round).first()?;
        let (start, is_set_off) = (
            self.start_of(way),
            self.sets_off(before, way, &approach.causes),
        );
        *self.part(class) = Part {
            start: Some(start),
            is_set_off,
            round,
            ..Part::default()
        };
        Some(())
    }

    /// The ways that are left in this round. Those on which the wait before sets the process off
    /// exclude all others. Then come the shortest from idling, start-up, and the longer ones.
    fn choices<'a>(
        &self,
        approach: &'a Approach,
        steps: &[Step],
        before: &[PointId],
        round: usize,
    ) -> Vec<&'a Way> {
        let (graph, causes) = (self.planner.graph, &approach.causes);
        // The second round takes the ways of the first, with their detours.
        let (all, round) = (approach.ways(graph, steps), round.saturating_sub(1));
        let set_off = Vec::from_iter(all.iter().filter(|way| self.sets_off(before, way, causes)));
        if !set_off.is_empty() {
            return set_off.into_iter().skip(round * WAYS).collect();
        }
        let (mut idle, early): (Vec<_>, Vec<_>) = all.iter().partition(|way| way.is_from_idle);
        let has_both = !idle.is_empty() && !early.is_empty();
        let has_cause = |way: &&Way| causes.iter().any(|id| leads(graph.point(*id), way));
        idle.sort_by_key(|way| !has_cause(way));
        match round {
            0 => [idle, early].concat(),
            1 if has_both => early,
            _ => idle
                .into_iter()
                .filter(has_cause)
                .skip((round - usize::from(has_both)) * WAYS)
                .collect(),
        }
    }

    /// Takes a class to one of these steps, and gives those at which its ways arrive.
    pub fn lead_to(
        &mut self,
        class: ClassId,
        steps: &[Step],
        before: &[PointId],
        depth: usize,
    ) -> Vec<Step> {
        let approach = self.planner.approach(steps);
        let is_set_off = !before.is_empty() && self.part(class).is_set_off;
        let (mut taken, mut arrivals, mut fallback) = (Vec::<Step>::new(), Vec::new(), None);
        let round = if depth == 0 {
            self.part(class).round
        } else {
            0
        };
        for way in self.choices(&approach, steps, before, round) {
            let start = self.start_of(way);
            if arrivals.len() == WAYS || *self.part(class).start.get_or_insert(start) != start {
                continue;
            }
            let is_triggered = match start {
                _ if is_set_off => true,
                Start::Idle(_) => self.trigger(class, way, &approach.causes, depth),
                Start::Spawned => self
                    .spawner(class)
                    .is_some_and(|point| self.pass(point, depth)),
                Start::Entry => true,
            };
            if is_set_off && start == Start::Spawned {
                self.spawner(class).map(|point| self.pass(point, depth));
            }
            fallback = fallback.or(Some(way).filter(|way| way.is_from_idle && !is_set_off));
            if is_triggered {
                taken.extend(&way.steps);
                arrivals.push(way.steps[0]);
                if round == 1 || (depth > 0 && self.is_wide) {
                    taken.extend(
                        self.planner
                            .graph
                            .detours(way, steps)
                            .into_iter()
                            .take(MAX_DETOURS),
                    );
                }
            }
        }
        if let Some(way) = fallback.filter(|_| arrivals.is_empty()) {
            self.part(class).is_exposed = true;
            taken.extend(&way.steps);
            arrivals.push(way.steps[0]);
        }
        match depth {
            0 => self.ends.extend(taken),
            _ => self.passes.extend(taken),
        }
        arrivals
    }

    /// Takes a member to this point, and on to the end of its work. Whether that is possible.
    pub fn pass(&mut self, id: PointId, depth: usize) -> bool {
        let point = self.planner.graph.point(id);
        let step = (point.context, point.label);
        self.passes.contains(&step)
            || (depth < TRIGGER_DEPTH
                && !self
                    .lead_to(point.class, &[step], &[], depth + 1)
                    .is_empty())
    }

    fn start_of(&self, way: &Way) -> Start {
        match way.is_from_idle {
            true => Start::Idle(way.start()),
            false
                if self
                    .spawner(self.planner.graph.context(way.start()).class)
                    .is_some() =>
            {
                Start::Spawned
            }
            false => Start::Entry,
        }
    }

    /// Where another member starts the class.
    fn spawner(&self, class: ClassId) -> Option<PointId> {
        let graph = self.planner.graph;
        let is_member = |id: ClassId| id != class && self.members.contains(&id);
        graph
            .spawns_of(class)
            .find(|id| is_member(graph.point(*id).class))
    }

    /// Whether the call that holds one of these waits also starts the process or sends it on this way.
    fn sets_off(&self, waits: &[PointId], way: &Way, causes: &[PointId]) -> bool {
        let graph = self.planner.graph;
        let place = |id: &PointId| (graph.point(*id).class, graph.point(*id).blame);
        let mut own = causes
            .iter()
            .filter(|id| waits.iter().any(|wait| place(wait) == place(id)));
        own.any(|id| leads(graph.point(*id), way))
    }

    /// Arranges for a message that sends the class on this way. Whether there is one.
    fn trigger(&mut self, class: ClassId, way: &Way, causes: &[PointId], depth: usize) -> bool {
        let graph = self.planner.graph;
        let causes = causes
            .iter()
            .copied()
            .filter(|id| leads(graph.point(*id), way));
        // An export is still meant for clients if the server calls it too.
        let is_own_request =
            |id: PointId| graph.point(id).class == class && graph.point(id).kind.is_request();
        let is_of_client = |id: PointId| graph.point(id).class == ClassId::CLIENT;
        let is_for_clients = causes.clone().any(is_own_request)
            && causes
                .clone()
                .all(|id| is_own_request(id) || is_of_client(id));
        let (outside, inside): (Vec<_>, Vec<_>) = causes
            .partition(|id| self.is_from_outside(*id) || (is_for_clients && is_of_client(*id)));
        let messages = outside.iter().flat_map(|id| {
            let variants = graph.message(*id).into_iter().flat_map(Sketch::variants);
            let fitting =
                variants.filter(|variant| variant.0.is_some_and(|tag| way.tags.contains(&tag)));
            fitting.map(|pair| (graph.point(*id).kind == PointKind::Watch, pair.1))
        });
        let (mut messages, atoms) = (Vec::from_iter(messages), graph.atoms_along(way));
        // Many messages may share one tag, such as the version of a protocol.
        messages.sort_by_cached_key(|message| {
            Reverse(
                message
                    .1
                    .atoms()
                    .iter()
                    .filter(|atom| atoms.contains(atom))
                    .count(),
            )
        });
        let (part, is_known) = (self.part(class), !messages.is_empty());
        for (is_notice, message) in messages.into_iter().dedup().take(MESSAGES_FROM_OUTSIDE) {
            let known = if is_notice {
                &mut part.notices
            } else {
                &mut part.mail
            };
            known.extend(Some(message).filter(|sketch| !known.contains(sketch)));
        }
        let is_from_member = |id: &PointId| {
            graph.point(*id).class != class && self.members.contains(&graph.point(*id).class)
        };
        let is_told = outside.iter().chain(&inside).any(is_from_member);
        self.part(class).is_told |= is_told;
        let members = self.members.clone();
        let is_sent = |id: &PointId| {
            graph.point(*id).kind == PointKind::Send && members.contains(&graph.point(*id).class)
        };
        let wanted = if self.is_wide { 2 * WAYS } else { 1 };
        let sent = inside.into_iter().filter(is_sent).take(2 * WAYS);
        is_known || sent.filter(|id| self.pass(*id, depth)).take(wanted).count() > 0
    }

    /// Whether the message may be under way whatever the members do. One that they send each other
    /// comes with a change of the sender's state, which may be what rules the defect out.
    fn is_from_outside(&self, id: PointId) -> bool {
        let (graph, cause) = (self.planner.graph, self.planner.graph.point(id));
        match cause.class {
            ClassId::CLIENT => {
                let mut callers = graph
                    .callers_of([cause.context])
                    .map(|context| graph.context(context));
                callers.any(|context| context.is_entry && !graph.is_called(context.function))
            }
            class if self.members.contains(&class) => {
                cause.kind == PointKind::Watch || graph.is_operation(cause, Op::SendLater)
            }
            _ => true,
        }
    }
}

fn leads(cause: &Point, way: &Way) -> bool {
    match cause.kind {
        PointKind::Spawn => !way.is_from_idle,
        _ => way.is_from_idle && cause.tags.iter().any(|tag| way.tags.contains(tag)),
    }
}
