//! Widening mixes the processes that one value holds. This keeps, of the several targets of a
//! request, those that it is meant for.

use deadlock_model::{ModuleId, Site};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow::Tags;
use crate::{ClassId, Point, PointKind, SynchGraph};

fn is_envelope(point: &Point) -> bool {
    point.tags.iter().any(|tag| tag.starts_with('$'))
}

/// Keeps those that pass the test, unless none does.
fn prefer(targets: &mut Vec<ClassId>, test: impl Fn(ClassId) -> bool) {
    if targets.iter().any(|class| test(*class)) {
        targets.retain(|class| test(*class));
    }
}

impl SynchGraph<'_> {
    pub(crate) fn narrow_targets(&mut self, tags: &Tags) {
        let servers = self.servers();
        let mut meant: FxHashMap<(ClassId, Option<Site>), FxHashSet<ClassId>> =
            FxHashMap::default();
        for index in 0..self.points.len() {
            let point = &self.points[index];
            let is_addressed = match point.kind {
                PointKind::Request { .. } | PointKind::Send => is_envelope(point),
                PointKind::Join => true,
                _ => false,
            };
            if is_addressed {
                let targets = self.meant_targets(point, &servers, tags);
                meant
                    .entry((point.class, point.blame))
                    .or_default()
                    .extend(&targets);
                self.points[index].targets = targets;
            }
        }
        // One library call also looks its target up, watches it, or tells it to stop.
        for point in &mut self.points {
            if matches!(
                point.kind,
                PointKind::Locate | PointKind::Send | PointKind::Watch
            ) && point.blame.is_some()
                && let Some(meant) = meant.get(&(point.class, point.blame))
            {
                prefer(&mut point.targets, |class| meant.contains(&class));
            }
        }
    }

    /// The classes that take requests in a library's envelope, each with the modules that do so.
    fn servers(&self) -> FxHashMap<ClassId, Vec<ModuleId>> {
        let mut servers: FxHashMap<ClassId, Vec<ModuleId>> = FxHashMap::default();
        for point in &self.points {
            let listens = match point.kind {
                PointKind::Serve => true,
                PointKind::Idle | PointKind::Receive | PointKind::Poll => is_envelope(point),
                _ => false,
            };
            if listens {
                let homes = || self.class(point.class).homes.clone();
                let module = self
                    .program
                    .function(self.context(point.context).function)
                    .module;
                servers
                    .entry(point.class)
                    .or_insert_with(homes)
                    .push(module);
            }
        }
        servers
    }

    fn meant_targets(
        &self,
        point: &Point,
        servers: &FxHashMap<ClassId, Vec<ModuleId>>,
        tags: &Tags,
    ) -> Vec<ClassId> {
        let mut targets = point.targets.clone();
        if targets.len() < 2 {
            return targets;
        }
        let wrapper = point.blame.map(|site| self.program.function(site.function));
        let is_home = |class: ClassId| {
            wrapper.is_some_and(|wrapper| self.class(class).homes.contains(&wrapper.module))
        };
        if point.kind == PointKind::Join {
            if wrapper.is_some_and(|wrapper| wrapper.traits.api) && !is_home(point.class) {
                prefer(&mut targets, is_home);
            }
            return targets;
        }
        let has_clause = |module: &ModuleId| {
            let mut own = point.tags.iter().filter(|tag| !tag.starts_with('$'));
            own.any(|tag| tags.modules(*tag).contains(module))
        };
        prefer(&mut targets, |class| servers.contains_key(&class));
        prefer(&mut targets, |class| {
            servers
                .get(&class)
                .is_some_and(|modules| modules.iter().any(has_clause))
        });
        if wrapper.is_some_and(|wrapper| wrapper.traits.api && has_clause(&wrapper.module)) {
            prefer(&mut targets, is_home);
        }
        targets
    }
}
