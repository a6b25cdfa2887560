//! Conditions that hold only where their operands are known, so that a check splits no run.

use super::code::{equal, not, prim, truth};
use super::values::any;
use deadlock_model::{Expr, Literal, Prim};

/// A condition that is false where one of its operands is unknown, and so splits no run.
pub(super) fn surely<'e>(operands: impl IntoIterator<Item = &'e Expr>, condition: Expr) -> Expr {
    let variable = operands
        .into_iter()
        .filter(|operand| !matches!(operand, Expr::Literal(_)));
    let is_unknown = |value: &Expr| prim(Prim::IsExcused, [value.clone()]);
    match Vec::from_iter(variable.map(is_unknown)) {
        tests if tests.is_empty() => condition,
        tests => prim(Prim::And, [not(any(tests)), condition]),
    }
}

pub(super) fn as_int(value: &Expr) -> Option<i64> {
    match value {
        Expr::Literal(Literal::Int(number)) => Some(*number),
        _ => None,
    }
}

pub(super) fn is_surely_less(a: &Expr, b: &Expr) -> Expr {
    match as_int(a).zip(as_int(b)) {
        Some((a, b)) => truth(a < b),
        None => surely([a, b], prim(Prim::Less, [a.clone(), b.clone()])),
    }
}

pub(super) fn surely_differ(a: &Expr, b: &Expr) -> Expr {
    match (a, b) {
        (Expr::Literal(_), Expr::Literal(_)) => truth(a != b),
        _ => surely([a, b], not(equal(a.clone(), b.clone()))),
    }
}
