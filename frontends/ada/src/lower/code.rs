//! Builds the instructions of one function, with the regions that must be cleaned up on the way out.

use deadlock_model::{
    CallMode, Callee, Clause, Expr, Failure, FunctionId, Handler, Instr, Label, Literal, Name, Op,
    Pattern, Prim, Span, Switch, TaskOp, Var, WaitLimit,
};

pub(super) const NIL: Expr = Expr::Literal(Literal::Nil);

pub(super) fn atom(name: impl Into<Name>) -> Expr {
    Expr::Literal(Literal::Atom(name.into()))
}

/// What stands for a declaration. Any other declaration can shift its number, so it is no integer:
/// a digest of the code must tell it from data.
pub(super) fn numbered(kind: &str, number: u32) -> Expr {
    atom(format!("{kind}#{number}"))
}

pub(super) fn lasting(wait_limit: WaitLimit) -> Expr {
    Expr::Literal(wait_limit.literal())
}

pub(super) fn word(call_mode: CallMode) -> Expr {
    atom(<&str>::from(call_mode))
}

pub(super) fn int(number: impl Into<i64>) -> Expr {
    Expr::Literal(Literal::Int(number.into()))
}

pub(super) fn truth(truth: bool) -> Expr {
    Expr::Literal(crate::semantics::boolean(truth))
}

pub(super) fn prim<const N: usize>(prim: Prim, operands: [Expr; N]) -> Expr {
    Expr::Prim(prim, operands.into())
}

pub(super) fn tuple(parts: impl IntoIterator<Item = Expr>) -> Expr {
    Expr::Tuple(parts.into_iter().collect())
}

/// Counts from 0.
pub(super) fn element(index: usize, tuple: Expr) -> Expr {
    prim(Prim::Element, [int(index as i64 + 1), tuple])
}

pub(super) fn not(condition: Expr) -> Expr {
    prim(Prim::Not, [condition])
}

pub(super) fn equal(a: Expr, b: Expr) -> Expr {
    prim(Prim::Equal, [a, b])
}

pub(super) fn myself() -> Expr {
    prim(Prim::Myself, [])
}

/// Exceptions are atoms, so a tuple is an abort or the like, which no handler catches.
pub(super) fn is_interrupt(exception: Expr) -> Expr {
    prim(Prim::IsTuple, [exception])
}

/// A label, and how many regions are open there.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Exit {
    pub label: Label,
    depth: usize,
}

/// Code whose every way out leads through one cleanup.
struct Region {
    start: Label,
    cleanup: Label,
    exception: Var,
    /// Which of `exits` control is on its way to, counted from 1.
    route: Var,
    exits: Vec<Exit>,
}

/// A region whose cleanup is being written.
pub(super) struct Cleanup {
    /// The empty list if there is none.
    pub exception: Expr,
    region: Region,
}

/// Until [`Code::finish`], a label is an index into `places`.
#[derive(Default)]
pub(super) struct Code {
    /// Of the instructions that come next.
    pub span: Span,
    instrs: Vec<Instr>,
    spans: Vec<Span>,
    places: Vec<u32>,
    handlers: Vec<Handler>,
    regions: Vec<Region>,
    vars: u32,
    most_vars: u32,
}

pub(super) struct Assembly {
    pub code: Box<[Instr]>,
    pub spans: Box<[Span]>,
    pub handlers: Box<[Handler]>,
    pub vars: u32,
}

impl Code {
    pub fn var(&mut self) -> Var {
        self.vars += 1;
        self.most_vars = self.most_vars.max(self.vars);
        Var(self.vars - 1)
    }

    /// One that no earlier code of the function has used.
    pub fn unused_var(&mut self) -> Var {
        self.vars = self.most_vars;
        self.var()
    }

    pub fn vars_in_use(&self) -> u32 {
        self.vars
    }

    /// Lets later code use the newer variables again. Each path of a search copies them all.
    pub fn release_vars(&mut self, in_use: u32) {
        self.vars = in_use;
    }

    pub fn position(&self) -> usize {
        self.instrs.len()
    }

    pub fn since(&self, position: usize) -> &[Instr] {
        &self.instrs[position..]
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
        (self.places[first as usize..].iter_mut()).for_each(|place| *place += 1);
    }

    pub fn replace(&mut self, position: usize, instr: Instr) {
        self.instrs[position] = instr;
    }

    /// Makes the code since a position count as that of this span, which is that of the next code too.
    pub fn blame_since(&mut self, position: usize, span: Span) {
        self.spans[position..].fill(span);
        self.span = span;
    }

    pub fn emit(&mut self, instr: Instr) {
        self.instrs.push(instr);
        self.spans.push(self.span);
    }

    /// It stands at the next instruction until it is placed elsewhere.
    pub fn label(&mut self) -> Label {
        self.places.push(self.position() as u32);
        self.places.len() as Label - 1
    }

    pub fn place(&mut self, label: Label) {
        self.places[label as usize] = self.position() as u32;
    }

    /// Whether no instruction has come since the label.
    pub fn is_at(&self, label: Label) -> bool {
        self.places[label as usize] as usize == self.position()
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

    /// The value as it is now, in a form that is cheap to repeat.
    pub fn fix(&mut self, value: Expr) -> Expr {
        match value {
            Expr::Literal(_) => value,
            _ => Expr::Var(self.new_var(value)),
        }
    }

    pub fn op(&mut self, op: Op, args: impl IntoIterator<Item = Expr>) -> Expr {
        let (result, args) = (self.var(), args.into_iter().collect());
        self.emit(Instr::Op { result, op, args });
        Expr::Var(result)
    }

    pub fn task<const N: usize>(&mut self, op: TaskOp, args: [Expr; N]) -> Expr {
        self.op(Op::Task(op), args)
    }

    pub fn sleep(&mut self, wait_limit: WaitLimit) {
        self.task(TaskOp::Sleep, [lasting(wait_limit)]);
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

    pub fn raise(&mut self, exception: Expr) {
        self.emit(Instr::Raise(exception));
    }

    /// Goes to the label of the first condition that holds.
    pub fn branch(
        &mut self,
        cases: impl IntoIterator<Item = (Expr, Label)>,
        otherwise: Label,
        failure: Failure,
    ) {
        let clause = |(condition, target)| Clause {
            patterns: Box::<[Pattern]>::default(),
            guards: Box::new([condition]),
            target,
        };
        self.emit(Instr::Switch(Box::new(Switch {
            subjects: Box::default(),
            clauses: cases.into_iter().map(clause).collect(),
            otherwise,
            failure,
        })));
    }

    /// Goes on if the condition holds, and otherwise to the label that it gives.
    pub fn only_if(&mut self, condition: Expr) -> Label {
        let (next, otherwise) = (self.label(), self.label());
        // As a subject it raises a fault, which a guard would take for false.
        self.emit(Instr::Switch(Box::new(Switch {
            subjects: Box::new([condition]),
            clauses: Box::new([Clause {
                patterns: Box::new([Pattern::Equal(truth(true))]),
                guards: Box::default(),
                target: next,
            }]),
            otherwise,
            failure: Failure::Continues,
        })));
        self.place(next);
        otherwise
    }

    pub fn raise_if(&mut self, condition: Expr, exception: Expr) {
        let otherwise = self.only_if(condition);
        self.raise(exception);
        self.place(otherwise);
    }

    /// Catches what the code since `start` raises. Control that raises nothing goes to `past`.
    pub fn catch(&mut self, start: Label, past: Label) -> Var {
        let end = self.label();
        self.jump(past);
        let (exception, target) = (self.var(), self.label());
        self.handlers.push(Handler {
            start,
            end,
            exception,
            target,
        });
        exception
    }

    pub fn exit(&mut self) -> Exit {
        Exit {
            label: self.label(),
            depth: self.regions.len(),
        }
    }

    /// Jumps, through the cleanups on the way.
    pub fn leave(&mut self, exit: Exit) {
        let Some(region) = self
            .regions
            .get_mut(exit.depth..)
            .and_then(<[Region]>::last_mut)
        else {
            return self.jump(exit.label);
        };
        let index = region
            .exits
            .iter()
            .position(|other| *other == exit)
            .unwrap_or_else(|| {
                region.exits.push(exit);
                region.exits.len() - 1
            });
        let (route, cleanup) = (region.route, region.cleanup);
        self.assign(route, int(index as i64 + 1));
        self.jump(cleanup);
    }

    pub fn open_region(&mut self) {
        let (exception, route) = (self.new_var(NIL), self.new_var(int(0)));
        let (start, cleanup) = (self.label(), self.label());
        self.regions.push(Region {
            start,
            cleanup,
            exception,
            route,
            exits: Vec::new(),
        });
    }

    /// Ends the innermost region. Its cleanup comes next.
    pub fn begin_cleanup(&mut self) -> Cleanup {
        let region = self.regions.pop().expect("a region is open");
        let caught = self.catch(region.start, region.cleanup);
        self.assign(region.exception, Expr::Var(caught));
        self.place(region.cleanup);
        Cleanup {
            exception: Expr::Var(region.exception),
            region,
        }
    }

    pub fn end_cleanup(&mut self, Cleanup { exception, region }: Cleanup) {
        self.raise_if(not(equal(exception.clone(), NIL)), exception);
        for (route, exit) in (1..).zip(region.exits) {
            let otherwise = self.only_if(equal(Expr::Var(region.route), int(route)));
            self.leave(exit);
            self.place(otherwise);
        }
    }

    pub fn finish(mut self) -> Assembly {
        let resolve = |label: &mut Label| *label = self.places[*label as usize];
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
