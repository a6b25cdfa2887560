//! Statements and their control flow.

use deadlock_model::{Expr, Instr, Label, Name, Span, TaskOp, Var};

use super::code::{int, switch};
use super::{Binding, Lowerer};
use crate::operator::Operator;
use crate::sources::Outcome;
use crate::syntax::{Expression, ExpressionKind, Loop, Statement, StatementKind};
use crate::types::Integer;

/// The labels of a `switch` that have been met so far.
pub(super) struct Cases {
    ty: Integer,
    values: Vec<(Expr, Label)>,
    default: Option<Label>,
}

pub(super) struct Target {
    label: Label,
    /// The first `goto`, for as long as the label has not been met.
    pub missing: Option<Span>,
}

/// As in `do { ... } while (0)`.
fn is_single(repeated: &Loop) -> bool {
    let is_zero = |expression: &Expression| matches!(&*expression.kind, ExpressionKind::Number(text) if *text == "0");
    !repeated.tests_first && repeated.condition.as_ref().is_some_and(is_zero)
}

fn is_always_true(condition: &Expression) -> bool {
    match &*condition.kind {
        ExpressionKind::Number(text) => *text == "1",
        ExpressionKind::Name(name) => *name == "true",
        _ => false,
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn statement(&mut self, statement: &'a Statement) -> Outcome<()> {
        self.locate(statement.at);
        let vars = self.code.vars_in_use();
        match &statement.kind {
            // These may declare variables that outlast them.
            StatementKind::Declaration(declaration) => return self.declare_in_block(declaration),
            StatementKind::Case(value, inner) => return self.case(value.as_ref(), inner),
            StatementKind::Labeled(name, inner) => return self.labeled(*name, inner),
            StatementKind::Expression(expression) => self.discard(expression)?,
            StatementKind::Block(inner) => self.scoped(|this| {
                inner
                    .iter()
                    .try_for_each(|statement| this.statement(statement))
            })?,
            StatementKind::If(branches, otherwise) => {
                self.if_chain(branches, otherwise.as_deref())?
            }
            StatementKind::Loop(repeated) => {
                self.scoped(|this| this.repeat(repeated, statement))?
            }
            StatementKind::Switch(subject, body) => self.switch(subject, body)?,
            StatementKind::Goto(name) => {
                let label = self.target(*name).label;
                self.code.jump(label);
            }
            StatementKind::Break => {
                self.leave(self.body.break_to, "`break` is outside a loop or a switch")?
            }
            StatementKind::Continue => {
                self.leave(self.body.continue_to, "`continue` is outside a loop")?
            }
            StatementKind::Return(value) => {
                let value = match (value, self.body.result.clone()) {
                    (Some(value), Some(ty)) => self.value_as(value, &ty)?,
                    _ => int(0),
                };
                self.locate(statement.at);
                self.return_with(value);
            }
            StatementKind::Unsupported(reason) => return self.refuse(*reason),
        }
        self.code.release_vars(vars);
        Ok(())
    }

    fn leave(&mut self, target: Option<Label>, complaint: &str) -> Outcome<()> {
        target
            .map(|label| self.code.jump(label))
            .map_or_else(|| self.refuse(complaint), Ok)
    }

    fn target(&mut self, name: Name) -> &mut Target {
        let new = || Target {
            label: self.code.label(),
            missing: Some(self.code.span),
        };
        self.body.targets.entry(name).or_insert_with(new)
    }

    fn labeled(&mut self, name: Name, inner: &'a Statement) -> Outcome<()> {
        let target = self.target(name);
        let label = target.label;
        if target.missing.take().is_none() {
            return self.refuse(format!("the label `{name}` is defined twice"));
        }
        self.code.place(label);
        self.code.task(TaskOp::Spin, []);
        self.observed(name, |this| this.statement(inner))
    }

    fn if_chain(
        &mut self,
        branches: &'a [(Expression, Statement)],
        otherwise: Option<&'a Statement>,
    ) -> Outcome<()> {
        let past = self.code.label();
        for (index, (condition, branch)) in branches.iter().enumerate() {
            let next = self.code.label();
            self.test(condition, next)?;
            self.statement(branch)?;
            if index + 1 < branches.len() || otherwise.is_some() {
                self.code.jump(past);
            }
            self.code.place(next);
        }
        otherwise.map_or(Ok(()), |statement| self.statement(statement))?;
        self.code.place(past);
        Ok(())
    }

    /// Goes on if the condition holds, and otherwise to the label.
    fn test(&mut self, condition: &'a Expression, otherwise: Label) -> Outcome<()> {
        if let ExpressionKind::Logical(true, left, right) = &*condition.kind {
            return self
                .test(left, otherwise)
                .and_then(|()| self.test(right, otherwise));
        }
        let vars = self.code.vars_in_use();
        let holds = self.condition(condition)?;
        self.code.unless(holds, otherwise);
        self.code.release_vars(vars);
        Ok(())
    }

    /// Linking keeps the `Spin` only where a jump leads back to it and the loop may be polling.
    fn repeat(&mut self, repeated: &'a Loop, whole: &Statement) -> Outcome<()> {
        repeated
            .start
            .as_ref()
            .map_or(Ok(()), |start| self.statement(start))?;
        let (head, next, past) = (self.code.label(), self.code.label(), self.code.label());
        let condition = repeated.condition.as_ref();
        self.locate(condition.map_or(whole.at, |expression| expression.at));
        let spin = self.code.position();
        self.code.task(TaskOp::Spin, []);
        let turn = self.code.label();
        let retried = std::mem::replace(&mut self.body.retries, repeated.step.is_none());
        if let Some(condition) = condition.filter(|_| repeated.tests_first) {
            self.test(condition, past)?;
        }
        let outer = (
            self.body.break_to.replace(past),
            self.body.continue_to.replace(next),
        );
        self.body.retries &= condition.is_none_or(is_always_true);
        self.statement(&repeated.body)?;
        self.body.retries = repeated.step.is_none();
        (self.body.break_to, self.body.continue_to) = outer;
        let assigns = |var| {
            (self.code.since(spin).iter())
                .any(|instr| matches!(instr, Instr::Assign(to, _) if *to == var))
        };
        let is_counting = self.counter(repeated).is_some_and(|var| !assigns(var));
        self.code.place(next);
        repeated
            .step
            .as_ref()
            .map_or(Ok(()), |step| self.discard(step))?;
        if let Some(condition) = condition.filter(|_| !repeated.tests_first) {
            self.test(condition, past)?;
        }
        self.locate(condition.map_or(whole.at, |expression| expression.at));
        self.body.retries = retried;
        if !is_single(repeated) {
            self.code.jump(if is_counting { turn } else { head });
        }
        self.code.place(past);
        Ok(())
    }

    /// The local that a `for` steps by a constant and compares in its condition.
    fn counter(&self, repeated: &Loop) -> Option<Var> {
        let target = match &*repeated.step.as_ref()?.kind {
            ExpressionKind::Step { target, .. } => target,
            ExpressionKind::Assign(Some(Operator::Add | Operator::Subtract), target, by) => {
                matches!(&*by.kind, ExpressionKind::Number(by) if *by != "0").then_some(target)?
            }
            _ => return None,
        };
        let name_of = |expression: &Expression| match *expression.kind {
            ExpressionKind::Name(name) => Some(name),
            _ => None,
        };
        let name = name_of(target)?;
        match (&*repeated.condition.as_ref()?.kind, self.lookup(name)?) {
            (ExpressionKind::Binary(operator, left, right), Binding::Local(local))
                if operator.is_comparison()
                    && !local.is_in_memory
                    && [left, right].map(name_of).contains(&Some(name)) =>
            {
                Some(local.var)
            }
            _ => None,
        }
    }

    fn switch(&mut self, subject: &'a Expression, body: &'a Statement) -> Outcome<()> {
        let value = self.value(subject)?;
        let ty = self.integer_type(&value)?.promoted();
        let (dispatch, past) = (self.code.position(), self.code.label());
        self.code.jump(past);
        let outer = self.body.break_to.replace(past);
        let around = self.body.cases.replace(Cases {
            ty,
            values: Vec::new(),
            default: None,
        });
        self.statement(body)?;
        self.body.break_to = outer;
        let cases =
            std::mem::replace(&mut self.body.cases, around).expect("the cases were set above");
        self.code.replace(
            dispatch,
            switch(value.expr, cases.values, cases.default.unwrap_or(past)),
        );
        self.code.place(past);
        Ok(())
    }

    fn case(&mut self, value: Option<&'a Expression>, inner: &'a [Statement]) -> Outcome<()> {
        let value = value
            .map(|expression| self.constant(expression))
            .transpose()?;
        let label = self.code.label();
        match (&mut self.body.cases, value) {
            (Some(cases), Some(value)) => cases.values.push((int(cases.ty.wrap(value)), label)),
            (Some(cases), None) => cases.default = Some(label),
            (None, _) => return self.refuse("this label is outside a switch"),
        }
        inner
            .iter()
            .try_for_each(|statement| self.statement(statement))
    }
}
