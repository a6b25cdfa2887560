//! What a file calls and names, which is known without its code.

use deadlock_model::{Callee, Expr, Instr, Literal, Name, Prim, is_elixir_module};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::lower::Unit;
use crate::{Call, Lowered};

/// The function of `fun M:F/A`, before linking.
pub(crate) fn named_fun(expr: &Expr) -> Option<Call> {
    match expr {
        Expr::Prim(Prim::FunctionNamed, parts)
            if let [module, name, Expr::Literal(Literal::Int(arity))] = &parts[..] =>
        {
            Some((module.as_atom()?, name.as_atom()?, *arity as u32))
        }
        _ => None,
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Profile {
    /// None for a file without code.
    pub modules: Vec<Name>,
    /// Of other files' modules, sorted.
    pub calls: Vec<Call>,
    /// The atoms that it writes, its behaviours, and the types for which it implements a protocol.
    pub atoms: Vec<Name>,
    /// Those that it may give to a process or a table.
    pub given_names: Vec<Name>,
    /// It exports a `main/0`.
    pub has_main: bool,
}

impl Profile {
    pub fn of(code: &Lowered) -> Self {
        let modules = Vec::from_iter(code.units().map(|unit| unit.name));
        let (mut calls, mut given_names) = (FxHashSet::default(), Vec::new());
        let mut atoms =
            FxHashSet::from_iter(code.units().flat_map(|unit| &unit.behaviours).copied());
        atoms.extend(
            code.units()
                .filter_map(|unit| Some(unit.implementation()?.1)),
        );
        for instr in code.units().flat_map(Unit::code) {
            if let Instr::Call { callee, args, .. } = instr
                && let Callee::Foreign { module, name, .. } = **callee
            {
                calls.insert((module, name, args.len() as u32));
                if matches!(name.as_str(), "register" | "register_name" | "new" | "put") {
                    given_names.extend(args.first().and_then(Expr::as_atom));
                }
            }
            instr.walk_operands(&mut |expr| {
                atoms.extend(expr.as_atom());
                if let Expr::Tuple(parts) = expr
                    && let [scope, name] = &parts[..]
                    && scope
                        .as_atom()
                        .is_some_and(|name| name == "local" || name == "global")
                {
                    given_names.extend(name.as_atom());
                }
                if let Expr::Tuple(parts) = expr
                    && let [key, name] = &parts[..]
                    && key.as_atom().is_some_and(|other| other == "name")
                {
                    given_names.extend(name.as_atom().filter(|name| is_elixir_module(name)));
                }
                calls.extend(named_fun(expr));
            });
        }
        let own = FxHashSet::from_iter(&modules);
        let mut calls = Vec::from_iter(calls.into_iter().filter(|call| !own.contains(&call.0)));
        let mut exports = code.units().flat_map(|unit| &unit.exports);
        calls.sort_unstable();
        Self {
            modules,
            calls,
            atoms: atoms.into_iter().collect(),
            given_names,
            has_main: exports.any(|pair| pair.0 == ("main".into(), 0)),
        }
    }
}
