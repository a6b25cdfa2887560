//! `offsetof`, and the way from a member to the struct around it that `container_of` takes.

use deadlock_model::{Expr, Prim};

use super::Lowerer;
use super::code::{atom, choose, equal, int, prim};
use crate::operator::Operator;
use crate::sources::Outcome;
use crate::syntax::{Expression, ExpressionKind, Unary};
use crate::types::{Field, Type};

impl<'a> Lowerer<'a> {
    /// The struct and the fields that lead to the member, if it is `offsetof` or `&((T *)0)->member`.
    pub(super) fn offset_path(
        &mut self,
        offset: &'a Expression,
    ) -> Outcome<Option<(Type, Vec<Field>)>> {
        let (ty, names) = match &*offset.without_casts().kind {
            ExpressionKind::OffsetOf(ty, name) => (self.type_of(ty)?, vec![*name]),
            ExpressionKind::Unary(Unary::AddressOf, member) => {
                let (mut whole, mut names) = (member, Vec::new());
                while let ExpressionKind::Member(inner, name) = &*whole.kind {
                    names.insert(0, *name);
                    whole = inner;
                }
                let ExpressionKind::Unary(Unary::Dereference, pointer) = &*whole.kind else {
                    return Ok(None);
                };
                if names.is_empty() || self.try_constant(pointer)? != Some(0) {
                    return Ok(None);
                }
                (self.unevaluated(|this| this.place(whole))?.0.ty, names)
            }
            _ => return Ok(None),
        };
        let mut fields: Vec<Field> = Vec::new();
        for name in names {
            let steps = self.fields_to(fields.last().map_or(&ty, |field| &field.ty), name)?;
            fields.extend(steps.into_iter().map(|step| step.1));
        }
        Ok(Some((ty, fields)))
    }

    pub(super) fn offset(&self, (ty, fields): (Type, Vec<Field>)) -> Outcome<Expr> {
        self.layout(&ty)?;
        Ok(int(fields
            .iter()
            .map(|field| field.offset.cast_signed())
            .sum()))
    }

    /// The pointer, if the operand takes the offset of a member of its pointee from an address.
    pub(super) fn container(
        &mut self,
        ty: &Type,
        operand: &'a Expression,
    ) -> Outcome<Option<Expr>> {
        let (Some(pointee), ExpressionKind::Binary(Operator::Subtract, member, offset)) =
            (ty.pointee(), &*operand.without_casts().kind)
        else {
            return Ok(None);
        };
        let Some((_, fields)) = self
            .offset_path(offset)?
            .filter(|pair| pair.0.is_like(pointee))
        else {
            return Ok(None);
        };
        let minuend = match &*member.kind {
            ExpressionKind::Cast(ty, _) => self.type_of(ty)?,
            _ => self.unevaluated(|this| this.value(member))?.0.ty,
        };
        let counts_bytes =
            |unit: &Type| unit.is_void() || unit.integer().is_some_and(|integer| integer.bits == 8);
        if !minuend.pointee().is_none_or(counts_bytes) {
            return Ok(None);
        }
        let member = self.value(member.without_casts())?.expr;
        let is_first = fields.iter().all(|field| field.offset == 0);
        let keys = fields.iter().map(|field| atom(field.key)).collect();
        Ok(Some(self.outwards(member, keys, is_first)))
    }

    /// The address of the whole in which these keys lead to the part. Null stays null for a first part.
    pub(super) fn outwards(&mut self, part: Expr, keys: Vec<Expr>, is_first: bool) -> Expr {
        let part = self.code.share(part);
        let step = |inner, key| prim(Prim::Container, [inner, key]);
        let whole = keys.into_iter().rev().fold(part.clone(), step);
        match is_first {
            true => choose(equal(part, int(0)), int(0), whole),
            false => whole,
        }
    }
}
