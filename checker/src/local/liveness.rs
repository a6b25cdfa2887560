//! Which variables still matter at each instruction.

use deadlock_model::{Expr, Function, Label};

pub(crate) struct Liveness {
    before: Vec<Box<[u32]>>,
    after: Vec<Box<[u32]>>,
}

impl Liveness {
    /// One pass from the end is enough, since every jump goes forward.
    pub fn of(function: &Function) -> Self {
        let mut before: Vec<Box<[u32]>> = vec![Box::default(); function.code.len()];
        let mut after = before.clone();
        for (label, instr) in function.code.iter().enumerate().rev() {
            let mut live: Vec<u32> = Vec::new();
            for next in function.successors(label as Label) {
                live.extend(before.get(next as usize).into_iter().flatten());
            }
            live.sort_unstable();
            live.dedup();
            let caught = function.handler_at(label as Label).map(|h| h.exception);
            let defined = [instr.result(), caught];
            live.retain(|var| !defined.iter().flatten().any(|own| own.0 == *var));
            after[label] = live.as_slice().into();

            let mut note = |expr: &Expr| {
                if let Expr::Var(var) = expr {
                    live.push(var.0);
                }
            };
            instr.walk_operands(&mut note);
            let mut bound = Vec::new();
            for clause in instr.clauses() {
                clause.walk_exprs(&mut note);
                for pattern in &clause.patterns {
                    pattern.for_each_binding(&mut |var| bound.push(var.0));
                }
            }
            live.sort_unstable();
            live.dedup();
            bound.sort_unstable();
            live.retain(|var| bound.binary_search(var).is_err());
            before[label] = live.into();
        }
        Self { before, after }
    }

    pub fn before(&self, label: Label) -> &[u32] {
        &self.before[label as usize]
    }

    /// What must survive while the instruction waits for its result.
    pub fn across(&self, label: Label) -> &[u32] {
        &self.after[label as usize]
    }
}
