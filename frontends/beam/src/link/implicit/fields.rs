//! `subject.name` without parentheses, which reads a key of a map but calls a function of a module.

use std::sync::OnceLock;

use deadlock_model::{Callee, Expr, Function, Instr, Name, Op, Pattern, Prim};
use rustc_hash::{FxHashMap, FxHashSet};

use super::splice::{Arm, Prefix};
use crate::link::call_graph::CallGraph;
use crate::lower::Unit;
use crate::lower::build::{atom, by_name, chain, not, prim};

/// Of more modules with such a function, only those in which it can synchronize are told apart.
const MAX_MODULES: usize = 16;

pub(super) struct Fields<'a> {
    graph: &'a CallGraph<'a>,
    /// By the name of a function without parameters, the scanned modules that export it.
    exporters: FxHashMap<Name, Vec<Name>>,
    /// The atoms that scanned code writes as keys of maps.
    keys: OnceLock<FxHashSet<Name>>,
    is_closed: bool,
}

pub(super) struct Reading {
    name: Name,
    call: Call,
    /// A run in which the subject is any other module is not understood.
    doubts_others: bool,
}

/// When it is a call.
enum Call {
    UnlessMap,
    /// If the subject is known to be one of these modules.
    IfOneOf(Vec<Name>),
}

/// The key and the subject of `subject.key`.
fn field(expr: &Expr) -> Option<(Name, &Expr)> {
    match expr {
        Expr::Prim(Prim::MapGet, parts) => Some((parts.first()?.as_atom()?, parts.get(1)?)),
        _ => None,
    }
}

impl<'a> Fields<'a> {
    pub fn new(graph: &'a CallGraph<'a>, is_closed: bool) -> Self {
        let mut exporters: FxHashMap<Name, Vec<Name>> = FxHashMap::default();
        for unit in graph.scanned {
            for ((name, _), _) in unit.exports.iter().filter(|pair| pair.0.1 == 0) {
                exporters.entry(*name).or_default().push(unit.name);
            }
        }
        Self {
            graph,
            exporters,
            keys: OnceLock::new(),
            is_closed,
        }
    }

    /// `None` unless it is a field whose subject may be a module.
    pub fn reading(&self, expr: &Expr, function: &Function, unit: &Unit) -> Option<Reading> {
        let (name, subject) = field(expr)?;
        let is_callback = unit.callbacks.contains(&(name, 0));
        let mut modules = self.exporters.get(&name).cloned().unwrap_or_default();
        if (modules.is_empty() && !is_callback && !self.is_closed) || is_map(subject, function) {
            return None;
        }
        if !self.is_closed {
            // A function often gives the key of its own name.
            modules.retain(|module| *module != unit.name || !self.is_key(name));
            // A module has to have all that is asked of the same subject.
            let is_other = |pair: &(Name, &Expr)| pair.0 != name && pair.1 == subject;
            for instr in &function.code {
                instr.walk_operands(&mut |expr| {
                    if let Some((other, _)) = field(expr).filter(is_other) {
                        modules.retain(|module| self.graph.exported((*module, other, 0)).is_some());
                    }
                });
            }
        }
        let synchronizes = |own: &Name| self.graph.can_synchronize((*own, name, 0));
        if modules.len() > MAX_MODULES {
            modules.retain(synchronizes);
        }
        let is_meant = |modules: &[Name]| modules.iter().any(synchronizes) && !self.is_key(name);
        let call = match is_callback || is_meant(&modules) {
            true => Call::UnlessMap,
            false if modules.is_empty() && !self.is_closed => return None,
            false => Call::IfOneOf(modules),
        };
        Some(Reading {
            name,
            call,
            doubts_others: self.is_closed,
        })
    }

    fn is_key(&self, name: Name) -> bool {
        let keys = self.keys.get_or_init(|| {
            let mut keys = FxHashSet::default();
            for instr in self.graph.scanned.iter().flat_map(|unit| unit.code()) {
                instr.walk_operands(&mut |expr| match expr {
                    Expr::Map(parts) => {
                        keys.extend(parts.iter().step_by(2).filter_map(Expr::as_atom))
                    }
                    Expr::Prim(Prim::MapPut, parts) => keys.extend(parts[0].as_atom()),
                    _ => {}
                });
            }
            keys
        });
        keys.contains(&name)
    }
}

/// Whether the text of the function shows it. A clause binds variables of its own.
fn is_map(subject: &Expr, function: &Function) -> bool {
    let binds_map = |pattern: &Pattern, var| {
        matches!(pattern, Pattern::All(parts) if parts.contains(&Pattern::Bind(var))
            && parts.iter().any(|pattern| matches!(pattern, Pattern::Map(_))))
    };
    let Expr::Var(var) = subject else {
        return matches!(subject, Expr::Map(_));
    };
    let clauses = function.code.iter().flat_map(Instr::clauses);
    (clauses.flat_map(|clause| &clause.patterns)).any(|pattern| binds_map(pattern, *var))
}

impl Reading {
    /// Gives what stands for its value.
    pub fn emit(self, subject: &mut Expr, prefix: &mut Prefix) -> Expr {
        let (name, subject) = (self.name, prefix.variable(subject));
        let key = prim(Prim::MapGet, [atom(name), subject.clone()]);
        let is_atom = prim(Prim::IsAtom, [subject.clone()]);
        let modules = match self.call {
            Call::IfOneOf(modules) => modules,
            Call::UnlessMap => {
                let function = prim(Prim::FunctionNamed, [subject.clone(), atom(name)]);
                let arm = Arm {
                    pattern: Pattern::Any,
                    guard: Some(is_atom),
                    callee: Callee::Value(function),
                    args: Vec::new(),
                };
                return prefix.dispatch(&subject, vec![arm], key);
            }
        };
        if self.doubts_others {
            let is_known = not(prim(Prim::IsUnknown, [subject.clone()]));
            let others = modules.iter().copied().chain(["nil".into()]);
            let differs = |name| not(prim(Prim::Equal, [subject.clone(), atom(name)]));
            let tests = [is_known, is_atom].into_iter().chain(others.map(differs));
            prefix.perform_if(chain(Prim::And, tests.collect()), Op::Unmodelled);
        }
        let arm = |module: Name| Arm {
            pattern: Pattern::Equal(atom(module)),
            guard: None,
            callee: by_name(module, name),
            args: Vec::new(),
        };
        prefix.dispatch(&subject, modules.into_iter().map(arm).collect(), key)
    }
}
