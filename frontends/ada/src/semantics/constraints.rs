//! The constraints that a declaration writes, and what they ask of a value.

use super::{Item, Meaning, Names, ObjectId, Placed, Region, Role, ScopeId, Shape, TypeId, Want};
use crate::syntax::{Kind, Node};

/// The subtype indications and ranges with a constraint, apart from those of its components.
fn indications(declaration: &Node) -> Vec<&Node> {
    let root = match declaration.kind {
        Kind::Object => declaration.subtype(),
        Kind::SubtypeDeclaration | Kind::EntryDeclaration => declaration.parts().nth(1),
        Kind::Type => declaration.after("is"),
        _ => None,
    };
    let mut found = Vec::new();
    if let Some(root) = root {
        root.walk(&mut |node| {
            let is_range = node.kind == Kind::Attribute && node.name == "range";
            if is_range || matches!(node.kind, Kind::Constrained | Kind::Apply | Kind::Range) {
                found.push(node);
            }
            matches!(node.kind, Kind::ArrayTypeDefinition | Kind::AccessType)
        });
    }
    found
}

pub(super) fn has_constraints(declaration: &Node) -> bool {
    let has_parts = |kind| declaration.child(kind).is_some();
    has_parts(Kind::RecordDefinition)
        || has_parts(Kind::Members)
        || !indications(declaration).is_empty()
}

fn holds(outer: &Node, inner: &Node) -> bool {
    let (outer, inner) = (outer.span, inner.span);
    outer.file == inner.file && outer.start <= inner.start && inner.end <= outer.end
}

impl<'a> Names<'a> {
    /// What elaborating a declaration evaluates.
    pub fn indications(&mut self, mut declaration: Placed<'a>) -> Vec<Placed<'a>> {
        let mut types = self[declaration.env.scope].types.iter().copied();
        let declared = types.rfind(|ty| {
            let own = self.declaration_of(*ty);
            own.is_some_and(|placed| std::ptr::eq(placed.node, declaration.node))
        });
        let mut inner = Vec::new();
        if let Some(components) = declared.and_then(|ty| self.components(ty)) {
            if declaration.node.child(Kind::Parameters).is_some() {
                declaration.env = components.env();
            }
            for declaration in self.constrained_declarations(components) {
                inner.extend(self.indications(declaration));
            }
        }
        let own = indications(declaration.node).into_iter();
        let own: Vec<_> = own.map(|node| declaration.with(node)).collect();
        [own, inner].concat()
    }

    /// A declaration of several objects or components evaluates its constraint for each.
    pub fn count_shared_constraints(&mut self, declaration: Placed<'a>) {
        let mut lists = Vec::new();
        declaration.node.walk(&mut |node| {
            let is_list = node.kind == Kind::Object && node.parts_before(":").count() > 1;
            lists.extend(is_list.then_some(node));
            node.kind != Kind::Object
        });
        for indication in self.indications(declaration) {
            if lists.iter().any(|list| holds(list, indication.node))
                && self.calls_user_code(indication)
            {
                self.gap(
                    indication.node,
                    "It is evaluated once, and not for each of these names.",
                );
            }
        }
    }

    pub fn constrained_declarations(&self, scope: ScopeId) -> Vec<Placed<'a>> {
        let declaration = |item: &Item<'a>| match item {
            Item::Constraints(placed) => Some(*placed),
            _ => None,
        };
        self[scope].items.iter().filter_map(declaration).collect()
    }

    /// The declaration whose elaboration evaluates this part of a constraint once and for all.
    pub fn elaborator_of(&mut self, part: Placed<'a>) -> Option<Placed<'a>> {
        let scope = match self[part.env.scope].region {
            Region::Type(_) if self.is_per_object(part) => return None,
            Region::Type(_) => self[part.env.scope].parent?.scope,
            _ => part.env.scope,
        };
        let mut all = self.constrained_declarations(scope).into_iter();
        let declaration = all.find(|placed| holds(placed.node, part.node))?;
        let mut indications = self.indications(declaration).into_iter();
        (indications.any(|indication| holds(indication.node, part.node))).then_some(declaration)
    }

    /// Whether it names a discriminant or the current instance of the type that it is written in.
    pub fn is_per_object(&self, part: Placed<'a>) -> bool {
        let scope = &self[part.env.scope];
        let Region::Type(_) = scope.region else {
            return false;
        };
        let mut names = vec![scope.name];
        let objects = self.objects_of(part.env.scope).into_iter();
        let discriminants = objects.filter(|object| self[*object].role == Role::Discriminant);
        names.extend(discriminants.map(|object| self[object].name.name));
        (part.node).contains(|node| node.kind == Kind::Identifier && names.contains(&node.name))
    }

    /// Whether a component is given the object around it, and so is initialized after the others.
    pub fn is_late(&self, field: ObjectId) -> bool {
        let whole = self[self[field].env.scope].name;
        (self[field].declaration).contains(|node| node.takes_access() && node.part(0).name == whole)
    }

    /// Whether the subtype alone tells the bounds or the discriminants of its objects.
    pub fn is_fixed(&mut self, ty: TypeId) -> bool {
        let parts = match self.shape(ty) {
            Shape::Array(_) => self.index_ranges(ty).unwrap_or_default(),
            _ => Vec::from_iter(self.constraint(ty)),
        };
        !parts.is_empty() && parts.into_iter().all(|part| !self.is_per_object(part))
    }

    /// The subtype of what an access subtype designates, with the constraint of either.
    pub fn designated_subtype(&mut self, access: TypeId) -> TypeId {
        let designated = self.designated_or_self(access);
        match self.constraint(access).filter(|_| designated != access) {
            Some(constraint) => self.constrained_like(designated, constraint),
            None => designated,
        }
    }

    /// The discriminants that its objects have, and not those that they pass on to a parent.
    pub fn discriminants(&mut self, ty: TypeId) -> Vec<ObjectId> {
        let mut all = self.fields(ty);
        all.retain(|object| self[*object].role == Role::Discriminant);
        let scope = all.last().map(|object| self[*object].env.scope);
        all.retain(|object| Some(self[*object].env.scope) == scope);
        all
    }

    /// Whether an assignment can change the discriminants of a variable of this subtype.
    pub fn is_mutable(&mut self, ty: TypeId) -> bool {
        let discriminants = self.discriminants(ty);
        let has_default = |object: &ObjectId| self[*object].initial.is_some();
        discriminants.first().is_some_and(has_default) && self.constraint(ty).is_none()
    }

    /// Whether a variable keeps its discriminants. `None` if that depends on the caller.
    pub fn is_constrained(&mut self, variable: Placed<'a>) -> Option<bool> {
        let ty = self.type_of(variable);
        if !self.is_mutable(ty) {
            return Some(true);
        }
        match self.meaning(variable, Want::ANY) {
            Meaning::Referenced(_) => None,
            Meaning::Dereference(pointer) => {
                // An object that was not allocated may be unconstrained.
                let access = self.type_of(pointer);
                let root = self.root(access);
                let is_general = self.declaration_of(root).is_none_or(|placed| {
                    let definition = placed.node.child(Kind::AccessType);
                    definition.is_none_or(|node| node.has("all"))
                });
                (!is_general).then_some(true)
            }
            Meaning::Conversion(_, operand) => {
                self.deeper(|names| names.is_constrained(operand))?
            }
            Meaning::Object(object) => match (self[object].role, self[object].initial) {
                (Role::Renaming, Some(renamed)) => {
                    self.deeper(|names| names.is_constrained(renamed))?
                }
                (Role::Parameter(_), _) => None,
                _ => Some(false),
            },
            _ => Some(false),
        }
    }

    /// The subtype of each index of an array type, as its definition gives it.
    pub fn index_subtypes(&mut self, ty: TypeId) -> Vec<TypeId> {
        let root = self.root(ty);
        match root {
            TypeId::STRING => vec![TypeId::POSITIVE],
            _ if matches!(self.shape(root), Shape::Array(Some(_))) => self.indexes(root),
            _ => vec![TypeId::ANY_INTEGER; self.indexes(ty).len()],
        }
    }

    /// The range of `T'Base` for a discrete type.
    pub fn widest_range(&mut self, ty: TypeId) -> Option<(i64, i64)> {
        let root = self.root(ty);
        self.base_range(ty).or_else(|| self.static_range(root))
    }

    /// The values that GNAT computes with for a signed integer type, without an overflow.
    pub fn base_range(&mut self, ty: TypeId) -> Option<(i64, i64)> {
        if !matches!(self.shape(ty), Shape::Integer(_)) || !self.is_number(ty) {
            return None;
        }
        let root = self.root(ty);
        let (low, high) = self.static_range(root)?;
        let mut ranges = [8, 16, 32, 64].into_iter().map(|bits| {
            let high = i64::MAX >> (64 - bits);
            (-high - 1, high)
        });
        ranges.find(|range| range.0 <= low && high <= range.1)
    }
}
