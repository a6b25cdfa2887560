//! The functions that a call may mean where only its module or only its name is written.

use rustc_hash::FxHashMap;

use crate::bounds::{MAX_LIBRARY_EXPORTS, MAX_NAMESAKES, MAX_UNDECLARED};
use crate::{Callee, Expr, FunctionId, Instr, Module, Name, Prim, Program, Site};

type Signature = (Name, u32);

struct Index<'a> {
    program: &'a Program,
    /// The behaviours that have each callback, and whether each is a library's.
    declarers: FxHashMap<Signature, Vec<(&'a Module, bool)>>,
    exporters: FxHashMap<Signature, Vec<FunctionId>>,
    called: &'a [bool],
}

/// For each such call in scanned code, its plausible callees, sorted.
pub(super) fn plausible_callees(
    program: &Program,
    called: &[bool],
) -> FxHashMap<Site, Box<[FunctionId]>> {
    let mut index = Index {
        program,
        declarers: FxHashMap::default(),
        exporters: FxHashMap::default(),
        called,
    };
    for module in &program.modules {
        let is_library = (module.exports.values()).any(|id| program.function(*id).traits.library);
        for callback in &module.callbacks {
            let declarers = index.declarers.entry(*callback).or_default();
            declarers.push((module, is_library));
        }
        for (signature, id) in module.exports.iter().filter(|_| !is_library) {
            index.exporters.entry(*signature).or_default().push(*id);
        }
    }
    let mut plausible = FxHashMap::default();
    for function in program.function_ids() {
        let caller = program.function(function);
        for (label, instr) in (0..).zip(&caller.code).filter(|_| !caller.traits.library) {
            if let Instr::Call { callee, args, .. } = instr
                && let Callee::Value(Expr::Prim(Prim::FunctionNamed, parts)) = &**callee
            {
                let (home, arity) = (program.module(caller.module), args.len() as u32);
                let mut callees = match (parts[0].as_atom(), parts[1].as_atom()) {
                    (Some(module), None) => index.exports(module, arity),
                    (None, Some(name)) => index.implementations(home, (name, arity)),
                    _ => Vec::new(),
                };
                callees.sort_unstable();
                if !callees.is_empty() {
                    plausible.insert(Site { function, label }, callees.into());
                }
            }
        }
    }
    plausible
}

impl Index<'_> {
    fn exports(&self, module: Name, arity: u32) -> Vec<FunctionId> {
        let modules = self.program.modules_by_name.get(&module).into_iter();
        let exports = modules
            .flatten()
            .flat_map(|id| &self.program.module(*id).exports);
        let fitting = exports.filter(|pair| pair.0.1 == arity);
        let all = Vec::from_iter(fitting.map(|pair| *pair.1));
        let is_library = all
            .iter()
            .any(|id| self.program.function(*id).traits.library);
        if is_library && all.len() > MAX_LIBRARY_EXPORTS {
            Vec::new()
        } else {
            all
        }
    }

    /// By the caller's own behaviour, or else by the only one that has this callback, if that is in
    /// its package. Without any, a few exports that nothing calls by name are evidently there for this.
    fn implementations(&self, caller: &Module, signature: Signature) -> Vec<FunctionId> {
        let exporters = self
            .exporters
            .get(&signature)
            .into_iter()
            .flatten()
            .copied();
        let declarers = self
            .declarers
            .get(&signature)
            .map_or(&[][..], |declarer| declarer);
        let behaviour = match declarers {
            _ if caller.callbacks.contains(&signature) => caller,
            [(only, false)] if only.package == caller.package => only,
            [] => {
                let is_rare = signature.1 > 0 && exporters.clone().count() <= MAX_UNDECLARED;
                // A module that offers a function and passes it on does not pass it to itself.
                let is_own = |id: &FunctionId| {
                    self.program.module(self.program.function(*id).module).name == caller.name
                };
                return exporters
                    .filter(|id| is_rare && !self.called[id.0 as usize] && !is_own(id))
                    .collect();
            }
            _ => return Vec::new(),
        };
        let implements = |id: &FunctionId| {
            let module = self.program.module(self.program.function(*id).module);
            module.implements.contains(&behaviour.name)
        };
        let all = Vec::from_iter(exporters.filter(implements));
        if all.len() <= MAX_NAMESAKES {
            all
        } else {
            Vec::new()
        }
    }
}
