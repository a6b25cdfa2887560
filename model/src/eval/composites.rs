//! Records and arrays that are changed in place, and the addresses of their parts.
//!
//! A composite is a map from field names or indexes. Bytes stand for an array that starts at 1.

use super::{Eval, Evaluator, Stop};
use crate::bounds::{MAX_CHOICES, MAX_ELEMENTS};
use crate::{Origin, Prim, Symbol, Term, Value, Values, array};

impl Evaluator<'_> {
    /// `None` if the primitive is about something else.
    pub(super) fn composite(&mut self, prim: Prim, operands: &[Value]) -> Eval<Option<Value>> {
        Ok(Some(match (prim, operands) {
            (Prim::Address, &[parent, key]) => match self.heap.term(parent) {
                &Term::Address(part, outwards) if matches!(self.heap.term(outwards), Term::Tuple(own) if own[..] == [key]) => {
                    part
                }
                Term::Nil | Term::Address(..) => self.heap.make(Term::Address(parent, key)),
                Term::Unknown(_) => self.heap.applied(Prim::MapGet, &[key, parent]),
                _ => return Err(Stop::Fault),
            },
            (Prim::Component, &[key, whole]) => self.component(key, whole)?,
            (Prim::WithComponent, &[key, value, whole]) => {
                self.with_component(key, value, whole)?
            }
            (Prim::Slice, &[low, high, whole]) => {
                let slice = self.slice(low, high, whole)?;
                slice.unwrap_or_else(|| {
                    let [first, last] =
                        [array::FIRST, array::LAST].map(|text| self.heap.atom(text));
                    let rest = Some(self.heap.applied(prim, operands));
                    self.heap
                        .make(Term::Map([first, low, last, high].into(), rest))
                })
            }
            (Prim::WithSlice, &[low, part, mut whole]) => {
                match self.heap.as_int(low).zip(self.elements(part)?) {
                    Some((low, elements)) => {
                        for (index, element) in (low..).zip(elements) {
                            let index = self.heap.int(index);
                            whole = self.with_component(index, element, whole)?;
                        }
                        whole
                    }
                    None => self.without_elements(whole)?,
                }
            }
            (Prim::Elements, &[whole]) => match self.elements(whole)? {
                Some(elements) => self.heap.list(&elements, Value::NIL),
                None => return Ok(None),
            },
            (Prim::Alike, &[a, b]) => self.are_alike(a, b)?.into(),
            (Prim::Concatenate, &[front, back]) => {
                match self.elements(front)?.zip(self.elements(back)?) {
                    Some((first, _)) if first.is_empty() => back,
                    Some((first, second)) => {
                        let key = self.heap.atom(array::FIRST);
                        let low = self.component(key, front)?;
                        self.array(
                            self.heap.as_int(low).unwrap_or(1),
                            &[first, second].concat(),
                        )
                    }
                    None => self.heap.applied(prim, operands),
                }
            }
            (Prim::ParseInteger, &[text]) => {
                let elements = self.elements(text)?;
                let letter =
                    |value: &Value| Some(char::from(u8::try_from(self.heap.as_int(*value)?).ok()?));
                match elements.and_then(|all| all.iter().map(letter).collect::<Option<String>>()) {
                    Some(text) => self.heap.int(parse_integer(&text).ok_or(Stop::Fault)?),
                    None => return Ok(None),
                }
            }
            (Prim::Within, &[value, low, high]) if self.is_outside(value, low, high) => {
                return Err(Stop::Fault);
            }
            (Prim::Within, &[value, low, high]) => {
                self.note_check_of(operands);
                self.narrowed(value, low, high)?
            }
            (Prim::Fitting, &[value]) if self.has_overflowed(value) => {
                // The fault is certain, although the number is unknown.
                self.consulted = None;
                return Err(Stop::Fault);
            }
            (Prim::Fitting, &[value]) => value,
            (Prim::OneOf, &[value, low, high]) => self.one_of(value, low, high)?,
            _ => return Ok(None),
        }))
    }

    fn are_alike(&mut self, a: Value, b: Value) -> Eval<bool> {
        let (a, b) = (self.resolve(a), self.resolve(b));
        let pairs: Vec<(Value, Value)> =
            match (self.heap.term(a).clone(), self.heap.term(b).clone()) {
                _ if a == b => return Ok(true),
                (Term::Map(x, None), Term::Map(y, None))
                    if self.field(&x, array::FIRST).is_none() =>
                {
                    let (pairs, _) = x.as_chunks::<2>();
                    pairs
                        .iter()
                        .filter_map(|[key, value]| Some((*value, y[entry(&y, *key)? + 1])))
                        .collect()
                }
                (Term::Map(..) | Term::Bytes(_), Term::Map(..) | Term::Bytes(_)) => {
                    match self.elements(a)?.zip(self.elements(b)?) {
                        Some((x, y)) if x.len() == y.len() => x.into_iter().zip(y).collect(),
                        Some(_) => return Ok(false),
                        None => vec![(self.lost(), Value::TRUE)],
                    }
                }
                _ => return self.equal(a, b),
            };
        for (x, y) in pairs {
            if !self.are_alike(x, y)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Arithmetic on known integers is unknown only if its result does not fit.
    fn has_overflowed(&self, value: Value) -> bool {
        use Prim::{Add, Multiply, Power, Quotient, Subtract};
        let Term::Unknown(Symbol::Applied(prim, operands)) = self.heap.term(value) else {
            return false;
        };
        matches!(prim, Add | Subtract | Multiply | Power | Quotient)
            && operands
                .iter()
                .all(|operand| self.heap.as_int(*operand).is_some())
    }

    fn is_outside(&self, value: Value, low: Value, high: Value) -> bool {
        let [value, low, high] = [value, low, high].map(|value| self.heap.as_int(value));
        value.is_some_and(|value| {
            low.is_some_and(|low| value < low) || high.is_some_and(|high| value > high)
        })
    }

    /// An input is taken to lie in the range, and a short range settles it.
    fn narrowed(&mut self, value: Value, low: Value, high: Value) -> Eval<Value> {
        let range = self.heap.as_int(low).zip(self.heap.as_int(high));
        let is_input = matches!(
            self.heap.term(value),
            Term::Unknown(Symbol::Fresh {
                origin: Origin::Plain,
                ..
            })
        );
        match range.filter(|_| is_input) {
            Some((first, last)) if last.saturating_sub(first) < MAX_CHOICES as i64 => {
                self.one_of(value, low, high)
            }
            Some(_) if self.less(value, low)? || self.less(high, value)? => Err(Stop::Fault),
            _ => Ok(value),
        }
    }

    fn one_of(&mut self, value: Value, low: Value, high: Value) -> Eval<Value> {
        let range = self.heap.as_int(low).zip(self.heap.as_int(high));
        let Some((low, high)) = range.filter(|_| self.heap.is_unknown(value)) else {
            return Ok(value);
        };
        self.heap.has_overflowed |= high.saturating_sub(low) >= MAX_CHOICES as i64;
        for choice in (low..=high).take(MAX_CHOICES) {
            let choice = self.heap.int(choice);
            if self.equal(value, choice)? {
                return Ok(choice);
            }
        }
        Err(Stop::Fault)
    }

    /// The dividend of a small modulus. An input is tried with a few values, since facts cannot
    /// tell how two of its remainders go together.
    pub(super) fn dividend(&mut self, value: Value, modulus: Value) -> Eval<Value> {
        let is_small = self
            .heap
            .as_int(modulus)
            .is_some_and(|number| (1..=MAX_CHOICES as i64).contains(&number));
        if !is_small
            || !matches!(
                self.heap.term(value),
                Term::Unknown(Symbol::Fresh {
                    origin: Origin::Plain,
                    ..
                })
            )
        {
            return Ok(value);
        }
        let (low, high) = (self.heap.int(0), self.heap.int(i64::MAX));
        self.one_of(value, low, high)
    }

    fn lost(&mut self) -> Value {
        self.supply.unknown(self.heap, Origin::Blurred)
    }

    fn field(&mut self, entries: &[Value], name: &str) -> Option<Value> {
        let key = self.heap.atom(name);
        entry(entries, key).map(|index| entries[index + 1])
    }

    /// Where an index is among the entries. An index outside known bounds is a fault.
    fn find_index(&mut self, entries: &[Value], key: Value) -> Eval<Option<usize>> {
        if let Some(index) = entry(entries, key) {
            return Ok(Some(index));
        }
        if self.heap.as_atom(key).is_some() {
            return Ok(None);
        }
        let bounds = (self.field(entries, array::FIRST)).zip(self.field(entries, array::LAST));
        if let Some((first, last)) = bounds {
            if self.is_outside(key, first, last) {
                return Err(Stop::Fault);
            }
            self.note_check_of(&[first, last]);
        }
        for index in (0..entries.len()).step_by(2) {
            let may_match = self.heap.has_unknown(key) || self.heap.has_unknown(entries[index]);
            if may_match
                && self.heap.as_atom(entries[index]).is_none()
                && self.equal(entries[index], key)?
            {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// Whether trying an unknown index with every element would cost more than it can tell.
    fn is_too_wide(&self, key: Value, whole: Value, entries: &[Value]) -> bool {
        self.heap.is_unknown(key)
            && entries.len() / 2 > MAX_CHOICES
            && !self.heap.has_resource(whole)
    }

    fn resolve_part(&mut self, key: Value, whole: Value) -> (Value, Value) {
        let (key, whole) = (self.resolve(key), self.resolve(whole));
        if self.heap.as_atom(key).is_none() {
            self.note_check_of(&[key, whole]);
        }
        (key, whole)
    }

    pub fn component(&mut self, key: Value, whole: Value) -> Eval<Value> {
        let (key, whole) = self.resolve_part(key, whole);
        Ok(match self.heap.term(whole).clone() {
            Term::Map(entries, _) if self.is_too_wide(key, whole, &entries) => {
                self.heap.applied(Prim::MapGet, &[key, whole])
            }
            Term::Map(entries, rest) => match (self.find_index(&entries, key)?, rest) {
                (Some(index), _) => entries[index + 1],
                (None, Some(rest)) => self.heap.applied(Prim::MapGet, &[key, rest]),
                (None, None) => {
                    let is_index = self.heap.as_atom(key).is_none();
                    let default = self.field(&entries, array::OTHERS).filter(|_| is_index);
                    default.unwrap_or_else(|| self.lost())
                }
            },
            Term::Bytes(bytes) => match (self.heap.as_int(key), self.heap.as_atom(key)) {
                (Some(index), _) => {
                    let index = usize::try_from(index).ok().and_then(|i| i.checked_sub(1));
                    let byte = index.and_then(|index| bytes.get(index));
                    self.heap.int(i64::from(*byte.ok_or(Stop::Fault)?))
                }
                (_, Some(name)) if name == array::FIRST => self.heap.int(1),
                (_, Some(name)) if name == array::LAST => self.heap.int(bytes.len() as i64),
                _ => self.heap.applied(Prim::MapGet, &[key, whole]),
            },
            Term::Unknown(_) => self.heap.applied(Prim::MapGet, &[key, whole]),
            _ => self.lost(),
        })
    }

    pub fn with_component(&mut self, key: Value, value: Value, whole: Value) -> Eval<Value> {
        let (key, whole) = self.resolve_part(key, whole);
        let (mut entries, rest) = match self.heap.term(whole).clone() {
            Term::Map(entries, rest) => (entries.to_vec(), rest),
            Term::Unknown(_) => (Vec::new(), Some(whole)),
            Term::Bytes(_) => match self.elements(whole)? {
                Some(elements) => (self.array_entries(1, &elements), None),
                None => return self.without_elements(whole),
            },
            _ => (Vec::new(), None),
        };
        self.heap.copied += entries.len();
        let is_full = entries.len() / 2 > MAX_ELEMENTS
            && self.heap.as_atom(key).is_none()
            && !self.heap.has_resource(whole);
        if is_full || self.is_too_wide(key, whole, &entries) {
            return self.without_elements(whole);
        }
        match self.find_index(&entries, key)? {
            Some(index) => entries[index + 1] = value,
            None => self.put_new_entry(&mut entries, key, value),
        }
        Ok(self.heap.make(Term::Map(entries.into(), rest)))
    }

    /// An array with the same bounds, of which nothing else is known.
    fn without_elements(&mut self, whole: Value) -> Eval<Value> {
        let mut entries = Vec::new();
        for bound in [array::FIRST, array::LAST] {
            let key = self.heap.atom(bound);
            entries.extend([key, self.component(key, whole)?]);
        }
        let rest = self.lost();
        Ok(self.heap.make(Term::Map(entries.into(), Some(rest))))
    }

    fn elements(&mut self, whole: Value) -> Eval<Option<Vec<Value>>> {
        let [first, last] = [array::FIRST, array::LAST].map(|bound| self.heap.atom(bound));
        let (first, last) = (self.component(first, whole)?, self.component(last, whole)?);
        self.elements_between(first, last, whole)
    }

    fn elements_between(
        &mut self,
        low: Value,
        high: Value,
        whole: Value,
    ) -> Eval<Option<Vec<Value>>> {
        let range = self.heap.as_int(low).zip(self.heap.as_int(high));
        let is_short = |(low, high): &(i64, i64)| high.saturating_sub(*low) < MAX_ELEMENTS as i64;
        let Some((low, high)) = range.filter(is_short) else {
            return Ok(None);
        };
        let element = |index| {
            let index = self.heap.int(index);
            self.component(index, whole)
        };
        (low..=high).map(element).collect::<Eval<_>>().map(Some)
    }

    fn slice(&mut self, low: Value, high: Value, whole: Value) -> Eval<Option<Value>> {
        let elements = self.elements_between(low, high, whole)?;
        let slice = elements.zip(self.heap.as_int(low));
        // An empty slice keeps its own bounds.
        let slice = slice
            .filter(|pair| !pair.0.is_empty() || self.heap.as_int(high) == pair.1.checked_sub(1));
        Ok(slice.map(|(elements, low)| self.array(low, &elements)))
    }

    fn array(&mut self, first: i64, elements: &[Value]) -> Value {
        let byte = |element: &Value| u8::try_from(self.heap.as_int(*element)?).ok();
        let bytes: Option<Vec<u8>> = elements.iter().map(byte).collect();
        let term = match bytes.filter(|_| first == 1) {
            Some(bytes) => Term::Bytes(bytes.into()),
            None => Term::Map(self.array_entries(first, elements).into(), None),
        };
        self.heap.make(term)
    }

    fn array_entries(&mut self, first: i64, elements: &[Value]) -> Vec<Value> {
        let mut entries = Vec::new();
        for (offset, element) in (0..).zip(elements) {
            entries.extend([self.heap.int(first.saturating_add(offset)), *element]);
        }
        let last = first.saturating_add(elements.len() as i64 - 1);
        for (bound, index) in [(array::FIRST, first), (array::LAST, last)] {
            entries.extend([self.heap.atom(bound), self.heap.int(index)]);
        }
        entries
    }

    /// The part of a composite at the end of a path of keys.
    pub fn part_at(&mut self, path: &[Value], whole: Value) -> Eval<Value> {
        (path.iter()).try_fold(whole, |whole, key| self.component(*key, whole))
    }

    pub fn with_part_at(&mut self, path: &[Value], part: Value, whole: Value) -> Eval<Value> {
        let part = match path {
            [] => return Ok(part),
            [_] => part,
            [key, rest @ ..] => {
                let inner = self.component(*key, whole)?;
                self.with_part_at(rest, part, inner)?
            }
        };
        self.with_component(path[0], part, whole)
    }
}

/// An optional sign and a numeral, which may have a base and an exponent, between spaces.
fn parse_integer(text: &str) -> Option<i64> {
    let numeral = |digits: &str, base: u32| {
        let is_group =
            |text: &str| !text.is_empty() && text.chars().all(|character| character.is_digit(base));
        let digits = digits
            .split('_')
            .all(is_group)
            .then(|| digits.replace('_', ""))?;
        i128::from_str_radix(&digits, base).ok()
    };
    let text = text.trim_matches(' ').to_ascii_lowercase();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let (base, digits, rest) = match unsigned.split(['#', ':']).collect::<Vec<_>>()[..] {
        [base, digits, rest] => (
            numeral(base, 10).filter(|number| (2..=16).contains(number))?,
            digits,
            rest,
        ),
        _ => {
            let (digits, rest) = unsigned.split_at(unsigned.find('e').unwrap_or(unsigned.len()));
            (10, digits, rest)
        }
    };
    let exponent = match rest {
        "" => 0,
        _ => numeral(rest.strip_prefix("e+").or(rest.strip_prefix('e'))?, 10)?,
    };
    let scale = base.saturating_pow(exponent.try_into().ok()?);
    let size = numeral(digits, base as u32)?.checked_mul(scale)?;
    (if text.starts_with('-') { -size } else { size })
        .try_into()
        .ok()
}

fn entry(entries: &[Value], key: Value) -> Option<usize> {
    (0..entries.len()).step_by(2).find(|i| entries[*i] == key)
}

impl crate::Heap {
    /// The name of an address's block, and then the keys that lead to it. Empty for another value.
    pub fn path_of(&self, mut address: Value) -> Values {
        let mut path = Values::new();
        while let Term::Address(parent, key) = *self.term(address) {
            path.push(key);
            address = parent;
        }
        path.reverse();
        path
    }
}
