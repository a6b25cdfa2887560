//! What one run has assumed about its unknowns.

use std::borrow::Cow;

use itertools::EitherOrBoth::{Both, Left, Right};
use itertools::Itertools;

use crate::bounds::{FOLLOWED_DERIVATION, UNKNOWN_LENGTH};
use crate::heap::LeafSet;
use crate::knowledge::Knowledge;
use crate::{Heap, Kinds, Name, Prim, Symbol, Term, Value, Values};

/// Something about an unknown that evaluation must know before it can go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    Kind(Value, Kinds),
    /// As `Kind` for one more element of a list whose length a pattern fixes, so that no bound applies.
    Element(Value),
    /// The unknown is this constant, process, reference, closure or other unknown.
    Same(Value, Value),
    /// As `Same` for an integer that a loop counts towards.
    Reached(Value, Value),
    AtMost(Value, i64),
}

impl Question {
    pub fn subject(self) -> Value {
        match self {
            Self::Kind(value, _)
            | Self::Element(value)
            | Self::Same(value, _)
            | Self::Reached(value, _)
            | Self::AtMost(value, _) => value,
        }
    }
}

/// Why an answer cannot be assumed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Contradiction,
    /// It would take an unknown past [`UNKNOWN_LENGTH`].
    TooLong,
}

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Facts {
    /// Sorted by value. The number indexes the heap's knowledge.
    entries: Vec<(Value, u32)>,
}

impl Clone for Facts {
    /// Most copies are made for a fork, which adds an entry or two.
    fn clone(&self) -> Self {
        let room = if self.is_empty() { 0 } else { self.len() + 2 };
        let mut entries = Vec::with_capacity(room);
        entries.extend_from_slice(&self.entries);
        Self { entries }
    }
}

impl Facts {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    fn recorded<'h>(&self, heap: &'h Heap, value: Value) -> Option<&'h Knowledge> {
        let position = self
            .entries
            .binary_search_by_key(&value, |entry| entry.0)
            .ok()?;
        Some(&heap.knowledge[self.entries[position].1 as usize])
    }

    fn about<'h>(&self, heap: &'h Heap, value: Value) -> Cow<'h, Knowledge> {
        let recorded = self.recorded(heap, value);
        recorded.map_or_else(|| Cow::Owned(inherent(heap, value)), Cow::Borrowed)
    }

    /// The one value that an unknown can be.
    #[inline]
    fn binding(&self, heap: &Heap, unknown: Value) -> Option<Value> {
        heap.may_be_bound(unknown).then_some(())?;
        self.recorded(heap, unknown)?.only_value()
    }

    fn record(&mut self, heap: &mut Heap, value: Value, knowledge: Knowledge) {
        if knowledge.only_value().is_some() {
            heap.note_bound(value);
        }
        let id = heap.knowledge.insert_full(knowledge).0 as u32;
        self.put((value, id));
    }

    fn put(&mut self, entry: (Value, u32)) {
        match self.entries.binary_search_by_key(&entry.0, |entry| entry.0) {
            Ok(position) => self.entries[position] = entry,
            Err(position) => self.entries.insert(position, entry),
        }
    }

    /// The value that an unknown has been found to be, or else the value itself.
    pub fn resolve(&self, heap: &mut Heap, mut value: Value) -> Value {
        while !self.entries.is_empty() && heap.is_unknown(value) {
            let bound = self.binding(heap, value);
            let next = bound.unwrap_or_else(|| self.rederive(heap, value));
            if next == value {
                break;
            }
            value = next;
        }
        value
    }

    fn has_bound_operand(&self, heap: &Heap, symbol: Value) -> bool {
        any_operand(heap, symbol, &|operand| {
            self.binding(heap, operand).is_some()
        })
    }

    /// A derived symbol, over what its operands have been found to be.
    fn rederive(&self, heap: &mut Heap, value: Value) -> Value {
        if !self.has_bound_operand(heap, value) {
            return value;
        }
        let Term::Unknown(symbol) = heap.term(value).clone() else {
            return value;
        };
        let mut resolved = heap.term(value).children();
        for operand in &mut resolved {
            *operand = self.resolve(heap, *operand);
        }
        match symbol {
            Symbol::Offset(_, by) => offset(heap, resolved[0], by).unwrap_or(value),
            Symbol::Applied(Prim::Less, _) => self.less(heap, resolved[0], resolved[1]),
            Symbol::Applied(prim, _) => heap.applied(prim, &resolved),
            Symbol::Result(_) => heap.make(Term::Unknown(Symbol::Result(resolved[..].into()))),
            Symbol::Fresh { .. } => value,
        }
    }

    /// Whether `a` sorts before `b`: a boolean, or the unknown that stands for it.
    pub(crate) fn less(&self, heap: &mut Heap, a: Value, b: Value) -> Value {
        if let Some(order) = heap.compare(a, b) {
            return order.is_lt().into();
        }
        let converse = heap.applied(Prim::Less, &[b, a]);
        let differ = |x, y| self.recorded(heap, x).is_some_and(|known| !known.allows(y));
        match self.binding(heap, converse) {
            Some(Value::TRUE) => Value::FALSE,
            Some(_) if differ(a, b) || differ(b, a) => Value::TRUE,
            _ => heap.applied(Prim::Less, &[a, b]),
        }
    }

    /// The answer, if it follows from what is known. The question's values must be resolved.
    pub fn answer(&self, heap: &Heap, question: Question) -> Option<bool> {
        let decide = |surely: bool, possibly: bool| (surely || !possibly).then_some(possibly);
        match question {
            Question::Element(list) => self.answer(heap, Question::Kind(list, Kinds::CONS)),
            Question::Kind(value, kinds) => {
                let own = self.kinds(heap, value);
                decide(own.within(kinds), own.overlaps(kinds))
            }
            Question::Same(value, other) | Question::Reached(value, other) => decide(
                value == other,
                value == other || self.may_be(heap, value, other),
            ),
            Question::AtMost(value, limit) => {
                let known = self.about(heap, value);
                decide(known.highest <= limit, known.lowest <= limit)
            }
        }
    }

    pub fn kinds(&self, heap: &Heap, value: Value) -> Kinds {
        match heap.term(value) {
            Term::Unknown(_) => self.about(heap, value).kinds,
            term => Kinds::of(term),
        }
    }

    fn may_be(&self, heap: &Heap, unknown: Value, other: Value) -> bool {
        let known = self.about(heap, unknown);
        if !known.kinds.overlaps(self.kinds(heap, other)) {
            return false;
        }
        match heap.term(other) {
            Term::Unknown(_) => {
                let theirs = self.about(heap, other);
                let excludes = |known: &Knowledge, value| !known.exhaustive && !known.allows(value);
                !excludes(&known, other)
                    && !excludes(&theirs, unknown)
                    && known.lowest <= theirs.highest
                    && theirs.lowest <= known.highest
            }
            Term::Int(number) => {
                known.allows(other) && (known.lowest..=known.highest).contains(number)
            }
            Term::Process(_) | Term::Reference { .. } | Term::Closure(..) => {
                known.allows(other) && heap.origin(unknown).may_be_identity()
            }
            _ => known.allows(other),
        }
    }

    /// An unknown list has at most `longest` elements.
    pub fn assume(
        &mut self,
        heap: &mut Heap,
        question: Question,
        answer: bool,
        longest: u8,
    ) -> Result<(), Refusal> {
        let value = question.subject();
        let mut known = self.about(heap, value).into_owned();
        match (question, answer) {
            (Question::Same(_, other) | Question::Reached(_, other), true) => {
                return self.bind(heap, value, other);
            }
            (Question::Same(_, other), false) => {
                known.exclude(other);
                // Either of two unknowns may outlive the other.
                if heap.is_unknown(other) {
                    let mut theirs = self.about(heap, other).into_owned();
                    theirs.exclude(value);
                    self.record(heap, other, theirs);
                }
            }
            (Question::Reached(_, other), false) => {
                known.exclude(other);
                known.steps += 1;
            }
            (Question::Element(_), _) => {
                return self.assume(heap, Question::Kind(value, Kinds::CONS), answer, u8::MAX);
            }
            (Question::Kind(_, kinds), true) => known.kinds = known.kinds.and(kinds),
            (Question::Kind(_, kinds), false) => known.kinds = known.kinds.without(kinds),
            (Question::AtMost(_, limit), true) => known.highest = limit,
            (Question::AtMost(_, limit), false) => {
                known.steps += u8::from(known.lowest == limit && !is_setting(heap, value));
                known.lowest = limit.saturating_add(1);
            }
        }
        if known.steps >= UNKNOWN_LENGTH
            || (known.kinds == Kinds::CONS && tail_depth(heap, value) >= longest)
        {
            return Err(Refusal::TooLong);
        }
        if known.exhaustive {
            let kinds = known.kinds;
            known
                .values
                .retain(|value| Kinds::of(heap.term(*value)).overlaps(kinds));
            if known.values.is_empty() {
                return Err(Refusal::Contradiction);
            }
        }
        let settled = match known.kinds {
            Kinds::NIL => Some(Value::NIL),
            _ if known.lowest == known.highest => Some(heap.int(known.lowest)),
            _ => None,
        };
        self.record(heap, value, known);
        settled.map_or(Ok(()), |constant| self.bind(heap, value, constant))
    }

    /// Makes two values one, and carries over what was known of either and of their parts.
    pub fn bind(&mut self, heap: &mut Heap, a: Value, b: Value) -> Result<(), Refusal> {
        // The younger unknown points at the older, and so never at a symbol derived from itself.
        let (unknown, value) = if heap.is_unknown(b) && b > a {
            (b, a)
        } else {
            (a, b)
        };
        let before = self.about(heap, unknown).into_owned();
        let mut bound = Knowledge::of_kinds(self.kinds(heap, value).and(before.kinds));
        bound.values.push(value);
        bound.exhaustive = true;
        if let Some(number) = heap.as_int(value) {
            (bound.lowest, bound.highest) = (number, number);
        }
        self.record(heap, unknown, bound);
        self.inherit(heap, value, &before)?;
        // A symbol is younger than its operands.
        let younger = &self.entries[self.entries.partition_point(|entry| entry.0 <= unknown)..];
        let is_derived = |key| any_operand(heap, key, &|operand| operand == unknown);
        let derived: Vec<_> = younger
            .iter()
            .filter(|entry| is_derived(entry.0))
            .copied()
            .collect();
        for (key, id) in derived {
            let now = self.rederive(heap, key);
            if now != key {
                let now = self.resolve(heap, now);
                let known = heap.knowledge[id as usize].clone();
                self.inherit(heap, now, &known)?;
            }
        }
        Ok(())
    }

    fn inherit(
        &mut self,
        heap: &mut Heap,
        value: Value,
        inherited: &Knowledge,
    ) -> Result<(), Refusal> {
        let listed: Values = inherited
            .values
            .iter()
            .map(|other| self.resolve(heap, *other))
            .collect();
        let mut known = self.about(heap, value).into_owned();
        known.kinds = self.kinds(heap, value).and(inherited.kinds);
        let is_unknown = heap.is_unknown(value);
        let possible = if inherited.exhaustive {
            is_unknown
                || listed
                    .iter()
                    .any(|other| *other == value || heap.is_unknown(*other))
        } else {
            !listed.contains(&value)
        };
        let in_range = heap
            .as_int(value)
            .is_none_or(|number| (inherited.lowest..=inherited.highest).contains(&number));
        if !possible || !in_range || !known.kinds.overlaps(Kinds::ALL) {
            return Err(Refusal::Contradiction);
        }
        if !is_unknown {
            return Ok(());
        }
        if !inherited.exhaustive {
            listed.iter().for_each(|other| known.exclude(*other));
        } else if listed.iter().all(|other| !heap.is_unknown(*other)) {
            known.values = listed
                .into_iter()
                .filter(|other| known.allows(*other))
                .collect();
            known.exhaustive = true;
        }
        known.lowest = known.lowest.max(inherited.lowest);
        known.highest = known.highest.min(inherited.highest);
        if (known.exhaustive && known.values.is_empty()) || known.lowest > known.highest {
            return Err(Refusal::Contradiction);
        }
        self.record(heap, value, known);
        Ok(())
    }

    /// Says of a new unknown that it is one of these constants.
    pub fn limit_to(&mut self, heap: &mut Heap, unknown: Value, constants: &[Value]) {
        let kinds = constants
            .iter()
            .map(|value| Kinds::of(heap.term(*value)))
            .reduce(Kinds::or);
        let mut known = Knowledge::of_kinds(kinds.unwrap_or(Kinds::ALL));
        known.values = constants.into();
        known.values.sort_unstable();
        known.values.dedup();
        known.exhaustive = true;
        self.record(heap, unknown, known);
    }

    /// Says of a new unknown which kinds it has.
    pub fn limit_kinds(&mut self, heap: &mut Heap, unknown: Value, kinds: Kinds) {
        self.record(heap, unknown, Knowledge::of_kinds(kinds));
    }

    /// The constants of which a value is known to be one.
    pub fn choices(&self, heap: &Heap, value: Value) -> Option<Values> {
        match heap.term(value) {
            Term::Atom(_) | Term::Nil => Some(Values::from_slice(&[value])),
            Term::Unknown(_) => {
                let known = self.about(heap, value);
                let are_constants = known
                    .values
                    .iter()
                    .all(|value| heap.as_atom(*value).is_some() || *value == Value::NIL);
                (known.exhaustive && are_constants).then(|| known.values.clone())
            }
            _ => None,
        }
    }

    /// Records that outside code holds every process and reference in the value.
    pub fn escape(&mut self, heap: &mut Heap, value: Value) {
        for leaf in Values::from_slice(heap.leaves(value)) {
            if !heap.is_unknown(leaf) {
                self.record(
                    heap,
                    leaf,
                    Knowledge {
                        escaped: true,
                        ..Knowledge::of_kinds(Kinds::ALL)
                    },
                );
            }
        }
    }

    pub fn has_escaped(&self, heap: &Heap, leaf: Value) -> bool {
        self.recorded(heap, leaf).is_some_and(|known| known.escaped)
    }

    /// The unknowns of which the two say different things.
    pub fn differences<'f>(&'f self, other: &'f Self) -> impl Iterator<Item = Value> + 'f {
        // Paths that have forked share all that is older than the fork.
        let shared = self
            .entries
            .iter()
            .zip(&other.entries)
            .take_while(|(a, b)| a == b)
            .count();
        let pairs = (self.entries[shared..].iter())
            .merge_join_by(&other.entries[shared..], |a, b| a.0.cmp(&b.0));
        pairs.filter_map(|pair| match pair {
            Both(a, b) if a == b => None,
            Both(entry, _) | Left(entry) | Right(entry) => Some(entry.0),
        })
    }

    /// Whether the two differ in a comparison of two unknowns, and in something else. Joined, they
    /// would forget that two tuples differ, since each path knows that of another part.
    pub fn differ_in_comparisons(&self, heap: &Heap, other: &Self) -> bool {
        let is_compared = |value: Value| {
            let known = [self, other]
                .into_iter()
                .filter_map(|facts| facts.recorded(heap, value));
            known
                .flat_map(|knowledge| &knowledge.values)
                .any(|value| heap.is_unknown(*value))
        };
        // A comparison is recorded for both its sides.
        self.differences(other).nth(2).is_some() && self.differences(other).any(is_compared)
    }

    /// What holds whichever of the two holds.
    pub fn join(&self, heap: &mut Heap, other: &Self) -> Self {
        let mut entries = Vec::with_capacity(self.len().min(other.len()));
        let pairs = self
            .entries
            .iter()
            .merge_join_by(&other.entries, |a, b| a.0.cmp(&b.0));
        for pair in pairs {
            match pair {
                Both(a, b) if a == b => entries.push(*a),
                Both(a, b) => {
                    let known = heap.knowledge[a.1 as usize].join(&heap.knowledge[b.1 as usize]);
                    if known != inherent(heap, a.0) {
                        entries.push((a.0, heap.knowledge.insert_full(known).0 as u32));
                    }
                }
                // Of all facts, only an escape is about a value that is known.
                Left(entry) | Right(entry) if !heap.is_unknown(entry.0) => entries.push(*entry),
                _ => {}
            }
        }
        Self { entries }
    }

    /// Only the facts that can still matter to a holder of these sorted leaves.
    pub fn restricted(&self, heap: &Heap, leaves: &[Value]) -> Self {
        let mut through_bindings: Vec<Value> = Vec::new();
        loop {
            let is_live = |leaf: &Value| {
                leaves.binary_search(leaf).is_ok() || through_bindings.contains(leaf)
            };
            let (mut entries, mut more) = (Vec::with_capacity(self.len()), Vec::new());
            // Neighbours are mostly parts of one unknown, and have the same leaves.
            let (mut last, mut is_kept) = (LeafSet::default(), true);
            for &(value, id) in &self.entries {
                if last != heap.leaf_set(value) {
                    (last, is_kept) =
                        (heap.leaf_set(value), heap.leaves(value).iter().all(is_live));
                }
                if !is_kept {
                    continue;
                }
                entries.push((value, id));
                if heap.may_be_bound(value)
                    && let Some(bound) = heap.knowledge[id as usize].only_value()
                {
                    more.extend(heap.leaves(bound).iter().filter(|leaf| !is_live(leaf)));
                }
            }
            if more.is_empty() {
                return Self { entries };
            }
            through_bindings.append(&mut more);
        }
    }

    /// The processes, references and symbols that unknowns have been found to be.
    pub fn bound_leaves<'a>(&'a self, heap: &'a Heap) -> impl Iterator<Item = Value> + 'a {
        let bound = self
            .entries
            .iter()
            .filter(|entry| heap.may_be_bound(entry.0));
        let known = bound.map(|entry| &heap.knowledge[entry.1 as usize]);
        known
            .filter_map(Knowledge::only_value)
            .flat_map(|value| heap.leaves(value))
            .copied()
    }

    /// Takes over what `newer` says, and keeps the rest.
    pub fn update(&mut self, newer: &Self) {
        let mut position = 0;
        for &entry in &newer.entries {
            let older = self.entries[position..].iter();
            position += older.take_while(|older| older.0 < entry.0).count();
            match self.entries.get_mut(position) {
                Some(older) if older.0 == entry.0 => *older = entry,
                _ => self.entries.insert(position, entry),
            }
            position += 1;
        }
    }

    /// Each setting that has been narrowed, with the range that is left.
    pub fn settings(&self, heap: &Heap) -> Vec<(Name, i64, i64)> {
        let narrowed = self
            .entries
            .iter()
            .filter(|(value, _)| is_setting(heap, *value));
        narrowed
            .filter_map(|&(value, id)| {
                let known = &heap.knowledge[id as usize];
                Some((
                    heap.as_atom(heap.term(value).children()[0])?,
                    known.lowest,
                    known.highest,
                ))
            })
            .collect()
    }
}

/// Whether one of the unknowns that the symbol is derived from passes the test.
fn any_operand(heap: &Heap, symbol: Value, test: &impl Fn(Value) -> bool) -> bool {
    let passes = |operand: &Value| {
        heap.is_unknown(*operand) && (test(*operand) || any_operand(heap, *operand, test))
    };
    (2..=FOLLOWED_DERIVATION).contains(&heap.derivation(symbol))
        && heap.term(symbol).operands().iter().any(passes)
}

fn is_setting(heap: &Heap, value: Value) -> bool {
    matches!(
        heap.term(value),
        Term::Unknown(Symbol::Applied(Prim::Setting, _))
    )
}

fn tail_depth(heap: &Heap, value: Value) -> u8 {
    match heap.term(value) {
        Term::Unknown(Symbol::Applied(Prim::Tail, list)) => {
            tail_depth(heap, list[0]).saturating_add(1)
        }
        _ => 0,
    }
}

/// A number plus a constant, or `None` if it overflows or is no integer.
pub(crate) fn offset(heap: &mut Heap, base: Value, by: i64) -> Option<Value> {
    let (base, by) = match *heap.term(base) {
        Term::Int(number) => return Some(heap.int(number.checked_add(by)?)),
        Term::Unknown(Symbol::Offset(base, earlier)) => (base, earlier.checked_add(by)?),
        Term::Unknown(_) => (base, by),
        _ => return None,
    };
    Some(if by == 0 {
        base
    } else {
        heap.make(Term::Unknown(Symbol::Offset(base, by)))
    })
}

/// What the form of a symbol alone says about it.
fn inherent(heap: &Heap, value: Value) -> Knowledge {
    let Term::Unknown(symbol) = heap.term(value) else {
        return Knowledge::of_kinds(Kinds::ALL);
    };
    let (prim, operands) = match symbol {
        Symbol::Applied(prim, operands) => (prim, operands),
        Symbol::Offset(..) => return Knowledge::of_kinds(Kinds::NUMBER),
        _ => return Knowledge::of_kinds(Kinds::ALL),
    };
    match prim {
        Prim::Less | Prim::MapHas | Prim::Equal | Prim::IsExported => Knowledge {
            values: Values::from_slice(&[Value::TRUE, Value::FALSE]),
            exhaustive: true,
            ..Knowledge::of_kinds(Kinds::ATOM)
        },
        Prim::Setting => Knowledge {
            lowest: heap.as_int(operands[1]).unwrap_or(i64::MIN),
            highest: heap.as_int(operands[2]).unwrap_or(i64::MAX),
            ..Knowledge::of_kinds(Kinds::INT)
        },
        Prim::TupleSize | Prim::ByteSize | Prim::Length => Knowledge {
            lowest: 0,
            ..Knowledge::of_kinds(Kinds::INT)
        },
        Prim::Add | Prim::Subtract | Prim::Multiply | Prim::Divide => {
            Knowledge::of_kinds(Kinds::NUMBER)
        }
        Prim::Quotient | Prim::Remainder | Prim::TextToInteger => Knowledge::of_kinds(Kinds::INT),
        Prim::Tail | Prim::Append | Prim::MapToList | Prim::ToText | Prim::TupleToList => {
            Knowledge::of_kinds(Kinds::LIST)
        }
        Prim::BytesConcat | Prim::IntToBytes | Prim::TextToBytes => {
            Knowledge::of_kinds(Kinds::BYTES)
        }
        Prim::TextToAtom | Prim::Host => Knowledge::of_kinds(Kinds::ATOM),
        Prim::MapRemove | Prim::MapMerge => Knowledge::of_kinds(Kinds::MAP),
        Prim::SetElement | Prim::ListToTuple => Knowledge::of_kinds(Kinds::TUPLE),
        _ => Knowledge::of_kinds(Kinds::ALL),
    }
}
