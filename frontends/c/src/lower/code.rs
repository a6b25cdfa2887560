//! Builds the instructions of one function.

use std::ops::{Deref, DerefMut};

use deadlock_model::assembler::{Assembler, Assembly};
pub(super) use deadlock_model::assembler::{NIL, atom, prim};
use deadlock_model::{
    Clause, Expr, Failure, Instr, Label, Literal, MemoryOp, Op, Pattern, Prim, Switch, TaskOp,
};

pub(super) fn int(value: i64) -> Expr {
    Expr::Literal(Literal::Int(value))
}

pub(super) fn truth(value: bool) -> Expr {
    atom(if value { "true" } else { "false" })
}

pub(super) fn as_int(expr: &Expr) -> Option<i64> {
    match expr {
        Expr::Literal(Literal::Int(value)) => Some(*value),
        _ => None,
    }
}

pub(super) fn as_truth(expr: &Expr) -> Option<bool> {
    match expr {
        Expr::Literal(Literal::Atom(name)) => Some(*name == "true"),
        _ => None,
    }
}

pub(super) fn not(condition: Expr) -> Expr {
    match condition {
        Expr::Prim(Prim::Not, operands) => operands.into_vec().swap_remove(0),
        _ => as_truth(&condition).map_or_else(|| prim(Prim::Not, [condition]), |flag| truth(!flag)),
    }
}

pub(super) fn equal(a: Expr, b: Expr) -> Expr {
    match as_int(&a).zip(as_int(&b)) {
        Some((a, b)) => truth(a == b),
        None => prim(Prim::Equal, [a, b]),
    }
}

pub(super) fn choose(condition: Expr, yes: Expr, no: Expr) -> Expr {
    match as_truth(&condition) {
        Some(true) => yes,
        Some(false) => no,
        None => prim(Prim::Choose, [condition, yes, no]),
    }
}

/// A boolean of the model as C's 1 or 0.
pub(super) fn number(condition: Expr) -> Expr {
    choose(condition, int(1), int(0))
}

/// The reverse of [`number`].
pub(super) fn is_nonzero(value: Expr) -> Expr {
    match value {
        Expr::Prim(Prim::Choose, operands) if operands[1..] == [int(1), int(0)] => {
            operands.into_vec().swap_remove(0)
        }
        _ => not(equal(value, int(0))),
    }
}

pub(super) fn address(whole: Expr, key: Expr) -> Expr {
    prim(Prim::Address, [whole, key])
}

#[derive(Default)]
pub(super) struct Code {
    assembler: Assembler,
}

impl Deref for Code {
    type Target = Assembler;

    fn deref(&self) -> &Assembler {
        &self.assembler
    }
}

impl DerefMut for Code {
    fn deref_mut(&mut self) -> &mut Assembler {
        &mut self.assembler
    }
}

impl Code {
    /// The value as it is now.
    pub fn copy(&mut self, value: Expr) -> Expr {
        Expr::Var(self.new_var(value))
    }

    /// The value in a form that is cheap to repeat.
    pub fn share(&mut self, value: Expr) -> Expr {
        fn is_simple(value: &Expr) -> bool {
            match value {
                Expr::Prim(Prim::Address, operands) => operands.iter().all(is_simple),
                _ => matches!(value, Expr::Literal(_) | Expr::Var(_)),
            }
        }
        if is_simple(&value) {
            value
        } else {
            self.copy(value)
        }
    }

    pub fn memory(&mut self, op: MemoryOp, args: impl Into<Box<[Expr]>>) -> Expr {
        self.op(Op::Memory(op), args.into())
    }

    /// Goes on if the condition holds, and otherwise to the label, which must lie ahead.
    pub fn unless(&mut self, condition: Expr, otherwise: Label) {
        match as_truth(&condition) {
            Some(true) => {}
            Some(false) => self.jump(otherwise),
            None => {
                let next = self.label();
                self.emit(switch(condition, vec![(truth(true), next)], otherwise));
                self.place(next);
            }
        }
    }

    /// Writes code that runs only if the condition holds.
    pub fn when<T>(&mut self, condition: Expr, write: impl FnOnce(&mut Self) -> T) {
        let past = self.label();
        self.unless(condition, past);
        write(self);
        self.place(past);
    }

    /// Leaves out the instructions that are not kept.
    pub fn finish(mut self, kept: &[bool]) -> Assembly {
        self.retain(kept);
        self.assembler.finish()
    }

    pub fn fail_unless(&mut self, condition: Expr, words: &str) {
        self.when(not(condition), |code| {
            code.task(TaskOp::Fail, [atom(words)])
        });
    }
}

pub(super) fn switch(subject: Expr, cases: Vec<(Expr, Label)>, otherwise: Label) -> Instr {
    let clause = |(value, target)| Clause {
        patterns: Box::new([Pattern::Equal(value)]),
        guards: Box::default(),
        target,
    };
    Instr::Switch(Box::new(Switch {
        subjects: Box::new([subject]),
        clauses: cases.into_iter().map(clause).collect(),
        otherwise,
        failure: Failure::Continues,
    }))
}
