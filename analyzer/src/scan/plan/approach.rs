//! How a process comes to some steps. Many candidates share a wait, so each answer is kept.

use std::sync::{Arc, Mutex, OnceLock};

use deadlock_model::Site;
use deadlock_synch_graph::{Point, PointId, PointKind, Step, SynchGraph, Way};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Planner, sorted};

#[derive(Default)]
pub(super) struct Approaches(Mutex<FxHashMap<Vec<Step>, Arc<Approach>>>);

pub(crate) struct Approach {
    /// The messages, watches and spawns that can set the process on its way.
    pub causes: Vec<PointId>,
    /// Some of the way is in user code.
    pub has_own_code: bool,
    route: OnceLock<Arc<FxHashSet<Site>>>,
    is_unguarded: OnceLock<bool>,
    ways: OnceLock<Vec<Way>>,
}

impl Approach {
    fn new(graph: &SynchGraph, steps: &[Step]) -> Self {
        let (tags, route) = (graph.triggers(steps), Vec::from_iter(graph.route(steps)));
        let is_early = route.iter().any(|step| graph.context(step.0).is_entry);
        let is_cause = |other: &Point| match other.kind {
            PointKind::Spawn => is_early,
            PointKind::Send | PointKind::Request { .. } | PointKind::Watch => {
                other.tags.iter().any(|tag| tags.contains(tag))
            }
            _ => false,
        };
        let incoming = steps
            .iter()
            .take(1)
            .flat_map(|step| graph.points_at(graph.context(step.0).class))
            .filter(|pair| pair.1.kind != PointKind::Watch);
        // The end of a watched process is a message too, so what sets up the watch is a cause.
        let own =
            (steps.iter().take(1)).flat_map(|step| graph.points_of(graph.context(step.0).class));
        let watches = own.filter(|pair| pair.1.kind == PointKind::Watch && !pair.1.is_early);
        Self {
            causes: sorted(
                incoming
                    .chain(watches)
                    .filter(|pair| is_cause(pair.1))
                    .map(|pair| pair.0),
            ),
            has_own_code: route.iter().any(|step| !graph.is_in_library(step.0)),
            route: OnceLock::new(),
            is_unguarded: OnceLock::new(),
            ways: OnceLock::new(),
        }
    }

    /// The steps are those that it was made for.
    pub fn ways(&self, graph: &SynchGraph, steps: &[Step]) -> &[Way] {
        self.ways.get_or_init(|| graph.ways(steps))
    }
}

impl Planner<'_> {
    /// The steps are all of one class.
    pub fn approach(&self, steps: &[Step]) -> Arc<Approach> {
        let all = || self.approaches.0.lock().expect("no holder panics");
        let known = all().get(steps).cloned();
        known.unwrap_or_else(|| {
            let new = Arc::new(Approach::new(self.graph, steps));
            all().entry(steps.to_vec()).or_insert(new).clone()
        })
    }

    /// The places in user code from which a process can get to the steps before it takes more work.
    pub(super) fn route(&self, steps: &[Step]) -> Arc<FxHashSet<Site>> {
        let sites = |(function, labels): (_, FxHashSet<_>)| {
            labels
                .into_iter()
                .map(move |label| Site { function, label })
        };
        let route = || Arc::new(self.routes(steps).into_iter().flat_map(sites).collect());
        self.approach(steps).route.get_or_init(route).clone()
    }

    pub fn is_unguarded(&self, steps: &[Step]) -> bool {
        *(self.approach(steps).is_unguarded).get_or_init(|| self.graph.is_unguarded(steps))
    }
}
