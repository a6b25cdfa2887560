//! Hash-consed values, so that equal values are equal numbers.

use std::hash::BuildHasher;
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::knowledge::Knowledge;
use crate::{FunctionId, HashedSet, Name, Prim};

pub type Interner<T> = IndexSet<T, FxBuildHasher>;
pub type Values = SmallVec<[Value; 4]>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);

impl Value {
    /// Fills variables that are not in use.
    pub const NIL: Self = Self(0);
    pub const TRUE: Self = Self(1);
    pub const FALSE: Self = Self(2);
    pub const OK: Self = Self(3);
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        if truth { Self::TRUE } else { Self::FALSE }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Atom(Name),
    Int(i64),
    /// The bits of an `f64`.
    Float(u64),
    Nil,
    Cons(Value, Value),
    Tuple(Rc<[Value]>),
    /// Keys and values alternating, sorted by key, on top of an unknown map if there is one.
    Map(Rc<[Value]>, Option<Value>),
    Bytes(Rc<[u8]>),
    Closure(FunctionId, Rc<[Value]>),
    /// A module and a function name.
    Named(Value, Value),
    Process(u32),
    Reference {
        owner: u32,
        serial: u32,
    },
    /// A key within the composite at another address. With the empty list for that, a block.
    Address(Value, Value),
    Unknown(Symbol),
}

/// Derived symbols are functions of their operands, so one question has one answer along a run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Fresh {
        owner: u32,
        serial: u32,
        origin: Origin,
    },
    Applied(Prim, Rc<[Value]>),
    /// The result of a pure function without source. The first operands name it.
    Result(Rc<[Value]>),
    /// An unknown integer plus a constant.
    Offset(Value, i64),
}

/// Where an unknown came from, which decides what it may be assumed to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// Data that nobody constrains.
    Plain,
    /// The result of a call that is not modelled.
    Foreign,
    /// A client's argument. It may be one of the first `handles` processes given out to clients.
    Client { handles: u32 },
    /// A process that was started outside the search.
    Stranger,
    /// The result of [`crate::Op::UnknownOwner`].
    Owner,
    /// A value that the search gave up following.
    Blurred,
    /// A message from a process that the search does not run. It may be anything.
    Outside,
    /// What a process has in its state, in a search that skips start-up.
    Stored,
}

impl Origin {
    pub(crate) fn may_be_identity(self) -> bool {
        matches!(self, Self::Client { .. } | Self::Blurred | Self::Outside)
    }
}

/// A sorted run in [`Heap::leaf_sets`]. A value shares that of a part which has all its leaves.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct LeafSet {
    start: u32,
    len: u32,
}

/// Positions and sizes of tuples are mostly below this.
const SMALL_INTS: usize = 64;
/// Even a short search makes this many values.
const FIRST_CAPACITY: usize = 400;

struct Info {
    /// Some facts have said which value it is. Few unknowns are, so this saves most look-ups.
    may_be_bound: bool,
    has_unknown: bool,
    has_resource: bool,
    origin: Origin,
    /// The processes, references and fresh symbols inside, sorted.
    leaves: LeafSet,
    depth: u32,
    /// Its parts, counted as a tree.
    parts: u32,
    /// The unknowns that a symbol is derived from, counted as a tree, and itself.
    derivation: u8,
}

pub struct Heap {
    /// The processes of the second node.
    pub away: Vec<u32>,
    /// A value grew too large to follow, or had more choices than were tried.
    pub has_overflowed: bool,
    /// The parts of composites that have been copied, which no count of values shows.
    pub(crate) copied: usize,
    terms: Vec<Term>,
    values: HashedSet<Value>,
    /// `NIL` for one that has not been made.
    small_ints: [Value; SMALL_INTS],
    info: Vec<Info>,
    leaf_sets: Vec<Value>,
    pub(crate) knowledge: Interner<Knowledge>,
    /// For each large expression by its address, its value if that is always the same.
    pub(crate) constants: FxHashMap<usize, Option<Value>>,
}

impl Default for Heap {
    fn default() -> Self {
        let mut heap = Self {
            away: Vec::new(),
            has_overflowed: false,
            copied: 0,
            terms: Vec::with_capacity(FIRST_CAPACITY),
            values: HashedSet::with_capacity(FIRST_CAPACITY),
            small_ints: [Value::NIL; SMALL_INTS],
            info: Vec::with_capacity(FIRST_CAPACITY),
            leaf_sets: Vec::new(),
            knowledge: Interner::default(),
            constants: FxHashMap::default(),
        };
        heap.make(Term::Nil);
        for name in ["true", "false", "ok"] {
            heap.atom(name);
        }
        heap
    }
}

impl Term {
    /// What a derived symbol is a function of.
    pub(crate) fn operands(&self) -> &[Value] {
        match self {
            Self::Unknown(Symbol::Applied(_, parts) | Symbol::Result(parts)) => parts,
            Self::Unknown(Symbol::Offset(base, _)) => std::slice::from_ref(base),
            _ => &[],
        }
    }

    pub fn children(&self) -> Values {
        match self {
            Self::Cons(a, b) | Self::Named(a, b) | Self::Address(a, b) => {
                Values::from_slice(&[*a, *b])
            }
            Self::Tuple(parts)
            | Self::Closure(_, parts)
            | Self::Unknown(Symbol::Applied(_, parts) | Symbol::Result(parts)) => {
                Values::from_slice(parts)
            }
            Self::Map(entries, rest) => entries.iter().chain(rest).copied().collect(),
            Self::Unknown(Symbol::Offset(base, _)) => Values::from_slice(&[*base]),
            _ => Values::new(),
        }
    }
}

impl Heap {
    /// Set in the serial number of a reference from [`crate::Op::NewHandle`].
    pub const HANDLE: u32 = 1 << 18;

    pub fn term(&self, value: Value) -> &Term {
        &self.terms[value.0 as usize]
    }

    pub fn atoms(&self) -> impl Iterator<Item = Name> {
        (0..self.terms.len() as u32).filter_map(|index| self.as_atom(Value(index)))
    }

    pub(crate) fn parts(&self, value: Value) -> u32 {
        self.info(value).parts
    }

    /// Whether an unknown has one fixed value, which only a function without a model could tell.
    pub fn is_uncomputed(&self, value: Value) -> bool {
        let operands = self.term(value).operands();
        let is_setting = matches!(
            self.term(value),
            Term::Unknown(Symbol::Applied(Prim::Opaque | Prim::Setting, _))
        );
        !operands.is_empty()
            && !is_setting
            && operands
                .iter()
                .all(|part| !self.has_unknown(*part) || self.is_uncomputed(*part))
    }

    /// Whether it is derived from a value that the search gave up following, or cannot compute.
    pub fn is_lost(&self, value: Value) -> bool {
        let mut leaves = self.leaves(value).iter();
        leaves.any(|leaf| self.origin(*leaf) == Origin::Blurred) || self.is_uncomputed(value)
    }

    /// Grows with the time that making its values has taken.
    pub fn size(&self) -> usize {
        self.info.len() + self.copied / 4
    }

    pub fn make(&mut self, term: Term) -> Value {
        // These two are also looked up by their parts, with no allocation.
        let hash = match &term {
            Term::Tuple(parts) => FxBuildHasher.hash_one(&parts[..]),
            Term::Unknown(Symbol::Applied(prim, parts)) => {
                FxBuildHasher.hash_one((prim, &parts[..]))
            }
            _ => FxBuildHasher.hash_one(&term),
        };
        let known = self.find(hash, |other| *other == term);
        known.unwrap_or_else(|| self.add(hash, term))
    }

    fn find(&self, hash: u64, is_it: impl Fn(&Term) -> bool) -> Option<Value> {
        self.values.find(hash, |value| is_it(self.term(value)))
    }

    fn add(&mut self, hash: u64, term: Term) -> Value {
        let value = Value(self.terms.len() as u32);
        let info = self.describe(value, &term);
        self.info.push(info);
        self.terms.push(term);
        self.values.insert(hash, value);
        value
    }

    fn describe(&mut self, value: Value, term: &Term) -> Info {
        let copied;
        let children = match term {
            Term::Tuple(parts) | Term::Unknown(Symbol::Applied(_, parts)) => &parts[..],
            _ => {
                copied = term.children();
                &copied
            }
        };
        let (mut has_unknown, mut has_resource) = (false, false);
        let mut leaf_sets = SmallVec::<[LeafSet; 8]>::new();
        let (mut parts, mut depth, mut derivation) = (1, 0, 1);
        for info in children.iter().map(|child| self.info(*child)) {
            has_unknown |= info.has_unknown;
            has_resource |= info.has_resource;
            if info.leaves.len > 0 && leaf_sets.last() != Some(&info.leaves) {
                leaf_sets.push(info.leaves);
            }
            parts = info.parts.saturating_add(parts);
            depth = info.depth.max(depth);
            derivation = info.derivation.saturating_add(derivation);
        }
        let is_leaf = matches!(
            term,
            Term::Process(_) | Term::Reference { .. } | Term::Unknown(Symbol::Fresh { .. })
        );
        let origin = match term {
            Term::Unknown(Symbol::Fresh { origin, .. }) => *origin,
            // With known operands the real result is fixed, and the program's author has seen it.
            Term::Unknown(Symbol::Result(_)) if has_unknown => Origin::Foreign,
            Term::Unknown(Symbol::Applied(
                Prim::Element
                | Prim::MapGet
                | Prim::Head
                | Prim::Tail
                | Prim::MapToList
                | Prim::TupleSize
                | Prim::MapHas,
                parts,
            )) => parts
                .last()
                .map_or(Origin::Plain, |whole| self.origin(*whole)),
            _ => Origin::Plain,
        };
        let is_unknown = matches!(term, Term::Unknown(_));
        Info {
            may_be_bound: false,
            has_unknown: has_unknown || is_unknown,
            has_resource: !is_unknown
                && (is_leaf
                    || matches!(term, Term::Closure(..) | Term::Address(..))
                    || has_resource),
            origin,
            parts,
            leaves: if is_leaf {
                self.add_leaf_set(&[value])
            } else {
                self.union_of(&leaf_sets)
            },
            depth: 1 + depth,
            derivation: u8::from(is_unknown) * derivation,
        }
    }

    fn union_of(&mut self, sets: &[LeafSet]) -> LeafSet {
        let largest = sets.iter().max_by_key(|set| set.len);
        let largest = largest.copied().unwrap_or_default();
        if sets.len() < 2 {
            return largest;
        }
        let mut all = SmallVec::<[Value; 64]>::new();
        for set in sets {
            all.extend_from_slice(self.leaves_of(*set));
        }
        all.sort_unstable();
        all.dedup();
        match all.len() == largest.len as usize {
            true => largest,
            false => self.add_leaf_set(&all),
        }
    }

    fn add_leaf_set(&mut self, leaves: &[Value]) -> LeafSet {
        let start =
            u32::try_from(self.leaf_sets.len()).expect("the memory bound ends a search sooner");
        self.leaf_sets.extend_from_slice(leaves);
        LeafSet {
            start,
            len: leaves.len() as u32,
        }
    }

    fn info(&self, value: Value) -> &Info {
        &self.info[value.0 as usize]
    }

    pub fn is_unknown(&self, value: Value) -> bool {
        self.info(value).derivation > 0
    }

    pub(crate) fn derivation(&self, value: Value) -> u8 {
        self.info(value).derivation
    }

    pub fn has_unknown(&self, value: Value) -> bool {
        self.info(value).has_unknown
    }

    /// Whether it holds a process, a reference, a closure or an address.
    pub fn has_resource(&self, value: Value) -> bool {
        self.info(value).has_resource
    }

    pub fn origin(&self, value: Value) -> Origin {
        self.info(value).origin
    }

    /// The processes, references and fresh symbols inside, sorted.
    pub fn leaves(&self, value: Value) -> &[Value] {
        self.leaves_of(self.leaf_set(value))
    }

    pub(crate) fn leaf_set(&self, value: Value) -> LeafSet {
        self.info(value).leaves
    }

    fn leaves_of(&self, set: LeafSet) -> &[Value] {
        &self.leaf_sets[set.start as usize..][..set.len as usize]
    }

    pub(crate) fn may_be_bound(&self, value: Value) -> bool {
        self.info(value).may_be_bound
    }

    pub(crate) fn note_bound(&mut self, value: Value) {
        self.info[value.0 as usize].may_be_bound = true;
    }

    pub fn holds(&self, value: Value, leaf: Value) -> bool {
        self.leaves(value).binary_search(&leaf).is_ok()
    }

    /// The length of the longest path into the value. Each cell of a list counts.
    pub fn depth(&self, value: Value) -> u32 {
        self.info(value).depth
    }

    pub fn atom(&mut self, name: &str) -> Value {
        self.make(Term::Atom(crate::name(name)))
    }

    pub fn int(&mut self, number: i64) -> Value {
        let position = usize::try_from(number).ok().filter(|it| *it < SMALL_INTS);
        let Some(position) = position else {
            return self.make(Term::Int(number));
        };
        if self.small_ints[position] == Value::NIL {
            self.small_ints[position] = self.make(Term::Int(number));
        }
        self.small_ints[position]
    }

    pub fn tuple(&mut self, parts: &[Value]) -> Value {
        let hash = FxBuildHasher.hash_one(parts);
        let known = self.find(
            hash,
            |term| matches!(term, Term::Tuple(all) if **all == *parts),
        );
        known.unwrap_or_else(|| self.add(hash, Term::Tuple(parts.into())))
    }

    pub fn tagged(&mut self, tag: &str, value: Value) -> Value {
        let tag = self.atom(tag);
        self.tuple(&[tag, value])
    }

    pub fn list(&mut self, items: &[Value], tail: Value) -> Value {
        items
            .iter()
            .rev()
            .fold(tail, |tail, &head| self.make(Term::Cons(head, tail)))
    }

    pub fn applied(&mut self, prim: Prim, operands: &[Value]) -> Value {
        let hash = FxBuildHasher.hash_one((prim, operands));
        let known = self.find(hash, |term| {
            matches!(term, Term::Unknown(Symbol::Applied(applied, all)) if *applied == prim && **all == *operands)
        });
        known.unwrap_or_else(|| {
            self.add(hash, Term::Unknown(Symbol::Applied(prim, operands.into())))
        })
    }

    pub fn as_int(&self, value: Value) -> Option<i64> {
        match self.term(value) {
            Term::Int(number) => Some(*number),
            _ => None,
        }
    }

    pub fn as_atom(&self, value: Value) -> Option<Name> {
        match self.term(value) {
            Term::Atom(name) => Some(*name),
            _ => None,
        }
    }

    pub fn as_process(&self, value: Value) -> Option<u32> {
        match self.term(value) {
            Term::Process(slot) => Some(*slot),
            _ => None,
        }
    }

    pub fn as_tuple(&self, value: Value) -> Option<Rc<[Value]>> {
        match self.term(value) {
            Term::Tuple(parts) => Some(parts.clone()),
            _ => None,
        }
    }
}

/// Makes the references and symbols of one process, each different from all it made before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Supply {
    pub owner: u32,
    pub next: u32,
}

impl Supply {
    fn serial(&mut self) -> u32 {
        self.next += 1;
        self.next - 1
    }

    pub fn unknown(&mut self, heap: &mut Heap, origin: Origin) -> Value {
        let serial = self.serial();
        heap.make(Term::Unknown(Symbol::Fresh {
            owner: self.owner,
            serial,
            origin,
        }))
    }

    pub fn reference(&mut self, heap: &mut Heap) -> Value {
        let serial = self.serial();
        heap.make(Term::Reference {
            owner: self.owner,
            serial,
        })
    }
}
