//! What a module calls, which is known without its code.

use deadlock_model::{Callee, Expr, Instr, Literal, Name, Prim};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::Lowered;

/// A module, a function and its arity.
pub type Call = (Name, Name, u32);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Profile {
    /// `None` for a file without code.
    pub name: Option<Name>,
    /// Of other modules, sorted.
    pub calls: Vec<Call>,
}

impl Profile {
    pub fn of(code: &Lowered) -> Self {
        let Some(unit) = &code.unit else {
            return Self::default();
        };
        let mut calls = FxHashSet::default();
        for instr in unit.functions.iter().flat_map(|function| &function.code) {
            if let Instr::Call { callee, args, .. } = instr
                && let Callee::Foreign { module, name, .. } = **callee
            {
                calls.insert((module, name, args.len() as u32));
            }
            instr.walk_operands(&mut |expr| {
                if let Expr::Prim(Prim::FunctionNamed, parts) = expr
                    && let [
                        Expr::Literal(Literal::Atom(module)),
                        Expr::Literal(Literal::Atom(name)),
                        Expr::Literal(Literal::Int(arity)),
                    ] = parts[..]
                {
                    calls.insert((module, name, arity as u32));
                }
            });
        }
        let mut calls = Vec::from_iter(calls.into_iter().filter(|call| call.0 != unit.name));
        calls.sort_unstable();
        Self {
            name: Some(unit.name),
            calls,
        }
    }
}
