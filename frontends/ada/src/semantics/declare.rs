//! Enters declarations into scopes.

use super::types::{Definition, Type};
use super::{
    Entity, Env, Item, Mode, Names, ObjectId, Placed, Region, Role, ScopeId, SubKind, TypeId,
};
use crate::syntax::{Kind, Node};

impl<'a> Names<'a> {
    /// The declarative part of a body or a block.
    pub fn declare_part(&mut self, scope: ScopeId, owner: &'a Node) {
        for item in owner
            .all(Kind::Declarations)
            .flat_map(|part| &part.children)
        {
            self.declare(scope, item);
        }
    }

    /// What a package, a task or a protected unit declares, with `private` among the items.
    pub(super) fn declare_items(&mut self, scope: ScopeId, items: impl Iterator<Item = &'a Node>) {
        let mut is_visible = true;
        for item in items {
            if item.is_word("private") {
                is_visible = false;
                if self[scope].region == Region::Package {
                    self.begin_private_part(scope, item);
                }
            }
            if let Some(entity) = self.declare(scope, item).filter(|_| is_visible) {
                self[scope].exports.push(entity);
            }
        }
    }

    /// Gives what it declares, if that can be called or holds something that can.
    pub fn declare(&mut self, scope: ScopeId, node: &'a Node) -> Option<Entity<'a>> {
        let placed = Placed {
            node,
            env: self.here(scope),
        };
        self.count_policy(node);
        self.count_calls_in_marks(placed);
        if node.is_damaged
            && matches!(
                node.kind,
                Kind::Object | Kind::Type | Kind::Task | Kind::Protected
            )
        {
            self[scope].items.push(Item::Unreadable(node));
        }
        if !node.is_damaged && super::constraints::has_constraints(node) {
            self[scope].items.push(Item::Constraints(placed));
        }
        match node.kind {
            Kind::Object => return self.declare_objects(scope, node).pop().map(Entity::Object),
            Kind::ObjectRenamingDeclaration => {
                let object = self.add_object(scope, node.part(0), node, Role::Renaming);
                self[scope].items.push(Item::Object(object));
            }
            Kind::ExceptionDeclaration => {
                for name in node.parts_before(":") {
                    let unique = format!("{}#{}", self.text(name), scope.0);
                    self.insert(scope, name.name, Entity::Exception(unique.into()));
                }
            }
            Kind::UnitRenaming => {
                let renaming = Entity::Renaming(placed.after("renames")?);
                self.insert(scope, node.part(0).name, renaming);
                return Some(renaming).filter(|_| !node.has("exception"));
            }
            Kind::Type | Kind::SubtypeDeclaration => _ = self.declare_type(placed),
            Kind::Task | Kind::Protected => return self.declare_concurrent(placed),
            Kind::EntryDeclaration
            | Kind::SubprogramDeclaration
            | Kind::SubprogramRenamingDeclaration => {
                return Some(Entity::Sub(self.declare_subprogram(placed)));
            }
            Kind::PackageDeclaration => {
                let package = self.add_scope(Region::Package, Some(placed.env), Some(node.part(0)));
                self.insert(scope, node.part(0).name, Entity::Package(package));
                self[package].parent = Some(self.here(scope));
                self[scope].items.push(Item::Package(package));
                self.declare_package(package, node);
                return Some(Entity::Package(package));
            }
            Kind::Generic => return Some(self.declare_generic(placed)),
            Kind::GenericInstantiation => return self.deeper(|names| names.instantiate(placed)),
            Kind::SubprogramBody | Kind::EntryBody | Kind::PackageBody | Kind::ConcurrentBody => {
                return self.declare_body(scope, node, None);
            }
            Kind::Stub => match self.units.subunit(node) {
                Some(subunit) => {
                    return self.declare_body(
                        scope,
                        self.units.all[subunit].node.part(1),
                        Some(subunit),
                    );
                }
                None if node.child(Kind::Specification).is_some() => {
                    _ = self.declare_subprogram(placed)
                }
                None => self.gap(node, "Its separate body was not scanned."),
            },
            Kind::UseClause if !node.has("type") => {
                for name in node.parts() {
                    let env = self.here(scope);
                    let named = self.entities(Placed { node: name, env });
                    for package in named.unwrap_or_default() {
                        self.add_use(scope, package);
                    }
                }
            }
            Kind::Pragma => {
                let subjects = node
                    .parts()
                    .skip(1)
                    .map(|subject| (subject.name, node.part(0).name));
                self[scope].marks.extend(subjects);
            }
            Kind::Representation if node.part(0).kind == Kind::Attribute => {
                let subject = node.part(0).part(0).name;
                self[scope].marks.push((subject, node.part(0).name));
                let is_overlay = node.last().names_address();
                self[scope]
                    .marks
                    .extend(is_overlay.then(|| (subject, super::queries::OVERLAY.into())));
            }
            Kind::VariantPart => {
                for variant in node.all(Kind::Alternative) {
                    let first = self.objects.len();
                    variant
                        .parts_after("=>")
                        .for_each(|item| _ = self.declare(scope, item));
                    self.objects[first..]
                        .iter_mut()
                        .for_each(|object| object.variants.push((node, variant)));
                }
            }
            Kind::Other => self[scope].items.push(Item::Unreadable(node)),
            _ => {}
        }
        None
    }

    pub(super) fn declare_package(&mut self, scope: ScopeId, node: &'a Node) {
        self.declare_items(
            scope,
            node.children
                .iter()
                .skip_while(|child| !child.is_word("is")),
        );
    }

    pub fn declare_objects(&mut self, scope: ScopeId, node: &'a Node) -> Vec<ObjectId> {
        let role = match self[scope].region {
            Region::Type(_) => Role::Component,
            _ if node.has("constant") => Role::Constant,
            _ => Role::Variable,
        };
        let declare = |name: &'a Node| {
            let deferred = self.declared_in(scope.env(), name.name).next();
            let id = match deferred {
                Some(Entity::Object(id)) if role == Role::Constant => {
                    let env = self.here(scope);
                    self[id].initial = node.after(":=").map(|node| Placed { node, env });
                    self[scope]
                        .items
                        .retain(|item| !matches!(item, Item::Object(other) if *other == id));
                    id
                }
                _ => self.add_object(scope, name, node, role),
            };
            self[scope].items.push(Item::Object(id));
            id
        };
        node.parts_before(":").map(declare).collect()
    }

    /// The parameters or discriminants of a declaration.
    pub fn declare_parameters(&mut self, scope: ScopeId, owner: &'a Node) -> Vec<ObjectId> {
        let mut objects = Vec::new();
        for parameter in owner
            .all(Kind::Parameters)
            .flat_map(|list| list.all(Kind::Parameter))
        {
            let role = match self[scope].region {
                Region::Type(_) => Role::Discriminant,
                _ => Role::Parameter(Mode::of(parameter)),
            };
            for name in parameter.parts_before(":") {
                objects.push(self.add_object(scope, name, parameter, role));
            }
        }
        objects
    }

    /// The earlier declaration of a name that a body or a full type completes.
    fn completed(&self, scope: ScopeId, name: &Node) -> Option<Entity<'a>> {
        let scopes = [Some(scope), self[scope].completes].into_iter().flatten();
        let mut earlier = scopes.flat_map(|scope| self.declared_in(scope.env(), name.name));
        earlier.find(|entity| !entity.is_overloadable())
    }

    fn declare_type(&mut self, placed: Placed<'a>) -> TypeId {
        let (scope, name) = (placed.env.scope, placed.node.part(0));
        let ty = match self.completed(scope, name) {
            Some(Entity::Type(ty)) if placed.node.kind != Kind::SubtypeDeclaration => ty,
            _ => {
                let ty = self.add_type(Type::new(Definition::Builtin));
                if placed.node.has("type") || placed.node.has("subtype") {
                    self.insert(scope, name.name, Entity::Type(ty));
                }
                self[scope].types.push(ty);
                ty
            }
        };
        let is_tagged = self[ty].is_tagged || placed.node.has("tagged");
        self[ty] = Type::new(Definition::Declared(Placed {
            env: self.here(scope),
            ..placed
        }));
        self[ty].is_tagged = is_tagged;
        let literals = placed
            .node
            .all(Kind::EnumerationTypeDefinition)
            .flat_map(Node::parts);
        for (position, literal) in (0..).zip(literals) {
            self.insert(scope, literal.name, Entity::Literal(ty, position));
        }
        ty
    }

    fn declare_concurrent(&mut self, placed: Placed<'a>) -> Option<Entity<'a>> {
        let (ty, scope) = (self.declare_type(placed), placed.env.scope);
        if placed.node.has("type") {
            return Some(Entity::Type(ty));
        }
        let object = self.add_implicit(scope, placed.node.part(0), Role::Variable, ty);
        self[ty].definition = Definition::Declared(Placed {
            env: self.here(scope),
            ..placed
        });
        self[scope].items.push(Item::Object(object));
        Some(Entity::Object(object))
    }

    fn declare_body(
        &mut self,
        scope: ScopeId,
        node: &'a Node,
        subunit: Option<usize>,
    ) -> Option<Entity<'a>> {
        let inside = |names: &mut Self| -> Env {
            let env = names.here(scope);
            subunit.map_or(env, |subunit| names.context(subunit, env).env())
        };
        let completed = self.completed(scope, node.declared());
        match (node.kind, completed) {
            (_, Some(Entity::Generic(generic))) => {
                self.count_early_instance(generic, scope, node);
                self[generic].body = Some(Placed {
                    node,
                    env: inside(self),
                })
            }
            (Kind::PackageBody, Some(Entity::Package(package))) => {
                self[package].body = Some(Placed {
                    node,
                    env: inside(self),
                });
                self[scope].items.push(Item::Body(package));
                self.body_of(package);
            }
            (Kind::ConcurrentBody, Some(Entity::Type(_) | Entity::Object(_))) => {
                let ty = match completed? {
                    Entity::Object(object) => self.object_type(object),
                    Entity::Type(ty) => ty,
                    _ => return None,
                };
                let env = inside(self);
                self[ty].body = Some(Placed { node, env });
                self[scope]
                    .items
                    .push(Item::Completion(Placed { node, env }));
            }
            (Kind::SubprogramBody | Kind::EntryBody, _) => {
                let sub = self.declare_subprogram(Placed {
                    node,
                    env: self.here(scope),
                });
                let env = inside(self);
                self[sub].kind = SubKind::Body(Placed { node, env });
                if !std::ptr::eq(self[sub].declaration.node, node) {
                    self[scope]
                        .items
                        .push(Item::Completion(Placed { node, env }));
                }
                return Some(Entity::Sub(sub));
            }
            _ => self.gap(
                node.declared(),
                "The declaration of this body was not found.",
            ),
        }
        None
    }

    /// The scope of a package's or a protected unit's body, if it has one.
    pub fn body_of(&mut self, declaration: ScopeId) -> Option<ScopeId> {
        if let Some(known) = self[declaration].body_scope {
            return Some(known);
        }
        let body = match self[declaration].region {
            Region::Type(ty) => self
                .concurrent_body(ty)
                .filter(|body| body.node.has("protected")),
            _ => self.package_body(declaration),
        }?;
        // Looking for the body may have declared it already.
        if let Some(known) = self[declaration].body_scope {
            return Some(known);
        }
        let scope = self.add_completion(Region::Package, declaration, body.env);
        self[declaration].body_scope = Some(scope);
        if body.node.kind == Kind::ConcurrentBody {
            self.declare_items(scope, body.node.parts_after("is"));
        } else {
            self.declare_part(scope, body.node);
        }
        Some(scope)
    }

    pub fn package_body(&mut self, package: ScopeId) -> Option<Placed<'a>> {
        let body = self[package]
            .body
            .or_else(|| self.generic_body(self[package].generic?));
        body.filter(|body| body.node.kind == Kind::PackageBody)
    }

    /// Declares the bodies in which a declaration of this scope may be completed.
    pub(super) fn find_completions(&mut self, scope: ScopeId) {
        let mut around: Vec<ScopeId> = self.hosts(scope).collect();
        while let Some(host) = around.pop() {
            self.deeper(|names| names.body_of(host));
        }
    }

    pub fn concurrent_body(&mut self, ty: TypeId) -> Option<Placed<'a>> {
        if self[ty].body.is_none() {
            self.find_completions(self.declaration_of(ty)?.env.scope);
        }
        self[ty].body
    }
}
