//! Puts code before the instructions of a finished function.

use deadlock_model::{
    Callee, Clause, Expr, Failure, Function, Instr, Label, Op, Pattern, Prim, Switch, Var,
};

use crate::lower::build::prim;

/// What goes before one instruction. Its labels count from its own start.
pub(super) struct Prefix {
    code: Vec<Instr>,
    vars: u32,
}

/// A test of the subject, and the call that it leads to.
pub(super) struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub callee: Callee,
    pub args: Vec<Expr>,
}

/// A copy in which `change` has been at each instruction. A jump to one now leads to its prefix.
pub(super) fn with_prefixes(
    function: &Function,
    mut change: impl FnMut(Label, &mut Instr, &mut Prefix),
) -> Function {
    let mut function = function.clone();
    let (mut code, mut spans) = (Vec::new(), Vec::new());
    let (mut starts, mut originals) = (Vec::new(), Vec::new());
    for (label, (mut instr, span)) in (0..).zip(function.code.into_iter().zip(function.spans)) {
        let mut prefix = Prefix {
            code: Vec::new(),
            vars: function.vars,
        };
        change(label, &mut instr, &mut prefix);
        function.vars = prefix.vars;
        let start = code.len() as Label;
        for mut own in prefix.code {
            own.for_each_target(|target| *target += start);
            code.push(own);
        }
        starts.push(start);
        originals.push(code.len());
        code.push(instr);
        spans.resize(code.len(), span);
    }
    starts.push(code.len() as Label);
    let moved = |label: &mut Label| *label = starts[*label as usize];
    (originals.into_iter()).for_each(|original| code[original].for_each_target(moved));
    for handler in &mut function.handlers {
        [&mut handler.start, &mut handler.end, &mut handler.target]
            .into_iter()
            .for_each(moved);
    }
    (function.code, function.spans) = (code.into(), spans.into());
    function
}

impl Prefix {
    pub fn fresh(&mut self) -> Var {
        self.vars += 1;
        Var(self.vars - 1)
    }

    /// Takes the value, and gives a variable that holds it.
    pub fn variable(&mut self, value: &mut Expr) -> Expr {
        match std::mem::replace(value, Expr::Unknown) {
            value @ Expr::Var(_) => value,
            value => {
                let var = self.fresh();
                self.code.push(Instr::Assign(var, value));
                Expr::Var(var)
            }
        }
    }

    pub fn call(&mut self, result: Var, callee: Callee, args: Vec<Expr>) {
        self.code.push(Instr::Call {
            result: Some(result),
            callee: Box::new(callee),
            args: args.into(),
        });
    }

    fn switch(&mut self, subjects: Vec<Expr>, clauses: Vec<Clause>, otherwise: Label) {
        self.code.push(Instr::Switch(Box::new(Switch {
            subjects: subjects.into(),
            clauses: clauses.into(),
            otherwise,
            failure: Failure::Continues,
        })));
    }

    pub fn perform_if(&mut self, condition: Expr, op: Op) {
        let (start, result) = (self.code.len() as Label, self.fresh());
        let clause = Clause {
            patterns: [].into(),
            guards: [condition].into(),
            target: start + 1,
        };
        self.switch(Vec::new(), vec![clause], start + 2);
        let args = [].into();
        self.code.push(Instr::Op { result, op, args });
    }

    /// The result of the first arm that takes the subject, or else the value of `otherwise`. An unknown
    /// would match any pattern, so it is offered only to arms with a guard.
    pub fn dispatch(&mut self, subject: &Expr, arms: Vec<Arm>, otherwise: Expr) -> Expr {
        if arms.is_empty() {
            return otherwise;
        }
        let (first, result) = (self.code.len() as Label + 1, self.fresh());
        let last = first + 2 * arms.len() as Label;
        let unknown = arms.iter().any(|arm| arm.guard.is_none()).then(|| Clause {
            patterns: [Pattern::Any].into(),
            guards: [prim(Prim::IsUnknown, [subject.clone()])].into(),
            target: last,
        });
        let clause = |(target, arm): (Label, &Arm)| Clause {
            patterns: [arm.pattern.clone()].into(),
            guards: arm.guard.iter().cloned().collect(),
            target,
        };
        let clauses = (first..).step_by(2).zip(&arms).map(clause);
        self.switch(
            vec![subject.clone()],
            unknown.into_iter().chain(clauses).collect(),
            last,
        );
        for arm in arms {
            self.call(result, arm.callee, arm.args);
            self.code.push(Instr::Jump(last + 1));
        }
        self.code.push(Instr::Assign(result, otherwise));
        Expr::Var(result)
    }
}
