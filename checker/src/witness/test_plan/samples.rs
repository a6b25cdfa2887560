//! Makes up values for the unknowns that a run is given, from what it has assumed about them.

use deadlock_model::{Facts, Heap, Kinds, Prim, Question, Symbol, Term, Value};
use rustc_hash::FxHashMap;

use crate::semantics::state::State;
use crate::semantics::transition::{Move, Step, StepLabel, World};
use crate::test_plan::Sample;

/// Deeper than any argument that a search makes up.
const MAX_DEPTH: usize = 40;

/// The arguments of calls and the messages from outside and from timers, by their steps.
#[derive(Default)]
pub(in crate::witness) struct Inputs {
    all: Vec<Input>,
    steps: usize,
}

struct Input {
    step: usize,
    value: Value,
    facts: Facts,
    /// Some process still holds one of its unknowns. After that, their numbers are used again.
    is_live: bool,
}

impl Inputs {
    pub fn note(&mut self, world: &mut World, before: &State, step: &Step, how: (Move, u32)) {
        if let StepLabel::Called(_, value)
        | StepLabel::ReceivedFromOutside(value)
        | StepLabel::Fired(value) = step.label
        {
            self.all.push(Input {
                step: self.steps,
                value,
                facts: before.facts.clone(),
                is_live: world.machine.heap.has_unknown(value),
            });
        }
        self.steps += 1;
        let mut live = Vec::from_iter(self.all.iter_mut().filter(|input| input.is_live));
        if live.is_empty() {
            return;
        }
        // A step forgets its facts about what nobody holds after it. So it is taken again with the
        // inputs in memory, for which message passing has no other use.
        let mut holding = before.clone();
        let values = Vec::from_iter(live.iter().map(|input| input.value));
        holding.core.memory = world.machine.heap.tuple(&values);
        let again = world.steps(&holding, how.0).into_iter().nth(how.1 as usize);
        let facts = again.as_ref().map_or(&step.state, |step| &step.state);
        let heap = &world.machine.heap;
        for input in &mut live {
            input.facts.update(&facts.facts);
            let mut leaves = heap.leaves(input.value).iter();
            input.is_live = leaves.any(|leaf| heap.is_unknown(*leaf) && step.state.holds(*leaf));
        }
    }

    /// `role` gives the role that a process has after some step.
    pub fn samples(
        self,
        heap: &mut Heap,
        role: &dyn Fn(usize, u32) -> Option<usize>,
    ) -> FxHashMap<usize, Sample> {
        let (mut samples, mut chosen) = (FxHashMap::default(), Vec::<(Value, Value)>::new());
        for mut input in self.all {
            // Inputs that are in use together may have been compared.
            let leaves = heap.leaves(input.value).to_vec();
            chosen.retain(|pair| !leaves.iter().any(|leaf| heap.holds(pair.0, *leaf)));
            for &(unknown, value) in &chosen {
                try_bind(heap, &mut input.facts, unknown, value);
            }
            let mut sampler = Sampler {
                heap,
                facts: input.facts,
                role: &|slot| role(input.step, slot),
                chosen: &mut chosen,
            };
            samples.insert(input.step, sampler.sample(input.value, MAX_DEPTH));
        }
        samples
    }
}

/// Whether the facts allow it.
fn try_bind(heap: &mut Heap, facts: &mut Facts, unknown: Value, value: Value) -> bool {
    let (unknown, mut bound) = (facts.resolve(heap, unknown), facts.clone());
    let fits = heap.is_unknown(unknown)
        && facts.answer(heap, Question::Same(unknown, value)) != Some(false)
        && bound.bind(heap, unknown, value).is_ok();
    if fits {
        *facts = bound;
    }
    fits
}

/// A value without unknowns, such as a name.
pub(super) fn constant(heap: &mut Heap, value: Value) -> Sample {
    let mut sampler = Sampler {
        heap,
        facts: Facts::default(),
        role: &|_| None,
        chosen: &mut Vec::new(),
    };
    sampler.sample(value, MAX_DEPTH)
}

struct Sampler<'a> {
    heap: &'a mut Heap,
    facts: Facts,
    role: &'a dyn Fn(u32) -> Option<usize>,
    chosen: &'a mut Vec<(Value, Value)>,
}

impl Sampler<'_> {
    fn sample(&mut self, value: Value, depth: usize) -> Sample {
        let value = self.facts.resolve(self.heap, value);
        let Some(depth) = depth.checked_sub(1) else {
            return Sample::Private("a deeply nested value".into());
        };
        match self.heap.term(value).clone() {
            Term::Atom(name) => Sample::Atom(name.to_string()),
            Term::Int(number) => Sample::Int(number),
            Term::Float(bits) => Sample::Float(f64::from_bits(bits)),
            Term::Bytes(bytes) => Sample::Bytes(bytes.to_vec()),
            Term::Nil | Term::Cons(..) => self.list(value, depth),
            Term::Tuple(parts) => Sample::Tuple(self.all(&parts, depth)),
            Term::Map(entries, _) => self.map(&entries, depth),
            Term::Process(slot) => (self.role)(slot).map_or(Sample::Bystander, Sample::Process),
            Term::Reference { .. } | Term::Address(..) => Sample::Private("a reference".into()),
            Term::Closure(..) | Term::Named(..) => Sample::Private("a fun of the program".into()),
            Term::Unknown(_) => self.unknown(value, depth),
        }
    }

    fn all(&mut self, values: &[Value], depth: usize) -> Vec<Sample> {
        values
            .iter()
            .map(|value| self.sample(*value, depth))
            .collect()
    }

    fn map(&mut self, entries: &[Value], depth: usize) -> Sample {
        let pair = |items: &[Value]| (self.sample(items[0], depth), self.sample(items[1], depth));
        Sample::Map(entries.chunks(2).map(pair).collect())
    }

    fn list(&mut self, mut list: Value, depth: usize) -> Sample {
        let mut items = Vec::new();
        loop {
            let parts = match *self.heap.term(list) {
                Term::Cons(head, tail) => [head, tail],
                Term::Unknown(_) if !self.facts.kinds(self.heap, list).overlaps(Kinds::NIL) => {
                    [Prim::Head, Prim::Tail].map(|prim| self.heap.applied(prim, &[list]))
                }
                _ => return Sample::List(items),
            };
            items.push(self.sample(parts[0], depth));
            list = self.facts.resolve(self.heap, parts[1]);
        }
    }

    /// The other operand of each `prim(operand, unknown)` that the facts mention.
    fn asked(&self, prim: Prim, unknown: Value) -> Vec<Value> {
        let mut open = Vec::from_iter(self.facts.differences(&Facts::default()));
        let mut operands = Vec::new();
        while let Some(symbol) = open.pop() {
            match self.heap.term(symbol) {
                Term::Unknown(Symbol::Applied(other, parts))
                    if *other == prim && parts.get(1) == Some(&unknown) =>
                {
                    operands.push(parts[0]);
                }
                term @ Term::Unknown(_) => open.extend(term.children()),
                _ => {}
            }
        }
        operands.sort_unstable();
        operands.dedup();
        operands
    }

    fn unknown(&mut self, value: Value, depth: usize) -> Sample {
        let kinds = self.facts.kinds(self.heap, value);
        let positions = self.asked(Prim::Element, value).into_iter();
        let least = positions
            .filter_map(|position| self.heap.as_int(position))
            .max();
        if kinds == Kinds::TUPLE || (kinds.overlaps(Kinds::TUPLE) && least.is_some()) {
            return self.tuple(value, least.unwrap_or(1), depth);
        }
        if let Some((constant, is_first)) = self.choose(value, kinds) {
            let sample = self.sample(constant, depth);
            let is_free = is_first && kinds.overlaps(Kinds::INT) && kinds.overlaps(Kinds::BYTES);
            return match is_free {
                true => Sample::Any(sample.into()),
                false => sample,
            };
        }
        match () {
            _ if kinds.overlaps(Kinds::LIST) => self.list(value, depth),
            _ if kinds.overlaps(Kinds::MAP) => {
                let mut entries = Vec::new();
                for key in self.asked(Prim::MapHas, value) {
                    let has = self.heap.applied(Prim::MapHas, &[key, value]);
                    if self.facts.resolve(self.heap, has) == Value::TRUE {
                        entries.extend([key, self.heap.applied(Prim::MapGet, &[key, value])]);
                    }
                }
                self.map(&entries, depth)
            }
            _ if kinds.overlaps(Kinds::TUPLE) => self.tuple(value, 1, depth),
            _ if kinds.overlaps(Kinds::PROCESS) => Sample::Bystander,
            _ if kinds.overlaps(Kinds::REFERENCE) => Sample::NewReference,
            _ if kinds.overlaps(Kinds::FUNCTION) => Sample::Function(None),
            _ => Sample::Private("a value that passes all its tests".into()),
        }
    }

    fn tuple(&mut self, value: Value, least: i64, depth: usize) -> Sample {
        const MAX_SIZE: i64 = 255;
        let size = self.heap.applied(Prim::TupleSize, &[value]);
        let size = self.facts.resolve(self.heap, size);
        let size = self.heap.as_int(size).unwrap_or(least).min(MAX_SIZE);
        let parts = Vec::from_iter((1..=size).map(|position| {
            let position = self.heap.int(position);
            self.heap.applied(Prim::Element, &[position, value])
        }));
        Sample::Tuple(self.all(&parts, depth))
    }

    /// A constant that the unknown can be, and whether it is the first that was tried.
    fn choose(&mut self, value: Value, kinds: Kinds) -> Option<(Value, bool)> {
        let mut terms = Vec::new();
        if kinds.overlaps(Kinds::INT) {
            let nearest = self.nearest_to_one(value);
            let near = [0, 1, 2, 3, -1, -2].map(|by| nearest.saturating_add(by));
            terms.extend(near.into_iter().chain([100, 10_000]).map(Term::Int));
        }
        terms.extend(["a", "b", "c", "d"].map(|text| Term::Atom(text.into())));
        terms.extend([b"a", b"b"].map(|items| Term::Bytes(items[..].into())));
        terms.extend([1.0, -1.0].map(|number: f64| Term::Float(number.to_bits())));
        let listed = self.facts.choices(self.heap, value).unwrap_or_default();
        let made = Vec::from_iter(terms.into_iter().map(|term| self.heap.make(term)));
        let mut constants = listed.into_iter().chain(made).enumerate();
        let (position, constant) =
            constants.find(|constant| try_bind(self.heap, &mut self.facts, value, constant.1))?;
        self.chosen.push((value, constant));
        Some((constant, position == 0))
    }

    /// Of the integers in the unknown's range.
    fn nearest_to_one(&self, value: Value) -> i64 {
        let at_most = |limit| self.facts.answer(self.heap, Question::AtMost(value, limit));
        let least = |mut low: i64, mut high: i64, holds: &dyn Fn(i64) -> bool| {
            while low < high {
                let middle = ((i128::from(low) + i128::from(high)) >> 1) as i64;
                (low, high) = match holds(middle) {
                    true => (low, middle),
                    false => (middle + 1, high),
                };
            }
            low
        };
        match at_most(0) {
            Some(true) => least(i64::MIN, 0, &|number| at_most(number) == Some(true)),
            _ => least(1, i64::MAX, &|number| at_most(number) != Some(false)),
        }
    }
}
