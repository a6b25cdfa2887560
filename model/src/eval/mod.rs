//! Evaluates expressions and patterns over values that may be unknown.
//!
//! The evaluator never branches. Where the result depends on an unknown it stops with a
//! [`Question`]; the caller assumes each answer in turn and evaluates again.

mod address_bits;
mod collections;
mod compare;
mod composites;
mod foreign;
mod imprecisions;
mod machine_words;
mod patterns;
mod primitives;
mod text;

use crate::bounds::MAX_VALUE_PARTS;
use crate::{
    Expr, Facts, Heap, Literal, ModuleId, Origin, Program, Question, Supply, Term, Value, Values,
};

pub use imprecisions::Imprecision;
pub use patterns::ClauseCursor;

const TABLE_PARTS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Ask(Question),
    /// A primitive met the wrong kind of value.
    Fault,
}

pub type Eval<T> = Result<T, Stop>;

pub struct Evaluator<'a> {
    pub program: &'a Program,
    pub heap: &'a mut Heap,
    pub facts: &'a Facts,
    /// Its owner is the running process.
    pub supply: Supply,
    /// The module of the running code.
    pub module: ModuleId,
    /// The origin of the last unknown that decided anything.
    pub consulted: Option<Origin>,
    pub imprecision: Option<Imprecision>,
}

impl Evaluator<'_> {
    /// A table or a text is built once, and then known by its address, so `expr` must outlive the heap.
    pub fn eval(&mut self, expr: &Expr, vars: &[Value]) -> Eval<Value> {
        let is_large = match expr {
            Expr::List(parts) | Expr::Map(parts) => parts.len() >= TABLE_PARTS,
            _ => matches!(expr, Expr::Literal(Literal::Text(_))),
        };
        if !is_large {
            return self.build(expr, vars);
        }
        let address = std::ptr::from_ref(expr).addr();
        match self.heap.constants.get(&address) {
            Some(Some(value)) => Ok(*value),
            Some(None) => self.build(expr, vars),
            None => {
                let value = self.build(expr, vars)?;
                let mut is_constant = true;
                expr.walk(&mut |part| {
                    is_constant &= !matches!(part, Expr::Var(_) | Expr::Prim(..) | Expr::Unknown)
                });
                self.heap
                    .constants
                    .insert(address, is_constant.then_some(value));
                Ok(value)
            }
        }
    }

    fn build(&mut self, expr: &Expr, vars: &[Value]) -> Eval<Value> {
        let value = match expr {
            Expr::Literal(literal) => self.literal(literal),
            Expr::Var(var) => vars[var.0 as usize],
            Expr::Tuple(parts) => {
                let parts = self.eval_all(parts, vars)?;
                self.heap.tuple(&parts)
            }
            Expr::List(parts) => {
                let mut items = self.eval_all(parts, vars)?;
                let tail = items.pop().unwrap_or(Value::NIL);
                self.heap.list(&items, tail)
            }
            Expr::Map(parts) => {
                let parts = self.eval_all(parts, vars)?;
                let mut entries = Vec::new();
                for pair in parts.chunks(2) {
                    self.put_entry(&mut entries, pair[0], pair[1])?;
                }
                self.heap.make(Term::Map(entries.into(), None))
            }
            Expr::Closure(function, captures) => {
                let captures = self.eval_all(captures, vars)?;
                self.heap
                    .make(Term::Closure(*function, captures[..].into()))
            }
            Expr::Prim(prim, operands) => self.primitive(*prim, operands, vars)?,
            Expr::Unknown => self.supply.unknown(self.heap, Origin::Blurred),
        };
        if self.heap.parts(value) > MAX_VALUE_PARTS {
            self.heap.has_overflowed = true;
            return Ok(self.supply.unknown(self.heap, Origin::Blurred));
        }
        Ok(value)
    }

    pub fn eval_all(&mut self, exprs: &[Expr], vars: &[Value]) -> Eval<Values> {
        let mut values = Values::with_capacity(exprs.len());
        for expr in exprs {
            values.push(self.eval_operand(expr, vars)?);
        }
        Ok(values)
    }

    #[inline]
    pub fn eval_operand(&mut self, expr: &Expr, vars: &[Value]) -> Eval<Value> {
        if let Expr::Var(var) = expr
            && self.heap.parts(vars[var.0 as usize]) <= MAX_VALUE_PARTS
        {
            return Ok(vars[var.0 as usize]);
        }
        // What decided the operands before it does not excuse a fault of this one.
        let earlier = self.consulted.take();
        let value = self.eval(expr, vars)?;
        self.consulted = self.consulted.or(earlier);
        Ok(value)
    }

    fn literal(&mut self, literal: &Literal) -> Value {
        self.heap.make(match literal {
            Literal::Atom(name) => Term::Atom(*name),
            Literal::Int(number) => return self.heap.int(*number),
            Literal::Float(number) => Term::Float(number.to_bits()),
            Literal::Nil => return Value::NIL,
            Literal::Bytes(bytes) => Term::Bytes(bytes[..].into()),
            Literal::Text(text) => return self.text(text),
        })
    }

    pub fn resolve(&mut self, value: Value) -> Value {
        if self.heap.is_unknown(value) {
            self.consulted = Some(self.heap.origin(value));
            return self.facts.resolve(self.heap, value);
        }
        value
    }

    fn ask(&mut self, question: Question) -> Eval<bool> {
        self.note_decision_by(question.subject());
        self.facts
            .answer(self.heap, question)
            .ok_or(Stop::Ask(question))
    }

    pub fn is_kind(&mut self, value: Value, kinds: crate::Kinds) -> Eval<bool> {
        let value = self.resolve(value);
        self.ask(Question::Kind(value, kinds))
    }

    pub fn is_true(&mut self, value: Value) -> Eval<bool> {
        self.equal(value, Value::TRUE)
    }
}
