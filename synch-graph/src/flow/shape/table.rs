//! How shapes are stored. A large program makes millions, so the time goes into cache misses: each
//! is stored once, in an arena, and compared without a look at its parts.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;

use rustc_hash::FxBuildHasher;

use super::{Alt, Shape, Shapes, Summary};

pub(super) struct Union<'a> {
    pub alts: &'a [Alt<'a>],
    pub summary: Summary,
    /// `NONE` until they are asked for.
    pub resources: Shape,
}

/// The interned elements of a tuple or a list.
#[derive(Clone, Copy)]
pub struct Parts<'a>(&'a Sequence<'a>);

struct Sequence<'a> {
    items: &'a [Shape],
    summary: Summary,
    /// The tuple of the items, or `NONE` until that is asked for.
    tuple: Cell<Shape>,
}

impl Parts<'_> {
    pub(super) fn summary(self) -> Summary {
        self.0.summary
    }

    pub(super) fn as_tuple(self, make: impl FnOnce() -> Shape) -> Shape {
        if self.0.tuple.get() == Shape::NONE {
            self.0.tuple.set(make());
        }
        self.0.tuple.get()
    }
}

impl Deref for Parts<'_> {
    type Target = [Shape];

    fn deref(&self) -> &[Shape] {
        self.0.items
    }
}

impl PartialEq for Parts<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Parts<'_> {}

impl Hash for Parts<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::ptr::hash(self.0, hasher);
    }
}

/// The latest results of an operation on two shapes. A table of all of them would cost more in
/// cache misses than it saves.
pub(super) struct Memo {
    slots: Vec<[Shape; 3]>,
    misses: usize,
}

impl Default for Memo {
    fn default() -> Self {
        Self::with_slots(1 << 10)
    }
}

impl Memo {
    const MAX_SLOTS: usize = 1 << 18;

    fn with_slots(count: usize) -> Self {
        Self {
            slots: vec![[Shape::NONE; 3]; count],
            misses: 0,
        }
    }

    fn position(&self, a: Shape, b: Shape) -> usize {
        FxBuildHasher.hash_one((a, b)) as usize & (self.slots.len() - 1)
    }

    pub fn get(&self, a: Shape, b: Shape) -> Option<Shape> {
        let [left, right, result] = self.slots[self.position(a, b)];
        (left == a && right == b).then_some(result)
    }

    pub fn put(&mut self, a: Shape, b: Shape, result: Shape) {
        self.misses += 1;
        if self.misses > self.slots.len() && self.slots.len() < Self::MAX_SLOTS {
            *self = Self::with_slots(4 * self.slots.len());
        }
        let position = self.position(a, b);
        self.slots[position] = [a, b, result];
    }
}

impl<'a> Shapes<'a> {
    /// The alternatives must be in order of rank.
    pub fn intern(&mut self, alts: &[Alt<'a>]) -> Shape {
        let hash = FxBuildHasher.hash_one(alts);
        if let Some(known) = self.numbers.find(hash, |shape| self.alts(shape) == alts) {
            return known;
        }
        let shape = Shape(self.unions.len() as u32);
        let summaries = alts.iter().map(|alt| self.summarize(alt));
        self.unions.push(Union {
            summary: summaries.fold(Summary::default(), Summary::plus),
            alts: self.arena.alloc_slice_copy(alts),
            resources: Shape::NONE,
        });
        self.numbers.insert(hash, shape);
        shape
    }

    pub(super) fn parts(&mut self, items: &[Shape]) -> Parts<'a> {
        let hash = FxBuildHasher.hash_one(items);
        if let Some(known) = self.sequences.find(hash, |parts| *parts == *items) {
            return known;
        }
        let summaries = items.iter().map(|item| self.summary(*item));
        let parts = Parts(self.arena.alloc(Sequence {
            items: self.arena.alloc_slice_copy(items),
            summary: summaries.fold(Summary::default(), Summary::plus),
            tuple: Cell::new(Shape::NONE),
        }));
        self.sequences.insert(hash, parts);
        parts
    }
}
