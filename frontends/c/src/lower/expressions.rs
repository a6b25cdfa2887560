//! The values of expressions.

use deadlock_model::{Expr, Prim};

use super::code::{as_truth, choose, int, is_nonzero, not, number, prim};
use super::{Binding, Lowerer, Value};
use crate::library::{self, Gives};
use crate::literals;
use crate::operator::Operator;
use crate::sources::Outcome;
use crate::syntax::{Declaration, Expression, ExpressionKind, Statement, StatementKind, Unary};
use crate::types::{Integer, Kind, Layout, Type};

impl<'a> Lowerer<'a> {
    pub(super) fn value(&mut self, expression: &'a Expression) -> Outcome<Value> {
        self.locate(expression.at);
        match &*expression.kind {
            ExpressionKind::Name(_)
            | ExpressionKind::Text(_)
            | ExpressionKind::Index(..)
            | ExpressionKind::Member(..)
            | ExpressionKind::Compound(..)
            | ExpressionKind::Unary(Unary::Dereference, _) => self.stored_value(expression),
            ExpressionKind::Unary(Unary::AddressOf, target) => {
                let place = self.place(target)?;
                self.address_of(place)
            }
            ExpressionKind::Unary(operator, operand) => {
                let operand = self.value(operand)?;
                self.unary(*operator, operand)
            }
            ExpressionKind::Binary(operator, left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.locate(expression.at);
                self.binary(*operator, left, right)
            }
            ExpressionKind::Logical(is_and, left, right) => self.logical(*is_and, left, right),
            ExpressionKind::Assign(None, target, source) => self.assign(expression, target, source),
            ExpressionKind::Assign(Some(operator), target, source) => {
                self.modify(expression, *operator, (target, Some(source)), Gives::New)
            }
            ExpressionKind::Step {
                operator,
                target,
                is_postfix,
            } => self.modify(
                expression,
                *operator,
                (target, None),
                if *is_postfix { Gives::Old } else { Gives::New },
            ),
            ExpressionKind::Conditional(condition, yes, no) => {
                self.conditional(condition, yes.as_ref(), no)
            }
            ExpressionKind::Comma(first, second) => {
                self.discard(first).and_then(|()| self.value(second))
            }
            ExpressionKind::Cast(ty, operand) => {
                let ty = self.type_of(ty)?.unqualified();
                // `(void)name` only silences a warning, and the variable may have no value.
                if let ExpressionKind::Name(name) = &*operand.kind
                    && ty.is_void()
                    && matches!(self.lookup(*name), Some(Binding::Local(_)))
                {
                    return Ok(Value::void());
                }
                if let Some(expr) = self.container(&ty, operand)? {
                    return Ok(Value { expr, ty });
                }
                if ty.integer().is_some()
                    && let Some(path) = self.offset_path(operand)?
                {
                    return Ok(Value::new(self.offset(path)?, ty));
                }
                Ok(Value {
                    expr: self.value_as(operand, &ty)?,
                    ty,
                })
            }
            ExpressionKind::Call(callee, arguments) => {
                self.call(callee, arguments, expression.at, None)
            }
            ExpressionKind::Selection(subject, cases) => self
                .selected(subject, cases)
                .and_then(|expression| self.value(expression)),
            ExpressionKind::Block(statements) => self.scoped(|this| this.block_value(statements)),
            ExpressionKind::OffsetOf(..) if let Some(path) = self.offset_path(expression)? => {
                Ok(Value::new(self.offset(path)?, Integer::SIZE))
            }
            _ => self.fixed_value(&expression.kind),
        }
    }

    /// The expressions that need no code.
    fn fixed_value(&mut self, kind: &'a ExpressionKind) -> Outcome<Value> {
        let size = match kind {
            ExpressionKind::Number(text) => {
                let (value, ty) = literals::integer(text).or_else(|reason| self.refuse(reason))?;
                return Ok(Value::new(int(value), ty));
            }
            ExpressionKind::Character(text) => {
                return literals::character(text)
                    .map(Value::int)
                    .or_else(|reason| self.refuse(reason));
            }
            ExpressionKind::Assembly(text) => {
                let mut words = text.split(|c: char| c.is_whitespace() || c == ';');
                if !words
                    .all(|word| word.is_empty() || library::RELAXING_INSTRUCTIONS.contains(&word))
                {
                    return self.refuse("`asm` is supported only as a compiler barrier or a pause");
                }
                return Ok(Value::void());
            }
            ExpressionKind::SizeOf(operand) => {
                self.operand_type(operand)
                    .and_then(|ty| self.layout(&ty))?
                    .size
            }
            ExpressionKind::AlignOf(ty) => {
                self.type_of(ty).and_then(|ty| self.layout(&ty))?.alignment
            }
            ExpressionKind::Unsupported(reason) => return self.refuse(*reason),
            _ => unreachable!("`value` handles the expressions that need code"),
        };
        Ok(Value::new(int(size.cast_signed()), Integer::SIZE))
    }

    /// The expression that a `_Generic` chooses.
    pub(super) fn selected(
        &mut self,
        subject: &'a Expression,
        cases: &'a [(Option<Declaration>, Expression)],
    ) -> Outcome<&'a Expression> {
        let wanted = self
            .unevaluated(|this| this.value(subject))?
            .0
            .ty
            .unqualified();
        let mut ranked = Vec::new();
        for (ty, value) in cases {
            let rank = match ty
                .as_ref()
                .map(|declaration| self.type_of(declaration))
                .transpose()?
            {
                Some(ty) if ty.is_same(&wanted) => 0,
                None => 1,
                // Older compilers kept `_Atomic` in the type of the subject.
                Some(ty) if ty.qualifiers.is_atomic && ty.unqualified().is_same(&wanted) => 2,
                Some(_) => continue,
            };
            ranked.push((rank, value));
        }
        match ranked.into_iter().min_by_key(|pair| pair.0) {
            Some((_, value)) => Ok(value),
            None => self.refuse("this `_Generic` has no case for the type of its subject"),
        }
    }

    pub(super) fn layout(&self, ty: &Type) -> Outcome<Layout> {
        match self.structs.layout(ty) {
            Some(layout)
                if !matches!(ty.kind, Kind::Array(_, None))
                    && (layout.is_exact || self.body.is_sizing) =>
            {
                Ok(layout)
            }
            _ => self.refuse("the size of this type is not known"),
        }
    }

    fn stored_value(&mut self, expression: &'a Expression) -> Outcome<Value> {
        if let ExpressionKind::Name(name) = &*expression.kind
            && let Some(Binding::Global(index)) = self.lookup(*name)
            && let Some(known) = self.globals[*index].known
        {
            return Ok(Value::new(
                int(known),
                self.globals[*index].ty.unqualified(),
            ));
        }
        let place = self.place(expression)?;
        self.read_operand(place, expression)
    }

    /// Lowers an expression for its effects.
    pub(super) fn discard(&mut self, expression: &'a Expression) -> Outcome<()> {
        if let Some(sharing) = self.sharing() {
            sharing.discarded.insert(expression.at);
        }
        match &*expression.kind {
            ExpressionKind::Comma(first, second) => {
                self.discard(first).and_then(|()| self.discard(second))
            }

            ExpressionKind::Step {
                operator, target, ..
            } => self.count(expression, *operator, target, None),
            ExpressionKind::Assign(Some(operator), target, source) => {
                self.count(expression, *operator, target, Some(source))
            }
            ExpressionKind::Assign(None, target, source)
                if matches!(*source.kind, ExpressionKind::Number(_)) =>
            {
                let unread = self
                    .counter_named(target)
                    .filter(|key| !self.body.findings.read.contains(key));
                self.assign(expression, target, source)?;
                if let Some(key) = unread {
                    self.body.findings.read.remove(&key);
                }
                Ok(())
            }
            _ => self.value(expression).map(drop),
        }
    }

    /// The key of the local that it names, if only this function can read that.
    fn counter_named(&self, target: &Expression) -> Option<usize> {
        match &*target.kind {
            ExpressionKind::Name(name) if !self.is_litmus => match self.lookup(*name) {
                Some(Binding::Local(local)) if !local.is_in_memory => Some(local.key),
                _ => None,
            },
            _ => None,
        }
    }

    /// A modification whose result is unused. A local that is only counted up, as in `spins++`,
    /// is left as it is, since it would keep a polling loop from ever repeating a state.
    fn count(
        &mut self,
        whole: &Expression,
        operator: Operator,
        target: &'a Expression,
        source: Option<&'a Expression>,
    ) -> Outcome<()> {
        let counter = self.counter_named(target);
        if counter.is_some_and(|key| self.body.unread.contains(&key)) {
            return source.map_or(Ok(()), |source| self.discard(source));
        }
        let unread = counter.filter(|key| !self.body.findings.read.contains(key));
        self.modify(whole, operator, (target, source), Gives::New)?;
        // A source other than a number might read the counter itself.
        if let Some(key) = unread.filter(|_| {
            source.is_none_or(|expression| matches!(*expression.kind, ExpressionKind::Number(_)))
        }) {
            self.body.findings.read.remove(&key);
            self.body.findings.counted.insert(key);
        }
        Ok(())
    }

    fn block_value(&mut self, statements: &'a [Statement]) -> Outcome<Value> {
        if self.scopes.len() <= 2 && self.body.result.is_none() {
            return self.refuse("a statement expression needs a function around it");
        }
        let (last, before) = match statements {
            [
                before @ ..,
                Statement {
                    kind: StatementKind::Expression(last),
                    ..
                },
            ] => (Some(last), before),
            _ => (None, statements),
        };
        before
            .iter()
            .try_for_each(|statement| self.statement(statement))?;
        last.map_or(Ok(Value::void()), |last| self.value(last))
    }

    /// Lowers an operand that is never evaluated if `is_reached` is false.
    fn branch(&mut self, is_reached: bool, operand: &'a Expression) -> Outcome<Value> {
        if is_reached {
            return self.value(operand);
        }
        Ok(self.unevaluated(|this| this.value(operand))?.0)
    }

    fn logical(
        &mut self,
        is_and: bool,
        left: &'a Expression,
        right: &'a Expression,
    ) -> Outcome<Value> {
        let first = self.condition(left)?;
        if let Some(known) = as_truth(&first) {
            let second = self.branch(known == is_and, right)?;
            let result = if known == is_and {
                self.truth_of(second)?
            } else {
                first
            };
            return Ok(Value::new(number(result), Integer::INT));
        }
        let (start, result, past) = (self.code.position(), self.code.var(), self.code.label());
        self.code.assign(result, first.clone());
        self.code.unless(
            if is_and {
                Expr::Var(result)
            } else {
                not(Expr::Var(result))
            },
            past,
        );
        let middle = self.code.position();
        let second = self.condition(right)?;
        let holds = if self.code.position() == middle {
            self.code.truncate(start);
            prim(if is_and { Prim::And } else { Prim::Or }, [first, second])
        } else {
            self.code.assign(result, second);
            self.code.place(past);
            Expr::Var(result)
        };
        Ok(Value::new(number(holds), Integer::INT))
    }

    fn conditional(
        &mut self,
        condition: &'a Expression,
        yes: Option<&'a Expression>,
        no: &'a Expression,
    ) -> Outcome<Value> {
        let mut tested = self.value(condition)?;
        self.truth_of(tested.clone())?;
        if yes.is_none() {
            tested.expr = self.code.share(tested.expr);
        }
        let holds = is_nonzero(tested.expr.clone());
        let known = as_truth(&holds);
        let (start, result, otherwise, past) = (
            self.code.position(),
            self.code.var(),
            self.code.label(),
            self.code.label(),
        );
        self.code.unless(holds.clone(), otherwise);
        let before = self.code.position();
        let first = yes.map_or(Ok(tested), |yes| self.branch(known != Some(false), yes))?;
        let is_pure = self.code.position() == before;
        self.code.assign(result, first.expr.clone());
        self.code.jump(past);
        self.code.place(otherwise);
        let before = self.code.position();
        let second = self.branch(known != Some(true), no)?;
        let ty = match (&first.ty.kind, &second.ty.kind) {
            (Kind::Integer(a), Kind::Integer(b)) => a.common(*b).into(),
            (Kind::Integer(_), _) | (_, Kind::Void) => second.ty.clone(),
            (Kind::Pointer(pointee), Kind::Pointer(_))
                if pointee.is_void() && first.expr == int(0) =>
            {
                second.ty.clone()
            }
            _ => first.ty.clone(),
        };
        if is_pure && self.code.position() == before {
            self.code.truncate(start);
            let (first, second) = (self.convert(first, &ty)?, self.convert(second, &ty)?);
            return Ok(Value {
                expr: choose(holds, first, second),
                ty,
            });
        }
        let second = self.convert(second, &ty)?;
        self.code.assign(result, second);
        self.code.place(past);
        // Converting the second value again changes nothing.
        let expr = self.convert(Value::new(Expr::Var(result), first.ty), &ty)?;
        Ok(Value { expr, ty })
    }
}
