//! Chooses what clients call.

use deadlock_checker::Call;
use deadlock_model::FunctionId;
use deadlock_synch_graph::{ClassId, Point, PointId, PointKind, Role};
use rustc_hash::FxHashSet;

use super::{Planner, Subject, sorted};

const WHOLE_OPERATIONS: usize = 32;
const NARROW_OPERATIONS: usize = 14;
/// How many of a narrow slice's operations may be there only to change the servers' state.
const SET_UP_OPERATIONS: usize = 6;
const MAX_RESCUES: usize = 40;
/// How many messages in a row may lie between a client's call and a wait.
const CAUSE_DEPTH: usize = 3;
const MAX_CAUSES: usize = 24;
const ADDED_CLASSES: usize = 2;
/// How many contexts above a client's message are searched for API functions.
const CALLER_DISTANCE: usize = 120;

fn asks(point: &Point) -> bool {
    matches!(
        point.kind,
        PointKind::Send
            | PointKind::Request { .. }
            | PointKind::Spawn
            | PointKind::Signal
            | PointKind::Reply
    )
}

impl Planner<'_> {
    /// The points that can make a process get to this one.
    fn causes(&self, id: PointId) -> Vec<PointId> {
        let point = self.graph.point(id);
        let tags = self.graph.triggers(id);
        let is_cause = |other: &Point| match other.kind {
            PointKind::Spawn => point.is_early,
            PointKind::Send | PointKind::Request { .. } => {
                other.tags.iter().any(|tag| tags.contains(tag))
            }
            _ => false,
        };
        let causes = self
            .graph
            .points_at(point.class)
            .filter(|(_, other)| is_cause(other));
        causes.map(|(id, _)| id).collect()
    }

    /// Adds the process that alone can bring a member to its wait.
    pub(super) fn add_causes(&self, subject: &mut Subject) {
        let most = subject.members.len() + ADDED_CLASSES;
        for &wait in subject.waits.iter().take(MAX_CAUSES) {
            let point = self.graph.point(wait);
            if !subject.members.contains(&point.class) || subject.members.len() == most {
                continue;
            }
            // A wait of the start-up may also be one that a later message leads to.
            let causes = self.causes(wait).into_iter().map(|id| self.graph.point(id));
            let messages = causes.filter(|cause| cause.kind != PointKind::Spawn);
            let senders = sorted(messages.map(|cause| cause.class));
            if !senders
                .iter()
                .any(|class| self.graph.is_shared(*class) || subject.members.contains(class))
            {
                subject.members.extend(senders.first());
            }
        }
    }

    /// The API functions through which a client gets to these points, nearest first.
    fn calls_above(
        &self,
        points: impl IntoIterator<Item = PointId>,
    ) -> impl Iterator<Item = FunctionId> {
        let points = points.into_iter().map(|id| self.graph.point(id));
        let contexts = points
            .filter(|point| point.class == ClassId::CLIENT)
            .map(|point| point.context);
        let callers = self.graph.callers_of(contexts).take(CALLER_DISTANCE);
        callers
            .map(|id| self.graph.context(id).function)
            .filter(|function| self.is_api(*function))
    }

    fn client_points(&self, members: &[ClassId]) -> Vec<PointId> {
        let incoming = members
            .iter()
            .flat_map(|class| self.graph.points_at(*class));
        sorted(
            incoming
                .filter(|(_, point)| point.class == ClassId::CLIENT && asks(point))
                .map(|(id, _)| id),
        )
    }

    /// Whether all that the function does to these classes is to start a service.
    fn only_starts(&self, point: PointId) -> bool {
        let point = self.graph.point(point);
        point.kind == PointKind::Spawn
            && point
                .targets
                .iter()
                .all(|class| self.graph.is_service(*class))
    }

    /// First the calls that lead to the waits, and then others that reach the members.
    pub(super) fn operations(&self, subject: &Subject, boot: &[Call]) -> Vec<Call> {
        let mut ranked: Vec<FunctionId> = Vec::new();
        let mut add = |functions: &mut dyn Iterator<Item = FunctionId>, most: usize| {
            let room = ranked.len() + most;
            for function in functions {
                if ranked.len() < room && !ranked.contains(&function) {
                    ranked.push(function);
                }
            }
        };
        let mut seen: FxHashSet<PointId> = FxHashSet::default();
        let mut level: Vec<PointId> = subject.waits.clone();
        for _ in 0..=CAUSE_DEPTH {
            let inside = |id: &PointId| {
                let class = self.graph.point(*id).class;
                self.graph.is_shared(class) || subject.members.contains(&class)
            };
            level.retain(|id| inside(id) && seen.insert(*id));
            let (own, others): (Vec<PointId>, Vec<PointId>) = level
                .iter()
                .partition(|id| self.graph.point(**id).class == ClassId::CLIENT);
            let (asked, caused): (Vec<PointId>, Vec<PointId>) =
                own.iter().partition(|id| subject.waits.contains(id));
            for &id in caused
                .iter()
                .filter(|id| !self.only_starts(**id))
                .take(MAX_CAUSES)
            {
                add(&mut self.calls_above([id]), 1);
                add(
                    &mut self
                        .calls_above([id])
                        .filter(|f| !self.graph.is_called(*f))
                        .take(1),
                    usize::from(subject.is_whole),
                );
            }
            // A client's own wait counts only in a call that is meant for outsiders.
            if others.is_empty() || subject.is_whole {
                add(
                    &mut self
                        .calls_above(asked)
                        .filter(|f| !self.graph.is_called(*f)),
                    NARROW_OPERATIONS,
                );
            }
            level = others
                .iter()
                .take(MAX_CAUSES)
                .flat_map(|id| self.causes(*id))
                .collect();
        }
        let (starts, requests): (Vec<PointId>, Vec<PointId>) = self
            .client_points(&subject.members)
            .into_iter()
            .partition(|id| self.only_starts(*id));
        let (set_up, most) = if subject.is_whole {
            (WHOLE_OPERATIONS, WHOLE_OPERATIONS)
        } else {
            (SET_UP_OPERATIONS, NARROW_OPERATIONS + SET_UP_OPERATIONS)
        };
        add(&mut self.calls_above(requests), set_up);
        let is_for_more = |id: &PointId| {
            self.graph
                .point(*id)
                .targets
                .iter()
                .all(|class| !self.graph.class(*class).has_one_instance())
        };
        add(
            &mut self
                .calls_above(starts.into_iter().filter(is_for_more))
                .filter(|f| !self.graph.is_called(*f)),
            2 * usize::from(subject.is_whole),
        );
        add(&mut self.stoppers(boot), 2);
        ranked.retain(|function| {
            !boot
                .iter()
                .any(|call| call.function == *function && call.args.is_empty())
        });
        ranked.truncate(most);
        ranked
            .into_iter()
            .map(|function| self.call(function, &[], !self.graph.is_called(function)))
            .collect()
    }

    /// What the modules of the start-up calls offer for asking a library service to stop them.
    fn stoppers(&self, boot: &[Call]) -> impl Iterator<Item = FunctionId> {
        let program = self.graph.program;
        let services = self
            .graph
            .class_ids()
            .filter(|class| self.graph.is_shared(*class));
        let mut causes = Vec::new();
        for (id, _) in services
            .flat_map(|class| self.graph.points_of(class))
            .filter(|(_, point)| point.kind == PointKind::Join)
        {
            causes.extend(self.causes(id));
        }
        let is_own = |id: &PointId| {
            let module = self
                .graph
                .point(*id)
                .blame
                .map(|site| program.function(site.function).module);
            boot.iter()
                .any(|call| Some(program.function(call.function).module) == module)
        };
        causes.retain(is_own);
        self.calls_above(causes)
    }

    /// Every call that could end a wait in the slice, or `None` if there are too many to try.
    pub(super) fn rescues(&self, members: &[ClassId]) -> Option<Vec<Call>> {
        let is_stranger = |point: &Point| {
            asks(point)
                && point.kind != PointKind::Spawn
                && self.graph.class(point.class).site().is_some()
                && !members.contains(&point.class)
        };
        // The wrappers that a process outside the slice uses stand in for that process.
        let has_strangers = members
            .iter()
            .flat_map(|class| self.graph.points_at(*class))
            .any(|(_, point)| is_stranger(point));
        let mut points = self.client_points(members);
        points.retain(|id| self.graph.point(*id).kind != PointKind::Spawn);
        let contexts = self
            .graph
            .callers_of(points.iter().map(|id| self.graph.point(*id).context));
        let contexts: Vec<_> = contexts.take(40 * MAX_RESCUES).collect();
        let functions = contexts.iter().map(|id| self.graph.context(*id).function);
        let is_root = |function: &FunctionId| {
            members
                .iter()
                .any(|class| self.graph.class(*class).role == Role::Root(*function))
        };
        let functions = sorted(functions.filter(|f| {
            self.is_api(*f) && !is_root(f) && (has_strangers || !self.graph.is_called(*f))
        }));
        let is_complete = functions.len() <= MAX_RESCUES && contexts.len() < 40 * MAX_RESCUES;
        is_complete.then(|| {
            functions
                .into_iter()
                .map(|function| self.call(function, &[], true))
                .collect()
        })
    }
}
