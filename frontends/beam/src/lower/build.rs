//! Short ways to write expressions and patterns.

use deadlock_model::{Callee, Effect, Expr, Literal, Name, Pattern, Prim};

pub(super) const NIL: Expr = Expr::Literal(Literal::Nil);

pub(crate) fn atom(name: impl Into<Name>) -> Expr {
    Expr::Literal(Literal::Atom(name.into()))
}

pub(super) fn int(number: i64) -> Expr {
    Expr::Literal(Literal::Int(number))
}

pub(super) fn text(text: &str) -> Expr {
    if text.is_empty() {
        NIL
    } else {
        Expr::Literal(Literal::Text(text.into()))
    }
}

pub(super) fn tuple<const N: usize>(parts: [Expr; N]) -> Expr {
    Expr::Tuple(parts.into())
}

pub(crate) fn prim<const N: usize>(prim: Prim, operands: [Expr; N]) -> Expr {
    Expr::Prim(prim, operands.into())
}

pub(crate) fn not(operand: Expr) -> Expr {
    prim(Prim::Not, [operand])
}

pub(crate) fn opaque(name: &str, operands: Vec<Expr>) -> Expr {
    Expr::Prim(
        Prim::Opaque,
        [atom(name)].into_iter().chain(operands).collect(),
    )
}

pub(super) fn is_atom(name: &str) -> Pattern {
    Pattern::Equal(atom(name))
}

/// Joins the operands of `And` or `Or` in a balanced tree, so that a long guard is not a deep one.
pub(crate) fn chain(operator: Prim, mut operands: Vec<Expr>) -> Expr {
    if operands.len() <= 1 {
        return operands.pop().unwrap_or(Expr::Unknown);
    }
    let second_half = operands.split_off(operands.len() / 2);
    prim(
        operator,
        [chain(operator, operands), chain(operator, second_half)],
    )
}

/// The exception of a failed match, such as `{badmatch, Value}`.
pub(super) fn mismatch(reason: &str, value: Expr) -> Expr {
    tuple([atom("error"), tuple([atom(reason), value])])
}

pub(super) fn error(reason: &str) -> Expr {
    tuple([atom("error"), atom(reason)])
}

/// The linker finds the function, or its effect.
pub(crate) fn by_name(module: Name, name: Name) -> Callee {
    Callee::Foreign {
        module,
        name,
        effect: Effect::Unknown,
    }
}
