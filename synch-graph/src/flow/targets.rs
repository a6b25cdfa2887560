//! Widening mixes the processes that one value holds. This keeps, of the several targets of a
//! request, those that it is meant for.

use deadlock_model::{ModuleId, Name, Site, is_library_tag};
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::Tags;
use crate::{ClassId, Point, PointKind, SynchGraph};

/// The classes that take requests in a library's envelope.
struct Servers {
    /// Each with the modules that do so.
    modules: FxHashMap<ClassId, Vec<ModuleId>>,
    homes: FxHashSet<ModuleId>,
}

fn is_envelope(point: &Point) -> bool {
    point.tags.iter().any(|tag| is_library_tag(tag))
}

fn place(point: &Point) -> (ClassId, Option<Site>) {
    (point.class, point.blame)
}

/// Keeps those that pass the test, unless none does.
fn prefer(targets: &mut Vec<ClassId>, test: impl Fn(ClassId) -> bool) {
    if targets.iter().any(|class| test(*class)) {
        targets.retain(|class| test(*class));
    }
}

impl SynchGraph<'_> {
    pub(super) fn narrow_targets(&mut self, tags: &Tags) {
        let servers = self.servers();
        let receivers = self.receivers();
        let mut meant: FxHashMap<(ClassId, Option<Site>), FxHashSet<ClassId>> =
            FxHashMap::default();
        let joins: FxHashSet<_> = self
            .points
            .iter()
            .filter(|point| point.kind == PointKind::Join)
            .map(place)
            .collect();
        for index in 0..self.points.len() {
            let point = &self.points[index];
            let is_stop = point.kind == PointKind::Send
                && point.blame.is_some()
                && joins.contains(&place(point));
            if is_stop || (point.addresses() && is_envelope(point)) {
                let targets = self.meant_targets(point, is_stop, &servers, tags);
                meant.entry(place(point)).or_default().extend(&targets);
                let point = &mut self.points[index];
                point.has_other_targets |= point.targets != targets;
                point.targets = targets;
            } else if point.kind.is_request()
                && !point.tags.is_empty()
                && !point.has_unknown_content
                && (point.has_other_targets || point.targets.len() > 1)
            {
                // A protocol that a library speaks with processes of the program, such as that of devices.
                let speaks = |class: &ClassId| {
                    let mut modules = point.tags.iter().flat_map(|tag| tags.modules(*tag));
                    modules.any(|module| receivers.contains(&(*class, *module)))
                };
                let targets = point.targets.iter().copied().filter(speaks).collect();
                self.points[index].targets = targets;
                self.points[index].has_other_targets = true;
            }
        }
        // One library call also looks its target up, watches it, or waits for its end.
        for point in &mut self.points {
            if matches!(
                point.kind,
                PointKind::Locate | PointKind::Join | PointKind::Watch
            ) && point.blame.is_some()
                && let Some(meant) = meant.get(&place(point))
            {
                point.targets.retain(|class| meant.contains(class));
            }
        }
    }

    /// A call whose look-up may find a process that is not scanned may address that process too.
    pub(super) fn mark_lost_targets(&mut self) {
        let is_owned = |point: &Point, name: &Name| {
            (point.targets.iter()).any(|class| self.class(*class).names.contains(name))
        };
        let is_lost = |point: &&Point| {
            point.is_open
                || (point.tags.len() > 1 && point.tags.iter().any(|tag| !is_owned(point, tag)))
        };
        let look_ups = (self.points.iter())
            .filter(|point| point.kind == PointKind::Locate && point.blame.is_some());
        let lost: FxHashSet<_> = look_ups.filter(is_lost).map(place).collect();
        for point in &mut self.points {
            point.has_other_targets |= lost.contains(&place(point));
        }
    }

    /// Each class with the modules in which it takes messages.
    fn receivers(&self) -> FxHashSet<(ClassId, ModuleId)> {
        let receives = self
            .points
            .iter()
            .filter(|point| point.kind.is_receive() || point.kind == PointKind::Poll);
        let handlers = self
            .contexts
            .iter()
            .filter(|context| context.trigger.is_some());
        let contexts = receives
            .map(|point| self.context(point.context))
            .chain(handlers);
        contexts
            .map(|context| {
                (
                    context.class,
                    self.program.function(context.function).module,
                )
            })
            .collect()
    }

    fn servers(&self) -> Servers {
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
        for context in self
            .contexts
            .iter()
            .filter(|context| context.trigger.is_some())
        {
            let module = self.program.function(context.function).module;
            if let Some(modules) = servers
                .get_mut(&context.class)
                .filter(|list| !list.contains(&module))
            {
                modules.push(module);
            }
        }
        Servers {
            homes: servers
                .keys()
                .flat_map(|class| &self.class(*class).homes)
                .copied()
                .collect(),
            modules: servers,
        }
    }

    fn meant_targets(
        &self,
        point: &Point,
        is_stop: bool,
        servers: &Servers,
        tags: &Tags,
    ) -> Vec<ClassId> {
        let mut targets = point.targets.clone();
        let wrapper = point.blame.map(|site| self.program.function(site.function));
        let wrapper = wrapper
            .filter(|function| function.traits.api)
            .map(|function| function.module);
        let is_home = |class: ClassId| {
            wrapper.is_some_and(|module| self.class(class).homes.contains(&module))
        };
        let has_clause = |module: &ModuleId| {
            let mut own = point.tags.iter().filter(|tag| !is_library_tag(tag));
            own.any(|tag| tags.modules(*tag).contains(module))
        };
        let takes = |class: ClassId| {
            servers
                .modules
                .get(&class)
                .is_some_and(|modules| modules.iter().any(has_clause))
        };
        let listens = |class: ClassId| {
            servers.modules.contains_key(&class)
                || (is_stop && self.class(class).homes.iter().any(has_clause))
        };
        // A client passes the kind of process that a function expects.
        if point.class == ClassId::CLIENT && wrapper.is_some() {
            targets.retain(|class| {
                listens(*class) || self.class(*class).has_one_instance() && !is_home(*class)
            });
        }
        // Where the target was lost, what is left may only have been kept in the same value.
        let own = point
            .blame
            .map(|site| self.program.function(site.function).module);
        if let Some(module) = own.filter(|_| point.has_other_targets && !is_stop) {
            let is_own = |class: &ClassId| self.class(*class).homes.contains(&module);
            let is_for_own = servers.homes.contains(&module)
                && (point.has_unknown_content || has_clause(&module));
            targets.retain(|class| {
                is_own(class) || (!is_for_own && (point.has_unknown_content || takes(*class)))
            });
        }
        prefer(&mut targets, listens);
        prefer(&mut targets, takes);
        if wrapper.as_ref().is_some_and(has_clause) || (is_stop && !is_home(point.class)) {
            prefer(&mut targets, is_home);
        }
        targets
    }
}
