//! Converts values between types.

use deadlock_model::{Expr, Prim};

use super::code::{address, as_int, atom, choose, equal, int, is_nonzero, number, prim, truth};
use super::{Lowerer, Value};
use crate::sources::Outcome;
use crate::syntax::{Expression, ExpressionKind};
use crate::types::{Integer, Kind, Type};

/// Cuts any integer to the type.
pub(super) fn wrap(value: Expr, ty: Integer) -> Expr {
    match as_int(&value) {
        Some(value) => int(ty.wrap(value)),
        None if ty.bits == 64 => value,
        None => prim(Prim::Wrap, [value, int(ty.bits.into()), truth(ty.signed)]),
    }
}

pub(super) fn resize(value: Expr, from: Integer, to: Integer) -> Expr {
    match to {
        _ if to.holds(from) => value,
        Integer::BOOL => number(is_nonzero(value)),
        _ => wrap(value, to),
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn value_as(&mut self, expression: &'a Expression, ty: &Type) -> Outcome<Expr> {
        let value = match &*expression.kind {
            ExpressionKind::Call(callee, arguments) => {
                self.call(callee, arguments, expression.at, Some(ty))?
            }
            _ => self.value(expression)?,
        };
        self.locate(expression.at);
        self.convert(value, ty)
    }

    pub(super) fn condition(&mut self, expression: &'a Expression) -> Outcome<Expr> {
        let value = self.value(expression)?;
        self.locate(expression.at);
        self.truth_of(value)
    }

    pub(super) fn truth_of(&self, value: Value) -> Outcome<Expr> {
        if !value.ty.is_scalar() {
            return self.refuse("a condition must be a number or a pointer");
        }
        Ok(is_nonzero(value.expr))
    }

    pub(super) fn integer_type(&self, value: &Value) -> Outcome<Integer> {
        value
            .ty
            .integer()
            .map_or_else(|| self.refuse("this operand must be an integer"), Ok)
    }

    pub(super) fn convert(&mut self, value: Value, ty: &Type) -> Outcome<Expr> {
        match (&value.ty.kind, &ty.kind) {
            (_, Kind::Void) => Ok(int(0)),
            (_, Kind::Unsupported(reason)) => self.refuse(*reason),
            (Kind::Integer(from), Kind::Integer(to)) => Ok(resize(value.expr, *from, *to)),
            (Kind::Pointer(pointee), Kind::Integer(to)) => {
                // As an integer it can go anywhere. A `void *` is taken to carry a number.
                if *to != Integer::BOOL && (!pointee.is_void() || self.is_private(&value.expr)) {
                    self.note_unknown_passed(self.code.span);
                }
                Ok(resize(value.expr, Integer::SIZE, *to))
            }
            (Kind::Integer(_), Kind::Pointer(_)) => Ok(value.expr),
            (Kind::Pointer(from), Kind::Pointer(to)) => self.repoint(value.expr, from, to),
            (Kind::Struct(from), Kind::Struct(to)) if from == to => Ok(value.expr),
            (Kind::Void, _) => self.refuse("this has no value"),
            _ => self.refuse("this value cannot be converted to the type that is needed"),
        }
    }

    /// The keys that lead from an aggregate to a part of this type at its start.
    fn first_part(&self, whole: &Type, part: &Type) -> Option<Vec<Expr>> {
        if whole.is_like(part) {
            return Some(Vec::new());
        }
        let (key, first) = match &whole.kind {
            Kind::Array(element, _) => (int(0), Type::clone(element)),
            Kind::Struct(id)
                if self.structs.is_union(whole) && self.structs.stored_fields(*id).len() > 1 =>
            {
                return None;
            }
            Kind::Struct(id) => (self.structs.fields(*id).first())
                .map(|field| (atom(field.key), field.ty.clone()))?,
            _ => return None,
        };
        Some([vec![key], self.first_part(&first, part)?].concat())
    }

    /// A pointer to an aggregate can also become one to its first part, and the reverse.
    fn repoint(&mut self, pointer: Expr, from: &Type, to: &Type) -> Outcome<Expr> {
        if from.is_void() || to.is_void() || as_int(&pointer).is_some() {
            return Ok(pointer);
        }
        let Some(keys) = self.first_part(from, to) else {
            return match self
                .first_part(to, from)
                .filter(|_| matches!(from.kind, Kind::Struct(_)))
            {
                Some(keys) => Ok(self.outwards(pointer, keys, true)),
                None => self.refuse(
                    "this cast would reinterpret the bytes of an object, which is not supported",
                ),
            };
        };
        if keys.is_empty() {
            return Ok(pointer);
        }
        let pointer = self.code.share(pointer);
        Ok(choose(
            equal(pointer.clone(), int(0)),
            int(0),
            keys.into_iter().fold(pointer, address),
        ))
    }
}
