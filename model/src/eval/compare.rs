//! Equality and order where either side may be unknown.

use super::{Eval, Evaluator};
use crate::bounds::LIST_COMPARED_BY_ELEMENT;
use crate::{Kinds, Prim, Question, Symbol, Term, Value};

impl Evaluator<'_> {
    pub fn equal(&mut self, mut a: Value, mut b: Value) -> Eval<bool> {
        loop {
            (a, b) = (self.resolve(a), self.resolve(b));
            if a == b || !(self.heap.has_unknown(a) || self.heap.has_unknown(b)) {
                return Ok(a == b);
            }
            if self.heap.is_unknown(a) {
                return self.unknown_equals(a, b);
            }
            if self.heap.is_unknown(b) {
                return self.unknown_equals(b, a);
            }
            return match (self.heap.term(a).clone(), self.heap.term(b).clone()) {
                (Term::Cons(x, xs), Term::Cons(y, ys)) if self.equal(x, y)? => {
                    (a, b) = (xs, ys);
                    continue;
                }
                (Term::Tuple(x), Term::Tuple(y)) | (Term::Map(x, None), Term::Map(y, None)) => {
                    self.all_equal(&x, &y)
                }
                (Term::Closure(f, x), Term::Closure(g, y)) if f == g => self.all_equal(&x, &y),
                (Term::Named(m, f), Term::Named(n, g)) => self.all_equal(&[m, f], &[n, g]),
                (Term::Map(..), Term::Map(..)) => self.opaquely_equal(a, b),
                _ => Ok(false),
            };
        }
    }

    fn all_equal(&mut self, a: &[Value], b: &[Value]) -> Eval<bool> {
        // A known difference settles it without a question about the parts before it.
        let differ = |(x, y): (&Value, &Value)| {
            x != y && !self.heap.has_unknown(*x) && !self.heap.has_unknown(*y)
        };
        if a.len() != b.len() || a.iter().zip(b).any(differ) {
            return Ok(false);
        }
        for (x, y) in a.iter().zip(b) {
            if !self.equal(*x, *y)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn opaquely_equal(&mut self, a: Value, b: Value) -> Eval<bool> {
        let answer = self.heap.applied(Prim::Equal, &[a.min(b), a.max(b)]);
        self.is_true(answer)
    }

    fn unknown_equals(&mut self, unknown: Value, other: Value) -> Eval<bool> {
        match (
            self.heap.term(unknown).clone(),
            self.heap.term(other).clone(),
        ) {
            (Term::Unknown(Symbol::Offset(base, by)), Term::Int(number)) => {
                let number = self.heap.int(number.saturating_sub(by));
                self.ask(Question::Reached(base, number))
            }
            (_, Term::Unknown(_)) if self.split_offset(unknown).0 == self.split_offset(other).0 => {
                Ok(false)
            }
            (_, Term::Nil) => self.ask(Question::Kind(unknown, Kinds::NIL)),
            (_, Term::Tuple(parts)) => match self.tuple_parts(unknown, parts.len())? {
                Some(items) => self.all_equal(&items, &parts),
                None => Ok(false),
            },
            (_, Term::Cons(head, tail)) if self.heap.depth(other) <= LIST_COMPARED_BY_ELEMENT => {
                match self.uncons(unknown)? {
                    Some((own_head, own_tail)) => {
                        self.all_equal(&[own_head, own_tail], &[head, tail])
                    }
                    None => Ok(false),
                }
            }
            (_, Term::Cons(..) | Term::Map(..) | Term::Closure(..) | Term::Named(..))
                if self.heap.has_unknown(other) =>
            {
                Ok(self.is_kind(unknown, Kinds::of(self.heap.term(other)))?
                    && self.opaquely_equal(unknown, other)?)
            }
            _ => self.ask(Question::Same(unknown, other)),
        }
    }

    fn split_offset(&self, value: Value) -> (Value, i64) {
        match self.heap.term(value) {
            Term::Unknown(Symbol::Offset(base, by)) => (*base, *by),
            _ => (value, 0),
        }
    }

    pub(super) fn less(&mut self, a: Value, b: Value) -> Eval<bool> {
        let (a, b) = (self.resolve(a), self.resolve(b));
        let ((a_base, a_by), (b_base, b_by)) = (self.split_offset(a), self.split_offset(b));
        let may_be_number = |value| {
            self.heap.is_unknown(value)
                && self.facts.kinds(self.heap, value).overlaps(Kinds::NUMBER)
        };
        match (self.heap.as_int(a), self.heap.as_int(b)) {
            (None, Some(limit)) if may_be_number(a) => self.ask(Question::AtMost(
                a_base,
                limit.saturating_sub(a_by).saturating_sub(1),
            )),
            (Some(limit), None) if may_be_number(b) => {
                Ok(!self.ask(Question::AtMost(b_base, limit.saturating_sub(b_by)))?)
            }
            _ if a_base == b_base => Ok(a_by < b_by),
            _ => {
                let answer = self.facts.less(self.heap, a, b);
                self.is_true(answer)
            }
        }
    }
}
