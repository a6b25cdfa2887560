//! Addresses that are used as numbers. They have no numeric value, but an order and a few spare bits.

use std::cmp::Ordering;

use super::{Eval, Evaluator, Stop};
use crate::{Origin, Prim, Term, Value, WordOp};

/// The low bits that alignment leaves to the program. An address with any of them set is a pair.
const TAG: i64 = 3;

impl Evaluator<'_> {
    fn untagged(&self, value: Value) -> Option<(Value, i64)> {
        match self.heap.term(value) {
            Term::Address(..) => Some((value, 0)),
            Term::Tuple(parts) => match parts[..] {
                [address, tag] if matches!(self.heap.term(address), Term::Address(..)) => {
                    Some((address, self.heap.as_int(tag)?))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Arithmetic on operands that are not both numbers. What depends on the layout is unknown.
    pub(super) fn address_arithmetic(&mut self, prim: Prim, a: Value, b: Value) -> Eval<Value> {
        let ((address, tag), other) = match (self.untagged(a), self.untagged(b)) {
            (None, None) => return Err(Stop::Fault),
            (Some(pair), Some(other)) if prim == Prim::Word(WordOp::UnsignedCompare) => {
                let order = self.address_order(pair.0, other.0);
                return Ok(self.sign(order.map(|order| order.then(pair.1.cmp(&other.1)))));
            }
            (Some(pair), _) => (pair, self.heap.as_int(b)),
            (_, Some(pair)) if prim != Prim::Word(WordOp::Subtract) => (pair, self.heap.as_int(a)),
            (_, Some(pair)) => (pair, None),
        };
        let tag = match (prim, other) {
            (Prim::BitAnd, Some(mask @ 0..=TAG)) => return Ok(self.heap.int(tag & mask)),
            (Prim::BitAnd, Some(mask)) if mask | TAG == -1 => Some(tag & mask),
            (Prim::BitOr, Some(bits)) => Some(tag | bits),
            (Prim::BitXor, Some(bits)) => Some(tag ^ bits),
            (Prim::Word(WordOp::Add), Some(count)) => tag.checked_add(count),
            (Prim::Word(WordOp::Subtract), Some(count)) => tag.checked_sub(count),
            _ => None,
        };
        Ok(match tag {
            Some(0) => address,
            Some(tag @ 1..=TAG) => {
                let tag = self.heap.int(tag);
                self.heap.tuple(&[address, tag])
            }
            _ => self.supply.unknown(self.heap, Origin::Blurred),
        })
    }

    /// Blocks lie in one arbitrary order, after null. `None` where the order of fields decides.
    pub(super) fn address_order(&self, a: Value, b: Value) -> Option<Ordering> {
        let (a, b) = (self.heap.path_of(a), self.heap.path_of(b));
        // The key after the block's name is that of a whole variable.
        match a.iter().zip(&b).position(|(a, b)| a != b) {
            None => (a.is_empty() || b.is_empty() || a == b).then(|| a.len().cmp(&b.len())),
            Some(depth @ (0 | 1)) => Some(a[depth].cmp(&b[depth])),
            Some(depth) => Some(
                self.heap
                    .as_int(a[depth])?
                    .cmp(&self.heap.as_int(b[depth])?),
            ),
        }
    }

    pub(super) fn sign(&mut self, order: Option<Ordering>) -> Value {
        match order {
            Some(order) => self.heap.int(order as i64),
            None => self.supply.unknown(self.heap, Origin::Blurred),
        }
    }
}
