//! Tells the checker which part of the program a slice is.

use deadlock_checker::Slice;
use deadlock_model::{FunctionId, Label, Name};
use deadlock_synch_graph::{ClassId, ContextId, Point, PointId, PointKind, Step};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Planner, Subject};
use crate::scan::bounds::CLIENT_CONTEXTS;

type Routes = FxHashMap<FunctionId, FxHashSet<Label>>;

impl Planner<'_> {
    pub(super) fn slice(
        &self,
        own: &[ClassId],
        waits: &[PointId],
        relevant: Option<FxHashSet<FunctionId>>,
    ) -> Slice {
        let graph = self.graph;
        let members = [own, &self.services].concat();
        let mut slice = Slice {
            spawns: members
                .iter()
                .filter_map(|class| graph.class(*class).site())
                .collect(),
            relevant,
            names: members
                .iter()
                .flat_map(|class| &graph.class(*class).names)
                .copied()
                .collect(),
            computed_names: own
                .iter()
                .any(|class| graph.class(*class).has_computed_name),
            private_receives: waits
                .iter()
                .filter(|id| graph.awaits_only_helper(**id, &members))
                .filter_map(|id| graph.point(*id).blame)
                .collect(),
            yielding_polls: (own.iter().flat_map(|class| &graph.class(*class).swallowing))
                .filter_map(|id| graph.point(*id).blame)
                .collect(),
            ..Slice::default()
        };
        for &class in own {
            let site = graph.class(class).site();
            for (_, point) in graph.points_at(class) {
                match (point.kind, self.is_inside(&slice, point.class)) {
                    (PointKind::Locate, true) => {
                        if let Some((blame, site)) = point.blame.zip(site) {
                            let sender = graph.class(point.class).site();
                            slice.targets.entry(blame).or_default().push((sender, site));
                        }
                    }
                    (PointKind::Send, false) => slice.exposed.extend(site),
                    _ => {}
                }
            }
        }
        slice
    }

    /// A process that was started at one of the slice's places runs, whatever its class.
    fn is_inside(&self, slice: &Slice, class: ClassId) -> bool {
        let site = self.graph.class(class).site();
        site.is_none_or(|site| slice.spawns.contains(&site))
    }

    /// The tags that these classes send or get, and that no scanned code outside the slice sends them.
    pub(super) fn internal_tags(&self, own: &[ClassId], slice: Option<&Slice>) -> FxHashSet<Name> {
        let (mut internal, mut outside) =
            (FxHashSet::<Name>::default(), FxHashSet::<Name>::default());
        for &class in own {
            for (_, point) in self.graph.points_at(class) {
                match (
                    point.kind,
                    slice.is_none_or(|slice| self.is_inside(slice, point.class)),
                ) {
                    (PointKind::Send | PointKind::Request { .. }, true) => {
                        internal.extend(&point.tags)
                    }
                    (PointKind::Send, false) => outside.extend(&point.tags),
                    _ => {}
                }
            }
            for (_, point) in self.graph.points_of(class) {
                let is_sent = point.kind == PointKind::Send && !point.targets.is_empty();
                if is_sent || point.kind == PointKind::Watch {
                    internal.extend(&point.tags);
                }
            }
        }
        &internal - &outside
    }

    /// The instructions that the skeleton keeps of the functions which a slice follows.
    pub(super) fn size(&self, slice: &Slice) -> u64 {
        let functions = slice.relevant.iter().flatten();
        let scanned =
            functions.filter(|function| !self.graph.program.function(**function).traits.library);
        scanned
            .filter_map(|function| Some(u64::from(self.graph.skeleton.as_ref()?.size(*function))))
            .sum()
    }

    /// For each function of user code on the way to these steps, the instructions that lead there.
    pub(super) fn routes(&self, steps: &[Step]) -> Routes {
        let graph = self.graph;
        let mut ends: FxHashMap<FunctionId, Vec<Label>> = FxHashMap::default();
        for step in graph
            .route(steps)
            .filter(|pair| !graph.is_in_library(pair.0))
        {
            ends.entry(graph.site_of(step).function)
                .or_default()
                .push(step.1);
        }
        let leading = |(id, ends): (FunctionId, Vec<Label>)| {
            (
                id,
                FxHashSet::from_iter(graph.program.function(id).leading_to(&ends)),
            )
        };
        ends.into_iter().map(leading).collect()
    }

    /// The functions that lead to a point which concerns the members, and the members' callbacks.
    pub(super) fn relevant(
        &self,
        Subject { members, waits, .. }: &Subject,
    ) -> FxHashSet<FunctionId> {
        let graph = self.graph;
        let concerns = |point: &Point| {
            matches!(
                point.kind,
                PointKind::Receive | PointKind::Idle | PointKind::Serve | PointKind::Poll
            ) || point
                .targets
                .iter()
                .any(|class| members.contains(class) || graph.is_shared(*class))
        };
        let own: Vec<&Point> = members
            .iter()
            .flat_map(|class| graph.points_of(*class))
            .map(|(_, point)| point)
            .collect();
        let concerned = own
            .iter()
            .filter(|point| concerns(point))
            .map(|point| point.context);
        let incoming = members
            .iter()
            .flat_map(|class| graph.class(*class).incoming.iter())
            .chain(waits);
        let of_clients = incoming
            .map(|id| graph.point(*id))
            .filter(|point| point.class == ClassId::CLIENT);
        let of_clients = graph
            .callers_of(of_clients.map(|point| point.context))
            .take(CLIENT_CONTEXTS);
        let mut contexts: Vec<ContextId> = graph.callers_of(concerned).collect();

        let is_library = |id: &ContextId| graph.is_in_library(*id);
        let mut frameworks: Vec<ContextId> = contexts.iter().copied().filter(is_library).collect();
        let mut seen: FxHashSet<ContextId> = frameworks.iter().copied().collect();
        while let Some(id) = frameworks.pop() {
            for callee in graph
                .context(id)
                .callees()
                .filter(|callee| seen.insert(*callee))
            {
                if is_library(&callee) {
                    frameworks.push(callee)
                } else {
                    contexts.push(callee)
                }
            }
        }
        let mut relevant: FxHashSet<FunctionId> = contexts
            .into_iter()
            .chain(of_clients)
            .map(|id| graph.context(id).function)
            .collect();
        // A callback that only computes has no context of its own class.
        for class in members {
            let homes = graph
                .class(*class)
                .homes
                .iter()
                .map(|home| graph.program.module(*home));
            let exports = homes.flat_map(|module| module.exports.values());
            relevant.extend(exports.filter(|id| !graph.program.function(**id).traits.api));
        }
        relevant
    }
}
