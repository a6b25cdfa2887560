//! The calls that can be read off the code, for functions that the synch graph does not follow.

use deadlock_model::{Callee, Expr, FunctionId, Instr, Op, Program, TaskOp};
use rustc_hash::{FxHashMap, FxHashSet};

/// A function value counts as called where it is made, unless a new process runs it.
pub(super) fn callees(instr: &Instr) -> Vec<FunctionId> {
    let mut found = Vec::new();
    match instr {
        Instr::Op {
            op: Op::Spawn | Op::Task(TaskOp::Create | TaskOp::SpawnReplicaSet),
            ..
        } => return found,
        Instr::Call { callee, .. } => {
            if let Callee::Direct(callee) = **callee {
                found.push(callee);
            }
        }
        _ => {}
    }
    instr.walk_operands(&mut |expr| {
        if let Expr::Closure(function, _) = expr {
            found.push(*function);
        }
    });
    found
}

/// These functions and all that they can call.
pub(super) fn below(program: &Program, functions: Vec<FunctionId>) -> FxHashSet<FunctionId> {
    closure(functions, |id| {
        program.function(id).code.iter().flat_map(callees).collect()
    })
}

/// These functions and all that can call them.
pub(super) fn above(program: &Program, functions: Vec<FunctionId>) -> FxHashSet<FunctionId> {
    let mut callers: FxHashMap<FunctionId, Vec<FunctionId>> = FxHashMap::default();
    for caller in program.function_ids() {
        for callee in program.function(caller).code.iter().flat_map(callees) {
            callers.entry(callee).or_default().push(caller);
        }
    }
    closure(functions, |id| {
        callers.get(&id).cloned().unwrap_or_default()
    })
}

fn closure(
    mut open: Vec<FunctionId>,
    next: impl Fn(FunctionId) -> Vec<FunctionId>,
) -> FxHashSet<FunctionId> {
    let mut seen = FxHashSet::default();
    while let Some(id) = open.pop() {
        if seen.insert(id) {
            open.extend(next(id));
        }
    }
    seen
}
