//! What a module has to do with others, which is enough to decide what to link it with.

use std::hash::BuildHasher;

use deadlock_model::{Callee, Expr, Instr, Literal, Name, Prim};
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::{Lowered, library};

/// A module, a function and its arity.
pub type Call = (Name, Name, u32);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Profile {
    /// `None` for a file without code.
    pub name: Option<Name>,
    /// Of other modules, sorted.
    pub calls: Vec<Call>,
    /// The [`Self::mention`] of each atom that may stand for a module, sorted.
    pub mentions: Vec<u32>,
    pub behaviours: Vec<Name>,
    /// It sends, receives or spawns, itself or through a behaviour.
    pub is_concurrent: bool,
    /// In instructions.
    pub size: usize,
}

fn atom(expr: &Expr) -> Option<Name> {
    match expr {
        Expr::Literal(Literal::Atom(name)) => Some(*name),
        _ => None,
    }
}

fn sorted<T: Ord>(items: FxHashSet<T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items
}

impl Profile {
    pub fn mention(module: Name) -> u32 {
        FxBuildHasher.hash_one(module) as u32
    }

    pub fn of(code: &Lowered) -> Self {
        let Some(unit) = &code.unit else {
            return Self::default();
        };
        let (mut calls, mut mentions) = (FxHashSet::default(), FxHashSet::default());
        let (mut has_receive, mut size) = (false, 0);
        // A plain word is taken for a module only before the name of a function, or of arguments.
        let mut note_modules = |parts: &[Expr]| {
            for (index, name) in parts
                .iter()
                .enumerate()
                .filter_map(|(i, own)| Some((i, atom(own)?)))
            {
                let is_called =
                    matches!(parts[index + 1..], [Expr::Literal(Literal::Atom(_)), _, ..]);
                if is_called || code.resource.is_some() || name.contains('_') {
                    mentions.insert(Self::mention(name));
                }
            }
        };
        for instr in unit.functions.iter().flat_map(|function| &function.code) {
            size += 1;
            match instr {
                Instr::Receive(receive) => has_receive |= !receive.clauses.is_empty(),
                Instr::Call { callee, args, .. } => {
                    if let Callee::Foreign { module, name, .. } = **callee {
                        calls.insert((module, name, args.len() as u32));
                    }
                    note_modules(args);
                }
                Instr::Assign(_, expr) | Instr::Return(expr) => {
                    note_modules(std::slice::from_ref(expr))
                }
                _ => {}
            }
            instr.walk_operands(&mut |expr| match expr {
                Expr::Prim(Prim::FunctionNamed, parts) => {
                    if let [module, name, Expr::Literal(Literal::Int(arity))] = &parts[..]
                        && let Some((module, name)) = atom(module).zip(atom(name))
                    {
                        calls.insert((module, name, *arity as u32));
                    }
                    note_modules(parts);
                }
                Expr::Tuple(parts) | Expr::List(parts) | Expr::Map(parts) => note_modules(parts),
                _ => {}
            });
        }
        calls.retain(|call| call.0 != unit.name);
        let uses_processes = calls
            .iter()
            .any(|call| library::uses_processes(&call.0, &call.1));
        let is_callback_module = unit
            .behaviours
            .iter()
            .any(|own| library::uses_processes(own, ""));
        Self {
            name: Some(unit.name),
            is_concurrent: has_receive || uses_processes || is_callback_module,
            calls: sorted(calls),
            mentions: sorted(mentions),
            behaviours: unit.behaviours.clone(),
            size,
        }
    }
}
