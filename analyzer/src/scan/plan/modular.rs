//! Plans a search that skips start-up. Each process begins idle, in any state that value flow allows,
//! gets the messages that can set it on its way, and runs only the code on that way.

use deadlock_checker::{Defect, Goal, Guess, Modular, Resident, Scenario, Slice};
use deadlock_model::{Callee, FunctionId, Instr, Label, Site, Sketch};
use deadlock_synch_graph::{Candidate, CandidateKind, Cause, ClassId, PointId, Step, Suspect};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::path_plan::{Part, PathPlan, Start};
use super::{Planner, sorted};
use crate::scan::bounds::{self, CALLER_DISTANCE, MAX_RACE};

/// Which of the modular searches of one candidate is meant.
pub(crate) struct Variant {
    pub has_peer: bool,
    /// The wait at which a ring begins whose waits all set each other off.
    pub first: usize,
    /// For each wait, how many searches have failed to get there.
    pub rounds: Vec<usize>,
}

impl Variant {
    /// Whether it is the second try at one of the waits, which leaves more open than any other.
    fn is_wide(&self) -> bool {
        self.rounds.contains(&1)
    }
}

pub(crate) struct ModularPlan {
    pub scenario: Scenario,
    pub goal: Goal,
    /// Any of the waits could be the first.
    pub is_closed_ring: bool,
    /// If the waits have independent triggers, where the members of which there are many are started.
    racers: Vec<Site>,
}

impl ModularPlan {
    /// That two of many instances race, and that each then finds the other, is one guess too many.
    pub fn allows(&self, defect: &Defect) -> bool {
        let guessed = defect.guesses.iter().filter_map(|guess| match guess {
            Guess::Target(_, actor) => defect.actors[*actor].wait.as_ref()?.origin,
            _ => None,
        });
        let has_peer = self
            .scenario
            .modular()
            .is_some_and(|modular| modular.has_peer);
        defect.guesses.contains(&Guess::SecondNode) == has_peer
            && guessed
                .filter(|site| self.racers.contains(site))
                .all_equal()
    }
}

impl Planner<'_> {
    /// `None` if such a search could say nothing about the candidate.
    pub fn modular(&self, candidate: &Candidate, variant: &Variant) -> Option<ModularPlan> {
        let (graph, has_peer) = (self.graph, variant.has_peer);
        let members = sorted(
            candidate
                .classes
                .iter()
                .copied()
                .filter(|class| *class != ClassId::CLIENT),
        );
        if !self.is_worth_searching(candidate, &members, variant) {
            return None;
        }
        let mut path_plan = PathPlan::new(self, members, variant.is_wide());
        let is_closed_ring = self.lead_waiters(&mut path_plan, candidate, variant)?;
        let (mut relevant, fallible) = self.lead_others(&mut path_plan, candidate)?;
        let independent = || {
            path_plan
                .parts
                .values()
                .filter(|part| part.is_independent())
        };
        let is_race = independent().count() > 1;
        // A wait during start-up seldom races, since little runs then that the start has not set off.
        if is_race
            && (path_plan.parts.len() > MAX_RACE
                || independent().any(|part| part.start == Some(Start::Entry)))
        {
            return None;
        }
        let mut functions = Vec::new();
        if let (ClassId::CLIENT, wait) = (candidate.classes[0], &candidate.waits[0]) {
            // One wrapper may make many requests, of which only some can be dropped.
            let is_dropped = |id: &PointId| {
                candidate.kind != CandidateKind::Starvation(Cause::DroppedHandle)
                    || !graph
                        .dropping_steps(&[*id], candidate.classes[1])
                        .is_empty()
            };
            let points = wait.points.iter().copied().filter(is_dropped).collect();
            let dropped = Suspect {
                points,
                ..wait.clone()
            };
            functions = self
                .chain(ClassId::CLIENT, &dropped, &path_plan.members, true)
                .calls;
            let callers = graph
                .callers_of(wait.steps.iter().map(|step| step.0))
                .take(CALLER_DISTANCE);
            relevant.extend(callers.map(|context| graph.context(context).function));
        }
        let mut modular = Modular {
            residents: self.residents(&path_plan, candidate, has_peer)?,
            has_peer,
            hears_from_peer: has_peer && self.hears_from_peer(candidate),
            fallible,
            ..self.code(&path_plan, is_race)
        };
        if let [wait] = &candidate.waits[..]
            && candidate.is_cycle()
            && graph.class(candidate.classes[0]).has_computed_name
        {
            relevant.extend(
                wait.steps
                    .iter()
                    .chain(&path_plan.ends)
                    .flat_map(|pair| self.hashing_callees(*pair)),
            );
        }
        modular.routes.retain(|id, _| !relevant.contains(id));
        relevant.extend(modular.routes.keys());

        let subject = self.subject(&path_plan.members, false, &[candidate]);
        let sites = |is_wanted: &dyn Fn(ClassId, &Part) -> bool| {
            let parts = path_plan
                .parts
                .iter()
                .filter(|part| is_wanted(*part.0, part.1));
            Vec::from_iter(parts.filter_map(|part| graph.class(*part.0).site()))
        };
        let mut slice = Slice {
            modular: Some(modular),
            varies_settings: true,
            // Value flow loses much of what one node sends another.
            exposed: sites(&|_, part| part.is_exposed || (has_peer && variant.is_wide()))
                .into_iter()
                .collect(),
            ..self.slice(&subject.members, &subject.waits, Some(relevant))
        };
        // Skipped code might hand out the pid, but only the helper sends the awaited message.
        if candidate.kind == CandidateKind::Starvation(Cause::UnheededEnd) {
            slice
                .private_receives
                .extend(candidate.points().filter_map(|id| graph.point(id).blame));
        }
        let (size, triggers) = (self.size(&slice), Vec::from_iter(0..functions.len()));
        let waits = candidate.classes.iter().zip(&candidate.waits);
        let waits =
            Vec::from_iter(waits.map(|wait| self.goal_wait(*wait.0, wait.1, triggers.clone())));
        let goal = Goal {
            waits: std::iter::repeat_n(waits, 1 + usize::from(has_peer))
                .flatten()
                .collect(),
            needs_probe: candidate
                .points()
                .any(|id| graph.point(id).kind.is_receive()),
            replier: self.replier(candidate),
            ..bounds::modular_goal(self.settings, size, variant.is_wide())
        };
        let scenario = Scenario {
            rescues: Some(Vec::new()),
            limits: bounds::modular(self.settings, goal.waits.len(), variant.is_wide()),
            ..self.open(&subject, Vec::new(), functions, slice, None)
        };
        // A process knows the one that it has started and told what to do.
        let is_child = |class| {
            graph
                .spawns_of(class)
                .any(|id| path_plan.members.contains(&graph.point(id).class))
        };
        let racers = sites(&|class, part| {
            is_race && !graph.class(class).has_one_instance() && !(part.is_told && is_child(class))
        });
        Some(ModularPlan {
            scenario,
            goal,
            is_closed_ring,
            racers,
        })
    }

    fn is_worth_searching(
        &self,
        candidate: &Candidate,
        members: &[ClassId],
        variant: &Variant,
    ) -> bool {
        let graph = self.graph;
        // Nothing tells whether two instances of one server point at each other.
        let are_distinct = members
            .iter()
            .filter_map(|class| graph.server_module(*class))
            .all_unique();
        if !are_distinct
            || (variant.has_peer
                && (members.len() > MAX_RACE || self.has_guessed_callee(candidate)))
        {
            return false;
        }
        // Without its start, a process with no name finds itself only where its own code says so.
        let class = graph.class(candidate.classes[0]);
        match &candidate.waits[..] {
            [wait]
                if candidate.is_cycle() && class.names.is_empty() && !class.has_computed_name =>
            {
                variant.rounds[0] == 0
                    && !wait
                        .points
                        .iter()
                        .all(|id| graph.point(*id).kind.is_receive())
            }
            _ => true,
        }
    }

    /// Whether each of the waits is set off by the one before it.
    fn lead_waiters(
        &self,
        path_plan: &mut PathPlan,
        candidate: &Candidate,
        variant: &Variant,
    ) -> Option<bool> {
        let count = candidate.waits.len();
        let before = |index: usize| match count {
            1 => &[][..],
            _ => &candidate.waits[(index + count - 1) % count].points,
        };
        let waiters = candidate.classes.iter().zip(&candidate.waits).enumerate();
        let waiters = waiters.filter(|waiter| *waiter.1.0 != ClassId::CLIENT);
        for (index, (class, wait)) in waiters.clone() {
            path_plan.begin(*class, &wait.steps, before(index), variant.rounds[index])?;
        }
        let set_off = path_plan
            .parts
            .values()
            .filter(|part| part.is_set_off)
            .count();
        if count > MAX_RACE && set_off + MAX_RACE < count {
            return None;
        }
        // A ring of requests that all answer each other must have a beginning.
        let first = (set_off == count).then_some(variant.first);
        for (index, (class, wait)) in waiters {
            let before = match first == Some(index) {
                true => path_plan
                    .begin(*class, &wait.steps, &[], variant.rounds[index])
                    .map(|()| &[][..])?,
                false => before(index),
            };
            let arrivals = path_plan.lead_to(*class, &wait.steps, before, 0);
            arrivals.first()?;
            for call in arrivals {
                let points = wait.points.iter().map(|id| self.graph.point(*id));
                path_plan
                    .ends
                    .extend(self.graph.steps_between(call, points));
            }
        }
        Some(first.is_some())
    }

    /// Takes those who could end a wait to what makes it starve. Gives the functions that run in
    /// full for that, and where the processes that may fail are started.
    fn lead_others(
        &self,
        path_plan: &mut PathPlan,
        candidate: &Candidate,
    ) -> Option<(FxHashSet<FunctionId>, FxHashSet<Site>)> {
        let (graph, wait) = (self.graph, &candidate.waits[0]);
        let (mut functions, mut fallible) = (FxHashSet::default(), FxHashSet::default());
        match (candidate.kind, &candidate.classes[candidate.waits.len()..]) {
            (CandidateKind::Cycle, _) => {}
            (CandidateKind::Starvation(Cause::DroppedHandle), &[server]) => {
                for step in graph.dropping_steps(&wait.points, server) {
                    let way = graph
                        .ways(&[step])
                        .into_iter()
                        .find(|way| way.is_from_idle)?;
                    path_plan.part(server).start = Some(Start::Idle(way.start()));
                    path_plan.passes.extend(way.steps);
                }
                path_plan.part(server).start?;
            }
            (CandidateKind::Starvation(Cause::Swallowed), &[server]) => {
                let polls = graph.class(server).swallowing.iter();
                (polls.filter(|id| path_plan.pass(**id, 0)).count() > 0).then_some(())?;
            }
            (CandidateKind::Starvation(Cause::UnheededEnd), helpers) => {
                let receive = graph.point(wait.points[0]);
                for &helper in helpers {
                    let sends = graph
                        .points_of(helper)
                        .map(|pair| pair.1)
                        .filter(|point| graph.enables(point, receive));
                    let callers = graph.callers_of(sends.map(|point| point.context));
                    functions.extend(callers.map(|context| graph.context(context).function));
                    fallible.extend(graph.class(helper).site());
                    let mut spawns = graph
                        .spawns_of(helper)
                        .filter(|id| graph.point(*id).class == receive.class);
                    spawns.any(|id| path_plan.pass(id, 0));
                }
            }
            _ => return None,
        }
        Some((functions, fallible))
    }

    fn residents(
        &self,
        path_plan: &PathPlan,
        candidate: &Candidate,
        has_peer: bool,
    ) -> Option<Vec<Resident>> {
        let (graph, program) = (self.graph, self.graph.program);
        let mut residents = Vec::new();
        for (&class, part) in &path_plan.parts {
            let (start, is_idle) = match part.start? {
                Start::Idle(context) => (context, true),
                Start::Entry => (graph.entry_of(class), false),
                Start::Spawned => continue,
            };
            let described = graph.class(class);
            let (origin, function) = (described.site()?, graph.context(start).function);
            let own = program.function(function);
            let (args, captures) = graph
                .arguments(start)
                .split_at_checked(own.arity as usize)?;
            let mut exports = program.module(own.module).exports.values().copied();
            let resumes =
                exports.find(|id| own.traits.server_loop && program.function(*id).traits.resumes);
            let when = |holds: bool, all: &[Sketch]| if holds { all.to_vec() } else { Vec::new() };
            // Of many instances, those that a stored process can be need not be in the mode that its wait needs.
            let mut waits = candidate
                .classes
                .iter()
                .zip(&candidate.waits)
                .filter(|pair| *pair.0 == class);
            let has_mode = |(_, wait): (_, &Suspect)| !graph.preparing_tags(&wait.steps).is_empty();
            residents.push(Resident {
                origin,
                function: resumes.unwrap_or(function),
                args: args.to_vec(),
                captures: captures.to_vec(),
                // A class with several names is several servers.
                names: when(
                    is_idle && described.names.len() <= 1,
                    &described.outline.names,
                ),
                dictionary: when(is_idle, &described.outline.dictionary),
                mail: part.mail.clone(),
                notices: part.notices.clone(),
                is_hidden: !part.is_set_off
                    && !has_peer
                    && !described.has_one_instance()
                    && waits.any(has_mode),
                is_away: false,
            });
        }
        let twins = residents.iter().filter(|_| has_peer);
        residents.extend(Vec::from_iter(twins.map(|resident| Resident {
            is_away: true,
            ..resident.clone()
        })));
        (!residents.is_empty()).then_some(residents)
    }

    /// The instructions on the way, and what the calls among them may run. In a race, a callee of
    /// which nothing is written is not guessed as well.
    fn code(&self, path_plan: &PathPlan, is_race: bool) -> Modular {
        let graph = self.graph;
        let mut modular = Modular::default();
        let mut labels: FxHashMap<FunctionId, [Vec<Label>; 2]> = FxHashMap::default();
        let sides = [&path_plan.ends, &path_plan.passes];
        let contexts = FxHashSet::from_iter(sides.into_iter().flatten().map(|pair| pair.0));
        for (side, steps) in sides.into_iter().enumerate() {
            for &step in steps {
                let (site, is_library) = (graph.site_of(step), graph.is_in_library(step.0));
                if !is_library {
                    labels.entry(site.function).or_default()[side].push(site.label);
                }
                if graph
                    .dynamic_call(step)
                    .is_some_and(|is_named| is_named || is_library || !is_race)
                {
                    let callees = graph
                        .callees_at(step)
                        .filter(|context| contexts.contains(context));
                    let known = modular.callees.entry(site).or_default();
                    *known = sorted(
                        callees
                            .map(|context| graph.context(context).function)
                            .chain(known.clone()),
                    );
                }
            }
        }
        for (id, [ends, passes]) in labels {
            let function = graph.program.function(id);
            // What follows a send may be another turn of a loop, or another call that sends nothing.
            let is_whole = !passes.is_empty() && (path_plan.is_wide || function.traits.closure);
            let starts = if is_whole { &[0][..] } else { &passes };
            let after = (0..)
                .zip(function.reachable_from(starts))
                .filter_map(|pair| pair.1.then_some(pair.0));
            let before = function.leading_to(&[ends, passes].concat());
            modular.routes.insert(id, after.chain(before).collect());
        }
        modular
    }

    /// The callees of this step's function that compute a hash, with those that they call.
    /// They tell whether a name can be that of the caller.
    fn hashing_callees(&self, step: Step) -> Vec<FunctionId> {
        let program = self.graph.program;
        let callees = |id| {
            program
                .function(id)
                .code
                .iter()
                .filter_map(|instr| match instr {
                    Instr::Call { callee, .. } => Some(&**callee),
                    _ => None,
                })
        };
        let is_hash = |callee: &Callee| matches!(callee, Callee::Foreign { name, .. } if program.foreign.hashes.contains(name));
        let direct = |id| {
            callees(id).filter_map(|callee| match callee {
                Callee::Direct(id) => Some(*id),
                _ => None,
            })
        };
        let hashing =
            direct(self.graph.context(step.0).function).filter(|id| callees(*id).any(is_hash));
        hashing.flat_map(|id| direct(id).chain([id])).collect()
    }

    /// Whether one of the waits may be on a process of another node.
    pub fn may_cross_nodes(&self, candidate: &Candidate) -> bool {
        let graph = self.graph;
        let is_remote = |(class, wait): (&ClassId, &Suspect)| {
            let remote = &graph.class(*class).remote;
            let is_on_way = || {
                let approach = self.approach(&wait.steps);
                let mut steps = approach
                    .ways(graph, &wait.steps)
                    .iter()
                    .flat_map(|way| &way.steps);
                steps.any(|step| remote.contains(&graph.site_of(*step)))
            };
            !remote.is_empty() && (wait.points.iter().any(|id| self.is_remote(*id)) || is_on_way())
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
            .is_some_and(|site| self.graph.class(point.class).remote.contains(&site))
    }
}
