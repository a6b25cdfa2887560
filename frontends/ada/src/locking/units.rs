//! Finds the subprograms and tasks of all units, and which of them clients can call.

use deadlock_model::locking::RoutineKind;

use super::{Builder, Job};
use crate::semantics::{Entity, Item, Placed, Region, ScopeId, Shape, SubId, SubKind};
use crate::syntax::Kind;
use crate::units::{UnitId, parent_name};

impl<'a> Builder<'_, 'a> {
    pub(super) fn request_units(&mut self) {
        let units = self.names.units;
        let mains = rustc_hash::FxHashSet::from_iter(units.mains());
        for (unit, other) in units.all.iter().enumerate() {
            if units.is_built_in(unit) || units.declaration(other.name, other.node) != Some(unit) {
                continue;
            }
            match self.any_unit(unit) {
                Some(Entity::Sub(sub)) if mains.contains(&unit) => {
                    let main = self.request(Job::Sub(sub));
                    self.mains.push(main);
                }
                Some(Entity::Package(package))
                    if other.node.kind != Kind::Generic && self.is_covered(package) =>
                {
                    self.add_types(package)
                }
                Some(entity) => self.request_library_item(entity, !other.is_private()),
                None => {}
            }
        }
    }

    /// The unit, or if it is generic an instance that stands for any.
    fn any_unit(&mut self, unit: UnitId) -> Option<Entity<'a>> {
        let (units, own) = (self.names.units, &self.names.units.all[unit]);
        let parent = parent_name(own.name).and_then(|name| units.declaration(name, own.node));
        let parent = parent.filter(|parent| units.all[*parent].node.kind == Kind::Generic);
        let parent = match parent.and_then(|parent| self.any_unit(parent)) {
            Some(Entity::Package(instance)) => Some(instance),
            _ => None,
        };
        Some(match self.names.declared_unit(unit, parent)? {
            Entity::Generic(generic) => self.names.any_instance(generic),
            entity => entity,
        })
    }

    fn request_library_item(&mut self, entity: Entity<'a>, is_visible: bool) {
        if let Entity::Package(package) = entity
            && !self.names.is_model(package)
        {
            self.request(Job::Package(package));
            self.request_contents(package);
        }
        if is_visible {
            self.show(entity);
        }
    }

    fn show(&mut self, entity: Entity<'a>) {
        match entity {
            Entity::Package(package) if !self.names.is_model(package) => {
                for entity in self.names[package].exports.clone() {
                    if !matches!(entity, Entity::Package(inner) if self.is_covered(inner)) {
                        self.show(entity);
                    }
                }
            }
            Entity::Generic(generic) => {
                let instance = self.names.any_instance(generic);
                self.request_library_item(instance, true);
            }
            Entity::Sub(sub) if self.has_body(sub) => {
                let id = self.request(Job::Sub(sub));
                self.visible.push(id);
            }
            Entity::Object(object) => {
                let id = self.variable(object);
                self.locking.variables[id.0 as usize].is_visible = true;
            }
            _ => {}
        }
    }

    pub(super) fn has_body(&mut self, sub: SubId) -> bool {
        matches!(self.names.implementation(sub), SubKind::Body(_))
    }

    /// The subprograms and the bodies of types in a scope, and in the packages inside it.
    pub(super) fn request_contents(&mut self, scope: ScopeId) {
        let is_package = self.names[scope].region == Region::Package;
        let body = is_package.then(|| self.names.body_of(scope)).flatten();
        for scope in [scope].into_iter().chain(body) {
            for sub in self.names[scope].subs.clone() {
                if self.has_body(sub) {
                    self.request(Job::Sub(sub));
                }
            }
            for ty in self.names[scope].types.clone() {
                self.types.push(ty);
                if self.names.root(ty) == ty && matches!(self.names.shape(ty), Shape::Task) {
                    self.request(Job::Task(ty));
                }
            }
            for package in self.packages_in(scope) {
                match self.is_covered(package) {
                    true => self.add_types(package),
                    false => self.request_contents(package),
                }
            }
        }
    }

    /// Whether it is an instance of a library unit. That is examined by itself, so of the instance
    /// only what is called is lowered.
    pub(super) fn is_covered(&self, package: ScopeId) -> bool {
        self.names[package].generic.is_some() && self.names[package].unit.is_some()
    }

    fn add_types(&mut self, package: ScopeId) {
        self.types.extend(&self.names[package].types);
        self.packages_in(package)
            .into_iter()
            .for_each(|scope| self.add_types(scope));
    }

    fn packages_in(&self, scope: ScopeId) -> Vec<ScopeId> {
        let package = |item: &Item| match *item {
            Item::Package(package) if !self.names.is_model(package) => Some(package),
            _ => None,
        };
        self.names[scope].items.iter().filter_map(package).collect()
    }

    pub(super) fn elaboration(&mut self, package: ScopeId) {
        self.body.routine.kind = RoutineKind::Start;
        self.body.routine.name = self.names[package].title;
        if let Some(body) = self.names.package_body(package) {
            self.body.node = Some(body.node);
            self.body.routine.span = body.node.declared().span;
        }
        self.elaborate_package(package);
    }

    /// Its objects are not finalized.
    pub(super) fn elaborate_package(&mut self, package: ScopeId) {
        let body = self.names.body_of(package);
        for scope in [package].into_iter().chain(body) {
            for object in self.names.objects_of(scope) {
                self.elaborate_object(object);
            }
            for inner in self.packages_in(scope) {
                if !self.is_covered(inner) {
                    self.elaborate_package(inner);
                }
            }
        }
        if let Some((scope, body)) = body.zip(self.names.package_body(package)) {
            self.handled(Placed {
                env: scope.env(),
                ..body
            });
        }
    }
}
