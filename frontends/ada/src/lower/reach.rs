//! What the finished functions can get to through direct calls.

use deadlock_model::{Callee, Function, FunctionId, Instr, Op, TaskOp};

use super::Lowerer;

pub(super) fn direct_callees(code: &[Instr]) -> impl Iterator<Item = FunctionId> {
    code.iter().filter_map(|instr| match instr {
        Instr::Call { callee, .. } => match **callee {
            Callee::Direct(function) => Some(function),
            _ => None,
        },
        _ => None,
    })
}

pub(super) fn task_ops(code: &[Instr]) -> impl Iterator<Item = TaskOp> {
    code.iter().filter_map(|instr| match instr {
        Instr::Op {
            op: Op::Task(op), ..
        } => Some(*op),
        _ => None,
    })
}

fn synchronizes(function: &Function) -> bool {
    use TaskOp::{Create, Enqueue, Lock, Spin};
    task_ops(&function.code).any(|op| matches!(op, Lock | Enqueue | Create | Spin))
}

impl Lowerer<'_> {
    /// For each function, whether it can get to a call of an entry or to a lock.
    pub(super) fn functions_that_synchronize(&self) -> Vec<bool> {
        let all = self.functions.iter().enumerate();
        let own = all.filter(|(_, function)| function.as_ref().is_some_and(synchronizes));
        self.functions_that_reach(own.map(|pair| pair.0).collect())
    }

    /// For each function, whether it is one of these or calls one.
    pub(super) fn functions_that_reach(&self, mut open: Vec<usize>) -> Vec<bool> {
        let mut callers = vec![Vec::new(); self.functions.len()];
        for (index, function) in self.functions.iter().enumerate() {
            for callee in function
                .iter()
                .flat_map(|function| direct_callees(&function.code))
            {
                callers[callee.0 as usize].push(index);
            }
        }
        let mut reaches = vec![false; callers.len()];
        while let Some(index) = open.pop() {
            if !std::mem::replace(&mut reaches[index], true) {
                open.extend(&callers[index]);
            }
        }
        reaches
    }
}
