//! String literals, which take the bounds and the element type of their context.

use super::Lowerer;
use super::aggregates::Dimension;
use super::certainty::is_surely_less;
use super::code::int;
use super::constraints::Bounds;
use crate::semantics::{Placed, Shape, TypeId};
use deadlock_model::{Expr, Literal};

impl<'a> Lowerer<'a> {
    pub(super) fn string_literal(&mut self, placed: Placed<'a>, ty: TypeId) -> Expr {
        let bounds = self.dimensions(ty).and_then(|all| all.into_iter().next());
        self.string_within(placed, ty, bounds)
    }

    pub(super) fn string_within(
        &mut self,
        placed: Placed<'a>,
        ty: TypeId,
        bounds: Option<Bounds>,
    ) -> Expr {
        let Shape::Array(Some(_)) = self.names.shape(ty) else {
            return (self.names.literal(placed)).map_or(Expr::Unknown, Expr::Literal);
        };
        let (index, element) = (self.names.index_subtypes(ty)[0], self.names.element(ty));
        self.text_at(placed, (index, bounds), element)
    }

    /// A string literal as an array of the user's own type, or as a row of one.
    pub(super) fn text_at(
        &mut self,
        placed: Placed<'a>,
        (index, wanted): Dimension,
        element: TypeId,
    ) -> Expr {
        let Some(Literal::Bytes(bytes)) = self.names.literal(placed) else {
            return Expr::Unknown;
        };
        let root = self.names.root(element);
        let range = self
            .names
            .static_range(element)
            .filter(|_| self.names.declaration_of(root).is_none());
        let suits = |(low, high)| {
            bytes
                .iter()
                .all(|byte| (low..=high).contains(&i64::from(*byte)))
        };
        if !range.is_some_and(suits) {
            return self.unmodelled(
                placed.node,
                "A string of this element type is not modelled.",
            );
        }
        let own = self.positional_bounds(bytes.len(), index, &wanted);
        self.check_range(&own, index);
        let widest = self.names.widest_range(index);
        if let Some((lowest, _)) = widest.filter(|_| bytes.is_empty()) {
            self.fail_if(is_surely_less(&own.1, &int(lowest)));
        } else if bytes.is_empty() && wanted.is_none() {
            self.count_expected_check();
        }
        self.slid(
            Expr::Literal(Literal::Bytes(bytes)),
            &[wanted.unwrap_or(own)],
        )
    }
}
