//! Which variables still matter at each instruction.

use deadlock_model::{Expr, Function, Instr, Label};

pub(crate) struct Liveness {
    before: Vec<Box<[u32]>>,
    after: Vec<Box<[u32]>>,
}

impl Liveness {
    pub fn of(function: &Function) -> Self {
        let before: Vec<Box<[u32]>> = vec![Box::default(); function.code.len()];
        let mut liveness = Self {
            after: before.clone(),
            before,
        };
        // Without a backward jump, one pass from the end is enough.
        let mut instrs = (0..).zip(&function.code);
        let loops = instrs.any(|(label, instr)| matches!(instr, Instr::Jump(to) if *to <= label));
        while liveness.pass(function) && loops {}
        liveness
    }

    /// Whether anything has changed.
    fn pass(&mut self, function: &Function) -> bool {
        let mut has_changed = false;
        for (label, instr) in function.code.iter().enumerate().rev() {
            let handler = function.handler_at(label as Label);
            let mut live: Vec<u32> = Vec::new();
            for next in function.successors(label as Label) {
                let defined = match handler {
                    Some(handler) if handler.target == next => Some(handler.exception),
                    _ => instr.result(),
                };
                let later = self.before[next as usize].iter();
                live.extend(later.filter(|var| defined.is_none_or(|other| other.0 != **var)));
            }
            live.sort_unstable();
            live.dedup();
            self.after[label] = live.as_slice().into();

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
            has_changed |= live.len() != self.before[label].len();
            self.before[label] = live.into();
        }
        has_changed
    }

    pub fn before(&self, label: Label) -> &[u32] {
        &self.before[label as usize]
    }

    /// What must survive while the instruction waits for its result.
    pub fn across(&self, label: Label) -> &[u32] {
        &self.after[label as usize]
    }
}
