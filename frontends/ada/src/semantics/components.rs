//! What arrays, records, tasks and protected objects are made of.

use super::scopes::Entities;
use super::types::{Contents, Shape};
use super::{Item, Names, ObjectId, Placed, Region, ScopeId, TypeId};
use crate::syntax::{Kind, Node};
use deadlock_model::{Interner, Name};

fn index_definitions<'a>(array: Placed<'a>) -> impl Iterator<Item = Placed<'a>> {
    (array.node.parts_before("of")).map(move |node| array.with(node))
}

impl<'a> Names<'a> {
    /// The subtype of each index of an array type, constrained where the array is.
    pub fn indexes(&mut self, ty: TypeId) -> Vec<TypeId> {
        let ranges = self.index_ranges(ty).or_else(|| match self.shape(ty) {
            Shape::Array(Some(placed)) => Some(index_definitions(placed).collect()),
            _ => None,
        });
        let indexes: Vec<TypeId> = ranges
            .into_iter()
            .flatten()
            .map(|range| self.subtype(range))
            .collect();
        if indexes.is_empty() {
            vec![TypeId::INTEGER]
        } else {
            indexes
        }
    }

    /// `None` if the array type is not constrained.
    pub fn index_ranges(&mut self, ty: TypeId) -> Option<Vec<Placed<'a>>> {
        match (self.constraint(ty), self.shape(ty)) {
            (Some(placed), Shape::Array(definition)) => {
                let ranges = placed.node.arguments().iter();
                let ranges: Vec<_> = ranges.map(|range| placed.with(range.last())).collect();
                let marks = definition.into_iter().flat_map(index_definitions);
                for (range, mark) in ranges.iter().zip(marks) {
                    let index = self.subtype(mark);
                    self.range_of_type(*range, index);
                }
                Some(ranges)
            }
            (_, Shape::Array(Some(placed)))
                if placed.node.child(Kind::IndexSubtypeDefinition).is_none()
                    && !self.is_unconstrained_view(ty) =>
            {
                Some(index_definitions(placed).collect())
            }
            _ => None,
        }
    }

    pub fn element(&mut self, ty: TypeId) -> TypeId {
        match self.shape(ty) {
            Shape::Array(Some(placed)) => placed
                .after("of")
                .map_or(TypeId::UNKNOWN, |mark| self.subtype_in(placed.node, mark)),
            Shape::Array(None) if [TypeId::STRING, TypeId::ANY_STRING].contains(&self.root(ty)) => {
                TypeId::CHARACTER
            }
            _ => TypeId::UNKNOWN,
        }
    }

    /// The scope of the discriminants, components and operations that a type itself declares.
    pub fn components(&mut self, ty: TypeId) -> Option<ScopeId> {
        if self[ty].components.is_some() {
            return self[ty].components;
        }
        let Placed { node, env } = self.declaration_of(ty)?;
        let list = node
            .child(Kind::RecordDefinition)
            .or(node.child(Kind::Members));
        list.or(node.child(Kind::Parameters))
            .or((node.kind == Kind::Task).then_some(node))?;
        let scope = self.add_scope(Region::Type(ty), Some(env), Some(node.part(0)));
        self[ty].components = Some(scope);
        let discriminants = self.declare_parameters(scope, node);
        self[scope]
            .items
            .extend(discriminants.into_iter().map(Item::Object));
        self.declare_items(scope, list.into_iter().flat_map(|list| &list.children));
        Some(scope)
    }

    /// The discriminants and components of a type, those of its ancestors first.
    pub fn fields(&mut self, ty: TypeId) -> Vec<ObjectId> {
        let scopes: Vec<ScopeId> = self
            .lineage(ty)
            .into_iter()
            .rev()
            .filter_map(|ty| self.components(ty))
            .collect();
        scopes
            .into_iter()
            .flat_map(|scope| self.objects_of(scope))
            .collect()
    }

    pub fn objects_of(&self, scope: ScopeId) -> Vec<ObjectId> {
        let object = |item: &Item| match item {
            Item::Object(object) => Some(*object),
            _ => None,
        };
        self[scope].items.iter().filter_map(object).collect()
    }

    /// The component or the operations that a selector names.
    pub fn members(&mut self, ty: TypeId, name: Name) -> Entities<'a> {
        let mut scopes = self.lineage(ty).into_iter();
        let found = scopes.find_map(|ty| {
            let scope = self.components(ty)?;
            let found: Entities = self.declared_in(scope.env(), name).collect();
            (!found.is_empty()).then_some(found)
        });
        found.unwrap_or_default()
    }

    /// The subtypes of what an object holds directly.
    fn parts_of(&mut self, ty: TypeId) -> Vec<TypeId> {
        match self.shape(ty) {
            Shape::Array(_) => vec![self.element(ty)],
            Shape::Record | Shape::Protected => {
                let fields = self.fields(ty).into_iter();
                fields.map(|field| self.object_type(field)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The base type first, and then once each those of its parts at any depth.
    pub fn types_within(&mut self, ty: TypeId) -> Interner<TypeId> {
        let (mut all, mut next) = (Interner::from_iter([self.base(ty)]), 0);
        while let Some(&ty) = all.get_index(next) {
            next += 1;
            all.extend(self.parts_of(ty).into_iter().map(|part| self.base(part)));
        }
        all
    }

    pub fn contents(&mut self, ty: TypeId) -> Contents {
        if let Some(known) = self[ty].contents {
            return known;
        }
        self[ty].contents = Some(Contents::default());
        let shape = self.shape(ty);
        let parts = self.parts_of(ty);
        let declarations: Vec<&Node> = self
            .lineage(ty)
            .into_iter()
            .filter_map(|ty| Some(self.declaration_of(ty)?.node))
            .collect();
        let is_limited =
            matches!(shape, Shape::Record) && declarations.iter().any(|node| node.has("limited"));
        let has_atomic = matches!(shape, Shape::Record)
            && self
                .fields(ty)
                .into_iter()
                .any(|field| self.is_atomic(field));
        let own = Contents {
            tasks: matches!(shape, Shape::Task),
            protected: matches!(shape, Shape::Protected),
            controlled: self.is_controlled(ty),
            identity: matches!(shape, Shape::Task | Shape::Protected)
                || is_limited
                || has_atomic
                || (matches!(shape, Shape::Record | Shape::Array(_)) && self.is_atomic_type(ty))
                || self.is_tagged(ty),
        };
        let contents = parts
            .into_iter()
            .fold(own, |all, part| all.or(self.contents(part)));
        let controlled = contents.controlled && !self.is_store(ty);
        *self[ty].contents.insert(Contents {
            controlled,
            ..contents
        })
    }

    pub fn is_controlled(&mut self, ty: TypeId) -> bool {
        let root = self.root(ty);
        self.declaration_of(root).is_some_and(|placed| {
            self[placed.env.scope]
                .unit
                .is_some_and(|unit| unit == "ada.finalization")
        })
    }
}
