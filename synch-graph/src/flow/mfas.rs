//! The functions that code names by two atoms, to be applied somewhere else.

use deadlock_model::{Expr, Influence, Instr, Name, Program, Skeleton, is_elixir_module};
use rustc_hash::FxHashSet;

/// The modules and the names of those that can synchronize. Widening must not lose either. For
/// Elixir, the modules that are children and the names that options give count too.
pub(super) fn handed_over(program: &Program, skeleton: &Skeleton) -> [FxHashSet<Name>; 2] {
    let (mut modules, mut names) = (FxHashSet::default(), FxHashSet::default());
    let mut given = Vec::new();
    for function in program
        .functions
        .iter()
        .filter(|function| !function.traits.library)
    {
        let mut note = |parts: &[Expr]| {
            for pair in parts.windows(2) {
                let Some((module, name)) = pair[0].as_atom().zip(pair[1].as_atom()) else {
                    continue;
                };
                let exports = program.modules_by_name.get(&module).into_iter().flatten();
                let mut exports = exports.flat_map(|id| &program.module(*id).exports);
                // A function that names itself does so for a log.
                if name != function.name
                    && exports.any(|(signature, id)| {
                        signature.0 == name
                            && program.function(*id).traits.api
                            && skeleton.effects(*id).influence >= Influence::Synchronizes
                    })
                    && !name.starts_with("start")
                {
                    modules.insert(module);
                    names.insert(name);
                }
            }
        };
        for instr in &function.code {
            if let Instr::Call { callee, args, .. } = instr
                && let deadlock_model::Callee::Direct(id) = **callee
                && !program.function(id).traits.library
            {
                note(args);
            }
            instr.walk_operands(&mut |expr| {
                if let Expr::Tuple(parts) = expr {
                    note(parts);
                    if let [key, name] = &parts[..]
                        && key.as_atom().is_some_and(|other| other == "name")
                    {
                        given.extend(name.as_atom().filter(|name| is_elixir_module(name)));
                    }
                }
            });
        }
    }
    names.extend(given);
    for module in program
        .modules
        .iter()
        .filter(|module| is_elixir_module(&module.name))
    {
        match module.exports.get(&("child_spec".into(), 1)) {
            Some(id) if program.function(*id).traits.library => names.insert(module.name),
            Some(_) => modules.insert(module.name),
            None => false,
        };
    }
    [modules, names]
}
