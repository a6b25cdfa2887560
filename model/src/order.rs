//! The total order of values.

use std::cmp::Ordering;

use crate::{Heap, Kinds, Term, Value};

impl Heap {
    /// `None` if the order depends on an unknown.
    pub fn compare(&self, mut a: Value, mut b: Value) -> Option<Ordering> {
        // The loop follows the tails of lists, which can be too long for recursion.
        while a != b {
            if let (Some(x), Some(y)) = (self.as_number(a), self.as_number(b)) {
                return match (self.as_int(a), self.as_int(b)) {
                    (Some(x), Some(y)) => Some(x.cmp(&y)),
                    _ => x.partial_cmp(&y),
                };
            }
            return match (self.term(a), self.term(b)) {
                (Term::Unknown(_), _) | (_, Term::Unknown(_)) => None,
                (Term::Cons(x, xs), Term::Cons(y, ys)) => match self.compare(*x, *y)? {
                    Ordering::Equal => {
                        (a, b) = (*xs, *ys);
                        continue;
                    }
                    order => Some(order),
                },
                (Term::Atom(x), Term::Atom(y)) => Some(x.as_str().cmp(y.as_str())),
                (Term::Bytes(x), Term::Bytes(y)) => Some(x.cmp(y)),
                (Term::Tuple(x), Term::Tuple(y)) | (Term::Map(x, None), Term::Map(y, None)) => {
                    self.compare_all(x, y)
                }
                (Term::Map(..), Term::Map(..)) => None,
                (Term::Process(x), Term::Process(y)) => Some(x.cmp(y)),
                (x, y) => Some(
                    Kinds::of(x)
                        .rank()
                        .cmp(&Kinds::of(y).rank())
                        .then(a.cmp(&b)),
                ),
            };
        }
        Some(Ordering::Equal)
    }

    fn compare_all(&self, a: &[Value], b: &[Value]) -> Option<Ordering> {
        if a.len() != b.len() {
            return Some(a.len().cmp(&b.len()));
        }
        let mut orders = a.iter().zip(b).map(|(x, y)| self.compare(*x, *y));
        orders
            .find(|order| *order != Some(Ordering::Equal))
            .unwrap_or(Some(Ordering::Equal))
    }

    pub(crate) fn as_number(&self, value: Value) -> Option<f64> {
        match self.term(value) {
            Term::Int(number) => Some(*number as f64),
            Term::Float(bits) => Some(f64::from_bits(*bits)),
            _ => None,
        }
    }

    /// Where a key belongs among others: known keys in their own order, and then the rest.
    pub fn key_order(&self, a: Value, b: Value) -> Ordering {
        let by_value = match (self.has_unknown(a), self.has_unknown(b)) {
            (false, false) => self.compare(a, b).unwrap_or(Ordering::Equal),
            (x, y) => x.cmp(&y),
        };
        by_value.then(a.cmp(&b))
    }
}
