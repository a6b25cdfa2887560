//! Tuples, lists and maps.

use std::rc::Rc;

use super::{Eval, Evaluator, Stop};
use crate::{Kinds, Prim, Term, Value, Values};

impl Evaluator<'_> {
    /// The elements of a value, if it is a tuple of that size.
    pub(super) fn tuple_parts(&mut self, value: Value, size: usize) -> Eval<Option<Rc<[Value]>>> {
        let value = self.resolve(value);
        if !self.heap.is_unknown(value) {
            return Ok(self
                .heap
                .as_tuple(value)
                .filter(|parts| parts.len() == size));
        }
        Ok(self
            .is_tuple_of(value, size)?
            .then(|| self.spell_out(value, size)[..].into()))
    }

    pub(super) fn is_tuple_of(&mut self, unknown: Value, size: usize) -> Eval<bool> {
        let own_size = self.heap.applied(Prim::TupleSize, &[unknown]);
        let size = self.heap.int(size as i64);
        Ok(self.is_kind(unknown, Kinds::TUPLE)? && self.equal(own_size, size)?)
    }

    fn spell_out(&mut self, unknown: Value, size: usize) -> Values {
        (0..size)
            .map(|index| self.unknown_element(unknown, index))
            .collect()
    }

    pub(super) fn unknown_element(&mut self, unknown: Value, index: usize) -> Value {
        let position = self.heap.int(index as i64 + 1);
        self.heap.applied(Prim::Element, &[position, unknown])
    }

    fn index(&self, position: Value, size: usize) -> Eval<usize> {
        let position = self
            .heap
            .as_int(position)
            .filter(|position| (1..=size as i64).contains(position));
        position
            .map(|position| position as usize - 1)
            .ok_or(Stop::Fault)
    }

    pub(super) fn element(&mut self, position: Value, tuple: Value) -> Eval<Value> {
        if self.heap.is_unknown(position) || self.heap.is_unknown(tuple) {
            return Ok(self.heap.applied(Prim::Element, &[position, tuple]));
        }
        let parts = self.heap.as_tuple(tuple).ok_or(Stop::Fault)?;
        Ok(parts[self.index(position, parts.len())?])
    }

    pub(super) fn is_record(&mut self, value: Value, tag: Value, size: Value) -> Eval<bool> {
        let size = self
            .heap
            .as_int(size)
            .filter(|size| *size > 0)
            .ok_or(Stop::Fault)? as usize;
        let first = match self.heap.term(value) {
            Term::Tuple(parts) if parts.len() == size => parts[0],
            Term::Unknown(_) => {
                if !self.is_tuple_of(value, size)? {
                    return Ok(false);
                }
                self.unknown_element(value, 0)
            }
            _ => return Ok(false),
        };
        self.equal(first, tag)
    }

    /// The elements of a record, taking an unknown to be one.
    pub(super) fn record_parts(&mut self, record: Value, tag: Value, size: Value) -> Eval<Values> {
        if !self.heap.is_unknown(record) {
            let is_record = self.is_record(record, tag, size)?;
            return self
                .heap
                .as_tuple(record)
                .filter(|_| is_record)
                .map(|parts| parts[..].into())
                .ok_or(Stop::Fault);
        }
        let size = self
            .heap
            .as_int(size)
            .filter(|size| *size > 0)
            .ok_or(Stop::Fault)?;
        let mut parts = self.spell_out(record, size as usize);
        parts[0] = tag;
        Ok(parts)
    }

    /// `changes` alternates positions and values.
    pub(super) fn with_elements(&mut self, mut parts: Values, changes: &[Value]) -> Eval<Value> {
        for change in changes.chunks(2) {
            let index = self.index(change[0], parts.len())?;
            parts[index] = change[1];
        }
        Ok(self.heap.tuple(&parts))
    }

    pub(super) fn uncons(&mut self, list: Value) -> Eval<Option<(Value, Value)>> {
        let list = self.resolve(list);
        match *self.heap.term(list) {
            Term::Cons(head, tail) => return Ok(Some((head, tail))),
            Term::Unknown(_) => {}
            _ => return Ok(None),
        }
        Ok(self.is_kind(list, Kinds::CONS)?.then(|| {
            (
                self.heap.applied(Prim::Head, &[list]),
                self.heap.applied(Prim::Tail, &[list]),
            )
        }))
    }

    /// The elements that are known without a question, and the rest of the list.
    pub fn known_items(&mut self, list: Value) -> (Vec<Value>, Value) {
        let (mut items, mut rest) = (Vec::new(), list);
        while let Ok(Some((head, tail))) = self.uncons(rest) {
            items.push(head);
            rest = tail;
        }
        (items, self.resolve(rest))
    }

    /// All elements. This settles the length of an unknown list, so that loops over it and counts
    /// of it agree.
    pub fn items(&mut self, list: Value) -> Eval<Vec<Value>> {
        let (items, rest) = self.known_items(list);
        self.uncons(rest)?;
        if self.is_kind(rest, Kinds::NIL)? {
            Ok(items)
        } else {
            Err(Stop::Fault)
        }
    }

    pub(super) fn append(&mut self, front: Value, back: Value) -> Eval<Value> {
        let (items, rest) = self.known_items(front);
        let tail = match rest {
            Value::NIL => back,
            _ if !self.heap.is_unknown(rest) => return Err(Stop::Fault),
            _ if back == Value::NIL => rest,
            // An opaque result would hide the processes behind the unknown part.
            _ if self.heap.has_resource(back) => {
                let middle = self.items(rest)?;
                self.heap.list(&middle, back)
            }
            _ => self.heap.applied(Prim::Append, &[rest, back]),
        };
        Ok(self.heap.list(&items, tail))
    }

    fn map_parts(&mut self, map: Value) -> Eval<(Vec<Value>, Option<Value>)> {
        match self.heap.term(map) {
            Term::Map(entries, rest) => Ok((entries.to_vec(), *rest)),
            Term::Unknown(_) => Ok((Vec::new(), Some(map))),
            _ => Err(Stop::Fault),
        }
    }

    fn map(&mut self, entries: Vec<Value>, rest: Option<Value>) -> Value {
        match rest {
            Some(rest) if entries.is_empty() => rest,
            _ => self.heap.make(Term::Map(entries.into(), rest)),
        }
    }

    /// The index of a key among alternating keys and values.
    pub fn find_entry(&mut self, entries: &[Value], key: Value) -> Eval<Option<usize>> {
        let indexes = (0..entries.len()).step_by(2);
        if let Some(index) = indexes.clone().find(|index| entries[*index] == key) {
            return Ok(Some(index));
        }
        for index in indexes {
            if self.equal(entries[index], key)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    pub fn put_entry(&mut self, entries: &mut Vec<Value>, key: Value, value: Value) -> Eval<()> {
        match self.find_entry(entries, key)? {
            Some(index) => entries[index + 1] = value,
            None => self.put_new_entry(entries, key, value),
        }
        Ok(())
    }

    pub(super) fn put_new_entry(&self, entries: &mut Vec<Value>, key: Value, value: Value) {
        let (pairs, _) = entries.as_chunks::<2>();
        let before = pairs.partition_point(|pair| self.heap.key_order(pair[0], key).is_lt());
        entries.splice(2 * before..2 * before, [key, value]);
    }

    pub fn remove_entry(&mut self, entries: &mut Vec<Value>, key: Value) -> Eval<bool> {
        Ok(self
            .find_entry(entries, key)?
            .map(|index| entries.drain(index..index + 2))
            .is_some())
    }

    /// Alternating keys and values as a list of pairs.
    pub fn entry_list(&mut self, entries: &[Value], tail: Value) -> Value {
        let pairs: Vec<Value> = entries
            .chunks(2)
            .map(|pair| self.heap.tuple(pair))
            .collect();
        self.heap.list(&pairs, tail)
    }

    /// With `assume_present`, an unknown map is taken to have the key.
    pub(super) fn map_find(
        &mut self,
        key: Value,
        map: Value,
        assume_present: bool,
    ) -> Eval<Option<Value>> {
        let (entries, rest) = match self.heap.term(map) {
            Term::Map(entries, rest) => (Some(entries.clone()), *rest),
            Term::Unknown(_) => (None, Some(map)),
            _ => return Err(Stop::Fault),
        };
        let entries = entries.as_deref().unwrap_or_default();
        if let Some(index) = self.find_entry(entries, key)? {
            return Ok(Some(entries[index + 1]));
        }
        let Some(rest) = rest else { return Ok(None) };
        let has = self.heap.applied(Prim::MapHas, &[key, rest]);
        Ok((assume_present || self.is_true(has)?)
            .then(|| self.heap.applied(Prim::MapGet, &[key, rest])))
    }

    pub(super) fn map_put(&mut self, key: Value, value: Value, map: Value) -> Eval<Value> {
        let (mut entries, rest) = self.map_parts(map)?;
        self.put_entry(&mut entries, key, value)?;
        Ok(self.map(entries, rest))
    }

    pub(super) fn map_remove(&mut self, key: Value, map: Value) -> Eval<Value> {
        let (mut entries, rest) = self.map_parts(map)?;
        self.remove_entry(&mut entries, key)?;
        let rest = rest.map(|rest| self.heap.applied(Prim::MapRemove, &[key, rest]));
        Ok(self.map(entries, rest))
    }

    pub(super) fn map_merge(&mut self, base: Value, over: Value) -> Eval<Value> {
        let (mut entries, base_rest) = self.map_parts(base)?;
        let (over_entries, over_rest) = self.map_parts(over)?;
        if let Some(unknown) = over_rest {
            // The unknown map may replace any default, but is taken to leave processes in place.
            for pair in entries.chunks_mut(2) {
                if !self.heap.has_resource(pair[1]) {
                    pair[1] = self.heap.applied(Prim::MapGet, &[pair[0], unknown]);
                }
            }
        }
        for pair in over_entries.chunks(2) {
            self.put_entry(&mut entries, pair[0], pair[1])?;
        }
        let rest = match (base_rest, over_rest) {
            (Some(a), Some(b)) => Some(self.heap.applied(Prim::MapMerge, &[a, b])),
            _ => base_rest.or(over_rest),
        };
        Ok(self.map(entries, rest))
    }

    pub(super) fn map_to_list(&mut self, map: Value) -> Eval<Value> {
        let (entries, rest) = self.map_parts(map)?;
        let tail = rest.map_or(Value::NIL, |rest| {
            self.heap.applied(Prim::MapToList, &[rest])
        });
        Ok(self.entry_list(&entries, tail))
    }
}
