//! A clone of a behaviour runs the model of its original, with the helpers that its source adds.

use deadlock_model::{Callee, FunctionId, Instr, ModuleId, Name, Program};
use rustc_hash::FxHashSet;

/// Must run while calls within a module still count from its first function.
pub(super) fn join(program: &mut Program, clone: Name, original: Name, first_functions: &[u32]) {
    let Some(mut modules) = program.modules_by_name.get(&original).cloned() else {
        return;
    };
    let own = program.modules_by_name.remove(&clone).unwrap_or_default();
    for &module in &own {
        let first = first_functions[module.0 as usize];
        let mut exports = std::mem::take(&mut program.modules[module.0 as usize].exports);
        exports.retain(|(name, arity), function| {
            program.resolve(module, original, *name, *arity).is_none()
                && is_helper(program, *function, first)
        });
        let described = &mut program.modules[module.0 as usize];
        (described.exports, described.implements) = (exports, Vec::new());
        described.callbacks.clear();
        mark_as_library(program, module, first);
    }
    modules.extend(own);
    program.modules_by_name.insert(clone, modules);
}

fn mark_as_library(program: &mut Program, module: ModuleId, first: u32) {
    let functions = program.functions[first as usize..].iter_mut();
    for function in functions.take_while(|function| function.module == module) {
        function.traits.library = true;
    }
}

/// Whether it sends no message of its own making, which the original's model would not understand.
fn is_helper(program: &Program, function: FunctionId, first: u32) -> bool {
    let (mut open, mut seen) = (vec![function], FxHashSet::default());
    while let Some(function) = open.pop() {
        for instr in &program.function(function).code {
            match instr {
                Instr::Receive(_) | Instr::Op { .. } => return false,
                Instr::Call { callee, .. } => match **callee {
                    Callee::Direct(local) if seen.insert(local) => {
                        open.push(FunctionId(first + local.0))
                    }
                    Callee::Foreign { module, name, .. } if module == "gen" || name == "send" => {
                        return false;
                    }
                    _ => {}
                },
                _ => {}
            }
        }
    }
    true
}
