//! Calls of the program's functions and of the library's.

use deadlock_model::{Access, Callee, Expr, MemoryOp, Op, Prim, Span, TaskOp};

use super::code::{atom, choose, equal, int, is_nonzero, not, prim, truth};
use super::unset::DefaultValue;
use super::{Binding, Lowerer, Use, Value};
use crate::library::{self, Builtin};
use crate::operator::Operator;
use crate::preprocess::lexer::spell;
use crate::sources::Outcome;
use crate::syntax::{Expression, ExpressionKind, Extent, Unary};
use crate::types::{Integer, Kind, Signature, Type};

fn has_call(expression: &Expression) -> bool {
    match &*expression.kind {
        ExpressionKind::Call(..) => true,
        ExpressionKind::Unary(_, expression)
        | ExpressionKind::Cast(_, expression)
        | ExpressionKind::Member(expression, _) => has_call(expression),
        ExpressionKind::Binary(_, a, b)
        | ExpressionKind::Logical(_, a, b)
        | ExpressionKind::Assign(_, a, b)
        | ExpressionKind::Comma(a, b)
        | ExpressionKind::Index(a, b) => has_call(a) || has_call(b),
        ExpressionKind::Conditional(test, yes, no) => {
            [test, no].into_iter().chain(yes).any(has_call)
        }
        _ => false,
    }
}

impl<'a> Lowerer<'a> {
    /// `wanted` is the type that the result will be converted to.
    pub(super) fn call(
        &mut self,
        callee: &'a Expression,
        arguments: &'a [Expression],
        at: Extent,
        wanted: Option<&Type>,
    ) -> Outcome<Value> {
        self.locate(at);
        if let ExpressionKind::Name(name) = &*callee.kind {
            let is_own = match self.lookup(*name) {
                Some(Binding::Function(index)) => self.routines[*index].definition.is_some(),
                binding => binding.is_some(),
            };
            match library::function(name).filter(|_| !is_own) {
                Some(builtin) if builtin.arity().contains(&arguments.len()) => {
                    return self.builtin(builtin, name, arguments, at, wanted);
                }
                Some(builtin) => {
                    return self.wrong_count(name, *builtin.arity().start(), arguments.len());
                }
                None if self.lookup(*name).is_none() => {
                    return self.refuse(format!(
                        "`{name}` is neither defined in this file nor a supported library function"
                    ));
                }
                None => {}
            }
        }
        if let Some(index) = self.routine_named(callee) {
            let (name, signature) = (
                self.routines[index].name,
                self.routines[index].signature.clone(),
            );
            let id = self.need_routine(index)?;
            let arguments = self.arguments(&name, &signature, arguments, at)?;
            if self.is_model(index) {
                self.untranslatable(&format!("`{name}`"))?;
            }
            if name.starts_with(library::ATOMIC_PREFIX) && !self.body.traits.atomic {
                self.untranslatable("an atomic function")?;
                self.code.op(Op::Yield, [atom("atomic")]);
            }
            return Ok(Value::new(
                self.code.call(id, arguments),
                signature.result.clone(),
            ));
        }
        let function = self.value(callee)?;
        let Some(Kind::Function(signature)) = function.ty.pointee().map(|ty| &ty.kind) else {
            return self.refuse("this is not a function");
        };
        let arguments = self.arguments(&self.source_text(callee.at), signature, arguments, at)?;
        Ok(Value::new(
            self.code.invoke(Callee::Value(function.expr), arguments),
            signature.result.clone(),
        ))
    }

    /// The function that an expression names, maybe under `&` and casts.
    pub(super) fn routine_named(&self, expression: &Expression) -> Option<usize> {
        match &*expression.kind {
            ExpressionKind::Name(name) => match self.lookup(*name)? {
                Binding::Function(index) => Some(*index),
                _ => None,
            },
            ExpressionKind::Unary(Unary::AddressOf, inner) | ExpressionKind::Cast(_, inner) => {
                self.routine_named(inner)
            }
            _ => None,
        }
    }

    fn is_model(&self, routine: usize) -> bool {
        let definition = self.routines[routine].definition;
        definition.is_some_and(|(_, block)| self.sources.file(self.span(block.at).file).built_in)
    }

    fn wrong_count<T>(&self, name: &str, wanted: usize, given: usize) -> Outcome<T> {
        self.refuse(format!("`{name}` takes {wanted} arguments, not {given}"))
    }

    /// A variadic function cannot get at its further arguments, so they are only evaluated.
    fn arguments(
        &mut self,
        name: &str,
        signature: &Signature,
        arguments: &'a [Expression],
        at: Extent,
    ) -> Outcome<Vec<Expr>> {
        let (wanted, given) = (signature.parameters.len(), arguments.len());
        if given < wanted || (given > wanted && !signature.is_variadic) {
            return self.wrong_count(name, wanted, given);
        }
        let pairs = Vec::from_iter(arguments.iter().zip(&signature.parameters));
        let calls = pairs.iter().filter(|pair| has_call(pair.0)).count();
        // A statement expression may have labels, which cannot be lowered twice.
        let has_label =
            || (self.input.tokens[at.first..=at.last].iter()).any(|token| token.is("goto"));
        let values = match self.body.is_backwards {
            None if calls > 1 && !has_label() && self.sharing.is_none() && !self.is_litmus => {
                self.in_either_order(&pairs)?
            }
            order => self.in_order(&pairs, order == Some(true))?,
        };
        self.discard_all(&arguments[wanted..], at)?;
        Ok(values)
    }

    fn in_order(
        &mut self,
        pairs: &[(&'a Expression, &Type)],
        is_backwards: bool,
    ) -> Outcome<Vec<Expr>> {
        let mut values = vec![Expr::Unknown; pairs.len()];
        for step in 0..pairs.len() {
            let index = if is_backwards {
                pairs.len() - 1 - step
            } else {
                step
            };
            values[index] = self.value_as(pairs[index].0, pairs[index].1)?;
        }
        Ok(values)
    }

    /// Clang evaluates arguments from the left, and GCC from the right.
    fn in_either_order(&mut self, pairs: &[(&'a Expression, &Type)]) -> Outcome<Vec<Expr>> {
        let results = Vec::from_iter(pairs.iter().map(|_| self.code.var()));
        let (backwards, past) = (self.code.label(), self.code.label());
        let choice = self.code.task(TaskOp::Choose, [int(2)]);
        self.code.unless(equal(choice, int(0)), backwards);
        for is_backwards in [false, true] {
            if is_backwards {
                self.code.jump(past);
                self.code.place(backwards);
            }
            self.body.is_backwards = Some(is_backwards);
            let values = self.in_order(pairs, is_backwards);
            self.body.is_backwards = None;
            for (result, value) in results.iter().zip(values?) {
                self.code.assign(*result, value);
            }
        }
        self.code.place(past);
        Ok(results.into_iter().map(Expr::Var).collect())
    }

    pub(super) fn discard_all(&mut self, arguments: &'a [Expression], call: Extent) -> Outcome<()> {
        for argument in arguments {
            match &*argument.kind {
                ExpressionKind::Unary(Unary::AddressOf, target) => self.place(target).map(drop)?,
                ExpressionKind::Text(_) => {}
                _ => self.value(argument).map(drop)?,
            }
        }
        self.locate(call);
        Ok(())
    }

    fn builtin(
        &mut self,
        builtin: Builtin,
        name: &str,
        arguments: &'a [Expression],
        at: Extent,
        wanted: Option<&Type>,
    ) -> Outcome<Value> {
        match builtin {
            Builtin::Atomic(atomic, ordering) => {
                return self.atomic(atomic, ordering, arguments, at);
            }
            Builtin::Thread(thread) => return self.thread(thread, arguments, at),
            Builtin::Malloc => return self.allocate(arguments, DefaultValue::Unset, at, wanted),
            Builtin::Calloc => return self.allocate(arguments, DefaultValue::Zero, at, wanted),
            Builtin::AlignedAlloc => {
                self.discard(&arguments[0])?;
                return self.allocate(&arguments[1..], DefaultValue::Unset, at, wanted);
            }
            Builtin::Memset | Builtin::Memcpy => return self.fill(builtin, arguments, at),
            Builtin::Free => self.free(&arguments[0], at)?,
            Builtin::Assert if self.input.ignores_assertions && name == "assert" => {
                self.note(at, || Use::Nothing)
            }
            Builtin::Assert => {
                let holds = self.condition(&arguments[0])?;
                self.locate(at);
                let inside = Extent {
                    first: at.first + 2,
                    last: at.last - 1,
                };
                self.code.fail_unless(
                    holds,
                    &format!("fails assert({})", self.source_text(inside)),
                );
            }
            Builtin::StaticAssert => {
                if self.constant(&arguments[0])? == 0 {
                    return self.refuse("this static assertion fails");
                }
            }
            Builtin::Abort => {
                self.discard_all(arguments, at)?;
                self.code
                    .task(TaskOp::Fail, [atom(format!("calls {name}()"))]);
            }
            Builtin::Exit => {
                self.discard_all(arguments, at)?;
                self.code.task(TaskOp::Halt, [truth(true)]);
            }
            Builtin::Assume => {
                let holds = self.condition(&arguments[0])?;
                self.locate(at);
                self.code
                    .when(not(holds), |code| code.task(TaskOp::Halt, [truth(false)]));
            }
            Builtin::NondeterministicBool => {
                return Ok(Value::new(
                    self.code.task(TaskOp::Choose, [int(2)]),
                    Integer::BOOL,
                ));
            }
            Builtin::Absolute => return self.absolute(&arguments[0]),
            Builtin::Identity => {
                let value = self.value(&arguments[0])?;
                return self.discard_all(&arguments[1..], at).map(|()| value);
            }
            Builtin::Inert(result)
                if name == "pthread_attr_init"
                    && self.input.mentions(library::DETACHING[1])
                    && arguments.len() == 1 =>
            {
                let attributes = self.pointee(&arguments[0])?;
                return self.store(attributes, int(0)).map(|()| Value::int(result));
            }
            Builtin::Inert(result) => {
                return self.discard_all(arguments, at).map(|()| Value::int(result));
            }
            Builtin::Print => {
                self.print(name, arguments, at)?;
                return Ok(Value::new(Expr::Unknown, Integer::INT));
            }
            Builtin::Clock => {
                self.discard(&arguments[0])?;
                return self.read_clock(&arguments[1], at);
            }
            Builtin::State => {
                let object = self.value_as(&arguments[0], &Type::void_pointer())?;
                let state = self
                    .code
                    .memory(MemoryOp::Load(Access::Exclusive), [object]);
                return Ok(Value::new(state, Integer::INT));
            }
            Builtin::SetState => {
                let object = self.value_as(&arguments[0], &Type::void_pointer())?;
                let state = self.value_as(&arguments[1], &Integer::INT.into())?;
                self.locate(at);
                self.code
                    .memory(MemoryOp::Store(Access::Exclusive), [object, state]);
                return Ok(Value::int(0));
            }
            Builtin::Misuse => {
                let ExpressionKind::Text(words) = &*arguments[0].kind else {
                    return self.refuse("this must be a string");
                };
                self.code
                    .task(TaskOp::Fail, [atom(&*String::from_utf8_lossy(words))]);
            }
            Builtin::OrZero => {
                let place = self.place(&arguments[0])?;
                let (ty, value) = (place.ty.unqualified(), self.load(place)?);
                let value = self.code.share(value);
                let is_unset = prim(Prim::IsUnset, [value.clone()]);
                return Ok(Value::new(choose(is_unset, int(0), value), ty));
            }
            Builtin::IsConstant => {
                return Ok(Value::int(
                    self.try_constant(&arguments[0])?.is_some().into(),
                ));
            }
            Builtin::Refused(reason) => return self.refuse(reason),
        }
        Ok(Value::void())
    }

    /// Of each string that is printed, the first character is read, since that may race or dangle.
    fn print(&mut self, name: &str, arguments: &'a [Expression], at: Extent) -> Outcome<()> {
        let has_strings = |expression: &Expression| matches!(&*expression.kind, ExpressionKind::Text(text) if text.windows(2).any(|items| items == b"%s"));
        if self.sharing.is_some() || !(name.ends_with("puts") || arguments.iter().any(has_strings))
        {
            return self.discard_all(arguments, at);
        }
        for argument in arguments
            .iter()
            .filter(|expression| !matches!(*expression.kind, ExpressionKind::Text(_)))
        {
            let value = self.value(argument)?;
            self.locate(at);
            if (value.ty.pointee().and_then(Type::integer)).is_some_and(|integer| integer.bits == 8)
            {
                let string = self.code.share(value.expr);
                self.code.when(is_nonzero(string.clone()), |code| {
                    code.memory(MemoryOp::Load(Access::Plain), [string])
                });
            }
        }
        Ok(())
    }

    /// The time may be any, whatever it was before.
    fn read_clock(&mut self, pointer: &'a Expression, at: Extent) -> Outcome<Value> {
        let time = self.pointee(pointer)?;
        self.locate(at);
        self.untranslatable("a clock")?;
        let time = self.shared(time);
        for name in library::TIME_FIELDS {
            let value = self.code.op(Op::Unknown, []);
            self.fields_to(&time.ty, name.into())?;
            self.store(time.clone().part(atom(name), &Integer::LONG.into()), value)?;
        }
        Ok(Value::int(0))
    }

    fn absolute(&mut self, argument: &'a Expression) -> Outcome<Value> {
        let value = self.value(argument)?;
        let ty = Integer {
            signed: true,
            ..self.integer_type(&value)?.promoted()
        };
        let value = self.convert(value, &ty.into())?;
        let value = Value::new(self.code.share(value), ty);
        let is_negative = self.binary(Operator::Less, value.clone(), Value::int(0))?;
        let opposite = self.unary(Unary::Minus, value.clone())?;
        Ok(Value::new(
            choose(is_nonzero(is_negative.expr), opposite.expr, value.expr),
            ty,
        ))
    }

    /// As it is written if its parentheses are too, and else as macros have made it.
    fn source_text(&self, at: Extent) -> String {
        let tokens = &self.input.tokens;
        let around = at
            .first
            .checked_sub(1)
            .map(|open| tokens[open].span)
            .zip(tokens.get(at.last + 1).map(|close| close.span));
        match around {
            Some((open, close))
                if open.file == close.file
                    && open.end < close.start
                    && self.sources.text(open) == "("
                    && self.sources.text(close) == ")" =>
            {
                let written = self.sources.text(Span {
                    start: open.end,
                    end: close.start,
                    ..open
                });
                written
                    .split_whitespace()
                    .filter(|word| *word != "\\")
                    .collect::<Vec<_>>()
                    .join(" ")
            }
            _ => spell(&tokens[at.first..=at.last]),
        }
    }
}
