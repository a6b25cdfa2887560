//! What declarations say about an entity besides its name and its type.

use deadlock_model::Name;

use super::types::{Definition, Type};
use super::{
    Entity, Names, ObjectId, Placed, Region, Role, ScopeId, Shape, SubId, SubKind, TypeId,
};
use crate::syntax::{Kind, NOT_NULL, Node};

/// The mark of an object that an address clause puts over another.
pub(super) const OVERLAY: &str = "'overlay";

/// Each is a pragma too.
const ATOMIC: [&str; 6] = [
    "atomic",
    "atomic_components",
    "shared",
    "volatile",
    "volatile_components",
    "volatile_full_access",
];

impl<'a> Names<'a> {
    /// Whether a declaration has one of these aspects, or a pragma or a clause gives it one.
    fn is_marked(&self, name: Name, declaration: &Node, scope: ScopeId, aspects: &[&str]) -> bool {
        let mut marks = self[scope].marks.iter();
        marks.any(|(subject, aspect)| *subject == name && aspects.contains(&aspect.as_str()))
            || aspects
                .iter()
                .any(|aspect| declaration.aspect(aspect).is_some())
    }

    fn is_marked_object(&self, id: ObjectId, aspects: &[&str]) -> bool {
        self.is_marked(
            self[id].name.name,
            self[id].declaration,
            self[id].env.scope,
            aspects,
        )
    }

    fn is_marked_sub(&self, sub: SubId, aspects: &[&str]) -> bool {
        let Placed { node, env } = self[sub].declaration;
        self.is_marked(self[sub].name.name, node, env.scope, aspects)
    }

    pub fn is_atomic(&mut self, id: ObjectId) -> bool {
        let ty = self.object_type(id);
        self.is_marked_object(id, &ATOMIC) || self.is_atomic_type(ty)
    }

    pub(super) fn is_atomic_type(&mut self, ty: TypeId) -> bool {
        self.lineage(ty)
            .into_iter()
            .filter_map(|ty| self.declaration_of(ty))
            .any(|Placed { node, env }| {
                node.kind == Kind::Type
                    && self.is_marked(node.part(0).name, node, env.scope, &ATOMIC)
            })
    }

    /// Whether something outside the program, such as a device, gives it its value.
    pub fn is_external(&self, id: ObjectId) -> bool {
        self.is_marked_object(id, &["address", "import"])
    }

    pub fn is_overlay(&self, id: ObjectId) -> bool {
        let aspect = self[id].declaration.aspect("address");
        aspect.is_some_and(Node::names_address) || self.is_marked_object(id, &[OVERLAY])
    }

    /// Whether an access type has a storage pool of the user's, or one of a given size.
    pub fn has_own_pool(&mut self, access: TypeId) -> bool {
        let root = self.root(access);
        self.declaration_of(root)
            .is_some_and(|Placed { node, env }| {
                self.is_marked(
                    node.part(0).name,
                    node,
                    env.scope,
                    &["storage_pool", "storage_size"],
                )
            })
    }

    /// Whether its body calls no procedure but `Yield`, so that all it does shows in a run.
    pub fn only_pauses(&mut self, sub: SubId) -> bool {
        let acts =
            |node: &Node| node.kind == Kind::ProcedureCallStatement && node.part(0).name != "yield";
        let SubKind::Body(body) = self.implementation(sub) else {
            return false;
        };
        *(self[sub].only_pauses).get_or_insert_with(|| !body.node.contains(acts))
    }

    pub fn is_imported(&self, sub: SubId) -> bool {
        self.is_marked_sub(sub, &["import", "interface"])
    }

    /// Whether the compiler supplies it, as it does shifts.
    pub fn is_intrinsic(&self, sub: SubId) -> bool {
        let convention = self[sub].declaration.node.aspect("convention");
        self.is_imported(sub) && convention.is_some_and(|node| node.name == "intrinsic")
    }

    /// Whether it is an access type through which calls go to another partition.
    pub fn is_remote(&mut self, access: TypeId) -> bool {
        let root = self.root(access);
        self.declaration_of(root)
            .is_some_and(|Placed { node, env }| {
                self.is_marked(node.part(0).name, node, env.scope, &["asynchronous"])
            })
    }

    pub fn never_returns(&self, sub: SubId) -> bool {
        self.is_marked_sub(sub, &["no_return"])
    }

    pub fn handles_interrupts(&self, sub: SubId) -> bool {
        self.is_marked_sub(sub, &["attach_handler", "interrupt_handler"])
    }

    /// Whether the visible part of a library package declares it.
    pub fn is_exported(&self, sub: SubId) -> bool {
        let scope = &self[self[sub].declaration.env.scope];
        scope.unit.is_some()
            && scope
                .exports
                .iter()
                .any(|entity| matches!(entity, Entity::Sub(own) if *own == sub))
    }

    pub fn is_model(&self, package: ScopeId) -> bool {
        self[package].unit.is_some_and(|unit| {
            crate::library::is_standard(&unit) && crate::library::model(&unit).is_some()
        })
    }

    /// Whether only the run-time system is meant to call it.
    pub fn is_controlled_operation(&mut self, sub: SubId) -> bool {
        ["initialize", "adjust", "finalize"].contains(&self[sub].name.name.as_str())
            && self
                .controlling(sub)
                .is_some_and(|pair| self.is_controlled(pair.1))
    }

    /// One of the three operations of a controlled type, as its root declares it.
    pub fn root_operation(&mut self, ty: TypeId, name: &str) -> Option<SubId> {
        let root = self.root(ty);
        let subs = self
            .is_controlled(ty)
            .then(|| self.neighbours(root, name.into()))?;
        subs.into_iter()
            .find(|sub| self.controlling(*sub).is_some_and(|pair| pair.1 == root))
    }

    /// The entries and subprograms that a task or protected type declares.
    pub fn operations(&mut self, ty: TypeId) -> Vec<SubId> {
        let scope = self.components(ty);
        scope
            .map(|scope| self[scope].subs.clone())
            .unwrap_or_default()
    }

    pub fn visible_operations(&mut self, ty: TypeId) -> Vec<SubId> {
        let root = self.root(ty);
        let scope = self
            .components(root)
            .filter(|_| matches!(self.shape(root), Shape::Task | Shape::Protected));
        let exports = scope.into_iter().flat_map(|scope| &self[scope].exports);
        let sub = |entity: &Entity| match entity {
            Entity::Sub(sub) => Some(*sub),
            _ => None,
        };
        exports.filter_map(sub).collect()
    }

    /// A component of the model of a container.
    pub fn model_field(&mut self, ty: TypeId, name: &str) -> Option<ObjectId> {
        match self.members(ty, name.into()).first() {
            Some(Entity::Object(field)) if self.is_built_in(self[*field].name) => Some(*field),
            _ => None,
        }
    }

    /// The cursor type of the model of a container. It holds the container and a position.
    pub fn cursor_of(&mut self, container: TypeId) -> TypeId {
        let root = self.root(container);
        let home = self
            .declaration_of(root)
            .filter(|placed| self.is_built_in(placed.node));
        match home.and_then(|placed| {
            self.declared_in(placed.env.scope.env(), "cursor".into())
                .next()
        }) {
            Some(Entity::Type(cursor)) => cursor,
            _ => TypeId::UNKNOWN,
        }
    }

    pub fn default_value(&mut self, ty: TypeId) -> Option<Placed<'a>> {
        let mut declarations = self
            .lineage(ty)
            .into_iter()
            .filter_map(|ty| self.declaration_of(ty));
        declarations.find_map(|declaration| self.aspect_of(declaration, "default_value"))
    }

    /// Those of its ancestors first, each with the name that stands for the value in it.
    pub fn predicates(&mut self, ty: TypeId) -> Vec<(&'a Node, Placed<'a>)> {
        let mut all = Vec::new();
        for constrainer in self.constrainers(ty).into_iter().rev() {
            let Some(placed) = self.declaration_of(constrainer) else {
                continue;
            };
            for name in ["predicate", "static_predicate", "dynamic_predicate"] {
                let aspect = self.aspect_of(placed, name);
                all.extend(aspect.map(|part| (placed.node.part(0), part)));
            }
        }
        all
    }

    pub fn is_duration(&mut self, ty: TypeId) -> bool {
        let root = self.root(ty);
        let mut own = self.declared_in(ScopeId::STANDARD.env(), deadlock_model::name("duration"));
        own.any(|entity| matches!(entity, Entity::Type(own) if own == root))
    }

    pub fn is_fixed_point(&mut self, ty: TypeId) -> bool {
        let root = self.root(ty);
        let real = (self.declaration_of(root)).and_then(|placed| placed.node.child(Kind::RealType));
        real.is_some_and(|node| node.contains(|part| part.is_word("delta")))
    }

    /// Whether it is the model of a vector, a list, a map or a set, or a pointer to one.
    pub fn is_container(&mut self, ty: TypeId) -> bool {
        let ty = self.designated_or_self(ty);
        matches!(self.shape(ty), Shape::Record)
            && self.model_field(ty, crate::library::ITEMS).is_some()
    }

    /// Whether it is the endless array in a model, whose elements exist only once they are stored.
    pub fn is_store(&mut self, ty: TypeId) -> bool {
        matches!(self.shape(ty), Shape::Array(Some(own)) if self.is_built_in(own.node))
    }

    pub fn excludes_null(&mut self, ty: TypeId) -> bool {
        let says_so = |Placed { node, .. }| match node.kind {
            Kind::AccessType => node
                .children
                .first()
                .is_some_and(|child| child.is_word(NOT_NULL)),
            _ => node.has(NOT_NULL),
        };
        (self.lineage(ty).into_iter())
            .any(|ty| self[ty].excludes_null || self.declaration_of(ty).is_some_and(says_so))
    }

    /// The range that the user's source gives a scalar subtype.
    pub fn written_range(&mut self, ty: TypeId) -> Option<&'a Node> {
        let root = self.root(ty);
        let real = self
            .declaration_of(root)
            .and_then(|placed| placed.node.child(Kind::RealType));
        let has = |node: &Node, word| node.contains(|part| part.is_word(word));
        // The digits of a decimal type are a range too.
        let real =
            real.filter(|node| has(node, "range") || (has(node, "delta") && has(node, "digits")));
        let real = real.filter(|_| !self.is_unconstrained_view(ty));
        let range = self.constraint(ty).map(|placed| placed.node).or(real)?;
        (range.kind != Kind::Apply && !self.is_built_in(range)).then_some(range)
    }

    /// Whether it is a component of a record that keeps no discriminant to check.
    pub fn is_in_union(&self, field: ObjectId) -> bool {
        matches!(self[self[field].env.scope].region, Region::Type(record) if self.is_union(record))
    }

    pub fn holds_union(&mut self, ty: TypeId) -> bool {
        self.types_within(ty).into_iter().any(|ty| {
            let root = self.root(ty);
            self.is_union(root)
        })
    }

    fn is_union(&self, record: TypeId) -> bool {
        self.declaration_of(record)
            .is_some_and(|Placed { node, env }| {
                node.kind == Kind::Type
                    && self.is_marked(node.part(0).name, node, env.scope, &["unchecked_union"])
            })
    }

    pub fn is_number(&mut self, ty: TypeId) -> bool {
        self.distance(TypeId::ANY_INTEGER, ty) == Some(0)
    }

    pub fn is_unconstrained_array(&mut self, ty: TypeId) -> bool {
        matches!(self.shape(ty), Shape::Array(_)) && self.index_ranges(ty).is_none()
    }

    /// The subtype of an array type that a slice has.
    pub fn constrained_like(&mut self, ty: TypeId, slice: Placed<'a>) -> TypeId {
        self.add_type(Type::new(Definition::Subtype(ty, Some(slice))))
    }

    /// What the constraints of a subtype and of its ancestors give its discriminants, nearest first.
    pub fn discriminant_values(&mut self, ty: TypeId) -> Vec<(ObjectId, Placed<'a>)> {
        let (mut values, mut constraint) = (Vec::new(), None);
        let mut is_dropped = false;
        for ty in self.lineage(ty) {
            match self[ty].definition {
                Definition::Subtype(_, Some(apply)) if !is_dropped => {
                    constraint = constraint.or(Some(apply))
                }
                Definition::Unconstrained(_) => is_dropped = true,
                _ => {}
            }
            let mut discriminants = self
                .components(ty)
                .map(|scope| self.objects_of(scope))
                .unwrap_or_default();
            discriminants.retain(|object| self[*object].role == Role::Discriminant);
            is_dropped &= discriminants.is_empty();
            let Some(apply) = constraint.take_if(|_| !discriminants.is_empty()) else {
                continue;
            };
            for (index, object) in discriminants.into_iter().enumerate() {
                let (name, all) = (self[object].name.name, apply.node.arguments());
                let named = all
                    .iter()
                    .find(|node| node.choices().iter().any(|choice| choice.name == name));
                values.extend(
                    named
                        .or(all.get(index))
                        .map(|node| (object, apply.with(node.last()))),
                );
            }
        }
        values
    }

    /// Whether it is no package, or one whose declarations cannot be completed later.
    pub fn is_finished(&mut self, scope: ScopeId) -> bool {
        self[scope].region != Region::Package
            || self[scope].completes.is_some()
            || self.body_of(scope).is_none()
    }

    /// Whether the user has written an `"="` for a record inside this type.
    pub fn hides_user_equality(&mut self, ty: TypeId) -> bool {
        let mut parts = self.types_within(ty).into_iter().skip(1);
        parts.any(|part| matches!(self.shape(part), Shape::Record) && self.has_user_equality(part))
    }

    pub fn has_user_equality(&mut self, ty: TypeId) -> bool {
        self.neighbours(ty, "\"=\"".into()).into_iter().any(|sub| {
            let first = self
                .profile(sub)
                .parameters
                .first()
                .map(|parameter| self.base(parameter.ty));
            !self.is_built_in(self[sub].name)
                && first.is_some_and(|type_id| self.ancestors(ty).contains(&type_id))
        })
    }

    pub fn is_anonymous(&mut self, ty: TypeId) -> bool {
        let root = self.root(ty);
        (self.declaration_of(root)).is_some_and(|placed| placed.node.kind == Kind::AccessType)
    }
}
