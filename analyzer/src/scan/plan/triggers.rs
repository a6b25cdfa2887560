//! Chains backwards from a wait to the calls of clients that can lead to it.

use deadlock_checker::{Call, GoalWait};
use deadlock_model::{FunctionId, Site};
use deadlock_synch_graph::{ClassId, Point, PointId, PointKind, Role, Step, Suspect};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Planner, sorted};
use crate::scan::bounds::{CALLER_DISTANCE, PREPARATIONS, RESCUE_CALLS, TRIGGER_DEPTH, TRIGGERS};

/// How a process can come to a wait.
#[derive(Default)]
pub(super) struct Chain {
    /// What clients can call, the most direct first.
    pub calls: Vec<FunctionId>,
    /// Those that may bring the process into a state in which it takes that way.
    pub preparations: Vec<FunctionId>,
    /// The messages on the way.
    pub points: Vec<PointId>,
    /// It can begin without a client: at start-up, or with a timeout or a message from outside.
    pub is_spontaneous: bool,
}

fn asks(point: &Point) -> bool {
    point.addresses() || matches!(point.kind, PointKind::Signal | PointKind::Reply)
}

pub(super) fn add_new(
    list: &mut Vec<FunctionId>,
    more: impl IntoIterator<Item = FunctionId>,
    most: usize,
) {
    let room = list.len() + most;
    for function in more {
        if list.len() == room {
            return;
        }
        if !list.contains(&function) {
            list.push(function);
        }
    }
}

impl Planner<'_> {
    pub(super) fn chain(
        &self,
        class: ClassId,
        wait: &Suspect,
        members: &[ClassId],
        is_about_reply: bool,
    ) -> Chain {
        let (graph, mut chain) = (self.graph, Chain::default());
        if class == ClassId::CLIENT {
            // A client's own wait counts in a call that is meant for outsiders, or that can get no answer.
            let calls = || self.calls_above(&wait.points);
            let nearest = wait.points.iter().filter(|_| is_about_reply);
            let nearest = nearest.filter_map(|id| self.calls_above(&[*id]).next());
            let public = calls().filter(|function| !graph.is_called(*function));
            add_new(&mut chain.calls, nearest.chain(public), TRIGGERS);
            return chain;
        }
        let packages = sorted(
            members
                .iter()
                .filter_map(|class| self.package_of(graph.class(*class).site()?)),
        );
        // Everybody uses the library's services, and only the members' own application counts.
        let is_related = |to: ClassId, cause: &Point| {
            !graph.is_shared(to)
                || (cause.blame.and_then(|site| self.package_of(site)))
                    .is_none_or(|number| packages.contains(&number))
        };
        let (mut level, mut seen) = (vec![(class, wait.steps.clone())], FxHashSet::default());
        for _ in 0..=TRIGGER_DEPTH {
            let (mut of_clients, mut wrappers) = (Vec::new(), Vec::new());
            for (class, steps) in std::mem::take(&mut level) {
                let approach = self.approach(&steps);
                let causes = &approach.causes;
                let is_start = |id: &PointId| graph.point(*id).kind == PointKind::Spawn;
                chain.is_spontaneous |= graph.class(class).site().is_none()
                    || causes.iter().any(is_start)
                    || (causes.is_empty() && approach.has_own_code);
                for &id in causes {
                    let cause = graph.point(id);
                    let is_inside = graph.is_shared(cause.class) || members.contains(&cause.class);
                    if let Some(wrapper) = self.wrapper_of(cause, class).filter(|_| !is_inside) {
                        wrappers.push(wrapper);
                        chain.points.push(id);
                    }
                    if !is_inside || !is_related(class, cause) || !seen.insert(id) {
                        continue;
                    }
                    match cause.class {
                        ClassId::CLIENT if self.only_starts(id) => continue,
                        ClassId::CLIENT => of_clients.push(id),
                        _ if level.len() < TRIGGERS => {
                            level.push((cause.class, vec![(cause.context, cause.label)]))
                        }
                        _ => continue,
                    }
                    chain.points.push(id);
                }
            }
            // A message that can only be this trigger comes before one that can be many.
            of_clients.sort_by_key(|id| graph.point(*id).tags.len());
            let nearest = of_clients
                .iter()
                .filter_map(|id| self.calls_above(&[*id]).next());
            let public = of_clients.iter().filter_map(|id| {
                self.calls_above(&[*id])
                    .find(|function| !graph.is_called(*function))
            });
            let room = TRIGGERS - chain.calls.len();
            add_new(
                &mut chain.calls,
                nearest.chain(public).chain(wrappers),
                room,
            );
        }
        let tags = graph.preparing_tags(&wait.steps);
        let prepares = |point: &Point| {
            point.class == ClassId::CLIENT
                && point.addresses()
                && point.tags.iter().any(|tag| tags.contains(tag))
        };
        let requests = graph.points_at(class).filter(|pair| prepares(pair.1));
        let calls = requests.filter_map(|request| self.calls_above(&[request.0]).next());
        add_new(
            &mut chain.preparations,
            calls.filter(|function| !chain.calls.contains(function)),
            PREPARATIONS,
        );
        chain
    }

    /// The export of the receiver's own module through which user code sends this message. A client
    /// can call it in place of the sender, even if it is the callback of some behaviour.
    pub(super) fn wrapper_of(&self, message: &Point, receiver: ClassId) -> Option<FunctionId> {
        let graph = self.graph;
        let function = message
            .blame
            .filter(|_| message.kind != PointKind::Spawn)?
            .function;
        let module = graph.program.function(function).module;
        let exports = || graph.program.module(module).exports.values();
        if !graph.class(receiver).homes.contains(&module) || !exports().contains(&function) {
            return None;
        }
        let mut contexts = graph
            .callers_of([message.context])
            .map(|id| graph.context(id));
        let mut callers = contexts
            .find(|context| context.function == function)?
            .callers
            .iter();
        let is_called_from_outside = |caller: &Step| {
            !graph.is_in_library(caller.0)
                && !graph
                    .class(graph.context(caller.0).class)
                    .homes
                    .contains(&module)
        };
        callers.any(is_called_from_outside).then_some(function)
    }

    fn package_of(&self, site: Site) -> Option<u32> {
        let function = self.graph.program.function(site.function);
        (!function.traits.library).then(|| self.graph.program.module(function.module).package)
    }

    /// `triggers` are the positions of the chain's calls among the operations.
    pub(super) fn goal_wait(
        &self,
        class: ClassId,
        wait: &Suspect,
        triggers: Vec<usize>,
    ) -> GoalWait {
        let graph = self.graph;
        GoalWait {
            waiter: graph.class(class).site(),
            site: wait.site,
            blames: sorted(wait.points.iter().map(|id| graph.point(*id).blame)),
            route: self.route(&wait.steps),
            triggers,
        }
    }

    /// The API functions through which a client gets to these points, nearest first.
    fn calls_above(&self, points: &[PointId]) -> impl Iterator<Item = FunctionId> + use<'_> {
        let graph = self.graph;
        let contexts = Vec::from_iter(points.iter().map(|id| graph.point(*id).context));
        let callers = graph
            .callers_of(contexts)
            .take(CALLER_DISTANCE)
            .map(|id| graph.context(id));
        callers
            .filter(|context| context.is_entry)
            .map(|context| context.function)
    }

    fn client_points(&self, members: &[ClassId]) -> Vec<PointId> {
        let incoming = members
            .iter()
            .flat_map(|class| self.graph.points_at(*class));
        let own = incoming.filter(|(_, point)| point.class == ClassId::CLIENT && asks(point));
        sorted(own.map(|pair| pair.0))
    }

    /// Whether all that the point does is to start a service.
    fn only_starts(&self, point: PointId) -> bool {
        let point = self.graph.point(point);
        point.kind == PointKind::Spawn
            && (point.targets.iter()).all(|class| self.graph.is_service(*class))
    }

    /// At most `most` calls that reach the members, and then those that start more of them or stop them.
    pub(super) fn set_up_calls(
        &self,
        members: &[ClassId],
        boot: &[Call],
        most: usize,
    ) -> Vec<FunctionId> {
        let graph = self.graph;
        let (mut starts, requests): (Vec<PointId>, Vec<PointId>) =
            (self.client_points(members).into_iter()).partition(|id| self.only_starts(*id));
        let mut calls = Vec::new();
        let nearest = requests
            .iter()
            .filter_map(|id| self.calls_above(&[*id]).next());
        add_new(&mut calls, nearest.chain(self.calls_above(&requests)), most);
        starts.retain(|id| {
            (graph.point(*id).targets.iter()).all(|class| !graph.class(*class).has_one_instance())
        });
        add_new(
            &mut calls,
            self.calls_above(&starts)
                .filter(|function| !graph.is_called(*function)),
            2,
        );
        add_new(&mut calls, self.stoppers(boot), 2);
        calls
    }

    /// What the modules of the start-up calls offer for asking a library service to stop them.
    fn stoppers(&self, boot: &[Call]) -> impl Iterator<Item = FunctionId> {
        let module = |function| self.graph.program.function(function).module;
        let is_own = |id: &PointId| {
            let blame = self.graph.point(*id).blame;
            (boot.iter())
                .any(|call| Some(module(call.function)) == blame.map(|site| module(site.function)))
        };
        self.calls_above(&Vec::from_iter(
            self.stop_requests.iter().copied().filter(is_own),
        ))
    }

    /// The requests of clients that make a service of the library wait for the end of a process.
    pub(super) fn find_stop_requests(&self) -> Vec<PointId> {
        let graph = self.graph;
        let points = self
            .services
            .iter()
            .flat_map(|class| graph.points_of(*class));
        let joins = points
            .map(|point| point.1)
            .filter(|point| point.kind == PointKind::Join);
        let causes = joins.flat_map(|point| {
            self.approach(&[(point.context, point.label)])
                .causes
                .clone()
        });
        sorted(causes.filter(|id| graph.point(*id).class == ClassId::CLIENT))
    }

    /// Every call that could end a wait in the slice, or `None` if there are too many to try.
    pub(super) fn rescues(&self, members: &[ClassId]) -> Option<Vec<Call>> {
        let graph = self.graph;
        let is_stranger = |point: &Point| {
            asks(point)
                && point.kind != PointKind::Spawn
                && graph.class(point.class).site().is_some()
                && !members.contains(&point.class)
        };
        // The wrappers that a process outside the slice uses stand in for that process.
        let has_strangers = (members.iter().flat_map(|class| graph.points_at(*class)))
            .any(|pair| is_stranger(pair.1));
        let mut points = self.client_points(members);
        points.retain(|id| graph.point(*id).kind != PointKind::Spawn);
        let contexts = graph.callers_of(points.iter().map(|id| graph.point(*id).context));
        let contexts: Vec<_> = contexts.take(40 * RESCUE_CALLS).collect();
        let is_root = |function: &FunctionId| {
            (members.iter()).any(|class| graph.class(*class).role == Role::Root(*function))
        };
        let functions = contexts.iter().map(|id| graph.context(*id).function);
        let functions = sorted(functions.filter(|function| {
            self.is_api(*function)
                && !is_root(function)
                && (has_strangers || !graph.is_called(*function))
        }));
        let is_complete = functions.len() <= RESCUE_CALLS && contexts.len() < 40 * RESCUE_CALLS;
        is_complete.then(|| {
            Vec::from_iter(
                functions
                    .into_iter()
                    .map(|function| self.call(function, &[], true)),
            )
        })
    }
}
