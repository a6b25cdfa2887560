//! Collects the instructions of one function, and resolves its labels.

use crate::{
    Callee, Expr, FunctionId, Handler, Instr, Label, Literal, Name, Op, Prim, Span, TaskOp, Var,
};

pub const NIL: Expr = Expr::Literal(Literal::Nil);

pub fn atom(name: impl Into<Name>) -> Expr {
    Expr::Literal(Literal::Atom(name.into()))
}

pub fn prim<const N: usize>(prim: Prim, operands: [Expr; N]) -> Expr {
    Expr::Prim(prim, operands.into())
}

/// A *position* is an index into the instructions. Until the code is finished, a label is no
/// position, but stands for one.
#[derive(Default)]
pub struct Assembler {
    /// Of the instructions that come next.
    pub span: Span,
    instrs: Vec<Instr>,
    spans: Vec<Span>,
    /// For each label.
    positions: Vec<usize>,
    handlers: Vec<Handler>,
    vars: u32,
    most_vars: u32,
}

/// The parts of a [`crate::Function`] that are its body.
pub struct Assembly {
    pub code: Box<[Instr]>,
    pub spans: Box<[Span]>,
    pub handlers: Box<[Handler]>,
    pub vars: u32,
}

impl Assembler {
    pub fn var(&mut self) -> Var {
        self.vars += 1;
        self.most_vars = self.most_vars.max(self.vars);
        Var(self.vars - 1)
    }

    pub fn vars_in_use(&self) -> u32 {
        self.vars
    }

    /// Lets later code use the newer variables again. Each path of a search copies them all.
    pub fn release_vars(&mut self, in_use: u32) {
        self.vars = in_use;
    }

    /// The next variable is one that no earlier code of the function has used.
    pub fn reserve_used_vars(&mut self) {
        self.vars = self.most_vars;
    }

    pub fn instrs(&self) -> &[Instr] {
        &self.instrs
    }

    /// One for each instruction.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// Of the next instruction.
    pub fn position(&self) -> usize {
        self.instrs.len()
    }

    pub fn since(&self, position: usize) -> &[Instr] {
        &self.instrs[position..]
    }

    pub fn emit(&mut self, instr: Instr) {
        self.instrs.push(instr);
        self.spans.push(self.span);
    }

    /// Takes back code that nothing before it jumps into.
    pub fn truncate(&mut self, position: usize) {
        self.instrs.truncate(position);
        self.spans.truncate(position);
    }

    /// Puts it before the code since a position, whose first label this is.
    pub fn insert(&mut self, position: usize, first: Label, instr: Instr) {
        self.instrs.insert(position, instr);
        self.spans.insert(position, self.span);
        (self.positions[first as usize..].iter_mut()).for_each(|position| *position += 1);
    }

    pub fn replace(&mut self, position: usize, instr: Instr) {
        self.instrs[position] = instr;
    }

    /// Gives this span to the code since a position, and to the code that comes next.
    pub fn blame_since(&mut self, position: usize, span: Span) {
        self.spans[position..].fill(span);
        self.span = span;
    }

    /// It stands at the next instruction until it is placed elsewhere.
    pub fn label(&mut self) -> Label {
        self.positions.push(self.position());
        self.positions.len() as Label - 1
    }

    pub fn place(&mut self, label: Label) {
        self.positions[label as usize] = self.position();
    }

    pub fn position_of(&self, label: Label) -> usize {
        self.positions[label as usize]
    }

    /// Inner handlers must come before those around them.
    pub fn handle(&mut self, handler: Handler) {
        self.handlers.push(handler);
    }

    pub fn jump(&mut self, label: Label) {
        self.emit(Instr::Jump(label));
    }

    pub fn assign(&mut self, var: Var, value: Expr) {
        self.emit(Instr::Assign(var, value));
    }

    pub fn new_var(&mut self, value: Expr) -> Var {
        let var = self.var();
        self.assign(var, value);
        var
    }

    pub fn op(&mut self, op: Op, args: impl IntoIterator<Item = Expr>) -> Expr {
        let (result, args) = (self.var(), args.into_iter().collect());
        self.emit(Instr::Op { result, op, args });
        Expr::Var(result)
    }

    pub fn task<const N: usize>(&mut self, op: TaskOp, args: [Expr; N]) -> Expr {
        self.op(Op::Task(op), args)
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

    /// Leaves out the instructions that are not kept. A label at one moves on to the next that is.
    pub fn retain(&mut self, kept: &[bool]) {
        let mut moved = vec![0];
        for is_kept in kept {
            moved.push(moved[moved.len() - 1] + usize::from(*is_kept));
        }
        // A label of code that was taken back may lie past the end.
        for position in &mut self.positions {
            *position = moved[(*position).min(kept.len())];
        }
        let (mut for_instrs, mut for_spans) = (kept.iter(), kept.iter());
        self.instrs.retain(|_| for_instrs.next() == Some(&true));
        self.spans.retain(|_| for_spans.next() == Some(&true));
    }

    pub fn finish(mut self) -> Assembly {
        let resolve = |label: &mut Label| *label = self.positions[*label as usize] as Label;
        for instr in &mut self.instrs {
            instr.for_each_target(resolve);
        }
        for Handler {
            start, end, target, ..
        } in &mut self.handlers
        {
            [start, end, target].into_iter().for_each(resolve);
        }
        Assembly {
            code: self.instrs.into(),
            spans: self.spans.into(),
            handlers: self.handlers.into(),
            vars: self.most_vars,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jump_to_a_dropped_instruction_goes_to_the_next_one() {
        let mut code = Assembler::default();
        let target = code.label();
        code.jump(target);
        code.new_var(NIL);
        code.place(target);
        code.new_var(NIL);
        code.emit(Instr::Return(NIL));
        code.retain(&[true, false, false, true]);
        let assembly = code.finish();
        assert!(matches!(*assembly.code, [Instr::Jump(1), Instr::Return(_)]));
        assert_eq!((assembly.spans.len(), assembly.vars), (2, 2));
    }
}
