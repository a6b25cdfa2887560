//! Generic units. An instance is the generic's text, declared again with its formals bound.

use deadlock_model::Name;

use super::{Entity, GenericId, Item, Names, Placed, Region, Role, ScopeId, SubKind};
use crate::syntax::{Kind, Node};

/// Instances inside instances can double at each level.
const MAX_SCOPES: usize = 2_000_000;

pub(crate) struct Generic<'a> {
    pub declaration: Placed<'a>,
    pub body: Option<Placed<'a>>,
    /// Its full name, if it is a library unit.
    pub unit: Option<Name>,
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
            .filter(|own| own.choices().is_empty());
        self.position += 1;
        let is_named = |own: &&Node| {
            own.choices()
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
            Some(Entity::Generic(generic)) if self.scopes.len() < MAX_SCOPES => {
                self.instance(*generic, scope, name, actuals)
            }
            Some(Entity::Foreign(home)) => Entity::Foreign(*home),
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
                    None => SubKind::Foreign(crate::library::ANY_INPUT.into()),
                };
                let sub = self.add_sub(name, own, kind);
                self.insert(scope, name.name, Entity::Sub(sub));
            }
            Kind::FormalPackageDeclaration => {
                let package = actuals
                    .take(name)
                    .map_or(Entity::Foreign(name.name), Entity::Renaming);
                self.insert(scope, name.name, package);
            }
            _ => _ = self.declare(scope, formal),
        }
    }
}
