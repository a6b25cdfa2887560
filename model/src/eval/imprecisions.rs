//! Notices where an evaluation goes on without knowing what a real run does.

use super::Evaluator;
use crate::{Prim, Symbol, Term, UNSET, Value};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub enum Imprecision {
    /// A check was taken to pass, although its operand could not be computed.
    Unchecked,
    /// A variable that has no value yet decided something.
    Unset,
    /// A value that could not be computed decided something, and both ways were followed.
    Guess,
    /// A library call was taken to succeed and to do no more than its model shows.
    Unmodelled,
}

impl Evaluator<'_> {
    /// An input is assumed to pass a check, but a lost value may well fail it in every run.
    pub(super) fn note_check_of(&mut self, operands: &[Value]) {
        let is_lost = |value: &Value| self.heap.is_unknown(*value) && self.heap.is_lost(*value);
        if operands.iter().any(is_lost) {
            self.imprecision = Some(Imprecision::Unchecked);
        }
    }

    pub(super) fn note_number_outside(&mut self, value: Value, low: Value, high: Value) {
        let [value, low, high] = [value, low, high].map(|value| self.heap.as_number(value));
        if value.is_some() && (value < low || high < value) {
            self.imprecision = Some(Imprecision::Unchecked);
        }
    }

    pub(super) fn note_decision_by(&mut self, value: Value) {
        if let Term::Unknown(Symbol::Applied(Prim::Opaque, operands)) = self.heap.term(value)
            && matches!(operands[..], [name] if self.heap.as_atom(name).is_some_and(|name| name == UNSET))
        {
            self.imprecision = Some(Imprecision::Unset);
        }
    }
}
