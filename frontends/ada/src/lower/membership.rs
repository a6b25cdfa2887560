//! Membership tests, and the choices of alternatives.

use super::Lowerer;
use super::code::{equal, not, prim, truth};
use super::places::Lvalue;
use super::values::any;
use crate::semantics::{Placed, Shape, TypeId};
use crate::syntax::{Kind, Node};
use deadlock_model::{Expr, Prim};

impl<'a> Lowerer<'a> {
    /// The type of a membership test, which a literal takes from the choices.
    pub(super) fn tested_type(&mut self, test: Placed<'a>) -> TypeId {
        let (own, choice) = (self.names.type_of(test.part(0)), test.part(1));
        let is_literal = own.is_universal() || test.node.part(0).kind == Kind::CharacterLiteral;
        match (
            is_literal || own == TypeId::UNKNOWN,
            self.names.is_range(choice),
        ) {
            (false, _) => own,
            (true, true) => self.names.subtype(choice),
            (true, false) => self.names.operand_type(&[test.part(0), choice]),
        }
    }

    /// Whether a value is one of the choices of a membership test or an alternative.
    pub(super) fn is_among(
        &mut self,
        subject: Expr,
        ty: TypeId,
        at: Placed<'a>,
        choices: impl Iterator<Item = &'a Node>,
    ) -> Expr {
        let subject = if matches!(subject, Expr::Var(_)) {
            subject
        } else {
            self.code.fix(subject)
        };
        let test = |choice: &'a Node| {
            let choice = at.with(choice);
            if !self.names.is_range(choice) {
                let is_record = matches!(self.names.shape(ty), Shape::Record);
                if (is_record && self.names.has_user_equality(ty))
                    || self.names.hides_user_equality(ty)
                {
                    self.unmodelled(choice.node, "The \"=\" that this calls was not followed.");
                }
                let base = self.names.unconstrained(ty);
                let operands = vec![subject.clone(), self.value(choice, base)];
                return self.predefined("=", operands, ty);
            }
            let own = self.names.range_of_type(choice, ty);
            let is_inside = self.is_inside(&subject, ty, own, choice.node);
            self.and_predicates(is_inside, &subject, own)
        };
        let tests: Vec<Expr> = choices.map(test).collect();
        any(tests)
    }

    /// Whether a value of one type meets the constraints of a subtype.
    fn is_inside(&mut self, subject: &Expr, ty: TypeId, own: TypeId, at: &Node) -> Expr {
        let designated = self.names.designated_or_self(own);
        if designated != own
            && self.names.is_tagged(designated)
            && self.names.base(own) != self.names.base(ty)
        {
            return self.unmodelled(at, "This membership test is not modelled.");
        }
        if self.has_composite_constraint(own) || self.names.is_tagged(own) {
            let result = match self.names.is_tagged(own) {
                true => self.has_tag(subject.clone(), own),
                false => truth(true),
            };
            let result = self.code.new_var(result);
            let end = self.code.only_if(Expr::Var(result));
            let differ = |a: &Expr, b: &Expr| not(equal(a.clone(), b.clone()));
            let is_outside = self.violates(&Lvalue::Value(subject.clone()), own, differ);
            self.code.assign(result, not(is_outside));
            self.code.place(end);
            return Expr::Var(result);
        }
        if let (Shape::Real, None, Some(_)) = (
            self.names.shape(own),
            self.names.constraint(own),
            self.names.written_range(own),
        ) {
            return Expr::Unknown;
        }
        let is_bounded = match self.names.shape(own) {
            Shape::Real => self.names.constraint(own).is_some(),
            shape => matches!(
                shape,
                Shape::Integer(_) | Shape::Modular(_) | Shape::Boolean | Shape::Foreign
            ),
        };
        if !is_bounded {
            return truth(true);
        }
        let ((low, high), position) = (
            self.subtype_bounds(own),
            self.position_of(subject.clone(), ty),
        );
        not(prim(
            Prim::Or,
            [
                prim(Prim::Less, [position.clone(), low]),
                prim(Prim::Less, [high, position]),
            ],
        ))
    }
}
