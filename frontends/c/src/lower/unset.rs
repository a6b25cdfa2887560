//! Variables and allocations that have no value yet. To read one is a failure.

use deadlock_model::{Expr, Prim, UNSET};

use super::Lowerer;
use super::code::{atom, int, not, prim};
use super::conversions::wrap;
use super::places::{Location, Lvalue};
use crate::types::{Integer, Type};

/// What the scalars of a new object hold, where no initializer says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DefaultValue {
    Zero,
    Unset,
    /// Another member of their union has the value.
    Spoiled,
}

impl DefaultValue {
    pub fn value(self) -> Expr {
        match self {
            Self::Zero => int(0),
            Self::Unset => atom(UNSET),
            Self::Spoiled => atom(super::unions::SPOILED),
        }
    }
}

impl Lowerer<'_> {
    /// A struct may be copied with parts that are unset, so those can turn up in any other.
    pub(super) fn may_be_unset(&self, place: &Lvalue) -> bool {
        place.ty.is_scalar()
            && match &place.location {
                Location::Local(local, keys) => local.starts_unset || !keys.is_empty(),
                Location::Memory(_) => true,
                Location::Temporary(value) => matches!(value, Expr::Prim(Prim::Component, _)),
            }
    }

    /// Gives the value, once it is known to be one. It may have been stored with the other sign.
    pub(super) fn require_set(&mut self, value: Expr, ty: &Type) -> Expr {
        if self.is_litmus {
            return value;
        }
        let value = self.code.share(value);
        let is_set = not(prim(Prim::IsUnset, [value.clone()]));
        (self.code).fail_unless(is_set, "reads a value that was never set");
        match ty.integer().filter(|integer| *integer != Integer::BOOL) {
            Some(integer) => wrap(value, integer),
            None => value,
        }
    }
}
