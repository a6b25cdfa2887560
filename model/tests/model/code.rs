//! Short ways to write expressions and programs.

use deadlock_model::{Clause, Expr, Function, Literal, Pattern, Prim, Program, Var};

pub const NIL: Expr = Expr::Literal(Literal::Nil);

pub fn int(number: i64) -> Expr {
    Expr::Literal(Literal::Int(number))
}

pub fn float(number: f64) -> Expr {
    Expr::Literal(Literal::Float(number))
}

pub fn atom(name: &str) -> Expr {
    Expr::Literal(Literal::Atom(name.into()))
}

pub fn text(text: &str) -> Expr {
    Expr::Literal(Literal::Text(text.into()))
}

pub fn bytes(bytes: &[u8]) -> Expr {
    Expr::Literal(Literal::Bytes(bytes.into()))
}

pub fn var(number: u32) -> Expr {
    Expr::Var(Var(number))
}

pub fn tuple(parts: &[Expr]) -> Expr {
    Expr::Tuple(parts.into())
}

pub fn list(items: &[Expr]) -> Expr {
    Expr::List([items, &[NIL]].concat().into())
}

/// Of keys and values, alternating.
pub fn map(parts: &[Expr]) -> Expr {
    Expr::Map(parts.into())
}

pub fn prim(prim: Prim, operands: &[Expr]) -> Expr {
    Expr::Prim(prim, operands.into())
}

pub fn bind(number: u32) -> Pattern {
    Pattern::Bind(Var(number))
}

pub fn clause(pattern: Pattern, guards: &[Expr], target: u32) -> Clause {
    Clause {
        patterns: [pattern].into(),
        guards: guards.into(),
        target,
    }
}

pub fn program(functions: Vec<Function>) -> Program {
    Program {
        policies: deadlock_model::Policies::SHARED_MEMORY,
        files: Vec::new(),
        modules: Vec::new(),
        functions,
        modules_by_name: Default::default(),
        foreign: Default::default(),
        fault: atom("badarg"),
        gaps: Vec::new(),
        systems: Vec::new(),
        symbols: Default::default(),
        loops: Vec::new(),
        locking: Default::default(),
    }
}
