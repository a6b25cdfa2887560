//! Builds the instructions of one function.

use deadlock_model::{
    Callee, Clause, Expr, Failure, FunctionId, Instr, Label, Literal, MemoryOp, Name, Op, Pattern,
    Prim, Span, Switch, TaskOp, Var,
};

pub(super) const NIL: Expr = Expr::Literal(Literal::Nil);

pub(super) fn int(value: i64) -> Expr {
    Expr::Literal(Literal::Int(value))
}

pub(super) fn atom(name: impl Into<Name>) -> Expr {
    Expr::Literal(Literal::Atom(name.into()))
}

pub(super) fn truth(value: bool) -> Expr {
    atom(if value { "true" } else { "false" })
}

pub(super) fn prim<const N: usize>(prim: Prim, operands: [Expr; N]) -> Expr {
    Expr::Prim(prim, Box::new(operands))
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
        _ => as_truth(&condition).map_or_else(|| prim(Prim::Not, [condition]), |own| truth(!own)),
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

/// A point that code can be taken back to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Mark(usize);

/// Until [`Code::finish`], a label is an index into `places`.
#[derive(Default)]
pub(super) struct Code {
    /// Of the instructions that come next.
    pub span: Span,
    pub instrs: Vec<Instr>,
    pub spans: Vec<Span>,
    places: Vec<usize>,
    /// How many variables are in use. Lowering it lets later code use the newer ones again.
    pub vars: u32,
    pub most_vars: u32,
}

impl Code {
    pub fn var(&mut self) -> Var {
        self.vars += 1;
        self.most_vars = self.most_vars.max(self.vars);
        Var(self.vars - 1)
    }

    pub fn mark(&self) -> Mark {
        Mark(self.instrs.len())
    }

    pub fn since(&self, mark: Mark) -> &[Instr] {
        &self.instrs[mark.0..]
    }

    pub fn take_back(&mut self, mark: Mark) {
        self.instrs.truncate(mark.0);
        self.spans.truncate(mark.0);
    }

    pub fn emit(&mut self, instr: Instr) {
        self.instrs.push(instr);
        self.spans.push(self.span);
    }

    /// It stands at the next instruction until it is placed elsewhere.
    pub fn label(&mut self) -> Label {
        self.places.push(self.instrs.len());
        self.places.len() as Label - 1
    }

    pub fn place(&mut self, label: Label) {
        self.places[label as usize] = self.instrs.len();
    }

    pub fn position_of(&self, label: Label) -> usize {
        self.places[label as usize]
    }

    pub fn jump(&mut self, label: Label) {
        self.emit(Instr::Jump(label));
    }

    pub fn assign(&mut self, var: Var, value: Expr) {
        self.emit(Instr::Assign(var, value));
    }

    /// The value as it is now.
    pub fn copy(&mut self, value: Expr) -> Expr {
        let var = self.var();
        self.assign(var, value);
        Expr::Var(var)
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

    pub fn op(&mut self, op: Op, args: impl Into<Box<[Expr]>>) -> Expr {
        let (result, args) = (self.var(), args.into());
        self.emit(Instr::Op { result, op, args });
        Expr::Var(result)
    }

    pub fn task<const N: usize>(&mut self, op: TaskOp, args: [Expr; N]) -> Expr {
        self.op(Op::Task(op), args)
    }

    pub fn memory(&mut self, op: MemoryOp, args: impl Into<Box<[Expr]>>) -> Expr {
        self.op(Op::Memory(op), args)
    }

    pub fn invoke(&mut self, callee: Callee, args: Vec<Expr>) -> Expr {
        let result = self.var();
        self.emit(Instr::Call {
            result: Some(result),
            callee: Box::new(callee),
            args: args.into(),
        });
        Expr::Var(result)
    }

    pub fn call(&mut self, function: FunctionId, args: Vec<Expr>) -> Expr {
        self.invoke(Callee::Direct(function), args)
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

    pub fn fail_unless(&mut self, condition: Expr, words: &str) {
        self.when(not(condition), |code| {
            code.task(TaskOp::Fail, [atom(words)])
        });
    }

    pub fn replace(&mut self, mark: Mark, instr: Instr) {
        self.instrs[mark.0] = instr;
    }

    /// Resolves the labels, and leaves out the instructions that are not kept.
    pub fn finish(self, kept: &[bool]) -> (Box<[Instr]>, Box<[Span]>) {
        let mut positions = vec![0];
        for is_kept in kept {
            positions.push(positions[positions.len() - 1] + Label::from(*is_kept));
        }
        let resolve = |label: &mut Label| *label = positions[self.places[*label as usize]];
        let (mut instrs, mut spans) = (Vec::new(), Vec::new());
        for ((mut instr, span), _) in
            (self.instrs.into_iter().zip(self.spans).zip(kept)).filter(|own| *own.1)
        {
            instr.for_each_target(resolve);
            instrs.push(instr);
            spans.push(span);
        }
        (instrs.into(), spans.into())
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
