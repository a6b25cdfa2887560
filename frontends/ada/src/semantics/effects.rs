//! Whether it matters how often an expression is evaluated.

use super::{Entity, Names, Placed, Shape, TypeId};
use crate::policies;
use crate::syntax::{Kind, Node};

impl<'a> Names<'a> {
    /// Whether evaluating it calls a function of the scanned code, which may have an effect.
    pub fn calls_user_code(&mut self, placed: Placed<'a>) -> bool {
        let mut names = Vec::new();
        placed.node.walk(&mut |node| {
            let is_name = matches!(node.kind, Kind::Identifier | Kind::SelectedComponent);
            names.extend(is_name.then_some(node));
            true
        });
        names.into_iter().any(|name| {
            let entities = self.candidates(placed.with(name)).entities;
            self.has_users_subprogram(&entities)
        })
    }

    pub(super) fn has_users_subprogram(&self, entities: &[Entity]) -> bool {
        (entities.iter())
            .any(|entity| matches!(entity, Entity::Sub(sub) if !self.is_built_in(self[*sub].name)))
    }

    /// The model leaves out the expressions of pragmas, aspects and representation clauses.
    pub(super) fn count_calls_in_marks(&mut self, item: Placed<'a>) {
        let own =
            matches!(item.node.kind, Kind::Pragma | Kind::Representation).then_some(item.node);
        let aspects = item
            .node
            .all(Kind::AspectSpecification)
            .flat_map(Node::parts);
        for mark in own.into_iter().chain(aspects) {
            if policies::is_evaluated(&mark.part(0).name)
                && self.calls_user_code(item.with(mark.last()))
            {
                self.gap(mark, "The call in it is not followed.");
            }
        }
    }

    /// Whether each evaluation can give another value.
    pub fn varies(&mut self, placed: Placed<'a>) -> bool {
        placed.node.contains(|node| node.kind == Kind::Allocator) || self.calls_user_code(placed)
    }

    /// Whether two objects of a type may start with different values.
    pub fn has_varying_default(&mut self, ty: TypeId) -> bool {
        self.types_within(ty).into_iter().any(|ty| {
            matches!(self.shape(ty), Shape::Record)
                && (self.fields(ty).into_iter())
                    .any(|field| self[field].initial.is_some_and(|value| self.varies(value)))
        })
    }
}
