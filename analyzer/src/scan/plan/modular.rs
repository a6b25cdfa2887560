//! Plans a search that skips start-up. Each process begins idle, in any state that value flow allows,
//! gets the messages that can set it on its way, and runs only the code on that way.

use std::collections::BTreeMap;

use deadlock_checker::{Goal, Modular, Resident, Scenario, Slice};
use deadlock_model::{Callee, FunctionId, Instr, Label, Op, Sketch};
use deadlock_synch_graph::{
    Candidate, CandidateKind, Cause, ClassId, ContextId, PointId, PointKind, Step, Suspect,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::triggers::CALLER_DISTANCE;
use super::{Planner, sorted};
use crate::scan::bounds::{self, MESSAGES_FROM_OUTSIDE, TRIGGER_DEPTH};

/// What a class needs to get to some steps.
#[derive(Default)]
struct Part {
    start: Option<ContextId>,
    /// Another process of the search starts it.
    is_spawned: bool,
    /// It is one of many, and only some of those are in the mode that its wait needs.
    is_hidden: bool,
    mail: Vec<Sketch>,
    notices: Vec<Sketch>,
    /// No scanned code sends what it needs.
    is_exposed: bool,
}

struct Way<'p, 'g> {
    planner: &'p Planner<'g>,
    members: Vec<ClassId>,
    parts: BTreeMap<ClassId, Part>,
    /// The steps at which a process stops, and those after which it goes on.
    ends: Vec<Step>,
    passes: Vec<Step>,
    seen: FxHashSet<PointId>,
}

impl Way<'_, '_> {
    /// Where the class must begin to get to these steps: idle if it can, or else at its entry.
    fn start_for(&self, class: ClassId, steps: &[Step]) -> ContextId {
        let graph = self.planner.graph;
        let mut route = graph.route(steps).map(|own| own.0);
        route
            .find(|id| graph.is_idle_in(*id))
            .unwrap_or(graph.entry_of(class))
    }

    fn lead_to(&mut self, class: ClassId, steps: &[Step], depth: usize) {
        let (planner, graph) = (self.planner, self.planner.graph);
        let start = self.start_for(class, steps);
        if !graph.is_idle_in(*self.part(class).start.get_or_insert(start)) {
            let mut spawns = graph.spawns_of(class);
            if let Some(spawn) =
                spawns.find(|id| self.is_other_member(graph.point(*id).class, class))
            {
                self.part(class).is_spawned = true;
                self.pass(spawn, depth);
            }
            return;
        }
        let approach = planner.approach(steps);
        let causes = approach.causes.iter().copied();
        let causes = Vec::from_iter(causes.filter(|id| graph.point(*id).kind != PointKind::Spawn));
        self.part(class).is_exposed |= causes.is_empty();
        let mut room = MESSAGES_FROM_OUTSIDE;
        for id in causes {
            let cause = graph.point(id);
            if self.is_from_outside(id) {
                let variants = graph.message(id).into_iter().flat_map(Sketch::variants);
                let wanted =
                    variants.filter(|own| own.0.is_some_and(|tag| approach.tags.contains(&tag)));
                let part = self.part(class);
                let known = match cause.kind {
                    PointKind::Watch => &mut part.notices,
                    _ => &mut part.mail,
                };
                for (_, message) in wanted {
                    if room > 0 && !known.contains(&message) {
                        room -= 1;
                        known.push(message);
                    }
                }
            } else if cause.kind == PointKind::Send && self.members.contains(&cause.class) {
                self.pass(id, depth);
            }
        }
    }

    /// A member gets to this point, and on to the end of its handler.
    fn pass(&mut self, id: PointId, depth: usize) {
        let (graph, point) = (self.planner.graph, self.planner.graph.point(id));
        let step = (point.context, point.label);
        let start = self.parts.get(&point.class).and_then(|own| own.start);
        let is_on_way = start.is_none_or(|start| graph.route(&[step]).any(|own| own.0 == start));
        if is_on_way
            && depth < TRIGGER_DEPTH
            && self.passes.len() < bounds::TRIGGERS
            && self.seen.insert(id)
        {
            self.passes.push(step);
            self.lead_to(point.class, &[step], depth + 1);
        }
    }

    fn part(&mut self, class: ClassId) -> &mut Part {
        self.parts.entry(class).or_default()
    }

    fn is_other_member(&self, class: ClassId, own: ClassId) -> bool {
        class != own && self.members.contains(&class)
    }

    /// Whether the message may be under way whatever the members do. One that they send each other
    /// comes with a change of the sender's state, which may be what rules the defect out.
    fn is_from_outside(&self, id: PointId) -> bool {
        let (graph, cause) = (self.planner.graph, self.planner.graph.point(id));
        match cause.class {
            ClassId::CLIENT => self
                .planner
                .calls_above(&[id])
                .any(|own| !graph.is_called(own)),
            class if self.members.contains(&class) => {
                cause.kind == PointKind::Watch || graph.is_operation(cause, Op::SendLater)
            }
            _ => true,
        }
    }

    fn resident(&self, class: ClassId, part: &Part) -> Option<Resident> {
        let (graph, start) = (self.planner.graph, part.start?);
        let (program, described) = (graph.program, graph.class(class));
        let (origin, function) = (described.site()?, graph.context(start).function);
        let (own, mut args) = (program.function(function), graph.arguments(start).to_vec());
        let captures = args.split_off(own.arity as usize);
        let exports = program.module(own.module).exports.values().copied();
        let mut resumes = exports.filter(|id| program.function(*id).traits.resumes);
        let is_idle = graph.is_idle_in(start);
        let when_idle = |all: &[Sketch]| if is_idle { all.to_vec() } else { Vec::new() };
        Some(Resident {
            origin,
            function: resumes.find(|_| own.traits.server_loop).unwrap_or(function),
            args,
            captures,
            names: when_idle(&described.outline.names),
            dictionary: when_idle(&described.outline.dictionary),
            mail: part.mail.clone(),
            notices: part.notices.clone(),
            is_hidden: part.is_hidden,
            is_away: false,
        })
    }

    /// The instructions on the way, and what the calls among them may run.
    fn code(&self) -> (Modular, FxHashSet<FunctionId>) {
        let graph = self.planner.graph;
        let mut modular = Modular::default();
        let mut labels: FxHashMap<FunctionId, [Vec<Label>; 2]> = FxHashMap::default();
        let mut contexts = FxHashSet::default();
        for (side, steps) in [&self.ends, &self.passes].into_iter().enumerate() {
            for step in graph.route(steps) {
                contexts.insert(step.0);
                let own = labels.entry(graph.context(step.0).function).or_default();
                own[side].push(step.1);
            }
        }
        for step in graph.route(&[&self.ends[..], &self.passes].concat()) {
            let site = graph.site_of(step);
            if matches!(graph.program.instr(site), Instr::Call { callee, .. } if !matches!(**callee, Callee::Direct(_)))
            {
                let callees = graph.callees_at(step).filter(|own| contexts.contains(own));
                let known = modular.callees.entry(site).or_default();
                *known = sorted(
                    callees
                        .map(|own| graph.context(own).function)
                        .chain(known.clone()),
                );
            }
        }
        for (id, [ends, passes]) in &labels {
            let function = graph.program.function(*id);
            if !function.traits.library {
                let after = (0..).zip(function.reachable_from(passes));
                let before = function.leading_to(&[&ends[..], passes].concat());
                let route = after.filter_map(|own| own.1.then_some(own.0)).chain(before);
                modular.routes.insert(*id, route.collect());
            }
        }
        (modular, labels.into_keys().collect())
    }
}

impl Planner<'_> {
    /// `None` if such a search could say nothing about the candidate.
    pub fn modular(&self, candidate: &Candidate, has_peer: bool) -> Option<(Scenario, Goal)> {
        let graph = self.graph;
        let mut way = Way {
            planner: self,
            members: sorted(
                candidate
                    .classes
                    .iter()
                    .copied()
                    .filter(|own| *own != ClassId::CLIENT),
            ),
            parts: BTreeMap::new(),
            ends: Vec::new(),
            passes: Vec::new(),
            seen: candidate.points().collect(),
        };
        // Nothing tells whether two instances of one server point at each other.
        let homes = Vec::from_iter(way.members.iter().map(|own| graph.server_module(*own)));
        if sorted(homes.iter().flatten()).len() < homes.iter().flatten().count() {
            return None;
        }
        let waiters = candidate.classes.iter().zip(&candidate.waits).enumerate();
        for (index, (&class, wait)) in waiters.filter(|own| *own.1.0 != ClassId::CLIENT) {
            let before =
                &candidate.waits[(index + candidate.waits.len() - 1) % candidate.waits.len()];
            let causes = &self.approach(&wait.steps).causes;
            let is_set_off = before.points.iter().any(|own| causes.contains(own));
            let start = way.start_for(class, &wait.steps);
            let part = way.part(class);
            part.start = Some(start);
            part.is_hidden = !is_set_off
                && !has_peer
                && !graph.class(class).has_one_instance()
                && !graph.preparing_tags(&wait.steps).is_empty();
        }
        let mut functions = Vec::new();
        let mut relevant = FxHashSet::default();
        for (&class, wait) in candidate.classes.iter().zip(&candidate.waits) {
            if class == ClassId::CLIENT {
                functions = self.chain(class, wait, &way.members, true).calls;
                let callers = graph.callers_of(wait.steps.iter().map(|own| own.0));
                relevant.extend(
                    callers
                        .take(CALLER_DISTANCE)
                        .map(|own| graph.context(own).function),
                );
                continue;
            }
            // The wrapper that the wait is in is on the way too.
            let inner = wait.points.iter().map(|id| graph.point(*id));
            way.ends.extend(graph.steps_between(&wait.steps, inner));
            way.lead_to(class, &wait.steps, 0);
        }
        let mut fallible = FxHashSet::default();
        let others = &candidate.classes[candidate.waits.len()..];
        let first = graph.point(candidate.waits[0].points[0]);
        match (candidate.kind, others) {
            (CandidateKind::Cycle, _) => {}
            (CandidateKind::Starvation(Cause::DroppedHandle), &[server]) => {
                let steps = graph.dropping_steps(&candidate.waits[0].points, server);
                let start = graph
                    .route(&steps)
                    .map(|own| own.0)
                    .find(|id| graph.is_idle_in(*id));
                way.part(server).start = Some(start?);
                way.passes.extend(steps);
            }
            (CandidateKind::Starvation(Cause::Swallowed), &[server]) => {
                let polls = graph.class(server).swallowing.iter();
                polls.for_each(|id| way.pass(*id, 0));
            }
            (CandidateKind::Starvation(Cause::UnheededEnd), helpers) => {
                for &helper in helpers {
                    let sends = graph.points_of(helper).map(|own| own.1);
                    let sends = sends.filter(|own| graph.enables(own, first));
                    let callers = graph.callers_of(sends.map(|own| own.context));
                    relevant.extend(callers.map(|own| graph.context(own).function));
                    fallible.extend(graph.class(helper).site());
                    let spawns = graph.spawns_of(helper);
                    let spawns = spawns.filter(|id| graph.point(*id).class == first.class);
                    spawns.for_each(|id| way.pass(id, 0));
                }
            }
            _ => return None,
        }
        let starts =
            |part: &Part| !part.is_spawned && part.start.is_some_and(|own| !graph.is_idle_in(own));
        // Little is at work while a process starts, unless that or its starter has set it going.
        if way.parts.values().any(starts) && way.parts.len() > 1 {
            (way.parts.values_mut())
                .for_each(|own| (own.mail, own.notices, own.is_exposed) = Default::default());
        }
        let (mut modular, on_the_way) = way.code();
        modular.routes.retain(|id, _| !relevant.contains(id));
        relevant.extend(on_the_way);
        let parts = way.parts.iter().filter(|own| !own.1.is_spawned);
        modular.residents = parts
            .map(|own| way.resident(*own.0, own.1))
            .collect::<Option<_>>()?;
        let twins = modular.residents.iter().filter(|_| has_peer);
        let twins = Vec::from_iter(twins.map(|own| Resident {
            is_away: true,
            ..own.clone()
        }));
        modular.residents.extend(twins);
        (modular.has_peer, modular.fallible) = (has_peer, fallible);
        modular.hears_from_peer = has_peer && self.hears_from_peer(candidate);
        if modular.residents.is_empty() {
            return None;
        }

        let subject = self.subject(&way.members, false, &[candidate]);
        let exposed = way.parts.iter().filter(|own| own.1.is_exposed);
        let slice = Slice {
            modular: Some(modular),
            varies_settings: true,
            exposed: exposed
                .filter_map(|own| graph.class(*own.0).site())
                .collect(),
            ..self.slice(&subject.members, &subject.waits, Some(relevant))
        };
        let (size, triggers) = (self.size(&slice), Vec::from_iter(0..functions.len()));
        let copies = 1 + usize::from(has_peer);
        let waits = candidate.classes.iter().zip(&candidate.waits);
        let waits =
            Vec::from_iter(waits.map(|own| self.goal_wait(*own.0, own.1, triggers.clone())));
        let goal = Goal {
            waits: std::iter::repeat_n(waits, copies).flatten().collect(),
            needs_probe: candidate
                .points()
                .any(|id| graph.point(id).kind.is_receive()),
            is_about_reply: candidate.is_about_reply(),
            ..bounds::goal(self.settings, size, true)
        };
        let scenario = Scenario {
            rescues: Some(Vec::new()),
            limits: bounds::modular(self.settings, goal.waits.len()),
            ..self.open(&subject, Vec::new(), functions, slice, None)
        };
        Some((scenario, goal))
    }

    /// Whether one of the waits may be on a process of another node.
    pub fn may_cross_nodes(&self, candidate: &Candidate) -> bool {
        let graph = self.graph;
        let is_remote = |(class, wait): (&ClassId, &Suspect)| {
            let remote = &graph.class(*class).remote;
            wait.points.iter().any(|id| self.is_remote(*id))
                || (!remote.is_empty()
                    && graph
                        .route(&wait.steps)
                        .any(|own| remote.contains(&graph.site_of(own))))
        };
        candidate
            .classes
            .iter()
            .zip(&candidate.waits)
            .any(is_remote)
            || self.hears_from_peer(candidate)
    }

    /// Whether a message that sets one of the waits off may come from another node.
    fn hears_from_peer(&self, candidate: &Candidate) -> bool {
        let is_remote = |wait: &Suspect| {
            self.approach(&wait.steps)
                .causes
                .iter()
                .any(|id| self.is_remote(*id))
        };
        candidate.waits.iter().any(is_remote)
    }

    fn is_remote(&self, id: PointId) -> bool {
        let point = self.graph.point(id);
        point
            .blame
            .is_some_and(|own| self.graph.class(point.class).remote.contains(&own))
    }
}
