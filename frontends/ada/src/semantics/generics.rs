//! Generic units. An instance is the generic's text, declared again with its formals bound.

use deadlock_model::Name;

use super::{
    Entity, Env, GenericId, Item, Names, Placed, Region, Role, ScopeId, SubId, SubKind, TypeId,
};
use crate::bounds::MAX_SCOPES;
use crate::library;
use crate::syntax::{Kind, Node};
use crate::units::parent_name;

pub(crate) struct Generic<'a> {
    pub declaration: Placed<'a>,
    pub body: Option<Placed<'a>>,
    /// Its full name, if it is a library unit.
    pub unit: Option<Name>,
    instances: Vec<ScopeId>,
}

/// The actuals of an instantiation that no formal has taken yet.
struct Actuals<'a> {
    associations: &'a [Node],
    position: usize,
    /// `None` for an instance that stands for any.
    at: Option<Placed<'a>>,
}

impl<'a> Actuals<'a> {
    fn take(&mut self, formal: &Node) -> Option<Placed<'a>> {
        let positional = self
            .associations
            .get(self.position)
            .filter(|association| association.choices().is_empty());
        self.position += 1;
        let is_named = |node: &&Node| {
            node.choices()
                .iter()
                .any(|choice| choice.name == formal.name)
        };
        let actual = positional.or_else(|| self.associations.iter().find(is_named))?;
        Some(self.at?.with(actual.last()))
    }
}

impl<'a> Names<'a> {
    pub(super) fn declare_generic(&mut self, placed: Placed<'a>) -> Entity<'a> {
        let (scope, generic) = (
            placed.env.scope,
            Entity::Generic(GenericId(self.generics.len() as u32)),
        );
        self.insert(scope, placed.node.declared().name, generic);
        self.generics.push(Generic {
            declaration: Placed {
                env: self.here(scope),
                ..placed
            },
            body: None,
            unit: None,
            instances: Vec::new(),
        });
        generic
    }

    pub(super) fn instantiate(&mut self, placed: Placed<'a>) -> Entity<'a> {
        let (scope, name) = (placed.env.scope, placed.node.part(0));
        let named = placed.part(1);
        let (template, associations) = match named.node.kind {
            Kind::Apply => (named.part(0), named.node.arguments()),
            _ => (named, &[][..]),
        };
        let actuals = Actuals {
            associations,
            position: 0,
            at: Some(placed),
        };
        let entity = match self.entities(template).unwrap_or_default().first() {
            // No legal unit instantiates itself, but one may seem to if a namesake was not scanned.
            Some(Entity::Generic(generic))
                if self.scopes.len() < MAX_SCOPES
                    && self
                        .hosts(scope)
                        .all(|scope| self[scope].generic != Some(*generic)) =>
            {
                let generic = self.in_parent_instance(*generic, template);
                if self[generic]
                    .unit
                    .is_some_and(|unit| library::ignores_capacity(&unit))
                {
                    self.gap(
                        template.node,
                        "The capacity of its containers is not modelled.",
                    );
                }
                self.instance(generic, scope, name, actuals)
            }
            Some(Entity::Foreign(home)) => {
                if home.starts_with("ada.containers.") {
                    self.gap(
                        template.node,
                        "This part of the containers is not modelled.",
                    );
                }
                self.count_escaping_actuals(placed, associations);
                Entity::Foreign(*home)
            }
            _ => {
                self.gap(
                    template.node,
                    "This generic unit could not be instantiated.",
                );
                Entity::Foreign(name.name)
            }
        };
        match entity {
            // It must not hide the subprograms that it overloads.
            Entity::Foreign(home) if !placed.node.has("package") => {
                let sub = self.add_sub(name, placed, SubKind::Foreign(home));
                self.insert(scope, name.name, Entity::Sub(sub));
            }
            _ => self.insert(scope, name.name, entity),
        }
        entity
    }

    fn count_escaping_actuals(&mut self, at: Placed<'a>, associations: &'a [Node]) {
        for actual in associations
            .iter()
            .map(|association| at.with(association.last()))
        {
            let entities = self.entities(actual).unwrap_or_default();
            if self.has_users_subprogram(&entities) {
                self.gap(actual.node, library::ESCAPE);
            }
        }
    }

    /// Inside an instance, a child of its generic unit is a child of that instance.
    fn in_parent_instance(&mut self, generic: GenericId, name: Placed<'a>) -> GenericId {
        let child = self[generic]
            .unit
            .filter(|_| name.node.kind == Kind::Identifier)
            .and_then(|unit| {
                let mut around = self.chain(name.env).map(|env| env.scope);
                let parent = around.find(|scope| {
                    self[*scope].generic.is_some()
                        && self[*scope].unit == parent_name(unit)
                        && self[*scope].unit.is_some()
                });
                drop(around);
                Some(self.library_unit(unit, name.node, Some(parent?)))
            });
        match child {
            Some(Entity::Generic(generic)) => generic,
            _ => generic,
        }
    }

    /// An instance whose actuals are all unknown.
    pub fn any_instance(&mut self, generic: GenericId) -> Entity<'a> {
        let Placed { node, env } = self[generic].declaration;
        let actuals = Actuals {
            associations: &[],
            position: 0,
            at: None,
        };
        let host = self.add_scope(Region::Package, Some(env), None);
        self.instance(generic, host, node.declared(), actuals)
    }

    fn instance(
        &mut self,
        generic: GenericId,
        host: ScopeId,
        name: &'a Node,
        mut actuals: Actuals<'a>,
    ) -> Entity<'a> {
        let declaration = self[generic].declaration;
        let scope = self.add_scope(Region::Package, Some(self.here(host)), Some(name));
        self[scope].parent = Some(declaration.env);
        self[scope].unit = self[generic].unit;
        self[scope].generic = Some(generic);
        self[generic].instances.push(scope);
        self[host]
            .items
            .extend([Item::Package(scope), Item::Body(scope)]);
        let unit = declaration.node.part(1);
        if unit.kind == Kind::PackageDeclaration {
            self.insert(scope, unit.declared().name, Entity::Package(scope));
        }
        for formal in declaration.node.part(0).parts() {
            self.bind_formal(scope, formal, &mut actuals);
        }
        self[scope].formals = self.here(scope).visible;
        if unit.kind == Kind::PackageDeclaration {
            self.declare_package(scope, unit);
            return Entity::Package(scope);
        }
        let specification = Placed {
            node: declaration.node,
            env: self.here(scope),
        };
        let sub = self.add_sub(name, specification, SubKind::Instance(generic));
        self.insert(scope, declaration.node.declared().name, Entity::Sub(sub));
        Entity::Sub(sub)
    }

    /// An instantiation before the body of its generic unit raises `Program_Error`.
    pub(super) fn count_early_instance(&mut self, generic: GenericId, scope: ScopeId, body: &Node) {
        let frames = self.frames(scope);
        let is_early = |id: &ScopeId| {
            // A library unit's body is declared on demand, perhaps after other units' instances.
            let shares_unit = || {
                self.hosts(*id)
                    .any(|host| host == scope || Some(host) == self[scope].completes)
            };
            self.frames(*id) == frames && shares_unit()
        };
        if self[generic].instances.iter().any(is_early) {
            let detail = "It is instantiated before this body is elaborated, which is not checked.";
            self.gap(body.declared(), detail);
        }
    }

    /// Whether the place is inside an instance that knows this type only as a formal one.
    pub(super) fn is_actual(&mut self, ty: TypeId, env: Env) -> bool {
        let base = self.base(ty);
        (self.chain(env)).any(|env| self[env.scope].actuals.contains(&(base, false)))
    }

    pub(super) fn is_derived_actual(&mut self, ty: TypeId, env: Env) -> bool {
        let base = self.base(ty);
        (self.chain(env)).any(|env| self[env.scope].actuals.contains(&(base, true)))
    }

    /// An instance's operation overrides one of an actual type only if the formal type has it.
    pub fn count_accidental_overriding(&mut self, sub: SubId) {
        let Placed { node, env } = self[sub].declaration;
        let actuals = self[env.scope].actuals.clone();
        let Some((_, ty)) = actuals.first().and_then(|_| self.controlling(sub)) else {
            return;
        };
        let namesakes = self.neighbours(ty, self[sub].name.name).into_iter();
        let owners: Vec<_> = namesakes
            .filter_map(|subprogram| Some(self.controlling(subprogram)?.1))
            .collect();
        let first = self
            .ancestors(ty)
            .iter()
            .copied()
            .rfind(|ancestor| owners.contains(ancestor));
        if first.is_some_and(|type_id| {
            type_id != ty && actuals.iter().any(|actual| actual.0 == type_id)
        }) && !self
            .text(node)
            .to_ascii_lowercase()
            .starts_with("overriding")
        {
            let detail = "It is taken to override the actual type's operation of this name.";
            self.gap(self[sub].name, detail);
        }
    }

    /// The body of a generic unit, which may be declared later than an instance.
    pub(super) fn generic_body(&mut self, generic: GenericId) -> Option<Placed<'a>> {
        if self[generic].body.is_none() {
            self.find_completions(self[generic].declaration.env.scope);
        }
        self[generic].body
    }

    fn bind_formal(&mut self, scope: ScopeId, formal: &'a Node, actuals: &mut Actuals<'a>) {
        let name = formal.declared();
        match formal.kind {
            Kind::Parameter => {
                for name in formal.parts_before(":") {
                    let role = if formal.has("out") {
                        Role::Renaming
                    } else {
                        Role::Constant
                    };
                    let object = self.add_object(scope, name, formal, role);
                    self[object].initial = actuals.take(name).or(self[object].initial);
                    self[scope].items.push(Item::Object(object));
                }
            }
            Kind::FormalType => {
                let ty = match actuals.take(name) {
                    Some(actual) => self.subtype(actual),
                    None => self.foreign_type(name.name),
                };
                let actual = (self.base(ty), formal.contains(|node| node.is_word("new")));
                self[scope].actuals.push(actual);
                let written = formal.all(Kind::Parameters).flat_map(Node::parts);
                let written = written.flat_map(|node| node.parts_before(":"));
                let mut pairs = written.zip(self.discriminants(ty));
                if let Some((node, _)) =
                    pairs.find(|(node, actual)| node.name != self[*actual].name.name)
                {
                    self.gap(
                        node,
                        "The actual type has another name for this discriminant.",
                    );
                }
                self.insert(scope, name.name, Entity::Type(ty));
            }
            Kind::FormalSubprogram => {
                let own = Placed {
                    node: formal,
                    env: self.here(scope),
                };
                let default = match own.after("is") {
                    _ if formal.has("<>") => actuals.at.map(|at| at.with(name)),
                    default => {
                        default.filter(|default| default.node.kind != Kind::AspectSpecification)
                    }
                };
                let kind = match actuals.take(name).or(default) {
                    Some(actual) => SubKind::Renames(actual),
                    None if formal.has("null") && actuals.at.is_some() => SubKind::Body(own),
                    None => SubKind::Foreign(library::ANY_INPUT.into()),
                };
                let sub = self.add_sub(name, own, kind);
                self.insert(scope, name.name, Entity::Sub(sub));
            }
            Kind::FormalPackageDeclaration => {
                let package = actuals
                    .take(name)
                    .map_or(Entity::Foreign(name.name), Entity::Renaming);
                if let [Entity::Package(actual)] = self.settled(package)[..] {
                    let nested = self[actual].actual_packages.clone();
                    (self[scope].actual_packages).extend(nested.into_iter().chain([actual]));
                }
                self.insert(scope, name.name, package);
            }
            _ => _ = self.declare(scope, formal),
        }
    }
}
