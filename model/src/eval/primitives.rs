//! The meaning of each [`Prim`].

use super::{Eval, Evaluator, Stop};
use crate::bounds::MAX_DERIVATION;
use crate::facts::offset;
use crate::{Expr, Kinds, Origin, Prim, Symbol, Term, Value, Values};

/// Below this size, even a float of 32 bits holds every integer.
const EXACT_INTEGERS: f64 = 16_777_216.0;

/// The one machine of the model.
/// The names of the first node and of the second.
const HOSTS: [&str; 2] = ["local@host", "peer@elsewhere"];

impl Evaluator<'_> {
    pub(super) fn primitive(
        &mut self,
        prim: Prim,
        operands: &[Expr],
        vars: &[Value],
    ) -> Eval<Value> {
        if let (Prim::And | Prim::Or, [first, second]) = (prim, operands) {
            let first = self.eval(first, vars)?;
            let first = self.is_true(first)?;
            return if first == (prim == Prim::And) {
                self.eval(second, vars)
            } else {
                Ok(first.into())
            };
        }
        if let (Prim::Choose, [condition, first, second]) = (prim, operands) {
            let condition = self.eval(condition, vars)?;
            let chosen = if self.is_true(condition)? {
                first
            } else {
                second
            };
            return self.eval(chosen, vars);
        }
        let mut operands = self.eval_all(operands, vars)?;
        for (index, operand) in operands.iter_mut().enumerate() {
            // A value that is only stored decides nothing.
            if (prim, index) != (Prim::WithComponent, 1) {
                *operand = self.resolve(*operand);
            }
        }
        let result = self.apply(prim, &operands)?;
        Ok(self.bounded(result))
    }

    /// Keeps a loop from deriving ever deeper symbols.
    pub fn bounded(&mut self, value: Value) -> Value {
        if self.heap.is_unknown(value) && self.heap.depth(value) > MAX_DERIVATION {
            let origin = self.heap.origin(value);
            return self.supply.unknown(
                self.heap,
                if origin == Origin::Foreign {
                    origin
                } else {
                    Origin::Plain
                },
            );
        }
        value
    }

    pub(super) fn apply(&mut self, prim: Prim, operands: &[Value]) -> Eval<Value> {
        if let (Some(kinds), [value, ..]) = (Kinds::tested_by(prim), operands) {
            return Ok((self.is_kind(*value, kinds)? && self.has_arity(operands)).into());
        }
        if self.program.foreign.is_closed && self.has_wrong_kind(prim, operands) {
            return Err(Stop::Fault);
        }
        let is_unknown = |index: usize| self.heap.is_unknown(operands[index]);
        Ok(match (prim, operands) {
            (Prim::Equivalent, &[a, b])
                if self.heap.compare(a, b).is_some_and(|order| order.is_eq()) =>
            {
                Value::TRUE
            }
            (Prim::Equal | Prim::Equivalent, &[a, b]) => {
                self.note_decision_by(a);
                self.equal(a, b)?.into()
            }
            (Prim::Less, &[a, b]) => self.less(a, b)?.into(),
            (Prim::Not, &[value]) => (!self.is_true(value)?).into(),
            (Prim::IsUnknown, &[value]) => {
                let is_shapeless = is_unknown(0) && self.facts.choices(self.heap, value).is_none();
                is_shapeless.into()
            }
            (Prim::IsExcused, &[value]) => {
                let is_excused = self.apply(Prim::IsUnknown, operands)?;
                if is_excused == Value::TRUE {
                    self.note_check_of(&[value]);
                }
                is_excused
            }
            (Prim::Trusted, &[value, low, high]) => {
                self.note_number_outside(value, low, high);
                value
            }
            (Prim::IsRecord, &[value, tag, size]) if !is_unknown(2) => {
                self.is_record(value, tag, size)?.into()
            }
            (Prim::Element, &[position, tuple]) => self.element(position, tuple)?,
            (Prim::Field, &[record, _, _, position]) if is_unknown(0) => {
                self.element(position, record)?
            }
            (Prim::Field, &[record, tag, size, position])
                if self.is_record(record, tag, size)? =>
            {
                self.element(position, record)?
            }
            (Prim::Field, _) => return Err(Stop::Fault),
            (Prim::SetFields, &[record, tag, size, ref changes @ ..]) => {
                let parts = self.record_parts(record, tag, size)?;
                self.with_elements(parts, changes)?
            }
            (Prim::SetElement, &[position, tuple, value])
                if !self.heap.is_unknown(position) && !self.heap.is_unknown(tuple) =>
            {
                let parts = self.heap.as_tuple(tuple).ok_or(Stop::Fault)?;
                self.with_elements(parts[..].into(), &[position, value])?
            }
            (Prim::TupleSize | Prim::TupleToList, &[tuple]) if !self.heap.is_unknown(tuple) => {
                let parts = self.heap.as_tuple(tuple).ok_or(Stop::Fault)?;
                if prim == Prim::TupleSize {
                    self.heap.int(parts.len() as i64)
                } else {
                    self.heap.list(&parts, Value::NIL)
                }
            }
            (Prim::ListToTuple, &[list]) => match self.known_items(list) {
                (items, Value::NIL) => self.heap.tuple(&items),
                _ => self.heap.applied(prim, operands),
            },
            (Prim::Head, &[list]) => self.uncons(list)?.ok_or(Stop::Fault)?.0,
            (Prim::Tail, &[list]) => self.uncons(list)?.ok_or(Stop::Fault)?.1,
            (Prim::Length, &[list]) => {
                let length = self.items(list)?.len();
                self.heap.int(length as i64)
            }
            (Prim::Append, &[front, back]) => self.append(front, back)?,
            (Prim::MapGet, &[key, map]) => self.map_find(key, map, true)?.ok_or(Stop::Fault)?,
            (Prim::MapHas, &[key, map]) => self.map_find(key, map, false)?.is_some().into(),
            (Prim::MapPut, &[key, value, map]) => self.map_put(key, value, map)?,
            (Prim::MapPut, &[key, value, _, map]) => {
                // In a part of a program, the code that adds the key may not have run.
                if self.program.foreign.is_closed {
                    self.map_find(key, map, true)?.ok_or(Stop::Fault)?;
                }
                self.map_put(key, value, map)?
            }
            (Prim::MapRemove, &[key, map]) => self.map_remove(key, map)?,
            (Prim::MapMerge, &[base, over]) => self.map_merge(base, over)?,
            (Prim::MapToList, &[map]) => self.map_to_list(map)?,
            (Prim::MapSize, &[map]) => {
                let pairs = self.map_to_list(map)?;
                self.apply(Prim::Length, &[pairs])?
            }
            (Prim::Myself, []) => self.heap.make(Term::Process(self.supply.owner)),
            (Prim::Host, &[process]) if !self.heap.is_unknown(process) => {
                let slot = self.heap.as_process(process);
                let is_away = slot.is_some_and(|number| self.heap.away.contains(&number));
                self.heap.atom(HOSTS[usize::from(is_away)])
            }
            (Prim::FunctionNamed, &[module, name]) => self.heap.make(Term::Named(module, name)),
            (Prim::IsExported, &[module, name, arity]) => self
                .is_exported(module, name, arity)
                .map_or_else(|| self.heap.applied(prim, operands), Value::from),
            (Prim::Opaque, _) => {
                (self.built_in(operands)?).unwrap_or_else(|| self.heap.applied(prim, operands))
            }
            (Prim::TextToInteger, &[text]) if self.is_no_integer(text) => return Err(Stop::Fault),
            (Prim::Round, &[value]) => match self.heap.as_number(value) {
                Some(number) if number.abs() < EXACT_INTEGERS => {
                    self.heap.int(number.round() as i64)
                }
                _ => self.heap.applied(prim, operands),
            },
            (Prim::Wrap, &[value, bits, signed]) => self.wrap(value, bits, signed),
            (Prim::Word(op), &[a, b]) => self.word(op, a, b)?,
            (Prim::Advance, &[address, count]) => self.advance(address, count)?,
            (Prim::Container, &[part, key]) => self.container(part, key),
            (Prim::Distance, &[a, b]) => self.distance(a, b)?,
            (Prim::IsUnset, &[value]) => (self
                .heap
                .as_atom(value)
                .is_some_and(|name| name == crate::UNSET))
            .into(),
            (Prim::Modulo, &[a, b]) => {
                let a = self.dividend(a, b)?;
                self.arithmetic(prim, a, b)?
            }
            (_, &[a, b]) if is_arithmetic(prim) => self.arithmetic(prim, a, b)?,
            _ => self
                .composite(prim, operands)?
                .or_else(|| self.convert(prim, operands))
                .unwrap_or_else(|| self.heap.applied(prim, operands)),
        })
    }

    /// Whether the operands of a type test name no arity, or one that the function may have.
    fn has_arity(&self, operands: &[Value]) -> bool {
        match (
            self.heap.term(operands[0]),
            operands.get(1).and_then(|arity| self.heap.as_int(*arity)),
        ) {
            (Term::Closure(function, _), Some(arity)) => {
                i64::from(self.program.function(*function).arity) == arity
            }
            _ => true,
        }
    }

    fn is_exported(&self, module: Value, name: Value, arity: Value) -> Option<bool> {
        let (module, name) = (self.heap.as_atom(module)?, self.heap.as_atom(name)?);
        let arity = u32::try_from(self.heap.as_int(arity)?).ok()?;
        let is_known = self.program.modules_by_name.contains_key(&module);
        is_known.then(|| {
            self.program
                .resolve(self.module, module, name, arity)
                .is_some()
        })
    }

    /// The unknown result of a pure function that the search does not run.
    pub fn result_of(&mut self, name_and_args: &[Value]) -> Value {
        let operands: Values = name_and_args
            .iter()
            .map(|operand| self.facts.resolve(self.heap, *operand))
            .collect();
        let result = self
            .heap
            .make(Term::Unknown(Symbol::Result(operands[..].into())));
        self.bounded(result)
    }

    fn arithmetic(&mut self, prim: Prim, a: Value, b: Value) -> Eval<Value> {
        if ![a, b].iter().all(|operand| {
            self.facts
                .kinds(self.heap, *operand)
                .overlaps(Kinds::NUMBER)
        }) {
            return self.address_arithmetic(prim, a, b);
        }
        if matches!(
            prim,
            Prim::Divide | Prim::Quotient | Prim::Remainder | Prim::Modulo
        ) {
            if self.heap.as_number(b) == Some(0.0) {
                // Dividing by zero is a fault whatever the dividend, so an unknown one does not excuse it.
                self.consulted = self.consulted.filter(|_| !self.heap.is_unknown(a));
                return Err(Stop::Fault);
            }
            self.note_check_of(&[b]);
        }
        let exact = match (prim, self.heap.as_int(a), self.heap.as_int(b)) {
            (_, Some(x), Some(y)) if prim != Prim::Divide => {
                integer_arithmetic(prim, x, y).map(|result| self.heap.int(result))
            }
            (Prim::Add, None, Some(by)) => offset(self.heap, a, by),
            (Prim::Add, Some(by), None) => offset(self.heap, b, by),
            (Prim::Subtract, None, Some(by)) => {
                by.checked_neg().and_then(|by| offset(self.heap, a, by))
            }
            (Prim::Subtract, None, None) if a == b => Some(self.heap.int(0)),
            _ => None,
        };
        let are_integers =
            prim != Prim::Divide && self.heap.as_int(a).and(self.heap.as_int(b)).is_some();
        let fractional = match (prim, self.heap.as_number(a), self.heap.as_number(b)) {
            _ if are_integers => None,
            (Prim::Add, Some(x), Some(y)) => Some(x + y),
            (Prim::Subtract, Some(x), Some(y)) => Some(x - y),
            (Prim::Multiply, Some(x), Some(y)) => Some(x * y),
            (Prim::Divide, Some(x), Some(y)) => Some(x / y),
            _ => None,
        };
        let known = exact
            .or_else(|| fractional.map(|number| self.heap.make(Term::Float(number.to_bits()))));
        Ok(known.unwrap_or_else(|| self.heap.applied(prim, &[a, b])))
    }
}

fn is_arithmetic(prim: Prim) -> bool {
    use Prim::{
        Add, BitAnd, BitOr, BitXor, Divide, Modulo, Multiply, Power, Quotient, Remainder,
        ShiftLeft, ShiftRight, Subtract,
    };
    matches!(
        prim,
        Add | Subtract
            | Multiply
            | Divide
            | Quotient
            | Remainder
            | Modulo
            | Power
            | BitAnd
            | BitOr
            | BitXor
            | ShiftLeft
            | ShiftRight
    )
}

/// `None` if the result does not fit.
fn integer_arithmetic(prim: Prim, a: i64, b: i64) -> Option<i64> {
    match prim {
        Prim::Add => a.checked_add(b),
        Prim::Subtract => a.checked_sub(b),
        Prim::Multiply => a.checked_mul(b),
        Prim::Quotient => a.checked_div(b),
        Prim::Remainder => a.checked_rem(b),
        Prim::Modulo => a.checked_rem(b)?.checked_add(b)?.checked_rem(b),
        Prim::Power => a.checked_pow(u32::try_from(b).ok()?),
        Prim::BitAnd => Some(a & b),
        Prim::BitOr => Some(a | b),
        Prim::BitXor => Some(a ^ b),
        Prim::ShiftLeft => a.checked_mul(2_i64.checked_pow(u32::try_from(b).ok()?)?),
        Prim::ShiftRight => a.checked_shr(u32::try_from(b).ok()?),
        _ => None,
    }
}
