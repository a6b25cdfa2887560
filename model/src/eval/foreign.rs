//! Calls of functions that have neither source nor a model.

use super::{Eval, Evaluator, Imprecision, Stop};
use crate::bounds::{MAX_CONSTANT_DEPTH, MAX_CONSTANT_PARTS};
use crate::{Computed, Constant, Effect, Name, Origin, Term, Value, Values};

impl Evaluator<'_> {
    /// The result if the call does nothing else, or what else it may do.
    pub fn call_foreign(
        &mut self,
        (module, name): (Name, Name),
        effect: Effect,
        args: &[Value],
    ) -> Eval<Result<Value, Effect>> {
        if effect == Effect::Unknown {
            return Ok(Err(effect));
        }
        let rules = self.program.foreign.rules;
        let args: Values = args.iter().map(|arg| self.resolve(*arg)).collect();
        let mut constants = || {
            Vec::from_iter(
                args.iter()
                    .map(|arg| self.constant(*arg, MAX_CONSTANT_DEPTH)),
            )
        };
        let computed = rules.map_or(Computed::Open, |rule| rule(&module, &name, &constants()));
        let is_closed = self.program.foreign.is_closed;
        match computed {
            Computed::Gives(result) => return Ok(Ok(self.value_of(&result))),
            Computed::Fails => {
                self.consulted = None;
                return Err(Stop::Fault);
            }
            Computed::Acts => return Ok(Err(Effect::Unknown)),
            Computed::Remembers if is_closed => {
                self.imprecision = Some(Imprecision::Unmodelled);
                return Ok(Ok(self.supply.unknown(self.heap, Origin::Blurred)));
            }
            Computed::Open if is_closed && effect == Effect::Pure => {
                let is_fixed = args.iter().all(|arg| !self.heap.has_unknown(*arg));
                self.imprecision = self
                    .imprecision
                    .or(is_fixed.then_some(Imprecision::Unmodelled));
            }
            _ => {}
        }
        if effect != Effect::Pure {
            return Ok(Err(effect));
        }
        let mut operands: Values =
            [module, name].map(|name| self.heap.make(Term::Atom(name)))[..].into();
        operands.extend(args);
        Ok(Ok(self.result_of(&operands)))
    }

    /// The value of a [`crate::Prim::Opaque`] that names a built-in function, if the rules know it.
    pub(super) fn built_in(&mut self, operands: &[Value]) -> Eval<Option<Value>> {
        let (Some(rules), [name, args @ ..]) = (self.program.foreign.rules, operands) else {
            return Ok(None);
        };
        let is_known = |arg: &Value| !self.heap.has_unknown(*arg);
        let Some(name) = self
            .heap
            .as_atom(*name)
            .filter(|_| args.iter().all(is_known))
        else {
            return Ok(None);
        };
        let constants = Vec::from_iter(
            args.iter()
                .map(|arg| self.constant(*arg, MAX_CONSTANT_DEPTH)),
        );
        match rules("", &name, &constants) {
            Computed::Gives(result) => Ok(Some(self.value_of(&result))),
            Computed::Fails => Err(Stop::Fault),
            _ => Ok(None),
        }
    }

    fn constant(&mut self, value: Value, depth: u32) -> Constant {
        if depth == 0 || self.heap.parts(value) > MAX_CONSTANT_PARTS {
            return Constant::Unknown;
        }
        let all = |this: &mut Self, parts: &[Value]| {
            Vec::from_iter(parts.iter().map(|part| this.constant(*part, depth - 1)))
        };
        match self.heap.term(value).clone() {
            Term::Atom(name) => Constant::Atom(name),
            Term::Int(number) => Constant::Int(number),
            Term::Float(bits) => Constant::Float(f64::from_bits(bits)),
            Term::Bytes(bytes) => Constant::Bytes(bytes.to_vec()),
            Term::Tuple(parts) => Constant::Tuple(all(self, &parts)),
            Term::Map(entries, None) => Constant::Map(all(self, &entries)),
            Term::Nil | Term::Cons(..) => match self.known_items(value) {
                (items, Value::NIL) => Constant::List(all(self, &items)),
                _ => Constant::Unknown,
            },
            Term::Closure(..) | Term::Named(..) => Constant::Function,
            Term::Process(_) => Constant::Process,
            _ => Constant::Unknown,
        }
    }

    fn value_of(&mut self, constant: &Constant) -> Value {
        let mut all = |parts: &[Constant]| {
            Vec::from_iter(parts.iter().map(|constant| self.value_of(constant)))
        };
        let term = match constant {
            Constant::Atom(name) => Term::Atom(*name),
            Constant::Int(number) => Term::Int(*number),
            Constant::Float(number) => Term::Float(number.to_bits()),
            Constant::Bytes(bytes) => Term::Bytes(bytes[..].into()),
            Constant::Tuple(parts) => Term::Tuple(all(parts).into()),
            Constant::List(items) => {
                let items = all(items);
                return self.heap.list(&items, Value::NIL);
            }
            _ => return self.supply.unknown(self.heap, Origin::Blurred),
        };
        self.heap.make(term)
    }
}
