//! Atomic accesses and fences.

use deadlock_model::{Access, Expr, MemoryOp, MemoryOrder, Prim, TaskOp, Update};

use super::code::{Code, as_int, equal, int, not, number, truth};
use super::operators::negated;
use super::places::Lvalue;
use super::{Lowerer, Target, Use, Value};
use crate::library::{self, Atomic, Gives, Ordering};
use crate::operator::Operator;
use crate::sources::Outcome;
use crate::syntax::{Expression, Extent};
use crate::types::{Integer, Kind, Type};

/// The order of an operation, and that of a compare-exchange that fails.
pub(super) struct Orders(Expr, Expr);

impl Orders {
    pub fn seq_cst() -> Self {
        Self(int(library::SEQ_CST), int(library::SEQ_CST))
    }
}

/// Writes the operation once for each order that the value may be.
fn with_order(
    code: &mut Code,
    order: &Expr,
    write: &dyn Fn(&mut Code, MemoryOrder) -> Expr,
) -> Expr {
    if let Some(known) = as_int(order) {
        return write(code, library::memory_order(known));
    }
    let (result, past) = (code.var(), code.label());
    for value in library::RELAXED..=library::SEQ_CST {
        let is_it = match value {
            library::SEQ_CST => truth(true),
            _ => equal(order.clone(), int(value)),
        };
        code.when(is_it, |code| {
            let own = write(code, library::memory_order(value));
            code.assign(result, own);
            code.jump(past);
        });
    }
    code.place(past);
    Expr::Var(result)
}

impl<'a> Lowerer<'a> {
    fn atomic_load(&mut self, address: Expr, order: &Expr) -> Expr {
        with_order(&mut self.code, order, &|code, order| {
            code.memory(MemoryOp::Load(Access::Atomic(order)), [address.clone()])
        })
    }

    fn update(&mut self, update: Update, operands: &[Expr], orders: &Orders) -> Expr {
        with_order(&mut self.code, &orders.0, &|code, success| {
            let write = |code: &mut Code, failure| {
                code.memory(MemoryOp::Update(update, success, failure), operands)
            };
            match update {
                Update::CompareExchange => with_order(code, &orders.1, &write),
                _ => write(code, success),
            }
        })
    }

    /// An order that is not constant may be of either kind.
    pub(super) fn note_order(&mut self, order: Option<i64>) {
        if !self.is_evaluated {
            return;
        }
        let here = self.code.span;
        let note = |first: &mut Option<_>| *first = Some(first.map_or(here, |span| here.min(span)));
        if matches!(order, None | Some(library::SEQ_CST)) {
            note(&mut self.first_stronger_order);
        }
        if matches!(order, None | Some(library::RELAXED | library::CONSUME)) {
            note(&mut self.first_weaker_order);
        }
    }

    pub(super) fn atomic(
        &mut self,
        mut atomic: Atomic,
        ordering: Ordering,
        arguments: &'a [Expression],
        at: Extent,
    ) -> Outcome<Value> {
        let (operands, rest) = arguments.split_at(atomic.operands());
        let mut orders = Vec::new();
        for (index, argument) in rest.iter().enumerate() {
            let order = self.value_as(argument, &Integer::INT.into())?;
            match &mut atomic {
                Atomic::CompareExchange { is_weak } if ordering == Ordering::Gnu && index == 0 => {
                    *is_weak = as_int(&order) != Some(0);
                }
                _ => orders.push(self.code.share(order)),
            }
        }
        if let Atomic::CompareExchange { is_weak } = &mut atomic {
            *is_weak &= !self.body.retries && !self.is_litmus;
        }
        orders.extend(match (ordering, atomic) {
            (Ordering::SequentiallyConsistent, _) => Some(int(library::SEQ_CST)),
            (Ordering::ReleaseAcquire, Atomic::Exchange) => Some(int(library::ACQUIRE)),
            (Ordering::ReleaseAcquire, _) => Some(int(library::RELEASE)),
            _ => None,
        });
        self.locate(at);
        let Some((pointer, operands)) = operands.split_first() else {
            self.note(at, || match as_int(&orders[0]) {
                Some(library::SEQ_CST) => Use::Fence(None),
                Some(_) => Use::Nothing,
                None => Use::Fence(rest.first().map(|order| order.at)),
            });
            with_order(&mut self.code, &orders[0], &|code, order| {
                code.task(TaskOp::Fence(order), [])
            });
            return Ok(Value::void());
        };
        orders
            .iter()
            .for_each(|order| self.note_order(as_int(order)));
        let place = self.pointee(pointer)?;
        match (&place.ty.kind, atomic, ordering) {
            (Kind::Unsupported(reason), ..) => self.refuse(*reason),
            (Kind::Pointer(_), Atomic::Fetch(..), Ordering::Gnu) => {
                self.refuse("arithmetic on the bytes of a pointer is not supported")
            }
            _ if !place.ty.is_scalar() => {
                self.refuse("an atomic operation needs an integer or a pointer")
            }
            _ => {
                self.note_atomic(
                    atomic,
                    Target {
                        is_local: false,
                        ..Target::new(pointer, true, &place)
                    },
                    operands,
                    at,
                )?;
                let orders = Orders(orders[0].clone(), orders[orders.len() - 1].clone());
                self.atomic_access(atomic, place, (operands, &orders), at)
            }
        }
    }

    fn atomic_access(
        &mut self,
        atomic: Atomic,
        place: Lvalue,
        (operands, orders): (&'a [Expression], &Orders),
        at: Extent,
    ) -> Outcome<Value> {
        let ty = place.ty.unqualified();
        if let Atomic::Fetch(operator, gives) = atomic {
            let operand = self.value(&operands[0])?;
            self.locate(at);
            return self.fetch(place, (operator, operand), gives, orders);
        }
        let address = self.address_of(place)?.expr;
        let value = match operands.last() {
            Some(last) => self.value_as(last, &ty)?,
            None => int((atomic == Atomic::TestAndSet).into()),
        };
        self.locate(at);
        let expr = match atomic {
            Atomic::Load => self.atomic_load(address, &orders.0),
            Atomic::Exchange | Atomic::TestAndSet => {
                self.update(Update::Exchange, &[address, value], orders)
            }
            Atomic::CompareExchange { is_weak } => {
                let slot = self.pointee(&operands[0])?;
                if !slot.ty.is_like(&ty) {
                    return self
                        .refuse("the expected value must have the type of the atomic object");
                }
                let slot = self.shared(slot);
                let expected = self.read(slot.clone())?;
                let (slot_type, expected) = (expected.ty.clone(), self.convert(expected, &ty)?);
                self.locate(at);
                let (old, success) = match is_weak {
                    true => self.weak_compare_exchange(address, value, expected, orders),
                    false => self.compare_exchange(address, value, expected, orders),
                };
                let (success, past) = (self.code.copy(success), self.code.label());
                self.code.unless(not(success.clone()), past);
                let old = self.convert(Value::new(old, ty), &slot_type)?;
                self.store(slot, old)?;
                self.code.place(past);
                return Ok(Value::new(number(success), Integer::BOOL));
            }
            Atomic::CompareAndSwap(gives) => {
                let expected = self.value_as(&operands[0], &ty)?;
                self.locate(at);
                let (old, success) = self.compare_exchange(address, value, expected, orders);
                if gives == Gives::Success {
                    return Ok(Value::new(number(self.code.copy(success)), Integer::BOOL));
                }
                old
            }
            _ => {
                with_order(&mut self.code, &orders.0, &|code, order| {
                    let access = match atomic {
                        Atomic::Init => Access::Volatile,
                        _ => Access::Atomic(order),
                    };
                    code.memory(MemoryOp::Store(access), [address.clone(), value.clone()])
                });
                return Ok(Value::void());
            }
        };
        Ok(Value::new(self.require_set(expr, &ty), ty))
    }

    /// Where it fails for no reason, it is a load.
    fn weak_compare_exchange(
        &mut self,
        address: Expr,
        value: Expr,
        expected: Expr,
        orders: &Orders,
    ) -> (Expr, Expr) {
        let address = self.code.share(address);
        let (old, success) = (self.code.var(), self.code.var());
        let (fails, past) = (self.code.label(), self.code.label());
        let choice = self.code.task(TaskOp::Choose, [int(2)]);
        self.code.unless(equal(choice, int(0)), fails);
        let (read, is_expected) = self.compare_exchange(address.clone(), value, expected, orders);
        self.code.assign(old, read);
        self.code.assign(success, is_expected);
        self.code.jump(past);
        self.code.place(fails);
        let read = self.atomic_load(address, &orders.1);
        self.code.assign(old, read);
        self.code.assign(success, truth(false));
        self.code.place(past);
        (Expr::Var(old), Expr::Var(success))
    }

    /// Gives the value that was read, and whether it was the expected one.
    fn compare_exchange(
        &mut self,
        address: Expr,
        value: Expr,
        expected: Expr,
        orders: &Orders,
    ) -> (Expr, Expr) {
        let expected = self.code.share(expected);
        let old = self.update(
            Update::CompareExchange,
            &[address, value, expected.clone()],
            orders,
        );
        // It is compared as it is stored.
        let old = self.require_set(old, &Type::void_pointer());
        (old.clone(), equal(old, expected))
    }

    pub(super) fn fetch(
        &mut self,
        place: Lvalue,
        (operator, mut operand): (Operator, Value),
        gives: Gives,
        orders: &Orders,
    ) -> Outcome<Value> {
        let (ty, given) = (place.ty.unqualified(), self.integer_type(&operand)?);
        operand.expr = self.code.share(operand.expr);
        let is_bitwise = matches!(operator, Operator::And | Operator::Or | Operator::Xor);
        let (primitive, by, width) = match (&ty.kind, operator) {
            (Kind::Pointer(_), Operator::Add | Operator::Subtract) => {
                self.require_elements(&ty)?;
                let count = operand.expr.clone();
                (
                    Prim::Advance,
                    if operator == Operator::Add {
                        count
                    } else {
                        negated(count)
                    },
                    Integer::LONG,
                )
            }
            (&Kind::Integer(integer), _) if integer != Integer::BOOL || is_bitwise => {
                let common = if operator.is_shift() {
                    integer.promoted()
                } else {
                    integer.common(given)
                };
                (
                    operator.primitive(common),
                    self.convert(operand.clone(), &common.into())?,
                    integer,
                )
            }
            _ => {
                return self.refuse(format!(
                    "an atomic `{}` does not apply to this object",
                    operator.spelling()
                ));
            }
        };
        let address = self.address_of(place)?.expr;
        let operands = [address, by, int(width.bits.into()), truth(width.signed)];
        let old = self.update(Update::Apply(primitive), &operands, orders);
        let old = Value::new(self.require_set(old, &ty), ty.clone());
        if gives == Gives::Old {
            return Ok(old);
        }
        let new = self.binary(operator, old, operand)?;
        let expr = match ty.integer() {
            Some(integer) => super::conversions::wrap(new.expr, integer),
            None => new.expr,
        };
        Ok(Value { expr, ty })
    }
}
