//! Follows calls by name through modules that are not linked yet.

use deadlock_model::{Callee, Expr, FunctionId, Instr, Name, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Call;
use crate::lower::Unit;

pub(super) struct CallGraph<'a> {
    pub scanned: &'a [&'a Unit],
    /// Models come first.
    by_name: FxHashMap<Name, Vec<&'a Unit>>,
}

impl<'a> CallGraph<'a> {
    pub fn new(scanned: &'a [&'a Unit], models: impl Iterator<Item = &'a Unit>) -> Self {
        let mut by_name: FxHashMap<Name, Vec<&Unit>> = FxHashMap::default();
        for unit in models.chain(scanned.iter().copied()) {
            by_name.entry(unit.name).or_default().push(unit);
        }
        Self { scanned, by_name }
    }

    pub fn exported(&self, (module, name, arity): Call) -> Option<(&'a Unit, FunctionId)> {
        self.by_name.get(&module)?.iter().find_map(|unit| {
            let export = unit.exports.iter().find(|pair| pair.0 == (name, arity))?;
            Some((*unit, export.1))
        })
    }

    /// Whether it can get to a wait, a send or a spawn, or to scanned code that calls a value.
    pub fn can_synchronize(&self, call: Call) -> bool {
        let (mut open, mut seen) = (Vec::from_iter(self.exported(call)), FxHashSet::default());
        while let Some((unit, id)) = open.pop() {
            if !seen.insert((std::ptr::from_ref(unit), id)) {
                continue;
            }
            for instr in &unit.functions[id.0 as usize].code {
                match instr {
                    Instr::Receive(_) => return true,
                    Instr::Op { op, .. } if op.waits() || matches!(op, Op::Send | Op::Spawn) => {
                        return true;
                    }
                    Instr::Call { callee, args, .. } => match **callee {
                        Callee::Direct(function) => open.push((unit, function)),
                        Callee::Foreign { module, name, .. } => {
                            open.extend(self.exported((module, name, args.len() as u32)))
                        }
                        // A model calls what it is given, which is followed from where that is made.
                        _ if unit.is_library => {}
                        Callee::Value(Expr::Closure(..)) => {}
                        Callee::Value(_) | Callee::Spread(_) => return true,
                    },
                    _ => {}
                }
                instr.walk_operands(&mut |expr| match expr {
                    Expr::Closure(function, _) => open.push((unit, *function)),
                    _ => open.extend(
                        crate::profile::named_fun(expr).and_then(|entry| self.exported(entry)),
                    ),
                });
            }
        }
        false
    }
}
