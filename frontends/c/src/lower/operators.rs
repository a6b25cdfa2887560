//! Arithmetic, comparisons and assignments.

use deadlock_model::{Expr, Prim, WordOp};

use super::atomics::Orders;
use super::code::{as_int, equal, int, not, number, prim};
use super::conversions::{resize, wrap};
use super::places::{Location, Lvalue};
use super::{Lowerer, Target, Use, Value};
use crate::library::{self, Gives};
use crate::operator::Operator;
use crate::sources::Outcome;
use crate::syntax::{Expression, ExpressionKind, Unary};
use crate::types::{Integer, Kind, Type};

fn compare(operator: Operator, a: Expr, b: Expr) -> Value {
    let holds = match operator {
        Operator::Equal => equal(a, b),
        Operator::NotEqual => not(equal(a, b)),
        Operator::Less => prim(Prim::Less, [a, b]),
        Operator::Greater => prim(Prim::Less, [b, a]),
        Operator::LessOrEqual => not(prim(Prim::Less, [b, a])),
        _ => not(prim(Prim::Less, [a, b])),
    };
    Value::new(number(holds), Integer::INT)
}

/// Both operands are already of this type.
fn arithmetic(operator: Operator, a: Expr, b: Expr, ty: Integer) -> Value {
    if let Some(result) = as_int(&a)
        .zip(as_int(&b))
        .and_then(|(a, b)| operator.fold(a, b, ty))
    {
        return Value::new(
            int(result),
            if operator.is_comparison() {
                Integer::INT
            } else {
                ty
            },
        );
    }
    if operator.is_comparison() {
        if ty == Integer::SIZE && operator.primitive(ty) == Prim::Less {
            let sign = prim(Prim::Word(WordOp::UnsignedCompare), [a, b]);
            return compare(operator, sign, int(0));
        }
        return compare(operator, a, b);
    }
    let exact = prim(operator.primitive(ty), [a, b]);
    // Signed overflow is undefined, so a signed sum or difference need not be wrapped.
    let may_leave = match operator {
        Operator::Add | Operator::Subtract => !ty.signed,
        _ => matches!(operator, Operator::Multiply | Operator::ShiftLeft),
    };
    Value::new(if may_leave { wrap(exact, ty) } else { exact }, ty)
}

pub(super) fn negated(count: Expr) -> Expr {
    arithmetic(Operator::Subtract, int(0), count, Integer::LONG).expr
}

impl<'a> Lowerer<'a> {
    pub(super) fn unary(&mut self, operator: Unary, operand: Value) -> Outcome<Value> {
        match operator {
            Unary::Not => Ok(Value::new(
                number(not(self.truth_of(operand)?)),
                Integer::INT,
            )),
            Unary::Minus => self.binary(Operator::Subtract, Value::int(0), operand),
            Unary::Complement => self.binary(Operator::Xor, operand, Value::int(-1)),
            _ => Ok(Value::new(
                operand.expr.clone(),
                self.integer_type(&operand)?.promoted(),
            )),
        }
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        left: Value,
        right: Value,
    ) -> Outcome<Value> {
        let (a, b) = (left.expr, right.expr);
        Ok(match (&left.ty.kind, &right.ty.kind, operator) {
            (&Kind::Integer(integer), Kind::Integer(_), _) if operator.is_shift() => {
                arithmetic(operator, a, b, integer.promoted())
            }
            (&Kind::Integer(integer), &Kind::Integer(other), _) => {
                let ty = integer.common(other);
                arithmetic(operator, resize(a, integer, ty), resize(b, other, ty), ty)
            }
            (_, _, Operator::Equal | Operator::NotEqual)
                if left.ty.is_scalar() && right.ty.is_scalar() =>
            {
                compare(operator, a, b)
            }
            (Kind::Pointer(_), Kind::Pointer(_), _) if operator.is_comparison() => {
                compare(operator, prim(Prim::Distance, [a, b]), int(0))
            }
            (Kind::Pointer(_), Kind::Pointer(_), Operator::Subtract) => {
                self.require_elements(&left.ty)?;
                Value::new(prim(Prim::Distance, [a, b]), Integer::LONG)
            }
            (Kind::Pointer(_), Kind::Integer(_), Operator::Add) => self.advance(a, left.ty, b)?,
            (Kind::Pointer(_), Kind::Integer(_), Operator::Subtract) => {
                self.advance(a, left.ty, negated(b))?
            }
            (Kind::Integer(_), Kind::Pointer(_), Operator::Add) => self.advance(b, right.ty, a)?,
            _ => {
                return self.refuse(format!(
                    "`{}` does not apply to these operands",
                    operator.spelling()
                ));
            }
        })
    }

    pub(super) fn require_elements(&self, pointer: &Type) -> Outcome<()> {
        match pointer
            .pointee()
            .and_then(|element| self.structs.layout(element))
        {
            Some(_) => Ok(()),
            None => {
                self.refuse("arithmetic on a pointer to something without a size is not supported")
            }
        }
    }

    fn advance(&self, pointer: Expr, ty: Type, count: Expr) -> Outcome<Value> {
        self.require_elements(&ty)?;
        let is_still = as_int(&count) == Some(0);
        Ok(Value::new(
            if is_still {
                pointer
            } else {
                prim(Prim::Advance, [pointer, count])
            },
            ty,
        ))
    }

    pub(super) fn assign(
        &mut self,
        whole: &Expression,
        target: &'a Expression,
        source: &'a Expression,
    ) -> Outcome<Value> {
        let place = self.place(target)?;
        let ty = place.ty.unqualified();
        if matches!(ty.kind, Kind::Opaque(_)) && self.try_constant(source)? == Some(0) {
            return self.store(place, int(0)).map(|()| Value::void());
        }
        if let (Kind::Opaque(_), ExpressionKind::Compound(_, initializer)) =
            (&ty.kind, &*source.kind)
        {
            let state = self.initial_value(&ty, initializer)?.expr;
            return self.store(place, state).map(|()| Value::void());
        }
        let value = self.value_as(source, &ty)?;
        self.locate(whole.at);
        if self.is_rewritten(&place)? {
            self.note(whole.at, || {
                Use::Write(Target::new(target, false, &place), source.at)
            });
            self.note_passed(source)?;
        }
        let expr = self.store_and_keep(place, value)?;
        Ok(Value { expr, ty })
    }

    /// Gives what was stored.
    fn store_and_keep(&mut self, place: Lvalue, value: Expr) -> Outcome<Expr> {
        match &place.location {
            Location::Local(local, keys) if keys.is_empty() => {
                self.code.assign(local.var, value);
                // The result may be used. If it is not, `discard` takes this back.
                self.body.findings.read.insert(local.key);
                Ok(Expr::Var(local.var))
            }
            _ => {
                let value = self.code.share(value);
                self.store(place, value.clone())?;
                Ok(value)
            }
        }
    }

    /// A compound assignment, or with no source `++` or `--`.
    pub(super) fn modify(
        &mut self,
        whole: &Expression,
        operator: Operator,
        (target, source): (&'a Expression, Option<&'a Expression>),
        gives: Gives,
    ) -> Outcome<Value> {
        let place = self.place(target)?;
        let operand = source.map_or(Ok(Value::int(1)), |source| self.value(source))?;
        self.locate(whole.at);
        if self.is_rewritten(&place)? {
            let operand = source
                .map(|expression| expression.at)
                .zip(operand.ty.integer());
            let (target, is_atomic) = (
                Target::new(target, false, &place),
                place.ty.qualifiers.is_atomic,
            );
            self.note(whole.at, || Use::Modify {
                target,
                operator,
                operand,
                gives,
                is_atomic,
            });
        }
        let place = self.shared(place);
        if place.ty.qualifiers.is_atomic && matches!(place.location, Location::Memory(_)) {
            self.note_order(Some(library::SEQ_CST));
            return self.fetch(place, (operator, operand), gives, &Orders::seq_cst());
        }
        let mut old = self.read(place.clone())?;
        if gives == Gives::Old && !matches!(place.location, Location::Memory(_)) {
            old.expr = self.code.copy(old.expr);
        }
        let new = self.binary(operator, old.clone(), operand)?;
        let new = self.convert(new, &place.ty)?;
        let new = self.store_and_keep(place, new)?;
        Ok(if gives == Gives::Old {
            old
        } else {
            Value {
                expr: new,
                ty: old.ty,
            }
        })
    }
}
