//! Integers of a fixed width, arithmetic on addresses, and read-modify-writes.

use super::{Eval, Evaluator, Stop};
use crate::{Prim, Term, Update, Value, WordOp};

impl Evaluator<'_> {
    pub(super) fn wrap(&mut self, value: Value, bits: Value, signed: Value) -> Value {
        let (Some(number), Some(bits @ 1..64)) = (self.heap.as_int(value), self.heap.as_int(bits))
        else {
            return value;
        };
        let (spare, raised) = (64 - bits, number << (64 - bits));
        self.heap.int(if signed == Value::TRUE {
            raised >> spare
        } else {
            (raised.cast_unsigned() >> spare).cast_signed()
        })
    }

    pub(super) fn word(&mut self, op: WordOp, a: Value, b: Value) -> Eval<Value> {
        match (self.heap.term(a), self.heap.term(b)) {
            (&Term::Int(a), &Term::Int(b)) => Ok(self.heap.int(op.apply(a, b).ok_or(Stop::Fault)?)),
            (Term::Unknown(_), _) | (_, Term::Unknown(_)) => {
                Ok(self.heap.applied(Prim::Word(op), &[a, b]))
            }
            _ => self.address_arithmetic(Prim::Word(op), a, b),
        }
    }

    pub(super) fn advance(&mut self, address: Value, count: Value) -> Eval<Value> {
        match *self.heap.term(address) {
            _ if self.heap.as_int(count) == Some(0) => Ok(address),
            Term::Address(array, index) if self.heap.as_atom(index).is_none() => {
                let index = self.apply(Prim::Add, &[index, count])?;
                Ok(self.heap.make(Term::Address(array, index)))
            }
            Term::Unknown(_) => Ok(self.heap.applied(Prim::Advance, &[address, count])),
            _ => Err(Stop::Fault),
        }
    }

    /// Where no composite is around the part, the result is only good for getting the part again.
    pub(super) fn container(&mut self, part: Value, key: Value) -> Value {
        match *self.heap.term(part) {
            // The first two keys name a block and a variable.
            Term::Address(whole, value) if value == key && self.heap.path_of(part).len() > 2 => {
                whole
            }
            Term::Unknown(_) => self.heap.applied(Prim::Container, &[part, key]),
            _ => {
                let outwards = self.heap.tuple(&[key]);
                self.heap.make(Term::Address(part, outwards))
            }
        }
    }

    pub(super) fn distance(&mut self, a: Value, b: Value) -> Eval<Value> {
        match (self.heap.term(a), self.heap.term(b)) {
            _ if a == b => Ok(self.heap.int(0)),
            (&Term::Address(value, i), &Term::Address(other, j)) if value == other => {
                self.apply(Prim::Subtract, &[i, j])
            }
            (Term::Unknown(_), _) | (_, Term::Unknown(_)) => {
                Ok(self.heap.applied(Prim::Distance, &[a, b]))
            }
            // Between separate arrays only the sign means anything.
            _ => Ok(self.sign(self.address_order(a, b))),
        }
    }

    /// What a read-modify-write with these operands writes after it has read `old`, if anything.
    pub fn updated(
        &mut self,
        update: Update,
        old: Value,
        operands: &[Value],
    ) -> Eval<Option<Value>> {
        let (old, operand) = (self.resolve(old), operands[1]);
        Ok(match update {
            Update::Exchange => Some(operand),
            Update::CompareExchange => self.equal(old, operands[2])?.then_some(operand),
            // The object has no value yet, which is for the caller to report.
            Update::Apply(_) if self.heap.as_atom(old).is_some() => None,
            Update::Apply(prim) => {
                let exact = self.apply(prim, &[old, operand])?;
                Some(self.wrap(exact, operands[2], operands[3]))
            }
        })
    }
}
